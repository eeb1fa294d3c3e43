-- Written by `cargo xtask dump-format`. A released format's dump is never changed.
CREATE TABLE cardex_format (name TEXT PRIMARY KEY, version BIGINT NOT NULL);
CREATE TABLE cardex_requests (
    id INTEGER PRIMARY KEY,
    at BIGINT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    detail TEXT NOT NULL
);
CREATE TABLE cardex_sessions (
    digest BLOB NOT NULL PRIMARY KEY,
    body TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX cardex_sessions_by_expiry ON cardex_sessions (expires_at);
CREATE TABLE cardex_leases (
    name TEXT NOT NULL PRIMARY KEY,
    fence BIGINT NOT NULL,
    holder BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE TABLE cardex_webhook_progress (
    key TEXT NOT NULL PRIMARY KEY,
    progress TEXT NOT NULL
);
INSERT INTO cardex_format VALUES ('access', 1);
INSERT INTO cardex_format VALUES ('leases', 1);
INSERT INTO cardex_format VALUES ('webhooks', 1);
INSERT INTO cardex_leases VALUES ('retention', 1, -3972472775346834970, 1798886944432);
INSERT INTO cardex_leases VALUES ('webhooks', 1, -4153385335199041113, 1798886944725);
INSERT INTO cardex_webhook_progress VALUES ('ci 2-a59c469574608c45', '{"cursor":"13-88c22a51a41cce12","failures":0,"error":null,"refused_as_of":null}');

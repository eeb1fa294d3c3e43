-- Requests that were refused, and reads where those are audited. The columns are those of cardex_log.
CREATE TABLE cardex_requests (
    id {{serial}} PRIMARY KEY,
    at BIGINT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    detail TEXT NOT NULL
);

-- Browsers that are signed in, by the hash of their cookie.
CREATE TABLE cardex_sessions (
    digest {{bytes}} NOT NULL PRIMARY KEY,
    body TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX cardex_sessions_by_expiry ON cardex_sessions (expires_at);

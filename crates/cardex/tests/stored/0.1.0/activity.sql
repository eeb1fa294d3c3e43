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
CREATE TABLE cardex_calls (
    tick BIGINT NOT NULL,
    id BIGINT NOT NULL,
    caller TEXT NOT NULL,
    target TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (tick, id)
);
CREATE INDEX cardex_calls_by_target ON cardex_calls (target, tick);
CREATE INDEX cardex_calls_by_caller ON cardex_calls (caller, tick);
CREATE TABLE cardex_call_counts (
    target TEXT NOT NULL,
    minute BIGINT NOT NULL,
    band BIGINT NOT NULL,
    calls BIGINT NOT NULL,
    failed BIGINT NOT NULL,
    refused BIGINT NOT NULL,
    micros BIGINT NOT NULL,
    PRIMARY KEY (target, minute, band)
);
CREATE INDEX cardex_call_counts_by_minute ON cardex_call_counts (minute);
CREATE TABLE cardex_health_head (
    id BIGINT NOT NULL PRIMARY KEY,
    revision BIGINT NOT NULL
);
CREATE TABLE cardex_health (
    entry BIGINT NOT NULL PRIMARY KEY,
    revision BIGINT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX cardex_health_by_revision ON cardex_health (revision);
CREATE TABLE cardex_health_history (
    entry BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (entry, revision)
);
CREATE TABLE cardex_leases (
    name TEXT NOT NULL PRIMARY KEY,
    fence BIGINT NOT NULL,
    holder BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE TABLE cardex_tasks (
    id TEXT NOT NULL PRIMARY KEY,
    agent TEXT NOT NULL,
    owner TEXT NOT NULL,
    context TEXT NOT NULL,
    state TEXT NOT NULL,
    status_at BIGINT NOT NULL,
    -- The number of events. A write names the one that it expects, so of two writers only one wins.
    length BIGINT NOT NULL,
    -- While some process works on it, when that process counts as gone; otherwise 0.
    held_until BIGINT NOT NULL,
    memo TEXT NOT NULL,
    push TEXT NOT NULL
);
CREATE INDEX cardex_tasks_by_owner ON cardex_tasks (owner, status_at, id, agent);
CREATE INDEX cardex_tasks_by_context ON cardex_tasks (context);
CREATE INDEX cardex_tasks_by_age ON cardex_tasks (status_at);
CREATE INDEX cardex_tasks_held ON cardex_tasks (held_until) WHERE held_until > 0;
CREATE TABLE cardex_task_events (
    task TEXT NOT NULL,
    place BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (task, place)
);
CREATE TABLE cardex_receipts (
    id TEXT NOT NULL PRIMARY KEY,
    principal TEXT NOT NULL,
    place TEXT NOT NULL,
    verb TEXT NOT NULL,
    target TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    ended_at BIGINT NOT NULL
);
CREATE INDEX cardex_receipts_by_place ON cardex_receipts (principal, place, id);
CREATE INDEX cardex_receipts_by_age ON cardex_receipts (started_at);
CREATE TABLE cardex_webhook_progress (
    key TEXT NOT NULL PRIMARY KEY,
    progress TEXT NOT NULL
);
CREATE TABLE cardex_source_status (
    source TEXT NOT NULL PRIMARY KEY,
    checked_on BIGINT NOT NULL,
    status TEXT NOT NULL
);
CREATE TABLE cardex_quota_windows (
    name TEXT NOT NULL PRIMARY KEY,
    drawn BIGINT NOT NULL,
    ends_at BIGINT NOT NULL
);
CREATE TABLE cardex_quota_places (
    name TEXT NOT NULL,
    holder BIGINT NOT NULL,
    places BIGINT NOT NULL,
    PRIMARY KEY (name, holder)
);
CREATE TABLE cardex_quota_holders (
    holder BIGINT NOT NULL PRIMARY KEY,
    expires_at BIGINT NOT NULL
);
CREATE TABLE cardex_vectors (
    entry INTEGER PRIMARY KEY,
    model TEXT NOT NULL,
    vectors BLOB NOT NULL
);
INSERT INTO cardex_format VALUES ('access', 1);
INSERT INTO cardex_format VALUES ('calls', 1);
INSERT INTO cardex_format VALUES ('health', 1);
INSERT INTO cardex_format VALUES ('leases', 1);
INSERT INTO cardex_format VALUES ('tasks', 1);
INSERT INTO cardex_format VALUES ('receipts', 1);
INSERT INTO cardex_format VALUES ('webhooks', 1);
INSERT INTO cardex_format VALUES ('sources', 1);
INSERT INTO cardex_format VALUES ('quotas', 1);
INSERT INTO cardex_format VALUES ('vectors', 1);
INSERT INTO cardex_leases VALUES ('retention', 1, -2840207386419295805, 1798897918642);
INSERT INTO cardex_leases VALUES ('webhooks', 1, 6275925506286627335, 1798897918784);
INSERT INTO cardex_webhook_progress VALUES ('ci 2-76584530e9b30e34', '{"cursor":"13-f568f228a6b57aee","failures":0,"error":null,"refused_as_of":null}');

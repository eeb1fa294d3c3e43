-- {{serial}} and {{bytes}} stand for the two column types that the databases spell differently.

-- Writers lock this one row, which makes the order of revisions the order of commits.
CREATE TABLE cardex_head (
    revision BIGINT NOT NULL,
    token BIGINT NOT NULL
);
INSERT INTO cardex_head (revision, token) VALUES (0, 0);

CREATE TABLE cardex_log (
    revision {{serial}} PRIMARY KEY,
    token BIGINT NOT NULL,
    at BIGINT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    detail TEXT NOT NULL,
    touched TEXT NOT NULL
);

-- A removed record keeps its row with no body, so that followers learn of the removal.
CREATE TABLE cardex_records (
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    revision BIGINT NOT NULL,
    body TEXT,
    PRIMARY KEY (kind, key)
);
CREATE INDEX cardex_records_by_revision ON cardex_records (revision);

CREATE TABLE cardex_contents (
    digest {{bytes}} NOT NULL PRIMARY KEY,
    -- Set for bytes that were stored ahead of their change, until it is known whether that change came.
    staged_at BIGINT,
    bytes {{bytes}} NOT NULL
);
CREATE INDEX cardex_contents_staged ON cardex_contents (staged_at) WHERE staged_at IS NOT NULL;

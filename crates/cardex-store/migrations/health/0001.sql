-- At most one row. Writers lock it, so that revisions are committed in order and a follower misses none.
CREATE TABLE cardex_health_head (
    id BIGINT NOT NULL PRIMARY KEY,
    revision BIGINT NOT NULL
);

-- How each entry is doing, by the number of its artifact.
CREATE TABLE cardex_health (
    entry BIGINT NOT NULL PRIMARY KEY,
    revision BIGINT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX cardex_health_by_revision ON cardex_health (revision);

-- Each entry's last changes of state.
CREATE TABLE cardex_health_history (
    entry BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (entry, revision)
);

-- How many calls the replicas have drawn in a quota's present window.
CREATE TABLE cardex_quota_windows (
    name TEXT NOT NULL PRIMARY KEY,
    drawn BIGINT NOT NULL,
    ends_at BIGINT NOT NULL
);

-- How many places in a concurrency quota each replica holds. They count while its term runs.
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

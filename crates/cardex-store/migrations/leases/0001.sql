-- A row outlives its holder, so that the fencing number only rises.
CREATE TABLE cardex_leases (
    name TEXT NOT NULL PRIMARY KEY,
    fence BIGINT NOT NULL,
    holder BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- A row names what was changed and holds nothing of it, so erasing an entry need not look here.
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

-- How far each webhook's deliveries have come. The webhooks themselves are records of the catalog.
CREATE TABLE cardex_webhook_progress (
    key TEXT NOT NULL PRIMARY KEY,
    progress TEXT NOT NULL
);

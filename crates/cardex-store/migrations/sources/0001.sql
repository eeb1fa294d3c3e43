-- How each source's last sync went. The sources themselves are records of the catalog.
CREATE TABLE cardex_source_status (
    source TEXT NOT NULL PRIMARY KEY,
    checked_on BIGINT NOT NULL,
    status TEXT NOT NULL
);

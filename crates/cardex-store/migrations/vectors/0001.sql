-- The embeddings of one entry's latest text. They can always be made again.
CREATE TABLE cardex_vectors (
    entry {{serial}} PRIMARY KEY,
    model TEXT NOT NULL,
    vectors {{bytes}} NOT NULL
);

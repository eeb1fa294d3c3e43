//! Compresses replies for the clients that take gzip.

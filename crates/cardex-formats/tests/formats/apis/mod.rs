//! API descriptions and XML.

//! `cardex health`, `sign`, `verify`, `trust` and `review`.

//! The faces, tested over HTTP against a real server and database. Modules mirror the faces.

mod harness;
mod http;
mod native;

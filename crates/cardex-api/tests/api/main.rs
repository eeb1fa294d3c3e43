//! The faces, tested over HTTP against a real server and database. Modules mirror the faces.

mod a2a;
mod access;
mod apicurio;
mod ard;
mod fuzz;
mod google;
mod governance;
mod harness;
mod http;
mod matrix;
mod mcp;
mod mcp_registry;
mod native;
mod search;
mod skills_index;
mod sources;
mod trust;
mod ui;
mod workflows;

//! The `cardex` command, run as users run it.

mod access;
mod calls;
mod check;
mod docs;
mod governance;
mod harness;
mod login;
mod mcp;
mod publish;
mod references;
mod saved_files;
mod search;
mod serve;
mod skills;
mod sources;
mod trust;
mod workflows;

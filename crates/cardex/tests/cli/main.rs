//! The `cardex` command, run as users run it.

mod check;
mod harness;
mod publish;
mod serve;
mod skills;

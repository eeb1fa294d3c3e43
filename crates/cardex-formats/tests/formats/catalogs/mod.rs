//! MCP servers, endpoints and skills.

mod scanning;
mod servers;
mod skills;

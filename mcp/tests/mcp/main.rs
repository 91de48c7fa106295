//! The MCP server and the site around it, spoken to in literal JSON. The official clients and a
//! browser drive the real `whk` in `../../clients`.

mod account_tools;
mod connecting;
mod discovery;
mod email_tools;
mod forwarding_tools;
mod harness;
mod oauth;
mod remote;
mod results;
mod sandbox_tools;

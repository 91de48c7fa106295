//! The webhooks.cc tools for AI agents, as a [Model Context Protocol] server.
//!
//! [`serve`] talks to one agent over a pair of streams, and needs no credentials. [`Remote`]
//! answers HTTP calls whose bearer someone else has checked. Both offer the same tools.
//!
//! [Model Context Protocol]: https://modelcontextprotocol.io

mod output;
mod prompts;
mod remote;
mod resources;
mod session;
mod stdio;
mod tools;

pub use remote::Remote;
pub use stdio::serve;

/// The webhook-testing skill, which tells an agent how to use the tools well.
pub const SKILL: &str = include_str!("../plugin/skills/webhook-testing/SKILL.md");

fn identity() -> rmcp::model::Implementation {
    rmcp::model::Implementation::new("webhooks-cc", webhooks_cc::VERSION).with_title("webhooks.cc")
}

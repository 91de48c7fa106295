//! `agent.json`: the registrations that every webhooks.cc tool of one user shares.

mod document;
pub(crate) mod file;
mod location;
mod lock;
mod saved;
mod slot;
mod store;

pub(crate) use location::settings_folder;
pub use location::{
    AGENT_FILE_ENV, Platform, agent_credentials_path, agent_credentials_path_on, expand_home,
    normalize_issuer,
};
pub(crate) use saved::SavedSlot;
pub use slot::{AgentSlot, ResolvedSlot, SlotName};
pub use store::AgentCredentialStore;

//! The language or program that this copy of the library serves.

use std::sync::OnceLock;

static INSTALLED: OnceLock<Host> = OnceLock::new();

/// Who is calling. It decides the user agent, the default agent name and a few hints.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Host {
    /// A Rust program.
    #[default]
    Rust,
    /// The Python package.
    Python,
    /// The Node package.
    Node,
    /// The Go package.
    Go,
    /// The C library.
    C,
    /// The `whk` command.
    Cli,
}

impl Host {
    /// Names the host for the rest of the process. A binding calls this once, when it loads.
    pub fn install(self) {
        INSTALLED.get_or_init(|| self);
    }

    /// The installed host.
    pub fn current() -> Self {
        INSTALLED.get().copied().unwrap_or_default()
    }

    /// The agent name that a person sees when the caller gives none.
    pub fn client_name(self) -> &'static str {
        match self {
            Self::Rust => "webhooks-cc-rust",
            Self::Python => "webhooks-cc-python",
            Self::Node => "webhooks-cc-node",
            Self::Go => "webhooks-cc-go",
            Self::C => "webhooks-cc-c",
            Self::Cli => "whk-cli",
        }
    }

    pub(crate) fn user_agent(self) -> String {
        format!("{}/{}", self.client_name(), crate::VERSION)
    }

    /// The host's own variable for extra certificate authorities.
    pub(crate) fn ca_variable(self) -> Option<&'static str> {
        (self == Self::Node).then_some("NODE_EXTRA_CA_CERTS")
    }
}

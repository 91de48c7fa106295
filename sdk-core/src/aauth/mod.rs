//! AAuth: an agent proves who it is by signing each HTTP request with a key of its own.
//!
//! A [`SigningAgent`] enrolls that key with a provider and signs. An [`AgentVerifier`] checks such
//! requests at a resource, and [`AAuthLayer`] does so in front of a tower service.

mod agent;
mod agent_token;
mod enrollment;
mod identifiers;
mod issuer_keys;
mod key_file;
mod keys;
mod layer;
mod message;
mod provider_calls;
mod received;
mod refusal;
mod signing;
mod verifier;

pub use crate::variables::KEY_FILE_ENV;
pub use agent::{SigningAgent, SigningAgentOptions};
pub use agent_token::{METADATA_DOCUMENT, TOKEN_TYPE, VerifiedAgent};
pub use enrollment::{ProvenKey, verify_key_holder};
pub use identifiers::is_server_identifier;
pub use keys::{PrivateKey, PublicKey};
pub use layer::{AAuthLayer, AAuthService};
pub use message::{Message, content_digest};
pub use provider_calls::{AgentToken, Enrollment};
pub use refusal::SignatureRefusal;
pub use signing::{Signature, SignatureKey};
pub use verifier::{AgentVerifier, AgentVerifierOptions};

/// What every signature must cover.
pub const REQUIRED_COMPONENTS: [&str; 4] = ["@method", "@authority", "@path", "signature-key"];
/// How far `created` and `iat` may be from the verifier's clock, in seconds.
const WINDOW_SECONDS: i64 = 60;
const ALGORITHM: &str = "Ed25519";

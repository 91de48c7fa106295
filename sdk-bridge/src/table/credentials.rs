//! The credential file that every webhooks.cc tool of one user shares.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Map, Value};
use webhooks_cc::{
    agent::AccessToken,
    credentials::{self, AgentCredentialStore, AgentSlot, ResolvedSlot, SlotName},
};

use crate::{Handle, row::table};

/// When a write goes ahead.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct SlotWriteOptions {
    /// Write only while the slot still holds this registration.
    if_registration: Option<String>,
}

table! {
    classes {
        /// Reads and writes the credential file.
        ///
        /// A broken file reads as empty. A write says whether it happened, and the first failure
        /// in a process prints one warning.
        "credentials.AgentCredentialStore" = AgentCredentialStore;
    }
    operations {
        /// The variable that holds the path of the credential file.
        const "credentials.AGENT_FILE_ENV"() -> &'static str {
            Ok(credentials::AGENT_FILE_ENV)
        }

        /// Returns the path of the shared credential file, if there is a home to keep it in.
        fn "credentials.agentCredentialsPath"() -> Option<PathBuf> {
            Ok(credentials::agent_credentials_path())
        }

        /// Returns the key under which the file holds a server's slots.
        fn "credentials.normalizeIssuer"(base_url: String) -> String {
            Ok(credentials::normalize_issuer(&base_url))
        }

        /// Opens the file at `path`, or else the shared one. An empty path means no file.
        #[python_paths = "path"]
        fn "AgentCredentialStore.new"(path: Option<PathBuf>) -> Handle<AgentCredentialStore> {
            Ok(path.map_or_else(AgentCredentialStore::shared, AgentCredentialStore::at))
        }

        /// Where the file is, if there is one.
        get "AgentCredentialStore.path"(this: Handle<AgentCredentialStore>) -> Option<PathBuf> {
            Ok(this.path().map(Into::into))
        }

        /// Returns the server's live connection, or else its live sandbox.
        fn "AgentCredentialStore.resolve"(
            this: Handle<AgentCredentialStore>,
            issuer: String,
        ) -> Option<ResolvedSlot> {
            Ok(this.resolve(&issuer))
        }

        /// Returns the server's slot of that name, if it is live.
        fn "AgentCredentialStore.load"(
            this: Handle<AgentCredentialStore>,
            issuer: String,
            name: SlotName,
        ) -> Option<AgentSlot> {
            Ok(this.load(&issuer, name))
        }

        /// Sets a slot, and tells whether it did.
        fn "AgentCredentialStore.save"(
            this: Handle<AgentCredentialStore>,
            issuer: String,
            name: SlotName,
            slot: AgentSlot,
            options: SlotWriteOptions,
        ) -> bool {
            Ok(this.save(&issuer, name, slot, options.if_registration.as_deref()))
        }

        /// Removes a slot, and tells whether it did.
        fn "AgentCredentialStore.remove"(
            this: Handle<AgentCredentialStore>,
            issuer: String,
            name: SlotName,
            options: SlotWriteOptions,
        ) -> bool {
            Ok(this.remove(&issuer, name, options.if_registration.as_deref()))
        }

        /// Caches a token in the slot, while it still holds that registration.
        fn "AgentCredentialStore.saveToken"(
            this: Handle<AgentCredentialStore>,
            issuer: String,
            name: SlotName,
            registration_id: String,
            token: AccessToken,
        ) -> bool {
            Ok(this.save_token(&issuer, name, &registration_id, &token))
        }

        /// Changes some fields of the slot, while it still holds that registration. Null removes
        /// a field.
        fn "AgentCredentialStore.update"(
            this: Handle<AgentCredentialStore>,
            issuer: String,
            name: SlotName,
            registration_id: String,
            changes: Map<String, Value>,
        ) -> bool {
            Ok(this.update(&issuer, name, &registration_id, changes))
        }
    }
}

//! A connection that waits for a person.

use std::time::Duration;

use serde::Deserialize;
use webhooks_cc::{
    IsoTime, PendingConnection, WebhooksCC,
    agent::ClaimAttempt,
    time::{Millis, Seconds},
};

use crate::{Handle, row::table};

/// How long to wait for a person.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct ClaimWaitOptions {
    /// How long to wait. Default: 15 minutes.
    timeout: Option<Millis>,
}

impl ClaimWaitOptions {
    pub(super) fn timeout(&self) -> Option<Duration> {
        self.timeout.map(|timeout| timeout.0)
    }
}

table! {
    classes {
        /// A request to connect this agent to a person's account, which they have yet to answer.
        #[go = "Connection"]
        "sandbox.PendingConnection" = PendingConnection;
    }
    operations {
        /// The current link and code.
        get "PendingConnection.attempt"(this: Handle<PendingConnection>) -> ClaimAttempt {
            Ok(this.attempt())
        }

        /// The six digits that the person types.
        get "PendingConnection.userCode"(this: Handle<PendingConnection>) -> String {
            Ok(this.user_code())
        }

        /// The page that the person opens.
        get "PendingConnection.verificationUri"(this: Handle<PendingConnection>) -> String {
            Ok(this.verification_uri())
        }

        /// When the code ends.
        get "PendingConnection.expiresAt"(this: Handle<PendingConnection>) -> IsoTime {
            Ok(this.expires_at())
        }

        /// The pause between polls, in seconds.
        get "PendingConnection.interval"(this: Handle<PendingConnection>) -> Seconds {
            Ok(this.attempt().interval)
        }

        /// The registration that the person would claim.
        get "PendingConnection.registrationId"(this: Handle<PendingConnection>) -> String {
            Ok(this.registration_id())
        }

        /// Waits for the person, saves the connection and returns a client of their account.
        async fn "PendingConnection.wait"(
            this: Handle<PendingConnection>,
            options: ClaimWaitOptions,
        ) -> Handle<WebhooksCC> {
            this.wait(options.timeout()).await
        }

        /// Replaces the link and the code, and returns the connection with the new ones.
        async fn "PendingConnection.restart"(
            this: Handle<PendingConnection>,
        ) -> Handle<PendingConnection> {
            this.restart().await?;
            Ok(this.clone())
        }
    }
}

//! `whk sandbox connect`: a person approves this machine with a link and a code.

use std::time::Duration;

use clap::Args;
use serde_json::{Map, Value, json};
use webhooks_cc::agent::ClaimAttempt;
use webhooks_cc::credentials::{AgentSlot, SlotName};
use webhooks_cc::{Error, Timestamp, WebhooksCC, parse_duration};

use crate::arguments;
use crate::context::Context;
use crate::failure::{Code, Failure, Outcome};
use crate::output::{Output, plain, views};

/// Waited past the code's end, so that it is the server that calls the code expired.
const EXPIRY_GRACE: Duration = Duration::from_secs(60);

#[derive(Args)]
pub struct Connect {
    /// The address that the person signs in with
    #[arg(long)]
    email: String,
    /// How long to wait (default: until the code expires)
    #[arg(long, value_parser = parse_duration, value_name = "DURATION")]
    timeout: Option<Duration>,
}

impl Connect {
    pub async fn run(self, context: &Context) -> Outcome {
        let output = context.output;
        let is_wanted = |email: &String| email.eq_ignore_ascii_case(self.email.trim());
        // Asking the server drops a connection that the person has ended.
        if let Some(slot) = context.slot(SlotName::Claimed)?
            && slot.email.as_ref().is_some_and(is_wanted)
            && WebhooksCC::connected().options(context.options()).await?.is_some()
        {
            return report(context, "already_connected", "Already connected", &slot);
        }

        let pending = WebhooksCC::connect(self.email).options(context.options()).await?;
        let attempt = pending.attempt();
        offer(output, &attempt, Some(pending.email()))?;

        let code_life = attempt.expires_at.0.since(Timestamp::now()) + EXPIRY_GRACE;
        let answer = pending.wait(Some(self.timeout.unwrap_or(code_life)));
        if let Err(error) = output.waiting("Waiting for approval", answer).await {
            if let Some(status) = ending(&error) {
                let line = json!({"status": status, "registration_id": attempt.registration_id});
                output.ending(&line);
            }
            return Err(error.into());
        }
        report_saved(context, |slot| slot.registration_id == attempt.registration_id)
    }
}

/// `whk auth assert`: connects on an identity provider's word.
pub async fn with_assertion(context: &Context, file: &str) -> Outcome {
    let hint = "Give the file that holds the assertion, or - to read it from stdin";
    let assertion = arguments::data(&format!("@{file}")).map_err(|it| it.with_hint(hint))?;
    let assertion = String::from_utf8_lossy(&assertion).into_owned();
    let (output, before) = (context.output, context.slot(SlotName::Claimed)?);
    let opening = WebhooksCC::with_identity_assertion(assertion).options(context.options());
    // A closed stdout fails the last line too.
    opening.on_interaction(move |attempt| drop(offer(output, &attempt, None))).await?;
    report_saved(context, |slot| before.as_ref() != Some(slot))
}

fn offer(output: Output, attempt: &ClaimAttempt, email: Option<&str>) -> Outcome {
    let offer = json!({
        "status": "pending",
        "registration_id": attempt.registration_id,
        "verification_uri": attempt.verification_uri,
        "user_code": attempt.user_code,
        "expires_at": attempt.expires_at,
        "email": email,
    });
    output.event(&offer, || {
        let (link, code) = (&attempt.verification_uri, &attempt.user_code);
        let steps = views::link_and_code(link, code, attempt.expires_at.0);
        let person = plain(email.unwrap_or("the account's owner"));
        format!("Ask {person} to open the link and type the code.\n\n{steps}")
    })
}

/// A command ends with its process, so a connection that is not in the file is lost.
fn report_saved(context: &Context, is_new: impl FnOnce(&AgentSlot) -> bool) -> Outcome {
    let slot = context.slot(SlotName::Claimed)?.filter(is_new).ok_or_else(|| {
        Failure::new(Code::Error, "The connection was approved but could not be saved")
            .with_hint("Set WHK_AGENT_FILE to a file that can be written, and connect again")
    })?;
    report(context, "claimed", "Connected", &slot)
}

fn ending(error: &Error) -> Option<&'static str> {
    match error.code()? {
        "access_denied" => Some("declined"),
        "expired_token" => Some("expired"),
        "timeout" => Some("timeout"),
        _ => None,
    }
}

fn report(context: &Context, status: &str, text: &str, slot: &AgentSlot) -> Outcome {
    let mut line = summary(slot);
    line.shift_insert(0, "status".into(), status.into());
    let email = plain(slot.email.as_deref().unwrap_or_default());
    context.output.event(&line, || format!("{text} to the account of {email}."))
}

/// The members of a slot that are no secret.
pub fn summary(slot: &AgentSlot) -> Map<String, Value> {
    let members = [
        ("registration_id", Some(&slot.registration_id)),
        ("assertion_expires", Some(&slot.assertion_expires)),
        ("email", slot.email.as_ref()),
        ("scope", slot.scope.as_ref()),
        ("client_name", slot.client_name.as_ref()),
        ("saved_at", slot.saved_at.as_ref()),
    ];
    members.into_iter().filter_map(|(name, value)| Some((name.into(), json!(value?)))).collect()
}

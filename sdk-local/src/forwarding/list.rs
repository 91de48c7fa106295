//! An endpoint's destinations. Two of them stand behind settings of the endpoint itself.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use webhooks_cc::{
    Endpoint, Field, Secret, Timestamp,
    forwarding::{DestinationFormat, DestinationInput, SavedDestination},
    rules::Condition,
};

use super::targets;
use crate::{
    http::{Fields, Outcome, Refusal},
    keys::{new_id, random_bytes},
};

const MAX_DESTINATIONS: usize = 10;
const FORWARD: &str = "forward";
const NOTIFY: &str = "notify";

/// An endpoint's keys, and what its forwarding destination calls them.
const FORWARD_KEYS: [(&str, &str); 10] = [
    ("forwardUrl", "url"),
    ("forwardEnabled", "enabled"),
    ("forwardHttp", "http"),
    ("forwardEmail", "email"),
    ("forwardFormat", "format"),
    ("forwardHeaders", "headers"),
    ("forwardAppendPath", "appendPath"),
    ("forwardRetrySeconds", "retrySeconds"),
    ("forwardKeepOrder", "keepOrder"),
    ("forwardSentField", "sentField"),
];

/// In the order of their positions.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct DestinationList(pub(super) Vec<SavedDestination>);

pub(super) fn new_secret() -> Secret {
    format!("whsec_{}", BASE64_STANDARD.encode(random_bytes::<24>())).into()
}

pub(super) fn blank(now: Timestamp) -> SavedDestination {
    SavedDestination::new(new_id(), new_secret(), now)
}

pub(super) fn not_found() -> Refusal {
    Refusal::plain(404, "Destination not found")
}

pub(super) fn read_input(members: Map<String, Value>) -> Outcome<DestinationInput> {
    DestinationInput::from_members(members).map_err(|error| Refusal::plain(400, error.message()))
}

/// A destination with `input` applied, or what is wrong with that.
pub(super) fn change(
    destination: SavedDestination,
    input: DestinationInput,
    now: Timestamp,
) -> Result<SavedDestination, String> {
    let changed = destination.changed(input, now).map_err(|error| error.message().to_owned())?;
    if !targets::is_allowed(&changed.shown.url) {
        return Err("url must be on loopback, such as http://localhost:3000, or https on a \
                    host name"
            .into());
    }
    let mut conditions = changed.shown.filter.iter().flat_map(|filter| &filter.conditions);
    if let Some(Condition { field, .. }) = conditions.find(|it| compares_what_is_never_known(it)) {
        return Err(format!(
            "filter cannot compare {field}, because this server neither checks senders nor scores \
             spam; leave that condition out here"
        ));
    }
    Ok(changed)
}

fn compares_what_is_never_known(Condition { field, op, .. }: &Condition) -> bool {
    matches!(field.as_str(), "email_auth" | "spam_score") && !op.ends_with("exists")
}

impl DestinationList {
    pub(super) fn get(&self, id: &str) -> Option<&SavedDestination> {
        self.0.iter().find(|it| it.shown.id == id)
    }

    pub(super) fn index_of(&self, id: &str) -> Outcome<usize> {
        self.0.iter().position(|it| it.shown.id == id).ok_or_else(not_found)
    }

    /// The place of the destination behind the `forward…` settings.
    pub(super) fn forward_index(&self) -> Option<usize> {
        self.with_role(FORWARD)
    }

    fn with_role(&self, role: &str) -> Option<usize> {
        self.0.iter().position(|it| it.shown.role.as_deref() == Some(role))
    }

    /// Adds or replaces a destination, and returns its place.
    pub(super) fn put(&mut self, saved: SavedDestination, position: Option<u32>) -> Outcome<usize> {
        let former = self.index_of(&saved.shown.id).ok();
        self.0.retain(|it| it.shown.id != saved.shown.id);
        if self.0.len() >= MAX_DESTINATIONS {
            let problem = format!("An endpoint has at most {MAX_DESTINATIONS} destinations");
            return Err(Refusal::plain(409, problem));
        }
        let index = position.map(|it| it as usize).or(former).unwrap_or(usize::MAX);
        let index = index.min(self.0.len());
        self.0.insert(index, saved);
        self.renumber();
        Ok(index)
    }

    pub(super) fn remove(&mut self, index: usize) {
        self.0.remove(index);
        self.renumber();
    }

    pub(super) fn renumber(&mut self) {
        (0..).zip(&mut self.0).for_each(|(position, it)| it.shown.position = position);
    }

    /// Whether [`Self::apply`] reads this key of an endpoint.
    pub(crate) fn is_key(key: &str) -> bool {
        key == "notificationUrl" || FORWARD_KEYS.iter().any(|(known, _)| *known == key)
    }

    /// Applies the settings of an endpoint that stand for destinations.
    pub(crate) fn apply(&mut self, body: &Fields, now: Timestamp) -> Outcome<()> {
        if let Some(url) = body.get("notificationUrl") {
            self.apply_notification(url, now)?;
        }
        let given = |(key, name): &(&str, &str)| Some((name.to_string(), body.get(key)?.clone()));
        let members: Map<_, _> = FORWARD_KEYS.iter().filter_map(given).collect();
        if members.is_empty() { Ok(()) } else { self.apply_forwarding(members, now) }
    }

    fn apply_notification(&mut self, url: &Value, now: Timestamp) -> Outcome<()> {
        let refuse = |problem: &str| Refusal::plain(400, format!("notificationUrl: {problem}"));
        let index = self.with_role(NOTIFY);
        if is_cleared(url) {
            index.into_iter().for_each(|index| self.remove(index));
            return Ok(());
        }
        let mut input = DestinationInput::to(url.as_str().ok_or_else(|| refuse("must be text"))?);
        input.enabled = Some(true);
        if index.is_none() {
            input.format = Some(DestinationFormat::Chat);
            (input.throttle_seconds, input.retry_seconds) = (Some(1), Some(0));
        }
        let changed = change(self.of_role(NOTIFY, now), input, now).map_err(|it| refuse(&it))?;
        self.put(changed, None).map(drop)
    }

    fn apply_forwarding(&mut self, mut members: Map<String, Value>, now: Timestamp) -> Outcome<()> {
        use DestinationFormat::{AsReceived, Auto, Chat, Json};

        let refuse = |problem: &str| Refusal::plain(400, format!("Forwarding: {problem}"));
        let clears_url = members.get("url").is_some_and(is_cleared);
        members.retain(|name, _| !(clears_url && name == "url"));
        let clears_headers = members.get("headers") == Some(&Value::Null);
        let mut input =
            DestinationInput::from_members(members).map_err(|it| refuse(it.message()))?;
        let index = self.forward_index();
        let is_on = input.enabled.unwrap_or(index.is_some_and(|it| self.0[it].shown.enabled));
        input.enabled = None;

        if clears_url || (index.is_none() && input.url.is_none()) {
            let cleared = DestinationInput { sent_field: Field::Clear, ..Default::default() };
            if is_on || ![cleared, DestinationInput::default()].contains(&input) {
                return Err(refuse("forwardUrl is needed while it is on, and for its settings"));
            }
            index.into_iter().for_each(|index| self.remove(index));
            return Ok(());
        }
        if !matches!(input.format, None | Some(Auto | AsReceived | Json | Chat)) {
            return Err(refuse("forwardFormat must be auto, as_received, json or chat"));
        }
        input.enabled = Some(is_on);
        input.headers = input.headers.or(clears_headers.then(Vec::new));
        let changed = change(self.of_role(FORWARD, now), input, now).map_err(|it| refuse(&it))?;
        self.put(changed, None).map(drop)
    }

    /// A copy of the destination with this role, or a new one.
    fn of_role(&self, role: &str, now: Timestamp) -> SavedDestination {
        let mut saved = self.with_role(role).map_or_else(|| blank(now), |it| self.0[it].clone());
        saved.shown.role = Some(role.into());
        saved
    }

    /// An endpoint with only the settings that stand for destinations.
    pub(crate) fn mirror(&self) -> Endpoint {
        let shown = |role| self.with_role(role).map(|index| &self.0[index].shown);
        let forward = shown(FORWARD);
        Endpoint {
            notification_url: shown(NOTIFY).map(|it| it.url.clone()),
            forward_enabled: forward.is_some_and(|it| it.enabled),
            forward_url: forward.map(|it| it.url.clone()),
            has_forward_secret: forward.is_some(),
            forward_http: forward.map(|it| it.http),
            forward_email: forward.map(|it| it.email),
            forward_format: forward.map(|it| it.format.clone()),
            forward_headers: forward.map(|it| it.headers.clone()).unwrap_or_default(),
            forward_append_path: forward.map(|it| it.append_path),
            forward_retry_seconds: forward.map(|it| it.retry_seconds),
            forward_keep_order: forward.map(|it| it.keep_order),
            forward_sent_field: forward.and_then(|it| it.sent_field.clone()),
            ..Endpoint::default()
        }
    }
}

fn is_cleared(url: &Value) -> bool {
    url.is_null() || url == ""
}

//! Mail as the email tools show it: the code and the link first.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use webhooks_cc::{
    Endpoint, Request, Result,
    email::{EmailCapture, EmailJsonOptions, build_email_json, extract_from_email},
    placeholders::EndpointLabel,
};

use super::budget::{BUDGET, fits, largest_fitting};

/// How many codes and how many links a mail that is too large keeps.
const KEPT_EXTRACTS: usize = 10;

/// What an agent most likely wants from a mail.
#[derive(Serialize, JsonSchema)]
struct Likeliest {
    code: Option<String>,
    link: Option<String>,
}

impl Likeliest {
    /// Nothing where the endpoint's owner has turned extracts off.
    fn of(email: &EmailCapture, endpoint: &Endpoint) -> Option<Self> {
        (endpoint.show_email_extracts != Some(false)).then(|| {
            let extracts = extract_from_email(&email.into());
            Self { code: extracts.first_code(), link: extracts.first_link(false) }
        })
    }
}

/// A mail in a list.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct EmailLine {
    id: String,
    received_at: String,
    address: String,
    tag: Option<String>,
    subject: Option<String>,
    from: Option<String>,
    #[serde(flatten)]
    likeliest: Option<Likeliest>,
    attachments: usize,
}

impl EmailLine {
    pub(crate) fn of(mail: &Request, endpoint: &Endpoint) -> Result<Self> {
        let email = mail.parsed_email()?;
        Ok(Self {
            id: mail.id.clone(),
            received_at: mail.received_at.to_iso(),
            address: mail.path.clone(),
            tag: email.tag.clone(),
            subject: email.subject.clone(),
            from: email.from.first().and_then(|author| author.address.clone()),
            likeliest: Likeliest::of(email, endpoint),
            attachments: email.attachments.len(),
        })
    }
}

/// The code, the link and the data of the `email.received` event, within the budget.
pub(crate) fn whole_email(mail: &Request, endpoint: &Endpoint, with_html: bool) -> Result<Value> {
    let email = mail.parsed_email()?;
    let has_extracts = endpoint.show_email_extracts != Some(false);
    let label = EndpointLabel { slug: endpoint.slug.clone(), name: endpoint.name.clone() };
    let options = EmailJsonOptions { include_extracts: Some(has_extracts), fields: None };
    let event = build_email_json(mail, &label, &options)?;

    let data = &event["data"];
    let likeliest = || json!({ "code": data["codes"][0], "link": data["links"][0]["url"] });
    let mut view = if has_extracts { likeliest() } else { json!({}) };
    for (name, member) in data.as_object().into_iter().flatten() {
        if with_html || name != "html" {
            view[name] = member.clone();
        }
    }
    view["htmlSize"] = email.html.as_ref().map_or(0, String::len).into();
    Ok(shed(view))
}

/// Gives up what matters least, until the mail fits.
fn shed(mut view: Value) -> Value {
    if !fits(&view) {
        view["headers"] = json!({});
        view["headersOmitted"] = true.into();
    }
    if !fits(&view) {
        for name in ["codes", "links"] {
            if let Some(Value::Array(items)) = view.get_mut(name)
                && items.len() > KEPT_EXTRACTS
            {
                items.truncate(KEPT_EXTRACTS);
                view[format!("{name}Truncated")] = true.into();
            }
        }
    }
    // A reply's own text is a copy of the start of the text, so the text is the one to keep.
    for name in ["html", "replyText", "text"] {
        if let Some(text) = view[name].as_str().filter(|_| !fits(&view)).map(str::to_owned) {
            view[name] = "".into();
            view[format!("{name}Truncated")] = true.into();
            let with_first = |count: usize| {
                let mut cut = view.clone();
                cut[name] = text.chars().take(count).collect::<String>().into();
                cut
            };
            view = largest_fitting(BUDGET, with_first).unwrap_or(view);
        }
    }
    view
}

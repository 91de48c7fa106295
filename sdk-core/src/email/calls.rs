use std::time::Duration;

use serde_json::json;

use super::{
    ListEmailsOptions, RenderEmailOptions, RenderedEmail, SendTestEmailOptions,
    SendTestEmailResult, WaitForEmailOptions, email_address, options::mail_matching,
};
use crate::{
    Endpoint, Error, ErrorKind, ListRequestsOptions, Request, RequestKind, Result, WebhooksCC,
    is_email_request, requests::request_path, transport::Call,
};

/// Mail passes through queues that a webhook does not.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
const SEARCHED_FOR_LATEST: u32 = 100;

/// The mail that the account's endpoints capture.
#[derive(Debug, Clone, Copy)]
pub struct Emails<'a>(&'a WebhooksCC);

impl WebhooksCC {
    /// The mail that the account's endpoints capture.
    pub fn emails(&self) -> Emails<'_> {
        Emails(self)
    }
}

impl Emails<'_> {
    /// The address of the endpoint with this slug, at the client's email domain.
    pub fn address(self, slug: &str, tag: Option<&str>) -> Result<String> {
        email_address(slug, tag, Some(self.0.email_domain()))
    }

    /// An endpoint's address as the server reported it, with `tag` added.
    pub fn address_of(self, endpoint: &Endpoint, tag: Option<&str>) -> Result<String> {
        match endpoint.email_address.as_deref().and_then(|address| address.rsplit_once('@')) {
            Some((mailbox, domain)) => email_address(mailbox, tag, Some(domain)),
            None => self.address(&endpoint.slug, tag),
        }
    }

    /// Those of an endpoint's newest mails that match, newest first.
    pub async fn list(self, slug: &str, options: ListEmailsOptions) -> Result<Vec<Request>> {
        self.newest(slug, options, usize::MAX).await
    }

    /// The newest mail that matches, without waiting.
    pub async fn latest(self, slug: &str, options: ListEmailsOptions) -> Result<Option<Request>> {
        let limit = options.limit.or(Some(SEARCHED_FOR_LATEST));
        Ok(self.newest(slug, ListEmailsOptions { limit, ..options }, 1).await?.pop())
    }

    async fn newest(
        self,
        slug: &str,
        ListEmailsOptions { criteria, limit, since, matcher, predicate }: ListEmailsOptions,
        most: usize,
    ) -> Result<Vec<Request>> {
        let selection = ListRequestsOptions { limit, since, kind: Some(RequestKind::Email) };
        let (matcher, mut found) = (mail_matching(criteria, matcher), Vec::new());
        for mail in self.0.requests().list(slug, selection).await? {
            if found.len() == most {
                break;
            }
            let is_wanted = match &predicate {
                _ if !matcher.matches(&mail) => false,
                Some(predicate) => predicate.call(mail.clone()).await?,
                None => true,
            };
            found.extend(is_wanted.then_some(mail));
        }
        Ok(found)
    }

    /// One mail. The id of a webhook is not found.
    pub async fn get(self, id: &str) -> Result<Request> {
        Some(self.0.requests().get(id).await?).filter(is_email_request).ok_or_else(|| {
            Error::new(ErrorKind::NotFound, format!("The capture {id} is not an email"))
                .with_status(404)
                .with_code("not_an_email")
                .with_hint("Read it as a request")
        })
    }

    /// The oldest mail that matches, as soon as it arrives.
    pub async fn wait_for(self, slug: &str, options: WaitForEmailOptions) -> Result<Request> {
        Ok(self.wait_for_all(slug, 1, options).await?.swap_remove(0))
    }

    /// The oldest `count` mails that match, oldest first.
    pub async fn wait_for_all(
        self,
        slug: &str,
        count: u32,
        options: WaitForEmailOptions,
    ) -> Result<Vec<Request>> {
        let WaitForEmailOptions { criteria, mut wait } = options;
        wait.timeout.get_or_insert(DEFAULT_TIMEOUT);
        wait.matcher = Some(mail_matching(criteria, wait.matcher));
        self.0.requests().wait_for_all(slug, count, wait).await
    }

    /// Has the server capture a sample mail with a code and a link. It counts against the quota.
    pub async fn send_test(
        self,
        slug: &str,
        options: SendTestEmailOptions,
    ) -> Result<SendTestEmailResult> {
        self.address(slug, options.tag.as_deref())?;
        let mut body = json!(options);
        body["slug"] = slug.into();
        self.0.api.json(Call::post("/api/send-test-email").json(&body)).await
    }

    /// Has the server turn a mail into the webhook that forwarding or a mail service would post.
    pub async fn render(self, id: &str, options: RenderEmailOptions) -> Result<RenderedEmail> {
        let call = Call::post(format!("{}/render", request_path(id)?)).json(&options);
        let call = options.mailgun_signing_key.iter().fold(call, Call::holding);
        self.0.api.json(call.idempotent(true)).await
    }
}

#[cfg(feature = "email")]
impl Emails<'_> {
    /// The `email.received` event for a mail, built here. Without `endpoint`, the event names the
    /// slug in the mail's address.
    pub fn to_json(
        self,
        email: &Request,
        endpoint: Option<crate::placeholders::EndpointLabel>,
        options: &super::EmailJsonOptions,
    ) -> Result<serde_json::Value> {
        let endpoint = endpoint.unwrap_or_else(|| crate::placeholders::EndpointLabel {
            slug: email.path.split(['+', '@']).next().unwrap_or_default().to_owned(),
            name: None,
        });
        super::build_email_json(email, &endpoint, options)
    }

    /// A mail as a mail service's inbound webhook would post it, built here.
    pub fn to_inbound(
        self,
        email: &Request,
        format: super::InboundEmailFormat,
        options: &super::InboundEmailOptions,
    ) -> Result<super::InboundEmail> {
        super::render_inbound_email(format, email, options)
    }
}

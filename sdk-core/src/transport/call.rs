use std::fmt::Display;

use bytes::Bytes;
use http::{HeaderValue, Method, header};
use serde::Serialize;
use url::Url;

use crate::{Error, Result, Secret};

/// One call to the service, in a form that can be sent more than once.
pub(crate) struct Call {
    pub(super) method: Method,
    origin: Option<String>,
    pub(super) path: String,
    query: Vec<(&'static str, String)>,
    body: Option<Bytes>,
    content_type: &'static str,
    accept: &'static str,
    pub(super) is_idempotent: bool,
    pub(super) may_retry: bool,
    /// Removed from a refusal, in case the server repeats them.
    pub(super) secrets: Vec<Secret>,
}

impl Call {
    pub(crate) fn new(method: Method, path: impl Into<String>) -> Self {
        Self {
            is_idempotent: method.is_idempotent(),
            may_retry: true,
            method,
            origin: None,
            path: path.into(),
            query: Vec::new(),
            body: None,
            content_type: "application/json",
            accept: "application/json",
            secrets: Vec::new(),
        }
    }

    pub(crate) fn get(path: impl Into<String>) -> Self {
        Self::new(Method::GET, path)
    }

    pub(crate) fn post(path: impl Into<String>) -> Self {
        Self::new(Method::POST, path)
    }

    pub(crate) fn delete(path: impl Into<String>) -> Self {
        Self::new(Method::DELETE, path)
    }

    /// Sends the call to another origin than the base URL, and therefore without a bearer.
    pub(crate) fn at(mut self, origin: &str) -> Self {
        self.origin = Some(origin.to_owned());
        self
    }

    /// Adds a query parameter, if it has a value.
    pub(crate) fn query(mut self, name: &'static str, value: Option<impl Display>) -> Self {
        self.query.extend(value.map(|value| (name, value.to_string())));
        self
    }

    pub(crate) fn json(mut self, body: &impl Serialize) -> Self {
        let json = serde_json::to_vec(body).expect("request bodies have only string keys");
        self.body = Some(json.into());
        self
    }

    pub(crate) fn form(mut self, fields: &[(&str, &str)]) -> Self {
        let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        self.body = Some(form.into());
        self.content_type = "application/x-www-form-urlencoded";
        self
    }

    pub(crate) fn accept(mut self, media_type: &'static str) -> Self {
        self.accept = media_type;
        self
    }

    /// Overrides what the method implies about sending the call twice.
    pub(crate) fn idempotent(mut self, is_idempotent: bool) -> Self {
        self.is_idempotent = is_idempotent;
        self
    }

    /// Leaves retrying to a caller that has a pace of its own.
    pub(crate) fn single_attempt(mut self) -> Self {
        self.may_retry = false;
        self
    }

    /// Notes a secret that the body holds.
    pub(crate) fn holding(mut self, secret: &Secret) -> Self {
        self.secrets.push(secret.clone());
        self
    }

    pub(super) fn url(&self, base_url: &str) -> Result<Url> {
        let origin = self.origin.as_deref().unwrap_or(base_url);
        let mut url = Url::parse(&format!("{origin}{}", self.path))
            .map_err(|error| Error::invalid_input(format!("Not a URL: {error}")))?;
        if !self.query.is_empty() {
            url.query_pairs_mut().extend_pairs(&self.query);
        }
        Ok(url)
    }

    pub(super) fn request(&self, url: Url, bearer: Option<&Secret>) -> Result<reqwest::Request> {
        let mut request = reqwest::Request::new(self.method.clone(), url);
        let headers = request.headers_mut();
        headers.insert(header::ACCEPT, HeaderValue::from_static(self.accept));
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(self.content_type));
        if let (Some(bearer), None) = (bearer, &self.origin) {
            headers.insert(header::AUTHORIZATION, authorization(bearer)?);
        }
        if self.body.is_none() && self.method == Method::POST {
            // Some gateways refuse a POST of unstated length.
            headers.insert(header::CONTENT_LENGTH, 0.into());
        }
        *request.body_mut() = self.body.clone().map(Into::into);
        Ok(request)
    }
}

fn authorization(bearer: &Secret) -> Result<HeaderValue> {
    let mut value = HeaderValue::try_from(format!("Bearer {}", bearer.expose())).map_err(|_| {
        Error::invalid_input("The API key or token holds a character that none has, such as a line break or a curly quote")
            .with_hint("Copy it again")
    })?;
    value.set_sensitive(true);
    Ok(value)
}

/// Checks a slug or id before it goes into a path.
pub(crate) fn path_segment<'a>(what: &str, text: &'a str) -> Result<&'a str> {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    if !text.is_empty() && text.bytes().all(is_allowed) {
        return Ok(text);
    }
    let hint = if text.contains("/w/") {
        "Pass the endpoint's slug, not its URL"
    } else if text.contains('@') {
        "Pass the endpoint's slug, not its mail address"
    } else {
        "Use only letters, digits, '_' and '-'"
    };
    let shown: String = Secret::hide_lookalike(text).chars().take(80).collect();
    Err(Error::invalid_input(format!("Invalid {what}: {shown:?}")).with_hint(hint))
}

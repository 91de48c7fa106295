use std::time::Instant;

use http::{HeaderName, HeaderValue, Method};
use indexmap::IndexMap;
use url::Url;

use super::{BuiltRequest, Response, SendOptions, build::invalid_url, build_request, refuse};
use crate::{
    Result, WebhooksCC,
    endpoints::Endpoints,
    transport::{Transport, read_up_to},
};

const MAX_ANSWER_BYTES: usize = 10 << 20;

impl WebhooksCC {
    /// Sends a webhook to any URL, signed if the options name a provider.
    pub async fn send_to(&self, url: &str, options: &SendOptions) -> Result<Response> {
        self.send_built(build_request(url, options)?).await
    }

    /// Sends a request that is already built.
    pub async fn send_built(&self, request: BuiltRequest) -> Result<Response> {
        request.send_on(&self.api.settings.transport).await
    }
}

impl Endpoints<'_> {
    /// Sends a webhook to one of the account's endpoints, signed if the options name a provider.
    pub async fn send(self, slug: &str, options: &SendOptions) -> Result<Response> {
        self.0.send_to(&self.capture_url(slug).await?, options).await
    }

    /// Like [`Endpoints::send`], but the options must name a provider.
    pub async fn send_template(self, slug: &str, options: &SendOptions) -> Result<Response> {
        if options.provider.is_none() {
            return Err(refuse("missing_provider", "Sending a template needs a provider"));
        }
        self.send(slug, options).await
    }
}

impl BuiltRequest {
    /// Sends the request without an account, under the timeout, proxy and CA file of `options`.
    pub async fn send(self, options: &crate::ClientOptions) -> Result<Response> {
        self.send_on(&Transport::new(options)?).await
    }

    pub(crate) async fn send_on(self, transport: &Transport) -> Result<Response> {
        let request = self.into_http()?;
        let started = Instant::now();
        let exchange = async {
            let mut answer = transport.execute(request).await?;
            let (body, truncated) = read_up_to(&mut answer, MAX_ANSWER_BYTES).await?;
            let mut headers: IndexMap<String, Vec<String>> = IndexMap::new();
            for (name, value) in answer.headers() {
                let value = String::from_utf8_lossy(value.as_bytes()).into_owned();
                headers.entry(name.to_string()).or_default().push(value);
            }
            Ok(Response {
                status: answer.status().as_u16(),
                status_text: answer.status().canonical_reason().unwrap_or_default().to_owned(),
                url: answer.url().to_string(),
                headers,
                body,
                truncated,
                elapsed: started.elapsed(),
            })
        };
        transport.timed(exchange).await
    }

    pub(crate) fn into_http(self) -> Result<reqwest::Request> {
        super::build::check_url(&self.url)?;
        let mut url = Url::parse(&self.url).map_err(invalid_url)?;
        let method = Method::from_bytes(self.method.as_bytes())
            .map_err(|_| refuse("invalid_method", "The method is not one word of ASCII"))?;
        let login = take_login(&mut url);
        let mut request = reqwest::Request::new(method, url);
        for (name, value) in login
            .iter()
            .map(|value| ("authorization", value))
            .chain(self.headers.iter().map(|(name, value)| (name.as_str(), value)))
        {
            // Neither the value nor a malformed name is repeated: they can be secrets.
            let name = HeaderName::try_from(name).map_err(|_| {
                refuse(
                    "invalid_header",
                    "A header's name has a space or another character that HTTP forbids",
                )
            })?;
            let value = HeaderValue::from_bytes(value.as_bytes()).map_err(|_| {
                refuse(
                    "invalid_header",
                    format!("The {name} header has a line break or another control character"),
                )
            })?;
            request.headers_mut().insert(name, value);
        }
        // A length that disagrees with the body would cut it short, or leave the receiver waiting.
        request.headers_mut().remove(http::header::CONTENT_LENGTH);
        let has_payload = matches!(*request.method(), Method::POST | Method::PUT | Method::PATCH);
        if has_payload && self.body.as_ref().is_none_or(|body| body.is_empty()) {
            request.headers_mut().insert(http::header::CONTENT_LENGTH, 0.into());
        }
        *request.body_mut() = self.body.map(Into::into);
        Ok(request)
    }
}

/// Turns `user:password@` in a URL into basic authentication, as providers do.
fn take_login(url: &mut Url) -> Option<String> {
    use base64::{Engine, prelude::BASE64_STANDARD};

    let login = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    url.set_password(None).and(url.set_username("")).ok().filter(|()| login != ":")?;
    let login: Vec<u8> = percent_encoding::percent_decode_str(&login).collect();
    Some(format!("Basic {}", BASE64_STANDARD.encode(login)))
}

//! An agent with a key of its own.

use std::{fmt, path::PathBuf, sync::Arc, time::Duration};

use arc_swap::ArcSwapOption;
use serde::{Deserialize, Serialize};
use sfv::ListEntry;
use url::Url;

use super::{
    AgentToken, Enrollment, PrivateKey, SignatureKey,
    identifiers::Issuer,
    key_file,
    provider_calls::{Provider, clock_skew, signature_error},
    received::{component_names, dictionary},
    signing::sign,
};
use crate::{
    BuiltRequest, ClientOptions, Response, Result, Secret, StringMap, Timestamp,
    process::PerProcess, send::check_url, transport::Transport,
};

/// After a failed renewal, a token that is still good is used for this long before the next try.
const RENEWAL_PAUSE: Duration = Duration::from_secs(5);

/// Where an agent keeps its key, and how it reaches servers.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct SigningAgentOptions {
    /// The key's file. Default: `WHK_AAUTH_KEY_FILE`, then `aauth-key.json` beside the credential
    /// file.
    pub key_file: Option<PathBuf>,
    /// Use a new key that is never saved, and no file.
    pub temporary_key: bool,
    /// What a provider without open enrollment asks for.
    pub enrollment_token: Option<Secret>,
    /// The time allowed for each request. Default: 30 s.
    #[serde(with = "crate::time::optional_millis")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::time::Millis>"))]
    pub timeout: Option<Duration>,
    /// A proxy URL. Default: `HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and `NO_PROXY`.
    pub proxy: Option<Secret>,
    /// A PEM file of certificate authorities to trust besides the system's.
    pub ca_file: Option<PathBuf>,
}

/// Signs HTTP requests as one agent. It enrolls and renews its token by itself.
#[derive(Clone)]
pub struct SigningAgent(Arc<Shared>);

struct Shared {
    provider: Provider,
    held: ArcSwapOption<Held>,
    renewing: PerProcess<tokio::sync::Mutex<()>>,
}

struct Held {
    token: AgentToken,
    renew_at: Timestamp,
}

impl SigningAgent {
    /// An agent of `provider`. Its key is read, or made if there is none; nothing is sent yet.
    pub fn new(provider: &str, options: SigningAgentOptions) -> Result<Self> {
        let SigningAgentOptions { key_file, enrollment_token, timeout, proxy, ca_file, .. } =
            options;
        let provider = Provider {
            issuer: Issuer::typed(provider)?,
            transport: Transport::new(&ClientOptions {
                timeout,
                proxy,
                ca_file,
                ..Default::default()
            })?,
            key: if options.temporary_key {
                PrivateKey::generate()?
            } else {
                key_file::load_or_create(key_file)?
            },
            enrollment_token,
        };
        Ok(Self(Arc::new(Shared {
            provider,
            held: ArcSwapOption::empty(),
            renewing: PerProcess::new(),
        })))
    }

    /// The thumbprint of its key, which is the same at every provider.
    pub fn key_thumbprint(&self) -> String {
        self.0.provider.key.public().thumbprint()
    }

    /// Enrolls the key, or learns the name that it already has.
    pub async fn enroll(&self) -> Result<Enrollment> {
        self.0.provider.enroll().await
    }

    /// The current token. A new one is fetched when a tenth of its life is left.
    pub async fn token(&self) -> Result<AgentToken> {
        self.token_other_than(None).await
    }

    /// A new token, for when a resource has answered `expired_jwt` or `invalid_jwt`.
    pub async fn refresh(&self) -> Result<AgentToken> {
        let current = self.0.held.load_full();
        self.token_other_than(current.as_ref().map(|held| &held.token)).await
    }

    async fn token_other_than(&self, refused: Option<&AgentToken>) -> Result<AgentToken> {
        let Shared { provider, held, renewing } = &*self.0;
        let good_until = |end: fn(&Held) -> Timestamp| {
            let held = held.load_full().filter(|held| Some(&held.token) != refused)?;
            (end(&held) > Timestamp::now()).then(|| held.token.clone())
        };
        if let Some(token) = good_until(|held| held.renew_at) {
            return Ok(token);
        }
        let renewing = renewing.get();
        let _turn = renewing.lock().await;
        if let Some(token) = good_until(|held| held.renew_at) {
            return Ok(token);
        }
        let outcome = provider.token().await;
        let now = Timestamp::now();
        let (token, renew_at) = match outcome {
            Ok(token) => (token.clone(), now + token.expires_at.0.since(now).mul_f64(0.9)),
            Err(error) => {
                let old =
                    good_until(|held| held.token.expires_at.0).filter(|_| error.is_transient());
                let old = old.ok_or(error)?;
                (old.clone(), old.expires_at.0.min(now + RENEWAL_PAUSE))
            }
        };
        held.store(Some(Arc::new(Held { token: token.clone(), renew_at })));
        Ok(token)
    }

    /// The headers to add to this request, for any HTTP client to send within a minute.
    ///
    /// They cover its method, host, path, query, body, content type and `authorization`.
    pub async fn sign(&self, mut request: BuiltRequest) -> Result<StringMap> {
        check_url(&request.url)?;
        request.method.make_ascii_uppercase();
        let token = self.token().await?.token;
        sign(&mut request, &self.0.provider.key, SignatureKey::Token(&token), &[])
    }

    /// Signs and sends a request. If the resource wants a new token or more to be covered, it is
    /// sent again that way. No status is an error, unless the cause is this machine's clock.
    pub async fn send(&self, mut request: BuiltRequest) -> Result<Response> {
        check_url(&request.url)?;
        if let Ok(as_sent) = Url::parse(&request.url) {
            request.url = as_sent.into();
        }
        let Provider { key, transport, .. } = &self.0.provider;
        let (mut token, mut has_renewed, mut also) = (self.token().await?, false, None);
        loop {
            sign(
                &mut request,
                key,
                SignatureKey::Token(&token.token),
                also.as_deref().unwrap_or_default(),
            )?;
            let answer = request.clone().send_on(transport).await?;
            match signature_error(&answer).filter(|_| answer.status == 401).as_deref() {
                Some("expired_jwt" | "invalid_jwt" | "unknown_key") if !has_renewed => {
                    (token, has_renewed) = (self.token_other_than(Some(&token)).await?, true);
                }
                Some("invalid_input") if also.is_none() => match required_input(&answer) {
                    Some(required) => also = Some(required),
                    None => return Ok(answer),
                },
                _ => return clock_skew(&answer).map_or(Ok(answer), Err),
            }
        }
    }
}

fn required_input(answer: &Response) -> Option<Vec<String>> {
    match dictionary(answer.header("signature-error")?)?.get("required_input")? {
        ListEntry::InnerList(list) => component_names(list),
        ListEntry::Item(_) => None,
    }
}

impl fmt::Debug for SigningAgent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SigningAgent")
            .field("provider", &self.0.provider.issuer.as_str())
            .field("key", &self.key_thumbprint())
            .finish_non_exhaustive()
    }
}

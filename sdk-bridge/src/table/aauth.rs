//! AAuth: signing requests as an agent, and verifying them at a resource.

use serde::{Deserialize, Serialize};
use webhooks_cc::{
    Body, BuiltRequest, Response, Result, SendOptions, StringMap,
    aauth::{
        AgentToken, AgentVerifier, AgentVerifierOptions, Enrollment, Message, SigningAgent,
        SigningAgentOptions, VerifiedAgent,
    },
    build_request,
};
use webhooks_cc_local::LocalServer;

use crate::{Handle, headers::RequestHeaders, row::table};

/// The rest of an HTTP request.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct RequestParts {
    /// Its headers.
    headers: Option<RequestHeaders>,
    /// Its body. To sign or verify, give the exact text or bytes.
    body: Option<Body>,
}

/// Who signed a request, or how to refuse it. Exactly one member is present.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct AgentVerdict {
    /// The agent, when the request verifies.
    agent: Option<VerifiedAgent>,
    /// The answer to send, when it does not.
    refusal: Option<AgentRefusal>,
}

/// Why a request is refused, and the HTTP answer that says so.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct AgentRefusal {
    /// The protocol's code, such as `expired_jwt`.
    code: String,
    /// The cause in words.
    detail: String,
    /// The status to answer with.
    status: u16,
    /// The headers to answer with.
    headers: StringMap,
    /// The body to answer with.
    body: String,
}

async fn verify(
    verifier: &AgentVerifier,
    method: &str,
    url: &str,
    parts: RequestParts,
) -> Result<AgentVerdict> {
    let headers = RequestHeaders::joined(parts.headers);
    let body = parts.body.map(Body::into_exact).transpose()?;
    let message = match &body {
        Some(body) => Message::received(method, url, &headers, body),
        None => Message::received(method, url, &headers, b"").with_unread_body(),
    };
    Ok(match verifier.verify(&message).await {
        Ok(agent) => AgentVerdict { agent: Some(agent), refusal: None },
        Err(it) => {
            let body = it.body();
            let refusal = AgentRefusal {
                code: it.code,
                detail: it.detail,
                status: it.status,
                headers: *it.headers,
                body,
            };
            AgentVerdict { agent: None, refusal: Some(refusal) }
        }
    })
}

table! {
    classes {
        /// Signs HTTP requests as one AAuth agent. It enrolls and renews its token by itself.
        "aauth.SigningAgent" = SigningAgent;

        /// Checks that HTTP requests come from AAuth agents of trusted providers.
        "aauth.AgentVerifier" = AgentVerifier;
    }
    operations {
        /// Makes an agent of `provider`. Its key is read, or made if there is none.
        fn "SigningAgent.new"(provider: String, options: SigningAgentOptions) -> Handle<SigningAgent> {
            SigningAgent::new(&provider, options)
        }

        /// The thumbprint of its key, which is the same at every provider.
        get "SigningAgent.keyThumbprint"(this: Handle<SigningAgent>) -> String {
            Ok(this.key_thumbprint())
        }

        /// Enrolls the key, or learns the name that it already has.
        async fn "SigningAgent.enroll"(this: Handle<SigningAgent>) -> Enrollment {
            this.enroll().await
        }

        /// Returns the current token. A new one is fetched when a tenth of its life is left.
        async fn "SigningAgent.token"(this: Handle<SigningAgent>) -> AgentToken {
            this.token().await
        }

        /// Fetches a new token, for when a resource has answered `expired_jwt` or `invalid_jwt`.
        async fn "SigningAgent.refresh"(this: Handle<SigningAgent>) -> AgentToken {
            this.refresh().await
        }

        /// Returns the headers to add to this request, for any HTTP client to send within a minute.
        eager fn "SigningAgent.sign"(
            this: Handle<SigningAgent>,
            method: String,
            url: String,
            options: RequestParts,
        ) -> StringMap {
            let body = options.body.map(Body::into_exact).transpose()?;
            this.sign(BuiltRequest { method, url, headers: RequestHeaders::joined(options.headers), body }).await
        }

        /// Signs and sends a request, and sends it again if the resource wants a new token.
        async fn "SigningAgent.request"(
            this: Handle<SigningAgent>,
            method: String,
            url: String,
            options: RequestParts,
        ) -> Response {
            let (headers, body) = (RequestHeaders::joined(options.headers), options.body);
            let options = SendOptions { method: Some(method), headers, body, ..Default::default() };
            this.send(build_request(&url, &options)?).await
        }

        /// Makes a verifier. The trusted issuers and this server's authorities are required.
        fn "AgentVerifier.new"(options: AgentVerifierOptions) -> Handle<AgentVerifier> {
            AgentVerifier::new(options)
        }

        /// Tells who signed a request, or how to refuse it. `url` is the whole URL, or its path and
        /// query, exactly as sent.
        eager fn "AgentVerifier.verify"(
            this: Handle<AgentVerifier>,
            method: String,
            url: String,
            options: RequestParts,
        ) -> AgentVerdict {
            verify(&this, &method, &url, options).await
        }

        /// Makes the AAuth provider forget its agents and its keys.
        fn "LocalServer.resetAgentProvider"(this: Handle<LocalServer>) -> () {
            this.reset_agent_provider()
        }

        /// Gives the AAuth provider a new signing key. Tokens of its older keys stay valid.
        fn "LocalServer.rotateAgentProviderKey"(this: Handle<LocalServer>) -> () {
            this.rotate_agent_provider_key()
        }
    }
}

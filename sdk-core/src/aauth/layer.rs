//! A verifier in front of any tower service.

use std::task::{Context, Poll};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::{Request, Response, StatusCode};
use http_body::Body;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use tower_layer::Layer;
use tower_service::Service;

use super::{AgentVerifier, Message};

/// Lets only signed requests through, each with its [`VerifiedAgent`](super::VerifiedAgent) as an
/// extension. It must see the path as it was sent, so put it outside any router that nests.
#[derive(Debug, Clone)]
pub struct AAuthLayer {
    verifier: AgentVerifier,
    max_body_bytes: usize,
}

/// A service behind an [`AAuthLayer`].
#[derive(Debug, Clone)]
pub struct AAuthService<S> {
    layer: AAuthLayer,
    inner: S,
}

impl AAuthLayer {
    /// A layer that takes bodies of up to 4 MiB.
    pub fn new(verifier: AgentVerifier) -> Self {
        Self { verifier, max_body_bytes: 4 << 20 }
    }

    /// Sets the largest body, which is held in memory to check its digest. More gets a 413.
    #[must_use]
    pub fn max_body_bytes(self, max_body_bytes: usize) -> Self {
        Self { max_body_bytes, ..self }
    }
}

impl<S> Layer<S> for AAuthLayer {
    type Service = AAuthService<S>;

    fn layer(&self, inner: S) -> Self::Service {
        AAuthService { layer: self.clone(), inner }
    }
}

impl<S, In, Out> Service<Request<In>> for AAuthService<S>
where
    S: Service<Request<In>, Response = Response<Out>, Future: Send> + Clone + Send + 'static,
    In: Body<Data: Send> + From<Bytes> + Send + 'static,
    In::Error: Into<Box<dyn std::error::Error + Send + Sync>>,
    Out: From<String>,
{
    type Response = Response<Out>;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<Response<Out>, S::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request<In>) -> Self::Future {
        // The one that was polled is the one that is ready.
        let unpolled = self.inner.clone();
        let mut inner = std::mem::replace(&mut self.inner, unpolled);
        let AAuthLayer { verifier, max_body_bytes } = self.layer.clone();
        Box::pin(async move {
            let (mut head, body) = request.into_parts();
            let body = match Limited::new(body, max_body_bytes).collect().await {
                Ok(body) => body.to_bytes(),
                Err(error) => return Ok(unreadable(error.is::<LengthLimitError>())),
            };
            let verdict = verifier.verify(&Message::from_parts(&head, &body)).await;
            match verdict {
                Ok(agent) => head.extensions.insert(agent),
                Err(refusal) => return Ok(refusal.to_response()),
            };
            inner.call(Request::from_parts(head, body.into())).await
        })
    }
}

fn unreadable<Out: From<String>>(is_too_large: bool) -> Response<Out> {
    let status = if is_too_large { StatusCode::PAYLOAD_TOO_LARGE } else { StatusCode::BAD_REQUEST };
    let mut response = Response::new(status.to_string().into());
    *response.status_mut() = status;
    response
}

//! Destinations and deliveries, against a receiver on loopback.

mod crash;
mod destinations;
mod formats;
mod mail;
mod queue;

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    body::{Bytes, to_bytes},
    extract::Request,
    http::{StatusCode, request::Parts},
};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use crate::fixture::*;

/// A server whose every answer the test gives.
struct Receiver {
    url: String,
    arrivals: mpsc::UnboundedReceiver<Arrival>,
}

/// A request that waits for its answer, which is 200 if it is dropped.
struct Arrival {
    head: Parts,
    body: Bytes,
    status: Option<oneshot::Sender<u16>>,
}

impl Receiver {
    async fn start() -> Self {
        let (sender, arrivals) = mpsc::unbounded_channel();
        let sender = Arc::new(sender);
        let keep = async move |request: Request| {
            let ((head, body), (status, answer)) = (request.into_parts(), oneshot::channel());
            // A sender that is killed can leave half a body.
            if let Ok(body) = to_bytes(body, usize::MAX).await {
                let _ = sender.send(Arrival { head, body, status: Some(status) });
            }
            let status = StatusCode::from_u16(answer.await.unwrap_or(200)).unwrap();
            (status, [("location", "/elsewhere")], "answer ".repeat(1000))
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, Router::new().fallback(keep)).into_future());
        Self { url, arrivals }
    }

    async fn next(&mut self) -> Arrival {
        tokio::time::timeout(MINUTE, self.arrivals.recv()).await.unwrap().unwrap()
    }
}

impl Arrival {
    fn answer(mut self, status: u16) -> Self {
        let _ = self.status.take().unwrap().send(status);
        self
    }

    #[track_caller]
    fn header(&self, name: &str) -> &str {
        self.head.headers[name].to_str().unwrap()
    }

    fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }
}

/// An endpoint on a server whose clock stands still, and a receiver.
struct World {
    server: Fixture,
    slug: String,
    receiver: Receiver,
}

impl World {
    async fn new() -> Self {
        let server = Fixture::start().await;
        Self { slug: server.endpoint().await, server, receiver: Receiver::start().await }
    }

    /// `route` is a method and what follows the endpoint's path.
    async fn call(&self, route: &str, body: Value) -> Reply {
        let route = route.replacen(' ', &format!(" /api/endpoints/{}", self.slug), 1);
        self.server.call(&route, self.server.api_key(), body).await
    }

    async fn read(&self, path: &str) -> Value {
        self.call(&format!("GET {path}"), Value::Null).await.expect(200)
    }

    /// The id of a new destination, which is the receiver unless `settings` has a URL.
    async fn add(&self, mut settings: Value) -> String {
        settings.as_object_mut().unwrap().entry("url").or_insert(json!(self.receiver.url));
        text(&self.call("POST /destinations", settings).await.expect(201)["id"])
    }

    async fn capture(&self, body: impl ToString) {
        self.server.capture(&self.slug, body).await.expect(200);
    }

    /// The log, once it is as `is_ready` wants.
    async fn log_when(&self, is_ready: impl Fn(&Value) -> bool) -> Value {
        eventually(async || Some(self.read("/deliveries?limit=100").await).filter(&is_ready)).await
    }

    /// The log, once nothing in it is pending.
    async fn settled(&self) -> Value {
        self.log_when(|log| log.as_array().unwrap().iter().all(|it| it["status"] != "pending"))
            .await
    }
}

async fn eventually<T>(mut look: impl AsyncFnMut() -> Option<T>) -> T {
    let looking = async {
        loop {
            match look().await {
                Some(found) => return found,
                None => tokio::time::sleep(Duration::from_millis(5)).await,
            }
        }
    };
    tokio::time::timeout(MINUTE, looking).await.unwrap()
}

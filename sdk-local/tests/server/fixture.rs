//! A server, and plain HTTP to reach it.

use std::{ops::Deref, time::Duration};

use reqwest::{Method, RequestBuilder, header::HeaderMap};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};
use webhooks_cc::{Timestamp, pow::is_solution};
use webhooks_cc_local::{LocalServer, LocalServerOptions};

/// 2026-10-10T12:00:00Z, where the clock of these servers stands still.
pub const START: i64 = 1_791_633_600_000;
pub const SECOND: Duration = Duration::from_secs(1);
pub const MINUTE: Duration = Duration::from_secs(60);
pub const HOUR: Duration = Duration::from_secs(3600);
pub const JANE: &str = "jane@example.com";
pub const JWT_BEARER: &str = "urn:ietf:params:oauth:grant-type:jwt-bearer";
pub const IDENTITY: &str = "/api/agent/identity";
pub const SANDBOX: &str = "/api/agent/sandbox/endpoints";

pub struct Fixture {
    server: LocalServer,
    pub http: reqwest::Client,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    /// Null when the body is not JSON.
    pub json: Value,
}

/// An anonymous registration with an access token.
pub struct Agent {
    pub id: String,
    pub assertion: String,
    pub claim_token: String,
    pub token: String,
}

pub struct Attempt {
    pub code: String,
    pub token: String,
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string")).to_owned()
}

/// One member of each object in an array.
pub fn column(array: &Value, member: &str) -> Value {
    array.as_array().unwrap().iter().map(|item| item[member].clone()).collect()
}

/// Checks the members that `expected` has, and ignores the rest.
#[track_caller]
pub fn assert_members(actual: &Value, expected: Value) {
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(actual.get(name), Some(value), "{name} in {actual}");
    }
}

pub fn bearer_in(person_url: &str) -> String {
    person_url.split_once("#person=").unwrap().1.to_owned()
}

pub fn solve(challenge: &Value) -> Value {
    let (text, bits) = (text(&challenge["challenge"]), challenge["difficulty"].as_u64().unwrap());
    let solve_one = |index| {
        (0..u64::MAX).map(|n| n.to_string()).find(|n| is_solution(&text, index, n, bits as u32))
    };
    let nonces: Vec<_> = (0..challenge["count"].as_u64().unwrap() as u32).map(solve_one).collect();
    json!({ "challenge": text, "nonces": nonces })
}

pub async fn send(request: RequestBuilder) -> Reply {
    let response = request.send().await.unwrap();
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    let text = response.text().await.unwrap();
    Reply { status, headers, json: serde_json::from_str(&text).unwrap_or_default(), text }
}

/// Sends bytes that a client library would not, and returns all that comes back.
pub async fn send_raw(url: &str, request: &[u8]) -> String {
    let mut socket = TcpStream::connect(url.trim_start_matches("http://")).await.unwrap();
    socket.write_all(request).await.unwrap();
    let mut answer = String::new();
    tokio::time::timeout(MINUTE, socket.read_to_string(&mut answer)).await.unwrap().unwrap();
    answer
}

#[expect(deprecated, reason = "reqwest needs a TLS provider even for plain HTTP")]
pub fn http_client() -> reqwest::Client {
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(MINUTE).build().unwrap()
}

impl Reply {
    #[track_caller]
    pub fn expect(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        self.json
    }

    #[track_caller]
    pub fn refused(self, status: u16, error: &str) -> Self {
        assert_eq!((self.status, &self.json["error"]), (status, &json!(error)), "{}", self.text);
        self
    }

    #[track_caller]
    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }
}

impl Attempt {
    pub fn from(block: &Value) -> Self {
        let link = text(&block["verification_uri"]);
        Self { code: text(&block["user_code"]), token: link.split_once('=').unwrap().1.into() }
    }

    pub fn wrong_code(&self) -> &str {
        if self.code == "000000" { "000001" } else { "000000" }
    }
}

impl Deref for Fixture {
    type Target = LocalServer;

    fn deref(&self) -> &LocalServer {
        &self.server
    }
}

impl Fixture {
    pub async fn start() -> Self {
        Self::with(|_| {}).await
    }

    pub async fn hosted() -> Self {
        Self::with(|options| options.hosted_limits = true).await
    }

    pub async fn with(configure: impl FnOnce(&mut LocalServerOptions)) -> Self {
        let mut options = LocalServerOptions {
            pow_difficulty: Some(2),
            pow_count: Some(2),
            claim_interval: Some(Duration::ZERO),
            start_time: Some(Timestamp::from_millis(START)),
            frozen_clock: true,
            ..Default::default()
        };
        configure(&mut options);
        Self { server: LocalServer::start_with(options).await.unwrap(), http: http_client() }
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.base_url())
    }

    /// `route` is a method and a path. An empty bearer and a null body are left out.
    pub fn request(&self, route: &str, bearer: &str, body: Value) -> RequestBuilder {
        let (method, path) = route.split_once(' ').unwrap();
        let mut request = self.http.request(method.parse::<Method>().unwrap(), self.url(path));
        if !bearer.is_empty() {
            request = request.bearer_auth(bearer);
        }
        if body.is_null() { request } else { request.body(body.to_string()) }
    }

    pub async fn call(&self, route: &str, bearer: &str, body: Value) -> Reply {
        send(self.request(route, bearer, body)).await
    }

    pub async fn get(&self, path: &str, bearer: &str) -> Reply {
        self.call(&format!("GET {path}"), bearer, Value::Null).await
    }

    pub async fn delete(&self, path: &str, bearer: &str) -> Reply {
        self.call(&format!("DELETE {path}"), bearer, Value::Null).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        self.call(&format!("POST {path}"), "", body).await
    }

    /// A successful read with the server's API key.
    pub async fn read(&self, path: &str) -> Value {
        self.get(path, self.api_key()).await.expect(200)
    }

    pub async fn challenge(&self) -> Value {
        self.post("/api/agent/identity/challenge", Value::Null).await.expect(200)
    }

    pub async fn prove(&self, proof: Value) -> Reply {
        self.post(IDENTITY, json!({ "type": "anonymous", "proof_of_work": proof })).await
    }

    pub async fn register(&self) -> Reply {
        self.prove(solve(&self.challenge().await)).await
    }

    pub async fn service_auth(&self, email: &str) -> Reply {
        self.post(IDENTITY, json!({ "type": "service_auth", "login_hint": email })).await
    }

    pub async fn exchange(&self, assertion: &str) -> Reply {
        let grant = json!({ "grant_type": JWT_BEARER, "assertion": assertion });
        self.post("/api/oauth2/token", grant).await
    }

    pub async fn agent(&self) -> Agent {
        let registration = self.register().await.expect(200);
        let assertion = text(&registration["identity_assertion"]);
        Agent {
            id: text(&registration["registration_id"]),
            claim_token: text(&registration["claim_token"]),
            token: text(&self.exchange(&assertion).await.expect(200)["access_token"]),
            assertion,
        }
    }

    pub async fn start_claim(&self, claim_token: &str, email: &str) -> Reply {
        let body = json!({ "claim_token": claim_token, "email": email });
        self.post("/api/agent/identity/claim", body).await
    }

    pub async fn attempt(&self, claim_token: &str, email: &str) -> Attempt {
        Attempt::from(&self.start_claim(claim_token, email).await.expect(200)["claim_attempt"])
    }

    pub async fn poll(&self, claim_token: &str) -> Reply {
        let grant = "urn:workos:agent-auth:grant-type:claim";
        self.post("/api/oauth2/token", json!({ "grant_type": grant, "claim_token": claim_token }))
            .await
    }

    /// Connects a new agent to the account of `email`, and returns the answer to its poll.
    pub async fn connect(&self, email: &str) -> Value {
        let registration = self.service_auth(email).await.expect(200);
        self.approve(&text(&registration["claim"]["user_code"])).await.unwrap();
        self.poll(&text(&registration["claim_token"])).await.expect(200)
    }

    pub async fn create_in_sandbox(&self, agent: &Agent) -> Reply {
        self.call(&format!("POST {SANDBOX}"), &agent.token, Value::Null).await
    }

    pub async fn sandbox_endpoint(&self, agent: &Agent) -> String {
        text(&self.create_in_sandbox(agent).await.expect(201)["slug"])
    }

    pub async fn create(&self, settings: Value) -> Reply {
        self.call("POST /api/endpoints", self.api_key(), settings).await
    }

    /// The slug of a new endpoint of the server's own account.
    pub async fn endpoint(&self) -> String {
        text(&self.create(json!({})).await.expect(200)["slug"])
    }

    /// A POST to `/w/<target>`.
    pub fn webhook(&self, target: &str) -> RequestBuilder {
        self.http.post(format!("{}/w/{target}", self.webhook_url()))
    }

    pub async fn capture(&self, target: &str, body: impl ToString) -> Reply {
        send(self.webhook(target).body(body.to_string())).await
    }

    /// The endpoint's captures, newest first.
    pub async fn requests(&self, slug: &str) -> Value {
        self.read(&format!("/api/endpoints/{slug}/requests?limit=1000")).await
    }
}

/// The account API.
impl Fixture {
    pub async fn update(&self, slug: &str, settings: Value) -> Reply {
        self.call(&format!("PATCH /api/endpoints/{slug}"), self.api_key(), settings).await
    }

    /// The slug of a new endpoint with these settings.
    pub async fn endpoint_with(&self, settings: Value) -> String {
        let slug = self.endpoint().await;
        self.update(&slug, settings).await.expect(200);
        slug
    }

    /// Captures each body, a second after the one before.
    pub async fn capture_each(&self, slug: &str, bodies: &[&str]) {
        for body in bodies {
            self.capture(slug, body).await.expect(200);
            self.advance_clock(SECOND);
        }
    }
}

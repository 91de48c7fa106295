use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, Lines};
use webhooks_cc::{Body, ClientOptions, Response, SendOptions, build_request};
use webhooks_cc_local::{LocalServer, LocalServerOptions, McpCall, McpHandler, Site};
use webhooks_cc_mcp::{Remote, SKILL};

/// A server with the whole site, and a credential file of its own.
pub struct World {
    pub server: LocalServer,
    pub folder: tempfile::TempDir,
}

impl World {
    pub async fn new() -> Self {
        Self::with(LocalServerOptions::default()).await
    }

    pub async fn with(options: LocalServerOptions) -> Self {
        let remote = Remote::default();
        let mcp: McpHandler = Arc::new(move |call: McpCall| {
            Box::pin(remote.clone().answer(call.account, call.client, call.request))
        });
        let options = LocalServerOptions {
            pow_difficulty: Some(4),
            claim_interval: Some(Duration::ZERO),
            ..options
        };
        let server = LocalServer::start_site(options, Site { mcp, skill: SKILL }).await.unwrap();
        Self { server, folder: tempfile::tempdir().unwrap() }
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.server.base_url())
    }

    pub fn options(&self) -> ClientOptions {
        ClientOptions {
            base_url: Some(self.server.base_url().into()),
            webhook_url: Some(self.server.webhook_url().into()),
            credentials_file: Some(self.folder.path().join("agent.json").into()),
            ..Default::default()
        }
    }

    pub async fn agent(&self) -> Agent {
        Agent::start(self.options()).await
    }

    pub async fn agent_with_key(&self, key: &str) -> Agent {
        Agent::start(ClientOptions { api_key: Some(key.into()), ..self.options() }).await
    }

    /// An agent with the account's key, and the slug of a new endpoint.
    pub async fn account(&self) -> (Agent, Value) {
        let mut agent = self.agent_with_key(self.server.api_key()).await;
        let slug = agent.ok("create_endpoint", json!({})).await["slug"].take();
        (agent, slug)
    }

    pub fn person(&self) -> String {
        format!("Bearer {}", self.server.person_url().rsplit('=').next().unwrap())
    }

    /// `route` is a method and a path. A body that is null is left out.
    pub async fn http(&self, route: &str, headers: &[(&str, &str)], body: Value) -> Response {
        let (method, path) = route.split_once(' ').unwrap();
        send(method, &self.url(path), headers, body).await
    }

    pub async fn get(&self, path: &str) -> Response {
        self.http(&format!("GET {path}"), &[], Value::Null).await
    }

    pub async fn capture(&self, slug: &Value, body: Value) {
        let url = format!("{}/w/{}", self.server.webhook_url(), slug.as_str().unwrap());
        assert!(send("POST", &url, &[], body).await.is_success());
    }

    /// Returns once the server has had `count` calls to `route`.
    pub async fn until_called(&self, route: &str, count: u64) {
        let reached = async {
            while self.server.calls().route(route) < count {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(60), reached).await.unwrap();
    }
}

async fn send(method: &str, url: &str, headers: &[(&str, &str)], body: Value) -> Response {
    let options = SendOptions {
        method: Some(method.into()),
        headers: headers.iter().map(|&(name, value)| (name.into(), value.into())).collect(),
        body: match body {
            Value::Null => None,
            Value::String(text) => Some(Body::Text(text)),
            json => Some(Body::Json(json)),
        },
        ..Default::default()
    };
    let patient = ClientOptions { timeout: Some(Duration::from_secs(90)), ..Default::default() };
    build_request(url, &options).unwrap().send(&patient).await.unwrap()
}

pub fn body_of(response: &Response) -> Value {
    response.json().unwrap_or_else(|_| panic!("not JSON: {}", response.text()))
}

/// `base` with the members of `changes`; a null removes one.
pub fn changed(mut base: Value, changes: Value) -> Value {
    let members = base.as_object_mut().unwrap();
    members.extend(changes.as_object().unwrap().clone());
    members.retain(|_, value| !value.is_null());
    base
}

/// Checks the members that `expected` has, at any depth, and ignores the rest.
#[track_caller]
pub fn assert_has(actual: &Value, expected: Value) {
    fn has(actual: &Value, expected: &Value) -> bool {
        match (actual, expected) {
            (Value::Object(_), Value::Object(members)) => {
                members.iter().all(|(name, member)| has(&actual[name], member))
            }
            (Value::Array(left), Value::Array(right)) => {
                left.len() == right.len() && left.iter().zip(right).all(|(a, b)| has(a, b))
            }
            _ => actual == expected,
        }
    }
    assert!(has(actual, &expected), "{actual:#}\nlacks\n{expected:#}");
}

#[track_caller]
pub fn assert_says(text: &Value, part: &str) {
    assert!(text.as_str().is_some_and(|text| text.contains(part)), "{text} lacks {part:?}");
}

/// A client of the stdio server.
pub struct Agent {
    input: DuplexStream,
    output: Lines<BufReader<DuplexStream>>,
    last_id: u32,
    notifications: Vec<Value>,
    pub greeting: Value,
}

impl Agent {
    async fn start(options: ClientOptions) -> Self {
        let ((input, reader), (writer, output)) =
            (tokio::io::duplex(1 << 20), tokio::io::duplex(1 << 20));
        tokio::spawn(webhooks_cc_mcp::serve(options, reader, writer));
        let output = BufReader::new(output).lines();
        let mut agent =
            Self { input, output, last_id: 0, notifications: Vec::new(), greeting: Value::Null };
        let client = json!({ "name": "test", "version": "0" });
        let hello =
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
        agent.greeting = agent.ask("initialize", hello).await["result"].take();
        agent.write(json!({ "method": "notifications/initialized" })).await;
        agent
    }

    pub async fn write(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.input.write_all(format!("{message}\n").as_bytes()).await.unwrap();
    }

    async fn read(&mut self) -> Value {
        let line = tokio::time::timeout(Duration::from_secs(60), self.output.next_line()).await;
        serde_json::from_str(&line.unwrap().unwrap().unwrap()).unwrap()
    }

    /// Sends a request without waiting, and returns its id.
    pub async fn begin(&mut self, method: &str, params: Value) -> u32 {
        self.last_id += 1;
        self.write(json!({ "id": self.last_id, "method": method, "params": params })).await;
        self.last_id
    }

    /// The answer that comes next.
    pub async fn answer(&mut self) -> Value {
        loop {
            match self.read().await {
                message if message["id"].is_null() => self.notifications.push(message),
                answer => return answer,
            }
        }
    }

    pub async fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params).await;
        let answer = self.answer().await;
        assert_eq!(answer["id"], id);
        answer
    }

    pub async fn until_tools_change(&mut self) {
        while !self
            .notifications
            .drain(..)
            .any(|it| it["method"] == "notifications/tools/list_changed")
        {
            let message = self.read().await;
            self.notifications.push(message);
        }
    }

    pub async fn tools(&mut self) -> Vec<Value> {
        serde_json::from_value(self.ask("tools/list", json!({})).await["result"]["tools"].take())
            .unwrap()
    }

    pub async fn has_tool(&mut self, name: &str) -> bool {
        self.tools().await.iter().any(|tool| tool["name"] == name)
    }

    pub async fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({ "name": name, "arguments": arguments })).await["result"]
            .take()
    }

    pub async fn ok(&mut self, name: &str, arguments: Value) -> Value {
        let result = self.call(name, arguments).await;
        assert_eq!(result["isError"], false, "{name}: {result:#}");
        text_of(&result)
    }

    /// The error of a call that must fail with `code`.
    pub async fn refused(&mut self, name: &str, arguments: Value, code: &str) -> Value {
        let result = self.call(name, arguments).await;
        assert_eq!(result["isError"], true, "{name}: {result:#}");
        let error = text_of(&result);
        assert_has(&error, json!({ "error": true, "code": code }));
        assert!(error["hint"].is_string());
        error
    }
}

/// A result's text: parsed if it is JSON.
pub fn text_of(result: &Value) -> Value {
    let text = result["content"][0]["text"].as_str().unwrap();
    assert!(text.encode_utf16().count() <= 32_768);
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

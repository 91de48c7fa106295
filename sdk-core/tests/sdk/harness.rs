//! A local server with a temporary credential file, and ways to reach it from outside the SDK.

use std::{
    path::PathBuf,
    process::Stdio,
    sync::Arc,
    time::{Duration, Instant},
};

use serde_json::Value;
use tempfile::TempDir;
use tokio::process::Command;
use webhooks_cc::{
    ClientOptions, Endpoint, Request, SandboxClient, WebhooksCC,
    credentials::{AgentCredentialStore, AgentSlot, SlotName},
};
use webhooks_cc_local::{Fault, LocalServer, LocalServerOptions};

pub const EMAIL: &str = "owner@example.com";
pub const HOUR: Duration = Duration::from_secs(3600);
/// For waits that are meant to run out.
pub const BRIEFLY: Duration = Duration::from_millis(400);

pub struct World {
    pub server: LocalServer,
    folder: TempDir,
}

impl World {
    pub async fn start() -> Self {
        Self::start_with(LocalServerOptions::default()).await
    }

    pub async fn start_with(options: LocalServerOptions) -> Self {
        let options = LocalServerOptions {
            pow_difficulty: options.pow_difficulty.or(Some(4)),
            claim_interval: options.claim_interval.or(Some(Duration::ZERO)),
            ..options
        };
        let server = LocalServer::start_with(options).await.unwrap();
        Self { server, folder: TempDir::new().unwrap() }
    }

    pub fn file(&self) -> PathBuf {
        self.folder.path().join("whk/agent.json")
    }

    pub fn options(&self) -> ClientOptions {
        ClientOptions { credentials_file: Some(self.file().into()), ..self.server.client_options() }
    }

    pub fn keyed_options(&self) -> ClientOptions {
        ClientOptions { api_key: Some(self.server.api_key().into()), ..self.options() }
    }

    pub fn store(&self) -> AgentCredentialStore {
        AgentCredentialStore::at(self.file())
    }

    pub fn slot(&self, name: SlotName) -> Option<AgentSlot> {
        self.store().load(self.server.base_url(), name)
    }

    pub fn edit_slot(&self, name: SlotName, changes: Value) {
        let id = self.slot(name).unwrap().registration_id;
        let changes = changes.as_object().unwrap().clone();
        assert!(self.store().update(self.server.base_url(), name, &id, changes));
    }

    pub async fn sandbox(&self) -> SandboxClient {
        WebhooksCC::sandbox().options(self.options()).await.unwrap()
    }

    pub async fn connect(&self) -> WebhooksCC {
        let pending = WebhooksCC::connect(EMAIL).options(self.options()).await.unwrap();
        self.server.approve(&pending.user_code()).await.unwrap();
        pending.wait(None).await.unwrap()
    }

    pub async fn endpoint(&self) -> (WebhooksCC, Endpoint) {
        let client = self.server.client();
        let endpoint = client.endpoints().create(Default::default()).await.unwrap();
        (client, endpoint)
    }

    pub fn fail(&self, path: &str, status: u16, times: u32) {
        self.inject(Fault { status: Some(status), times: Some(times), ..fault(path) });
    }

    pub fn inject(&self, fault: Fault) {
        self.server.inject_fault(fault).unwrap();
    }

    /// This test program again, running one of the `child` functions against this world.
    pub fn child(&self, role: &str) -> Command {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(child_arguments(role));
        self.prepare(command)
    }

    pub fn prepare(&self, mut command: Command) -> Command {
        command
            .env_clear()
            .env("WHK_BASE_URL", self.server.base_url())
            .env("WHK_AGENT_FILE", self.file())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        command
    }
}

pub fn child_arguments(role: &str) -> [String; 4] {
    ["--ignored".into(), "--exact".into(), "--nocapture".into(), format!("child::{role}")]
}

/// What a child printed after `result: `, and its stderr.
pub async fn outcome(child: tokio::process::Child) -> (String, String) {
    let output = child.wait_with_output().await.unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success(), "{stdout}{stderr}");
    let result = stdout.split_once("result: ").unwrap().1.lines().next().unwrap();
    (result.to_owned(), stderr)
}

pub fn fault(path: &str) -> Fault {
    Fault { path: path.into(), ..Fault::default() }
}

/// Returns as soon as something that has no signal of its own has happened.
pub async fn until(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(60), "it never happened");
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
}

#[expect(deprecated, reason = "the provider that the library uses")]
pub fn crypto() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// An HTTP client that shares nothing with the SDK's.
pub fn outsider() -> reqwest::Client {
    let tls = rustls::ClientConfig::builder_with_provider(crypto())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_root_certificates(rustls::RootCertStore::empty())
        .with_no_client_auth();
    reqwest::Client::builder().tls_backend_preconfigured(tls).no_proxy().build().unwrap()
}

pub async fn post(url: &str, body: impl Into<reqwest::Body>) -> u16 {
    outsider().post(url).body(body).send().await.unwrap().status().as_u16()
}

pub fn bodies(requests: &[Request]) -> Vec<&str> {
    requests.iter().map(Request::text).collect()
}

pub async fn post_numbered(url: &str, numbers: impl Iterator<Item = u32>) {
    let sender = outsider();
    for number in numbers {
        let sent = sender.post(format!("{url}/{number}")).body(number.to_string()).send().await;
        assert_eq!(sent.unwrap().status(), 200);
    }
}

/// A vector file of ours and, when `WHK_VECTORS_DIR` is set, its namesake there.
pub fn vector_files(name: &str) -> Vec<Value> {
    let ours = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../conformance/vectors");
    let folders = [ours].into_iter().chain(std::env::var_os("WHK_VECTORS_DIR").map(PathBuf::from));
    let read = |folder: PathBuf| std::fs::read(folder.join(name)).unwrap();
    folders.map(|folder| serde_json::from_slice(&read(folder)).unwrap()).collect()
}

//! Runs conformance/scenarios through the public API.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};
use webhooks_cc::{
    ClientOptions, Matcher, PendingConnection, Result, SandboxClient, SendOptions, WaitOptions,
    Watch, WebhooksCC, agent, match_method,
};
use webhooks_cc_local::{LocalServer, LocalServerOptions};

pub struct Runner {
    pub server: LocalServer,
    pub options: ClientOptions,
    _folder: tempfile::TempDir,
    saved: Value,
    client: WebhooksCC,
    sandbox: Option<SandboxClient>,
    pending: Option<PendingConnection>,
    watch: Option<Watch>,
}

fn read<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).unwrap()
}

fn written(result: Result<impl Serialize>) -> Result<Value> {
    result.map(|value| json!(value))
}

fn hold<T>(place: &mut T, object: impl Into<T>) -> Result<Value> {
    *place = object.into();
    Ok(json!(true))
}

fn wait_options(options: &Value) -> WaitOptions {
    let wanted = &options["match"];
    let contains = wanted["bodyContains"]
        .as_str()
        .map(str::to_owned)
        .map(|text| Matcher::from_fn(move |request| request.text().contains(&text)));
    WaitOptions {
        timeout: options["timeout"].as_u64().map(Duration::from_millis),
        matcher: wanted["method"].as_str().map(match_method).or(contains),
        ..WaitOptions::default()
    }
}

impl Runner {
    pub async fn start() -> Self {
        let settings = json!({ "powDifficulty": 8, "claimInterval": 0 });
        let server = LocalServer::start_with(read::<LocalServerOptions>(&settings)).await.unwrap();
        let _folder = tempfile::tempdir().unwrap();
        let credentials_file = Some(_folder.path().join("agent.json").into());
        let options = ClientOptions { credentials_file, ..server.client_options() };
        let (client, saved) = (server.client(), json!({}));
        Self { server, options, _folder, saved, client, sandbox: None, pending: None, watch: None }
    }

    /// Makes every client from now on with these options.
    pub fn reroute(&mut self, options: ClientOptions) {
        let api_key = Some(self.server.api_key().into());
        self.client =
            WebhooksCC::with_options(ClientOptions { api_key, ..options.clone() }).unwrap();
        self.options = options;
    }

    pub fn fill(&self, step: &Value) -> Value {
        fill(step, &self.saved)
    }

    pub async fn take(&mut self, step: &Value) -> Result<Value> {
        let options = step.get("options").cloned().unwrap_or(Map::new().into());
        self.call(step["call"].as_str().unwrap(), &step["args"], &options).await
    }

    pub fn save(&mut self, step: &Value, outcome: Result<Value>) {
        if let (Some(name), Ok(result)) = (step["save"].as_str(), outcome) {
            self.saved[name] = result;
        }
    }

    async fn call(&mut self, call: &str, args: &Value, options: &Value) -> Result<Value> {
        let first = args[0].as_str().unwrap_or_default();
        let (server, client, opened) = (&self.server, self.client.clone(), self.options.clone());
        let (sandbox, pending) =
            (|| self.sandbox.as_ref().unwrap(), || self.pending.as_ref().unwrap());
        let steps = agent::Client::new(&opened)?;
        match call {
            "WebhooksCC.new" => {
                let ClientOptions { api_key, retry, .. } = read(options);
                let client = WebhooksCC::with_options(ClientOptions { api_key, retry, ..opened })?;
                hold(&mut self.client, client)
            }
            "WebhooksCC.sandbox" => {
                hold(&mut self.sandbox, WebhooksCC::sandbox().options(opened).await?)
            }
            "WebhooksCC.connect" => {
                hold(&mut self.pending, WebhooksCC::connect(first).options(opened).await?)
            }
            "WebhooksCC.connected" => match WebhooksCC::connected().options(opened).await? {
                Some(client) => hold(&mut self.client, client),
                None => Ok(Value::Null),
            },
            "server.approve" => written(server.approve(first).await),
            "server.decline" => written(server.decline(first).await),
            "server.disconnect" => written(server.disconnect(first)),
            "server.advanceClock" => {
                server.advance_clock(Duration::from_millis(read(&args[0])));
                Ok(Value::Null)
            }
            "server.injectFault" => written(server.inject_fault(read(options))),
            "server.calls" => Ok(json!(server.calls())),
            "server.apiKey" => Ok(json!(server.api_key())),
            "sandbox.registrationId" => Ok(json!(sandbox().registration_id())),
            "sandbox.claim" => written(sandbox().claim(first).await),
            "sandbox.waitForClaim" => hold(&mut self.client, sandbox().wait_for_claim(None).await?),
            "sandbox.endpoints.create" => written(sandbox().endpoints().create().await),
            "sandbox.endpoints.list" => written(sandbox().endpoints().list().await),
            "sandbox.endpoints.get" => written(sandbox().endpoints().get(first).await),
            "sandbox.endpoints.delete" => written(sandbox().endpoints().delete(first).await),
            "sandbox.requests.list" => {
                written(sandbox().requests().list(first, read(options)).await)
            }
            "sandbox.requests.waitFor" => {
                written(sandbox().requests().wait_for(first, wait_options(options)).await)
            }
            "pending.userCode" => Ok(json!(pending().user_code())),
            "pending.registrationId" => Ok(json!(pending().registration_id())),
            "pending.wait" => hold(&mut self.client, pending().wait(None).await?),
            "client.usage" => written(client.usage().await),
            "client.sendTo" => {
                let mut options = options.clone();
                let body = options["body"].take().as_str().map(Into::into);
                let url = first.replace(server.webhook_url(), opened.webhook_url.as_ref().unwrap());
                let response =
                    client.send_to(&url, &SendOptions { body, ..read(&options) }).await?;
                Ok(json!({ "status": response.status, "body": response.text() }))
            }
            "client.endpoints.create" => written(client.endpoints().create(read(options)).await),
            "client.endpoints.list" => written(client.endpoints().list(read(options)).await),
            "client.endpoints.get" => written(client.endpoints().get(first).await),
            "client.endpoints.update" => {
                written(client.endpoints().update(first, read(options)).await)
            }
            "client.endpoints.delete" => written(client.endpoints().delete(first).await),
            "client.requests.list" => written(client.requests().list(first, read(options)).await),
            "client.requests.get" => written(client.requests().get(first).await),
            "client.requests.clear" => written(client.requests().clear(first, read(options)).await),
            "client.requests.waitFor" => {
                written(client.requests().wait_for(first, wait_options(options)).await)
            }
            "client.requests.waitForAll" => {
                let (count, options) = (read(&args[1]), wait_options(options));
                written(client.requests().wait_for_all(first, count, options).await)
            }
            "client.requests.watch" => {
                hold(&mut self.watch, client.requests().watch(first, read(options)).await?)
            }
            "watch.waitFor" => {
                written(self.watch.as_ref().unwrap().wait_for(wait_options(options)).await)
            }
            "client.destinations.create" => {
                written(client.destinations().create(first, read(options)).await)
            }
            "client.destinations.list" => {
                written(client.destinations().list(first, read(options)).await)
            }
            "client.destinations.delete" => {
                written(client.destinations().delete(first, &read::<String>(&args[1])).await)
            }
            "client.forwarding.deliveries" => {
                written(client.forwarding().deliveries(first, read(options)).await)
            }
            "client.forwarding.redeliver" => {
                written(client.forwarding().redeliver(first, read(options)).await)
            }
            "agent.discover" => written(steps.discover().await),
            "agent.registerAnonymous" => written(steps.register_anonymous().await),
            "agent.exchange" => written(steps.exchange(&first.into()).await),
            _ => panic!("this runner does not know {call}"),
        }
    }
}

/// Replaces each `$name.member` with what was saved.
fn fill(value: &Value, saved: &Value) -> Value {
    match value {
        Value::String(text) if text.starts_with('$') => {
            saved.pointer(&text.replace(['$', '.'], "/")).unwrap().clone()
        }
        Value::Array(items) => items.iter().map(|item| fill(item, saved)).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, member)| (key.clone(), fill(member, saved))).collect()
        }
        other => other.clone(),
    }
}

fn holds(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (Value::Object(_), Value::Object(members)) => {
            members.iter().all(|(key, member)| holds(&found[key], member))
        }
        (Value::Array(found), Value::Array(items)) => {
            found.len() == items.len() && found.iter().zip(items).all(|(a, b)| holds(a, b))
        }
        _ => found == expected,
    }
}

pub fn is_as_expected(step: &Value, outcome: &Result<Value>) -> bool {
    match (outcome, step.get("error")) {
        (Ok(result), None) => step.get("expect").is_none_or(|expected| holds(result, expected)),
        (Err(error), Some(expected)) => holds(&json!(error), expected),
        _ => false,
    }
}

pub fn paths() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../conformance/scenarios");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| path.extension() == Some("json".as_ref())).collect();
    assert!(!paths.is_empty());
    paths
}

pub fn steps(path: &Path) -> Vec<Value> {
    read(&serde_json::from_slice::<Value>(&fs::read(path).unwrap()).unwrap()["steps"])
}

#[tokio::test]
async fn every_scenario_passes() {
    for path in paths() {
        let mut runner = Runner::start().await;
        for step in steps(&path) {
            let step = runner.fill(&step);
            let outcome = runner.take(&step).await;
            assert!(is_as_expected(&step, &outcome), "{}: {step} gave {outcome:?}", path.display());
            runner.save(&step, outcome);
        }
    }
}

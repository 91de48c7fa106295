//! The client's calls, beside the same requests made with reqwest and read with serde_json.

use std::{
    collections::HashMap,
    env,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use webhooks_cc::{ListRequestsOptions, SendOptions, WebhooksCC};

use crate::measure::{Row, median};

const PEER: &str = "reqwest, serde_json";
/// The client is built on its peer, so it can only add little.
const TARGET: f64 = 1.0 / 1.25;

/// What a user of serde would declare.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[expect(dead_code, reason = "reading the fields is the job")]
struct Capture {
    id: String,
    endpoint_id: String,
    method: String,
    path: String,
    headers: HashMap<String, String>,
    body: String,
    query_params: HashMap<String, String>,
    content_type: String,
    ip: String,
    size: u64,
    received_at: i64,
    kind: String,
    signature_verified: Option<bool>,
}

struct Plain {
    http: reqwest::Client,
    base_url: String,
    key: String,
}

impl Plain {
    async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        let request = self.http.get(format!("{}/api/{path}", self.base_url)).bearer_auth(&self.key);
        Ok(serde_json::from_slice(&request.send().await?.error_for_status()?.bytes().await?)?)
    }
}

pub async fn run() -> Result<()> {
    let client = WebhooksCC::with_options(Default::default())?;
    #[expect(deprecated, reason = "it is the one that the client has")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let plain = Plain {
        http: reqwest::Client::builder().no_proxy().build()?,
        base_url: env::var("WHK_BASE_URL")?,
        key: env::var("WHK_API_KEY")?,
    };
    let (small, large) = (env::var("BENCH_SMALL")?, env::var("BENCH_LARGE")?);
    Row::new("a small call", PEER, TARGET)
        .compare(
            async || Ok(client.endpoints().get(&small).await?),
            async || plain.get::<Value>(&format!("endpoints/{small}")).await,
        )
        .await?;

    let sink = env::var("BENCH_SINK")?;
    for (slug, count, size) in [(&small, "1,000", "1 KB"), (&large, "10", "100 KB")] {
        let options = || ListRequestsOptions { limit: Some(1000), ..Default::default() };
        let page = format!("endpoints/{slug}/requests?limit=1000");
        Row::new(format!("a page of {count} captures of {size}"), PEER, TARGET)
            .compare(
                async || Ok(client.requests().list(slug, options()).await?),
                async || plain.get::<Vec<Capture>>(&page).await,
            )
            .await?;

        let body = client.requests().list(slug, options()).await?[0].text().to_owned();
        let webhook = SendOptions { body: Some(body.clone().into()), ..Default::default() };
        Row::new(format!("send {size}"), "reqwest", TARGET)
            .compare(
                async || Ok(client.send_to(&sink, &webhook).await?),
                async || {
                    Ok(plain.http.post(&sink).body(body.clone()).send().await?.bytes().await?)
                },
            )
            .await?;
    }
    waiting(&client).await
}

async fn waiting(client: &WebhooksCC) -> Result<()> {
    let mut times = Vec::new();
    for _ in 0..51 {
        let slug = client.endpoints().create(Default::default()).await?.slug;
        let url = client.endpoints().capture_url(&slug).await?;
        let sending = async {
            // Long enough for the wait to be listening.
            tokio::time::sleep(Duration::from_millis(20)).await;
            let sent = Instant::now();
            ensure!(client.send_to(&url, &Default::default()).await?.status == 200);
            Ok(sent)
        };
        let waiting = async {
            client.requests().wait_for(&slug, Default::default()).await?;
            Ok(Instant::now())
        };
        let (sent, returned) = tokio::try_join!(sending, waiting)?;
        times.push(returned - sent);
    }
    Row::budget("capture to `wait_for` returning").report(median(times), 3e-3);
    Ok(())
}

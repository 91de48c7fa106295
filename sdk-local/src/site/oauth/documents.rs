//! Client ID metadata documents: a client whose id is the URL of its own description.

use std::{collections::HashMap, net::SocketAddr, sync::Arc, time::Duration};

use parking_lot::Mutex;
use reqwest::{StatusCode, header::ACCEPT, redirect::Policy};
use url::Url;
use webhooks_cc::Timestamp;

use super::{
    addresses::{OwnOrigins, is_public},
    clients::Client,
};
use crate::{clock::MINUTE, http::Fields};

const MAX_BYTES: usize = 1024;
const TIME_LIMIT: Duration = Duration::from_secs(5);

/// A failure is a sentence for the consent page.
type Fetched<T> = Result<T, String>;

/// The documents fetched lately, each with the moment at which it goes stale.
#[derive(Default)]
pub(super) struct Documents(Mutex<HashMap<String, (Timestamp, Fetched<Client>)>>);

impl Documents {
    pub(super) async fn get<F: Future<Output = Fetched<Vec<u8>>>>(
        &self,
        id: &str,
        own: &OwnOrigins,
        now: Timestamp,
        fetch: impl FnOnce(Url) -> F,
    ) -> Fetched<Client> {
        let url = own.document_url(id).ok_or(
            "client_id is neither registered here nor an https URL with a path on a public host.",
        )?;
        {
            let mut known = self.0.lock();
            known.retain(|_, (stale_at, _)| *stale_at > now);
            if let Some((_, client)) = known.get(id) {
                return client.clone();
            }
        }
        let client = fetch(url).await.and_then(|bytes| Ok(read(id, &bytes, own)?));
        let client =
            client.map_err(|cause| format!("The client's description is unusable: {cause}."));
        let life = if client.is_ok() { MINUTE * 5 } else { MINUTE };
        self.0.lock().insert(id.to_owned(), (now + life, client.clone()));
        client
    }
}

fn read(id: &str, bytes: &[u8], own: &OwnOrigins) -> Result<Client, &'static str> {
    let fields = Fields(serde_json::from_slice(bytes).map_err(|_| "it is not a JSON object")?);
    let has_secret =
        fields.get("client_secret").or(fields.get("client_secret_expires_at")).is_some();
    if fields.text("client_id") != Some(id) {
        Err("its client_id is not its own URL")
    } else if has_secret || fields.get("token_endpoint_auth_method").is_some_and(|it| it != "none")
    {
        Err("only public clients, which have no secret, are served")
    } else {
        Client::read(&fields, own).ok_or("it needs 1 to 10 valid redirect_uris")
    }
}

/// Downloads from the public internet only.
pub(super) async fn fetch(url: Url) -> Fetched<Vec<u8>> {
    within_time_limit(async {
        let host = (url.host_str().unwrap_or_default(), url.port().unwrap_or(443));
        let found = tokio::net::lookup_host(host).await.map_err(|_| "its host is unknown")?;
        download(&url, &only_public(found.collect())?).await
    })
    .await
}

async fn within_time_limit<T>(work: impl Future<Output = Fetched<T>>) -> Fetched<T> {
    tokio::time::timeout(TIME_LIMIT, work).await.map_err(|_| "it took more than 5 seconds")?
}

fn only_public(addresses: Vec<SocketAddr>) -> Fetched<Vec<SocketAddr>> {
    if !addresses.is_empty() && addresses.iter().all(|address| is_public(address.ip())) {
        Ok(addresses)
    } else {
        Err("its host has a private or reserved address".into())
    }
}

/// Connects to `addresses` and nowhere else, so a second DNS answer cannot undo their check.
async fn download(url: &Url, addresses: &[SocketAddr]) -> Fetched<Vec<u8>> {
    let unreachable = |_| "its host cannot be reached";
    let roots = rustls::RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.to_vec() };
    #[expect(deprecated, reason = "ring is the one crypto stack of this project")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = rustls::ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(|error| error.to_string())?
        .with_root_certificates(roots)
        .with_no_client_auth();
    let client = reqwest::Client::builder()
        .tls_backend_preconfigured(tls)
        .no_proxy()
        .redirect(Policy::none())
        .resolve_to_addrs(url.host_str().unwrap_or_default(), addresses)
        .build()
        .map_err(unreachable)?;
    let request = client.get(url.clone()).header(ACCEPT, "application/json");
    let mut response = request.send().await.map_err(unreachable)?;
    if response.status() != StatusCode::OK {
        return Err(format!("its host answered {}, not 200", response.status().as_u16()));
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > MAX_BYTES {
            return Err(format!("it is over {MAX_BYTES} bytes"));
        }
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use axum::{Router, response::Redirect, routing::get};
    use serde_json::{Value, json};

    use super::*;
    use crate::http::merged;

    const ID: &str = "https://client.example/id.json";

    fn own() -> OwnOrigins {
        OwnOrigins::new("http://127.0.0.1:4000", "http://127.0.0.1:4001")
    }

    fn document(changes: Value) -> String {
        let uris = ["http://localhost/cb"];
        merged(
            json!({ "client_id": ID, "client_name": "Ed\u{202e}itor", "redirect_uris": uris }),
            changes,
        )
        .to_string()
    }

    /// Serves some documents on loopback, and downloads one of them.
    async fn download_own(path: &str) -> Fetched<Vec<u8>> {
        let routes = Router::new()
            .route("/id.json", get(document(json!({}))))
            .route("/moved", get(Redirect::temporary("/id.json")))
            .route("/full", get(" ".repeat(MAX_BYTES)))
            .route("/large", get(" ".repeat(MAX_BYTES + 1)));
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(axum::serve(listener, routes).into_future());
        download(&format!("http://localhost:{}{path}", address.port()).parse().unwrap(), &[address])
            .await
    }

    #[tokio::test]
    async fn a_download_is_small_and_direct() {
        assert_eq!(download_own("/full").await.unwrap().len(), MAX_BYTES);
        for (path, cause) in [("/moved", "307"), ("/missing", "404"), ("/large", "over 1024")] {
            assert!(download_own(path).await.unwrap_err().contains(cause), "{path}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_slow_host_is_given_up() {
        let outcome = within_time_limit::<()>(std::future::pending()).await;
        assert!(outcome.unwrap_err().contains("5 seconds"));
    }

    #[test]
    fn one_private_address_refuses_the_host() {
        let (public, private) = ("11.0.0.1:443".parse().unwrap(), "10.0.0.1:443".parse().unwrap());
        assert!(only_public(vec![public]).is_ok());
        assert!(only_public(vec![public, private]).is_err());
        assert!(only_public(vec![]).is_err());
    }

    #[tokio::test]
    async fn documents_last_five_minutes_and_failures_one() {
        for (path, life) in [("/id.json", 300_000), ("/missing", 60_000)] {
            let (documents, fetches) = (Documents::default(), AtomicU32::new(0));
            for (millis, expected) in [(0, 1), (life - 1, 1), (life, 2)] {
                let fetch = |_| {
                    fetches.fetch_add(1, Ordering::Relaxed);
                    download_own(path)
                };
                let client = documents.get(ID, &own(), Timestamp::from_millis(millis), fetch).await;
                let name = client.ok().and_then(|client| client.client_name);
                assert_eq!(name.as_deref(), (path == "/id.json").then_some("Editor"));
                assert_eq!(fetches.load(Ordering::Relaxed), expected);
            }
        }
    }

    #[test]
    fn a_document_names_itself_and_holds_no_secret() {
        let reads = |changes| read(ID, document(changes).as_bytes(), &own()).is_ok();
        assert!(reads(json!({ "token_endpoint_auth_method": "none" })));
        assert!(!reads(json!({ "client_id": "https://other.example/id.json" })));
        assert!(!reads(json!({ "client_secret": "x" })));
        assert!(!reads(json!({ "client_secret_expires_at": 0 })));
        assert!(!reads(json!({ "token_endpoint_auth_method": "private_key_jwt" })));
        assert!(!reads(json!({ "redirect_uris": [] })));
        assert!(!reads(json!({ "redirect_uris": ["http://client.example/cb"] })));
        assert!(read(ID, b"[]", &own()).is_err());
    }
}

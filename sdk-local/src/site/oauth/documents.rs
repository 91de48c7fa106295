//! Client ID metadata documents: a client whose id is the URL of its own description.

use std::{collections::HashMap, time::Duration};

use parking_lot::Mutex;
use url::Url;
use webhooks_cc::{
    ClientOptions, Timestamp,
    documents::{self, Reach},
};

use super::{addresses::OwnOrigins, clients::Client};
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
    download(&url, Reach::Public).await
}

async fn download(url: &Url, reach: Reach) -> Fetched<Vec<u8>> {
    let options = ClientOptions { timeout: Some(TIME_LIMIT), ..ClientOptions::default() };
    let document = documents::fetch(url, reach, MAX_BYTES, &options).await;
    document.map(|document| document.body.into()).map_err(|error| error.message().to_owned())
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
        download(&format!("http://{address}{path}").parse().unwrap(), Reach::Any).await
    }

    #[tokio::test]
    async fn a_download_is_small_and_direct() {
        assert_eq!(download_own("/full").await.unwrap().len(), MAX_BYTES);
        for (path, cause) in [("/moved", "307"), ("/missing", "404"), ("/large", "over 1024")] {
            assert!(download_own(path).await.unwrap_err().contains(cause), "{path}");
        }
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

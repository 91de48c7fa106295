//! The local server that targets share. Its coverage counts, since it runs in this process.

use std::sync::LazyLock;

use webhooks_cc::WebhooksCC;
use webhooks_cc_local::{LocalServer, LocalServerOptions, TestIdentityProvider};

use super::block_on;

pub struct Site {
    pub server: LocalServer,
    pub client: WebhooksCC,
    pub slug: String,
    pub provider: TestIdentityProvider,
}

pub static SITE: LazyLock<Site> = LazyLock::new(|| {
    let options =
        LocalServerOptions { pow_difficulty: Some(0), pow_count: Some(1), ..Default::default() };
    let server = block_on(LocalServer::start_with(options)).unwrap();
    let client = server.client();
    let slug = block_on(client.endpoints().create(Default::default())).unwrap().slug;
    Site { provider: server.identity_provider().unwrap(), server, client, slug }
});

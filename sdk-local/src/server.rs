//! Starting and stopping a server.

use std::{
    fmt,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::Arc,
    thread,
    time::Duration,
};

use parking_lot::Mutex;
use tokio::runtime::{Builder, Runtime};
use webhooks_cc::{Error, ErrorKind, Result};

use crate::{
    LocalServerOptions,
    accounts::{self, Bearer, HOST_EMAIL},
    app::App,
    captures, forwarding, http,
    store::{self, Db},
};

const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
const MAX_THREADS: usize = 4;

/// A webhooks.cc-compatible server in this process.
///
/// It runs on threads of its own, so the caller may block, and installs no signal handlers.
/// It stops when the last clone is dropped, or on [`close`](Self::close).
#[derive(Clone)]
pub struct LocalServer(Arc<Running>);

struct Running {
    app: Arc<App>,
    api_key: String,
    person_url: String,
    threads: Threads,
}

/// The server's runtime, which can be stopped from inside another.
struct Threads {
    runtime: Mutex<Option<Runtime>>,
    process: u32,
}

impl LocalServer {
    /// Starts a server in memory, on free ports.
    pub async fn start() -> Result<Self> {
        Self::start_with(LocalServerOptions::default()).await
    }

    /// Starts a server with `options`. It accepts connections when this returns.
    pub async fn start_with(options: LocalServerOptions) -> Result<Self> {
        Self::launch(options, App::router)
    }

    pub(crate) fn launch(
        options: LocalServerOptions,
        router: impl FnOnce(&Arc<App>) -> axum::Router,
    ) -> Result<Self> {
        options.check()?;
        let db = Db::open(options.data.as_deref())?;
        let (threads, runtime) = Threads::start()?;
        let _entered = runtime.enter();

        let capture_bind = options.capture_bind.unwrap_or(LOOPBACK);
        let (api, api_address) = http::listen(&db, "port", LOOPBACK, options.port)?;
        let (capture, capture_address) =
            http::listen(&db, "capture_port", capture_bind, options.capture_port)?;
        let (smtp, smtp_address) = http::listen(&db, "smtp_port", LOOPBACK, options.smtp_port)?;
        let (base_url, webhook_url) = (url_of(api_address), url_of(capture_address));
        let app = Arc::new(App::new(options, db, base_url, webhook_url, smtp_address.port())?);
        for provider in &app.options.trusted_providers {
            app.trusted_providers.add(provider.clone())?;
        }
        let api_key = accounts::issue(&app, Bearer::ApiKey, HOST_EMAIL)?;
        let person_url = accounts::person_url(&app, HOST_EMAIL)?;

        forwarding::resume(&app)?;
        runtime.spawn(http::serve_api(api, app.clone(), router(&app)));
        runtime.spawn(http::serve_captures(capture, app.clone()));
        runtime.spawn(captures::serve_smtp(smtp, app.clone()));
        runtime.spawn(store::sweep_regularly(app.clone()));
        Ok(Self(Arc::new(Running { app, api_key, person_url, threads })))
    }

    /// The URL of the API, without a trailing slash.
    pub fn base_url(&self) -> &str {
        &self.app().base_url
    }

    /// The URL under which `/w/<slug>` captures, without a trailing slash.
    pub fn webhook_url(&self) -> &str {
        &self.app().webhook_url
    }

    /// The port on 127.0.0.1 that takes mail for the endpoints, over SMTP without TLS.
    pub fn smtp_port(&self) -> u16 {
        self.app().smtp_port
    }

    /// The API key of the account of [`person_email`](Self::person_email).
    pub fn api_key(&self) -> &str {
        &self.0.api_key
    }

    /// A link that signs a browser in as the person who runs the server. Keep it from agents.
    pub fn person_url(&self) -> &str {
        &self.0.person_url
    }

    /// The address of the account that [`api_key`](Self::api_key) opens.
    pub fn person_email(&self) -> &str {
        HOST_EMAIL
    }

    /// Stops the server for every clone. Its ports and its data file are free when this returns.
    pub async fn close(&self) {
        self.0.stop();
    }

    pub(crate) fn app(&self) -> &Arc<App> {
        &self.0.app
    }

    /// The server's state, for calls that need its store.
    pub(crate) fn live_app(&self) -> Result<&Arc<App>> {
        if !self.0.threads.are_ours() {
            Err(Error::invalid_input("The local server was started before a fork, by the parent")
                .with_hint("Control it from there; its clients work in any process"))
        } else if self.0.threads.runtime.lock().is_some() {
            Ok(self.app())
        } else {
            Err(Error::invalid_input("The local server is closed").with_hint("Start another one"))
        }
    }
}

impl fmt::Debug for LocalServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LocalServer")
            .field("base_url", &self.base_url())
            .field("webhook_url", &self.webhook_url())
            .finish_non_exhaustive()
    }
}

/// A listener on every interface is reached through loopback.
fn url_of(mut address: SocketAddr) -> String {
    match address.ip() {
        IpAddr::V4(ip) if ip.is_unspecified() => address.set_ip(LOOPBACK),
        IpAddr::V6(ip) if ip.is_unspecified() => {
            address.set_ip(std::net::Ipv6Addr::LOCALHOST.into())
        }
        _ => {}
    }
    format!("http://{address}")
}

impl Running {
    fn stop(&self) {
        if self.threads.are_ours() {
            self.threads.stop();
            self.app.db().close();
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Threads {
    fn start() -> Result<(Self, tokio::runtime::Handle)> {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let runtime = Builder::new_multi_thread()
            .worker_threads(cores.min(MAX_THREADS))
            .thread_name("webhooks-local")
            .enable_all()
            .build()
            .map_err(|error| {
                Error::new(ErrorKind::Internal, format!("Cannot start the server: {error}"))
            })?;
        let handle = runtime.handle().clone();
        Ok((Self { runtime: Mutex::new(Some(runtime)), process: std::process::id() }, handle))
    }

    /// A forked child inherits the handle but not the threads.
    fn are_ours(&self) -> bool {
        self.process == std::process::id()
    }

    fn stop(&self) {
        // The lock is held throughout, so that a second caller also waits for the end.
        let mut slot = self.runtime.lock();
        if let Some(runtime) = slot.take() {
            // Tokio refuses to wait for a runtime on a thread that runs tasks.
            thread::scope(|scope| {
                scope.spawn(|| runtime.shutdown_timeout(Duration::from_secs(5)));
            });
        }
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        if self.are_ours() {
            self.stop();
        } else {
            std::mem::forget(self.runtime.get_mut().take());
        }
    }
}

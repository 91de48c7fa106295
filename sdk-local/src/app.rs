//! What all routes share, and the list of the modules that add routes.

use std::sync::Arc;

use axum::{Router, extract::State, middleware::from_fn_with_state};
use parking_lot::{Mutex, MutexGuard};

use crate::{
    LocalServerOptions, accounts, agents,
    captures::{self, Captures},
    clock::Clock,
    endpoints,
    faults::{self, Faults},
    forwarding::{self, Lanes},
    http::{self, Outcome, Refusal},
    identity_providers::{self, Trusted},
    keys::Keys,
    limits::Windows,
    pages,
    store::Db,
    teams,
};

pub(crate) type Routes = Router<Arc<App>>;
pub(crate) type Shared = State<Arc<App>>;

/// The setting that keeps an advanced clock from going back at a restart.
pub(crate) const CLOCK_OFFSET: &str = "clock_offset";

pub(crate) struct App {
    pub(crate) options: LocalServerOptions,
    pub(crate) base_url: String,
    pub(crate) webhook_url: String,
    pub(crate) smtp_port: u16,
    pub(crate) clock: Clock,
    pub(crate) keys: Keys,
    pub(crate) windows: Windows,
    pub(crate) faults: Faults,
    pub(crate) device_logins: accounts::DeviceLogins,
    pub(crate) trusted_providers: Trusted,
    pub(crate) captures: Captures,
    pub(crate) lanes: Lanes,
    pub(crate) started: std::time::Instant,
    db: Mutex<Db>,
}

impl App {
    pub(crate) fn new(
        options: LocalServerOptions,
        db: Db,
        base_url: String,
        webhook_url: String,
        smtp_port: u16,
    ) -> Outcome<Self> {
        let offset = db.setting(CLOCK_OFFSET)?.unwrap_or(0);
        Ok(Self {
            clock: Clock::new(options.start_time, offset, options.frozen_clock),
            keys: Keys::load(&db)?,
            windows: Windows::default(),
            faults: Faults::default(),
            device_logins: accounts::DeviceLogins::default(),
            trusted_providers: Trusted::default(),
            captures: Captures::default(),
            lanes: Lanes::new()?,
            started: std::time::Instant::now(),
            db: Mutex::new(db),
            options,
            base_url,
            webhook_url,
            smtp_port,
        })
    }

    /// The store. There is one connection, so whatever is done under one guard is not interleaved.
    pub(crate) fn db(&self) -> MutexGuard<'_, Db> {
        self.db.lock()
    }

    /// The absolute URL of a path on the API port.
    pub(crate) fn url(&self, path: &str) -> String {
        format!("{}{path}", self.base_url)
    }

    /// Everything that the API port serves.
    pub(crate) fn router(self: &Arc<Self>) -> Router {
        let routes = Routes::new()
            .merge(crate::aauth::routes())
            .merge(accounts::routes())
            .merge(agents::routes())
            .merge(captures::routes())
            .merge(endpoints::routes())
            .merge(forwarding::routes())
            .merge(identity_providers::routes())
            .merge(pages::routes())
            .merge(teams::routes())
            .fallback(async || Refusal::coded(404, "not_found", "No such route. See /auth.md."));
        self.guard(routes)
    }

    /// Puts routes behind the front door and the injected faults.
    pub(crate) fn guard(self: &Arc<Self>, routes: Routes) -> Router {
        routes
            .layer(from_fn_with_state(self.clone(), faults::count_and_inject))
            .layer(from_fn_with_state(self.clone(), http::front_door))
            .with_state(self.clone())
    }
}

use std::{sync::OnceLock, time::Duration};

use http::HeaderValue;
use reqwest::{Client, NoProxy, Proxy, redirect};
use url::Url;

use super::{
    public::{NOT_PUBLIC, PublicOnly, is_public},
    tls::Trust,
};
use crate::documents::Reach;
use crate::{ClientOptions, Error, ErrorKind, Host, Result, process::PerProcess};

/// Shorter than the idle limit of common servers, which would otherwise close first.
const IDLE_CONNECTION_LIFE: Duration = Duration::from_secs(50);

#[derive(Clone, Copy, PartialEq)]
enum Route {
    /// Needs neither a proxy nor trust roots, so it is ready in microseconds.
    LoopbackPlain,
    LoopbackTls,
    Remote,
    PublicOnly,
}

/// Connection pools, each built on first use.
pub(super) struct Pools {
    proxy: Option<Proxy>,
    trust: Trust,
    user_agent: HeaderValue,
    by_route: PerProcess<[OnceLock<Result<Client>>; 4]>,
}

impl Clone for Pools {
    fn clone(&self) -> Self {
        Self {
            proxy: self.proxy.clone(),
            trust: self.trust.clone(),
            user_agent: self.user_agent.clone(),
            by_route: PerProcess::new(),
        }
    }
}

impl Pools {
    pub(super) fn new(options: &ClientOptions) -> Result<Self> {
        let proxy = options.proxy.as_ref().map(|url| {
            let proxy = Proxy::all(url.expose().trim()).map_err(|_| {
                Error::invalid_input("The proxy is not a URL")
                    .with_hint("Write it like http://proxy.example:3128")
            });
            proxy.map(|proxy| proxy.no_proxy(NoProxy::from_env()))
        });
        let user_agent = options.user_agent.clone().unwrap_or_else(|| Host::current().user_agent());
        Ok(Self {
            user_agent: HeaderValue::try_from(user_agent)
                .map_err(|_| Error::invalid_input("The user agent has a control character"))?,
            proxy: proxy.transpose()?,
            trust: Trust::new(options.ca_file.as_deref())?,
            by_route: PerProcess::new(),
        })
    }

    pub(super) fn client_for(&self, url: &Url, reach: Reach) -> Result<Client> {
        // An address in the URL never meets the resolver.
        let literal = url.host_str().and_then(|host| host.trim_matches(['[', ']']).parse().ok());
        if reach == Reach::Public && literal.is_some_and(|address| !is_public(address)) {
            return Err(Error::new(ErrorKind::Network, NOT_PUBLIC));
        }
        let route = match (is_loopback(url), url.scheme()) {
            _ if reach == Reach::Public => Route::PublicOnly,
            (true, "http") => Route::LoopbackPlain,
            (true, _) => Route::LoopbackTls,
            (false, _) => Route::Remote,
        };
        self.by_route.get()[route as usize].get_or_init(|| self.build(route)).clone()
    }

    pub(super) fn clear(&self) {
        self.by_route.clear();
    }

    fn build(&self, route: Route) -> Result<Client> {
        let tls = match route {
            Route::LoopbackPlain => Trust::nobody(),
            Route::LoopbackTls | Route::Remote | Route::PublicOnly => self.trust.config(),
        };
        let builder = Client::builder()
            .tls_backend_preconfigured(tls?)
            .redirect(redirect::Policy::none())
            .pool_idle_timeout(IDLE_CONNECTION_LIFE)
            .user_agent(self.user_agent.clone());
        let builder = match (route, &self.proxy) {
            (Route::Remote, Some(proxy)) => builder.proxy(proxy.clone()),
            (Route::Remote, None) => builder,
            (Route::PublicOnly, _) => builder.no_proxy().dns_resolver(PublicOnly),
            _ => builder.no_proxy(),
        };
        builder.build().map_err(|error| {
            Error::new(ErrorKind::Internal, format!("Could not set up HTTP: {error}"))
        })
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(url::Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}

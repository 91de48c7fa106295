use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use serde_json::json;
use webhooks_cc::{
    Callback, ClientHooks, ClientOptions, Error, ErrorHookInfo, ErrorKind, RateLimit,
    RequestHookInfo, ResponseHookInfo, RetryOptions, WebhooksCC, agent,
};
use webhooks_cc_local::{DropPoint, Fault};

use crate::{
    harness::{BRIEFLY, HOUR, World, fault, outcome},
    scripted::{Scripted, answer, ok},
};

fn usage(plan: &str) -> String {
    ok(json!({"used": 0, "limit": 1, "remaining": 1, "plan": plan}))
}

async fn error_for(answer: String) -> Error {
    let server = Scripted::start([answer]).await;
    WebhooksCC::with_options(server.options()).unwrap().usage().await.unwrap_err()
}

async fn usage_in_child(world: &World, variables: &[(&str, &str)]) -> String {
    let mut child = world.child("read_usage");
    child.env("WHK_API_KEY", world.server.api_key()).envs(variables.iter().copied());
    outcome(child.spawn().unwrap()).await.0
}

fn retrying(world: &World) -> WebhooksCC {
    let retry =
        RetryOptions { max_attempts: Some(3), backoff: Some(Duration::ZERO), retry_on: None };
    WebhooksCC::with_options(ClientOptions { retry: Some(retry), ..world.keyed_options() }).unwrap()
}

#[tokio::test]
async fn refusals_are_classed_by_status() {
    let limits = "retry-after: 7\r\nx-ratelimit-limit: 30\r\nx-ratelimit-remaining: 0\r\nx-ratelimit-reset: 99\r\n";
    let limited = error_for(answer(429, limits, r#"{"error":"Too many requests"}"#)).await;
    assert_eq!(
        (limited.kind(), limited.message()),
        (ErrorKind::RateLimited, "Rate limited, retry after 7s")
    );
    assert_eq!(limited.rate_limit(), Some(RateLimit { limit: 30, remaining: 0, reset: 99 }));

    let missing = error_for(answer(404, "", r#"{"error":"Endpoint not found"}"#)).await;
    assert_eq!((missing.kind(), missing.code()), (ErrorKind::NotFound, None));
    assert_eq!(missing.message(), "Endpoint not found (HTTP 404)");

    let gateway = error_for(answer(502, "", "<html><body>Oops</body></html>")).await;
    assert_eq!((gateway.kind(), gateway.message()), (ErrorKind::Api, "HTTP 502 Bad Gateway"));
    assert_eq!(error_for(ok("<html>")).await.kind(), ErrorKind::InvalidResponse);
    assert_eq!(error_for(String::new()).await.kind(), ErrorKind::Network);
}

#[tokio::test]
async fn a_secret_that_the_server_repeats_is_hidden() {
    let echo = error_for(answer(401, "", r#"{"error":"Bad key whcc_scripted_key"}"#)).await;
    let mistyped = error_for(ok(r#"{"used":"whcc_scripted_key"}"#)).await;
    for error in [echo, mistyped] {
        assert!(!format!("{error} {error:?} {:?}", error.details()).contains("scripted_key"));
    }
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let elsewhere = Scripted::start([usage("stolen")]).await;
    let error = error_for(answer(307, &format!("location: {}\r\n", elsewhere.url), "")).await;
    assert!(error.to_string().contains("Redirects are not followed"), "{error}");
    assert!(elsewhere.seen().is_empty());
}

#[tokio::test]
async fn huge_and_deep_answers_are_refused() {
    let announced =
        error_for("HTTP/1.1 200 OK\r\ncontent-length: 999999999999\r\n\r\n".into()).await;
    assert!(announced.has_code("response_too_large"));
    let deep = error_for(ok(format!(r#"{{"x":{}"#, "[".repeat(100_000)))).await;
    assert_eq!(deep.kind(), ErrorKind::InvalidResponse);

    let unannounced = format!("HTTP/1.1 200 OK\r\n\r\n{}", " ".repeat(3 << 20));
    let server = Scripted::start([unannounced]).await;
    let error = agent::Client::new(&server.options()).unwrap().challenge().await.unwrap_err();
    assert!(error.has_code("response_too_large"));
}

#[tokio::test]
async fn a_slow_answer_times_out() {
    let world = World::start().await;
    world.inject(Fault { delay: Some(HOUR), ..fault("/api/usage") });
    let options = ClientOptions { timeout: Some(BRIEFLY), ..world.keyed_options() };
    let error = WebhooksCC::with_options(options).unwrap().usage().await.unwrap_err();
    assert_eq!((error.kind(), error.timeout()), (ErrorKind::Timeout, Some(BRIEFLY)));
}

#[tokio::test]
async fn only_calls_that_are_safe_to_repeat_are_retried() {
    let world = World::start().await;
    let client = retrying(&world);
    let lose_answer =
        |path: &str| world.inject(Fault { drop: Some(DropPoint::AfterHandling), ..fault(path) });
    let create = || client.endpoints().create(Default::default());

    lose_answer("/api/usage");
    world.fail("/api/usage", 503, 1);
    client.usage().await.unwrap();
    world.fail("/api/usage", 503, 3);
    assert_eq!(client.usage().await.unwrap_err().status(), Some(503));

    lose_answer("/api/endpoints");
    assert_eq!(create().await.unwrap_err().kind(), ErrorKind::Network);
    world.fail("/api/endpoints", 503, 1);
    assert_eq!(create().await.unwrap_err().status(), Some(503));
    world.fail("/api/endpoints", 429, 2);
    let slug = create().await.unwrap().slug;
    assert_eq!(client.endpoints().list(Default::default()).await.unwrap().len(), 2);

    world.fail("/api/endpoints", 503, 1);
    assert!(client.requests().clear(&slug, Default::default()).await.is_err());
}

#[tokio::test]
async fn a_long_retry_after_is_left_to_the_caller() {
    let world = World::start().await;
    let headers = [("Retry-After".into(), "3600".into())].into();
    world.inject(Fault { status: Some(429), headers, ..fault("/api/usage") });
    assert_eq!(retrying(&world).usage().await.unwrap_err().retry_after(), Some(HOUR));
}

#[tokio::test]
async fn hooks_see_each_attempt() {
    let world = World::start().await;
    let log = Arc::new(Mutex::new(Vec::new()));
    let [a, b, c] = [(); 3].map(|()| log.clone());
    let hooks = ClientHooks {
        on_request: Some(Callback::from_fn(move |it: RequestHookInfo| {
            a.lock().unwrap().push(it.method)
        })),
        on_response: Some(Callback::from_fn(move |it: ResponseHookInfo| {
            b.lock().unwrap().push(it.status.to_string())
        })),
        on_error: Some(Callback::new(move |it: ErrorHookInfo| {
            c.lock().unwrap().push(format!("{:?}", it.error.kind()));
            std::future::ready(Err(Error::invalid_input("a hook's failure is its own")))
        })),
    };
    let client =
        WebhooksCC::with_options(ClientOptions { hooks, ..world.keyed_options() }).unwrap();
    client.usage().await.unwrap();
    assert_eq!(client.endpoints().get("none").await.unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(*log.lock().unwrap(), ["GET", "200", "GET", "NotFound"]);
}

#[tokio::test]
async fn a_proxy_carries_remote_calls_and_never_loopback_ones() {
    let (world, proxy) = (World::start().await, Scripted::start([usage("a"), usage("b")]).await);
    let remote = "http://hooks.invalid";
    assert_eq!(
        usage_in_child(&world, &[("HTTP_PROXY", &proxy.url), ("WHK_BASE_URL", remote)]).await,
        "a"
    );
    usage_in_child(&world, &[("HTTP_PROXY", &proxy.url)]).await;

    let proxied = ClientOptions { proxy: Some(proxy.url.as_str().into()), ..world.keyed_options() };
    WebhooksCC::with_options(proxied.clone()).unwrap().usage().await.unwrap();
    let client =
        WebhooksCC::with_options(ClientOptions { base_url: Some(remote.into()), ..proxied });
    assert_eq!(client.unwrap().usage().await.unwrap().plan, "b");

    assert!(proxy.seen().iter().all(|seen| seen.line == "GET http://hooks.invalid/api/usage"));
    assert_eq!(world.server.calls().route("GET /api/usage"), 2);
}

#[tokio::test]
async fn a_private_authority_is_trusted_through_the_option_or_the_variable() {
    let (server, pem) = Scripted::start_tls([usage("option"), usage("variable")]).await;
    let (world, file) = (World::start().await, tempfile::NamedTempFile::new().unwrap());
    let untrusted = WebhooksCC::with_options(server.options()).unwrap().usage().await.unwrap_err();
    assert!(untrusted.to_string().contains("SSL_CERT_FILE"), "{untrusted}");

    std::fs::write(&file, format!("\u{feff}{}", pem.replace('\n', " \r\n  "))).unwrap();
    let options = ClientOptions { ca_file: Some(file.path().into()), ..server.options() };
    assert_eq!(WebhooksCC::with_options(options).unwrap().usage().await.unwrap().plan, "option");

    std::fs::write(&file, pem).unwrap();
    let variables =
        [("SSL_CERT_FILE", file.path().to_str().unwrap()), ("WHK_BASE_URL", &server.url)];
    assert_eq!(usage_in_child(&world, &variables).await, "variable");
}

#[test]
fn unusable_options_name_the_cause_and_not_the_secret() {
    let with_url = |url: &str| ClientOptions { base_url: Some(url.into()), ..Default::default() };
    for (options, cause) in [
        (with_url("webhooks.cc"), "not a URL"),
        (with_url("localhost:8080"), "http(s)://"),
        (with_url("https://me:hunter2@webhooks.cc"), "password"),
        (with_url("https://webhooks.cc?key=hunter2"), "query"),
        (ClientOptions { timeout: Some(Duration::ZERO), ..Default::default() }, "timeout"),
        (
            ClientOptions { ca_file: Some("Cargo.toml".into()), ..Default::default() },
            "no certificate",
        ),
        (
            ClientOptions { proxy: Some("http://me:hunter2@[".into()), ..Default::default() },
            "proxy",
        ),
    ] {
        let error = agent::Client::new(&options).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        assert!(
            error.to_string().contains(cause) && !error.to_string().contains("hunter2"),
            "{error}"
        );
    }
}

use std::time::Duration;

use futures_util::TryStreamExt;
use serde_json::json;
use webhooks_cc::{
    ClearRequestsOptions, Condition, CreateEndpointOptions, ErrorKind, Field, ListEndpointsOptions,
    ListRequestsOptions, MockResponse, PageOptions, PreviewResponseOptions, ResponseRule,
    SearchOptions, SendOptions, UpdateEndpointOptions, WebhooksCC, requests::SortOrder,
};

use crate::{
    harness::{HOUR, World, bodies, post, post_numbered},
    scripted::{Scripted, ok},
};

fn mock(status: u16, body: &str) -> MockResponse {
    MockResponse { status, body: body.into(), ..MockResponse::default() }
}

#[tokio::test]
async fn an_endpoint_answers_by_its_rules_and_its_mock() {
    let world = World::start().await;
    let client = world.server.client();
    let condition = Condition {
        field: "method".into(),
        op: "eq".into(),
        value: Some("PUT".into()),
        ..Condition::default()
    };
    let rule =
        ResponseRule { conditions: vec![condition], response: mock(409, ""), ..Default::default() };
    let options = CreateEndpointOptions {
        mock_response: Some(mock(202, "{{json.n}}")),
        response_rules: Some(vec![rule]),
        ..CreateEndpointOptions::named("orders")
    };
    let endpoints = client.endpoints();
    let slug = &endpoints.create(options).await.unwrap().slug;

    let answer = endpoints.send(slug, &SendOptions::body(json!({"n": 7}))).await.unwrap();
    assert_eq!((answer.status, &*answer.text()), (202, "7"));
    let put = SendOptions { method: Some("put".into()), ..SendOptions::default() };
    assert_eq!(endpoints.send(slug, &put).await.unwrap().status, 409);
    let preview = endpoints.preview_response(slug, Default::default()).await.unwrap();
    assert_eq!(preview.rule.unwrap().index, 0);
    let no_rules = PreviewResponseOptions { response_rules: Field::Clear, ..Default::default() };
    assert_eq!(
        endpoints.preview_response(slug, no_rules).await.unwrap().response.unwrap().status,
        202
    );

    let no_mock = UpdateEndpointOptions { mock_response: Field::Clear, ..Default::default() };
    let updated = endpoints.update(slug, no_mock).await.unwrap();
    assert_eq!((updated.name.as_deref(), &updated.mock_response), (Some("orders"), &None));
    assert_eq!(updated.response_rules.len(), 1);
    let invalid =
        UpdateEndpointOptions { mock_response: mock(42, "").into(), ..Default::default() };
    assert_eq!(endpoints.update(slug, invalid).await.unwrap_err().kind(), ErrorKind::InvalidInput);
}

#[tokio::test]
async fn an_endpoint_expires_when_asked() {
    let world = World::start().await;
    let options = CreateEndpointOptions { expires_in: Some(HOUR), ..Default::default() };
    let endpoint = world.server.client().endpoints().create(options).await.unwrap();
    assert_eq!(post(&endpoint.url, "").await, 200);
    world.server.advance_clock(HOUR + Duration::from_secs(5));
    assert!(matches!(post(&endpoint.url, "").await, 404 | 410));
}

#[tokio::test]
async fn pages_repeat_nothing_while_captures_arrive() {
    let world = World::start().await;
    let (client, endpoint) = world.endpoint().await;
    post_numbered(&endpoint.url, 0..25).await;
    let pages = PageOptions { limit: Some(10), ..PageOptions::default() };
    let all = client.requests().iter(&endpoint.slug, pages).unwrap();
    assert_eq!(all.next().await.unwrap().unwrap().text(), "24");
    world.server.advance_clock(Duration::from_millis(1));
    post_numbered(&endpoint.url, 100..115).await;
    let rest: Vec<_> = all.into_stream().try_collect().await.unwrap();
    assert_eq!(bodies(&rest), (0..24).rev().map(|n| n.to_string()).collect::<Vec<_>>());
}

#[tokio::test]
async fn search_count_and_clear() {
    let world = World::start().await;
    let (client, endpoint) = world.endpoint().await;
    let requests = client.requests();
    post(&endpoint.url, "Old a&b=c").await;
    world.server.advance_clock(3 * HOUR);
    post(&endpoint.url, "new A&B=C").await;
    post(&endpoint.url, "other").await;

    let text = SearchOptions {
        q: Some("a&b=c".into()),
        order: Some(SortOrder::Asc),
        ..Default::default()
    };
    assert_eq!(bodies(&requests.search(text.clone()).await.unwrap()), ["Old a&b=c", "new A&B=C"]);
    let recent = SearchOptions { from: Some("1h".parse().unwrap()), ..text };
    assert_eq!(requests.count(recent).await.unwrap(), 1);

    requests
        .clear(&endpoint.slug, ClearRequestsOptions { before: Some(HOUR.into()) })
        .await
        .unwrap();
    assert_eq!(requests.list(&endpoint.slug, Default::default()).await.unwrap().len(), 2);
    requests.clear(&endpoint.slug, Default::default()).await.unwrap();
    assert_eq!(requests.count(Default::default()).await.unwrap(), 0);
    assert_eq!(client.usage().await.unwrap().used, 3);
}

#[tokio::test]
async fn bodies_come_back_and_replay_byte_for_byte() {
    let world = World::start().await;
    let ((client, source), (_, target)) = (world.endpoint().await, world.endpoint().await);
    let watch = |slug| client.requests().watch(slug, Default::default());
    let (arrivals, replays) =
        (watch(&source.slug).await.unwrap(), watch(&target.slug).await.unwrap());
    for body in [&b"{ \"u\": \"a\\/b\",  \"n\": 1.0 }\n"[..], b"\xff\xfe\0"] {
        post(&source.url, body).await;
        let captured = arrivals.wait_for(Default::default()).await.unwrap();
        assert_eq!(captured.body_bytes(), body);
        client.requests().replay(&captured.id, &target.url).await.unwrap();
        assert_eq!(replays.wait_for(Default::default()).await.unwrap().body_bytes(), body);
    }
}

#[tokio::test]
async fn a_team_shares_an_endpoint_with_whoever_accepts() {
    let world = World::start().await;
    let ((owner, shared), _) = (world.endpoint().await, world.endpoint().await);
    let member = world.server.client_for("member@example.com").unwrap();
    let team = &world.server.create_team("Payments").unwrap();
    let invite = || owner.teams().invite(team, "member@example.com");
    member.teams().invites().decline(&invite().await.unwrap().id).await.unwrap();
    invite().await.unwrap();
    let invites = member.teams().invites().list().await.unwrap();
    member.teams().invites().accept(&invites[0].id).await.unwrap();
    assert_eq!(owner.teams().members(team).await.unwrap().members.len(), 2);

    owner.teams().share(team, &shared.slug).await.unwrap();
    let of_team = |name: &str| ListEndpointsOptions { team: Some(name.into()) };
    for client in [&owner, &member] {
        let listed = client.endpoints().list(of_team("PAYMENTS")).await.unwrap();
        assert_eq!(listed.iter().map(|it| &it.slug).collect::<Vec<_>>(), [&shared.slug]);
    }
    assert_eq!(
        owner.endpoints().list(of_team("none")).await.unwrap_err().kind(),
        ErrorKind::NotFound
    );
    owner.teams().unshare(team, &shared.slug).await.unwrap();
    assert_eq!(member.endpoints().get(&shared.slug).await.unwrap_err().kind(), ErrorKind::NotFound);
}

#[tokio::test]
async fn calls_and_answers_as_literal_json() {
    let endpoint = json!({"id": "e", "slug": "s", "createdAt": 5, "fromTeam": {"teamId": "t", "teamName": "T"}});
    let odd =
        json!([{"_id": "r", "method": "POST", "headers": [], "size": "big", "receivedAt": 7.9}]);
    let server = Scripted::start([ok(&endpoint), ok(&endpoint), ok(odd)]).await;
    let client = WebhooksCC::with_options(server.options()).unwrap();

    let options = CreateEndpointOptions {
        mock_response: Some(mock(201, "x")),
        ..CreateEndpointOptions::named("n")
    };
    assert_eq!(client.endpoints().create(options).await.unwrap().from_teams[0].team_name, "T");
    let clear = UpdateEndpointOptions { notification_url: Field::Clear, ..Default::default() };
    client.endpoints().update("s", clear).await.unwrap();
    let options = ListRequestsOptions { limit: Some(2), ..Default::default() };
    let request = client.requests().list("s", options).await.unwrap().remove(0);
    assert_eq!((&*request.id, &*request.path, &*request.ip), ("r", "/", "unknown"));
    assert_eq!((request.size, request.received_at.as_millis()), (0, 7));

    let seen = server.seen();
    assert_eq!(
        seen[0].body,
        r#"{"name":"n","mockResponse":{"status":201,"body":"x","headers":{}}}"#
    );
    assert_eq!(
        (&*seen[1].line, &*seen[1].body),
        ("PATCH /api/endpoints/s", r#"{"notificationUrl":null}"#)
    );
    assert_eq!(seen[2].line, "GET /api/endpoints/s/requests?extracts=true&limit=2");
}

#[test]
fn the_description_names_each_operation_and_its_parameters() {
    let description = json!(webhooks_cc::describe());
    assert_eq!(description["version"], webhooks_cc::VERSION);
    assert_eq!(description["requests"]["waitFor"]["params"]["slug"], "Required.");
    assert!(description["teams"]["invites"]["accept"]["description"].is_string());
}

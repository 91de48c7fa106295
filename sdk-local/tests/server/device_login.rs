use serde_json::{Value, json};

use crate::fixture::{Fixture, JANE, MINUTE, START, bearer_in, text};

const START_LOGIN: &str = "/api/auth/device-code";

#[tokio::test]
async fn only_a_person_approves_and_the_key_is_given_once() {
    let server = Fixture::start().await;
    let offer = server.post(START_LOGIN, json!({})).await.expect(200);
    let (device_code, user_code) = (text(&offer["deviceCode"]), text(&offer["userCode"]));
    assert_eq!((device_code.len(), user_code.len(), user_code.find('-')), (32, 9, Some(4)));
    assert_eq!(offer["expiresAt"], START + 900_000);
    server.get("/cli/verify", "").await.expect(200);

    let poll = format!("/api/auth/device-poll?code={device_code}");
    let status = async || server.get(&poll, "").await.expect(200);
    let claim =
        async || server.post("/api/auth/device-claim", json!({ "deviceCode": device_code })).await;
    let authorize = async |bearer: &str, code: &str| {
        server.call("POST /api/auth/device-authorize", bearer, json!({ "userCode": code })).await
    };
    let jane = bearer_in(&server.person_url_for(JANE).unwrap());
    claim().await.refused(400, "Claim failed");
    authorize("", &user_code).await.expect(401);
    authorize(server.api_key(), &user_code).await.expect(403);
    authorize(&jane, "0000-0000").await.expect(400);
    assert_eq!(status().await, json!({ "status": "pending" }));

    let typed = format!(" {} ", user_code.to_lowercase().replace('-', ""));
    assert_eq!(
        authorize(&jane, &typed).await.expect(200),
        json!({ "success": true, "email": JANE })
    );
    authorize(&bearer_in(server.person_url()), &user_code).await.expect(400);
    assert_eq!(status().await, json!({ "status": "authorized" }));

    let grant = claim().await.expect(200);
    assert_eq!(grant["email"], JANE);
    server.get("/api/usage", &text(&grant["apiKey"])).await.expect(200);
    claim().await.refused(400, "Claim failed");
    assert_eq!(status().await, json!({ "status": "expired" }));
    server.get("/api/auth/device-poll", "").await.expect(400);
}

#[tokio::test]
async fn hosted_limits_allow_ten_codes_a_minute() {
    let server = Fixture::hosted().await;
    for status in [200; 10].into_iter().chain([429]) {
        server.post(START_LOGIN, Value::Null).await.expect(status);
    }
    server.advance_clock(MINUTE);
    server.post(START_LOGIN, Value::Null).await.expect(200);
}

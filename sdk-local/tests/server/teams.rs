use serde_json::{Value, json};

use crate::fixture::*;

async fn invite(server: &Fixture, team: &str, key: &str, email: &str) -> Reply {
    server.call(&format!("POST /api/teams/{team}/invite"), key, json!({ "email": email })).await
}

async fn answer(server: &Fixture, invite: &Value, key: &str, answer: &str) -> Reply {
    server
        .call(&format!("POST /api/invites/{}/{answer}", text(&invite["id"])), key, Value::Null)
        .await
}

#[tokio::test]
async fn an_invitation_is_answered_by_its_addressee_alone() {
    let server = Fixture::start().await;
    let (owner, team) = (server.api_key(), server.create_team("Payments").unwrap());
    let owner_id = server.read("/api/teams").await[0]["createdBy"].clone();
    let first = invite(&server, &team, owner, " Jane@example.com").await.expect(200);
    assert_eq!(
        first,
        json!({
            "id": first["id"], "teamId": team, "teamName": "Payments", "invitedBy": owner_id,
            "inviterEmail": server.person_email(), "invitedEmail": JANE, "status": "pending",
            "createdAt": START,
        })
    );
    for email in [JANE, server.person_email(), "nobody"] {
        invite(&server, &team, owner, email).await.expect(400);
    }

    let (jane, members) = (server.api_key_for(JANE).unwrap(), format!("/api/teams/{team}/members"));
    assert_eq!(server.get("/api/invites", &jane).await.expect(200), json!([first]));
    assert_eq!(server.read(&members).await["pendingInvites"], json!([first]));
    answer(&server, &first, owner, "accept").await.expect(404);
    answer(&server, &first, &jane, "decline").await.expect(200);
    answer(&server, &first, &jane, "accept").await.expect(404);
    server.get(&members, &jane).await.expect(404);

    let second = invite(&server, &team, owner, JANE).await.expect(200);
    answer(&server, &second, &jane, "accept").await.expect(200);
    invite(&server, &team, &jane, "other@example.com").await.expect(403);
    let listed = server.get(&members, &jane).await.expect(200);
    assert_eq!(column(&listed["members"], "email"), json!([server.person_email(), JANE]));
    assert_eq!(column(&listed["members"], "role"), json!(["owner", "member"]));
    assert_eq!(
        server.get("/api/teams", &jane).await.expect(200),
        json!([{
            "id": team, "name": "Payments", "createdBy": owner_id, "createdAt": START,
            "memberCount": 2, "role": "member", "suspended": false, "subscriptionStatus": "active",
            "seats": 2, "requestsUsed": 0, "requestLimit": 1_000_000_000, "periodEnd": null,
            "cancelAtPeriodEnd": false,
        }])
    );
}

#[tokio::test]
async fn a_member_reads_a_shared_endpoint_and_changes_only_its_answers() {
    let server = Fixture::start().await;
    let (owner, jane) = (server.api_key(), server.api_key_for(JANE).unwrap());
    let created = server.call("POST /api/teams", owner, json!({ "name": "Ops" })).await;
    let team = text(&created.expect(200)["id"]);
    let invited = invite(&server, &team, owner, JANE).await.expect(200);
    answer(&server, &invited, &jane, "accept").await.expect(200);
    let endpoint = server.create(json!({ "notificationUrl": server.url("/") })).await.expect(200);
    let (slug, id) = (text(&endpoint["slug"]), text(&endpoint["id"]));
    server.capture(&slug, "shared").await.expect(200);

    let (share, body) = (format!("POST /api/teams/{team}/endpoints"), json!({ "endpointId": id }));
    server.call(&share, &jane, body.clone()).await.expect(404);
    assert_eq!(server.call(&share, owner, body).await.expect(200), json!({ "success": true }));
    let through = json!({ "teamId": team, "teamName": "Ops" });
    assert_eq!(server.read("/api/endpoints").await["owned"][0]["sharedWith"], json!([through]));
    let seen = server.get("/api/endpoints", &jane).await.expect(200)["shared"][0].clone();
    assert_eq!(
        json!([seen["fromTeam"], seen["fromTeams"], seen["notificationUrl"]]),
        json!([through, [through], null])
    );

    let path = format!("/api/endpoints/{slug}");
    for read in [&format!("{path}/requests"), "/api/search/requests"] {
        assert_eq!(column(&server.get(read, &jane).await.expect(200), "body"), json!(["shared"]));
    }
    server.call(&format!("PATCH {path}"), &jane, json!({ "name": "Ours" })).await.expect(200);
    server
        .call(&format!("PATCH {path}"), &jane, json!({ "notificationUrl": null }))
        .await
        .expect(403);
    let unshare = format!("/api/teams/{team}/endpoints/{id}");
    for owners_only in [&path, &format!("{path}/requests"), &unshare] {
        server.delete(owners_only, &jane).await.expect(403);
    }
    server.delete(&unshare, owner).await.expect(204);
    server.get(&path, &jane).await.expect(404);
}

use serde_json::json;

use crate::fixture::*;

#[tokio::test]
async fn search_and_count_take_the_same_filters() {
    let server = Fixture::start().await;
    let (first, second) = (server.endpoint().await, server.endpoint().await);
    server.capture_each(&format!("{first}/1"), &["Größe: \"XL\"\n(a.b)"]).await;
    server.capture_each(&format!("{first}/2-Invoice"), &[""]).await;
    let url = format!("{}/w/{second}/3", server.webhook_url());
    send(server.http.put(url).header("x-event", "invoice.paid")).await.expect(200);

    for (query, paths) in [
        ("method=ALL&q=".to_owned(), json!(["/3", "/2-Invoice", "/1"])),
        ("q=+INVOICE+".into(), json!(["/3", "/2-Invoice"])),
        ("q=GRÖ_E:+\"xl\"%25(a.b)".into(), json!(["/1"])),
        ("q=(a.c)".into(), json!([])),
        ("q=receivedAt".into(), json!([])),
        ("method=PUT".into(), json!(["/3"])),
        ("kind=email".into(), json!([])),
        (format!("slug={first}&order=asc"), json!(["/1", "/2-Invoice"])),
        (format!("from={0}&to={0}", START + 1000), json!(["/2-Invoice"])),
    ] {
        let found = server.read(&format!("/api/search/requests?{query}")).await;
        assert_eq!(column(&found, "path"), paths, "{query}");
        let count = server.read(&format!("/api/search/requests/count?{query}")).await;
        assert_eq!(count, json!({ "count": paths.as_array().unwrap().len() }), "{query}");
    }

    let stored = server.requests(&first).await[0].clone();
    assert_eq!(
        server.read("/api/search/requests?offset=1&limit=1").await,
        json!([{
            "id": stored["id"], "slug": first, "method": "POST", "path": "/2-Invoice",
            "headers": stored["headers"], "queryParams": {}, "ip": "", "size": 0,
            "receivedAt": START + 1000, "kind": "http", "email": null,
        }])
    );
    for name in ["from", "to", "limit", "offset"] {
        let reply = server.get(&format!("/api/search/requests?{name}=-1"), server.api_key()).await;
        reply.refused(400, &format!("invalid_{name}"));
    }
}

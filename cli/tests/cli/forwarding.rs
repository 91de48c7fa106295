use crate::machine::{Machine, column, server, text};

#[tokio::test]
async fn destinations_are_managed_and_their_deliveries_shown() {
    let server = server().await;
    let machine = Machine::with_key(&server);
    let (slug, target) = (machine.slug("create"), machine.json("create"));
    let template = "\u{feff}{\r\n  \"said\": \"{{body}}\", // as typed\r\n}\r\n";
    std::fs::write(machine.home.path().join("t.json"), template).unwrap();
    let settings = "--format template --body-template @t.json -H X-Key:hush --name shop";
    let added =
        machine.json(&format!("destinations add {slug} {} {settings}", text(&target["url"])));
    let one = format!("{slug} {}", text(&added["id"]));
    assert!(machine.text(&format!("destinations list {slug}")).contains("shop"));
    assert!(machine.text(&format!("destinations secret {one}")).starts_with("whsec_"));
    assert!(machine.text(&format!("destinations test {one}")).contains("200"));

    machine.json(&format!("destinations update {one} --delay-seconds 3600"));
    machine.json(&format!("send {slug} -d hello"));
    let preview = machine.text(&format!("destinations preview {one}"));
    assert!(preview.contains(r#"{"said":"hello"}"#) && !preview.contains("hush"), "{preview}");
    let log = machine.json(&format!("deliveries list {slug}"));
    assert_eq!(column(&log, "status"), ["pending"]);

    machine.json(&format!("destinations update {one} --enabled false"));
    let request = text(&log[0]["requestId"]);
    assert!(machine.text(&format!("deliveries get {request}")).contains("turned off"));
    machine.error(&format!("deliveries redeliver {request}"), 1, "bad_request");
    machine.json(&format!("destinations update {one} --enabled true"));
    assert_eq!(machine.json(&format!("deliveries redeliver-failed {slug}"))["queued"], 1);
    assert_eq!(machine.json(&format!("deliveries summary {slug}"))["total"], 2);

    machine.error(&format!("destinations update {one}"), 2, "usage");
    machine.json(&format!("destinations update {one} --url {}/w/absent", server.webhook_url()));
    machine.error(&format!("destinations test {one}"), 1, "error");
    machine.json(&format!("destinations remove {one} --force"));
    machine.error(&format!("destinations get {one}"), 4, "not_found");
}

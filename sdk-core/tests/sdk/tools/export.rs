use serde_json::json;
use webhooks_cc::inspect::{RequestsExport, to_curl};

use super::{from, request};
use crate::harness::{World, outsider, post};

#[cfg(unix)]
#[tokio::test]
async fn a_shell_and_curl_send_each_capture_again_exactly() {
    let world = World::start().await;
    let (client, endpoint) = world.endpoint().await;
    let awkward = r#"it's "$(touch ran)" `touch ran` $HOME \n !! %s"#;
    let cases: [(&str, &str, Vec<u8>); 8] = [
        (
            "POST",
            "/a%20b/%5B1-2%5D%7Bx%7D%25%3F?q=%24%28x%29+%26&é=",
            format!("{awkward}\n").into(),
        ),
        ("PUT", "", b"\xff\xfe\x00".into()),
        ("POST", "", (0..=255).collect()),
        ("POST", "", b"@file".into()),
        ("PATCH", "", b"-n a\r\nb\t".into()),
        ("POST", "", vec![b'x'; 200_000]),
        ("HEAD", "/it's", vec![]),
        ("A|B", "", vec![]),
    ];
    let folder = tempfile::tempdir().unwrap();
    let newest = async || {
        client.requests().list(&endpoint.slug, Default::default()).await.unwrap().remove(0)
    };
    for (method, path, body) in cases {
        let send = outsider().request(method.parse().unwrap(), format!("{}{path}", endpoint.url));
        let send = send
            .header("x-note", awkward)
            .header("x-blank", "")
            .header("user-agent", "é".as_bytes());
        send.header("authorization", "s3cr3t").body(body.clone()).send().await.unwrap();
        let original = newest().await;
        let command = to_curl(&original, &endpoint.url).unwrap();
        assert!(!command.contains("s3cr3t"));
        std::fs::write(folder.path().join("send.sh"), &command).unwrap();

        for shell in ["sh", "bash"] {
            client.requests().clear(&endpoint.slug, Default::default()).await.unwrap();
            let mut run = tokio::process::Command::new(shell);
            run.arg("send.sh").current_dir(folder.path()).env("no_proxy", "*");
            assert!(run.output().await.unwrap().status.success(), "{command}");
            let again = newest().await;
            let ignored =
                from(json!({ "ignoreHeaders": ["authorization", "content-length", "expect"] }));
            let diff = webhooks_cc::inspect::diff_requests(&original, &again, &ignored);
            assert!(diff.matches, "{diff:?}");
            assert_eq!(again.body_bytes(), body);
        }
    }
    assert!(!folder.path().join("ran").exists());
}

#[test]
fn curl_is_given_no_header_that_it_would_read_as_a_file_or_as_two() {
    let webhook = request(json!({
        "method": "POST", "path": "/../a", "body": "{}",
        "headers": { "@file": "x", "x-two": "a\r\nb: c", "content-type": "application/json" },
    }));
    let expected = "curl -X POST \\\n  -H \"content-type: application/json\" \\\n  -d '{}' \\\n  \
                    --path-as-is \\\n  \"http://localhost/w/s/../a\"";
    assert_eq!(to_curl(&webhook, "http://localhost/w/s").unwrap(), expected);
    assert!(to_curl(&request(json!({ "kind": "email" })), "http://localhost").is_err());
}

#[tokio::test]
async fn an_export_pages_and_keeps_binary_bodies() {
    let world = World::start().await;
    let (client, endpoint) = world.endpoint().await;
    crate::harness::post_numbered(&endpoint.url, 0..120).await;
    let since =
        client.requests().list(&endpoint.slug, Default::default()).await.unwrap()[0].received_at;
    world.server.advance_clock(std::time::Duration::from_secs(1));
    post(&format!("{}/x?a=1", endpoint.url), &b"\xff\xfe\x00"[..]).await;
    let export =
        async |options| client.requests().export(&endpoint.slug, from(options)).await.unwrap();

    for (limit, count) in [(None, 121), (Some(3), 3)] {
        let exported = export(json!({ "format": "curl", "limit": limit })).await;
        assert!(matches!(exported, RequestsExport::Curl(commands) if commands.len() == count));
    }
    let har = json!(export(json!({ "format": "har", "since": since })).await);
    let [entry] = &har["log"]["entries"].as_array().unwrap()[..] else { panic!("{har}") };
    assert_eq!(entry["request"]["url"], format!("{}/x?a=1", endpoint.url));
    let post_data =
        json!({ "mimeType": "application/octet-stream", "text": "//4A", "encoding": "base64" });
    assert_eq!(entry["request"]["postData"], post_data);
}

use crate::machine::{Machine, keys, server, text};

#[tokio::test]
async fn one_key_enrolls_signs_and_sends() {
    let server = server().await;
    let (machine, base) = (Machine::at(server.base_url()), server.base_url());
    let aauth =
        |verb: &str, rest: &str| machine.json(&format!("aauth {verb} --provider {base} {rest}"));

    let enrolled = aauth("enroll", "");
    assert_eq!(enrolled["status"], "enrolled");
    assert_eq!(aauth("token", "")["agent"], enrolled["agent"]);
    let answer = aauth("request", &format!("POST {base}/whoami?a=1 -d hello"));
    assert!(text(&answer["body"]).contains(&text(&enrolled["agent"])), "{answer}");

    let headers = aauth("sign", &format!("GET {base}/whoami"));
    assert_eq!(keys(&headers), ["signature-key", "signature-input", "signature"]);
    let headers = aauth("sign", &format!("POST {base}/whoami -d {{}}"));
    let mut send = machine.command(&format!("--json send-to {base}/whoami -d {{}}"));
    for (name, value) in headers.as_object().unwrap() {
        send.arg("-H").arg(format!("{name}: {}", text(value)));
    }
    let answer: serde_json::Value = serde_json::from_slice(&send.output().unwrap().stdout).unwrap();
    assert_eq!(answer["status"], 200, "{answer}");
}

#[tokio::test]
async fn a_key_file_that_is_named_and_damaged_is_kept() {
    let server = server().await;
    let machine = Machine::at(server.base_url());
    let path = machine.home.path().join("key.json");
    std::fs::write(&path, "notes").unwrap();
    let mut enroll = machine.command(&format!("aauth enroll --provider {}", server.base_url()));
    let output = enroll.env("WHK_AAUTH_KEY_FILE", &path).output().unwrap();
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("key.json"), "{output:?}");
    assert_eq!(std::fs::read_to_string(path).unwrap(), "notes");
}

use rustix::process::Signal;

use crate::machine::{Machine, column, keys, text};

#[test]
fn announces_itself_and_stops_at_a_signal() {
    for signal in [Signal::INT, Signal::TERM] {
        let mut machine = Machine::at("");
        let mut serving = machine.start("serve --port 0");
        let first = serving.line();
        assert_eq!(keys(&first), ["base_url", "webhook_url", "api_key", "person_url", "smtp_port"]);
        (machine.base_url, machine.api_key) = (text(&first["base_url"]), text(&first["api_key"]));
        assert!(text(&machine.json("create")["url"]).starts_with(&text(&first["webhook_url"])));
        assert!(first["smtp_port"].as_u64().is_some_and(|port| port > 0));

        let taken = machine.base_url.rsplit(':').next().unwrap();
        let refusal = machine.run(&format!("serve --port {taken} --capture-port 0"));
        assert!(!refusal.status.success());
        assert!(String::from_utf8(refusal.stderr).unwrap().contains(taken));
        assert_eq!(serving.signal(signal).exit(), 0);
    }
}

#[test]
fn data_survives_a_kill() {
    let mut machine = Machine::at("");
    let mut serving = machine.start("serve --port 0 --data state");
    let first = serving.line();
    (machine.base_url, machine.api_key) = (text(&first["base_url"]), text(&first["api_key"]));
    let (own, sandbox) = (machine.slug("create"), machine.slug("sandbox create"));
    machine.json(&format!("send {own} -d kept"));
    machine.json(&format!("send {sandbox} -d too"));
    drop(serving);

    let mut serving = machine.start("serve --port 0 --data state");
    assert_eq!(serving.line(), first);
    assert_eq!(
        column(&machine.json(&format!("requests list {own}"))["requests"], "body"),
        ["kept"]
    );
    assert_eq!(column(&machine.json(&format!("sandbox requests {sandbox}")), "body"), ["too"]);
}

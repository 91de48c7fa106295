use std::{fs, path::Path};

use serde_json::{Value, from_value, json};
use tempfile::TempDir;
use webhooks_cc::{
    IsoTime, Timestamp,
    credentials::{
        AgentCredentialStore, Platform, SlotName, agent_credentials_path_on, normalize_issuer,
    },
};

use crate::harness::vector_files;

fn cases(list: &str) -> Vec<Value> {
    let files = vector_files("agent-credentials.json");
    let cases: Vec<_> = files.iter().flat_map(|it| it[list].as_array().unwrap().clone()).collect();
    assert!(!cases.is_empty());
    cases
}

fn now(case: &Value) -> Timestamp {
    from_value::<IsoTime>(case["now"].clone()).unwrap().0
}

fn store_holding(text: Option<String>, case: &Value) -> (AgentCredentialStore, TempDir) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("agent.json");
    text.inspect(|text| fs::write(&path, text).unwrap());
    (AgentCredentialStore::at(path).as_of(now(case)), folder)
}

#[test]
fn paths() {
    for case in cases("paths") {
        let platform = match case["platform"].as_str().unwrap() {
            "win32" => Platform::Windows,
            "darwin" => Platform::MacOs,
            _ => Platform::Xdg,
        };
        let variable = |name: &str| case["env"][name].as_str().map(Into::into);
        let path =
            agent_credentials_path_on(platform, case["home"].as_str().map(Path::new), variable);
        let path = path.map(|path| path.to_str().unwrap().replace('\\', "/"));
        assert_eq!(json!(path), case["expected"], "{}", case["name"]);
    }
}

#[test]
fn issuers() {
    for case in cases("issuers") {
        assert_eq!(normalize_issuer(case["input"].as_str().unwrap()), case["expected"]);
    }
}

#[test]
fn reads() {
    for case in cases("reads") {
        let text = case["fileText"].as_str().map(str::to_owned);
        let (store, _folder) =
            store_holding(text.or(case.get("file").map(Value::to_string)), &case);
        let mut found = json!({});
        for name in SlotName::ALL {
            let slot = store.load(case["issuer"].as_str().unwrap(), name);
            found[name.as_str()] = slot.is_some().into();
            found[format!("{}Token", name.as_str())] =
                slot.and_then(|slot| slot.usable_token(now(&case))).is_some().into();
        }
        assert_eq!(found, case["expected"], "{}", case["name"]);
    }
}

#[test]
fn writes() {
    for case in cases("writes") {
        let before = Some(&case["before"]).filter(|it| !it.is_null()).map(Value::to_string);
        let (store, _folder) = store_holding(before.clone(), &case);
        let (issuer, op) = (case["issuer"].as_str().unwrap(), &case["op"]);
        match from_value(op["set"].clone()) {
            Ok(name) => store.save(issuer, name, from_value(op["slot"].clone()).unwrap(), None),
            Err(_) => store.remove(issuer, from_value(op["remove"].clone()).unwrap(), None),
        };
        let after = fs::read_to_string(store.path().unwrap()).ok();
        if case["expected"] == "unchanged" {
            assert_eq!(after, before, "{}", case["name"]);
        } else {
            let after = after.map(|text| serde_json::from_str::<Value>(&text).unwrap());
            assert_eq!(json!(after), case["expected"], "{}", case["name"]);
        }
    }
}

use std::{collections::HashMap, fs};

use serde_json::{Value, json};
use tempfile::TempDir;
use webhooks_cc::credentials::{
    AgentCredentialStore, AgentSlot,
    SlotName::{self, Claimed, Sandbox},
};

const ISSUER: &str = "https://hooks.example";

pub fn slot(id: &str) -> AgentSlot {
    AgentSlot {
        registration_id: id.into(),
        identity_assertion: "secret.assertion".into(),
        assertion_expires: "2999-01-01T00:00:00.000Z".into(),
        ..AgentSlot::default()
    }
}

fn store() -> (AgentCredentialStore, TempDir) {
    let folder = TempDir::new().unwrap();
    (AgentCredentialStore::at(folder.path().join("agent.json")), folder)
}

fn changes(fields: Value) -> serde_json::Map<String, Value> {
    fields.as_object().unwrap().clone()
}

#[test]
fn the_text_is_indented_by_two_and_ends_with_a_newline() {
    let (store, _folder) = store();
    store.save(ISSUER, Claimed, slot("r"), None);
    let expected = r#"{
  "version": 1,
  "issuers": {
    "https://hooks.example": {
      "claimed": {
        "registration_id": "r",
        "identity_assertion": "secret.assertion",
        "assertion_expires": "2999-01-01T00:00:00.000Z"
      }
    }
  }
}
"#;
    assert_eq!(fs::read_to_string(store.path().unwrap()).unwrap(), expected);
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_read_it_and_no_temporary_file_stays() {
    use std::os::unix::fs::PermissionsExt;

    let root = TempDir::new().unwrap();
    let folder = root.path().join("new");
    AgentCredentialStore::at(folder.join("agent.json")).save(ISSUER, Claimed, slot("r"), None);
    let mode = |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&folder), mode(&folder.join("agent.json"))), (0o700, 0o600));
    let mut names: Vec<_> =
        fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, ["agent.json", "agent.json.lock"]);
}

#[test]
fn an_update_keeps_unknown_fields_and_cannot_spoil_the_slot() {
    let (store, _folder) = store();
    store.save(ISSUER, Claimed, slot("r"), None);
    assert!(store.update(ISSUER, Claimed, "r", changes(json!({"theirs": [1], "email": "a@b.c"}))));
    assert!(store.update(ISSUER, Claimed, "r", changes(json!({"email": null}))));
    assert!(!store.update(ISSUER, Claimed, "r", changes(json!({"identity_assertion": null}))));
    let expected = AgentSlot { extra: changes(json!({"theirs": [1]})), ..slot("r") };
    assert_eq!(store.load(ISSUER, Claimed), Some(expected));
}

#[test]
fn the_connection_comes_before_the_sandbox() {
    let (store, _folder) = store();
    store.save(ISSUER, Sandbox, slot("s"), None);
    assert_eq!(store.resolve(ISSUER).unwrap().name, Sandbox);
    store.save(ISSUER, Claimed, slot("c"), None);
    assert_eq!(store.resolve(ISSUER).unwrap().slot.registration_id, "c");
}

#[test]
fn what_cannot_be_read_is_never_overwritten() {
    let (store, _folder) = store();
    let path = store.path().unwrap();
    let too_deep = format!(r#"{{"version":1,"x":{}{}}}"#, "[".repeat(500), "]".repeat(500));
    for text in [too_deep, " ".repeat(17 << 20)] {
        fs::write(path, &text).unwrap();
        assert!(!store.save(ISSUER, Claimed, slot("r"), None));
        assert!(fs::read_to_string(path).unwrap() == text);
    }
    fs::remove_file(path).unwrap();
    fs::create_dir(path).unwrap();
    assert!(!store.save(ISSUER, Claimed, slot("r"), None));
    assert_eq!(store.load(ISSUER, Claimed), None);
}

#[test]
fn printing_a_slot_shows_no_secret() {
    let slot = AgentSlot { extra: changes(json!({"theirs": "secret"})), ..slot("r") };
    assert!(!format!("{slot:?}").contains("secret"));
}

#[test]
fn any_sequence_of_writes_agrees_with_a_map() {
    let (store, _folder) = store();
    let mut random = fastrand::Rng::with_seed(11);
    let mut model = HashMap::new();
    for _ in 0..200 {
        let issuer = random.choice(["https://a.example", "https://b.example"]).unwrap();
        let name = random.choice(SlotName::ALL).unwrap();
        let id = random.choice(["one", "two"]).unwrap();
        let condition = random.choice([None, Some("one"), Some("two")]).unwrap();
        let applies = condition.is_none() || condition == model.get(&(issuer, name)).copied();
        if random.bool() {
            assert_eq!(store.save(issuer, name, slot(id), condition), applies);
            applies.then(|| model.insert((issuer, name), id));
        } else {
            assert_eq!(store.remove(issuer, name, condition), applies);
            applies.then(|| model.remove(&(issuer, name)));
        }
        assert_eq!(store.load(issuer, name), model.get(&(issuer, name)).map(|id| slot(id)));
        assert_eq!(store.path().unwrap().exists(), !model.is_empty());
    }
}

#[test]
fn a_damaged_file_never_panics_a_reader() {
    let (store, _folder) = store();
    store.save(ISSUER, Claimed, slot("r"), None);
    let whole = fs::read(store.path().unwrap()).unwrap();
    let mut random = fastrand::Rng::with_seed(12);
    for _ in 0..1000 {
        let mut bytes = whole.clone();
        bytes[random.usize(..whole.len())] = random.u8(..);
        fs::write(store.path().unwrap(), bytes).unwrap();
        assert!(store.load(ISSUER, Claimed).is_none_or(|slot| slot.expires_at().is_some()));
    }
}

#[test]
fn a_file_that_is_not_json_is_set_aside_before_it_is_replaced() {
    let (store, folder) = store();
    let copies = || -> Vec<_> {
        let paths = fs::read_dir(&folder).unwrap().map(|it| it.unwrap().path());
        paths.filter(|path| path.extension().unwrap() == "damaged").collect()
    };
    fs::write(store.path().unwrap(), " \n").unwrap();
    store.save(ISSUER, Claimed, slot("kept"), None);
    assert!(copies().is_empty());

    let clean = fs::read_to_string(store.path().unwrap()).unwrap();
    let edited = format!("// mine\n{clean}");
    fs::write(store.path().unwrap(), &edited).unwrap();
    assert!(store.save(ISSUER, Claimed, slot("new"), None));
    assert_eq!(store.load(ISSUER, Claimed).unwrap().registration_id, "new");
    let [copy] = copies().try_into().unwrap();
    assert_eq!(fs::read_to_string(&copy).unwrap(), edited);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&copy.metadata().unwrap()) & 0o777, 0o600);
}

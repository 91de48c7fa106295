use std::{fs, sync::LazyLock};

use serde_json::json;
use tempfile::TempDir;
use webhooks_cc::{
    Timestamp,
    credentials::{AgentCredentialStore, AgentSlot, SlotName},
};

const ISSUER: &str = "https://a.example";

/// In memory where possible, because every write waits for the disk.
static FOLDER: LazyLock<TempDir> =
    LazyLock::new(|| TempDir::new_in("/dev/shm").or_else(|_| TempDir::new()).unwrap());

fn slot() -> AgentSlot {
    AgentSlot {
        registration_id: "reg".into(),
        identity_assertion: "a.b.c".into(),
        assertion_expires: "2030-01-01T00:00:00.000Z".into(),
        access_token: Some("whcc_token".into()),
        access_token_expires: Some("2030-01-01T01:00:00.5+01:00".into()),
        ..AgentSlot::default()
    }
}

pub fn seeds() -> Vec<String> {
    let issuers = json!({ ISSUER: { "claimed": slot(), "sandbox": slot(), "other": [1.5, null] } });
    let file = json!({ "version": 1, "issuers": issuers, "note": "é" });
    vec![file.to_string(), format!("\u{feff}{file:#}\r\n"), json!({ "version": 2 }).to_string()]
}

/// A write keeps the other slot and can be read back, or else leaves the file as it was.
pub fn run(input: &[u8]) {
    let (path, now) = (FOLDER.path().join("agent.json"), Timestamp::from_millis(1_800_000_000_000));
    fs::write(&path, input).unwrap();
    let store = AgentCredentialStore::at(&path).as_of(now);
    let connection = store.load(ISSUER, SlotName::Claimed);
    connection.as_ref().map(|slot| slot.usable_token(now));
    if store.save(ISSUER, SlotName::Sandbox, slot(), None) {
        assert_eq!(store.load(ISSUER, SlotName::Sandbox), Some(slot()));
        assert_eq!(store.load(ISSUER, SlotName::Claimed), connection);
    } else {
        assert_eq!(fs::read(&path).unwrap(), input);
    }
}

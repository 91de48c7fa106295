use std::{collections::HashSet, fs, path::Path};

use futures_util::future::join_all;
use tempfile::TempDir;
use webhooks_cc::{
    Result,
    aauth::{SigningAgent, SigningAgentOptions},
};

use crate::harness::{World, outcome};

fn thumbprint(path: &Path) -> Result<String> {
    let options = SigningAgentOptions { key_file: Some(path.into()), ..Default::default() };
    Ok(SigningAgent::new("https://ap.example", options)?.key_thumbprint())
}

#[tokio::test]
async fn racing_processes_make_one_private_key_beside_the_credential_file() {
    let world = World::start().await;
    let children: Vec<_> =
        (0..16).map(|_| world.child("load_agent_key").spawn().unwrap()).collect();
    let outcomes = join_all(children.into_iter().map(outcome)).await;
    let thumbprints: HashSet<_> = outcomes.into_iter().map(|(result, _)| result).collect();

    let path = world.file().with_file_name("aauth-key.json");
    assert_eq!(thumbprints, HashSet::from([thumbprint(&path).unwrap()]));
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);
}

#[test]
fn a_key_survives_an_editor_and_a_damaged_one_is_left_alone() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("key.json");
    let made = thumbprint(&path).unwrap();
    let text = fs::read_to_string(&path).unwrap();
    fs::write(&path, format!("\u{feff} {}", text.replace('\n', "\r\n"))).unwrap();
    assert_eq!(thumbprint(&path).unwrap(), made);

    let seed = serde_json::from_str::<serde_json::Value>(&text).unwrap()["d"].take();
    for damaged in ["", &text[..text.len() - 3], &text.replace("\"x\": \"", "\"x\": \"A")] {
        fs::write(&path, damaged).unwrap();
        let error = thumbprint(&path).unwrap_err();
        assert!(error.has_code("unusable_key_file"));
        assert!(!format!("{error:?}").contains(seed.as_str().unwrap()));
        assert_eq!(fs::read_to_string(&path).unwrap(), damaged);
    }
}

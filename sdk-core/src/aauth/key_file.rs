//! The agent's durable key: one private JWK in a file that is written once.

use std::{
    io,
    path::{Path, PathBuf},
};

use super::PrivateKey;
use crate::{
    Error, Result,
    credentials::{agent_credentials_path, expand_home, file},
    json,
    variables::{KEY_FILE_ENV, raw_variable},
};

pub(super) fn load_or_create(path: Option<PathBuf>) -> Result<PrivateKey> {
    let path = expand_home(path.map_or_else(shared_path, Ok)?);
    if path.symlink_metadata().is_err() {
        let text = format!("{:#}\n", PrivateKey::generate()?.to_jwk());
        // Of the processes that race, one creates the file and all read it.
        match file::create_once(&path, &text) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
                return Err(unusable(&path, &error));
            }
            _ => {}
        }
    }
    let bytes = file::read(&path).map_err(|error| unusable(&path, &error))?;
    let jwk = serde_json::from_str(json::trim(&String::from_utf8_lossy(&bytes)))
        .map_err(|error| unusable(&path, &format!("it is not JSON at line {}", error.line())))?;
    PrivateKey::from_jwk(&jwk).ok_or_else(|| unusable(&path, &"it is not a private Ed25519 JWK"))
}

fn shared_path() -> Result<PathBuf> {
    let named = raw_variable(KEY_FILE_ENV).filter(|path| !path.is_empty()).map(PathBuf::from);
    named.or_else(|| Some(agent_credentials_path()?.with_file_name("aauth-key.json"))).ok_or_else(
        || {
            Error::invalid_input("There is no home folder to keep the agent's key in")
                .with_hint("Set WHK_AAUTH_KEY_FILE")
        },
    )
}

fn unusable(path: &Path, cause: &dyn std::fmt::Display) -> Error {
    Error::invalid_input(format!("Cannot use the key file {}: {cause}", path.display()))
        .with_code("unusable_key_file")
        .with_hint("The key is the agent's identity and is never overwritten. Restore the file, or name another to start as a new agent")
}

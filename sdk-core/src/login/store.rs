//! `token.json`: one login for each server.
//!
//! The official `whk` reads one login from the top level and takes it for the hosted service's. So
//! the hosted login goes there when there is one, and the rest go under `others`.

use std::{
    io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    DEFAULT_BASE_URL, Error, ErrorKind, Result, Secret,
    credentials::{file, normalize_issuer, settings_folder},
    wire::lenient,
};

/// A person's API key for one server.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Login {
    /// The API key.
    pub access_token: Secret,
    /// The account's id.
    #[serde(default)]
    pub user_id: String,
    /// The account's address.
    #[serde(default)]
    pub email: String,
    /// The server that issued the key, and the only one that it is sent to.
    #[serde(default = "hosted")]
    pub issuer: String,
}

fn hosted() -> String {
    DEFAULT_BASE_URL.into()
}

#[derive(Deserialize)]
struct Document {
    #[serde(flatten)]
    first: Login,
    #[serde(default, deserialize_with = "lenient")]
    others: Vec<Login>,
}

/// Reads and writes the logins. An empty or damaged file holds none.
#[derive(Debug, Clone)]
pub struct LoginStore {
    path: Option<PathBuf>,
}

impl LoginStore {
    /// The user's `token.json`.
    pub fn shared() -> Self {
        Self { path: settings_folder().map(|folder| folder.join("token.json")) }
    }

    /// The login that this server issued.
    pub fn load(&self, base_url: &str) -> Option<Login> {
        let issuer = normalize_issuer(base_url);
        read(self.path.as_ref()?).ok()?.into_iter().find(|login| login.issuer == issuer)
    }

    /// Keeps a login, in place of any earlier one for its server.
    pub fn save(&self, login: &Login) -> Result<()> {
        self.set(&login.issuer, Some(login.clone()))
    }

    /// Removes this server's login, if there is one.
    pub fn remove(&self, base_url: &str) -> Result<()> {
        if self.path.is_some() { self.set(&normalize_issuer(base_url), None) } else { Ok(()) }
    }

    fn set(&self, issuer: &str, login: Option<Login>) -> Result<()> {
        let failure = |message: String| {
            Error::new(ErrorKind::Internal, message)
                .with_hint("Check that the home folder can be written, or use WHK_API_KEY")
        };
        let path = self.path.as_ref();
        let path = path.ok_or_else(|| failure("There is no folder to keep the login in".into()))?;
        let written = read(path).and_then(|mut logins| {
            logins.retain(|saved| saved.issuer != issuer);
            logins.extend(login);
            logins.sort_by_key(|login| login.issuer != DEFAULT_BASE_URL);
            let [first, others @ ..] = logins.as_slice() else { return file::remove(path) };
            let mut document = json!(first);
            if !others.is_empty() {
                document["others"] = json!(others);
            }
            file::replace(path, &format!("{document:#}\n"))
        });
        written.map_err(|cause| failure(format!("Could not change {}: {cause}", path.display())))
    }
}

fn read(path: &Path) -> io::Result<Vec<Login>> {
    let bytes = file::read(path)?;
    let document = serde_json::from_str(crate::json::trim(&String::from_utf8_lossy(&bytes)));
    let Ok(Document { first, others }) = document else { return Ok(Vec::new()) };
    let logins = [first].into_iter().chain(others);
    Ok(logins.filter(|login| !login.access_token.expose().trim().is_empty()).collect())
}

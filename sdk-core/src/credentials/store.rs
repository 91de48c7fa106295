use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use serde_json::{Map, Value, json};

use super::{
    AgentSlot, ResolvedSlot, SlotName, agent_credentials_path, document::Document, expand_home,
    file, lock::LockWait, normalize_issuer,
};
use crate::{Timestamp, agent::AccessToken};

const WRITE_LOCK_PATIENCE: Duration = Duration::from_secs(2);

/// Reads and writes the credential file.
///
/// No method fails. A broken file reads as empty, and a write says whether it happened; either
/// kind of trouble prints one warning in a process. Writes block for a few milliseconds.
#[derive(Debug, Clone)]
pub struct AgentCredentialStore {
    path: Option<PathBuf>,
    fixed_now: Option<Timestamp>,
}

impl AgentCredentialStore {
    /// The file that every tool shares.
    pub fn shared() -> Self {
        Self { path: agent_credentials_path().map(expand_home), fixed_now: None }
    }

    /// The file at `path`. An empty path means no file.
    pub fn at(path: impl AsRef<Path>) -> Self {
        // Made absolute now, so that a later change of directory does not lose the file.
        Self { path: std::path::absolute(expand_home(path)).ok(), fixed_now: None }
    }

    /// A store that holds nothing and writes nothing.
    pub fn none() -> Self {
        Self { path: None, fixed_now: None }
    }

    /// The same store, judging expiry as of `now` in place of the clock.
    #[must_use]
    pub fn as_of(self, now: Timestamp) -> Self {
        Self { fixed_now: Some(now), ..self }
    }

    /// Where the file is, if there is one.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The server's slot of that name, if it is live.
    pub fn load(&self, issuer: &str, name: SlotName) -> Option<AgentSlot> {
        let path = self.path()?;
        let document = Document::parse(&file::read(path).ok()?)?;
        document.syntax_error_line.inspect(|line| warn_of_damage(path, *line));
        document.slot(&normalize_issuer(issuer), name).filter(|slot| slot.is_live(self.now()))
    }

    /// The server's live connection, or else its live sandbox.
    pub fn resolve(&self, issuer: &str) -> Option<ResolvedSlot> {
        let mut names = SlotName::ALL.into_iter();
        names.find_map(|name| Some(ResolvedSlot { name, slot: self.load(issuer, name)? }))
    }

    /// Sets a slot. With `if_registration`, only while it still holds that registration.
    pub fn save(
        &self,
        issuer: &str,
        name: SlotName,
        slot: AgentSlot,
        if_registration: Option<&str>,
    ) -> bool {
        self.write(issuer, name, if_registration, |_| Some(slot))
    }

    /// Removes a slot. With `if_registration`, only while it still holds that registration.
    pub fn remove(&self, issuer: &str, name: SlotName, if_registration: Option<&str>) -> bool {
        self.write(issuer, name, if_registration, |_| None)
    }

    /// Caches a token in the slot, while it still holds that registration.
    pub fn save_token(
        &self,
        issuer: &str,
        name: SlotName,
        registration_id: &str,
        token: &AccessToken,
    ) -> bool {
        self.write(issuer, name, Some(registration_id), |slot| {
            Some(AgentSlot {
                access_token: Some(token.access_token.clone()),
                access_token_expires: Some(token.expires_at.to_string()),
                ..slot?
            })
        })
    }

    /// Changes some fields of the slot, while it still holds that registration.
    ///
    /// Null removes a field. Changes that would spoil the slot are not made.
    pub fn update(
        &self,
        issuer: &str,
        name: SlotName,
        registration_id: &str,
        changes: Map<String, Value>,
    ) -> bool {
        let mut is_well_formed = false;
        let is_written = self.write(issuer, name, Some(registration_id), |slot| {
            let mut value = json!(slot);
            let fields = value.as_object_mut()?;
            fields.extend(changes);
            fields.retain(|_, field| !field.is_null());
            let changed = AgentSlot::read(&value);
            is_well_formed = changed.is_some();
            changed.or(slot)
        });
        is_written && is_well_formed
    }

    fn now(&self) -> Timestamp {
        self.fixed_now.unwrap_or_else(Timestamp::now)
    }

    /// One read-modify-write under the write lock. `change` gets the slot as it is now.
    pub(super) fn write(
        &self,
        issuer: &str,
        name: SlotName,
        if_registration: Option<&str>,
        change: impl FnOnce(Option<AgentSlot>) -> Option<AgentSlot>,
    ) -> bool {
        let Some(path) = self.path() else { return false };
        let issuer = normalize_issuer(issuer);
        let _lock = LockWait::beside(path, ".lock", WRITE_LOCK_PATIENCE).and_then(LockWait::block);
        let written = file::read(path).and_then(|bytes| {
            let mut document = Document::parse(&bytes).ok_or_else(|| {
                io::Error::other("it is in a format that this release leaves alone")
            })?;
            let current = document.slot(&issuer, name);
            let current_id = current.as_ref().map(|slot| slot.registration_id.as_str());
            if if_registration.is_some() && if_registration != current_id {
                return Ok(false);
            }
            if let Some(line) = document.syntax_error_line {
                // It may hold a connection, which only a person can give again.
                warn_of_damage(path, line);
                file::set_aside(path, &bytes)?;
            }
            document.put(&issuer, name, change(current));
            match document.into_text(self.now()) {
                Some(text) => file::replace(path, &text)?,
                None => file::remove(path)?,
            }
            Ok(true)
        });
        written.inspect_err(|error| warn_once(path, error)).unwrap_or(false)
    }
}

fn warn_once(path: &Path, error: &io::Error) {
    static HAS_WARNED: AtomicBool = AtomicBool::new(false);
    if !HAS_WARNED.swap(true, Relaxed) {
        // Not `eprintln!`, which panics when stderr is closed.
        let _ = writeln!(
            io::stderr(),
            "webhooks-cc: could not save {}: {error}. Credentials will last only as long as this \
             process; set WHK_AGENT_FILE to keep them elsewhere.",
            path.display(),
        );
    }
}

/// A slip in an edit would otherwise look like being signed out for no reason.
fn warn_of_damage(path: &Path, line: usize) {
    static HAS_WARNED: AtomicBool = AtomicBool::new(false);
    if !HAS_WARNED.swap(true, Relaxed) {
        let _ = writeln!(
            io::stderr(),
            "webhooks-cc: {} is not JSON at line {line}, so it counts as empty. A save moves it \
             to a name that ends in .damaged; correct it, and move it back.",
            path.display(),
        );
    }
}

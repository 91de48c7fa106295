use std::time::Duration;

use sha2::{Digest, Sha256};

use super::{
    AgentCredentialStore, AgentSlot, SlotName,
    lock::{FileLock, LockWait},
    normalize_issuer,
};
use crate::{Secret, agent::AccessToken};

const SLOT_LOCK_PATIENCE: Duration = Duration::from_secs(30);

/// One slot of one server, as async code uses it.
#[derive(Clone)]
pub(crate) struct SavedSlot {
    store: AgentCredentialStore,
    issuer: String,
    pub(crate) name: SlotName,
}

impl SavedSlot {
    pub(crate) fn new(store: AgentCredentialStore, base_url: &str, name: SlotName) -> Self {
        Self { store, issuer: normalize_issuer(base_url), name }
    }

    pub(crate) fn load(&self) -> Option<AgentSlot> {
        self.store.load(&self.issuer, self.name)
    }

    /// Waits for the turn to register or exchange for this slot. Reread the slot afterwards.
    pub(crate) async fn lock(&self) -> Option<FileLock> {
        let digest = Sha256::digest(&self.issuer);
        let issuer_id = u64::from_be_bytes(*digest.first_chunk()?);
        let suffix = format!(".{issuer_id:016x}.{}.lock", self.name.as_str());
        LockWait::beside(self.store.path()?, &suffix, SLOT_LOCK_PATIENCE)?.wait().await
    }

    pub(crate) async fn save(&self, slot: AgentSlot) {
        self.write(move |to| to.store.save(&to.issuer, to.name, slot, None)).await;
    }

    pub(crate) async fn remove(&self, registration_id: &str) {
        let id = registration_id.to_owned();
        self.write(move |to| to.store.remove(&to.issuer, to.name, Some(&id))).await;
    }

    pub(crate) async fn save_token(&self, registration_id: &str, token: AccessToken) {
        let id = registration_id.to_owned();
        self.write(move |to| to.store.save_token(&to.issuer, to.name, &id, &token)).await;
    }

    /// Drops a revoked token from the slot, unless another process has replaced it already.
    pub(crate) async fn drop_token(&self, registration_id: &str, revoked: Secret) {
        let id = registration_id.to_owned();
        let without_it = |slot: AgentSlot| match slot.access_token == Some(revoked) {
            true => AgentSlot { access_token: None, access_token_expires: None, ..slot },
            false => slot,
        };
        self.write(move |to| {
            to.store.write(&to.issuer, to.name, Some(&id), |slot| slot.map(without_it))
        })
        .await;
    }

    /// Writes off the async threads. A write that has begun ends even if its caller is cancelled.
    async fn write(&self, write: impl FnOnce(&Self) -> bool + Send + 'static) {
        if self.store.path().is_some() {
            let target = self.clone();
            let _ = tokio::task::spawn_blocking(move || write(&target)).await;
        }
    }
}

use std::sync::Arc;

use arc_swap::{ArcSwap, ArcSwapOption};
use futures_util::future::BoxFuture;

use super::{AccessToken, Client};
use crate::{
    Error, Result, Secret, Timestamp,
    callback::notify,
    credentials::{AgentSlot, SavedSlot, SlotName},
    process::PerProcess,
};

/// Keeps one registration supplied with access tokens.
pub(crate) struct AgentTokens {
    steps: Client,
    saved: SavedSlot,
    registration_id: String,
    assertion: Secret,
    latest: ArcSwap<Renewal>,
    /// Why the registration is gone. Once set, nothing more is asked of the server.
    ended: ArcSwapOption<Error>,
    renewing: PerProcess<tokio::sync::Mutex<()>>,
}

/// How the last attempt to renew came out.
#[derive(Default)]
struct Renewal {
    token: Option<AccessToken>,
    failure: Option<Error>,
}

impl AgentTokens {
    pub(crate) fn new(steps: Client, name: SlotName, slot: &AgentSlot) -> Arc<Self> {
        let token = slot.usable_token(Timestamp::now());
        Arc::new(Self {
            saved: steps.settings().slot(name),
            steps,
            registration_id: slot.registration_id.clone(),
            assertion: slot.identity_assertion.clone(),
            latest: ArcSwap::from_pointee(Renewal { token, failure: None }),
            ended: ArcSwapOption::empty(),
            renewing: PerProcess::new(),
        })
    }

    /// A token to send, other than the one that the server has just `refused`.
    pub(crate) async fn token(&self, refused: Option<&Secret>) -> Result<Secret> {
        self.ensure_open()?;
        let seen = self.latest.load_full();
        let is_new = |token: &&AccessToken| Some(&token.access_token) != refused;
        if let Some(token) = seen.token.as_ref().filter(is_new)
            && token.is_fresh(Timestamp::now())
        {
            return Ok(token.access_token.clone());
        }

        let renewing = self.renewing.get();
        let turn = renewing.lock().await;
        self.ensure_open()?;
        let mut latest = self.latest.load_full();
        // Callers that queued behind a renewal share its outcome, good or bad.
        let has_answer = latest.failure.is_some() || latest.token.as_ref().filter(is_new).is_some();
        if Arc::ptr_eq(&seen, &latest) || !has_answer {
            let _lock = self.saved.lock().await;
            latest = self.renew(refused).await;
        }
        drop(turn);

        // A failed renewal does no harm while the old token has seconds left.
        let still_valid = |token: &&AccessToken| token.expires_at.0 > Timestamp::now();
        match (&latest.failure, latest.token.as_ref()) {
            (Some(failure), _) if failure.has_code("invalid_grant") => {
                self.end(failure.clone()).await;
                Err(failure.clone())
            }
            (Some(failure), token) if token.filter(is_new).filter(still_valid).is_none() => {
                Err(failure.clone())
            }
            (_, token) => Ok(token.map(|token| token.access_token.clone()).unwrap_or_default()),
        }
    }

    /// Gets a first token, for a caller that holds the slot's lock.
    pub(crate) async fn prime(&self) -> Result<()> {
        let Some(failure) = self.renew(None).await.failure.clone() else { return Ok(()) };
        if failure.has_code("invalid_grant") {
            self.end(failure.clone()).await;
        }
        Err(failure)
    }

    async fn renew(&self, refused: Option<&Secret>) -> Arc<Renewal> {
        let renewal = Arc::new(match self.adopt_or_exchange(refused).await {
            Ok(token) => Renewal { token: Some(token), failure: None },
            Err(error) => Renewal { token: self.latest.load().token.clone(), failure: Some(error) },
        });
        self.latest.store(renewal.clone());
        renewal
    }

    /// Only five tokens stay live, so one that another process has cached comes first.
    ///
    /// Boxed because the exchange goes through the HTTP path, which asks this type for tokens.
    fn adopt_or_exchange<'a>(
        &'a self,
        refused: Option<&'a Secret>,
    ) -> BoxFuture<'a, Result<AccessToken>> {
        Box::pin(async move {
            let own = self.saved.load().filter(|slot| slot.registration_id == self.registration_id);
            let cached = own.and_then(|slot| slot.usable_token(Timestamp::now()));
            if let Some(token) = cached.filter(|token| Some(&token.access_token) != refused) {
                return Ok(token);
            }
            let token = self.steps.exchange(&self.assertion).await?;
            self.saved.save_token(&self.registration_id, token.clone()).await;
            Ok(token)
        })
    }

    fn ensure_open(&self) -> Result<()> {
        self.ended.load().as_deref().cloned().map_or(Ok(()), Err)
    }

    /// Records that the registration is gone, and removes its slot.
    pub(crate) async fn end(&self, reason: Error) {
        let is_first = self.ended.swap(Some(Arc::new(reason))).is_none();
        self.saved.remove(&self.registration_id).await;
        if is_first && self.saved.name == SlotName::Claimed {
            notify(&self.steps.settings().on_revoked, || ()).await;
        }
    }

    /// Revokes the current token, if there is one. The next call exchanges again.
    pub(crate) async fn revoke(&self) -> Result<()> {
        let Some(token) = self.latest.load().token.clone() else { return Ok(()) };
        self.steps.revoke(&token.access_token).await?;
        self.latest.store(Arc::default());
        self.saved.drop_token(&self.registration_id, token.access_token).await;
        Ok(())
    }
}

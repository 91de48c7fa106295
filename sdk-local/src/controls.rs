//! What a test can do to a running server: play the person, move time and break things.

use std::time::Duration;

use webhooks_cc::{Result, Timestamp};

use crate::{
    Calls, ConnectedAgent, Fault, LocalServer, StreamProxy,
    accounts::{self, Bearer},
    agents,
    app::CLOCK_OFFSET,
    store, teams,
};

impl LocalServer {
    /// Approves the claim with this code, as the person it was requested for.
    ///
    /// That person's account is created if there is none. A code from `whk auth login` is
    /// approved as the person who runs the server.
    pub async fn approve(&self, user_code: &str) -> Result<()> {
        if accounts::is_login_code(user_code) {
            return Ok(accounts::approve_login(self.live_app()?, user_code)?);
        }
        Ok(agents::approve_code(self.live_app()?, user_code)?)
    }

    /// Declines the claim with this code, as the person it was requested for.
    pub async fn decline(&self, user_code: &str) -> Result<()> {
        Ok(agents::decline_code(self.live_app()?, user_code)?)
    }

    /// The agents that are connected to any account, newest first.
    pub fn agents(&self) -> Result<Vec<ConnectedAgent>> {
        Ok(agents::connected(self.live_app()?, None)?)
    }

    /// Disconnects an agent, as its person would. Its tokens die and its endpoints stay.
    pub fn disconnect(&self, registration_id: &str) -> Result<()> {
        Ok(agents::disconnect(self.live_app()?, None, registration_id)?)
    }

    /// The API key of the account with this address, which is created if there is none.
    pub fn api_key_for(&self, email: &str) -> Result<String> {
        Ok(accounts::issue(self.live_app()?, Bearer::ApiKey, email)?)
    }

    /// A link that signs a browser in to the account with this address, and to no other.
    pub fn person_url_for(&self, email: &str) -> Result<String> {
        Ok(accounts::person_url(self.live_app()?, email)?)
    }

    /// Makes a team that the account of [`api_key`](Self::api_key) owns, and returns its id.
    pub fn create_team(&self, name: &str) -> Result<String> {
        let app = self.live_app()?;
        let owner = accounts::find_or_create(&app.db(), self.person_email())?;
        Ok(teams::found(app, &owner, name)?.id)
    }

    /// What the server's clock shows.
    pub fn now(&self) -> Timestamp {
        self.app().clock.now()
    }

    /// Moves the server's clock forward: tokens, codes, endpoints and captures age by `duration`.
    pub fn advance_clock(&self, duration: Duration) {
        let Ok(app) = self.live_app() else { return };
        app.clock.advance(duration);
        if let Err(error) = app.db().set_setting(CLOCK_OFFSET, app.clock.offset()) {
            tracing::warn!(%error, "the advanced clock will not survive a restart");
        }
        store::sweep(app);
    }

    /// Makes the next matching calls fail. Faults apply in the order they were injected.
    pub fn inject_fault(&self, fault: Fault) -> Result<()> {
        self.app().faults.inject(fault)
    }

    /// Removes the faults that are still waiting.
    pub fn clear_faults(&self) {
        self.app().faults.clear();
    }

    /// Answers the next `count` captures at once, but stores each only `delay` after its
    /// `receivedAt` by the server's clock, so that it turns up behind newer ones.
    pub fn inject_late_commits(&self, count: u32, delay: Duration) {
        self.app().captures.disruptions.commits.set(count, delay);
    }

    /// Leaves the next `count` signature verdicts null for `delay`, by the server's clock.
    pub fn inject_late_verdicts(&self, count: u32, delay: Duration) {
        self.app().captures.disruptions.verdicts.set(count, delay);
    }

    /// Breaks the connection of every stream that is open now.
    pub fn cut_streams(&self) {
        self.app().captures.disruptions.breaks.send_modify(|breaks| breaks.cuts += 1);
    }

    /// Makes every stream that is open now go silent, without closing it. New streams work.
    pub fn stall_streams(&self) {
        self.app().captures.disruptions.breaks.send_modify(|breaks| breaks.stalls += 1);
    }

    /// Puts a proxy in front of the streams that open from now on, or takes it away.
    pub fn set_stream_proxy(&self, proxy: StreamProxy) {
        *self.app().captures.disruptions.proxy.lock() = proxy;
    }

    /// How many streams are open.
    pub fn open_streams(&self) -> usize {
        self.app().captures.feeds.subscribers()
    }

    /// How often each API route has been called.
    pub fn calls(&self) -> Calls {
        self.app().faults.calls.lock().clone()
    }
}

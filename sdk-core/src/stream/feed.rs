//! Joins the stream and paging into one sequence of captures.

use std::{collections::VecDeque, time::Duration};

use super::{
    SseFrame, SubscribeOptions, call_time,
    link::{Activity, Link},
    paging::Pager,
};
use crate::{
    Error, ErrorKind, Request, Result, Timestamp, WebhooksCC,
    requests::ListRequestsOptions,
    transport::{backoff_with_jitter, check_breadth, path_segment},
    waits::{Start, Window},
};

/// Asked for on top of a start that depends on the server's clock, which is not known yet.
const CLOCK_SLACK: Duration = Duration::from_secs(5);
/// A link that ends sooner than this has failed, whatever the server called it.
const HEALTHY_LINK: Duration = Duration::from_secs(5);

pub(crate) struct Capture {
    pub(crate) request: Request,
    /// False for a stream frame, which lacks the email, signature and detection fields.
    pub(crate) is_complete: bool,
}

pub(super) enum Event {
    Capture(Box<Capture>),
    Reconnecting {
        attempt: u32,
        delay: Duration,
        reason: String,
    },
    Reconnected,
    EndpointDeleted,
    /// The server closed the stream, and the policy allows no other.
    Closed,
}

/// How hard to hold on to the stream.
struct Policy {
    max_attempts: u32,
    backoff: Duration,
    idle_limit: Duration,
}

pub(crate) struct StreamFeed {
    client: WebhooksCC,
    slug: String,
    policy: Policy,
    /// The start, until an answer has shown the server's clock.
    unsettled_start: Option<Start>,
    window: Window,
    link: Link,
    pager: Pager,
    ready: VecDeque<Event>,
    /// Links lost since one last brought something new, or lasted.
    failures: u32,
    /// Those of them that paging did not make up for.
    attempts_spent: u32,
    was_away: bool,
    has_seen_endpoint: bool,
}

impl StreamFeed {
    /// A feed that reconnects for as long as its wait lasts.
    pub(crate) fn for_wait(
        client: &WebhooksCC,
        slug: &str,
        poll_interval: Option<Duration>,
    ) -> Result<Self> {
        let policy = Policy {
            max_attempts: u32::MAX,
            backoff: Duration::from_millis(50),
            idle_limit: Duration::from_secs(45),
        };
        Self::new(client, slug, policy, poll_interval)
    }

    pub(super) fn for_subscription(
        client: &WebhooksCC,
        slug: &str,
        options: &SubscribeOptions,
    ) -> Result<Self> {
        let idle_limit = options.idle_timeout.unwrap_or(Duration::from_secs(90));
        let policy = Policy {
            max_attempts: match options.reconnect {
                Some(false) => 0,
                _ => options.max_reconnect_attempts.unwrap_or(5),
            },
            backoff: options.reconnect_backoff.unwrap_or(Duration::from_secs(1)),
            idle_limit: if idle_limit.is_zero() { Duration::MAX } else { idle_limit },
        };
        Self::new(client, slug, policy, None)
    }

    fn new(
        client: &WebhooksCC,
        slug: &str,
        policy: Policy,
        poll_interval: Option<Duration>,
    ) -> Result<Self> {
        Ok(Self {
            client: client.clone(),
            slug: path_segment("slug", slug)?.to_owned(),
            policy,
            unsettled_start: None,
            window: Window::default(),
            link: Link::down_for(Duration::ZERO),
            pager: Pager::new(poll_interval),
            ready: VecDeque::new(),
            failures: 0,
            attempts_spent: 0,
            was_away: false,
            has_seen_endpoint: false,
        })
    }

    pub(crate) fn client(&self) -> &WebhooksCC {
        &self.client
    }

    /// Why neither the stream nor paging works just now.
    pub(crate) fn fault(&self) -> Option<&Error> {
        self.pager.fault.as_ref()
    }

    pub(crate) fn start_at(&mut self, start: Start) {
        let floor = start.floor(&self.client.api.settings.transport);
        self.unsettled_start = matches!(start, Start::ShortlyBefore(_)).then_some(start);
        self.window.set_floor(self.unsettled_start.map_or(floor, |_| floor - CLOCK_SLACK));
    }

    /// Starts after the captures that exist now, which needs no clock.
    ///
    /// A caller that could not wait for this gives the local time of its call, and captures
    /// that have arrived since then are kept.
    pub(crate) async fn start_after_existing(
        &mut self,
        called_at: Option<Timestamp>,
    ) -> Result<()> {
        let newest = |since, limit| {
            let options = ListRequestsOptions { since, limit: Some(limit), kind: None };
            self.client.requests().list(&self.slug, options)
        };
        let mut rows = newest(None, 2).await?;
        let newest_arrival = rows.first().map(|row| row.received_at).unwrap_or_default();
        let mut floor = newest_arrival;
        if let Some(call) = called_at {
            let latest_before = |moment| {
                let known = rows.iter().map(|row| row.received_at).find(|&at| at <= moment);
                known.or((rows.len() > 1).then_some(moment))
            };
            let api = &self.client.api;
            floor = floor.min(call_time::on_the_server(api, &self.slug, call, latest_before).await);
        }
        if rows.get(1).is_some_and(|row| row.received_at >= floor) {
            rows = newest(Some(floor), 1000).await?;
        }
        self.window.set_floor(floor);
        for row in rows.iter().filter(|row| row.received_at <= floor) {
            self.window.admit(row);
        }
        self.has_seen_endpoint = true;
        Ok(())
    }

    /// The next capture, for a wait. Cancelling this loses nothing.
    pub(crate) async fn next_capture(&mut self) -> Result<Capture> {
        loop {
            match self.next_event().await? {
                Event::Capture(capture) => return Ok(*capture),
                Event::EndpointDeleted => {
                    let message = format!("The endpoint {} was deleted", self.slug);
                    return Err(Error::new(ErrorKind::NotFound, message)
                        .with_status(404)
                        .with_code("endpoint_deleted")
                        .with_hint("Create a new endpoint"));
                }
                Event::Reconnecting { .. } | Event::Reconnected | Event::Closed => {}
            }
        }
    }

    /// The next thing that happens. Cancelling this loses nothing.
    pub(super) async fn next_event(&mut self) -> Result<Event> {
        if self.ready.is_empty() && std::mem::take(&mut self.was_away) {
            self.link.forgive_silence();
        }
        loop {
            if let Some(event) = self.ready.pop_front() {
                self.was_away = true;
                return Ok(event);
            }
            self.step().await?;
        }
    }

    async fn step(&mut self) -> Result<()> {
        let Self { client, slug, policy, window, link, pager, attempts_spent, .. } = self;
        let is_settled = self.unsettled_start.is_none();
        // Empty looks go on here, so that they do not interrupt a link that is being opened.
        let look = async {
            loop {
                let rows = pager.look(client, slug, window).await?;
                if pager.fault.is_none() && pager.stands_in {
                    *attempts_spent = 0;
                }
                if !rows.is_empty() || (!is_settled && pager.fault.is_none()) {
                    return Ok(rows);
                }
            }
        };
        let since = window.resume_from();
        tokio::select! {
            biased;
            activity = link.advance(&client.api, slug, since, policy.idle_limit) => {
                self.on_activity(activity)
            }
            rows = look => self.on_paged(rows),
        }
    }

    fn on_activity(&mut self, activity: Result<Activity>) -> Result<()> {
        match activity {
            Ok(Activity::Opened) if self.settle_start() => {
                self.link = Link::down_for(Duration::ZERO)
            }
            Ok(Activity::Opened) => {}
            Ok(Activity::Frames(frames)) => {
                self.pager.stand_down();
                frames.into_iter().for_each(|frame| self.on_frame(frame));
            }
            Ok(Activity::Closed) => self.reconnect(None, "the server closed the stream")?,
            Err(error) => {
                // A proxy may refuse only the stream, so paging decides whether a refusal is final.
                if self.link.age().is_none() {
                    self.pager.stand_in();
                }
                let reason = error.message().to_owned();
                self.reconnect(Some(error), &reason)?;
            }
        }
        Ok(())
    }

    fn on_frame(&mut self, frame: SseFrame) {
        match frame.event.as_str() {
            "connected" => {
                self.has_seen_endpoint = true;
                self.ready.extend((self.failures > 0).then_some(Event::Reconnected));
            }
            "request" | "comment" => {
                let request = read_capture(&frame.data).filter(|it| self.window.admit(it));
                // A link that replays old captures and then breaks would be reopened without pause.
                if request.is_some() || self.link.age() >= Some(HEALTHY_LINK) {
                    (self.failures, self.attempts_spent) = (0, 0);
                }
                self.ready.extend(request.map(|request| event_for(request, false)));
            }
            "timeout" if self.policy.max_attempts > 0 && self.link.age() >= Some(HEALTHY_LINK) => {
                self.link = Link::down_for(Duration::ZERO);
            }
            "endpoint_deleted" => {
                self.ready.push_back(Event::EndpointDeleted);
                self.link = Link::down_for(Duration::ZERO);
            }
            _ => {}
        }
    }

    fn on_paged(&mut self, rows: Result<Vec<Request>>) -> Result<()> {
        let rows = match rows {
            Err(error) if error.is_bare_404() && self.has_seen_endpoint => return Ok(()),
            Err(error) if error.kind() == ErrorKind::NotFound && self.has_seen_endpoint => {
                self.ready.push_back(Event::EndpointDeleted);
                return Ok(());
            }
            rows => rows?,
        };
        self.has_seen_endpoint = true;
        if self.settle_start() {
            return Ok(());
        }
        if !rows.is_empty() && self.link.age().is_some() {
            // Paging has just covered for it, so this costs no attempt, even when none is allowed.
            self.announce_reconnect(Duration::ZERO, "the stream stalled");
        }
        if !rows.is_empty() {
            (self.pager.stands_in, self.attempts_spent) = (true, 0);
        }
        self.ready.extend(self.window.admit_all(rows).map(|row| event_for(row, true)));
        Ok(())
    }

    /// Fixes the start by the server's clock, and says whether the last read began too late.
    fn settle_start(&mut self) -> bool {
        let Some(start) = self.unsettled_start.take() else { return false };
        let floor = start.floor(&self.client.api.settings.transport);
        let began_too_late = floor < self.window.resume_from();
        self.window.set_floor(floor);
        began_too_late
    }

    fn reconnect(&mut self, error: Option<Error>, reason: &str) -> Result<()> {
        if self.attempts_spent >= self.policy.max_attempts {
            self.link = Link::down_for(self.policy.backoff);
            self.ready.extend(error.is_none().then_some(Event::Closed));
            return error.map_or(Ok(()), Err);
        }
        self.attempts_spent += 1;
        // One lost link is ordinary, and the next is opened at once.
        let backoff = match self.failures {
            0 => Duration::ZERO,
            failures => backoff_with_jitter(self.policy.backoff, failures),
        };
        let asked_for = error.and_then(|error| error.retry_after()).unwrap_or_default();
        self.announce_reconnect(backoff.max(asked_for), reason);
        Ok(())
    }

    fn announce_reconnect(&mut self, delay: Duration, reason: &str) {
        self.failures = self.failures.saturating_add(1);
        self.link = Link::down_for(delay);
        let (attempt, reason) = (self.failures, reason.to_owned());
        self.ready.push_back(Event::Reconnecting { attempt, delay, reason });
    }
}

fn event_for(request: Request, is_complete: bool) -> Event {
    Event::Capture(Box::new(Capture { request, is_complete }))
}

/// A frame that lacks what every capture has is skipped.
fn read_capture(json: &str) -> Option<Request> {
    check_breadth(json.as_bytes()).ok()?;
    let mut request: Request = serde_json::from_str(json).ok()?;
    request.extra.shift_remove("_creationTime");
    let is_whole = !request.endpoint_id.is_empty()
        && !request.method.is_empty()
        && request.received_at > Timestamp::default();
    is_whole.then_some(request)
}

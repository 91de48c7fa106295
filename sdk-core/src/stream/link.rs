//! The connection to the stream route.

use std::time::Duration;

use http::header::CONTENT_TYPE;
use reqwest::Response;
use tokio::time::{Instant, sleep_until, timeout_at};

use super::{SseFrame, SseParser};
use crate::{
    Error, ErrorKind, Result, Timestamp,
    time::deadline_after,
    transport::{Api, Call, read_chunk},
    wire::invalid_response,
};

const EVENT_STREAM: &str = "text/event-stream";

pub(super) enum Link {
    Down { retry_at: Instant },
    Open { response: Box<Response>, parser: SseParser, opened_at: Instant, heard_at: Instant },
}

/// What happened on the link.
pub(super) enum Activity {
    Opened,
    Frames(Vec<SseFrame>),
    Closed,
}

impl Link {
    pub(super) fn down_for(pause: Duration) -> Self {
        Self::Down { retry_at: deadline_after(pause) }
    }

    /// How long it has been open, if it is.
    pub(super) fn age(&self) -> Option<Duration> {
        match self {
            Self::Down { .. } => None,
            Self::Open { opened_at, .. } => Some(opened_at.elapsed()),
        }
    }

    /// Restarts the idle timer, because time that the caller spent elsewhere is not silence.
    pub(super) fn forgive_silence(&mut self) {
        if let Self::Open { heard_at, .. } = self {
            *heard_at = Instant::now();
        }
    }

    /// Opens the link from `since` (inclusive) or reads from it. Cancelling this loses nothing.
    pub(super) async fn advance(
        &mut self,
        api: &Api,
        slug: &str,
        since: Timestamp,
        idle_limit: Duration,
    ) -> Result<Activity> {
        match self {
            Self::Down { retry_at } => {
                if *retry_at > Instant::now() {
                    sleep_until(*retry_at).await;
                }
                let response = Box::new(open(api, slug, since).await?);
                let (opened_at, parser) = (Instant::now(), SseParser::default());
                *self = Self::Open { response, parser, opened_at, heard_at: opened_at };
                Ok(Activity::Opened)
            }
            Self::Open { response, parser, heard_at, .. } => {
                let deadline = deadline_after(idle_limit.saturating_sub(heard_at.elapsed()));
                let chunk = timeout_at(deadline, read_chunk(response)).await;
                let Some(chunk) = chunk.map_err(|_| idle(idle_limit))?? else {
                    return Ok(Activity::Closed);
                };
                *heard_at = Instant::now();
                Ok(Activity::Frames(parser.push(&chunk)?))
            }
        }
    }
}

async fn open(api: &Api, slug: &str, since: Timestamp) -> Result<Response> {
    // The stream's `since` is exclusive.
    let after = (since.as_millis() - 1).max(0);
    let call = Call::get(format!("/api/stream/{slug}")).query("since", Some(after));
    let response = api.open(&call.accept(EVENT_STREAM)).await?;
    let media_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    if media_type.is_some_and(|media_type| media_type.starts_with(EVENT_STREAM)) {
        Ok(response)
    } else {
        Err(invalid_response("not an event stream"))
    }
}

fn idle(limit: Duration) -> Error {
    Error::new(ErrorKind::Timeout, format!("The stream was silent for {}ms", limit.as_millis()))
        .with_code("request_timeout")
        .with_timeout(limit)
        .with_hint("Let the subscription reconnect, or raise its idle timeout")
}

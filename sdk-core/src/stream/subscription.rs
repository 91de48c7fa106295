use std::{fmt, sync::Arc, time::Duration};

use futures_util::{Stream, stream};
use serde::{Deserialize, Serialize};
use tokio::{
    sync::{Mutex, watch},
    time::{Instant, sleep_until},
};

use super::feed::{Capture, Event, StreamFeed};
use crate::{
    Callback, Request, Result, Timestamp, Undo, WebhooksCC,
    callback::notify,
    process::lock,
    time::deadline_after,
    waits::{Records, Start},
};

/// Where a subscription starts and how it holds on.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct SubscribeOptions {
    /// The earliest arrival to deliver. Default: whatever arrives after this call.
    #[serde(deserialize_with = "crate::time::options::moment_or_ago")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::time::TimeBound>"))]
    pub since: Option<Timestamp>,
    /// Ends the subscription quietly after this long. Default: never.
    #[serde(with = "crate::time::optional_millis")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::time::Millis>"))]
    pub timeout: Option<Duration>,
    /// Whether to carry on after the stream is lost. Default: true.
    pub reconnect: Option<bool>,
    /// How many attempts in a row may fail. Default: 5.
    pub max_reconnect_attempts: Option<u32>,
    /// The pause before the second attempt, which then doubles. Default: 1 s.
    #[serde(with = "crate::time::optional_millis")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::time::Millis>"))]
    #[serde(alias = "reconnectBackoffMs")]
    pub reconnect_backoff: Option<Duration>,
    /// How long the stream may be silent before it counts as lost; 0 for ever. Default: 90 s.
    #[serde(with = "crate::time::optional_millis")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::time::Millis>"))]
    pub idle_timeout: Option<Duration>,
    /// Gets the number of each attempt to reconnect.
    #[serde(skip)]
    pub on_reconnect: Option<Callback<u32>>,
    /// The local time of the call, for a host that cannot wait for the subscription to start.
    #[doc(hidden)]
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub called_at: Option<Timestamp>,
}

/// Something that happened on a subscription.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum StreamEvent {
    /// A capture arrived.
    Request(Box<Request>),
    /// The stream was lost or stalled, and will be opened again.
    Reconnecting {
        /// Which attempt in a row this is, from 1.
        attempt: u32,
        /// The pause before it.
        delay: Duration,
        /// What went wrong.
        reason: String,
    },
    /// The stream is back, and what it missed follows.
    Reconnected,
    /// The endpoint is gone. Nothing follows.
    EndpointDeleted,
}

/// An endpoint's captures as they arrive, each once. Clones share one position.
#[derive(Clone)]
pub struct Subscription(Arc<Shared>);

struct Shared {
    /// Gone once the subscription has ended, which closes its connection.
    reader: Mutex<Option<Reader>>,
    /// Captures that were read for a caller who had been cancelled. They come next.
    given_back: Arc<std::sync::Mutex<Vec<StreamEvent>>>,
    is_closed: watch::Sender<bool>,
    deadline: Option<Instant>,
    on_reconnect: Option<Callback<u32>>,
}

struct Reader {
    feed: StreamFeed,
    records: Records,
    /// A mail whose parsed message is being fetched; kept here so that cancelling loses nothing.
    in_hand: Option<Request>,
}

impl Subscription {
    pub(crate) async fn start(
        client: &WebhooksCC,
        slug: &str,
        options: SubscribeOptions,
    ) -> Result<Self> {
        let deadline = options.timeout.map(deadline_after);
        let mut feed = StreamFeed::for_subscription(client, slug, &options)?;
        match options.since {
            Some(since) => feed.start_at(Start::At(since)),
            None => feed.start_after_existing(options.called_at).await?,
        }
        let reader = Reader { feed, records: Records::new(client.clone(), slug), in_hand: None };
        Ok(Self(Arc::new(Shared {
            reader: Mutex::new(Some(reader)),
            given_back: Arc::default(),
            is_closed: watch::Sender::new(false),
            deadline,
            on_reconnect: options.on_reconnect,
        })))
    }

    /// The next capture, or nothing once the subscription has ended. Cancelling loses nothing.
    pub async fn next(&self) -> Result<Option<Request>> {
        while let Some(event) = self.next_event().await? {
            if let StreamEvent::Request(request) = event {
                return Ok(Some(*request));
            }
        }
        Ok(None)
    }

    /// Like [`next`](Self::next), but also tells of lost connections and of the endpoint's end.
    pub async fn next_event(&self) -> Result<Option<StreamEvent>> {
        let Shared { reader: slot, given_back, is_closed, deadline, on_reconnect } = &*self.0;
        let mut closing = is_closed.subscribe();
        let mut slot = slot.lock().await;
        let Some(reader) = slot.as_mut() else { return Ok(None) };
        let next = async {
            let earlier = lock(given_back).pop();
            if earlier.is_some() { Ok(earlier) } else { reader.next_event().await }
        };
        let outcome = tokio::select! {
            biased;
            _ = closing.wait_for(|is_closed| *is_closed) => Ok(None),
            () = sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => Ok(None),
            event = next => event,
        };
        if let Ok(Some(StreamEvent::Request(request))) = &outcome {
            Undo::offer(|| {
                let (given_back, event) =
                    (given_back.clone(), StreamEvent::Request(request.clone()));
                move || lock(&given_back).push(event)
            });
        }
        if matches!(outcome, Ok(None | Some(StreamEvent::EndpointDeleted)) | Err(_)) {
            *slot = None;
        }
        drop(slot);
        if let Ok(Some(StreamEvent::Reconnecting { attempt, .. })) = &outcome {
            notify(on_reconnect, || *attempt).await;
        }
        outcome
    }

    /// Ends the subscription, and any call that is waiting on it.
    pub fn close(&self) {
        self.0.is_closed.send_replace(true);
        if let Ok(mut reader) = self.0.reader.try_lock() {
            *reader = None;
        }
    }

    /// The captures as a [`Stream`].
    pub fn into_stream(self) -> impl Stream<Item = Result<Request>> + Send {
        stream::try_unfold(self, async |this| Ok(this.next().await?.map(|request| (request, this))))
    }
}

impl Reader {
    async fn next_event(&mut self) -> Result<Option<StreamEvent>> {
        loop {
            if let Some(frame) = &self.in_hand {
                let record = self.records.fetch(frame).await?;
                return Ok(record.or(self.in_hand.take()).map(Box::new).map(StreamEvent::Request));
            }
            return Ok(Some(match self.feed.next_event().await? {
                Event::Capture(capture) => match *capture {
                    Capture { request, is_complete: false } if request.is_email() => {
                        self.in_hand = Some(request);
                        continue;
                    }
                    Capture { request, .. } => StreamEvent::Request(Box::new(request)),
                },
                Event::Reconnecting { attempt, delay, reason } => {
                    StreamEvent::Reconnecting { attempt, delay, reason }
                }
                Event::Reconnected => StreamEvent::Reconnected,
                Event::EndpointDeleted => StreamEvent::EndpointDeleted,
                Event::Closed => return Ok(None),
            }));
        }
    }
}

impl fmt::Debug for Subscription {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subscription").finish_non_exhaustive()
    }
}

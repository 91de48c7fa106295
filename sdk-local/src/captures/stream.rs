//! An endpoint's captures as server-sent events.

use std::{io, sync::Arc, time::Duration};

use axum::{
    body::Body,
    extract::{Path, State},
    http::{HeaderMap, StatusCode, header},
    response::{Html, IntoResponse, Response},
};
use rusqlite::Row;
use serde_json::{Value, json};
use tokio::sync::watch;
use webhooks_cc::Timestamp;

use super::{StreamProxy, disruptions::Breaks, lists::bad, rows::members};
use crate::{
    accounts::authenticate,
    app::{App, Shared},
    clock::MINUTE,
    endpoints::{self, Record},
    http::{Outcome, Query},
    store::Db,
};

const KEEPALIVE: Duration = Duration::from_secs(30);
const ROTATION: Duration = MINUTE.saturating_mul(30);
/// How much is read from the store in one go, and so about what a subscriber holds in memory.
const BATCH_BYTES: usize = 128 << 10;

pub(super) async fn open(
    State(app): Shared,
    Path(slug): Path<String>,
    headers: HeaderMap,
    query: Query,
) -> Outcome<Response> {
    let proxy = *app.captures.disruptions.proxy.lock();
    if proxy == StreamProxy::Refusing {
        return Ok((StatusCode::BAD_GATEWAY, Html("<h1>502 Bad Gateway</h1>")).into_response());
    }
    let caller = authenticate(&app, &headers)?;
    let account = caller.account()?.to_owned();
    let since = query.time("since", bad("Invalid since timestamp"))?;
    let (db, now) = (app.db(), app.clock.now());
    let endpoint = endpoints::visible(&app, &db, &account, &slug)?;
    let newest = "SELECT ifnull(max(seq), 0) FROM requests WHERE endpoint = ?";
    let breaks = app.captures.disruptions.breaks.subscribe();
    let at_opening = *breaks.borrow();
    let mut subscriber = Subscriber {
        app: app.clone(),
        account,
        registration: caller.registration,
        feed: app.captures.feeds.subscribe(endpoint.key),
        breaks,
        at_opening,
        is_buffered: proxy == StreamProxy::Buffering,
        // Without `since`, a capture later in this same millisecond is after the connection.
        since: since.map_or(now.as_millis() - 1, Timestamp::as_millis),
        backlog: since.map(|since| (since.as_millis(), i64::MAX)),
        last_seq: db.value(newest, [endpoint.key])?,
        next_keepalive: now + KEEPALIVE,
        rotation: now + ROTATION,
        out: Vec::new(),
        has_ended: false,
        endpoint,
    };
    let Record { slug, id, .. } = &subscriber.endpoint;
    subscriber.event("connected", &json!({ "slug": slug, "endpointId": id }));

    let chunks = futures_util::stream::try_unfold(subscriber, |mut subscriber| async {
        io::Result::Ok(subscriber.next_chunk().await?.map(|chunk| (chunk, subscriber)))
    });
    let headers = [
        (header::CONTENT_TYPE, "text/event-stream"),
        (header::CACHE_CONTROL, "no-cache, no-transform"),
    ];
    Ok((headers, Body::from_stream(chunks)).into_response())
}

struct Subscriber {
    app: Arc<App>,
    endpoint: Record,
    account: String,
    /// An agent's, whose disconnection ends the stream.
    registration: Option<String>,
    feed: watch::Receiver<()>,
    breaks: watch::Receiver<Breaks>,
    at_opening: Breaks,
    is_buffered: bool,
    /// Exclusive.
    since: i64,
    /// While the backlog is replayed in order of time, the time and `seq` last sent.
    backlog: Option<(i64, i64)>,
    /// Up to here is backlog or sent. What follows goes in order of commit, late ones included.
    last_seq: i64,
    next_keepalive: Timestamp,
    rotation: Timestamp,
    out: Vec<u8>,
    has_ended: bool,
}

impl Subscriber {
    /// Waits for something to send. An error aborts the connection.
    async fn next_chunk(&mut self) -> io::Result<Option<Vec<u8>>> {
        while !self.has_ended {
            let breaks = *self.breaks.borrow_and_update();
            if breaks.cuts != self.at_opening.cuts {
                return Err(io::ErrorKind::ConnectionAborted.into());
            }
            if self.is_buffered || breaks.stalls != self.at_opening.stalls {
                self.breaks.changed().await.map_err(io::Error::other)?;
                continue;
            }
            self.feed.mark_unchanged();
            self.gather().map_err(|_| io::Error::other("the store failed"))?;
            if !self.out.is_empty() {
                return Ok(Some(std::mem::take(&mut self.out)));
            }
            if !self.has_ended {
                self.wait().await;
            }
        }
        Ok(None)
    }

    async fn wait(&mut self) {
        let timer = self.next_keepalive.min(self.rotation);
        let timer = self.endpoint.expires_at.map_or(timer, |end| end.min(timer));
        tokio::select! {
            _ = self.feed.changed() => {}
            _ = self.breaks.changed() => {}
            () = self.app.clock.sleep_until(timer) => {}
        }
    }

    /// Writes the frames that are due.
    fn gather(&mut self) -> Outcome<()> {
        let app = self.app.clone();
        let (db, now) = (app.db(), app.clock.now());
        let endpoint = Record::by_key(&db, self.endpoint.key)?;
        let Some(endpoint) = endpoint.filter(|it| !it.has_expired(now)) else {
            self.event("endpoint_deleted", &json!({ "slug": self.endpoint.slug }));
            self.has_ended = true;
            return Ok(());
        };
        let is_connected =
            "SELECT ?1 IS NULL OR EXISTS (SELECT 1 FROM registrations WHERE id = ?1)";
        if !endpoints::is_visible(&app, &db, &endpoint, &self.account)?
            || !db.value::<bool>(is_connected, [&self.registration])?
        {
            self.has_ended = true;
            return Ok(());
        }
        self.read_backlog(&db)?;
        if self.backlog.is_none() {
            self.read_live(&db)?;
        }
        if now >= self.rotation {
            self.event("timeout", &json!({ "reason": "max_duration" }));
            self.has_ended = true;
        } else if now >= self.next_keepalive {
            self.out.extend_from_slice(b": keepalive\n\n");
            self.next_keepalive = now + KEEPALIVE;
        }
        Ok(())
    }

    fn read_backlog(&mut self, db: &Db) -> Outcome<()> {
        let Some((time, seq)) = self.backlog.take() else { return Ok(()) };
        Ok(db.each(
            "SELECT id, arrival, received_at, seq FROM requests INDEXED BY requests_by_time
             WHERE endpoint = ? AND (received_at, seq) > (?, ?) AND seq <= ?
             ORDER BY received_at, seq",
            (self.endpoint.key, time, seq, self.last_seq),
            |row| {
                self.request(row)?;
                if self.out.len() >= BATCH_BYTES {
                    self.backlog = Some((row.get(2)?, row.get(3)?));
                }
                Ok(self.backlog.is_none())
            },
        )?)
    }

    fn read_live(&mut self, db: &Db) -> Outcome<()> {
        Ok(db.each(
            "SELECT id, arrival, received_at, seq FROM requests
             WHERE endpoint = ? AND seq > ? ORDER BY seq",
            (self.endpoint.key, self.last_seq),
            |row| {
                self.last_seq = row.get(3)?;
                if row.get::<_, i64>(2)? > self.since {
                    self.request(row)?;
                }
                Ok(self.out.len() < BATCH_BYTES)
            },
        )?)
    }

    fn request(&mut self, row: &Row) -> rusqlite::Result<()> {
        let (id, time) = (row.get_ref(0)?.as_str()?, row.get::<_, i64>(2)?);
        let start = format!("event: request\ndata: {{\"_id\":\"{id}\",\"_creationTime\":{time},");
        for part in [start.as_bytes(), members(row, 1)?, b"}\n\n"] {
            self.out.extend_from_slice(part);
        }
        Ok(())
    }

    fn event(&mut self, name: &str, data: &Value) {
        self.out.extend(format!("event: {name}\ndata: {data}\n\n").bytes());
    }
}

//! Captures in the store. They are kept as the API's JSON, and reading them copies that text.

use std::ops::Range;

use rusqlite::{Row, ffi::SQLITE_CONSTRAINT_FOREIGNKEY};
use serde::Serialize;
use webhooks_cc::{Request, RequestKind, StringMap, Timestamp, email::EmailCapture};

use crate::{
    endpoints::Record,
    http::{JsonText, Outcome, Refusal},
    store::Db,
};

/// The members that a stream frame has too.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Arrival<'a> {
    endpoint_id: &'a str,
    method: &'a str,
    path: &'a str,
    headers: &'a StringMap,
    body: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    body_raw: Option<&'a str>,
    query_params: &'a StringMap,
    content_type: Option<&'a str>,
    ip: &'a str,
    size: u64,
    received_at: Timestamp,
    kind: RequestKind,
}

/// What the server works out about a capture.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Findings<'a> {
    email: Option<&'a EmailCapture>,
    signature_verified: Option<bool>,
    signature_error: Option<&'a str>,
    signing_provider: Option<&'a str>,
    detected_provider: Option<&'a str>,
    detected_event: Option<&'a str>,
}

fn findings(request: &Request) -> serde_json::Result<String> {
    serde_json::to_string(&Findings {
        email: request.email.as_deref(),
        signature_verified: request.signature_verified,
        signature_error: request.signature_error.as_deref(),
        signing_provider: request.signing_provider.as_deref(),
        detected_provider: request.detected_provider.as_deref(),
        detected_event: request.detected_event.as_deref(),
    })
}

/// A capture that is ready to store. Serializing is done before the store is locked.
pub(super) struct NewRow {
    id: String,
    received_at: Timestamp,
    kind: RequestKind,
    method: String,
    arrival: String,
    findings: String,
    raw_query: Option<String>,
}

impl NewRow {
    pub(super) fn new(request: &Request, raw_query: Option<&str>) -> Outcome<Self> {
        let kind = request.kind.unwrap_or(RequestKind::Http);
        let arrival = serde_json::to_string(&Arrival {
            endpoint_id: &request.endpoint_id,
            method: &request.method,
            path: &request.path,
            headers: &request.headers,
            body: request.text(),
            body_raw: request.body_raw.as_deref(),
            query_params: &request.query_params,
            content_type: request.content_type.as_deref(),
            ip: &request.ip,
            size: request.size,
            received_at: request.received_at,
            kind,
        })?;
        Ok(Self {
            id: request.id.clone(),
            received_at: request.received_at,
            kind,
            method: request.method.clone(),
            arrival,
            findings: findings(request)?,
            raw_query: raw_query.map(str::to_owned),
        })
    }

    /// About what it takes in the store.
    pub(super) fn size(&self) -> usize {
        self.arrival.len() + self.findings.len()
    }

    pub(super) fn insert(&self, db: &Db, endpoint: i64) -> Outcome<()> {
        let Self { id, received_at, kind, method, arrival, findings, raw_query } = self;
        let (received_at, kind) = (received_at.as_millis(), kind.as_str());
        let inserted = db.run(
            "INSERT INTO requests
                 (id, endpoint, received_at, kind, method, arrival, findings, raw_query)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (id, endpoint, received_at, kind, method, arrival, findings, raw_query),
        );
        inserted.map(drop).map_err(|error| match error.sqlite_error() {
            // The endpoint was deleted a moment ago.
            Some(cause) if cause.extended_code.get() == SQLITE_CONSTRAINT_FOREIGNKEY => not_found(),
            _ => error.into(),
        })
    }
}

pub(super) fn not_found() -> Refusal {
    Refusal::plain(404, "not_found")
}

pub(super) fn update_findings(db: &Db, request: &Request) -> Outcome<()> {
    db.run("UPDATE requests SET findings = ? WHERE id = ?", (findings(request)?, &request.id))?;
    Ok(())
}

/// A stored JSON object without its braces.
pub(super) fn members<'a>(row: &'a Row, column: usize) -> rusqlite::Result<&'a [u8]> {
    match row.get_ref(column)?.as_bytes()? {
        [b'{', members @ .., b'}'] => Ok(members),
        _ => Err(rusqlite::types::FromSqlError::InvalidType.into()),
    }
}

/// Appends the capture in a row that starts `id, arrival, findings`.
fn write_request(out: &mut Vec<u8>, row: &Row) -> rusqlite::Result<()> {
    let id = row.get_ref(0)?.as_bytes()?;
    for part in [b"{\"id\":\"", id, b"\",", members(row, 1)?, b",", members(row, 2)?, b"}"] {
        out.extend_from_slice(part);
    }
    Ok(())
}

/// A capture by its id, with the key of its endpoint.
pub(crate) fn find(db: &Db, id: &str) -> Outcome<Option<(i64, JsonText)>> {
    let sql = "SELECT id, arrival, findings, endpoint FROM requests WHERE id = lower(?)";
    Ok(db.first(sql, [id], |row| {
        let mut out = Vec::new();
        write_request(&mut out, row)?;
        Ok((row.get(3)?, JsonText(out)))
    })?)
}

/// A capture, with what only forwarding reads.
pub(crate) struct Stored {
    pub(crate) request: Request,
    pub(crate) raw_query: Option<String>,
}

pub(crate) fn load(db: &Db, id: &str) -> Outcome<Option<Stored>> {
    let Some((_, json)) = find(db, id)? else { return Ok(None) };
    let raw_query = db.value("SELECT raw_query FROM requests WHERE id = lower(?)", [id])?;
    Ok(Some(Stored { request: serde_json::from_slice(&json.0)?, raw_query }))
}

pub(super) fn is_email(db: &Db, id: &str) -> Outcome<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM requests WHERE id = lower(?) AND kind = 'email')";
    Ok(db.value(sql, [id])?)
}

/// Some of an endpoint's captures, counting from the newest.
#[derive(Default)]
pub(crate) struct Selection {
    /// Inclusive.
    pub(crate) since: Option<Timestamp>,
    pub(crate) kind: Option<RequestKind>,
    pub(crate) offset: i64,
    pub(crate) limit: i64,
}

pub(super) struct Listed {
    pub(super) has_more: bool,
    /// Where in the output the mails are.
    pub(super) mails: Vec<Range<usize>>,
}

/// Appends the selected captures as an array.
pub(super) fn write_list(
    out: &mut Vec<u8>,
    db: &Db,
    endpoint: &Record,
    &Selection { since, kind, offset, limit }: &Selection,
) -> Outcome<Listed> {
    let (mut rows, mut mails) = (0, Vec::new());
    out.push(b'[');
    // With a bare parameter as its offset, SQLite would prepare the statement anew each time.
    db.each(
        "SELECT id, arrival, findings, kind = 'email' FROM requests
         WHERE endpoint = ?1 AND received_at >= ?2 AND (?3 IS NULL OR kind = ?3)
         ORDER BY received_at DESC, seq DESC LIMIT -1 OFFSET ?4 + 0",
        (
            endpoint.key,
            since.map_or(0, Timestamp::as_millis),
            kind.map(RequestKind::as_str),
            offset,
        ),
        |row| {
            rows += 1;
            match rows {
                _ if rows > limit => return Ok(false),
                2.. => out.push(b','),
                _ => {}
            }
            let start = out.len();
            write_request(out, row)?;
            mails.extend(row.get::<_, bool>(3)?.then_some(start..out.len()));
            Ok(true)
        },
    )?;
    out.push(b']');
    Ok(Listed { has_more: rows > limit, mails })
}

pub(crate) fn list(db: &Db, endpoint: &Record, selection: &Selection) -> Outcome<JsonText> {
    let mut out = Vec::new();
    write_list(&mut out, db, endpoint, selection)?;
    Ok(JsonText(out))
}

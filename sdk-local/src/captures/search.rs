//! Searching an account's captures.

use std::{collections::HashMap, sync::Arc};

use axum::{Json, extract::State};
use regex::{Regex, RegexBuilder};
use serde_json::{Value, json};
use webhooks_cc::{RequestKind, Timestamp};

use super::lists::{bad, kind};
use crate::{
    accounts::Account,
    app::{App, Shared},
    clock::MINUTE,
    endpoints::Record,
    http::{Outcome, Query, Refusal, merged},
    limits::{Allowance, Limit},
};

const SEARCHES: Limit = Limit::new("search", 60, MINUTE.saturating_mul(10));
const COUNTS: Limit = Limit::new("count", 120, MINUTE.saturating_mul(10));
const MAX_TEXT_CHARS: usize = 2000;

struct Search {
    app: Arc<App>,
    /// The slugs of the endpoints to search, by key.
    slugs: HashMap<i64, String>,
    /// The `seq` of each capture that meets all conditions but the text, in the order asked for.
    candidates: Vec<i64>,
    text: Option<Regex>,
}

/// `%` and `_` are wildcards, as in SQL's `ILIKE`.
fn text_pattern(text: &str) -> Outcome<Regex> {
    if text.chars().count() > MAX_TEXT_CHARS {
        return Err(Refusal::plain(400, format!("q is over {MAX_TEXT_CHARS} characters")));
    }
    let pattern = regex::escape(text).replace('%', ".*").replace('_', ".");
    let regex =
        RegexBuilder::new(&pattern).case_insensitive(true).dot_matches_new_line(true).build();
    regex.map_err(Refusal::internal)
}

impl Search {
    fn new(app: Arc<App>, account: &str, query: &Query) -> Outcome<Self> {
        let given = |name: &str| query.text(name).map(str::trim).filter(|text| !text.is_empty());
        let text = given("q").map(text_pattern).transpose()?;
        let from = query.time("from", bad("invalid_from"))?.map_or(0, Timestamp::as_millis);
        let to = query.time("to", bad("invalid_to"))?.map_or(i64::MAX, Timestamp::as_millis);
        let method = given("method").filter(|&method| method != "ALL");
        let kind = kind(query)?.map(RequestKind::as_str);

        let db = app.db();
        let slugs: HashMap<i64, String> = Record::open_to(&db, account, app.clock.now())?
            .into_iter()
            .filter(|it| given("slug").is_none_or(|slug| slug.eq_ignore_ascii_case(&it.slug)))
            .map(|it| (it.key, it.slug))
            .collect();
        let mut candidates = db.all(
            "SELECT seq FROM requests
             WHERE endpoint IN (SELECT value FROM json_each(?1)) AND received_at BETWEEN ?2 AND ?3
                 AND (?4 IS NULL OR method = ?4) AND (?5 IS NULL OR kind = ?5)
             ORDER BY received_at, seq",
            (json!(Vec::from_iter(slugs.keys())).to_string(), from, to, method, kind),
            |row| row.get(0),
        )?;
        drop(db);
        if given("order") != Some("asc") {
            candidates.reverse();
        }
        Ok(Self { app, slugs, candidates, text })
    }

    /// A capture as a search result, unless it has been deleted since or lacks the text.
    /// The store is locked for one row at a time, so that a long search holds up no capture.
    fn result(&self, seq: i64) -> Outcome<Option<Value>> {
        let row: Option<(String, i64, String, String)> = self.app.db().first(
            "SELECT id, endpoint, arrival, findings -> 'email' FROM requests WHERE seq = ?",
            [seq],
            |row| row.try_into(),
        )?;
        let Some((id, endpoint, arrival, email)) = row else { return Ok(None) };
        let mut arrival: Value = serde_json::from_str(&arrival)?;
        let has_text = |text: &Regex| {
            ["path", "body"].iter().any(|part| text.is_match(arrival[part].as_str().unwrap_or("")))
                || text.is_match(&arrival["headers"].to_string())
        };
        if !self.text.as_ref().is_none_or(has_text) {
            return Ok(None);
        }
        if let Some(members) = arrival.as_object_mut() {
            members.retain(|name, value| match name.as_str() {
                "body" | "contentType" => *value != "",
                name => name != "endpointId",
            });
        }
        arrival["email"] = serde_json::from_str(&email)?;
        Ok(Some(merged(json!({ "id": id, "slug": self.slugs.get(&endpoint) }), arrival)))
    }

    fn results(&self) -> impl Iterator<Item = Outcome<Value>> {
        self.candidates.iter().filter_map(|&seq| self.result(seq).transpose())
    }
}

/// Searching can take long, so it is done off the threads that serve captures.
async fn run(
    app: Arc<App>,
    account: String,
    query: Query,
    answer: impl FnOnce(Search) -> Outcome<Value> + Send + 'static,
) -> Outcome<Json<Value>> {
    let work = move || answer(Search::new(app, &account, &query)?).map(Json);
    tokio::task::spawn_blocking(work).await.map_err(Refusal::internal)?
}

pub(super) async fn search(
    State(app): Shared,
    Account(account): Account,
    query: Query,
) -> Outcome<(Allowance, Json<Value>)> {
    let allowance = app.limit_account(&SEARCHES, &account)?;
    let limit = query.limit(50, 200, bad("invalid_limit"))? as usize;
    let offset =
        query.number("offset", (0.0, 10_000.0), bad("invalid_offset"))?.unwrap_or(0) as usize;
    let page = move |search: Search| search.results().skip(offset).take(limit).collect();
    Ok((allowance, run(app, account, query, page).await?))
}

pub(super) async fn count(
    State(app): Shared,
    Account(account): Account,
    query: Query,
) -> Outcome<(Allowance, Json<Value>)> {
    let allowance = app.limit_account(&COUNTS, &account)?;
    let total = |search: Search| {
        let count = match search.text {
            Some(_) => search.results().try_fold(0, |count, found| found.map(|_| count + 1))?,
            None => search.candidates.len(),
        };
        Ok(json!({ "count": count }))
    };
    Ok((allowance, run(app, account, query, total).await?))
}

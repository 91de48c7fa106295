use std::{collections::BTreeMap, sync::Arc};

use crate::{Error, Request, Result, wire::invalid_response};

/// What the captures that one reader holds for its caller may take.
const MAX_BYTES: usize = 512 << 20;
/// A generous guess at what a capture takes besides its body and headers.
const OVERHEAD_BYTES: usize = 2048;

/// A capture on its way to a caller.
#[derive(Clone)]
pub(super) struct Candidate {
    /// Its place in the order of arrival.
    pub(super) place: u64,
    pub(super) request: Arc<Request>,
    /// False for a stream frame, which lacks the email, signature and detection fields.
    pub(super) is_complete: bool,
}

/// The captures that have arrived on a watch and that no wait has taken.
#[derive(Default)]
pub(super) struct Backlog {
    by_place: BTreeMap<u64, Candidate>,
    next_place: u64,
    bytes: usize,
}

impl Backlog {
    pub(super) fn ensure_room(&self) -> Result<()> {
        if self.bytes < MAX_BYTES {
            return Ok(());
        }
        let message =
            format!("This watch holds {} MiB of captures that no wait took", MAX_BYTES >> 20);
        Err(Error::invalid_input(message)
            .with_code("watch_full")
            .with_hint("Take them with a wait that matches them, or start a new watch"))
    }

    pub(super) fn push(&mut self, request: Arc<Request>, is_complete: bool) {
        self.put(Candidate { place: self.next_place, request, is_complete });
        self.next_place += 1;
    }

    pub(super) fn put(&mut self, candidate: Candidate) {
        self.bytes += weight(&candidate.request);
        self.by_place.insert(candidate.place, candidate);
    }

    pub(super) fn first_from(&self, place: u64) -> Option<Candidate> {
        self.by_place.range(place..).next().map(|(_, candidate)| candidate.clone())
    }

    pub(super) fn holds(&self, place: u64) -> bool {
        self.by_place.contains_key(&place)
    }

    /// Keeps a fuller record of a capture, so that later waits need not fetch it again.
    pub(super) fn improve(&mut self, better: &Candidate) {
        if let Some(held) = self.by_place.get_mut(&better.place) {
            self.bytes = self.bytes - weight(&held.request) + weight(&better.request);
            *held = better.clone();
        }
    }

    pub(super) fn remove(&mut self, place: u64) {
        self.bytes -= self.by_place.remove(&place).map_or(0, |taken| weight(&taken.request));
    }
}

/// Counts the captures that are gathered from many answers, since a server may never run out.
#[derive(Default)]
pub(crate) struct Gathered(usize);

impl Gathered {
    pub(crate) fn add(&mut self, request: &Request) -> Result<()> {
        self.0 = self.0.saturating_add(weight(request));
        if self.0 <= MAX_BYTES {
            return Ok(());
        }
        Err(invalid_response(&format!("more than {} MiB of captures", MAX_BYTES >> 20))
            .with_code("response_too_large")
            .with_hint("Ask for fewer, with a later `since`"))
    }
}

fn weight(request: &Request) -> usize {
    let pairs = request.headers.iter().chain(&request.query_params);
    let pairs: usize = pairs.map(|(name, value)| name.len() + value.len()).sum();
    OVERHEAD_BYTES + pairs + request.text().len() + request.body_raw.as_ref().map_or(0, String::len)
}

//! One wait's pass over a watch's captures.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::time::{Instant, sleep_until};

use super::{WaitOptions, backlog::Candidate, report::Report, watch::Shared};
use crate::{Error, Request, Result, Undo, process::lock};

const CONCURRENT_FETCHES: usize = 16;
const FIRST_RECHECK: Duration = Duration::from_millis(2);
const LONGEST_RECHECK: Duration = Duration::from_secs(1);

pub(super) struct Search<'a> {
    watch: &'a Arc<Shared>,
    count: usize,
    options: WaitOptions,
    next_place: u64,
    matches: BTreeMap<u64, Candidate>,
    /// Misses that the server's verdict on their signature may yet turn into matches.
    undecided: BTreeMap<(Instant, u64), (Candidate, Duration)>,
    report: Report,
}

impl<'a> Search<'a> {
    pub(super) fn new(watch: &'a Arc<Shared>, count: usize, options: WaitOptions) -> Self {
        Self {
            watch,
            count,
            options,
            next_place: 0,
            matches: BTreeMap::new(),
            undecided: BTreeMap::new(),
            report: Report::default(),
        }
    }

    pub(super) async fn run(&mut self, deadline: Instant) -> Result<Vec<Request>> {
        let mut returns = self.watch.returns.subscribe();
        loop {
            let recheck_at = self.undecided.keys().next().map(|(due, _)| *due);
            tokio::select! {
                biased;
                _ = returns.changed() => {
                    *self = Self::new(self.watch, self.count, std::mem::take(&mut self.options));
                }
                candidate = self.watch.candidate_from(self.next_place, deadline) => {
                    self.examine(candidate?).await?;
                }
                () = sleep_until(recheck_at.unwrap_or(deadline)), if recheck_at.is_some() => {}
            }
            self.recheck_one().await?;
            if self.matches.len() >= self.count
                && let Some(requests) = self.take_matches().await?
            {
                return Ok(requests);
            }
            // A long backlog is read without ever pausing, which would starve the deadline.
            tokio::task::coop::consume_budget().await;
        }
    }

    pub(super) fn into_timeout(self, timeout: Duration, too_old_by: Option<Duration>) -> Error {
        let partial = self.matches.values().map(|found| &*found.request).collect();
        let (slug, fault) = (&self.watch.slug, self.watch.fault());
        self.report.into_timeout(slug, timeout, self.count, partial, fault, too_old_by)
    }

    async fn examine(&mut self, mut candidate: Candidate) -> Result<()> {
        self.next_place = candidate.place + 1;
        if !self.watch.is_reused {
            lock(&self.watch.backlog).remove(candidate.place);
        }
        if self.options.since.is_some_and(|since| candidate.request.received_at < since) {
            return Ok(());
        }
        self.report.arrived += 1;
        let is_choosy = self.options.matcher.is_some() || self.options.predicate.is_some();
        if self.may_read_verdict() || (is_choosy && candidate.request.is_email()) {
            candidate = self.completed(candidate).await?;
        }
        if !self.judge(&candidate).await? {
            self.recheck_later(candidate, FIRST_RECHECK).await;
        }
        Ok(())
    }

    fn may_read_verdict(&self) -> bool {
        self.options.predicate.is_some()
            || self
                .options
                .matcher
                .as_ref()
                .is_some_and(|it| it.needs_verdict() || it.has_function())
    }

    async fn judge(&mut self, candidate: &Candidate) -> Result<bool> {
        let request = &*candidate.request;
        if let Some(miss) = self.options.matcher.as_ref().and_then(|it| it.mismatch(request)) {
            self.report.note_miss(request, miss.closeness(), &miss);
            return Ok(false);
        }
        if let Some(predicate) = &self.options.predicate
            && !predicate.call(request.clone()).await?
        {
            self.report.note_miss(request, 0.0, &"the match function returned false");
            return Ok(false);
        }
        self.report.forget(&request.id);
        self.matches.insert(candidate.place, candidate.clone());
        Ok(true)
    }

    async fn recheck_later(&mut self, candidate: Candidate, pause: Duration) {
        if let Some(records) = self.watch.records.as_ref().filter(|_| self.may_read_verdict())
            && records.verdict_may_come(&candidate.request).await
        {
            self.undecided.insert((Instant::now() + pause, candidate.place), (candidate, pause));
        }
    }

    async fn recheck_one(&mut self) -> Result<()> {
        let due = self.undecided.first_entry().filter(|entry| entry.key().0 <= Instant::now());
        let Some((before, pause)) = due.map(|entry| entry.remove()) else { return Ok(()) };
        let after = self.completed(Candidate { is_complete: false, ..before.clone() }).await?;
        if after.request == before.request || !self.judge(&after).await? {
            self.recheck_later(after, (pause * 2).min(LONGEST_RECHECK)).await;
        }
        Ok(())
    }

    async fn completed(&self, candidate: Candidate) -> Result<Candidate> {
        let Some(records) = self.watch.records.as_ref().filter(|_| !candidate.is_complete) else {
            return Ok(candidate);
        };
        let record = records.fetch(&candidate.request).await?;
        let request = record.map_or(candidate.request, Arc::new);
        let completed = Candidate { place: candidate.place, request, is_complete: true };
        lock(&self.watch.backlog).improve(&completed);
        Ok(completed)
    }

    async fn complete_by_paging(&self, candidates: &mut [Candidate]) {
        let Some(records) = &self.watch.records else { return };
        let frames = candidates.iter().filter(|it| !it.is_complete);
        let mut paged = records.page_back(frames.map(|it| it.request.id.as_str()).collect()).await;
        for candidate in candidates {
            if let Some(record) = paged.remove(&candidate.request.id) {
                (candidate.request, candidate.is_complete) = (Arc::new(record), true);
            }
        }
    }

    /// Takes the matches off the watch, unless a wait beside this one took some of them first.
    async fn take_matches(&mut self) -> Result<Option<Vec<Request>>> {
        let mut oldest: Vec<_> = self.matches.values().take(self.count).cloned().collect();
        self.complete_by_paging(&mut oldest).await;
        let fetches = stream::iter(oldest).map(|found| self.completed(found));
        let found: Vec<_> = fetches.buffered(CONCURRENT_FETCHES).try_collect().await?;

        let mut backlog = lock(&self.watch.backlog);
        if self.watch.is_reused && !found.iter().all(|found| backlog.holds(found.place)) {
            self.matches.retain(|place, _| backlog.holds(*place));
            return Ok(None);
        }
        self.matches.clear();
        found.iter().for_each(|found| backlog.remove(found.place));
        drop(backlog);
        if self.watch.is_reused {
            Undo::offer(|| {
                let (watch, taken) = (Arc::downgrade(self.watch), found.clone());
                move || watch.upgrade().map_or((), |watch| watch.give_back(taken))
            });
        }
        Ok(Some(found.into_iter().map(|found| Arc::unwrap_or_clone(found.request)).collect()))
    }
}

use std::{collections::VecDeque, sync::Mutex, time::Duration};

use tokio::time::{Instant, sleep_until};

use crate::process::lock;

/// A second longer than the server's window, since a read counts there when it arrives.
const WINDOW: Duration = Duration::from_secs(61);
/// The server allows 120; the rest is left for the caller's own reads.
const MAX_READS: usize = 115;
/// Past this many, repeated polls are spaced so that the window never fills with them.
const UNSPACED_READS: usize = 45;
const SPACING: Duration = Duration::from_secs(1);

/// Keeps the polls of all of a client's waits inside the sandbox's limit of reads.
#[derive(Default)]
pub(super) struct ReadBudget(Mutex<Reads>);

#[derive(Default)]
struct Reads {
    recent: VecDeque<Instant>,
    paused_until: Option<Instant>,
}

impl Reads {
    fn record(&mut self, now: Instant) {
        if self.recent.len() == MAX_READS {
            self.recent.pop_front();
        }
        self.recent.push_back(now);
    }

    fn next_allowed(&mut self, now: Instant, is_repeat: bool) -> Option<Instant> {
        while self.recent.pop_front_if(|read| *read + WINDOW <= now).is_some() {}
        let used = self.recent.len();
        let when_full = self.recent.front().filter(|_| used >= MAX_READS).map(|at| *at + WINDOW);
        let spaced = self.recent.back().filter(|_| is_repeat && used >= UNSPACED_READS);
        when_full.max(spaced.map(|at| *at + SPACING)).max(self.paused_until)
    }
}

impl ReadBudget {
    pub(super) fn record(&self) {
        lock(&self.0).record(Instant::now());
    }

    /// Waits until a poll may go out. A wait's first look is held back only by the hard limit.
    pub(super) async fn acquire(&self, is_repeat: bool) {
        loop {
            let allowed = {
                let (mut reads, now) = (lock(&self.0), Instant::now());
                match reads.next_allowed(now, is_repeat) {
                    Some(allowed) if allowed > now => allowed,
                    _ => return reads.record(now),
                }
            };
            sleep_until(allowed).await;
        }
    }

    /// Holds every poll back, as the server's `Retry-After` asks, for one window at most.
    pub(super) fn pause(&self, pause: Duration) {
        lock(&self.0).paused_until = Some(Instant::now() + pause.min(WINDOW));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn no_minute_holds_more_than_the_limit() {
        let (budget, mut random) = (ReadBudget::default(), fastrand::Rng::with_seed(7));
        let mut reads = Vec::new();
        for _ in 0..1000 {
            budget.acquire(random.u8(..4) == 0).await;
            reads.push(Instant::now());
        }
        assert!(reads.windows(121).all(|run| run[120] - run[0] > Duration::from_secs(60)));
    }

    #[tokio::test(start_paused = true)]
    async fn steady_polling_never_stalls() {
        let budget = ReadBudget::default();
        for _ in 0..1000 {
            let asked = Instant::now();
            budget.acquire(true).await;
            assert!(asked.elapsed() <= SPACING);
        }
    }
}

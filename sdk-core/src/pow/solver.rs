//! Shares a challenge's puzzles among threads.
//!
//! The threads belong to one call: there is no pool for a fork to break, and no runtime is needed.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::thread;

use tokio::sync::mpsc;

use super::puzzle::{BATCH_SIZE, Puzzle};
use super::{Challenge, Kernel, check_challenge, is_solution};
use crate::{Error, ErrorKind, Result};

/// Finds a challenge's nonces, in order, with the fastest kernel on every core.
///
/// The work runs on threads of its own, and dropping the future stops it.
pub async fn solve(challenge: &Challenge) -> Result<Vec<String>> {
    let cores = thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    solve_with(challenge, Kernel::fastest(), cores).await
}

/// [`solve`] with a chosen kernel and at most `threads` threads.
///
/// On one thread, every kernel finds the same nonces.
pub async fn solve_with(
    challenge: &Challenge,
    kernel: Kernel,
    threads: NonZeroUsize,
) -> Result<Vec<String>> {
    check_challenge(challenge)?;
    let job = StopOnDrop(Arc::new(Job::new(challenge.clone(), kernel)));
    let expected_batches =
        ((challenge.count as usize) << challenge.difficulty).div_ceil(BATCH_SIZE);

    // Nothing is sent: the channel closes when the last thread ends, however it ends.
    let (running, mut ended) = mpsc::channel::<()>(1);
    for started in 0..threads.get().min(expected_batches) {
        let (job, running) = (Arc::clone(&job.0), running.clone());
        let spawned = thread::Builder::new().name("whk-pow".into()).spawn(move || {
            job.work();
            drop(running);
        });
        match spawned {
            Ok(_) => {}
            Err(_) if started > 0 => break,
            Err(cause) => {
                let message = format!("Could not start a thread for the proof of work: {cause}");
                return Err(Error::new(ErrorKind::Pow, message)
                    .with_hint("Raise the limit on threads or memory, or use an API key."));
            }
        }
    }
    drop(running);
    ended.recv().await;

    let nonces = job.0.puzzles.iter().map(|puzzle| puzzle.nonce.get().cloned());
    nonces.collect::<Option<_>>().ok_or_else(|| {
        Error::new(ErrorKind::Pow, "Found no solution to the proof-of-work challenge")
            .with_hint("Ask for a new challenge.")
    })
}

struct Job {
    challenge: Challenge,
    kernel: Kernel,
    puzzles: Vec<Progress>,
    next_puzzle: AtomicU32,
    stop: AtomicBool,
}

#[derive(Default)]
struct Progress {
    next_batch: AtomicU64,
    nonce: OnceLock<String>,
}

impl Job {
    fn new(challenge: Challenge, kernel: Kernel) -> Self {
        let puzzles = (0..challenge.count).map(|_| Progress::default()).collect();
        Self { challenge, kernel, puzzles, next_puzzle: 0.into(), stop: false.into() }
    }

    /// Takes puzzles that nobody has started, then helps with those still open.
    fn work(&self) {
        let count = self.challenge.count;
        let unstarted = std::iter::repeat_with(|| self.next_puzzle.fetch_add(1, Relaxed));
        for index in unstarted.take_while(|&index| index < count).chain(0..count) {
            self.search(index);
        }
    }

    fn search(&self, index: u32) {
        let Challenge { challenge, difficulty, .. } = &self.challenge;
        let progress = &self.puzzles[index as usize];
        let open = || progress.nonce.get().is_none() && !self.stop.load(Relaxed);
        if !open() {
            return;
        }
        let puzzle = Puzzle::new(challenge, index, *difficulty);
        while open() {
            let number = progress.next_batch.fetch_add(1, Relaxed);
            let Some(batch) = puzzle.batch(number) else { return };
            let Some(first) = self.kernel.search(&batch, &self.stop) else { continue };
            // Picking the lane with `sha2` also means that no kernel can return a wrong nonce.
            let mut lanes = (first..first + 16).map(|position| puzzle.nonce(number, position));
            if let Some(nonce) = lanes.find(|n| is_solution(challenge, index, n, *difficulty)) {
                progress.nonce.get_or_init(|| nonce);
            }
        }
    }
}

struct StopOnDrop(Arc<Job>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.stop.store(true, Relaxed);
    }
}

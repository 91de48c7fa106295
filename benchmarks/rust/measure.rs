//! Timing two ways of doing a job, and printing the comparison.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use anyhow::Result;
use serde_json::{Value, json};

const ROUND: Duration = Duration::from_millis(2);
const COMPARISON: Duration = Duration::from_millis(600);
const FEWEST_ROUNDS: usize = 9;

/// A row of the table, before it is measured.
pub struct Row(Value);

impl Row {
    pub fn new(name: impl AsRef<str>, beside: &str, target: f64) -> Self {
        Self(json!({ "name": name.as_ref(), "beside": beside, "target": target }))
    }

    pub fn budget(name: &str) -> Self {
        Self::new(name, "its budget", 1.0)
    }

    pub fn unit(mut self, unit: &str) -> Self {
        self.0["unit"] = unit.into();
        self
    }

    pub fn headline(mut self, label: &str) -> Self {
        self.0["headline"] = label.into();
        self
    }

    pub fn report(mut self, ours: f64, peer: f64) {
        (self.0["ours"], self.0["peer"]) = (ours.into(), peer.into());
        println!("{}", self.0);
    }

    pub async fn compare<A, B>(
        self,
        ours: impl AsyncFnMut() -> Result<A>,
        peer: impl AsyncFnMut() -> Result<B>,
    ) -> Result<()> {
        let (ours, peer) = in_turns(ours, peer).await?;
        self.report(ours, peer);
        Ok(())
    }
}

/// The seconds for one call of each: the median of short rounds, taken in turns.
pub async fn in_turns<A, B>(
    mut first: impl AsyncFnMut() -> Result<A>,
    mut second: impl AsyncFnMut() -> Result<B>,
) -> Result<(f64, f64)> {
    let (began, mut rounds) = (Instant::now(), [Vec::new(), Vec::new()]);
    while rounds[0].len() < FEWEST_ROUNDS || began.elapsed() < COMPARISON {
        rounds[0].push(round(&mut first).await?);
        rounds[1].push(round(&mut second).await?);
    }
    Ok(rounds.map(median).into())
}

async fn round<T>(job: &mut impl AsyncFnMut() -> Result<T>) -> Result<Duration> {
    let (began, mut calls) = (Instant::now(), 0);
    while began.elapsed() < ROUND {
        // In growing batches, so that reading the clock costs nothing.
        for _ in 0..calls.max(1) {
            black_box(job().await?);
            calls += 1;
        }
    }
    Ok(began.elapsed() / calls)
}

/// In seconds.
pub fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64()
}

//! The solver against one-thread solvers on Go's `crypto/sha256` and Python's `hashlib`.
//!
//! All solve the same challenge of the hosted service's size. Each counts its nonces up from zero,
//! so they tell how many hashes it needed, and luck drops out of the rate.

use std::fs;
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use webhooks_cc::pow::{self, Challenge, Kernel};

use crate::measure::Row;

const UNIT: &str = "M hashes/s";
const DEBUG_BUDGET_SECONDS: f64 = 1.5;
const DOWNSTREAM_MANIFEST: &str = r#"
[package]
name = "downstream"
edition = "2024"

[workspace]

[dependencies]
serde_json = "1"
tokio = { version = "1", features = ["macros", "rt"] }
webhooks-cc = { path = "../../sdk-core" }
"#;

struct Solved {
    seconds: f64,
    nonces: Vec<String>,
}

pub async fn run() -> Result<()> {
    let challenge = Challenge {
        challenge: format!("pow1.{}.{}", "p".repeat(151), "m".repeat(43)),
        algorithm: pow::ALGORITHM.into(),
        difficulty: 18,
        count: 32,
        expires_at: None,
    };

    let go = go_rate(&challenge, "")?;
    let go_without_sha = go_rate(&challenge, "cpu.sha=off")?;
    let hashlib =
        peer_rate(&challenge, Command::new("python3").arg("benchmarks/rust/peers/pow.py"))?;

    for kernel in Kernel::available() {
        for threads in [1, 2] {
            let ours = best_rate(&challenge, kernel, threads).await?;
            let name = format!("`{}` kernel, {threads} thread(s)", kernel.name());
            let (peer, theirs, per_thread) = match kernel.name() {
                "avx512" => ("Go, 1 thread", go, 7.5),
                "sha" => ("Go, 1 thread", go, 3.0),
                // Chosen only on processors where Go has no SHA extensions either.
                "avx2" => ("Go without SHA extensions", go_without_sha, 2.0),
                // One library's block function against another's: no room for more.
                _ => ("Go, 1 thread", go, 1.0),
            };
            let mut row = Row::new(&name, peer, per_thread * threads as f64).unit(UNIT);
            if kernel.name() == Kernel::fastest().name() && threads == 2 {
                Row::new(&name, "hashlib, 1 thread", 15.0).unit(UNIT).report(ours, hashlib);
                row = row.headline("Proof of work, 2 threads");
            }
            row.report(ours, theirs);
        }
    }

    let row = Row::budget("solving in the debug build of a user's crate");
    row.report(downstream_seconds(&challenge)?, DEBUG_BUDGET_SECONDS);
    Ok(())
}

/// A crate outside the workspace has none of its profiles and features.
fn downstream_seconds(challenge: &Challenge) -> Result<f64> {
    let folder = Path::new("target/pow-downstream");
    fs::create_dir_all(folder.join("src"))?;
    fs::write(folder.join("Cargo.toml"), DOWNSTREAM_MANIFEST)?;
    fs::copy("Cargo.lock", folder.join("Cargo.lock"))?;
    fs::copy("benchmarks/rust/peers/downstream.rs", folder.join("src/main.rs"))?;
    let mut cargo = Command::new("cargo");
    cargo.args(["run", "--quiet", "--", &serde_json::to_string(challenge)?]).current_dir(folder);
    let solved = solve_in(&mut cargo)?;
    // The time for the average number of hashes, so that luck drops out here too.
    let hashes = f64::from(challenge.count) * f64::from(challenge.difficulty).exp2();
    Ok(hashes / 1e6 / rate(challenge, &solved)?)
}

async fn best_rate(challenge: &Challenge, kernel: Kernel, threads: usize) -> Result<f64> {
    let threads = NonZeroUsize::try_from(threads)?;
    let mut best: f64 = 0.0;
    for _ in 0..3 {
        let started = Instant::now();
        let nonces = pow::solve_with(challenge, kernel, threads).await?;
        let seconds = started.elapsed().as_secs_f64();
        best = best.max(rate(challenge, &Solved { seconds, nonces })?);
    }
    Ok(best)
}

fn go_rate(challenge: &Challenge, settings: &str) -> Result<f64> {
    (0..3).try_fold(0.0, |best: f64, _| {
        let mut go = Command::new("go");
        go.args(["run", "benchmarks/rust/peers/pow.go"]).env("GODEBUG", settings);
        Ok(best.max(peer_rate(challenge, &mut go)?))
    })
}

fn peer_rate(challenge: &Challenge, peer: &mut Command) -> Result<f64> {
    peer.arg(&challenge.challenge);
    peer.args([challenge.difficulty, challenge.count].map(|number| number.to_string()));
    rate(challenge, &solve_in(peer)?)
}

fn solve_in(program: &mut Command) -> Result<Solved> {
    let output = program.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("could not start {program:?}"))?;
    ensure!(output.status.success(), "{program:?} failed ({})", output.status);
    let mut fields: Value = serde_json::from_slice(&output.stdout)?;
    let seconds = fields["seconds"].as_f64().context("no time was printed")?;
    Ok(Solved { seconds, nonces: serde_json::from_value(fields["nonces"].take())? })
}

/// Checks the nonces, and returns millions of hashes a second.
fn rate(challenge: &Challenge, solved: &Solved) -> Result<f64> {
    let mut hashes = 0.0;
    for (index, nonce) in (0..).zip(&solved.nonces) {
        ensure!(pow::is_solution(&challenge.challenge, index, nonce, challenge.difficulty));
        hashes += nonce.parse::<f64>()? + 1.0;
    }
    Ok(hashes / solved.seconds / 1e6)
}

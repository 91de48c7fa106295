//! What the benchmarks written in Rust share.

pub mod wire;

use std::{
    process::{Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result, ensure};

/// Prints one comparison for `cargo xtask bench`.
pub fn report(name: &str, ours: f64, peer: f64, unit: &str, target: f64) {
    let line = serde_json::json!({
        "name": name, "ours": ours, "peer": peer, "unit": unit, "target": target,
    });
    println!("{line}");
}

/// Runs a program, such as a peer in another language, and returns what it printed.
pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("could not start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed ({})", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// The median of some times, in milliseconds.
pub fn median_ms(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

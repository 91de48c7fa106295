//! The suites written in Rust, and the fixtures of all suites. `cargo xtask bench` runs it.

mod calls;
mod email;
mod fixtures;
mod forwarding;
mod growth;
mod heap;
mod measure;
mod pow;
mod server;
mod signatures;
mod wire;

use anyhow::{Result, bail};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    match std::env::args().nth(1).unwrap_or_default().as_str() {
        "fixtures" => fixtures::store().await,
        "email" => email::run().await,
        "forwarding" => forwarding::run().await,
        "growth" => growth::run().await,
        "pow" => pow::run().await,
        "rust" => signatures::run().await.and(calls::run().await),
        "server" => server::run().await,
        other => bail!("there is no suite {other:?}; run `cargo xtask bench`"),
    }
}

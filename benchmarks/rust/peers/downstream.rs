//! A user's program, which `pow.rs` builds as a crate of its own in the debug profile.

use std::{env, error::Error, time::Instant};

use serde_json::json;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let challenge = serde_json::from_str(&env::args().nth(1).ok_or("give a challenge as JSON")?)?;
    let started = Instant::now();
    let nonces = webhooks_cc::pow::solve(&challenge).await?;
    println!("{}", json!({"seconds": started.elapsed().as_secs_f64(), "nonces": nonces}));
    Ok(())
}

//! Rust's part in the credential file's trip.

use webhooks_cc::{Result, WebhooksCC};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    if std::env::args().any(|argument| argument == "sandbox") {
        println!("{}", WebhooksCC::sandbox().await?.registration_id());
    } else {
        println!("{}", if WebhooksCC::connected().await?.is_some() { "yes" } else { "no" });
    }
    Ok(())
}

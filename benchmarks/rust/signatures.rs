//! Verifying a Stripe signature in Rust, beside the check that one would write with `hmac`.

use std::hint::black_box;

use anyhow::{Context, Result, ensure};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use webhooks_cc::{
    SendOptions, StringMap, Timestamp, build_request,
    providers::{Webhook, verify_signature},
};

use crate::measure::Row;

const SECRET: &str = "whsec_00112233445566778899aabbccddeeff";

fn by_hand(body: &[u8], headers: &StringMap) -> Option<()> {
    let (time, signature) =
        headers.get("stripe-signature")?.strip_prefix("t=")?.split_once(",v1=")?;
    let mut mac = Hmac::<Sha256>::new_from_slice(SECRET.as_bytes()).ok()?;
    [time.as_bytes(), b".", body].iter().for_each(|part| mac.update(part));
    mac.verify_slice(&hex::decode(signature).ok()?).ok()?;
    (Timestamp::now().as_secs().abs_diff(time.parse().ok()?) <= 300).then_some(())
}

pub async fn run() -> Result<()> {
    for (kilobytes, target) in [(1, 1.0 / 1.25), (100, 1.0 / 1.05)] {
        let body = Some("x".repeat(kilobytes * 1024).into());
        let built = build_request(
            "https://shop.example/",
            &SendOptions { body, ..SendOptions::signed("stripe", SECRET) },
        )?;
        let (body, headers) = (built.body.context("no body")?, built.headers);
        let ours = async || {
            let webhook = Webhook::new(black_box(&body), &headers);
            ensure!(verify_signature("stripe", SECRET, &webhook)?);
            Ok(())
        };
        let peer = async || by_hand(black_box(&body), &headers).context("it does not verify");
        Row::new(format!("verify {kilobytes} KB"), "hmac, by hand", target)
            .compare(ours, peer)
            .await?;
    }
    Ok(())
}

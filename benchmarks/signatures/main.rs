//! Verifying a Stripe signature in Rust, beside the check that one would write with `hmac`.

use std::{hint::black_box, time::Instant};

use anyhow::{Context, Result};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use webhooks_cc::{
    SendOptions, StringMap, Timestamp, build_request,
    providers::{Webhook, verify_signature},
};

const SECRET: &str = "whsec_00112233445566778899aabbccddeeff";

fn by_hand(body: &[u8], headers: &StringMap) -> Option<()> {
    let (time, signature) =
        headers.get("stripe-signature")?.strip_prefix("t=")?.split_once(",v1=")?;
    let mut mac = Hmac::<Sha256>::new_from_slice(SECRET.as_bytes()).ok()?;
    [time.as_bytes(), b".", body].iter().for_each(|part| mac.update(part));
    mac.verify_slice(&hex::decode(signature).ok()?).ok()?;
    (Timestamp::now().as_secs().abs_diff(time.parse().ok()?) <= 300).then_some(())
}

/// Microseconds for one call.
fn time(calls: u32, verify: impl Fn() -> bool) -> f64 {
    let began = Instant::now();
    (0..calls).for_each(|_| assert!(black_box(verify())));
    began.elapsed().as_secs_f64() * 1e6 / f64::from(calls)
}

fn main() -> Result<()> {
    for (kilobytes, target) in [(1, 1.0 / 1.25), (100, 1.0 / 1.05)] {
        let body = Some("x".repeat(kilobytes as usize * 1024).into());
        let built = build_request(
            "https://shop.example/",
            &SendOptions { body, ..SendOptions::signed("stripe", SECRET) },
        )?;
        let (body, headers) = (built.body.context("no body")?, built.headers);
        let ours = || {
            verify_signature("stripe", SECRET, &Webhook::new(black_box(&body), &headers))
                == Ok(true)
        };
        let peer = || by_hand(black_box(&body), &headers).is_some();
        // Short rounds in turns, and the best of each, so that both meet the same machine.
        let rounds = (0..200).map(|_| (time(2000 / kilobytes, ours), time(2000 / kilobytes, peer)));
        let (ours, peer) = rounds
            .fold((f64::MAX, f64::MAX), |best, round| (best.0.min(round.0), best.1.min(round.1)));
        let name =
            format!("Rust: verify {kilobytes} KB, beside a check written with the hmac crate");
        benchmarks::report(&name, ours, peer, "µs", target);
    }
    Ok(())
}

//! Logic that needs no account: rules, placeholders, matchers, inspection and mail.

mod email_content;
mod email_payloads;
mod export;
mod inspect;
mod json;
mod matchers;
mod placeholders;
mod rules;

use fastrand::Rng;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use webhooks_cc::Request;

fn from<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

fn request(mut members: Value) -> Request {
    members["id"] = json!("r1");
    from(members)
}

fn with_body(body: impl ToString) -> Request {
    request(json!({ "method": "POST", "body": body.to_string() }))
}

/// Up to `most` of `pieces`, in any order.
fn soup(rng: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| pieces[rng.usize(..pieces.len())]).collect()
}

fn any_json(rng: &mut Rng, depth: usize) -> Value {
    let text = |rng: &mut Rng| soup(rng, &["a", "b", ".", "0", "\"", "\\", "\n", "é", "["], 3);
    match rng.usize(..if depth == 0 { 5 } else { 8 }) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 => rng.i64(..).into(),
        3 => (f64::from(rng.i32(..)) + 0.1).into(),
        4 => text(rng).into(),
        5 => (0..rng.usize(..4)).map(|_| any_json(rng, depth - 1)).collect(),
        _ => (0..rng.usize(..4)).map(|_| (text(rng), any_json(rng, depth - 1))).collect(),
    }
}

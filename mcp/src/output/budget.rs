//! Shortening a result so that it fits, stays valid JSON, and says what it lost.

use std::io;

use serde_json::{Map, Value, json};

/// In UTF-16 code units of the indented JSON, which is how JavaScript clients count.
pub(super) const BUDGET: usize = 32_768;
/// Strings are cut at a multiple of this, which leaves ids and URLs whole and base64 decodable.
const TEXT_STEP: usize = 128;

/// The value itself if it fits. Otherwise a list keeps its first items, and anything else has
/// its longest strings cut, and then its longest collections.
pub(crate) fn shorten(value: Value) -> Value {
    if fits(&value) {
        return value;
    }
    match value {
        Value::Array(items) => {
            let frame = json!({ "items": [], "truncated": true, "total": items.len() });
            keep_first(frame, "items", &items)
        }
        Value::Object(mut members) if members.get("requests").is_some_and(Value::is_array) => {
            let requests = members["requests"].take();
            members.insert("truncated".into(), true.into());
            keep_first(members.into(), "requests", requests.as_array().map_or(&[], Vec::as_slice))
        }
        other => cut_to_fit(&other),
    }
}

/// One item that is too large by itself comes cut: no item at all would tell the agent nothing.
fn keep_first(frame: Value, key: &str, items: &[Value]) -> Value {
    let with = |count: usize| {
        let mut page = frame.clone();
        page[key] = items[..count].into();
        page["returned"] = count.into();
        page
    };
    let mut left = UnitsLeft(BUDGET);
    let could_fit = items
        .iter()
        .take_while(|item| serde_json::to_writer_pretty(&mut left, item).is_ok())
        .count();
    largest_fitting(could_fit, with).unwrap_or_else(|| cut_to_fit(&with(items.len().min(1))))
}

fn cut_to_fit(value: &Value) -> Value {
    let marked = |most_text, most_members| {
        let mut short = cut(value, most_text, most_members);
        if let Value::Object(members) = &mut short {
            members.insert("truncated".into(), true.into());
        }
        short
    };
    largest_fitting(BUDGET / TEXT_STEP, |steps| marked(steps * TEXT_STEP, BUDGET))
        .or_else(|| largest_fitting(BUDGET / 4, |members| marked(TEXT_STEP, members)))
        .unwrap_or_else(|| json!({ "truncated": true }))
}

/// What `build` makes of the largest size from 1 to `most` that fits.
pub(super) fn largest_fitting(most: usize, build: impl Fn(usize) -> Value) -> Option<Value> {
    let sizes: Vec<usize> = (1..=most).collect();
    let size = sizes.partition_point(|&size| fits(&build(size)));
    (size > 0).then(|| build(size)).filter(fits)
}

/// A member that lost something gains `<name>Truncated`, and a string also `<name>Size` in bytes.
fn cut(value: &Value, most_text: usize, most_members: usize) -> Value {
    let cut_inner = |inner| cut(inner, most_text, most_members);
    let end_of = |text: &str| text.char_indices().nth(most_text).map(|(end, _)| end);
    match value {
        Value::String(text) => text[..end_of(text).unwrap_or(text.len())].into(),
        Value::Array(items) => items.iter().take(most_members).map(cut_inner).collect(),
        Value::Object(members) => {
            let mut kept = Map::new();
            for (name, member) in members.iter().take(most_members) {
                kept.entry(name).or_insert_with(|| cut_inner(member));
                let is_cut = match member {
                    Value::String(text) if end_of(text).is_some() => {
                        kept.insert(format!("{name}Size"), text.len().into());
                        true
                    }
                    Value::Array(items) => items.len() > most_members,
                    Value::Object(inner) => inner.len() > most_members,
                    _ => false,
                };
                if is_cut {
                    kept.insert(format!("{name}Truncated"), true.into());
                }
            }
            kept.into()
        }
        scalar => scalar.clone(),
    }
}

pub(crate) fn fits(value: &Value) -> bool {
    fits_in(value, BUDGET)
}

/// Stops at the limit, so a huge value costs little to measure.
pub(super) fn fits_in(value: &Value, units: usize) -> bool {
    serde_json::to_writer_pretty(UnitsLeft(units), value).is_ok()
}

struct UnitsLeft(usize);

impl io::Write for UnitsLeft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let units_of = |byte: &u8| match byte {
            0x80..0xC0 => 0,
            0xF0.. => 2,
            _ => 1,
        };
        let units = if bytes.is_ascii() { bytes.len() } else { bytes.iter().map(units_of).sum() };
        self.0 = self.0.checked_sub(units).ok_or(io::ErrorKind::StorageFull)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn units(value: &Value) -> usize {
        format!("{value:#}").encode_utf16().count()
    }

    fn random_value(random: &mut fastrand::Rng, depth: u32) -> Value {
        let text = |random: &mut fastrand::Rng| {
            let length = random.choice([0, 3, 3, 3, 40, 40, 900, 40_000]).unwrap();
            random.choice(["a", "é", "😀", "\"", "\u{1}"]).unwrap().repeat(length)
        };
        let width = random.choice([0, 1, 4, 12]).unwrap();
        match random.u8(..if depth == 0 { 2 } else { 6 }) {
            0 => random.i64(..).into(),
            1 => text(random).into(),
            2 | 3 => (0..width).map(|_| random_value(random, depth - 1)).collect(),
            _ => (0..width).map(|_| (text(random), random_value(random, depth - 1))).collect(),
        }
    }

    #[test]
    fn anything_fits_afterwards_and_only_what_must_is_changed() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..40 {
            let value = json!({ "id": 1, "rest": random_value(&mut random, 2) });
            let short = shorten(value.clone());
            assert!(units(&short) <= BUDGET);
            assert_eq!(short == value, units(&value) <= BUDGET);
            assert!(short == value || short["truncated"] == true);
        }
    }

    #[test]
    fn the_budget_counts_utf16_units_exactly() {
        let exact = json!({ "body": format!("a{}", "😀".repeat((BUDGET - 16) / 2 - 1) + "b") });
        assert_eq!(units(&exact), BUDGET);
        assert!(fits(&exact) && !fits_in(&exact, BUDGET - 1));
    }

    #[test]
    fn a_wide_object_keeps_its_first_members() {
        let headers: Value = (0..5000).map(|index| (format!("x-{index}"), index)).collect();
        let short = shorten(json!({ "headers": headers, "method": "POST" }));
        assert_eq!((&short["headersTruncated"], &short["method"]), (&json!(true), &json!("POST")));
        assert!(short["headers"].as_object().unwrap().len() > 1000);
    }
}

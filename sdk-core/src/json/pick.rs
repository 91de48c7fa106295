//! Reading one value of a JSON text. The rest is checked as strictly, but is not built.

use std::fmt;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::path::index;

/// Whether [`parse`](super::parse) would read the text.
pub(crate) fn is_valid(text: &str) -> bool {
    read(text, Pick(None)).is_ok()
}

/// What [`walk_path`](super::walk_path) would find in the parsed text.
pub(crate) fn pick(text: &str, keys: &[&str]) -> serde_json::Result<Option<Value>> {
    read(text, Pick(Some(keys)))
}

fn read(text: &str, pick: Pick<'_>) -> serde_json::Result<Option<Value>> {
    let mut reader = serde_json::Deserializer::from_str(text);
    let found = pick.deserialize(&mut reader)?;
    reader.end().map(|()| found)
}

/// The keys that lead on from here; nothing where the wanted value cannot be.
#[derive(Clone, Copy)]
struct Pick<'a>(Option<&'a [&'a str]>);

impl Pick<'_> {
    fn below(self, is_next: impl FnOnce(&str) -> bool) -> Self {
        let keys = self.0.and_then(<[_]>::split_first);
        Self(keys.filter(|(next, _)| is_next(next)).map(|(_, rest)| rest))
    }
}

impl<'de> DeserializeSeed<'de> for Pick<'_> {
    type Value = Option<Value>;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
        match self.0 {
            Some([]) => Value::deserialize(json).map(Some),
            _ => json.deserialize_any(self),
        }
    }
}

macro_rules! skip {
    ($($visit:ident($($value:ty)?)),*) => {$(
        fn $visit<E>(self $(, _: $value)?) -> Result<Self::Value, E> {
            Ok(None)
        }
    )*};
}

impl<'de> Visitor<'de> for Pick<'_> {
    type Value = Option<Value>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    skip!(visit_unit(), visit_bool(bool), visit_str(&str));
    skip!(visit_i64(i64), visit_u64(u64), visit_f64(f64));

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let (mut found, mut at) = (None, 0);
        while let Some(item) = items.next_element_seed(self.below(|key| index(key) == Some(at)))? {
            (found, at) = (found.or(item), at + 1);
        }
        Ok(found)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        let mut found = None;
        while let Some(below) =
            members.next_key_seed(Key(|name: &str| self.below(|it| it == name)))?
        {
            let member = members.next_value_seed(below)?;
            if below.0.is_some() {
                found = member;
            }
        }
        Ok(found)
    }
}

/// Gives an object's key to a function, without copying it.
pub(crate) struct Key<F>(pub(crate) F);

impl<'de, T, F: FnOnce(&str) -> T> DeserializeSeed<'de> for Key<F> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<T, D::Error> {
        json.deserialize_str(self)
    }
}

impl<T, F: FnOnce(&str) -> T> Visitor<'_> for Key<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E>(self, name: &str) -> Result<T, E> {
        Ok(self.0(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::{parse, walk_path};

    const KEYS: [&str; 5] = ["a", "b", "0", "01", "+1"];

    fn random_text(random: &mut fastrand::Rng, depth: u32) -> String {
        let leaves = ["1", "-0.5", "null", "true", r#""x""#, r#""\n""#, "[]", "{}"];
        let broken = ["1e999", r#""\ud800""#, "01", "[1,]"];
        let width = random.usize(1..4);
        let mut each = |key: fn(&str) -> String| {
            let member = |_| key(KEYS[random.usize(..5)]) + &random_text(random, depth - 1);
            (0..width).map(member).collect::<Vec<_>>().join(",")
        };
        match (depth, width) {
            (1.., 2) => format!("[{}]", each(|_| String::new())),
            (1.., 3) => format!("{{{}}}", each(|key| format!("\"{key}\":"))),
            _ if random.u8(..40) == 0 => random.choice(broken).unwrap().into(),
            _ => random.choice(leaves).unwrap().into(),
        }
    }

    #[test]
    fn it_agrees_with_parsing_the_whole_text() {
        let mut random = fastrand::Rng::with_seed(9);
        let deep = [127, 128].map(|depth| "[".repeat(depth) + &"]".repeat(depth));
        let texts: Vec<_> = (0..5000).map(|_| random_text(&mut random, 3)).chain(deep).collect();
        for text in texts {
            let keys: Vec<_> = (0..random.usize(..4)).map(|_| KEYS[random.usize(..5)]).collect();
            let expected = parse(&text).map(|whole| walk_path(&whole, &keys).cloned());
            assert_eq!(is_valid(&text), expected.is_some(), "{text}");
            assert_eq!(pick(&text, &keys).ok(), expected, "{keys:?} in {text}");
        }
    }
}

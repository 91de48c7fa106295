//! Everything that was seen at one place in the samples.

use std::fmt;

use indexmap::IndexMap;
use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor,
};

use super::MAX_SCHEMA_DEPTH;
use crate::json::Key;

#[derive(Default)]
pub(super) struct Shape {
    depth: usize,
    /// In how many of its parent's objects it was, and the number of the last.
    seen: usize,
    last_seen: usize,
    objects: usize,
    fields: IndexMap<String, Shape>,
    items: Option<Box<Shape>>,
    string: bool,
    integer: bool,
    fraction: bool,
    boolean: bool,
    null: bool,
}

/// One member of a union.
pub(super) enum Variant<'s> {
    Object(Vec<Property<'s>>),
    Array(&'s Shape),
    String,
    Integer,
    Number,
    Boolean,
    Null,
}

pub(super) struct Property<'s> {
    pub(super) key: &'s str,
    pub(super) shape: &'s Shape,
    pub(super) optional: bool,
}

impl Shape {
    /// Takes in a sample, which must be valid JSON.
    pub(super) fn add<'de>(&mut self, sample: impl Deserializer<'de>) {
        let _ = self.deserialize(sample);
    }

    /// The index of a field. Samples mostly agree on their order, so `likely` saves hashing.
    fn field(&mut self, key: &str, likely: usize) -> usize {
        if self.fields.get_index(likely).is_some_and(|(known, _)| known == key) {
            return likely;
        }
        let known = self.fields.get_index_of(key);
        known.unwrap_or_else(|| self.fields.insert_full(key.into(), Self::at(self.depth + 1)).0)
    }

    fn at(depth: usize) -> Self {
        Self { depth, ..Self::default() }
    }

    /// Empty when nothing is known, as for the items of an empty array.
    pub(super) fn variants(&self) -> Vec<Variant<'_>> {
        let properties = self.fields.iter().map(|(key, shape)| Property {
            key,
            shape,
            optional: shape.seen < self.objects,
        });
        let variants = [
            (self.objects > 0).then(|| Variant::Object(properties.collect())),
            self.items.as_deref().map(Variant::Array),
            self.string.then_some(Variant::String),
            (self.integer && !self.fraction).then_some(Variant::Integer),
            self.fraction.then_some(Variant::Number),
            self.boolean.then_some(Variant::Boolean),
            self.null.then_some(Variant::Null),
        ];
        variants.into_iter().flatten().collect()
    }
}

impl<'de> DeserializeSeed<'de> for &mut Shape {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        if self.depth > MAX_SCHEMA_DEPTH {
            return IgnoredAny::deserialize(json).map(drop);
        }
        json.deserialize_any(self)
    }
}

macro_rules! note {
    ($($visit:ident($($value:ty)?) => $flag:ident),*) => {$(
        fn $visit<E>(self $(, _: $value)?) -> Result<(), E> {
            self.$flag = true;
            Ok(())
        }
    )*};
}

impl<'de> Visitor<'de> for &mut Shape {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    note!(visit_unit() => null, visit_bool(bool) => boolean, visit_str(&str) => string);
    note!(visit_i64(i64) => integer, visit_u64(u64) => integer, visit_f64(f64) => fraction);

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let shape = self.items.get_or_insert_with(|| Shape::at(self.depth + 1).into());
        while items.next_element_seed(&mut **shape)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        self.objects += 1;
        let mut likely = 0;
        while let Some(index) = members.next_key_seed(Key(|key: &str| self.field(key, likely)))? {
            let field = &mut self.fields[index];
            field.seen += usize::from(field.last_seen != self.objects);
            field.last_seen = self.objects;
            members.next_value_seed(field)?;
            likely = index + 1;
        }
        Ok(())
    }
}

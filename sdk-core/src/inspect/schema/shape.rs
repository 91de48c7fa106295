//! Everything that was seen at one place in the samples.

use indexmap::IndexMap;
use serde_json::Value;

use super::MAX_SCHEMA_DEPTH;

#[derive(Default)]
pub(super) struct Shape<'a> {
    seen: usize,
    objects: usize,
    fields: IndexMap<&'a str, Shape<'a>>,
    items: Option<Box<Shape<'a>>>,
    string: bool,
    integer: bool,
    fraction: bool,
    boolean: bool,
    null: bool,
}

/// One member of a union.
pub(super) enum Variant<'s> {
    Object(Vec<Property<'s>>),
    Array(&'s Shape<'s>),
    String,
    Integer,
    Number,
    Boolean,
    Null,
}

pub(super) struct Property<'s> {
    pub(super) key: &'s str,
    pub(super) shape: &'s Shape<'s>,
    pub(super) optional: bool,
}

impl<'a> Shape<'a> {
    pub(super) fn of(samples: &'a [Value]) -> Self {
        let mut shape = Self::default();
        samples.iter().for_each(|sample| shape.add(sample, 0));
        shape
    }

    fn add(&mut self, value: &'a Value, depth: usize) {
        self.seen += 1;
        match value {
            _ if depth > MAX_SCHEMA_DEPTH => {}
            Value::Object(fields) => {
                self.objects += 1;
                for (key, field) in fields {
                    self.fields.entry(key).or_default().add(field, depth + 1);
                }
            }
            Value::Array(items) => {
                let shape = self.items.get_or_insert_default();
                items.iter().for_each(|item| shape.add(item, depth + 1));
            }
            Value::String(_) => self.string = true,
            Value::Number(number) if number.is_f64() => self.fraction = true,
            Value::Number(_) => self.integer = true,
            Value::Bool(_) => self.boolean = true,
            Value::Null => self.null = true,
        }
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

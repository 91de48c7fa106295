//! The table as data, for the generator.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, generate::SchemaSettings, json_schema};
use serde_json::Value;

use crate::{Binary, Callback, Handle, MaybeHandle, Verbatim, With, handle::Class, table::AREAS};

/// The `#[key = "value"]` lines above a row; each line of its doc comment has the key `doc`.
pub type Attributes = &'static [(&'static str, &'static str)];

/// Every class and row, with the schemas of the types that they name.
pub struct Table {
    /// The classes, in the order written.
    pub classes: Vec<ClassRow>,
    /// The operations, in the order written.
    pub rows: Vec<Row>,
    /// The definitions of the types that hosts send.
    pub inputs: SchemaGenerator,
    /// The definitions of the types that hosts receive.
    pub outputs: SchemaGenerator,
}

/// The declaration of a class.
pub struct ClassRow {
    /// The module and the name.
    pub path: &'static str,
    /// Its doc comment and its names in other languages.
    pub attributes: Attributes,
}

/// The signature of an operation.
pub struct Row {
    /// The class or module, any namespaces, and the name.
    pub path: &'static str,
    /// `fn`, `async fn`, `get` or `const`.
    pub kind: &'static str,
    /// Its doc comment and its names in other languages.
    pub attributes: Attributes,
    /// The name and schema of each parameter.
    pub parameters: Vec<(&'static str, Schema)>,
    /// The schema of the result.
    pub result: Schema,
}

impl Table {
    /// Reads the whole table.
    pub fn read() -> Self {
        let settings = SchemaSettings::draft2020_12;
        let mut table = Self {
            classes: Vec::new(),
            rows: Vec::new(),
            inputs: settings().for_deserialize().into_generator(),
            outputs: settings().for_serialize().into_generator(),
        };
        for area in AREAS {
            (area.describe)(&mut table);
        }
        table
    }

    pub(crate) fn input<T: JsonSchema>(&mut self) -> Schema {
        self.inputs.subschema_for::<T>()
    }

    pub(crate) fn output<T: JsonSchema>(&mut self) -> Schema {
        self.outputs.subschema_for::<T>()
    }
}

/// Implements `JsonSchema` for a type that has no definition of its own.
macro_rules! inline_schema {
    ([$($generics:tt)*] $type:ty, |$generator:pat_param| $schema:expr) => {
        impl<$($generics)*> JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn inline_schema() -> bool {
                true
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

inline_schema!([] Binary, |_| json_schema!({ "type": "string", "format": "base64" }));
inline_schema!([T: Class] Handle<T>, |_| json_schema!({ "x-handle": T::PATH }));
inline_schema!([T: Class] MaybeHandle<T>, |_| {
    json_schema!({ "anyOf": [{ "x-handle": T::PATH }, { "type": "null" }] })
});
inline_schema!([T: JsonSchema] Verbatim<T>, |generator| {
    json_schema!({ "x-verbatim": generator.subschema_for::<T>() })
});
inline_schema!([A: JsonSchema, R: JsonSchema] Callback<A, R>, |generator| {
    let signature = [generator.subschema_for::<A>(), generator.subschema_for::<R>()];
    json_schema!({ "type": "integer", "x-callback": signature })
});

impl<T: JsonSchema, Extra: JsonSchema> JsonSchema for With<T, Extra> {
    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn schema_id() -> Cow<'static, str> {
        std::any::type_name::<Self>().into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = T::json_schema(generator);
        for (keyword, extra) in Extra::json_schema(generator).ensure_object() {
            match (schema.ensure_object().entry(keyword).or_insert_with(|| extra.take()), extra) {
                (Value::Object(fields), Value::Object(more)) => {
                    for (name, field) in more {
                        fields.entry(name).or_insert_with(|| field.take());
                    }
                }
                (Value::Array(required), Value::Array(more)) => required.append(more),
                _ => {}
            }
        }
        schema
    }
}

//! TypeScript types and zod schemas.

use super::{
    literal,
    shape::{Property, Shape, Variant},
};

pub(super) fn declare(shape: &Shape, name: &str) -> String {
    let definition = type_of(shape, 0);
    match shape.variants().as_slice() {
        [Variant::Object(properties)] if !properties.is_empty() => {
            format!("export interface {name} {definition}\n")
        }
        _ => format!("export type {name} = {definition};\n"),
    }
}

fn type_of(shape: &Shape, depth: usize) -> String {
    let member = |variant| match variant {
        Variant::Object(properties) if properties.is_empty() => {
            "Record<string, unknown>".to_owned()
        }
        Variant::Object(properties) => block(&properties, depth, |property| {
            let mark = if property.optional { "?" } else { "" };
            format!("{}{mark}: {};", key(property.key), type_of(property.shape, depth + 1))
        }),
        Variant::Array(items) if items.variants().len() > 1 => {
            format!("({})[]", type_of(items, depth))
        }
        Variant::Array(items) => format!("{}[]", type_of(items, depth)),
        Variant::String => "string".to_owned(),
        Variant::Integer | Variant::Number => "number".to_owned(),
        Variant::Boolean => "boolean".to_owned(),
        Variant::Null => "null".to_owned(),
    };
    let members: Vec<_> = shape.variants().into_iter().map(member).collect();
    if members.is_empty() { "unknown".to_owned() } else { members.join(" | ") }
}

pub(super) fn declare_zod(shape: &Shape, name: &str) -> String {
    format!(
        "import {{ z }} from \"zod\";\n\nexport const {name}Schema = {};\n\n\
         export type {name} = z.infer<typeof {name}Schema>;\n",
        zod_of(shape, 0)
    )
}

fn zod_of(shape: &Shape, depth: usize) -> String {
    let field = |property: &Property<'_>| {
        let mark = if property.optional { ".optional()" } else { "" };
        format!("{}: {}{mark},", key(property.key), zod_of(property.shape, depth + 1))
    };
    let member = |variant| match variant {
        Variant::Object(properties) if properties.is_empty() => {
            "z.record(z.string(), z.unknown())".to_owned()
        }
        Variant::Object(properties) => format!("z.object({})", block(&properties, depth, field)),
        Variant::Array(items) => format!("z.array({})", zod_of(items, depth)),
        Variant::String => "z.string()".to_owned(),
        Variant::Integer | Variant::Number => "z.number()".to_owned(),
        Variant::Boolean => "z.boolean()".to_owned(),
        Variant::Null => "z.null()".to_owned(),
    };
    let members: Vec<_> = shape.variants().into_iter().map(member).collect();
    match members.as_slice() {
        [] => "z.unknown()".to_owned(),
        [only] => only.clone(),
        [only, null] if null == "z.null()" => format!("{only}.nullable()"),
        _ => format!("z.union([{}])", members.join(", ")),
    }
}

fn block(
    properties: &[Property<'_>],
    depth: usize,
    line: impl Fn(&Property<'_>) -> String,
) -> String {
    let indent = "  ".repeat(depth);
    let lines: String = properties.iter().map(|it| format!("{indent}  {}\n", line(it))).collect();
    format!("{{\n{lines}{indent}}}")
}

fn key(name: &str) -> String {
    let is_plain = !name.is_empty()
        && !name.starts_with(char::is_numeric)
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '$');
    match name {
        // Any other spelling would set the prototype of an object literal.
        "__proto__" => format!("[{}]", literal(name)),
        _ if is_plain => name.to_owned(),
        _ => literal(name),
    }
}

//! Models for pydantic 2, on Python 3.10 and later.

use std::collections::HashMap;

use super::{
    TAKEN_NAMES, literal, pascal_case,
    shape::{Property, Shape, Variant},
};

/// Python's keywords, the types in annotations, and the attributes of `BaseModel`.
const NOT_FIELD_NAMES: &str = "and as assert async await break class continue def del elif else \
    except finally for from global if import in is lambda nonlocal not or pass raise return try \
    while with yield bool dict float int list str construct copy from_orm json parse_file \
    parse_obj parse_raw schema schema_json update_forward_refs validate";

const MAX_CLASS_NAME_CHARS: usize = 80;

pub(super) fn declare(shape: &Shape, name: &str) -> String {
    let mut module = Module::default();
    module.names.0.extend(TAKEN_NAMES.map(|taken| (taken.to_owned(), 1)));
    let is_model = matches!(shape.variants().as_slice(), [Variant::Object(it)] if !it.is_empty());
    if is_model {
        module.annotation(shape, name);
    } else {
        module.names.claim(name.to_owned());
        let root = module.annotation(shape, name);
        module.classes.push(format!("class {name}(RootModel[{root}]):\n    pass\n"));
    }
    let classes = module.classes.join("\n\n");
    let imports =
        [("(BaseModel)", "BaseModel"), ("= Field(", "Field"), ("(RootModel[", "RootModel")];
    let used: Vec<_> = imports.iter().filter(|it| classes.contains(it.0)).map(|it| it.1).collect();
    let typing = if classes.contains("Any") { "from typing import Any\n\n" } else { "" };
    format!("{typing}from pydantic import {}\n\n\n{classes}", used.join(", "))
}

/// Names that are in use, each with the last number that was put after it.
#[derive(Default)]
struct Names(HashMap<String, usize>);

impl Names {
    fn claim(&mut self, wanted: String) -> String {
        let mut name = wanted.clone();
        while self.0.contains_key(&name) {
            let number = self.0.entry(wanted.clone()).and_modify(|it| *it += 1).or_default();
            name = format!("{wanted}{number}");
        }
        self.0.insert(name.clone(), 1);
        name
    }
}

#[derive(Default)]
struct Module {
    /// Each after the classes that it uses.
    classes: Vec<String>,
    names: Names,
}

impl Module {
    fn annotation(&mut self, shape: &Shape, name: &str) -> String {
        let member = |variant| match variant {
            Variant::Object(properties) if properties.is_empty() => "dict[str, Any]".to_owned(),
            Variant::Object(properties) => self.class(&properties, name),
            Variant::Array(items) => {
                format!("list[{}]", self.annotation(items, &format!("{name}Item")))
            }
            Variant::String => "str".to_owned(),
            Variant::Integer => "int".to_owned(),
            Variant::Number => "float".to_owned(),
            Variant::Boolean => "bool".to_owned(),
            Variant::Null => "None".to_owned(),
        };
        let members: Vec<_> = shape.variants().into_iter().map(member).collect();
        if members.is_empty() { "Any".to_owned() } else { members.join(" | ") }
    }

    fn class(&mut self, properties: &[Property<'_>], name: &str) -> String {
        let name = self.names.claim(name.to_owned());
        let mut class = format!("class {name}(BaseModel):\n");
        let mut fields = Names::default();
        for Property { key, shape, optional } in properties {
            let nested = format!("{:.MAX_CLASS_NAME_CHARS$}", name.clone() + &pascal_case(key));
            let mut annotation = self.annotation(shape, &nested);
            if *optional && annotation != "None" && !annotation.ends_with(" None") {
                annotation += " | None";
            }
            let field = fields.claim(field_name(key));
            let value = match (field == *key, optional) {
                (true, false) => String::new(),
                (true, true) => " = None".to_owned(),
                (false, false) => format!(" = Field(alias={})", literal(key)),
                (false, true) => format!(" = Field(default=None, alias={})", literal(key)),
            };
            class += &format!("    {field}: {annotation}{value}\n");
        }
        self.classes.push(class);
        name
    }
}

/// In snake_case, so that no field hides a class.
fn field_name(key: &str) -> String {
    let mut name = String::new();
    let mut after_lower = false;
    for character in key.chars() {
        if after_lower && character.is_ascii_uppercase() {
            name.push('_');
        }
        name.push(if character.is_ascii_alphanumeric() {
            character.to_ascii_lowercase()
        } else {
            '_'
        });
        after_lower = character.is_ascii_lowercase();
    }
    match name.trim_matches('_') {
        "" => "field".to_owned(),
        name if name.starts_with(char::is_numeric) || name.starts_with("model_") => {
            format!("field_{name}")
        }
        name if NOT_FIELD_NAMES.split(' ').any(|taken| taken == name) => format!("{name}_"),
        name => name.to_owned(),
    }
}

//! Evaluation of conditions.

use std::{borrow::Cow, cmp::Ordering};

use regex::Regex;

use super::{
    Condition, Logic, Subject,
    fields::find_field,
    pattern::{compile_glob, compile_re2},
    signature_state,
};
use crate::json;

/// Whether one condition holds. An unknown field, an operator that the field lacks or a pattern
/// that does not compile never holds.
pub fn evaluate_condition(condition: &Condition, subject: &Subject<'_>) -> bool {
    Compiled::new(condition).is_some_and(|compiled| compiled.holds(subject))
}

/// Conditions with their patterns compiled, to test any number of captures.
#[derive(Debug, Clone)]
pub struct Filter {
    logic: Logic,
    /// `None` stands for a condition that never holds.
    conditions: Vec<Option<Compiled>>,
}

impl Filter {
    /// Compiles `conditions`.
    pub fn new(logic: Logic, conditions: &[Condition]) -> Self {
        Self { logic, conditions: conditions.iter().map(Compiled::new).collect() }
    }

    /// Whether the capture passes. With no conditions, everything does.
    pub fn passes(&self, subject: &Subject<'_>) -> bool {
        let holds = |slot: &Option<Compiled>| slot.as_ref().is_some_and(|one| one.holds(subject));
        match self.logic {
            Logic::And => self.conditions.iter().all(holds),
            Logic::Or => self.conditions.is_empty() || self.conditions.iter().any(holds),
        }
    }
}

#[derive(Debug, Clone)]
struct Compiled {
    field: &'static str,
    name: String,
    path: Vec<String>,
    test: Test,
    negated: bool,
    ignore_case: bool,
}

#[derive(Debug, Clone)]
enum Test {
    Exists,
    Equals(String),
    Contains(String),
    StartsWith(String),
    EndsWith(String),
    Pattern(Regex),
    Number(f64, fn(Ordering) -> bool),
}

impl Compiled {
    fn new(condition: &Condition) -> Option<Self> {
        let op = condition.op.as_str();
        let field = find_field(&condition.field).filter(|field| field.ops.contains(&op))?.field;
        let ignore_case = matches!(field, "method" | "content_type" | "kind") && op != "regex";
        let value = condition.value.as_deref();
        let text = || Some(fold(value?.into(), ignore_case).into_owned());
        let number = |accepts| Some(Test::Number(json::parse_number(value?)?, accepts));
        let test = match op {
            "exists" | "not_exists" => Test::Exists,
            "eq" | "neq" => Test::Equals(text()?),
            "contains" | "not_contains" => Test::Contains(text()?),
            "starts_with" => Test::StartsWith(text()?),
            "ends_with" => Test::EndsWith(text()?),
            "matches" => Test::Pattern(compile_glob(value?).ok()?),
            "regex" => Test::Pattern(compile_re2(value?).ok()?),
            "gt" => number(Ordering::is_gt)?,
            "gte" => number(Ordering::is_ge)?,
            "lt" => number(Ordering::is_lt)?,
            _ => number(Ordering::is_le)?,
        };
        Some(Self {
            field,
            name: condition.name.clone().unwrap_or_default(),
            path: json::parse_path(condition.path.as_deref().unwrap_or_default()),
            test,
            negated: matches!(op, "neq" | "not_contains" | "not_exists"),
            ignore_case,
        })
    }

    fn holds(&self, subject: &Subject<'_>) -> bool {
        let accepts = |found| self.test.accepts(&fold(found, self.ignore_case));
        let found = match (self.field, self.name.as_str(), &subject.request.email) {
            ("email", "to", Some(email)) => email
                .recipients()
                .any(|mailbox| mailbox.address.as_deref().map(Cow::from).is_some_and(accepts)),
            _ => self.read(subject).is_some_and(accepts),
        };
        found != self.negated
    }

    fn read<'a>(&self, subject: &'a Subject<'_>) -> Option<Cow<'a, str>> {
        let (request, name) = (subject.request, self.name.as_str());
        let email = request.email.as_deref();
        Some(match self.field {
            "method" => request.method.as_str().into(),
            "path" => request.path.as_str().into(),
            "header" => request.header(name)?.into(),
            "query" => request.query_params.get(name)?.into(),
            "body" | "body_contains" => request.text().into(),
            "body_path" => {
                json::value_to_text(json::walk_path(subject.structured_body()?, &self.path)?)
            }
            "content_type" => request.declared_type()?.into(),
            "size" => request.size.to_string().into(),
            "kind" => request.kind_name().into(),
            "email" => match name {
                "subject" => email?.subject.as_ref()?.into(),
                "from" => email?.from.first()?.address.as_ref()?.into(),
                "text" => email?.text.as_ref()?.into(),
                "tag" => email?.tag.as_ref()?.into(),
                _ => return None,
            },
            "email_field" => request.email_fields.as_ref()?.get(name)?.as_ref()?.into(),
            "spam_score" => json::number_text(email?.spam_score()?).into(),
            "email_auth" => email?.auth_verdict(name)?.into(),
            _ => signature_state(request).into(),
        })
    }
}

fn fold(text: Cow<'_, str>, ignore_case: bool) -> Cow<'_, str> {
    if ignore_case { text.to_lowercase().into() } else { text }
}

impl Test {
    fn accepts(&self, found: &str) -> bool {
        match self {
            Self::Exists => true,
            Self::Equals(text) => found == text,
            Self::Contains(text) => found.contains(text),
            Self::StartsWith(text) => found.starts_with(text),
            Self::EndsWith(text) => found.ends_with(text),
            Self::Pattern(pattern) => pattern.is_match(found),
            Self::Number(bound, accepts) => {
                json::parse_number(found).and_then(|it| it.partial_cmp(bound)).is_some_and(accepts)
            }
        }
    }
}

//! Mock responses and the conditions that choose between them.

mod condition;
mod fields;
mod model;
pub(crate) mod pattern;
mod preview;
mod responder;
mod subject;
mod validate;

pub use condition::{Filter, evaluate_condition};
pub use fields::{CONDITION_FIELDS, CONDITION_OPS, ConditionField, SIGNATURE_STATES};
pub use model::*;
pub use pattern::{glob_match, glob_to_regex_source, regex_match};
pub use preview::{PreviewRequest, PreviewRule, PreviewedResponse, ResponsePreview};
pub use responder::{Answer, Responder};
pub use subject::{
    ConditionSubject, Subject, SubjectEmail, parse_structured_body, signature_state,
};
pub use validate::*;

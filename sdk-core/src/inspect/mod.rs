//! Reading, comparing, exporting and describing captures, without the network.

mod body;

pub(crate) use body::FORM_TYPE;
pub use body::{extract_json_field, parse_body, parse_form_body, parse_json_body, payload_sample};

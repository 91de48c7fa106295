//! Reading, comparing, exporting and describing captures.

mod assertion;
mod body;
mod diff;
mod export;
mod schema;

pub use assertion::{AssertRequestOptions, AssertRequestResult, ExpectedRequest, assert_request};
pub(crate) use body::FORM_TYPE;
pub use body::{extract_json_field, parse_body, parse_form_body, parse_json_body, payload_sample};
pub use diff::*;
pub use export::{ExportFormat, ExportRequestsOptions, RequestsExport, to_curl, to_har};
pub use schema::*;

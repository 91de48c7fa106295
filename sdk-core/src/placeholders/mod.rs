//! `{{ path | filter }}` in mock responses and forwarding templates.

mod context;
mod render;
mod syntax;

pub(crate) use context::partial_request_context;
pub use context::{
    EMAIL_TEMPLATE_ROOTS, EndpointLabel, REQUEST_TEMPLATE_ROOTS, RESPONSE_TEMPLATE_ROOTS,
    TemplateContext, request_template_context,
};
pub use render::{
    MAX_RENDERED_BYTES, RenderOptions, TemplateMode, render_json_template, render_template,
    response_template_mode,
};
pub(crate) use render::{Scope, shorten};
pub use syntax::{
    Placeholder, PlaceholderFilter, TemplatePart, has_placeholders, malformed_placeholders,
    parse_placeholder, parse_template, unknown_json_placeholders, unknown_placeholders,
};
pub(crate) use syntax::{Template, strings};

//! A request's headers, in the shapes that the hosts' HTTP servers give them.

use indexmap::IndexMap;
use serde::Deserialize;
use webhooks_cc::StringMap;

#[derive(Deserialize)]
pub(crate) struct RequestHeaders(IndexMap<String, Option<Values>>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "a header's value as text, or a list of them")]
enum Values {
    One(String),
    Many(Vec<String>),
}

impl RequestHeaders {
    /// One value for each name, with repeats joined as HTTP does.
    pub(crate) fn joined(headers: Option<Self>) -> StringMap {
        let join = |(name, values)| match values? {
            Values::One(value) => Some((name, value)),
            Values::Many(values) => Some((name, values.join(", "))),
        };
        headers.into_iter().flat_map(|headers| headers.0).filter_map(join).collect()
    }
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for RequestHeaders {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "RequestHeaders".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "description": "A request's headers.", "x-native": true })
    }
}

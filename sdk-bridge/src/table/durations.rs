//! Durations as users write them.

use serde_json::Value;
use webhooks_cc::time::parse_duration_ms;

use crate::row::table;

table! {
    operations {
        /// The milliseconds in a duration such as `500ms`, `30s`, `5m`, `2h` or `7d`.
        ///
        /// A bare number is milliseconds.
        #[go = "-"]
        fn "durations.parseDuration"(value: Value) -> f64 {
            parse_duration_ms(&value)
        }
    }
}

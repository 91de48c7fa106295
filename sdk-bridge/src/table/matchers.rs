//! The built-in matchers. Go and C build theirs by hand, and each language combines them itself,
//! because a combination may hold the user's functions.

use serde_json::Value;
use webhooks_cc::{self as core, EmailCriteria, Matcher};

use super::inspect::Capture;
use crate::row::table;

table! {
    operations {
        /// Matches the method, in any case.
        #[go = "-"]
        #[c = "-"]
        fn "matchers.matchMethod"(method: String) -> Matcher {
            Ok(core::match_method(method))
        }

        /// Matches a header with this name in any case and, if one is given, exactly this value.
        #[go = "-"]
        #[c = "-"]
        fn "matchers.matchHeader"(name: String, value: Option<String>) -> Matcher {
            Ok(core::match_header(name, value.as_deref()))
        }

        /// Matches a query parameter with exactly this key and, if one is given, this value.
        #[go = "-"]
        #[c = "-"]
        fn "matchers.matchQueryParam"(key: String, value: Option<String>) -> Matcher {
            Ok(core::match_query_param(key, value.as_deref()))
        }

        /// Matches the whole path against a glob with `*`, `**` and `?`.
        #[go = "-"]
        #[c = "-"]
        fn "matchers.matchPath"(pattern: String) -> Matcher {
            Ok(core::match_path(pattern))
        }

        /// Matches a string, number, boolean or null at a dotted path in the JSON body.
        ///
        /// Types are strict: 1 equals 1.0, but not "1".
        #[go = "-"]
        #[c = "-"]
        fn "matchers.matchBodyPath"(path: String, value: Value) -> Matcher {
            Ok(core::match_body_path(path, value))
        }

        /// Matches a string, number, boolean or null under one top-level key of the JSON body.
        #[go = "-"]
        #[c = "-"]
        fn "matchers.matchJsonField"(field: String, value: Value) -> Matcher {
            Ok(core::match_json_field(field, value))
        }

        /// Matches a JSON body that holds `subset`, and perhaps more keys and more array items.
        #[go = "-"]
        #[c = "-"]
        fn "matchers.matchBodySubset"(subset: Value) -> Matcher {
            Ok(core::match_body_subset(subset))
        }

        /// Matches the content type, in any case and with any parameters after it.
        #[go = "-"]
        #[c = "-"]
        fn "matchers.matchContentType"(content_type: String) -> Matcher {
            Ok(core::match_content_type(content_type))
        }

        /// Matches a capture whose signature the server found valid.
        #[go = "-"]
        #[c = "-"]
        fn "matchers.matchVerified"() -> Matcher {
            Ok(core::match_verified())
        }

        /// Matches a capture whose signature the server found invalid, but no unchecked one.
        #[go = "-"]
        #[c = "-"]
        fn "matchers.matchUnverified"() -> Matcher {
            Ok(core::match_unverified())
        }

        /// Matches a mail that meets every criterion given.
        #[go = "-"]
        #[c = "-"]
        fn "matchers.matchEmail"(options: EmailCriteria) -> Matcher {
            Ok(core::match_email(options))
        }

        /// Tells whether a capture is a mail that carries its parsed message.
        #[node = "-"]
        #[go_errors = "none"]
        fn "matchers.isEmailRequest"(request: Capture) -> bool {
            Ok(core::is_email_request(&request.0))
        }
    }
}

//! Checking and trying out response rules and filters.

use serde::Deserialize;
use serde_json::Value;
use webhooks_cc::{
    Condition, MockResponse, ResponseRule, json,
    rules::{self, ConditionSubject, ConditionUse, Filter, Logic, Subject},
};

use crate::row::table;

/// Conditions and how they combine, as in a rule or a filter.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct ConditionGroup {
    /// Whether all conditions must hold (the default) or any.
    logic: Option<Logic>,
    /// The conditions. With none, everything passes.
    conditions: Vec<Condition>,
}

/// Where conditions are to be used.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct ConditionIssuesOptions {
    /// In a `response` rule (the default), or in a destination's `filter`.
    #[serde(rename = "use")]
    usage: Option<ConditionUse>,
}

table! {
    operations {
        /// The lowest status of a mock response.
        const "rules.MOCK_RESPONSE_STATUS_MIN"() -> u16 {
            Ok(rules::MOCK_RESPONSE_STATUS_MIN)
        }

        /// The highest status of a mock response.
        const "rules.MOCK_RESPONSE_STATUS_MAX"() -> u16 {
            Ok(rules::MOCK_RESPONSE_STATUS_MAX)
        }

        /// The shortest delay of a mock response, in milliseconds.
        const "rules.MOCK_RESPONSE_DELAY_MIN"() -> u64 {
            Ok(rules::MOCK_RESPONSE_DELAY_MIN)
        }

        /// The longest delay of a mock response, in milliseconds.
        const "rules.MOCK_RESPONSE_DELAY_MAX"() -> u64 {
            Ok(rules::MOCK_RESPONSE_DELAY_MAX)
        }

        /// The most rules on one endpoint.
        const "rules.MAX_RESPONSE_RULES"() -> usize {
            Ok(rules::MAX_RESPONSE_RULES)
        }

        /// The most conditions in one rule or filter.
        #[node_also = "MAX_CONDITIONS_PER_RULE"]
        const "rules.MAX_CONDITIONS"() -> usize {
            Ok(rules::MAX_CONDITIONS)
        }

        /// The most characters in a condition's `value`.
        const "rules.MAX_CONDITION_VALUE_LEN"() -> usize {
            Ok(rules::MAX_CONDITION_VALUE_LEN)
        }

        /// The most characters in a condition's `name`.
        const "rules.MAX_CONDITION_NAME_LEN"() -> usize {
            Ok(rules::MAX_CONDITION_NAME_LEN)
        }

        /// The most characters in a condition's `path`.
        const "rules.MAX_CONDITION_PATH_LEN"() -> usize {
            Ok(rules::MAX_CONDITION_PATH_LEN)
        }

        /// The most characters in a rule's name.
        const "rules.MAX_RULE_NAME_LEN"() -> usize {
            Ok(rules::MAX_RULE_NAME_LEN)
        }

        /// The most characters in a glob or a regular expression.
        #[node_also = "MAX_GLOB_PATTERN_LEN"]
        const "rules.MAX_PATTERN_CHARS"() -> usize {
            Ok(rules::MAX_PATTERN_CHARS)
        }

        /// Every operator of a condition.
        const "rules.CONDITION_OPS"() -> &'static [&'static str] {
            Ok(rules::CONDITION_OPS)
        }

        /// The values of the `signature` field.
        const "rules.SIGNATURE_STATES"() -> &'static [&'static str] {
            Ok(rules::SIGNATURE_STATES)
        }

        /// Every field that a condition can name.
        const "rules.CONDITION_FIELDS"() -> Vec<&'static str> {
            Ok(rules::CONDITION_FIELDS.iter().map(|known| known.field).collect())
        }

        /// Refuses a mock response that the service would refuse.
        fn "rules.validateMockResponse"(response: MockResponse) -> () {
            rules::validate_mock_response(&response)
        }

        /// Refuses rules that the service would refuse, naming the first problem and where it is.
        fn "rules.validateResponseRules"(rules: Vec<ResponseRule>) -> () {
            rules::validate_response_rules(&rules)
        }

        /// Lists every problem in one condition.
        fn "rules.conditionIssues"(
            condition: Condition,
            options: ConditionIssuesOptions,
        ) -> Vec<String> {
            Ok(rules::condition_issues(&condition, options.usage.unwrap_or_default()))
        }

        /// Lists every problem in some conditions, each starting with its place in the list.
        fn "rules.conditionsIssues"(
            conditions: Vec<Condition>,
            options: ConditionIssuesOptions,
        ) -> Vec<String> {
            Ok(rules::conditions_issues(&conditions, options.usage.unwrap_or_default()))
        }

        /// Tells whether a condition holds. One that is not valid never does.
        fn "rules.evaluateCondition"(condition: Condition, subject: ConditionSubject) -> bool {
            Ok(rules::evaluate_condition(&condition, &Subject::of(&subject.into())))
        }

        /// Tells whether the conditions of a rule or a filter hold.
        fn "rules.evaluateConditions"(group: ConditionGroup, subject: ConditionSubject) -> bool {
            let filter = Filter::new(group.logic.unwrap_or_default(), &group.conditions);
            Ok(filter.passes(&Subject::of(&subject.into())))
        }

        /// Tells whether all of `text` fits a glob with `*`, `**` and `?`.
        fn "rules.globMatch"(pattern: String, text: String) -> bool {
            rules::glob_match(&pattern, &text)
        }

        /// A regular expression that means the same as a glob.
        #[go_errors = "none"]
        fn "rules.globToRegexSource"(pattern: String) -> String {
            Ok(rules::glob_to_regex_source(&pattern))
        }

        /// Tells whether an RE2 expression matches anywhere in `text`, as the `regex` op does.
        #[node_also = "nativeRegexTester"]
        fn "rules.regexMatch"(pattern: String, text: String) -> bool {
            rules::regex_match(&pattern, &text)
        }

        /// Splits a path such as `data.items[0].id` into its keys.
        #[go_errors = "none"]
        fn "rules.parsePath"(path: String) -> Vec<String> {
            Ok(json::parse_path(&path))
        }

        /// The value that `keys` lead to, or null. Digits index an array.
        fn "rules.walkPath"(value: Value, keys: Vec<String>) -> Value {
            Ok(json::walk_path(&value, keys).cloned().into())
        }

        /// The text by which conditions compare a value: a string as it is, or else compact JSON.
        fn "rules.valueToText"(value: Value) -> String {
            Ok(json::value_to_text(&value).into_owned())
        }

        /// A body as conditions and placeholders read it: JSON, or else form fields, or else null.
        fn "rules.parseStructuredBody"(body: String, content_type: Option<String>) -> Value {
            Ok(rules::parse_structured_body(&body, content_type.as_deref()).into())
        }
    }
}

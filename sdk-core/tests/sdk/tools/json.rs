use fastrand::Rng;
use serde_json::json;
use webhooks_cc::json;

use super::any_json;

#[test]
fn numbers_print_and_parse_as_in_javascript() {
    let printed = [
        (1.0, "1"),
        (-0.0, "0"),
        (0.1, "0.1"),
        (1e20, "100000000000000000000"),
        (1e21, "1e+21"),
        (-1.5e300, "-1.5e+300"),
        (1e-6, "0.000001"),
        (1e-7, "1e-7"),
        (f64::NAN, "null"),
        (f64::INFINITY, "null"),
    ];
    for (number, text) in printed {
        assert_eq!(json::number_text(number), text);
    }
    for (text, number) in [
        ("", 0.0),
        ("\u{feff} 12 ", 12.0),
        ("+.5e1", 5.0),
        ("5.", 5.0),
        ("0xFf", 255.0),
        ("0b11", 3.0),
    ] {
        assert_eq!(json::parse_number(text), Some(number), "{text}");
    }
    for text in ["inf", "NaN", "1e999", "-0x1", "0x", "1_0", "1,5", "\u{85}1", "0x+1"] {
        assert_eq!(json::parse_number(text), None, "{text}");
    }
}

#[test]
fn stringify_puts_indexes_first_and_compact_does_not() {
    let value = json::parse(r#"{"b":1.0,"10":820982911946154508,"01":"\u001f","2":[]}"#).unwrap();
    assert_eq!(json::stringify(&value), r#"{"2":[],"10":820982911946154508,"b":1,"01":"\u001f"}"#);
    assert_eq!(json::compact(&value), r#"{"b":1,"10":820982911946154508,"01":"\u001f","2":[]}"#);
}

#[test]
fn output_reads_back_as_the_same_value() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..500 {
        let value = any_json(&mut rng, 3);
        assert_eq!(json::parse(&json::stringify(&value)), Some(value));
    }
}

#[test]
fn nesting_stops_at_the_stated_depth() {
    let nested = |depth: usize| json::parse(&("[".repeat(depth) + &"]".repeat(depth)));
    assert!(nested(json::MAX_DEPTH).is_some());
    assert!(nested(json::MAX_DEPTH + 1).is_none());
    assert!(nested(500_000).is_none());
}

#[test]
fn paths_take_dots_indexes_and_quoted_keys() {
    let keys = json::parse_path(r#"a..b[0]["c.\"d"].e[x]"#);
    assert_eq!(keys, ["a", "b", "0", "c.\"d", "e[x]"]);
    let value = json!({ "a": { "b": [{ "c.\"d": { "e[x]": 7 } }] } });
    assert_eq!(json::walk_path(&value, &keys), Some(&json!(7)));
}

use fastrand::Rng;
use serde_json::{Value, json};
use webhooks_cc::placeholders::{self, RenderOptions, TemplateContext, TemplateMode, TemplatePart};

use super::{any_json, from, request, soup, with_body};

fn context() -> TemplateContext {
    let webhook = request(json!({
        "method": "POST", "headers": { "X-Id": "7" }, "receivedAt": 1500,
        "body": r#"{"s":"<é\"&'>","n":1.0,"nil":null,"blank":"","o":{"a.b":[true]}}"#,
    }));
    placeholders::request_template_context(&webhook, &from(json!({ "slug": "s" })))
}

fn render(source: &str, options: Value) -> String {
    placeholders::render_template(source, &context(), &from(options))
}

#[test]
fn paths_and_filters_give_their_values() {
    let cases = [
        ("{{ method | lower }} {{headers.X-ID}} {{receivedAt}}", "post 7 1970-01-01T00:00:01.500Z"),
        (r#"{{json.n}} {{json.o}} {{json.o["a.b"][0]}}"#, r#"1 {"a.b":[true]} true"#),
        ("[{{json.gone}}{{json.nil}}{{uuid.x}}]", "[]"),
        (
            r#"{{json.nil|default:"}}\""}}{{json.blank|default: 5}}{{json.n|default:007}}"#,
            r#"}}"51"#,
        ),
        ("{{json.gone | json}} {{method|json}}", "null \"POST\""),
        (
            "{{json.s | upper | truncate: 3}} {{method|truncate:4}} {{method|truncate:1}}",
            "<É… POST …",
        ),
        ("{{{method}}} {{uuid}} {{now}}", "{POST} u 1970-01-01T00:00:00.002Z"),
    ];
    for (source, expected) in cases {
        assert_eq!(render(source, json!({ "uuid": "u", "now": 2 })), expected);
    }
    for kept in [
        "{{nope}}",
        "{{.method}}",
        "{{[0]}}",
        "{{method|odd}}",
        "{{method|truncate:0}}",
        "{{a b}}",
        "{{method",
    ] {
        assert_eq!(render(kept, json!({})), kept);
    }
    let twice = render("{{uuid}}{{uuid}}", json!({}));
    assert_eq!(twice[..36], twice[36..]);
}

#[test]
fn each_mode_escapes_for_its_own_language() {
    let source = "{{json.s}}|{{json.nil}}|{{json.gone}}|{{json.s|json}}";
    assert_eq!(render(source, json!({ "mode": "json" })), r#"<é\"&'>|null||"<é\"&'>""#);
    assert_eq!(render("{{json.s}}", json!({ "mode": "html" })), "&lt;é&quot;&amp;&#39;&gt;");
    let mode = |body, headers| placeholders::response_template_mode(body, &from(headers));
    assert_eq!(mode(" [1]", json!({})), TemplateMode::Json);
    assert_eq!(mode("{}", json!({ "Content-Type": "text/XML" })), TemplateMode::Html);
    assert_eq!(mode("{}", json!({ "content-type": "text/plain" })), TemplateMode::Text);
}

#[test]
fn any_value_survives_a_json_response() {
    let mut rng = Rng::with_seed(3);
    let options = RenderOptions { mode: Some(TemplateMode::Json), ..Default::default() };
    for _ in 0..300 {
        let value = any_json(&mut rng, 2);
        let webhook = with_body(json!({ "v": value }));
        let context = placeholders::request_template_context(&webhook, &Default::default());
        let text =
            placeholders::render_template(r#"[{{json.v|json}}, "{{body}}"]"#, &context, &options);
        assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), json!([value, webhook.text()]));
    }
}

#[test]
fn parsing_loses_no_text() {
    let pieces =
        ["{{", "}}", "{", "id", ".", "|", "json", "default:", "\"", "\\", "[", "0", "]", " ", "é"];
    let mut rng = Rng::with_seed(4);
    for _ in 0..3000 {
        let source = soup(&mut rng, &pieces, 12);
        let parts = placeholders::parse_template(&source).into_iter().map(|part| match part {
            TemplatePart::Text(text) => text,
            TemplatePart::Placeholder(found) => found.raw,
        });
        assert_eq!(parts.collect::<String>(), source);
    }
}

#[test]
fn json_templates_keep_types_and_keys() {
    let template =
        json!({ "{{id}}": ["{{json.o}}", "{{json.gone}}", "n={{json.n}}", "{{nope}}", 1] });
    let rendered = placeholders::render_json_template(&template, &context(), &Default::default());
    assert_eq!(
        rendered.unwrap(),
        json!({ "{{id}}": [{ "a.b": [true] }, null, "n=1", "{{nope}}", 1] })
    );
    assert_eq!(placeholders::unknown_json_placeholders(&template, &["json"]), ["{{nope}}"]);
}

#[test]
fn results_stay_within_their_limit() {
    assert_eq!(render("{{json.s}}", json!({ "maxBytes": 2 })), "<");
    let doubling = format!("{{{{json.s{}}}}}", "|json".repeat(25));
    assert_eq!(render(&doubling, json!({})).len(), placeholders::MAX_RENDERED_BYTES);
    let options = from(json!({ "maxBytes": 100 }));
    let error =
        placeholders::render_json_template(&json!(vec!["{{body}}"; 3]), &context(), &options);
    assert!(error.unwrap_err().has_code("template_too_large"));
}

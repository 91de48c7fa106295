use serde_json::{Value, json};
use webhooks_cc::{
    Request, SendOptions, build_request, inspect, json,
    placeholders::{self, RenderOptions, TemplateMode, TemplatePart},
};

pub fn seeds() -> Vec<String> {
    super::owned(&[
        "{{json.a[0][\"b.c\"] | default: \"x\\\"\" | upper | truncate: 3}} {{{body|json}}}\0{\"a\":[{\"b.c\":\"é\"}]}\0a[0][\"b.c\"]",
        "{{headers.X-Id|lower}}{{now}}{{json|default:7}}\0[1e21,-0.0,\"\\ud83d\\ude0a\"]\0data.object.amount",
        "{{query.a}}\0a=1&b[]=2\0data.items[2].id",
    ])
}

/// Parsing loses no text, results keep to their limit, and a value cannot break out of JSON.
pub fn run(input: &[u8]) {
    let [template, body, path] = super::fields(input);
    let parts = placeholders::parse_template(&template).into_iter().map(|part| match part {
        TemplatePart::Text(text) => text,
        TemplatePart::Placeholder(found) => {
            assert_eq!(placeholders::parse_placeholder(&found.raw).as_ref(), Some(&found));
            found.raw
        }
    });
    assert_eq!(parts.collect::<String>(), template);

    let request = Request { body: Some(body.clone()), ..Request::default() };
    let context = placeholders::request_template_context(&request, &Default::default());
    let options =
        |mode, most| RenderOptions { mode: Some(mode), max_bytes: most, ..Default::default() };
    // Each `json` doubles a text, and long ones only slow the search.
    if template.matches("json").count() < 9 {
        for mode in [TemplateMode::Text, TemplateMode::Json, TemplateMode::Html] {
            let text = placeholders::render_template(&template, &context, &options(mode, Some(99)));
            assert!(text.len() <= 99);
        }
        let _ =
            placeholders::render_json_template(&json!([template]), &context, &Default::default());
    }
    let quoted =
        placeholders::render_template("\"{{body}}\"", &context, &options(TemplateMode::Json, None));
    assert_eq!(serde_json::from_str::<Value>(&quoted).unwrap(), body);

    assert!(json::parse_path(&path).concat().len() <= path.len());
    inspect::extract_json_field(&request, &path);
    if !path.is_empty() {
        let overrides = [(path, json!(1))].into_iter().collect();
        let options = SendOptions { overrides, ..SendOptions::signed("discord", "secret") };
        let _ = build_request("https://shop.example", &options);
    }
}

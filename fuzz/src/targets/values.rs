use webhooks_cc::{
    Body, IsoTime, Request, Timestamp, email,
    inspect::{self, PAYLOAD_SCHEMA_FORMATS, PayloadSchemaOptions},
    json, parse_duration, rules,
    time::TimeBound,
};

pub fn seeds() -> Vec<String> {
    super::owned(&[
        "1.5 h\0{\"a\":[1,2.5e300,{\"class\":null}],\"é-1\":\"x\"}\0{\"a\":[true]}",
        "2027-03-01T08:00:00.123+01:00\0[[],{}]\0a=1",
        "/a/**/b*\0/a/x/y/bc\x000x1F",
        "slug+tag@mailhooks.cc\0 12e-7 \0",
    ])
}

/// Times and numbers read back as written, and a capture equals itself.
pub fn run(input: &[u8]) {
    let [word, left, right] = super::fields(input);
    let _ = (parse_duration(&word), email::parse_capture_address(&word, "mailhooks.cc"));
    let _ = word.parse::<TimeBound>().map(|bound| bound.resolve(Timestamp::default()));
    if let Some(time) = word.parse::<IsoTime>().ok().filter(|_| word.starts_with(['1', '2'])) {
        assert_eq!(time.to_string().parse(), Ok(time));
    }
    if let Some(number) = json::parse_number(&left).filter(|number| number.is_finite()) {
        assert_eq!(json::number_text(number).parse(), Ok(number));
    }
    // Compiling a pattern takes most of the time, so only some inputs do.
    if word.starts_with('/') && word.len() < 40 {
        rules::glob_match(&word, &left).unwrap();
    }

    let _ = Body::parse_json(&left);
    let samples: Vec<_> = [&left, &right].into_iter().filter_map(|it| json::parse(it)).collect();
    for sample in &samples {
        assert!(json::parse(&json::stringify(sample)).is_some());
    }
    for format in PAYLOAD_SCHEMA_FORMATS {
        let options = PayloadSchemaOptions { format: Some(format), name: Some(word.clone()) };
        let _ = inspect::generate_payload_schema(&samples, &options);
    }
    let capture = |body| Request {
        method: "POST".into(),
        path: word.clone(),
        body: Some(body),
        ..Request::default()
    };
    let (left, right) = (capture(left), capture(right));
    assert!(inspect::diff_requests(&left, &left, &Default::default()).matches);
    inspect::diff_requests(&left, &right, &Default::default());
    let _ = inspect::to_curl(&left, "https://shop.example/w/a");
    let _ = inspect::to_har(&[right], "https://shop.example/w/a");
}

use webhooks_cc::{Request, stream::SseParser};

pub fn seeds() -> Vec<String> {
    super::owned(&[
        "\u{feff}event: connected\r\ndata: é\r\ndata:two\r\n\r\n:ping\n\nid: 1\n\ndata\r\r",
        "event: request\ndata: {\"_id\":\"a\",\"endpointId\":\"e\",\"method\":\"POST\",\"path\":\"/\",\
         \"headers\":{\"a\":\"b\"},\"bodyRaw\":\"/w==\",\"receivedAt\":1.8e12,\"size\":1,\
         \"email\":{\"from\":[{\"address\":\"a@b\"}]},\"kind\":\"email\"}\n\n",
    ])
}

/// Where the chunks end changes nothing, and a capture in a frame can be written again.
pub fn run(input: &[u8]) {
    let whole = SseParser::default().push(input).unwrap();
    for size in [1, 2 + input.len() % 7] {
        let mut parser = SseParser::default();
        let frames = input.chunks(size).flat_map(|chunk| parser.push(chunk).unwrap());
        assert_eq!(frames.collect::<Vec<_>>(), whole);
    }
    for frame in whole {
        assert!(!frame.event.contains(['\r', '\n']) && !frame.data.contains('\r'));
        if let Ok(capture) = serde_json::from_str::<Request>(&frame.data) {
            let _ = (capture.body_bytes(), capture.received_at.to_iso());
            serde_json::to_string(&capture).unwrap();
        }
    }
}

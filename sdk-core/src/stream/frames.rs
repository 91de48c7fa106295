use serde::{Deserialize, Serialize};

use crate::{Result, wire::invalid_response};

/// A 1 MiB body of control characters, escaped and repeated in base64, is about half of this.
const MAX_FRAME_BYTES: usize = 16 << 20;

/// One server-sent event.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SseFrame {
    /// Its name; `message` when it has none, and `comment` for a keepalive.
    pub event: String,
    /// Its data lines, joined with a newline.
    pub data: String,
}

/// Splits an event stream into frames, wherever its chunks happen to end.
#[derive(Debug, Default)]
pub struct SseParser {
    line: Vec<u8>,
    follows_carriage_return: bool,
    event: Option<String>,
    data: Option<String>,
}

impl SseParser {
    /// Takes the next chunk and returns the frames that it completes.
    pub fn push(&mut self, mut chunk: &[u8]) -> Result<Vec<SseFrame>> {
        let mut frames = Vec::new();
        while !chunk.is_empty() {
            if std::mem::take(&mut self.follows_carriage_return) && chunk[0] == b'\n' {
                chunk = &chunk[1..];
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', chunk);
            self.line.extend_from_slice(&chunk[..end.unwrap_or(chunk.len())]);
            if self.line.len() + self.data.as_ref().map_or(0, String::len) > MAX_FRAME_BYTES {
                let cause = format!("a stream frame of more than {} MiB", MAX_FRAME_BYTES >> 20);
                return Err(invalid_response(&cause).with_code("response_too_large"));
            }
            let Some(end) = end else { break };
            self.follows_carriage_return = chunk[end] == b'\r';
            chunk = &chunk[end + 1..];
            frames.extend(self.end_line());
            self.line.clear();
        }
        Ok(frames)
    }

    fn end_line(&mut self) -> Option<SseFrame> {
        let line = crate::json::lossy(&self.line);
        let line = line.trim_start_matches('\u{feff}');
        if line.is_empty() {
            let event = self.event.take().unwrap_or_else(|| "message".to_owned());
            return Some(SseFrame { event, data: self.data.take()? });
        }
        let (field, value) = line.split_once(':').unwrap_or((line, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        match (field, &mut self.data) {
            ("", _) => return Some(SseFrame { event: "comment".into(), data: value.into() }),
            ("event", _) => self.event = Some(value.to_owned()),
            ("data", Some(data)) => data.extend(["\n", value]),
            ("data", None) => self.data = Some(value.to_owned()),
            _ => {}
        }
        None
    }
}

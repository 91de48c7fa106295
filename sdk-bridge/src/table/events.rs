//! The core's reader of server-sent events, behind TypeScript's `parseSSE`.

use std::sync::{Mutex, PoisonError};

use serde_json::{Value, json};
use webhooks_cc::stream::SseParser;

use crate::{Binary, Handle, row::table};

table! {
    classes {
        /// Splits an event stream into frames, wherever its chunks happen to end.
        #[internal = "true"]
        "events.SseParser" = Mutex<SseParser>;
    }
    operations {
        /// Starts on a stream.
        #[internal = "true"]
        fn "SseParser.new"() -> Handle<Mutex<SseParser>> {
            Ok(Mutex::default())
        }

        /// Takes the next chunk and returns the frames that it completes.
        #[internal = "true"]
        fn "SseParser.push"(this: Handle<Mutex<SseParser>>, chunk: Binary) -> Value {
            Ok(json!(this.lock().unwrap_or_else(PoisonError::into_inner).push(&chunk.0)?))
        }
    }
}

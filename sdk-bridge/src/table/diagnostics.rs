//! Rows with which each binding tests its own call runtime.

use serde_json::Value;

use crate::{Callback, row::table};

table! {
    operations {
        /// Panics on the calling thread.
        #[internal = "true"]
        fn "diagnostics.panic"() -> () {
            panic!("asked to panic")
        }

        /// Panics on the runtime.
        #[internal = "true"]
        async fn "diagnostics.panicLater"() -> () {
            panic!("asked to panic")
        }

        /// Returns what the host's function makes of `value`.
        #[internal = "true"]
        async fn "diagnostics.ask"(function: Callback<Value, Value>, value: Value) -> Value {
            function.ask(&value).await
        }

        /// Waits until it is cancelled.
        #[internal = "true"]
        async fn "diagnostics.hang"() -> () {
            std::future::pending().await
        }
    }
}

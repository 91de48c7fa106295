//! The table of operations and the call runtime that all language bindings share.
//!
//! A binding looks up an [`Operation`], gives it an [`Input`] and gets an [`Output`] or the one
//! [`Error`] record. `docs/architecture.md` describes the contract and how to add a row.
//!
//! ```
//! use webhooks_cc_bridge::{Input, Output, operation};
//!
//! let output = operation("durations.parseDuration")?.run(Input::json(r#"["2s"]"#))?;
//! assert!(matches!(output, Output::Json(json) if json == "2000.0"));
//! # Ok::<(), webhooks_cc_bridge::Error>(())
//! ```

mod call;
mod callback;
mod handle;
mod headers;
mod input;
mod operation;
mod option_names;
mod output;
mod packed;
mod row;
mod runtime;
#[cfg(feature = "schema")]
pub mod signature;
mod table;

pub use call::{Call, Event, Work, guarded};
pub use callback::{CALLBACK_FAILED, Callback, Question};
pub use handle::{AnyHandle, Handle, MaybeHandle};
pub use input::{Binary, Input, With};
pub use operation::{Begun, Operation, operation};
pub use output::{Output, Verbatim};
pub use packed::verify_packed;
pub use webhooks_cc::{Error, ErrorKind, Result};

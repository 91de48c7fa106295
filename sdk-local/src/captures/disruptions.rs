//! What goes wrong with captures and streams in production, on request.

use std::time::Duration;

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

/// What seems to stand between the server and those who open a stream.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StreamProxy {
    /// Nothing: streams work.
    #[default]
    Transparent,
    /// A proxy that passes on the response's headers and holds back its body.
    Buffering,
    /// A proxy that answers 502.
    Refusing,
}

/// How often the open streams have been cut and stalled. A stream compares these with their values
/// when it opened.
#[derive(Clone, Copy, Default)]
pub(crate) struct Breaks {
    pub(crate) cuts: u64,
    pub(crate) stalls: u64,
}

/// A delay for some of the next captures.
#[derive(Default)]
pub(crate) struct Lateness(Mutex<(u32, Duration)>);

impl Lateness {
    pub(crate) fn set(&self, captures: u32, delay: Duration) {
        *self.0.lock() = (captures, delay);
    }

    pub(super) fn take(&self) -> Option<Duration> {
        let (captures, delay) = &mut *self.0.lock();
        *captures = captures.checked_sub(1)?;
        Some(*delay)
    }
}

#[derive(Default)]
pub(crate) struct Disruptions {
    pub(crate) commits: Lateness,
    pub(crate) verdicts: Lateness,
    pub(crate) breaks: watch::Sender<Breaks>,
    pub(crate) proxy: Mutex<StreamProxy>,
}

//! Waiting for captures: which ones count, in what order, and what a timeout says.

mod backlog;
mod options;
mod records;
mod report;
mod search;
mod watch;
mod window;

pub(crate) use backlog::Gathered;
pub(crate) use options::clamp_poll_interval;
pub use options::{WaitOptions, WatchOptions};
pub(crate) use records::Records;
pub use report::NearMiss;
pub(crate) use watch::Source;
pub use watch::Watch;
pub(crate) use window::{Start, Window};

//! An account endpoint's captures as they arrive: each once, whatever the network does.

mod call_time;
mod feed;
mod frames;
mod link;
mod paging;
mod subscription;

pub(crate) use feed::StreamFeed;
pub use frames::{SseFrame, SseParser};
pub use subscription::{StreamEvent, SubscribeOptions, Subscription};

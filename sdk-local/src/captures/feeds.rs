//! Wakes the streams of an endpoint. It carries no captures: each stream reads the store at its own
//! pace, so a slow one holds up nothing and misses nothing.

use std::collections::HashMap;

use parking_lot::Mutex;
use tokio::sync::watch;

/// By the endpoint's key.
#[derive(Default)]
pub(crate) struct Feeds(Mutex<HashMap<i64, watch::Sender<()>>>);

impl Feeds {
    pub(super) fn subscribe(&self, endpoint: i64) -> watch::Receiver<()> {
        self.0.lock().entry(endpoint).or_default().subscribe()
    }

    /// Says that the endpoint has a new capture, or is gone.
    pub(crate) fn wake(&self, endpoint: i64) {
        if let Some(feed) = self.0.lock().get(&endpoint) {
            feed.send_replace(());
        }
    }

    pub(crate) fn subscribers(&self) -> usize {
        self.0.lock().values().map(watch::Sender::receiver_count).sum()
    }

    pub(super) fn sweep(&self) {
        self.0.lock().retain(|_, feed| !feed.is_closed());
    }
}

//! A sign of life while a person waits.

use std::pin::pin;
use std::time::Duration;

use tokio::time::timeout;

use super::{Output, dim};

const FRAMES: &str = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
/// Work that ends within one frame shows nothing.
const FRAME_TIME: Duration = Duration::from_millis(100);

impl Output {
    /// Awaits `work`, with a spinner if stderr is a terminal.
    pub async fn waiting<T>(self, label: &str, work: impl IntoFuture<Output = T>) -> T {
        let mut work = pin!(work.into_future());
        if self.has_watcher() {
            let _erase = Erase { output: self, width: label.len() + 2 };
            for frame in FRAMES.chars().cycle() {
                match timeout(FRAME_TIME, &mut work).await {
                    Ok(result) => return result,
                    Err(_) => self.to_stderr(&format!("\r{frame} {}", dim(label))),
                }
            }
        }
        work.await
    }
}

/// Clears the line when the wait ends or is cancelled. Spaces work on every terminal.
struct Erase {
    output: Output,
    width: usize,
}

impl Drop for Erase {
    fn drop(&mut self) {
        self.output.to_stderr(&format!("\r{}\r", " ".repeat(self.width)));
    }
}

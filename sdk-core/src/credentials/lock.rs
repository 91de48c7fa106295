//! Locks on the credential file's siblings.
//!
//! On Unix these are record locks, because a forked child does not inherit those. They belong
//! to the whole process, and closing any descriptor of the file releases them, so threads first
//! agree among themselves which one may open it.

use std::{
    collections::HashSet,
    fs::{File, OpenOptions},
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::time::Instant;

use super::file;
use crate::process::{PerProcess, lock};

const RETRY_INTERVAL: Duration = Duration::from_millis(5);

static OPEN_IN_THIS_PROCESS: PerProcess<Mutex<HashSet<PathBuf>>> = PerProcess::new();

/// A held lock. Dropping it, or the death of the process, releases it.
pub(crate) struct FileLock {
    // Fields drop in order: the file must close before another thread may open it.
    _file: File,
    _turn: Turn,
}

/// A thread's sole right to open a lock file.
struct Turn {
    open: Arc<Mutex<HashSet<PathBuf>>>,
    path: PathBuf,
}

impl Drop for Turn {
    fn drop(&mut self) {
        lock(&self.open).remove(&self.path);
    }
}

/// A wait for one lock. The locks only spare work, so a waiter that cannot have one goes on.
pub(super) struct LockWait {
    path: PathBuf,
    deadline: Instant,
}

impl LockWait {
    pub(super) fn beside(guarded: &Path, suffix: &str, patience: Duration) -> Option<Self> {
        let path = file::ensure_folder(guarded).ok()?.join(file::sibling_name(guarded, suffix));
        Some(Self { path, deadline: Instant::now() + patience })
    }

    pub(super) fn block(self) -> Option<FileLock> {
        loop {
            if let Some(held) = self.attempt().ok()? {
                return Some(held);
            }
            std::thread::sleep(RETRY_INTERVAL);
        }
    }

    pub(super) async fn wait(self) -> Option<FileLock> {
        loop {
            if let Some(held) = self.attempt().ok()? {
                return Some(held);
            }
            tokio::time::sleep(RETRY_INTERVAL).await;
        }
    }

    fn attempt(&self) -> io::Result<Option<FileLock>> {
        if Instant::now() > self.deadline {
            return Err(io::ErrorKind::TimedOut.into());
        }
        let open = OPEN_IN_THIS_PROCESS.get();
        if !lock(&open).insert(self.path.clone()) {
            return Ok(None);
        }
        let turn = Turn { open, path: self.path.clone() };
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.create(true).truncate(false).write(true).open(&self.path)?;
        Ok(try_lock(&file)?.then_some(FileLock { _file: file, _turn: turn }))
    }
}

#[cfg(unix)]
fn try_lock(file: &File) -> io::Result<bool> {
    use rustix::{fs::FlockOperation::NonBlockingLockExclusive, io::Errno};

    match rustix::fs::fcntl_lock(file, NonBlockingLockExclusive) {
        Ok(()) => Ok(true),
        Err(Errno::AGAIN | Errno::ACCESS | Errno::INTR) => Ok(false),
        Err(error) => Err(error.into()),
    }
}

#[cfg(not(unix))]
fn try_lock(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(std::fs::TryLockError::WouldBlock) => Ok(false),
        Err(std::fs::TryLockError::Error(error)) => Err(error),
    }
}

//! The ways to search a batch, and which of them this processor has.

use std::sync::atomic::{AtomicBool, Ordering};

use sha2::block_api::compress256;

use super::puzzle::{Batch, LAST_DIGITS};
#[cfg(target_arch = "x86_64")]
use super::x86;

/// An implementation of the search that this processor can run.
#[derive(Clone, Copy, Debug)]
pub struct Kernel {
    name: &'static str,
    search: Search,
}

/// Finds the first solution's position in a batch, or a position at most 15 before it.
///
/// A kernel that can be slow over a batch gives up once the flag is set.
pub(super) type Search = fn(&Batch, &AtomicBool) -> Option<usize>;

impl Kernel {
    const PORTABLE: Self = Self { name: "portable", search: search_portable };

    /// The kernels that this processor can run, fastest first. The last is `portable`.
    pub fn available() -> Vec<Self> {
        let kernels = std::iter::empty();
        #[cfg(target_arch = "x86_64")]
        let kernels = kernels.chain(x86::detect().map(|(name, search)| Self { name, search }));
        kernels.chain([Self::PORTABLE]).collect()
    }

    /// The kernel that [`solve`](super::solve) uses.
    pub fn fastest() -> Self {
        Self::available()[0]
    }

    /// `avx512`, `sha`, `avx2` or `portable`.
    pub fn name(self) -> &'static str {
        self.name
    }

    pub(super) fn search(self, batch: &Batch, stop: &AtomicBool) -> Option<usize> {
        (self.search)(batch, stop)
    }
}

fn search_portable(batch: &Batch, stop: &AtomicBool) -> Option<usize> {
    let mut blocks = batch.blocks.clone();
    LAST_DIGITS.iter().take_while(|_| !stop.load(Ordering::Relaxed)).position(|digits| {
        blocks[0].as_chunks_mut().0[batch.varying_word] = digits.to_be_bytes();
        let mut state = batch.state;
        compress256(&mut state, &blocks);
        state[0] & batch.zero_mask == 0
    })
}

//! The x86-64 kernels.
//!
//! They are assembly because Cargo builds a dependency with its user's profile: intrinsics in a
//! debug build are function calls, far too slow for a `cargo test` that opens a sandbox.
//!
//! `search.s` is the loop of all three. `lanes.s` has the rounds, once, over the lane operations of
//! `avx512.s` or `avx2.s`. In `sha.s` the processor does the rounds.
#![allow(unsafe_code)]

mod frame;

use std::arch::{asm, is_x86_feature_detected as has};
use std::mem::offset_of;

use self::frame::{Block, Frame};
use super::kernel::Search;
use super::puzzle::{BATCH_SIZE, LAST_DIGITS};

// Every kernel reads whole vectors of digits.
const _: () = assert!(BATCH_SIZE.is_multiple_of(16));

/// The [`Search`] made of a frame and assembly files, if the processor has the features.
macro_rules! kernel {
    ($name:literal, [$($feature:tt),+], $frame:path, [$($file:literal),+]) => {{
        let search: Search = |batch, _| {
            let mut frame = $frame(batch);
            let digits = LAST_DIGITS.as_ptr_range();
            let mut next = digits.start;
            // SAFETY: this function is handed out only if the processor has the features. The
            // assembly reads `LAST_DIGITS` up to its end, stays inside `frame`, whose step and
            // block count `Frame::new` checked, and changes only the registers declared here.
            unsafe {
                asm!(
                    $(include_str!($file),)+
                    include_str!("search.s"),
                    "/* {template} {digits_mask} */",
                    blocks = const offset_of!(Frame, blocks),
                    constants = const offset_of!(Frame, constants),
                    hoisted = const offset_of!(Frame, hoisted),
                    zero_mask = const offset_of!(Frame, zero_mask),
                    template = const offset_of!(Frame, template),
                    digits_mask = const offset_of!(Frame, digits_mask),
                    first_step = const offset_of!(Frame, first_step),
                    varying_steps = const offset_of!(Frame, varying_steps),
                    block_count = const offset_of!(Frame, block_count),
                    schedule = const offset_of!(Block, schedule),
                    chain = const offset_of!(Block, chain),
                    block_size = const size_of::<Block>(),
                    in("rdi") &raw mut frame,
                    inout("rsi") next,
                    in("rdx") digits.end,
                    clobber_abi("sysv64"),
                    options(nostack),
                );
            }
            (next < digits.end).then(|| (next.addr() - digits.start.addr()) / size_of::<u32>())
        };
        ($(has!($feature))&&+).then_some(($name, search))
    }};
}

/// The kernels that this processor can run, fastest first.
pub(super) fn detect() -> impl Iterator<Item = (&'static str, Search)> {
    let kernels = [
        kernel!("avx512", ["avx512f"], Frame::for_lanes, ["avx512.s", "lanes.s"]),
        kernel!("sha", ["sha", "ssse3", "sse4.1"], Frame::for_streams, ["sha.s"]),
        kernel!("avx2", ["avx2"], Frame::for_lanes, ["avx2.s", "lanes.s"]),
    ];
    kernels.into_iter().flatten()
}

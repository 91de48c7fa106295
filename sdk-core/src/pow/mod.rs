//! The proof of work that an anonymous registration pays with.
//!
//! A [`Challenge`] is `count` puzzles. Puzzle `i` is solved by a nonce of 1 to 16 digits for which
//! the SHA-256 of `<challenge>.<i>.<nonce>` starts with `difficulty` zero bits.

mod challenge;
mod kernel;
mod puzzle;
mod solver;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use challenge::{ALGORITHM, Challenge, MAX_WORK_BITS, check_challenge, is_solution};
pub use kernel::Kernel;
pub use solver::{solve, solve_with};

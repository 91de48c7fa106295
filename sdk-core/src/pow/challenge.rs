//! What a server asks for, what we refuse, and what counts as an answer.

use serde::{Deserialize, Deserializer, Serialize};
use sha2::{Digest, Sha256};

use crate::{Error, ErrorKind, Result};

/// The only algorithm that the solver knows.
pub const ALGORITHM: &str = "sha256-zero-bits";

/// The most work that the solver takes on, as a power of two of expected hashes.
pub const MAX_WORK_BITS: u32 = 26;

pub(super) const MAX_NONCE_DIGITS: usize = 16;
const MAX_DIFFICULTY: u32 = 32;
const MAX_COUNT: u32 = 64;
/// Eight times what the service accepts back.
const MAX_CHALLENGE_BYTES: usize = 4096;

/// A proof-of-work challenge, as a server issues it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Challenge {
    /// The text that every hash starts with.
    pub challenge: String,
    /// The name of the algorithm.
    pub algorithm: String,
    /// How many zero bits each hash must start with.
    #[serde(deserialize_with = "whole_or_max")]
    pub difficulty: u32,
    /// How many nonces to find.
    #[serde(deserialize_with = "whole_or_max")]
    pub count: u32,
    /// When the server stops accepting the challenge, as an ISO 8601 time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<String>,
}

/// Reads a number that is no `u32` as `u32::MAX`, so that [`check_challenge`] is what refuses it.
fn whole_or_max<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<u32, D::Error> {
    let number = f64::deserialize(deserializer)?;
    Ok(if number >= 0.0 && number.fract() == 0.0 { number as u32 } else { u32::MAX })
}

/// Refuses a challenge that is malformed, or more work than [`MAX_WORK_BITS`].
pub fn check_challenge(challenge: &Challenge) -> Result<()> {
    let Challenge { challenge: text, algorithm, difficulty, count, .. } = challenge;
    let problem = if algorithm != ALGORITHM {
        let algorithm = format!("{algorithm:.40}");
        format!("its algorithm is {algorithm:?}, and only {ALGORITHM:?} is supported")
    } else if *difficulty > MAX_DIFFICULTY {
        format!("its difficulty is not a whole number from 0 to {MAX_DIFFICULTY}")
    } else if !(1..=MAX_COUNT).contains(count) {
        format!("its count is not a whole number from 1 to {MAX_COUNT}")
    } else if u64::from(*count) << difficulty > 1 << MAX_WORK_BITS {
        format!("{count} nonces of {difficulty} bits take more than 2^{MAX_WORK_BITS} hashes")
    } else if text.len() > MAX_CHALLENGE_BYTES {
        format!("it is longer than {MAX_CHALLENGE_BYTES} bytes")
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::Pow, format!("Refused the proof-of-work challenge: {problem}"))
        .with_hint("Check the base URL, or use an API key or connect(email), which need no proof."))
}

/// Whether `nonce` is 1 to 16 digits and solves puzzle `index` of `challenge`.
pub fn is_solution(challenge: &str, index: u32, nonce: &str, difficulty: u32) -> bool {
    let well_formed = (1..=MAX_NONCE_DIGITS).contains(&nonce.len())
        && nonce.bytes().all(|byte| byte.is_ascii_digit());
    well_formed && zero_bits(&Sha256::digest(format!("{challenge}.{index}.{nonce}"))) >= difficulty
}

fn zero_bits(digest: &[u8]) -> u32 {
    let zero_bytes = digest.iter().take_while(|&&byte| byte == 0).count();
    zero_bytes as u32 * 8 + digest.get(zero_bytes).map_or(0, |byte| byte.leading_zeros())
}

//! One puzzle, laid out so that only one 32-bit word of the message changes between hashes.
//!
//! Nonces are zero-padded to a width that ends on a word boundary. Their last four digits are that
//! word; the digits before them number the batch.

use sha2::block_api::compress256;

use super::challenge::MAX_NONCE_DIGITS;

/// How many nonces share their leading digits.
pub(super) const BATCH_SIZE: usize = 10_000;

/// `0000` to `9999`, as big-endian words of ASCII.
pub(super) static LAST_DIGITS: [u32; BATCH_SIZE] = {
    let mut words = [0; BATCH_SIZE];
    let mut n = 0;
    while n < BATCH_SIZE {
        let digits = [(n / 1000) as u8, (n / 100 % 10) as u8, (n / 10 % 10) as u8, (n % 10) as u8];
        words[n] = u32::from_be_bytes(digits) | u32::from_be_bytes(*b"0000");
        n += 1;
    }
    words
};

const INITIAL_STATE: [u32; 8] = [
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
];

/// The last word boundary in a block that leaves room for the padding.
const LAST_BOUNDARY: usize = 52;

pub(super) struct Puzzle {
    /// The state after the whole blocks before the nonce.
    midstate: [u32; 8],
    /// The rest of the padded message: one block or two.
    tail: Vec<u8>,
    nonce_start: usize,
    nonce_width: usize,
    difficulty: u32,
}

/// The hashes of [`BATCH_SIZE`] nonces, which differ in one word of the first block.
pub(super) struct Batch {
    /// The state before the first block.
    pub state: [u32; 8],
    /// One block or two. The word that varies is zero.
    pub blocks: Vec<[u8; 64]>,
    pub varying_word: usize,
    /// The bits of the digest's first word that must be zero.
    pub zero_mask: u32,
}

impl Puzzle {
    pub fn new(challenge: &str, index: u32, difficulty: u32) -> Self {
        let prefix = format!("{challenge}.{index}.");
        let (whole_blocks, rest) = prefix.as_bytes().as_chunks();
        let mut midstate = INITIAL_STATE;
        compress256(&mut midstate, whole_blocks);

        let nonce_width = nonce_width(rest.len(), difficulty);
        let mut tail = [rest, &vec![0; nonce_width], &[0x80]].concat();
        tail.resize((tail.len() + 8).next_multiple_of(64) - 8, 0);
        tail.extend(((prefix.len() + nonce_width) as u64 * 8).to_be_bytes());
        Self { midstate, tail, nonce_start: rest.len(), nonce_width, difficulty }
    }

    /// Batch `number`, or `None` when the nonce has no room for that number.
    pub fn batch(&self, number: u64) -> Option<Batch> {
        let leading_width = self.nonce_width - 4;
        let leading = format!("{number:0leading_width$}");
        if leading.len() > leading_width {
            return None;
        }
        let varying_byte = self.nonce_start + leading_width;
        let mut tail = self.tail.clone();
        tail[self.nonce_start..varying_byte].copy_from_slice(leading.as_bytes());

        let (fixed, blocks) = tail.as_chunks().0.split_at(varying_byte / 64);
        let mut state = self.midstate;
        compress256(&mut state, fixed);
        Some(Batch {
            state,
            blocks: blocks.to_vec(),
            varying_word: varying_byte % 64 / 4,
            zero_mask: !u32::MAX.unbounded_shr(self.difficulty),
        })
    }

    /// The nonce at `position` in batch `number`.
    pub fn nonce(&self, number: u64, position: usize) -> String {
        format!("{:01$}", number * BATCH_SIZE as u64 + position as u64, self.nonce_width)
    }
}

/// The widest nonce hoists the most rounds, but a narrower one is better if it saves a block.
fn nonce_width(start: usize, difficulty: u32) -> usize {
    let widest = (start + MAX_NONCE_DIGITS) / 4 * 4 - start;
    let in_one_block = LAST_BOUNDARY.saturating_sub(start).min(widest);
    // With 64 times the expected tries, the chance of running out of nonces is e^-64.
    let enough = (64 << difficulty).max(BATCH_SIZE as u64 * 10);
    if 10u64.pow(in_one_block as u32) >= enough { in_one_block } else { widest }
}

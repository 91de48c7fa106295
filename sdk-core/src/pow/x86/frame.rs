//! Everything about a batch that does not depend on the nonce, laid out for the assembly.

use std::array;

use crate::pow::puzzle::Batch;

const ROUND_CONSTANTS: [u32; 64] = [
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
];

/// One vector in memory. AVX2 uses its first half.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Row([u32; 16]);

impl Row {
    const ZERO: Self = Self([0; 16]);

    /// The same four words for each of the SHA kernel's four streams.
    fn streams(words: [u32; 4]) -> Self {
        Self(array::from_fn(|lane| words[lane % 4]))
    }
}

#[repr(C)]
pub(super) struct Block {
    /// The message schedule, a row for each step.
    pub schedule: [Row; 64],
    /// The state before the block, which is added to the state after it.
    pub chain: [Row; 8],
}

/// A kernel's input and scratch space. A step is one round, or four for the SHA extensions.
#[repr(C)]
pub(super) struct Frame {
    pub blocks: [Block; 2],
    pub constants: [Row; 64],
    /// The working variables before `first_step`.
    pub hoisted: [Row; 8],
    pub zero_mask: Row,
    /// SHA extensions only: the row of `first_step` without the digits, and where they go in it.
    pub template: Row,
    pub digits_mask: Row,
    /// The step that reads the digits. Those before it are hoisted.
    pub first_step: usize,
    /// A bit for each step of the first block whose row depends on the digits.
    pub varying_steps: u64,
    pub block_count: usize,
}

impl Frame {
    /// For the kernels that hash one nonce in each 32-bit lane.
    pub fn for_lanes(batch: &Batch) -> Self {
        let splat = |word| Row([word; 16]);
        let first_step = batch.varying_word;
        let mut frame = Self::new(batch, first_step, varying_words(batch.varying_word));
        let mut hoisted = run_rounds(batch, first_step);
        // The assembly renames its registers each round instead of moving them.
        hoisted.rotate_left(first_step % 8);
        frame.hoisted = hoisted.map(splat);
        frame.constants = ROUND_CONSTANTS.map(splat);
        frame.zero_mask = splat(batch.zero_mask);
        frame.blocks[0].chain = batch.state.map(splat);
        for (block, bytes) in frame.blocks.iter_mut().zip(&batch.blocks) {
            block.schedule = schedule(bytes).map(splat);
        }
        frame
    }

    /// For the SHA extensions, which hold four words of one hash in a register.
    pub fn for_streams(batch: &Batch) -> Self {
        let pack =
            |[a, b, c, d, e, f, g, h]: [u32; 8]| [[f, e, b, a], [h, g, d, c]].map(Row::streams);
        let fill = |rows: &mut [Row; 64], words: &[u32; 64]| {
            for (row, four) in rows.iter_mut().zip(words.as_chunks().0) {
                *row = Row::streams(*four);
            }
        };
        let first_step = batch.varying_word / 4;
        let words = varying_words(batch.varying_word);
        let steps = (0..16).filter(|step| words >> (4 * step) & 0xf != 0).map(|step| 1 << step);
        let mut frame = Self::new(batch, first_step, steps.sum());
        frame.hoisted[..2].copy_from_slice(&pack(run_rounds(batch, first_step * 4)));
        fill(&mut frame.constants, &ROUND_CONSTANTS);
        frame.zero_mask = Row::streams([0, 0, 0, batch.zero_mask]);
        frame.blocks[0].chain[..2].copy_from_slice(&pack(batch.state));
        for (block, bytes) in frame.blocks.iter_mut().zip(&batch.blocks) {
            fill(&mut block.schedule, &schedule(bytes));
        }
        frame.template = frame.blocks[0].schedule[first_step];
        frame.digits_mask.0[batch.varying_word % 4] = u32::MAX;
        frame
    }

    fn new(batch: &Batch, first_step: usize, varying_steps: u64) -> Self {
        assert!(first_step < 16 && matches!(batch.blocks.len(), 1 | 2));
        Self {
            blocks: [const { Block { schedule: [Row::ZERO; 64], chain: [Row::ZERO; 8] } }; 2],
            constants: [Row::ZERO; 64],
            hoisted: [Row::ZERO; 8],
            zero_mask: Row::ZERO,
            template: Row::ZERO,
            digits_mask: Row::ZERO,
            first_step,
            varying_steps,
            block_count: batch.blocks.len(),
        }
    }
}

/// A bit for each word of the schedule that depends on word `source` of the block.
fn varying_words(source: usize) -> u64 {
    const INPUTS: u64 = 1 | 1 << 1 | 1 << 9 | 1 << 14;
    (16..64).fold(1 << source, |words, t| words | u64::from(words >> (t - 16) & INPUTS != 0) << t)
}

fn schedule(block: &[u8; 64]) -> [u32; 64] {
    let sigma = |x: u32, a, b, shift: u32| x.rotate_right(a) ^ x.rotate_right(b) ^ x >> shift;
    let mut w = [0; 64];
    for (word, bytes) in w.iter_mut().zip(block.as_chunks().0) {
        *word = u32::from_be_bytes(*bytes);
    }
    for t in 16..64 {
        w[t] = w[t - 16]
            .wrapping_add(sigma(w[t - 15], 7, 18, 3))
            .wrapping_add(w[t - 7])
            .wrapping_add(sigma(w[t - 2], 17, 19, 10));
    }
    w
}

/// The working variables after the first `rounds` rounds, at most 16, of the first block.
fn run_rounds(batch: &Batch, rounds: usize) -> [u32; 8] {
    let sigma = |x: u32, a, b, c| x.rotate_right(a) ^ x.rotate_right(b) ^ x.rotate_right(c);
    let inputs = batch.blocks[0].as_chunks().0.iter().zip(ROUND_CONSTANTS).take(rounds);
    inputs.fold(batch.state, |[a, b, c, d, e, f, g, h], (word, constant)| {
        let t1 = h
            .wrapping_add(sigma(e, 6, 11, 25))
            .wrapping_add((e & f) ^ (!e & g))
            .wrapping_add(constant)
            .wrapping_add(u32::from_be_bytes(*word));
        let t2 = sigma(a, 2, 13, 22).wrapping_add((a & b) ^ (a & c) ^ (b & c));
        [t1.wrapping_add(t2), a, b, c, d.wrapping_add(t1), e, f, g]
    })
}

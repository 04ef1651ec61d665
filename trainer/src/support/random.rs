//! Seeded randomness that repeats on any host and at any thread count.

use rand_core::{Rng as _, SeedableRng};

/// The generator behind every random choice.
pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// The generator for one piece of work, such as one tree. Work that runs in parallel takes a stream
/// each, so the order in which it runs changes nothing.
pub fn stream(seed: u64, purpose: &str, index: usize) -> Random {
    let words = purpose.bytes().map(u64::from).chain([index as u64]);
    let mix = |state: u64, word: u64| Random::seed_from_u64(state).next_u64() ^ word;
    Random::seed_from_u64(words.fold(seed, mix))
}

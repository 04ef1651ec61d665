//! Sorts positions by an integer key, in linear time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x16};

/// A key and the position that it belongs to, packed so that entries order by key.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry(u64);

impl Entry {
    pub fn new(key: u32, position: usize) -> Self {
        Self(u64::from(key) << 32 | position as u64)
    }

    pub fn key(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub fn position(self) -> usize {
        self.0 as u32 as usize
    }
}

/// Up to this many entries, comparing beats counting.
const FEW: usize = 96;
/// Up to this many, vectors are not worth filling.
const FEWEST: usize = 8;
const LANES: usize = 16;
/// A wider digit would scatter to more places than the first-level cache holds.
const WIDEST_DIGIT: u32 = 11;

/// A radix sort that keeps its buffers between calls.
#[derive(Default)]
pub struct Sorter {
    spare: Vec<Entry>,
    starts: Vec<u32>,
}

impl Sorter {
    /// Sorts entries that are in order of position, and whose keys are in `least..=most`.
    pub fn sort(&mut self, entries: &mut [Entry], least: u32, most: u32) {
        if entries.len() <= FEWEST {
            let mut unsorted = [Entry(u64::MAX); FEWEST];
            unsorted.iter_mut().zip(&*entries).for_each(|(copy, entry)| *copy = *entry);
            for &entry in &unsorted[..entries.len()] {
                entries[unsorted.iter().filter(|&&other| other < entry).count()] = entry;
            }
            return;
        }
        if entries.len() <= FEW {
            let has_short_keys = most - least < i32::MAX as u32 / FEW as u32;
            return if has_short_keys {
                dispatch!(Level::new(), simd => by_ranks(simd, entries, least))
            } else {
                entries.sort_unstable()
            };
        }
        let bits = (most - least).max(1).ilog2() + 1;
        let passes = bits.div_ceil((entries.len().ilog2() + 2).min(WIDEST_DIGIT));
        let width = bits.div_ceil(passes);
        self.spare.resize(self.spare.len().max(entries.len()), Entry::default());
        self.starts.clear();
        self.starts.resize((passes as usize) << width, 0);
        let (mut from, mut to) = (&mut self.spare[..entries.len()], entries);
        // The last pass must end in `entries`.
        if passes % 2 == 1 {
            from.copy_from_slice(to);
        } else {
            std::mem::swap(&mut from, &mut to);
        }
        for (pass, starts) in (0..).zip(self.starts.chunks_exact_mut(1 << width)) {
            let last = starts.len() - 1;
            let digit = |entry: Entry| ((entry.key() - least) >> (pass * width)) as usize & last;
            from.iter().for_each(|&entry| starts[digit(entry)] += 1);
            let mut next = 0;
            for start in starts.iter_mut() {
                next += std::mem::replace(start, next);
            }
            for &entry in from.iter() {
                let start = &mut starts[digit(entry)];
                to[*start as usize] = entry;
                *start += 1;
            }
            std::mem::swap(&mut from, &mut to);
        }
    }
}

/// Puts each of a few entries after as many as are less. Vectors count those faster than a sort can guess its branches.
#[inline(always)]
fn by_ranks(simd: impl Simd, entries: &mut [Entry], least: u32) {
    // Its index makes each key distinct, and keeps equal ones in order.
    let (mut keys, mut unsorted, count) = ([0; FEW], [Entry::default(); FEW], entries.len());
    unsorted[..count].copy_from_slice(entries);
    for ((key, entry), index) in keys.iter_mut().zip(&*entries).zip(0..) {
        *key = ((entry.key() - least) * FEW as u32 + index) as i32;
    }
    for (own, unsorted) in keys.chunks_exact(LANES).zip(unsorted[..count].chunks(LANES)) {
        let (own, mut ranks) = (i32x16::from_slice(simd, own), i32x16::splat(simd, 0));
        for &other in &keys[..count] {
            // The sign of the difference is -1 where the other is less.
            ranks -= (i32x16::splat(simd, other) - own) >> 31;
        }
        unsorted.iter().zip(ranks.as_slice()).for_each(|(&entry, &rank)| entries[rank as usize] = entry);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_and_many_entries_come_out_as_a_stable_sort_leaves_them() {
        for count in (0..=FEW as u32 + 1).chain([1000, 100_000]) {
            let entry =
                |index: u32| Entry::new(5 + index.wrapping_mul(2_654_435_761) % 70_001, index as usize);
            let mut entries: Vec<_> = (0..count).map(entry).collect();
            let mut expected = entries.clone();
            expected.sort_by_key(|entry| entry.key());
            Sorter::default().sort(&mut entries, 5, 70_005);
            assert!(entries == expected);
        }
    }
}

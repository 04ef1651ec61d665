//! Sorts positions by an integer key, in linear time.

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
const FEW: usize = 48;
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
        if entries.len() <= FEW {
            return entries.sort_unstable();
        }
        let bits = (most - least).max(1).ilog2() + 1;
        let passes = bits.div_ceil((entries.len().ilog2() + 2).min(WIDEST_DIGIT));
        let width = bits.div_ceil(passes);
        for pass in 0..passes {
            let digit =
                |entry: Entry| ((entry.key() - least) >> (pass * width)) as usize & ((1 << width) - 1);
            self.count(entries, 1 << width, digit);
            let (starts, spare) = (&mut self.starts[..], &mut self.spare[..entries.len()]);
            for &entry in entries.iter() {
                let start = &mut starts[digit(entry)];
                spare[*start as usize] = entry;
                *start += 1;
            }
            entries.copy_from_slice(spare);
        }
    }

    /// Finds where the entries with each digit will start, and makes room for them.
    #[inline(always)]
    fn count(&mut self, entries: &[Entry], digits: usize, digit: impl Fn(Entry) -> usize) {
        self.spare.resize(self.spare.len().max(entries.len()), Entry::default());
        self.starts.clear();
        self.starts.resize(digits, 0);
        let starts = &mut self.starts[..];
        entries.iter().for_each(|&entry| starts[digit(entry)] += 1);
        let mut next = 0;
        for start in starts {
            next += std::mem::replace(start, next);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_and_many_entries_come_out_as_a_stable_sort_leaves_them() {
        for count in [10, 1000, 100_000_u32] {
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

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
    pub fn sort(&mut self, entries: &mut Vec<Entry>, least: u32, most: u32) {
        if entries.len() <= FEW {
            return entries.sort_unstable();
        }
        let bits = (most - least).max(1).ilog2() + 1;
        let passes = bits.div_ceil((entries.len().ilog2() + 2).min(WIDEST_DIGIT));
        let width = bits.div_ceil(passes);
        self.spare.resize(entries.len(), Entry::default());
        for pass in 0..passes {
            let digit =
                |entry: Entry| ((entry.key() - least) >> (pass * width)) as usize & ((1 << width) - 1);
            self.starts.clear();
            self.starts.resize(1 << width, 0);
            let (starts, spare) = (&mut self.starts[..], &mut self.spare[..]);
            entries.iter().for_each(|&entry| starts[digit(entry)] += 1);
            let mut next = 0;
            for start in starts.iter_mut() {
                next += std::mem::replace(start, next);
            }
            for &entry in entries.iter() {
                let start = &mut starts[digit(entry)];
                spare[*start as usize] = entry;
                *start += 1;
            }
            std::mem::swap(entries, &mut self.spare);
        }
    }
}

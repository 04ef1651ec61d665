//! Bit-packed trees: the small layout.
//!
//! Splits share a table of cuts, and a tree lists its nodes level by level, so that it needs no
//! links: counting the splits before a node finds its children. Every read here is checked, and
//! loading proves that none fails.

use crate::Sample;
use crate::body::{Links, Scorer, Unchecked, Work, add_to, require};
use crate::cast::{Plain, recast, split};
use crate::format::{flag, layout};
use crate::inputs::Inputs;
use crate::opaque::Opaque;
use crate::sample::goes_left;

/// How to read a packed model's fields. Widths are in bits, and offsets in bits from the first cut.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[repr(C)]
pub struct Widths {
    /// A threshold's key is this plus its field shifted left by `threshold_shift`.
    pub threshold_base: i32,
    /// A leaf's number, or a vector's entry, is this plus its field.
    pub leaf_base: i32,
    /// Where the table of vectors starts.
    pub vectors_at: u32,
    /// Where the first tree starts.
    pub trees_at: u32,
    /// See `threshold_base`.
    pub threshold_shift: u8,
    /// Of a cut's threshold.
    pub threshold: u8,
    /// Of a cut's feature.
    pub feature: u8,
    /// Of a tree's number of splits.
    pub count: u8,
    /// Of a tree's weight.
    pub weight: u8,
    /// Of the index of a tree's score.
    pub score: u8,
    /// Of a split: its missing side, then its cut's index.
    pub split: u8,
    /// Of a vote, a number, or a vector's entry.
    pub number: u8,
    /// Of a leaf: one number, a vector of them, or an index into the table of vectors.
    pub leaf: u16,
    /// 1 where a leaf is an index into the table of vectors, and else 0.
    pub indexed: u16,
}

// SAFETY: 28 bytes of integers.
unsafe impl Plain for Widths {}

/// Streams are shorter than this, so that a count of their bits or nodes cannot overflow.
const MOST_WORDS: u32 = 1 << 25;

/// Bit-packed trees.
#[derive(Clone, Copy, Debug)]
pub struct Packed<'a> {
    widths: &'a Widths,
    words: &'a [u32],
    trees: u32,
    /// The header's.
    flags: u8,
}

/// A place in the stream of bits. Only a forged blob can make one wrap.
struct Cursor<'a> {
    words: &'a [u32],
    position: u32,
}

impl Cursor<'_> {
    /// Reads a field of up to 32 bits and moves past it.
    #[inline(always)]
    fn take(&mut self, width: u8) -> u32 {
        let start = self.position;
        self.position = start.wrapping_add(width.into());
        field(start, width, self.words)
    }

    /// Moves to an entry of an array.
    #[inline(always)]
    fn seek(&mut self, array: u32, index: u32, width: impl Into<u32>) -> &mut Self {
        self.position = end_of(array, index, width);
        self
    }
}

/// Bits past the end are zeros.
#[cfg_attr(target_os = "none", inline(never))]
fn field(position: u32, width: u8, words: &[u32]) -> u32 {
    let (index, offset) = (position as usize / 32, position % 32);
    let Some(low) = words.get(index) else { return 0 };
    let mut bits = low >> offset;
    if let Some(high) = words.get(index + 1) {
        bits |= high.opaque() << 1 << (31 - offset);
    }
    bits & !u32::MAX.unbounded_shl(width.into())
}

/// Where an array of `count` fields ends.
#[inline(always)]
fn end_of(array: u32, count: u32, width: impl Into<u32>) -> u32 {
    array.wrapping_add(count.wrapping_mul(width.into()))
}

impl Widths {
    /// Where the tree ends whose shape starts at `shape`.
    #[inline(always)]
    fn end_of_tree(&self, shape: u32, splits: u32) -> u32 {
        let leaf = u32::from(self.leaf);
        end_of(shape, splits, 2 + u32::from(self.split) + leaf).wrapping_add(leaf)
    }

    /// Moves from a tree's shape to the leaf that the row reaches.
    #[inline(always)]
    fn descend<const COMPILED: bool, S: Sample>(
        &self,
        bits: &mut Cursor<'_>,
        splits: u32,
        row: &Inputs<'_, S>,
        float_keys: bool,
    ) {
        // The shape has two bits for each split, which say which of its children are splits too.
        let shape = bits.position;
        let first_split = end_of(shape, splits, 2_u8);
        let (mut counted, mut split, mut child, mut is_split) = (0, 0, 0, true);
        while is_split && split < splits {
            let field = bits.seek(first_split, split, self.split).take(self.split);
            let (feature, threshold) = match self.feature.saturating_add(self.threshold) {
                width @ ..32 if COMPILED => {
                    let cut = bits.seek(0, field >> 1, width).take(width);
                    (cut & !(u32::MAX << self.feature), cut >> self.feature)
                }
                _ => (self.feature_of(bits, field), bits.take(self.threshold)),
            };
            let threshold = self
                .threshold_base
                .wrapping_add_unsigned(threshold.wrapping_shl(self.threshold_shift.into()));
            let left = goes_left(row.get(feature as usize), threshold, float_keys, field & 1 != 0);
            child = split << 1 | u32::from(!left);
            // The child's place among the splits is the number of set bits up to its own.
            loop {
                let last = child.wrapping_sub(counted).min(31);
                let mut ones = bits.seek(shape, counted, 1_u8).take(last as u8 + 1);
                (counted, is_split) = (counted.wrapping_add(last + 1), ones >> last != 0);
                while ones != 0 {
                    ones &= ones - 1;
                    split = split.wrapping_add(1);
                }
                if counted > child {
                    break;
                }
            }
        }
        bits.seek(end_of(first_split, splits, self.split), child.wrapping_sub(split), self.leaf);
    }

    /// Reads the feature of a split's cut, which the threshold follows.
    #[inline(always)]
    fn feature_of(&self, bits: &mut Cursor<'_>, split: u32) -> u32 {
        bits.seek(0, split >> 1, u32::from(self.feature) + u32::from(self.threshold)).take(self.feature)
    }
}

impl<'a> Packed<'a> {
    /// So many trees, from their widths and their stream. They are not checked.
    #[inline(always)]
    pub const fn new(mut arrays: &'a [u32], trees: u32, flags: u8) -> Option<Self> {
        let Some(head) = split(&mut arrays, size_of::<Widths>() / 4) else { return None };
        let [widths] = recast(head) else { return None };
        Some(Self { widths, words: arrays, trees, flags })
    }

    /// Checks that the trees lie within the stream, and name only inputs and scores that exist.
    #[inline(always)]
    fn check(&self, inputs: usize, scores: u32) -> Option<()> {
        let widths = self.widths;
        let cursor = |position| Cursor { words: self.words, position };
        let (mut bits, length) = (cursor(widths.trees_at), (self.words.len() as u32 % MOST_WORDS) * 32);
        require(widths.indexed == 0 || self.flags & flag::VECTORS != 0)?;
        for _ in 0..self.trees {
            let start = bits.position;
            let splits = bits.take(widths.count);
            bits.take(widths.weight);
            require(bits.take(widths.score) < scores && splits < length)?;
            // Each split but the root is a child. Only then does every walk end at one of the leaves.
            require((0..2 * splits).map(|_| bits.take(1)).sum::<u32>() == splits.saturating_sub(1))?;
            for _ in 0..splits {
                require(widths.feature_of(&mut cursor(0), bits.take(widths.split)) < inputs as u32)?;
            }
            for _ in 0..=splits {
                let vote = widths.leaf_base.wrapping_add_unsigned(cursor(bits.position).take(widths.number));
                require(self.flags & flag::VOTES == 0 || (vote as u32) < scores)?;
                bits.seek(bits.position, 1, widths.leaf);
                // Each tree takes a bit or more, which bounds the work by the blob's size.
                require(start < bits.position && bits.position <= length)?;
            }
        }
        Some(())
    }

    /// Adds the trees to the scores, or gives `None` where it meets an index that is out of range. Where the widths
    /// are `COMPILED` in, it takes short cuts that then cost no code.
    #[inline(always)]
    pub fn add_to<const COMPILED: bool, S: Sample>(
        &self,
        row: Inputs<'_, S>,
        scores: &mut [i32],
    ) -> Option<()> {
        let widths = self.widths;
        let mut bits = Cursor { words: self.words, position: widths.trees_at };
        for _ in 0..self.trees {
            let (splits, weight) = (bits.take(widths.count), bits.take(widths.weight));
            let mut score = if COMPILED && widths.score == 0 { 0 } else { bits.take(widths.score) };
            let next_tree = widths.end_of_tree(bits.position, splits);
            widths.descend::<COMPILED, S>(&mut bits, splits, &row, self.flags & flag::FLOAT_KEYS != 0);
            if widths.indexed != 0 {
                let index = bits.take(widths.leaf as u8);
                bits.seek(widths.vectors_at, index, scores.len() as u32 * u32::from(widths.number));
            }
            loop {
                let mut number = widths.leaf_base.wrapping_add_unsigned(bits.take(widths.number));
                if self.flags & flag::VOTES != 0 {
                    (score, number) = (number as u32, 1);
                }
                add_to(scores.get_mut(score as usize)?, weight, number);
                score += 1;
                if self.flags & flag::VECTORS == 0 || score as usize == scores.len() {
                    break;
                }
            }
            bits.position = next_tree;
        }
        Some(())
    }
}

impl Links for Packed<'_> {}

impl<'a> Scorer<'a> for Packed<'a> {
    fn reads(layout: u8) -> bool {
        layout == layout::PACKED
    }

    #[inline(always)]
    fn load(Unchecked { header, inputs, arrays, .. }: Unchecked<'a>) -> Option<Self> {
        let packed = Self::new(arrays, header.members, header.flags)?;
        packed.check(inputs, header.scores.into()).map(|()| packed)
    }

    #[inline(always)]
    unsafe fn add<L: Links, S: Sample>(&self, work: Work<'_, S>) -> Option<()> {
        packed::<L, S>(self, &work.row, work.scores)
    }
}

#[inline(never)]
fn packed<L: Links, S: Sample>(trees: &Packed<'_>, row: &Inputs<'_, S>, scores: &mut [i32]) -> Option<()> {
    trees.add_to::<false, S>(row.for_type::<L>(), scores)
}

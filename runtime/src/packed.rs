//! Bit-packed trees: the small layout.
//!
//! Splits share a table of cuts, and a tree lists its nodes level by level, so that it needs no
//! links: counting the splits before a node finds its children. Every read here is checked.

use crate::body::{Scorer, add_leaf};
use crate::cast::{self, Plain};
use crate::error::well_formed;
use crate::format::{Header, flag, layout};
use crate::{Error, Sample};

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

/// Checked bit-packed trees.
#[derive(Clone, Copy, Debug)]
pub struct Packed<'a> {
    widths: &'a Widths,
    words: &'a [u32],
    trees: u32,
    flags: u32,
}

/// A position in the stream of bits. Only a forged blob can make one wrap.
type At = core::num::Wrapping<u32>;

fn at(bits: impl Into<u32>) -> At {
    core::num::Wrapping(bits.into())
}

impl Packed<'_> {
    /// Reads a field of up to 32 bits and moves past it. Bits past the end are zeros.
    #[inline(never)]
    fn take(&self, position: &mut At, width: u8) -> u32 {
        let (index, offset) = (position.0 as usize / 32, position.0 % 32);
        *position += u32::from(width);
        let word = |index: usize| self.words.get(index).copied().unwrap_or(0);
        let bits = word(index) >> offset | word(index + 1) << 1 << (31 - offset);
        bits & !u32::MAX.unbounded_shl(width.into())
    }

    /// The bits that a tree takes after its count, weight and score.
    fn size_of_nodes(&self, splits: u32) -> At {
        at(splits) * (at(2_u8) + at(self.widths.split) + at(self.widths.leaf)) + at(self.widths.leaf)
    }

    /// The position of the leaf that the row reaches, in the tree whose nodes start at `shape`.
    #[inline(always)]
    fn descend<S: Sample>(&self, shape: At, splits: u32, row: &[S]) -> Option<At> {
        let widths = self.widths;
        let first_split = shape + at(splits) * at(2_u8);
        // The shape has two bits for each split, which say which of its children are splits too.
        let (mut counted, mut split, mut child) = (shape, 0, 0);
        while split < splits {
            let field = self.take(&mut (first_split + at(split) * at(widths.split)), widths.split);
            let mut cut = at(field >> 1) * (at(widths.feature) + at(widths.threshold));
            let sample = *row.get(self.take(&mut cut, widths.feature) as usize)?;
            let threshold = self.take(&mut cut, widths.threshold).wrapping_shl(widths.threshold_shift.into());
            let threshold = widths.threshold_base.wrapping_add_unsigned(threshold);
            let left = sample.goes_left(threshold, self.flags & flag::FLOAT_KEYS != 0, field & 1 != 0);
            child = split.wrapping_mul(2) | u32::from(!left);
            while let unread @ 1.. = (shape + at(child) - counted).0 {
                let mut bits = self.take(&mut counted, unread.min(32) as u8);
                while bits != 0 {
                    bits &= bits - 1;
                    split = split.wrapping_add(1);
                }
            }
            if self.take(&mut counted, 1) == 0 {
                break;
            }
            split = split.wrapping_add(1);
        }
        Some(first_split + at(splits) * at(widths.split) + (at(child) - at(split)) * at(widths.leaf))
    }
}

impl<'a> Scorer<'a> for Packed<'a> {
    fn reads(layout: u32) -> bool {
        layout == layout::PACKED
    }

    #[inline(always)]
    fn load(header: &Header<'a>, _: &'a [i32], mut arrays: &'a [u8]) -> Result<Self, Error> {
        let widths = cast::take::<Widths>(&mut arrays, 1)?.first().ok_or(Error::Malformed)?;
        let packed = Self { widths, words: cast::view(arrays)?, trees: header.members, flags: header.flags };
        // Each tree and each split takes a bit or more, which bounds a prediction's work by the blob's size.
        well_formed(arrays.len() < 1 << 27)?;
        let bits = arrays.len() as u32 * 8;
        let (mut position, mut nodes_left) = (at(widths.trees_at), bits);
        for _ in 0..packed.trees {
            let splits = packed.take(&mut position, widths.count);
            nodes_left = nodes_left
                .checked_sub(splits)
                .and_then(|left| left.checked_sub(1))
                .ok_or(Error::Malformed)?;
            position += at(widths.weight) + at(widths.score) + packed.size_of_nodes(splits);
        }
        well_formed(position.0 <= bits)?;
        Ok(packed)
    }

    #[inline(never)]
    unsafe fn add<S: Sample>(&self, row: &[S], scores: &mut [i32], _: bool) -> Result<Option<usize>, Error> {
        let widths = self.widths;
        let mut position = at(widths.trees_at);
        for _ in 0..self.trees {
            let splits = self.take(&mut position, widths.count);
            let weight = self.take(&mut position, widths.weight) as i32;
            let score = self.take(&mut position, widths.score) as usize;
            let mut leaf = self.descend(position, splits, row).ok_or(Error::Malformed)?;
            position += self.size_of_nodes(splits);
            if widths.indexed != 0 {
                let index = self.take(&mut leaf, widths.leaf as u8);
                leaf = at(widths.vectors_at) + at(index) * at(scores.len() as u32) * at(widths.number);
            }
            let numbers = if self.flags & flag::VECTORS == 0 { 1 } else { scores.len() };
            for offset in 0..numbers {
                let number = widths.leaf_base.wrapping_add_unsigned(self.take(&mut leaf, widths.number));
                let votes = self.flags & flag::VOTES != 0;
                let (score, number) =
                    if votes { (number as usize, 1) } else { (score.wrapping_add(offset), number) };
                add_leaf(scores, score, weight, number)?;
            }
        }
        Ok(None)
    }
}

//! The parts of the file formats that the trainer's writer shares with the reader here.
//! Firmware does not need them. `docs/blob.md` specifies every byte.

use serde::{Deserialize, Serialize};

use crate::Error;

pub use crate::fixed::node;
pub use crate::network::{MAX_FILTERS, MAX_HIDDEN, MAX_POOLING, MAX_UNITS, TOP_ACTIVATION};
pub use crate::packed::Widths;
pub use crate::quantise::{CATEGORY, CATEGORY_LEVEL, INPUT, MAX_LEVELS, MOST_PLAIN, NEVER_MISSING};
pub use crate::region::{
    Blame, GAIN_BITS, Learning, MAX_DEVIATION, PLAINLY_OUT, TERMS, TOP_LEVEL, WEIGHT_BITS,
};
pub use crate::regular::{MAX_CUTS, MAX_DEPTH};
pub use crate::sample::float_key;
pub use crate::sections::{Sections, tag};

/// The letters that a model starts with. The format's version follows them.
pub const MODEL_MAGIC: [u8; 3] = *b"SPN";
/// The letters that a file of test vectors starts with.
pub const VECTORS_MAGIC: [u8; 3] = *b"SPV";
/// The newest version of a model's format. Every earlier one is read too.
pub const MODEL_VERSION: u8 = 3;
/// The version of both kinds of test vectors.
pub const VECTORS_VERSION: u8 = 1;
/// The bits of the NaN that stands for no value, on every core.
pub const NO_VALUE: u32 = 0x7fc0_0000;
/// The most classes that a model has.
pub const MAX_CLASSES: usize = 256;
/// The exponents at which no score is subnormal and none passes infinity.
pub const EXPONENTS: core::ops::RangeInclusive<i8> = -126..=97;

/// The numbers of a baseline record, and of the way that it learns.
pub mod baseline {
    pub use crate::region::baseline::{FIRST_MAGIC, MAGIC, MOST_SEEN, RECENT, USUAL_DEVIATION, words};
    pub use crate::region::tally::{BINS, GROSS, MOST_UNIT, ROW_WEIGHT, SETTLED, TALLY_WORDS};
}

/// The values of [`Header::layout`].
pub mod layout {
    /// Trees of fixed-width nodes.
    pub const FIXED: u8 = 0;
    /// Trees of bit-packed nodes.
    pub const PACKED: u8 = 1;
    /// A linear model.
    pub const LINEAR: u8 = 2;
    /// Trees of one regular shape.
    pub const REGULAR: u8 = 3;
    /// A network.
    pub const NETWORK: u8 = 4;
    /// No body.
    pub const EMPTY: u8 = 5;
    /// A convolution along a window's frames.
    pub const CONVOLUTION: u8 = 6;
    /// The highest layout that this runtime knows.
    pub const LAST: u8 = CONVOLUTION;
}

/// The values of [`Header::output`].
pub mod output {
    /// The one score is a value.
    pub const VALUE: u8 = 0;
    /// Two classes from one score, through the sigmoid.
    pub const SIGMOID: u8 = 1;
    /// Classes, by their share of the scores' sum.
    pub const SHARE: u8 = 2;
    /// Classes, through the softmax.
    pub const SOFTMAX: u8 = 3;
}

/// The bits of [`Header::flags`].
pub mod flag {
    /// Thresholds are 32-bit keys of floats, not whole numbers.
    pub const FLOAT_KEYS: u8 = 1;
    /// A leaf is a vote for a score.
    pub const VOTES: u8 = 2;
    /// A leaf is a vector over all scores.
    pub const VECTORS: u8 = 4;
    /// In fixed-width nodes, leaves and the vectors' entries have 32 bits, not 16.
    pub const LONG_LEAVES: u8 = 8;
    /// The model has a familiar region, outside which it answers with its last class, or with no value.
    pub const GUARDED: u8 = 16;
    /// That class comes after those that the scores stand for.
    pub const EXTRA_CLASS: u8 = 32;
    /// All of the above.
    pub const KNOWN: u8 = 63;
}

/// A model's shape. It is read in place, since decoding its fields would cost 800 bytes of flash.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Header {
    /// One of [`layout`].
    pub layout: u8,
    /// One of [`output`].
    pub output: u8,
    /// Any of [`flag`].
    pub flags: u8,
    /// One unit of a score is 2 to the power of this.
    pub exponent: i8,
    /// The length of a row.
    pub features: u16,
    /// The number of scores.
    pub scores: u16,
    /// The number of trees, of linear terms, or of hidden layers.
    pub members: u32,
    /// The most comparisons that one prediction takes.
    pub comparisons: u32,
    /// A hash of all that firmware assumes about the model.
    pub fingerprint: u32,
}

impl Header {
    /// The number of classes, which is 0 for a value.
    #[inline(always)]
    pub fn classes(&self) -> usize {
        self.scored_classes() + usize::from(self.flags & flag::EXTRA_CLASS != 0)
    }

    #[inline(always)]
    pub(crate) fn scored_classes(&self) -> usize {
        match self.output {
            output::VALUE => 0,
            output::SIGMOID => 2,
            _ => self.scores.into(),
        }
    }
}

// SAFETY: 20 bytes of integers.
unsafe impl crate::cast::Plain for Header {}

/// What the frame of a file of test vectors holds.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct VectorsHeader<'a> {
    /// The fingerprint of the model that gave the answers.
    pub fingerprint: u32,
    /// The length of a row.
    pub features: u32,
    /// The number of probabilities after each class, or 0 where the answer is a value.
    pub classes: u32,
    /// The number of cases with `f32` rows, which come first.
    pub float_cases: u32,
    /// The number of cases with `i16` rows.
    pub integer_cases: u32,
    /// Zeros that bring `body` to a multiple of four.
    pub padding: &'a [u8],
    /// The cases: each a row, padded to a multiple of four, and its answer.
    pub body: &'a [u8],
}

/// Checks a frame (magic, version, length, contents, checksum), and gives its contents.
#[inline(always)]
pub(crate) fn open(bytes: &[u8], [a, b, c]: [u8; 3], newest: u8) -> Result<&[u8], Error> {
    let &[found, length, ..] = crate::cast::view::<u32>(bytes).ok_or(Error::Misaligned)? else {
        return Err(Error::Truncated);
    };
    if found << 8 != u32::from_le_bytes([0, a, b, c]) {
        return Err(Error::Magic);
    }
    if (found >> 24).wrapping_sub(1) >= newest.into() {
        return Err(Error::Version);
    }
    let frame = bytes.get(..length as usize).ok_or(Error::Truncated)?;
    if crc32(frame) != CRC_RESIDUE {
        return Err(Error::Checksum);
    }
    frame.get(8..frame.len().wrapping_sub(4)).ok_or(Error::Malformed)
}

/// Takes one of postcard's strings of bytes off the front. All are read here, so that its decoder is linked once.
#[inline(never)]
pub(crate) fn take_string<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let string;
    (string, *bytes) = postcard::take_from_bytes(bytes).ok()?;
    Some(string)
}

/// The CRC-32 of any message that is followed by its own CRC.
pub const CRC_RESIDUE: u32 = 0x2144_DF1C;

/// The CRC-32 of zlib and Ethernet.
#[inline(never)]
pub fn crc32(bytes: &[u8]) -> u32 {
    // The usual table, for a byte at a time, would cost a device 1 KiB of flash.
    const BITS: usize = if cfg!(target_os = "none") { 2 } else { 8 };
    static TABLE: [u32; 1 << BITS] = {
        let (mut table, mut step) = ([0; 1 << BITS], 0);
        while step < BITS << BITS {
            let crc = if step % BITS == 0 { (step / BITS) as u32 } else { table[step / BITS] };
            table[step / BITS] = (crc >> 1) ^ (0xEDB8_8320 * (crc & 1));
            step += 1;
        }
        table
    };
    let step = |crc: u32, _| (crc >> BITS) ^ TABLE[crc as usize % TABLE.len()];
    !bytes.iter().fold(u32::MAX, |crc, &byte| (0..8 / BITS).fold(crc ^ u32::from(byte), step))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_crc_has_the_published_check_value() {
        assert_eq!(super::crc32(b"123456789"), 0xCBF4_3926);
    }
}

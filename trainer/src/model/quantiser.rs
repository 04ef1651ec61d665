//! From a value of a row to the unsigned level that a network or a familiar region computes with.

use spinney_runtime::format::CATEGORY_LEVEL;

/// How one level is made: the floor of the value times 2 to the power of `exponent`, less `offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quantiser {
    /// The index of the input.
    pub feature: u16,
    /// What the level says.
    pub source: Source,
    /// From -100 to 100.
    pub exponent: i8,
    /// Under 2^22 either way.
    pub offset: i32,
}

/// What a level says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// A number. A missing one gets the middle level.
    Number,
    /// A number that training never saw missing. A missing one gets the top level.
    NeverMissing,
    /// Whether the value is the category whose code is the offset.
    Category,
}

impl Quantiser {
    /// The largest offset either way. Beyond it, the two types of row could get different levels.
    pub const MOST_OFFSET: i32 = (1 << 22) - 1;

    /// The level of a value, from 0 to `top`.
    pub fn level(&self, value: f32, top: u16) -> u16 {
        // Training asks for millions of levels. This power of two and this floor need no call, and saturate far beyond `top`.
        let scaled = f64::from(value) * f64::from_bits(((1023 + i64::from(self.exponent)) as u64) << 52);
        let whole = i64::from(scaled as i32);
        let level = whole - i64::from(whole as f64 > scaled) - i64::from(self.offset);
        match self.source {
            Source::Category => u16::from(level == 0 && !value.is_nan()) * CATEGORY_LEVEL,
            Source::Number if value.is_nan() => top / 2 + 1,
            Source::NeverMissing if value.is_nan() => top,
            Source::Number | Source::NeverMissing => level.clamp(0, top.into()) as u16,
        }
    }

    /// The same with an exponent of at most this, and the same value at the middle of `0..=top`.
    #[must_use]
    pub fn no_finer_than(self, exponent: i8, top: u16) -> Self {
        let (middle, exponent) = (i32::from(top / 2 + 1), exponent.min(self.exponent));
        let coarser = (self.exponent - exponent).min(31);
        Self { exponent, offset: ((self.offset + middle) >> coarser) - middle, ..self }
    }

    pub(super) fn is_valid(&self, inputs: usize) -> bool {
        usize::from(self.feature) < inputs
            && self.exponent.unsigned_abs() <= 100
            && self.offset.unsigned_abs() <= Self::MOST_OFFSET as u32
    }
}

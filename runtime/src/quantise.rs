//! From a row to the unsigned levels that networks and familiar regions compute with.

use crate::Sample;
use crate::body::require;
use crate::cast;
use crate::inputs::Inputs;

/// The most inputs of a network or a region.
pub const MAX_LEVELS: usize = 256;
/// The level of a category that the row holds. Any other has the level 0.
pub const CATEGORY_LEVEL: u16 = 256;
/// In a source: the level says whether the row holds the category whose code is the offset.
pub const CATEGORY: u16 = 1 << 15;
/// In a source: a missing value gets the top level, and not the middle one.
pub const NEVER_MISSING: u16 = 1 << 14;
/// The bits of a source that name its input.
const INPUT: u16 = NEVER_MISSING - 1;

/// How each level is made.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quantisers<'a> {
    /// For each level, an exponent in the low byte and a signed offset above it.
    scales: &'a [i32],
    sources: &'a [u16],
}

impl<'a> Quantisers<'a> {
    /// Takes so many off the front of `bytes`.
    #[inline(always)]
    pub fn take(bytes: &mut &'a [u8], count: usize) -> Option<Self> {
        require((1..=MAX_LEVELS).contains(&count))?;
        Some(Self {
            scales: cast::take(bytes, count)?,
            sources: cast::take(bytes, count.next_multiple_of(2))?,
        })
    }

    pub fn len(&self) -> usize {
        self.scales.len()
    }

    /// The input that a level is made from.
    pub fn input(&self, level: usize) -> usize {
        self.sources.get(level).map_or(0, |source| source & INPUT).into()
    }

    #[inline(always)]
    pub fn read_only(&self, inputs: usize) -> bool {
        (0..self.len()).all(|level| self.input(level) < inputs)
    }

    /// Each level, from 0 to `top`: the floor of the value times 2 to the power of the exponent, less the offset.
    #[inline(always)]
    pub fn levels<S: Sample>(self, row: Inputs<'_, S>, top: u16) -> impl Iterator<Item = u16> {
        self.scales.iter().zip(self.sources).map(move |(&scale, &source)| {
            match row.get((source & INPUT).into()).map(|value| value.fixed(scale as i8) - (scale >> 8)) {
                None if source & NEVER_MISSING != 0 => top,
                level if source & CATEGORY != 0 => u16::from(level == Some(0)) * CATEGORY_LEVEL,
                None => top / 2 + 1,
                Some(level) => level.max(0).min(top.into()) as u16,
            }
        })
    }
}

//! From a row to the unsigned levels that networks and familiar regions compute with.

use crate::Sample;
use crate::body::{require, some};
use crate::cast::{recast, split};
use crate::inputs::Inputs;
use crate::opaque::Opaque;

/// The most inputs of a network or a region.
pub const MAX_LEVELS: usize = 256;
/// The level of a category that the row holds. Any other has the level 0.
pub const CATEGORY_LEVEL: u16 = 256;
/// In a source: the level says whether the row holds the category whose code is the offset.
pub const CATEGORY: u16 = 1 << 15;
/// In a source: a missing value gets the top level, and not the middle one.
pub const NEVER_MISSING: u16 = 1 << 14;
/// The bits of a source that name its input.
pub const INPUT: u16 = NEVER_MISSING - 1;

/// An `i16` times 2 to the power of this still fits 24 bits, so that it needs no clamp.
pub const MOST_PLAIN: i8 = 8;

/// How each level is made. Those that are `IN_ORDER` are the row's numbers in their order, and need no sources.
#[derive(Clone, Copy, Debug)]
pub struct Quantisers<'a, const IN_ORDER: bool = false> {
    /// For each level, an exponent in the low byte and a signed offset above it.
    pub(crate) scales: &'a [u32],
    sources: &'a [u16],
}

impl<'a, const IN_ORDER: bool> Quantisers<'a, IN_ORDER> {
    /// Takes so many off the front of `words`, if they read no more than so many inputs.
    #[inline(always)]
    pub const fn take(words: &mut &'a [u32], count: u32, inputs: usize) -> Option<Self> {
        some!(require(count.wrapping_sub(1) < MAX_LEVELS as u32));
        let count = count as usize;
        let scales = some!(split(words, count));
        let all = Self {
            scales,
            sources: recast(some!(split(words, if IN_ORDER { 0 } else { (count + 1) >> 1 }))),
        };
        let mut level = 0;
        while level < count {
            // SAFETY: it is one of the levels.
            some!(require(((unsafe { all.source(level) } & INPUT) as usize) < inputs));
            level += 1;
        }
        Some(all)
    }

    #[inline(always)]
    pub(crate) const fn len(&self) -> usize {
        self.scales.len()
    }

    /// # Safety
    /// The level is one of these.
    #[inline(always)]
    const unsafe fn source(&self, level: usize) -> u16 {
        // SAFETY: the caller's promise, and `take` found a source for each.
        if IN_ORDER { level as u16 } else { unsafe { *self.sources.as_ptr().add(level) } }
    }

    /// The input that a level is made from.
    #[inline(always)]
    pub(crate) fn input(&self, level: usize) -> usize {
        // SAFETY: it was just checked.
        if level < self.len() { usize::from(unsafe { self.source(level) } & INPUT) } else { 0 }
    }

    /// Whether the row lacks a value that is never missing.
    #[inline(always)]
    pub(crate) fn miss_any<S: Sample>(&self, row: Inputs<'_, S>) -> bool {
        let is_missed =
            |&source: &u16| source & NEVER_MISSING != 0 && row.get((source & INPUT).into()).is_none();
        self.sources.iter().take(self.len()).any(is_missed)
    }

    /// Whether the levels need nothing but shifts of a row's counts, in their order.
    #[inline(always)]
    pub(crate) const fn are_plain(&self) -> bool {
        let (mut level, mut scales) = (0, self.scales);
        while let [scale, rest @ ..] = scales
            // SAFETY: it is one of the levels.
            && unsafe { self.source(level) } as usize == level
            && *scale as i8 <= MOST_PLAIN
        {
            (level, scales) = (level + 1, rest);
        }
        scales.is_empty()
    }

    /// Each level, from 0 to `top`: the floor of the value times 2 to the power of the exponent, less the offset.
    #[inline(always)]
    pub(crate) fn for_each<S: Sample>(self, row: Inputs<'_, S>, top: u16, mut take: impl FnMut(usize, u16)) {
        let mut place = 0;
        loop {
            // SAFETY: there is a level at least, and the loop ends after the last.
            let (scale, source) = unsafe { (*self.scales.get_unchecked(place), self.source(place)) };
            let (input, flags) = if IN_ORDER { (place, 0) } else { (usize::from(source & INPUT), source) };
            let level = match row.get(input).map(|value| value.fixed(scale as i8) - (scale as i32 >> 8)) {
                Some(level) if flags & CATEGORY == 0 => saturate(level, top),
                Some(level) => u16::from(level == 0) * CATEGORY_LEVEL,
                None if flags & NEVER_MISSING != 0 => top,
                None => u16::from(flags & CATEGORY == 0) * (top / 2 + 1),
            };
            take(place, level);
            place = (place + 1).opaque();
            if place == self.len() {
                return;
            }
        }
    }
}

/// The nearest of `0..=top`, which is a power of two less one.
#[inline(always)]
pub(crate) fn saturate(level: i32, top: u16) -> u16 {
    if cfg!(thumb2) {
        // That is one instruction there.
        return level.min(top.into()).max(0) as u16;
    }
    if level as u32 <= top.into() { level as u16 } else { !(level.opaque() >> 31) as u16 & top }
}

//! What the layouts have in common: each adds to scores.

use core::mem::MaybeUninit;

use crate::Sample;
use crate::format::{Header, layout};
use crate::inputs::Inputs;

/// A layout that a [`Loaded`](crate::Loaded) model can have. Use it as a bound, for code that takes any of them.
pub trait Body<'a>: Scorer<'a> {}
impl<'a, T: Scorer<'a>> Body<'a> for T {}

/// Not nameable outside the crate, so that only the layouts here are bodies.
pub trait Scorer<'a>: Sized {
    /// Whether this type serves a familiar region.
    const GUARDED: bool = false;

    /// Whether this type reads the given [`layout`](crate::format::layout).
    fn reads(layout: u8) -> bool;

    /// Checks the arrays that follow the bias, for so many inputs, and gives `None` if they are malformed.
    fn load(header: &Header, inputs: usize, arrays: &'a [u8]) -> Option<Self>;

    /// Adds to the scores, or gives `None` where it meets an index that is out of range.
    ///
    /// # Safety
    /// The header must be the one that was loaded, and the row and the scores as long as it says.
    unsafe fn add<S: Sample>(&self, work: &mut Work<'_, S>) -> Option<()>;
}

/// One prediction.
pub struct Work<'w, S> {
    /// Whether to leave out the trees that cannot change the winner.
    pub(crate) may_stop: bool,
    pub(crate) header: &'w Header,
    pub(crate) row: Inputs<'w, S>,
    pub(crate) bias: &'w [i32],
    /// They start as the bias.
    pub(crate) scores: &'w mut [i32],
    /// Stack for the row's keys.
    pub(crate) spare: &'w mut [MaybeUninit<i32>],
}

/// The body of a model that only detects anomalies.
#[derive(Clone, Copy, Debug)]
pub struct Empty;

impl<'a> Scorer<'a> for Empty {
    fn reads(layout: u8) -> bool {
        layout == layout::EMPTY
    }

    fn load(_: &Header, _: usize, _: &'a [u8]) -> Option<Self> {
        Some(Self)
    }

    unsafe fn add<S: Sample>(&self, _: &mut Work<'_, S>) -> Option<()> {
        Some(())
    }
}

/// One of two layouts.
#[derive(Clone, Copy, Debug)]
pub enum Either<A, B> {
    #[doc(hidden)]
    First(A),
    #[doc(hidden)]
    Second(B),
}

impl<'a, A: Scorer<'a>, B: Scorer<'a>> Scorer<'a> for Either<A, B> {
    #[inline(always)]
    fn reads(layout: u8) -> bool {
        A::reads(layout) || B::reads(layout)
    }

    #[inline(always)]
    fn load(header: &Header, inputs: usize, arrays: &'a [u8]) -> Option<Self> {
        if A::reads(header.layout) {
            A::load(header, inputs, arrays).map(Self::First)
        } else {
            B::load(header, inputs, arrays).map(Self::Second)
        }
    }

    #[inline(always)]
    unsafe fn add<S: Sample>(&self, work: &mut Work<'_, S>) -> Option<()> {
        // SAFETY: the caller's promise is passed on.
        unsafe {
            match self {
                Self::First(body) => body.add(work),
                Self::Second(body) => body.add(work),
            }
        }
    }
}

/// Adds `weight * leaf` to a score. The trainer rules out overflow, so only a forged blob can wrap.
#[inline(always)]
pub(crate) fn add_to(score: &mut i32, weight: u32, leaf: i32) -> i32 {
    *score = score.wrapping_add(leaf.wrapping_mul(weight as i32));
    *score
}

/// Makes a broken rule of the format a `None`.
#[inline(always)]
pub(crate) fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}

//! What the layouts have in common: each adds to scores.

use crate::format::Header;
use crate::{Error, Sample};

/// A layout that a [`Loaded`](crate::Loaded) model can have. Use it as a bound, for code that takes any of them.
pub trait Body<'a>: Scorer<'a> {}
impl<'a, T: Scorer<'a>> Body<'a> for T {}

/// Not nameable outside the crate, so that only the layouts here are bodies.
pub trait Scorer<'a>: Sized {
    /// Whether this type reads the given [`layout`](crate::format::layout).
    fn reads(layout: u32) -> bool;

    /// Checks the arrays that follow the bias.
    fn load(header: &Header<'a>, bias: &'a [i32], arrays: &'a [u8]) -> Result<Self, Error>;

    /// Adds to `scores`, which start as the bias. With `may_stop` it may instead give the winning
    /// class, as soon as that is certain.
    ///
    /// # Safety
    /// `row` must be as long as the header that was loaded says.
    unsafe fn add<S: Sample>(
        &self,
        row: &[S],
        scores: &mut [i32],
        may_stop: bool,
    ) -> Result<Option<usize>, Error>;

    /// Whether scores are the bits of floats, not integers.
    fn scores_are_floats(&self) -> bool {
        false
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
    fn reads(layout: u32) -> bool {
        A::reads(layout) || B::reads(layout)
    }

    #[inline(always)]
    fn load(header: &Header<'a>, bias: &'a [i32], arrays: &'a [u8]) -> Result<Self, Error> {
        if A::reads(header.layout) {
            A::load(header, bias, arrays).map(Self::First)
        } else {
            B::load(header, bias, arrays).map(Self::Second)
        }
    }

    #[inline(always)]
    unsafe fn add<S: Sample>(
        &self,
        row: &[S],
        scores: &mut [i32],
        may_stop: bool,
    ) -> Result<Option<usize>, Error> {
        // SAFETY: the caller's promise about the row is passed on.
        unsafe {
            match self {
                Self::First(body) => body.add(row, scores, may_stop),
                Self::Second(body) => body.add(row, scores, may_stop),
            }
        }
    }

    fn scores_are_floats(&self) -> bool {
        match self {
            Self::First(body) => body.scores_are_floats(),
            Self::Second(body) => body.scores_are_floats(),
        }
    }
}

/// Adds `weight * leaf` to a score. The trainer rules out overflow, so only a forged blob can wrap.
#[inline(always)]
pub(crate) fn add_leaf(scores: &mut [i32], score: usize, weight: i32, leaf: i32) -> Result<i32, Error> {
    let score = scores.get_mut(score).ok_or(Error::Malformed)?;
    *score = score.wrapping_add(weight.wrapping_mul(leaf));
    Ok(*score)
}

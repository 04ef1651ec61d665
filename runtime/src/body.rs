//! What the layouts have in common: each adds to scores. A type's body also says what else its firmware links.

use core::mem::MaybeUninit;

use crate::Sample;
use crate::format::{Header, Sections, layout};
use crate::inputs::Inputs;
use crate::region::Region;
use crate::window::frame;

/// A layout that a [`Loaded`](crate::Loaded) model can have. Use it as a bound, for code that takes any of them.
pub trait Body<'a>: Scorer<'a> {}
impl<'a, T: Scorer<'a>> Body<'a> for T {}

/// The code that a type links beside its layouts. Each constant is tested at compile time.
pub trait Links {
    /// For a familiar region.
    const REGIONS: bool = false;
    /// For choosing a class by its score. A detector has only one to choose.
    const CHOICE: bool = true;
    /// For a window.
    const WINDOWS: bool = true;
    /// A bit for each kind of [`frame`] that its windows can have.
    const FRAMES: u8 = 1 << frame::SAMPLE | 1 << frame::MEANS;
    /// For features by recipes, which frames of motion do without.
    const RECIPES: bool = Self::FRAMES != 1 << frame::MOTION;
    /// For sentinels and sets of categories.
    const RULES: bool = true;
    /// For rows and samples of `f32`.
    const FLOATS: bool = true;
}

/// Not nameable outside the crate, so that only the layouts here are bodies.
pub trait Scorer<'a>: Links + Sized {
    /// Whether this type reads the given [`layout`](crate::format::layout).
    fn reads(layout: u8) -> bool;

    /// Checks the arrays, and gives `None` if they are malformed.
    fn load(blob: Unchecked<'a>) -> Option<Self>;

    /// The familiar region, if this type serves one and the model has one.
    #[inline(always)]
    fn region(&self) -> Option<&Region<'a>> {
        None
    }

    /// Adds to the scores, or gives `None` where it meets an index that is out of range. `L` is the outermost type.
    ///
    /// # Safety
    /// The header must be the one that was loaded, and the row and the scores as long as it says.
    unsafe fn add<L: Links, S: Sample>(&self, work: Work<'_, S>) -> Option<()>;
}

/// What a body is loaded from.
#[derive(Clone, Copy)]
pub struct Unchecked<'a> {
    pub(crate) header: &'a Header,
    /// The number of values that the body may read.
    pub(crate) inputs: usize,
    /// What follows the bias.
    pub(crate) arrays: &'a [u32],
    pub(crate) sections: Sections<'a>,
}

/// One prediction.
#[repr(C)] // Bytes first: Thumb reaches only the first 32 of them in one instruction.
pub struct Work<'w, S> {
    /// Whether to leave out the trees that cannot change the winner.
    pub(crate) may_stop: bool,
    pub(crate) row: Inputs<'w, S>,
    /// They start as the bias.
    pub(crate) scores: &'w mut [i32],
    /// Stack for the row's keys.
    pub(crate) spare: &'w mut [MaybeUninit<i32>],
}

/// The body of a model that only detects anomalies.
#[derive(Clone, Copy, Debug)]
pub struct Empty;

impl Links for Empty {
    const CHOICE: bool = false;
}

impl<'a> Scorer<'a> for Empty {
    fn reads(layout: u8) -> bool {
        layout == layout::EMPTY
    }

    #[inline(always)]
    fn load(blob: Unchecked<'a>) -> Option<Self> {
        (blob.header.scored_classes() == 1).then_some(Self)
    }

    unsafe fn add<L: Links, S: Sample>(&self, _: Work<'_, S>) -> Option<()> {
        Some(())
    }
}

/// One of two layouts.
#[derive(Clone, Copy, Debug)]
pub enum Either<A, B> {
    First(A),
    Second(B),
}

impl<A: Links, B: Links> Links for Either<A, B> {
    const FRAMES: u8 = A::FRAMES | B::FRAMES;
}

impl<'a, A: Scorer<'a>, B: Scorer<'a>> Scorer<'a> for Either<A, B> {
    #[inline(always)]
    fn reads(layout: u8) -> bool {
        A::reads(layout) || B::reads(layout)
    }

    #[inline(always)]
    fn load(blob: Unchecked<'a>) -> Option<Self> {
        if A::reads(blob.header.layout) {
            A::load(blob).map(Self::First)
        } else {
            B::load(blob).map(Self::Second)
        }
    }

    #[inline(always)]
    unsafe fn add<L: Links, S: Sample>(&self, work: Work<'_, S>) -> Option<()> {
        // SAFETY: the caller's promise is passed on.
        unsafe {
            match self {
                Self::First(body) => body.add::<L, S>(work),
                Self::Second(body) => body.add::<L, S>(work),
            }
        }
    }
}

/// The values of [`Changed`]'s second parameter.
pub mod change {
    pub const FOR_ROWS: u8 = 0;
    pub const FOR_WINDOWS: u8 = 1;
    pub const WITH_SENTINELS: u8 = 2;
    pub const I16_ONLY: u8 = 3;
}

/// A body that links more or less than `B` does.
#[derive(Clone, Copy, Debug)]
pub struct Changed<B, const CHANGE: u8>(B);

impl<B: Links, const CHANGE: u8> Links for Changed<B, CHANGE> {
    const REGIONS: bool = B::REGIONS;
    const CHOICE: bool = B::CHOICE;
    const WINDOWS: bool = B::WINDOWS && CHANGE != change::FOR_ROWS || CHANGE == change::FOR_WINDOWS;
    const FRAMES: u8 = B::FRAMES;
    const RULES: bool = B::RULES && CHANGE == change::I16_ONLY || CHANGE == change::WITH_SENTINELS;
    const FLOATS: bool = B::FLOATS && CHANGE != change::I16_ONLY;
}

impl<'a, B: Scorer<'a>, const CHANGE: u8> Scorer<'a> for Changed<B, CHANGE> {
    #[inline(always)]
    fn reads(layout: u8) -> bool {
        B::reads(layout)
    }

    #[inline(always)]
    fn load(blob: Unchecked<'a>) -> Option<Self> {
        B::load(blob).map(Self)
    }

    #[inline(always)]
    fn region(&self) -> Option<&Region<'a>> {
        self.0.region()
    }

    #[inline(always)]
    unsafe fn add<L: Links, S: Sample>(&self, work: Work<'_, S>) -> Option<()> {
        // SAFETY: the caller's promise is passed on.
        unsafe { self.0.add::<L, S>(work) }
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
pub(crate) const fn require(holds: bool) -> Option<()> {
    if holds { Some(()) } else { None }
}

/// The `?` of a `const fn`. Bodies are checked in those, so that a `model.rs` is checked as it is compiled.
macro_rules! some {
    ($option:expr) => {
        match $option {
            Some(value) => value,
            None => return None,
        }
    };
}
pub(crate) use some;

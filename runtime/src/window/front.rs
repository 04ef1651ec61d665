//! All that stands in front of a window model's body, as a blob holds it or as a `model.rs` states it.

use core::marker::PhantomData;

use super::{Plan, frame};
use crate::Model;
use crate::body::{Links, require, some};
use crate::format::{Sections, tag};

/// A valid plan, with the sections that say how samples are read and how decisions become events.
#[derive(Clone, Copy, Debug)]
#[repr(C)] // What a push reads comes first: Thumb reaches only that in one instruction.
pub struct Front<'a> {
    /// [`Plan::intake`], which is worked out once.
    intake: [u16; 2],
    pub(super) plan: Plan<'a>,
    /// Whether samples may be counts, and then each channel's multiplier and offset. Most models have none.
    pub(super) scales: &'a [u32],
    /// The sentinels.
    pub(super) rules: &'a [u32],
    pub(super) events: &'a [u32],
    /// [`Plan::summed`], which is worked out once.
    pub(super) summed: u32,
    /// The same for [`Plan::before_row`] and [`Plan::features`].
    pub(super) row: [u32; 2],
}

impl<'a> Front<'a> {
    /// Gives `None` for a plan that is not valid.
    #[inline(always)]
    pub const fn new(plan: Plan<'a>, scales: &'a [u32], rules: &'a [u32], events: &'a [u32]) -> Option<Self> {
        Self::new_in::<Model<'static>>(plan, scales, rules, events)
    }

    #[inline(always)]
    const fn new_in<L: Links>(
        plan: Plan<'a>,
        scales: &'a [u32],
        rules: &'a [u32],
        events: &'a [u32],
    ) -> Option<Self> {
        some!(require(plan.is_valid_in::<L>()));
        let (intake, summed, row) = (plan.intake(), plan.summed(), [plan.before_row(), plan.features()]);
        Some(Self { intake, plan, scales, rules, events, summed, row })
    }
}

/// Where the code of a window finds its [`Front`].
pub(super) trait Source {
    /// A bit for each kind of feature that has code.
    const KINDS: u32;
    /// The same for each [`case`](super::case).
    const CASES: u32;
    /// The same for each kind of [`frame`].
    const FRAMES: u8;
    /// Whether the front is a constant.
    const IS_KNOWN: bool;
    /// Whether it is one with a single feature, whose recipe is then a constant too.
    const IS_ALONE: bool = false;
    /// Whether there is code to carry sums from one window to the next.
    const MAY_CARRY: bool;
    /// Whether there is a quick way for samples that only need copying.
    const MAY_COPY: bool;

    fn front(&self) -> &Front<'_>;
    fn rules(&self) -> &[u32];

    /// The length of each track of a window.
    #[inline(always)]
    fn length(&self) -> usize {
        self.front().plan.frames.count.into()
    }

    /// How far the tracks move on from one window to the next.
    #[inline(always)]
    fn hop(&self) -> usize {
        self.front().plan.frames.advance.into()
    }

    /// The samples of each channel that are taken in before there is work to do.
    #[inline(always)]
    fn intake(&self) -> usize {
        self.front().intake[0].into()
    }

    /// The samples from one such time to the next.
    #[inline(always)]
    fn intake_hop(&self) -> usize {
        self.front().intake[1].into()
    }

    #[inline(always)]
    fn has_frames(&self) -> bool {
        Self::FRAMES & 1 << frame::SAMPLE == 0 || self.front().plan.frames.kind != frame::SAMPLE
    }

    #[inline(always)]
    fn has_motion(&self) -> bool {
        let motion = 1 << frame::MOTION;
        Self::FRAMES == motion || Self::FRAMES & motion != 0 && self.front().plan.frames.kind == frame::MOTION
    }

    #[inline(always)]
    fn keeps_frames(&self) -> bool {
        self.front().intake[0] != self.front().plan.length
    }

    /// The first track in a stream's storage.
    #[inline(always)]
    fn tracks(&self, storage: *mut i16) -> *mut i16 {
        storage.wrapping_add(if self.has_frames() { self.channels() * self.intake() } else { 0 })
    }

    #[inline(always)]
    fn channels(&self) -> usize {
        self.front().plan.exponents.len()
    }
}

/// A blob's front, in a type that links what `L` says.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stored<'a, L> {
    front: Front<'a>,
    /// The words of scratch space, which the scores take over later. They are counted once.
    pub words: usize,
    links: PhantomData<fn() -> L>,
}

impl<'a, L: Links> Stored<'a, L> {
    #[inline(always)]
    pub fn new(plan: Plan<'a>, sections: Sections<'a>) -> Option<Self> {
        let rules = if L::RULES { sections.get(tag::INPUTS) } else { &[] };
        let front = Front::new_in::<L>(plan, sections.get(tag::SCALES), rules, sections.get(tag::EVENTS))?;
        Some(Self { front, words: plan.scratch().max(plan.scores.into()) as usize, links: PhantomData })
    }
}

impl<L: Links> Source for Stored<'_, L> {
    const KINDS: u32 = u32::MAX;
    const CASES: u32 = u32::MAX;
    const FRAMES: u8 = L::FRAMES;
    const IS_KNOWN: bool = false;
    const MAY_CARRY: bool = true;
    const MAY_COPY: bool = true;

    #[inline(always)]
    fn front(&self) -> &Front<'_> {
        &self.front
    }

    #[inline(always)]
    fn rules(&self) -> &[u32] {
        if L::RULES { self.front.rules } else { &[] }
    }
}

/// A front that is known when the firmware is compiled, so that its code has only what it needs.
pub trait KnownFront {
    /// The front.
    const FRONT: Front<'static>;
}

/// Takes no room.
pub(super) struct Known<K>(pub PhantomData<fn() -> K>);

impl<K: KnownFront> Source for Known<K> {
    const KINDS: u32 = K::FRONT.plan.kinds();
    const CASES: u32 = K::FRONT.plan.cases();
    const FRAMES: u8 = 1 << K::FRONT.plan.frames.kind;
    const IS_KNOWN: bool = true;
    const IS_ALONE: bool = K::FRONT.plan.recipes.len() == 1;
    const MAY_CARRY: bool = K::FRONT.plan.carried() > 0;
    const MAY_COPY: bool = K::FRONT.plan.copies() && K::FRONT.rules.is_empty();

    #[inline(always)]
    fn front(&self) -> &Front<'_> {
        &K::FRONT
    }

    #[inline(always)]
    fn rules(&self) -> &[u32] {
        K::FRONT.rules
    }
}

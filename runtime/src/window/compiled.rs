//! The stream of a `model.rs`, whose sizes are constants.

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::front::{Known, KnownFront};
use super::ring::Ring;
use crate::Sample;

/// A stream with its storage of `KEPT` places. It measures a window in `SCRATCH` words of stack.
#[repr(C)] // The state first: Thumb reaches only the first bytes in one instruction.
pub struct Compiled<K, const KEPT: usize, const SCRATCH: usize> {
    ring: Ring<Known<K>>,
    storage: [i16; KEPT],
}

impl<K: KnownFront, const KEPT: usize, const SCRATCH: usize> Compiled<K, KEPT, SCRATCH> {
    /// A stream at the start of a recording. It is all zeros, and so takes no flash in a `static`.
    pub const NEW: Self = {
        let plan = K::FRONT.plan;
        assert!(KEPT as u64 >= plan.kept() as u64 && SCRATCH as u64 >= plan.scratch() as u64);
        Self { ring: Ring::new(Known(PhantomData)), storage: [0; KEPT] }
    };

    /// Forgets all samples and votes.
    #[inline]
    pub fn reset(&mut self) {
        self.ring.reset(&mut self.storage);
    }

    /// Takes a value for each channel, and says whether that completes a window.
    #[inline(always)]
    pub fn push<S: Sample>(&mut self, sample: &[S]) -> bool {
        // SAFETY: `NEW` checked the storage's size.
        unsafe { self.ring.push(&mut self.storage, sample) == Ok(true) }
    }

    /// The features of the last complete window.
    #[inline(always)]
    pub fn row(&self) -> &[i16] {
        // SAFETY: `NEW` checked the storage's size.
        unsafe { self.ring.row(&self.storage) }
    }

    /// Computes the features of the latest samples.
    #[inline(always)]
    pub fn measure(&mut self) -> &[i16] {
        // SAFETY: `NEW` checked the storage's size.
        unsafe { Self::measure_stream(&self.ring, &mut self.storage) };
        self.row()
    }

    /// The class after the vote or, for a model of events, an event if there is one.
    #[inline(always)]
    pub fn decide(&mut self, classify: impl FnOnce(&[i16]) -> usize) -> Option<usize> {
        // SAFETY: `NEW` checked the storage's size.
        unsafe {
            let measured = |ring: &Ring<_>, storage: &mut [i16]| {
                Self::measure_stream(ring, &mut *storage.as_mut_ptr().cast());
                Ok(classify(ring.row(storage)))
            };
            self.ring.decide(&mut self.storage, measured).ok()?
        }
    }

    /// A function of its own, so that the body can have the stack that this gives up.
    #[inline(never)]
    unsafe fn measure_stream(ring: &Ring<Known<K>>, storage: &mut [i16; KEPT]) {
        // SAFETY: the caller's promise, and `NEW` checked the size of the scratch space.
        unsafe { ring.measure(storage, &mut [MaybeUninit::uninit(); SCRATCH]) }
    }
}

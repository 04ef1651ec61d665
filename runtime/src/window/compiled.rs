//! The stream of a `model.rs`, whose sizes are constants.

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::carry::Carried;
use super::front::{Known, KnownFront};
use super::sliding::Sliding;
use crate::Sample;

/// A stream with its storage of `KEPT` places and its `CARRIED` sums. It measures a window in `SCRATCH` words of stack.
#[repr(C)] // The state first: Thumb reaches only the first bytes in one instruction.
pub struct Compiled<K, const KEPT: usize, const SCRATCH: usize, const CARRIED: usize> {
    window: Sliding<Known<K>>,
    storage: [i16; KEPT],
    carried: [Carried; CARRIED],
}

impl<K: KnownFront, const KEPT: usize, const SCRATCH: usize, const CARRIED: usize>
    Compiled<K, KEPT, SCRATCH, CARRIED>
{
    /// A stream at the start of a recording. It is all zeros, and so takes no flash in a `static`.
    pub const NEW: Self = {
        let plan = K::FRONT.plan;
        assert!(KEPT as u64 >= plan.kept() as u64 && SCRATCH as u64 >= plan.scratch() as u64);
        assert!(CARRIED as u64 == plan.carried() as u64);
        Self { window: Sliding::new(Known(PhantomData)), storage: [0; KEPT], carried: [[0; 2]; CARRIED] }
    };

    /// Forgets all samples and votes.
    #[inline]
    pub fn reset(&mut self) {
        self.window.reset(&mut self.storage);
    }

    /// Takes a value for each channel, and says whether that completes a window.
    #[inline(always)]
    pub fn push<S: Sample>(&mut self, sample: &[S]) -> bool {
        // SAFETY: `NEW` checked the storage's size.
        unsafe { self.window.push(&mut self.storage, sample) == Ok(true) }
    }

    /// Takes samples off the front of `samples` until `decide` answers for a complete window, or none are left.
    #[inline(always)]
    pub fn push_block<S: Sample, const CHANNELS: usize, T>(
        &mut self,
        samples: &mut &[[S; CHANNELS]],
        mut decide: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let (mut values, mut answer) = (samples.as_flattened(), None);
        while answer.is_none()
            // SAFETY: `NEW` checked the storage's size.
            && unsafe { self.window.push_block(&mut self.storage, &mut values) } == Ok(true)
        {
            answer = decide(self);
        }
        *samples = values.as_chunks().0;
        answer
    }

    /// The features of the last complete window.
    #[inline(always)]
    pub fn row(&self) -> &[i16] {
        // SAFETY: `NEW` checked the storage's size.
        unsafe { self.window.row(&self.storage) }
    }

    /// Computes the features of a complete window.
    #[inline(always)]
    pub fn measure(&mut self) -> &[i16] {
        // SAFETY: `NEW` checked the storage's size.
        unsafe { Self::measure_stream(&mut self.window, &mut self.storage, &mut self.carried) };
        self.row()
    }

    /// The class after the vote or, for a model of events, an event if there is one.
    #[inline(always)]
    pub fn decide(&mut self, classify: impl FnOnce(&[i16]) -> usize) -> Option<usize> {
        // SAFETY: `NEW` checked the storage's size.
        unsafe {
            let measured = |window: &mut Sliding<_>, storage: &mut [i16]| {
                Self::measure_stream(window, &mut *storage.as_mut_ptr().cast(), &mut self.carried);
                Ok(classify(window.row(storage)))
            };
            self.window.decide(&mut self.storage, measured).ok()?
        }
    }

    /// A function of its own, so that the body can have the stack that this gives up.
    #[inline(never)]
    unsafe fn measure_stream(
        window: &mut Sliding<Known<K>>,
        storage: &mut [i16; KEPT],
        carried: &mut [Carried; CARRIED],
    ) {
        // SAFETY: the caller's promise, and `NEW` checked the sizes.
        unsafe { window.measure(storage, &mut [MaybeUninit::uninit(); SCRATCH], carried) }
    }
}

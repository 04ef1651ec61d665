//! The last window's samples, channel by channel, and the way from them to a decision.

use super::carry::{Carried, Carry};
use super::events::Events;
use super::features::measure;
use super::front::Source;
use super::motion::relate_frames;
use crate::Error;
use crate::cast::Slot;

/// What a stream keeps beside its storage, which starts with each channel's samples, any frames, the row and the votes.
#[derive(Clone, Copy, Debug)]
#[repr(C)] // Small fields first: Thumb reaches only those in one instruction.
pub(super) struct Sliding<F> {
    /// The samples that the window has so far, up to its length. Under zero, so many are still to be skipped.
    pub filled: i32,
    /// The same for its frames, where it keeps those.
    pub framed: i16,
    /// A bit for each window that was measured, with this one's lowest.
    pub measured: u8,
    events: Events,
    pub source: F,
}

impl<F> Sliding<F> {
    /// With storage of zeros, it is at the start of a recording.
    #[inline(always)]
    pub const fn new(source: F) -> Self {
        Self { filled: 0, framed: 0, measured: 0, events: Events::NONE, source }
    }
}

/// The calls that are unsafe ask that the storage have [`Plan::kept`](super::Plan::kept) places or more.
impl<F: Source> Sliding<F> {
    /// Forgets all samples and votes.
    #[inline]
    pub fn reset(&mut self, storage: &mut [i16]) {
        for place in storage {
            // SAFETY: it is a reference. Volatile keeps this from linking 200 bytes of `memset`.
            unsafe { core::ptr::write_volatile(place, 0) };
        }
        (self.filled, self.framed, self.measured, self.events) = (0, 0, 0, Events::NONE);
    }

    /// Computes the features of a complete window.
    ///
    /// # Safety
    /// Beside the above, `scratch` has [`Plan::scratch`](super::Plan::scratch) places or more. `carried` is the same
    /// each time, and is empty unless the plan [overlaps](super::Plan::overlaps).
    #[inline(always)]
    pub unsafe fn measure(
        &mut self,
        storage: &mut [i16],
        scratch: &mut [impl Slot],
        carried: &mut [Carried],
    ) {
        let tracks = self.source.tracks(storage.as_mut_ptr());
        if self.source.has_motion() {
            // SAFETY: the caller's promise.
            return unsafe {
                relate_frames(&self.source, tracks, storage.as_mut_ptr().add(self.row_places().start))
            };
        }
        let carry = Carry::new(carried, self.measured & 3 == 2);
        self.measured |= u8::from(F::MAY_CARRY);
        // SAFETY: the caller's promise.
        unsafe { measure(&self.source, tracks, scratch.as_mut_ptr().cast(), &carry) };
    }

    /// The features that were last computed.
    #[inline(always)]
    pub unsafe fn row<'s>(&self, storage: &'s [i16]) -> &'s [i16] {
        // SAFETY: the caller's promise.
        unsafe { storage.get_unchecked(self.row_places()) }
    }

    /// [`Plan::kept`](super::Plan::kept), from what was worked out once.
    #[inline(always)]
    pub fn kept(&self) -> usize {
        self.row_places().end + usize::from(self.source.front().plan.vote)
    }

    #[inline(always)]
    fn row_places(&self) -> core::ops::Range<usize> {
        let [start, features] = self.source.front().row.map(|places| places as usize);
        start..start + features
    }

    /// Makes the decision for a complete window: the class after the vote or, for a model of events, an event if there
    /// is one. `classify` measures the window and gives its class.
    #[inline(always)]
    pub unsafe fn decide(
        &mut self,
        storage: &mut [i16],
        classify: impl FnOnce(&mut Self, &mut [i16]) -> Result<usize, Error>,
    ) -> Result<Option<usize>, Error> {
        let (has_events, mut class) = (!self.source.front().events.is_empty(), None);
        // SAFETY: the caller's promise.
        unsafe {
            if !has_events || !self.events.is_still(&self.source, self.source.tracks(storage.as_mut_ptr())) {
                let (found, start) = (classify(self, storage)?, self.row_places().end);
                let votes =
                    storage.get_unchecked_mut(start..start + usize::from(self.source.front().plan.vote));
                class = Some(if votes.len() > 1 { vote(votes, found) } else { found });
            }
        }
        Ok(if !has_events || self.events.is_event(&self.source, class) { class } else { None })
    }
}

/// Adds a class to the last few, and gives the commonest. Of those that tie, the latest wins.
#[inline(never)]
pub fn vote(votes: &mut [i16], class: usize) -> usize {
    // Class indices plus one, latest first, and zeros until they have filled.
    votes.iter_mut().fold((class as i16).wrapping_add(1), |newer, place| core::mem::replace(place, newer));
    let (mut winner, mut most) = (class, 0);
    for &candidate in votes.iter().take_while(|&&vote| vote > 0) {
        let count = votes.iter().filter(|&&vote| vote == candidate).count();
        if count > most {
            (winner, most) = (candidate as usize - 1, count);
        }
    }
    winner
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_commonest_class_wins_and_the_latest_breaks_a_tie() {
        let mut votes = [0; 3];
        assert_eq!(
            [4, 0, 4, 4, 0, 7, 0, 7].map(|class| super::vote(&mut votes, class)),
            [4, 0, 4, 4, 4, 7, 0, 7]
        );
    }
}

//! The last window's samples, channel by channel, and the way from them to a decision.

use super::count::{PLAIN, count};
use super::events::Events;
use super::features::measure;
use super::front::Source;
use crate::cast::Slot;
use crate::inputs::Inputs;
use crate::{Error, Sample};

/// What a stream keeps beside its storage, which starts with a ring of samples for each channel, the row and the votes.
#[derive(Clone, Copy, Debug)]
#[repr(C)] // Small fields first: Thumb reaches only those in one instruction.
pub(super) struct Ring<F> {
    /// The samples so far, less a hop for each window.
    filled: i32,
    /// Where in each ring the latest sample is: always under the length.
    latest: u16,
    events: Events,
    pub source: F,
}

/// The storage, by purpose.
struct Parts<'s> {
    rings: &'s [i16],
    row: &'s mut [i16],
    votes: &'s mut [i16],
}

impl<F> Ring<F> {
    /// With storage of zeros, it is at the start of a recording.
    #[inline(always)]
    pub const fn new(source: F) -> Self {
        Self { filled: 0, latest: 0, events: Events::NONE, source }
    }
}

/// The calls that are unsafe ask that the storage have [`Plan::kept`](super::Plan::kept) places or more.
impl<F: Source> Ring<F> {
    /// Forgets all samples and votes.
    #[inline]
    pub fn reset(&mut self, storage: &mut [i16]) {
        for place in storage {
            // SAFETY: it is a reference. Volatile keeps this from linking 200 bytes of `memset`.
            unsafe { core::ptr::write_volatile(place, 0) };
        }
        (self.filled, self.latest, self.events) = (0, 0, Events::NONE);
    }

    /// Takes a value for each channel, and says whether that completes a window. A missing value repeats the one before.
    #[inline(always)]
    pub unsafe fn push<S: Sample>(&mut self, storage: &mut [i16], sample: &[S]) -> Result<bool, Error> {
        let (front, length, previous) = (self.source.front(), self.source.length(), usize::from(self.latest));
        if sample.len() != self.source.channels() {
            return Err(Error::RowLength);
        }
        if S::WHOLE && front.scales.first() == Some(&0) {
            return Err(Error::NoScale);
        }
        let latest = if previous + 1 == length { 0 } else { previous + 1 };
        let (inputs, mut place) = (
            Inputs { values: sample, rules: self.source.rules() },
            storage.as_mut_ptr().wrapping_add(latest),
        );
        for (channel, &exponent) in front.plan.exponents.iter().enumerate() {
            // SAFETY: each channel has a ring, and both places in it are under the length.
            unsafe {
                *place = match inputs.get(channel) {
                    None => *place.sub(latest).add(previous),
                    Some(value) if S::WHOLE => value.whole_key(),
                    Some(value) => count(
                        value.to_f32(),
                        exponent,
                        front.scales.get(channel + 1).map_or(PLAIN, |&word| word),
                    ),
                };
            }
            place = place.wrapping_add(length);
        }
        self.latest = latest as u16;
        self.filled = self.filled.wrapping_add(1);
        if self.filled < i32::from(front.plan.length) {
            return Ok(false);
        }
        self.filled -= i32::from(front.plan.hop);
        Ok(true)
    }

    /// Computes the features of the latest samples.
    ///
    /// # Safety
    /// Beside the above, `scratch` has [`Plan::scratch`](super::Plan::scratch) places or more.
    #[inline(always)]
    pub unsafe fn measure(&self, storage: &mut [i16], scratch: &mut [impl Slot]) {
        // SAFETY: the caller's promise.
        unsafe {
            let Parts { rings, row, .. } = self.parts(storage);
            measure(&self.source, rings.as_ptr(), self.latest.into(), scratch.as_mut_ptr().cast(), row);
        }
    }

    /// The features that were last computed.
    #[inline(always)]
    pub unsafe fn row<'s>(&self, storage: &'s [i16]) -> &'s [i16] {
        let (start, length) =
            (self.source.channels() * self.source.length(), self.source.front().plan.recipes.len());
        // SAFETY: the caller's promise.
        unsafe { storage.get_unchecked(start..start + length) }
    }

    /// Makes the decision for a complete window: the class after the vote or, for a model of events, an event if there
    /// is one. `classify` measures the window and gives its class.
    #[inline(always)]
    pub unsafe fn decide(
        &mut self,
        storage: &mut [i16],
        classify: impl FnOnce(&Self, &mut [i16]) -> Result<usize, Error>,
    ) -> Result<Option<usize>, Error> {
        let (has_events, mut class) = (!self.source.front().events.is_empty(), None);
        // SAFETY: the caller's promise.
        unsafe {
            if !has_events
                || !self.events.is_still(&self.source, self.parts(storage).rings, self.latest.into())
            {
                let (found, votes) = (classify(self, storage)?, self.parts(storage).votes);
                class = Some(if votes.len() > 1 { vote(votes, found) } else { found });
            }
        }
        Ok(if !has_events || self.events.is_event(&self.source, class) { class } else { None })
    }

    #[inline(always)]
    unsafe fn parts<'s>(&self, storage: &'s mut [i16]) -> Parts<'s> {
        let plan = &self.source.front().plan;
        // SAFETY: the caller's promise.
        unsafe {
            let (rings, rest) = storage.split_at_mut_unchecked(self.source.channels() * self.source.length());
            let (row, rest) = rest.split_at_mut_unchecked(plan.recipes.len());
            Parts { rings, row, votes: rest.get_unchecked_mut(..plan.vote.into()) }
        }
    }
}

/// Adds a class to the last few, and gives the commonest. Of those that tie, the latest wins.
#[inline(never)]
fn vote(votes: &mut [i16], class: usize) -> usize {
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

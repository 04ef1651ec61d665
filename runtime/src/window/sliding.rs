//! The last window's samples, channel by channel, and the way from them to a decision.
//!
//! Each channel's samples lie in their order, so that no pass has to wrap around. The first sample after a complete
//! window moves those that the next window keeps down by a hop.

use super::QUICK_CHANNELS;
use super::arithmetic::divide_by_size;
use super::carry::{Carried, Carry};
use super::count::{PLAIN, count, places, plain_counts};
use super::events::Events;
use super::features::measure;
use super::front::Source;
use super::passes::move_down;
use crate::cast::Slot;
use crate::inputs::Inputs;
use crate::{Error, Sample};

/// What a stream keeps beside its storage, which starts with each channel's samples, the row and the votes.
#[derive(Clone, Copy, Debug)]
#[repr(C)] // Small fields first: Thumb reaches only those in one instruction.
pub(super) struct Sliding<F> {
    /// The samples that the window has so far, up to its length. Under zero, so many are still to be skipped.
    filled: i32,
    /// A bit for each window that was measured, with this one's lowest.
    measured: u8,
    events: Events,
    pub source: F,
}

impl<F> Sliding<F> {
    /// With storage of zeros, it is at the start of a recording.
    #[inline(always)]
    pub const fn new(source: F) -> Self {
        Self { filled: 0, measured: 0, events: Events::NONE, source }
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
        (self.filled, self.measured, self.events) = (0, 0, Events::NONE);
    }

    /// Takes a value for each channel, and says whether that completes a window.
    #[inline(always)]
    pub unsafe fn push<S: Sample>(&mut self, storage: &mut [i16], sample: &[S]) -> Result<bool, Error> {
        self.check::<S>(sample.len() == self.source.channels())?;
        let (storage, sample) = (storage.as_mut_ptr(), sample.as_ptr());
        // SAFETY: the caller's promise, and it is a whole sample.
        unsafe {
            if !F::MAY_COPY || !S::WHOLE && F::IS_KNOWN && !self.has_plain_scales() {
                self.take(storage, sample, 1);
            } else if self.copies(storage, sample) {
                return Ok(false);
            } else {
                self.take_apart(storage, sample);
            }
        }
        Ok(self.is_complete())
    }

    #[inline(never)]
    unsafe fn take_apart<S: Sample>(&mut self, storage: *mut i16, sample: *const S) {
        // SAFETY: the caller's promise.
        unsafe { self.take(storage, sample, 1) };
    }

    /// Whether an `f32` becomes a count by a shift alone.
    #[inline(always)]
    fn has_plain_scales(&self) -> bool {
        self.source.front().scales.len() <= 1 && self.source.rules().is_empty()
    }

    /// Takes a sample in the quick way if it can, and says whether it did. Most go to a window that has room for them and
    /// is not complete with them, and need at most a shift.
    #[inline(always)]
    unsafe fn copies<S: Sample>(&mut self, storage: *mut i16, sample: *const S) -> bool {
        let (length, channels, filled) = (self.source.length(), self.source.channels(), self.filled);
        let is_plain = if S::WHOLE { self.source.rules().is_empty() } else { self.has_plain_scales() };
        if filled as u32 >= length as u32 - 1 || channels > QUICK_CHANNELS || !is_plain {
            return false;
        }
        self.filled = filled + 1;
        let mut place = storage.wrapping_add(filled as usize);
        if !S::WHOLE {
            // SAFETY: the caller's promise, and the place is within the window.
            unsafe { self.convert(sample.cast(), place, if filled > 0 { -1 } else { length as isize - 1 }) };
            return true;
        }
        macro_rules! copy {
            ($($channel:literal)*) => {$(
                // SAFETY: the caller's promise. There is a channel at least, and the place is within its window.
                unsafe { *place = (*sample.add($channel)).whole_key() };
                if $channel + 1 == QUICK_CHANNELS || $channel + 1 == channels {
                    return true;
                }
                place = place.wrapping_add(length);
            )*};
        }
        copy!(0 1 2 3 4 5 6 7 8);
        true
    }

    /// `previous` is how far from its place each channel's previous count is.
    #[inline(always)]
    unsafe fn convert(&self, sample: *const f32, place: *mut i16, previous: isize) {
        let (exponents, length) = (self.source.front().plan.exponents, self.source.length());
        // SAFETY: the caller's promise.
        unsafe { plain_counts(sample, place, exponents.as_ptr(), places(exponents.len(), length, previous)) };
    }

    /// Takes samples off the front of `values` until they end or complete a window, and says whether they did that.
    #[inline(always)]
    pub unsafe fn push_block<S: Sample>(
        &mut self,
        storage: &mut [i16],
        values: &mut &[S],
    ) -> Result<bool, Error> {
        let channels = self.source.channels();
        let mut left = match u32::try_from(values.len()) {
            Ok(length) => divide_by_size::<F>(length, channels as u32) as usize,
            Err(_) => values.len().checked_div(channels).unwrap_or(0),
        };
        self.check::<S>(left * channels == values.len())?;
        while left > 0 {
            // SAFETY: the caller's promise. So many whole samples are left, and no more are taken.
            unsafe {
                let taken = self.take(storage.as_mut_ptr(), values.as_ptr(), left);
                (*values, left) = (values.get_unchecked(taken * channels..), left - taken);
            }
            if self.is_complete() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline(always)]
    fn check<S: Sample>(&self, has_whole_samples: bool) -> Result<(), Error> {
        match self.source.front().scales {
            _ if !has_whole_samples => Err(Error::RowLength),
            [0, ..] if S::WHOLE => Err(Error::NoScale),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn is_complete(&self) -> bool {
        self.filled == self.source.length() as i32
    }

    /// Takes one to `most` samples, and gives how many. A missing value repeats the one before.
    #[inline(always)]
    unsafe fn take<S: Sample>(&mut self, storage: *mut i16, values: *const S, most: usize) -> usize {
        let (length, channels) = (self.source.length(), self.source.channels());
        let mut start = self.filled as usize;
        if self.filled as u32 >= length as u32 {
            // SAFETY: the caller's promise.
            start = unsafe { self.make_room(storage) };
        }
        let (taken, filled) = (if most == 1 { 1 } else { most.min(length - start) }, self.filled);
        self.filled = filled + taken as i32;
        let (front, mut channel, mut first) = (self.source.front(), 0, storage.wrapping_add(start));
        let previous =
            |time: usize| if filled + time as i32 > 0 { -1 } else { (length - 1 - start) as isize };
        if !S::WHOLE && self.has_plain_scales() {
            // SAFETY: so many samples are there, and their places end within the window.
            (0..taken).for_each(|time| unsafe {
                self.convert(values.add(time * channels).cast(), first.add(time), previous(time))
            });
            return taken;
        }
        loop {
            // SAFETY: a valid plan has a channel at least, each with an exponent and its samples. The places that are
            // written end within the window.
            unsafe {
                let exponent = *front.plan.exponents.get_unchecked(channel);
                let word = front.scales.get(channel + 1).map_or(PLAIN, |&word| word);
                for time in 0..taken {
                    let values = core::slice::from_raw_parts(values.add(time * channels), channels);
                    let place = first.add(time);
                    core::hint::assert_unchecked(channel < channels);
                    *place = match (Inputs { values, rules: self.source.rules() }).get(channel) {
                        None => *place.offset(previous(time)),
                        Some(value) if S::WHOLE => value.whole_key(),
                        Some(value) => count(value.to_f32(), exponent, word),
                    };
                }
            }
            (channel, first) = (channel + 1, first.wrapping_add(length));
            if channel == channels {
                return taken;
            }
        }
    }

    /// Goes on from a complete window to the next, and gives the place of the next sample. One that lies between two
    /// windows gets the last place, where a missing value finds it.
    #[inline(never)]
    unsafe fn make_room(&mut self, storage: *mut i16) -> usize {
        let (length, hop) = (self.source.length(), self.source.hop());
        if self.filled > 0 {
            (self.filled, self.measured) = (length as i32 - hop as i32, self.measured << 1);
            for channel in 0..if hop < length { self.source.channels() } else { 0 } {
                // SAFETY: the caller's promise.
                unsafe { move_down(storage.add(channel * length), length - hop, hop) };
            }
        }
        if hop > length && self.filled < 0 { length - 1 } else { self.filled as usize }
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
        let carry = Carry::new(carried, self.measured & 3 == 2);
        self.measured |= u8::from(F::MAY_CARRY);
        // SAFETY: the caller's promise.
        unsafe { measure(&self.source, storage.as_mut_ptr(), scratch.as_mut_ptr().cast(), &carry) };
    }

    /// The features that were last computed.
    #[inline(always)]
    pub unsafe fn row<'s>(&self, storage: &'s [i16]) -> &'s [i16] {
        // SAFETY: the caller's promise.
        unsafe { storage.get_unchecked(self.row_places()) }
    }

    #[inline(always)]
    fn row_places(&self) -> core::ops::Range<usize> {
        let start = self.source.channels() * self.source.length();
        start..start + self.source.front().plan.recipes.len()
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
            if !has_events || !self.events.is_still(&self.source, storage.as_ptr()) {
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

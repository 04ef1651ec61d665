//! How samples get into a window.
//!
//! Each channel's samples lie in their order, so that no pass has to wrap around. The first sample after a complete
//! window moves those that the next window keeps down by a hop. Where a stream keeps frames, all of this holds for the
//! samples of one frame, in place of a window's.

use super::QUICK_CHANNELS;
use super::arithmetic::divide_by_size;
use super::count::{PLAIN, count, places, plain_counts};
use super::front::Source;
use super::passes::move_down;
use super::sliding::Sliding;
use crate::inputs::Inputs;
use crate::{Error, Sample};

/// The calls that are unsafe ask that the storage have [`Plan::kept`](super::Plan::kept) places or more.
impl<F: Source> Sliding<F> {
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
        // SAFETY: the caller's promise.
        Ok(unsafe { self.completes(storage) })
    }

    /// A function of its own, so that the quick way needs none of its registers.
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
        let (length, channels, filled) = (self.source.intake(), self.source.channels(), self.filled);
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
        let (exponents, length) = (self.source.front().plan.exponents, self.source.intake());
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
        // Only a host has more values than our own division can count.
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
                if self.completes(storage.as_mut_ptr()) {
                    return Ok(true);
                }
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

    /// Whether the samples that were just taken complete a window. Those that complete a frame make it.
    #[inline(always)]
    unsafe fn completes(&mut self, storage: *mut i16) -> bool {
        // SAFETY: the caller's promise.
        self.filled == self.source.intake() as i32
            && (!self.source.has_frames() || unsafe { self.add_frames(storage) })
    }

    /// Takes one to `most` samples, and gives how many. A missing value repeats the one before.
    #[inline(always)]
    unsafe fn take<S: Sample>(&mut self, storage: *mut i16, values: *const S, most: usize) -> usize {
        let (length, channels) = (self.source.intake(), self.source.channels());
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
        if S::WHOLE && most > 1 && self.source.rules().is_empty() {
            // SAFETY: as above.
            (0..channels).for_each(|channel| unsafe {
                let first = first.add(channel * length);
                gather(values.add(channel), channels, first, first.add(taken))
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
        let (length, hop) = (self.source.intake(), self.source.intake_hop());
        if self.filled > 0 {
            (self.filled, self.measured) = (length as i32 - hop as i32, self.measured << 1);
            for channel in 0..if hop < length { self.source.channels() } else { 0 } {
                // SAFETY: the caller's promise.
                unsafe { move_down(storage.add(channel * length), length - hop, hop) };
            }
        }
        if hop > length && self.filled < 0 { length - 1 } else { self.filled as usize }
    }
}

/// Copies one channel out of a block of counts, to the places from `place` up to `end`, which are one or more. In a
/// function of its own, the loop has its values in registers.
#[inline(never)]
unsafe fn gather<S: Sample>(mut values: *const S, channels: usize, mut place: *mut i16, end: *mut i16) {
    loop {
        // SAFETY: the caller has a value for each place.
        unsafe { *place = (*values).whole_key() };
        (values, place) = (values.wrapping_add(channels), place.wrapping_add(1));
        if place == end {
            return;
        }
    }
}

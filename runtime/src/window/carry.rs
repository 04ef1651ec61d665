//! Sums that one window hands on to the next, for the samples that both have.

use super::front::Source;
use super::passes::Additive;

/// One sum. It is two words, so that it needs no more alignment than the storage has.
pub type Carried = [u32; 2];

/// Where the sums of a window are kept, in the order in which it asks for them. Those for which there is no room are
/// found afresh each time.
#[derive(Clone, Copy)]
pub(super) struct Carry {
    next: *mut Carried,
    end: *mut Carried,
    /// Whether the window before this one was measured, and left its sums.
    is_kept: bool,
}

impl Carry {
    #[inline(always)]
    pub fn new(room: &mut [Carried], is_kept: bool) -> Self {
        let room = room.as_mut_ptr_range();
        Self { next: room.start, end: room.end, is_kept }
    }

    /// What a pass gives for the whole window.
    ///
    /// # Safety
    /// The pass can be made over that window, from `first` on. Its room is still borrowed, and is empty unless
    /// windows overlap.
    #[inline(always)]
    pub unsafe fn total<F: Source>(
        &mut self,
        source: &F,
        pass: Additive,
        first: *const i16,
        setting: isize,
    ) -> u64 {
        // SAFETY: the caller's promise.
        unsafe {
            if F::MAY_CARRY {
                self.carried(first, setting, pass, source)
            } else {
                pass(first, source.length(), setting)
            }
        }
    }

    #[inline(never)]
    unsafe fn carried(
        &mut self,
        first: *const i16,
        setting: isize,
        pass: Additive,
        source: &impl Source,
    ) -> u64 {
        let (length, hop, place) = (source.length(), source.hop(), self.next);
        // SAFETY: the caller's promise. Every stretch is within the window.
        unsafe {
            if place == self.end {
                return pass(first, length, setting);
            }
            self.next = place.add(1);
            let (overlap, mut total, mut known) = (length - hop, 0, 0);
            if self.is_kept {
                (total, known) = (u64::from((*place)[1]) << 32 | u64::from((*place)[0]), overlap);
            }
            let over = |start: usize, count: usize| pass(first.add(start), count, setting);
            // The next window has all but the first hop.
            let later;
            if known > hop {
                total = total.wrapping_add(over(known, hop));
                later = total.wrapping_sub(over(0, hop));
            } else {
                if known < hop {
                    total = total.wrapping_add(over(known, hop - known));
                }
                later = over(hop, overlap);
                total = total.wrapping_add(later);
            }
            *place = [later as u32, (later >> 32) as u32];
            total
        }
    }
}

//! From a decision every hop to one event for each gesture.

use super::front::Source;
use super::passes::Span;

/// The words of the section before the classes: equal decisions for an event, hops of pause, and still hops in a window.
const HEAD: usize = 3;
/// The words that have a bit for each class, which is set for those that mean that nothing happened. After them comes
/// the most that each channel moves in a hop while it is still.
const CLASS_WORDS: usize = 8;

/// What has happened lately.
#[derive(Clone, Copy, Debug)]
#[repr(align(4))] // So that it is cleared by words, and links no `memset`.
pub(super) struct Events {
    class: u16,
    /// How many decisions in a row were that class.
    run: u16,
    /// The hops for which nothing is reported.
    pause: u16,
    still_hops: u16,
}

#[inline(always)]
fn rule(source: &impl Source, index: usize) -> u32 {
    source.front().events.get(index).copied().unwrap_or(0)
}

impl Events {
    pub const NONE: Self = Self { class: 0, run: 0, pause: 0, still_hops: 0 };

    /// Looks at the last hop, and says whether the whole window has been still.
    ///
    /// # Safety
    /// `samples` has each channel's window, or its frames' means.
    #[inline(never)]
    pub unsafe fn is_still(&mut self, source: &impl Source, samples: *const i16) -> bool {
        let length = source.length();
        let count = source.hop().min(length - 1) + 1;
        self.still_hops = self.still_hops.saturating_add(1);
        for channel in 0..source.channels() {
            // SAFETY: the caller's promise.
            let Span { least, greatest, .. } = unsafe {
                let first = samples.add((channel + 1) * length - count);
                Span::of(first, count, (*first).into())
            };
            if (greatest - least) as u32 >= rule(source, HEAD + CLASS_WORDS + channel) {
                self.still_hops = 0;
                break;
            }
        }
        u32::from(self.still_hops) >= rule(source, 2)
    }

    /// Takes a hop's class, or `None` if it was not worked out, and says whether that is an event.
    #[inline(never)]
    pub fn is_event(&mut self, source: &impl Source, class: Option<usize>) -> bool {
        let gesture = class.filter(|class| rule(source, HEAD + class / 32) >> (class % 32) & 1 == 0);
        let is_paused = self.pause > 0;
        self.pause -= u16::from(is_paused);
        let Some(class) = gesture else {
            self.run = 0;
            return false;
        };
        self.run = if usize::from(self.class) == class { self.run.saturating_add(1) } else { 1 };
        self.class = class as u16;
        // A run that goes on is the same gesture.
        if is_paused || u32::from(self.run) != rule(source, 0) {
            return false;
        }
        self.pause = rule(source, 1) as u16;
        true
    }
}

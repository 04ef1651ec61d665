//! From a decision every hop to one event for each gesture.

/// The words of the section before the classes: equal decisions for an event, hops of pause, and still hops in a window.
const HEAD: usize = 3;
/// The words that have a bit for each class, which is set for those that mean that nothing happened.
const CLASS_WORDS: usize = 8;

/// What has happened lately.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Events<'a> {
    /// The blob's section, which ends in the most that each channel moves in a hop while it is still.
    rules: &'a [u32],
    class: u16,
    /// How many decisions in a row were that class.
    run: u16,
    /// The hops for which nothing is reported.
    pause: u16,
    still_hops: u16,
}

impl<'a> Events<'a> {
    pub fn new(rules: &'a [u32]) -> Self {
        Self { rules, ..Self::default() }
    }

    pub fn reset(&mut self) {
        *self = Self::new(self.rules);
    }

    pub fn are_wanted(&self) -> bool {
        !self.rules.is_empty()
    }

    fn rule(&self, index: usize) -> u32 {
        self.rules.get(index).copied().unwrap_or(0)
    }

    /// Takes how far each channel moved in the last hop, and says whether the whole window has been still.
    #[inline(always)]
    pub fn is_still(&mut self, ranges: impl Iterator<Item = u32>) -> bool {
        let quiet = ranges.zip(HEAD + CLASS_WORDS..).all(|(range, limit)| range < self.rule(limit));
        self.still_hops = if quiet { self.still_hops.saturating_add(1) } else { 0 };
        u32::from(self.still_hops) >= self.rule(2)
    }

    /// Takes a hop's class, or `None` if it was not worked out, and gives an event if there is one.
    #[inline(never)]
    pub fn advance(&mut self, class: Option<usize>) -> Option<usize> {
        let gesture = class.filter(|class| self.rule(HEAD + class / 32) >> (class % 32) & 1 == 0);
        let is_paused = self.pause > 0;
        self.pause = self.pause.saturating_sub(1);
        let Some(class) = gesture else {
            self.run = 0;
            return None;
        };
        self.run = if usize::from(self.class) == class { self.run.saturating_add(1) } else { 1 };
        self.class = class as u16;
        // A run that goes on is the same gesture.
        if is_paused || u32::from(self.run) != self.rule(0) {
            return None;
        }
        self.pause = self.rule(1) as u16;
        Some(class)
    }
}

//! What a body reads: the values of a row, less any sentinels, and then any sets of categories.

use crate::Sample;
use crate::body::require;

/// The [`float_key`](crate::format::float_key) of -1.
const MINUS_ONE: i32 = -0x3F80_0000;

/// A row or a sample, with the rules for reading it.
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'r, S> {
    pub values: &'r [S],
    /// The blob's section, which most models do not have: the counts of sentinels and of sets, two
    /// words for each sentinel, a bit for each value that they hold for, and two words for each set.
    pub rules: &'r [u32],
}

/// The number of sets that a section of rules has.
#[inline(always)]
pub(crate) fn sets(rules: &[u32]) -> usize {
    rules.first().map_or(0, |counts| (counts >> 16) as usize)
}

impl<S: Sample> Inputs<'_, S> {
    /// An input, or `None` if it is missing.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<S> {
        if self.rules.is_empty() { self.present(index) } else { self.by_rules(index) }
    }

    /// Whether the rules leave the values as they are, and add none.
    #[inline(always)]
    pub fn is_as_given(&self) -> bool {
        self.rules.is_empty()
            || sets(self.rules) == 0 && (0..self.values.len()).all(|index| self.by_rules(index).is_some())
    }

    #[inline(always)]
    fn present(&self, index: usize) -> Option<S> {
        self.values.get(index).copied().filter(|value| !value.is_missing())
    }

    #[inline(never)]
    fn by_rules(&self, index: usize) -> Option<S> {
        let (&counts, rest) = self.rules.split_first()?;
        let (sentinels, masks) = rest.split_at_checked(2 * usize::from(counts as u8))?;
        let (mut feature, mut members) = (index, None);
        if let Some(set) = index.checked_sub(self.values.len()) {
            let &[source, start] = masks.get(self.values.len().div_ceil(32) + 2 * set..)?.first_chunk()?;
            feature = usize::from(source as u16);
            members = Some(self.rules.get(start as usize..)?.get(..(source >> 16) as usize)?);
        }
        let value = self.present(feature)?;
        if has_bit(masks, feature) {
            let key = if S::WHOLE { value.whole_key().into() } else { value.float_key() };
            require(
                sentinels.as_chunks::<2>().0.iter().all(|keys| keys[usize::from(S::WHOLE)] != key as u32),
            )?;
        }
        Some(members.map_or(value, |members| {
            let floor = value.whole_key();
            let code = if !S::WHOLE && value.float_key() > MINUS_ONE { floor.max(0) } else { floor };
            S::from_bit(has_bit(members, usize::from(code as u16)))
        }))
    }
}

#[inline(always)]
fn has_bit(words: &[u32], bit: usize) -> bool {
    words.get(bit / 32).is_some_and(|word| word >> (bit % 32) & 1 != 0)
}

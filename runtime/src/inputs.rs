//! What a body reads: the values of a row, less any sentinels, and then any sets of categories.

use crate::Sample;
use crate::body::{Links, require};

/// The [`float_key`](crate::format::float_key) of -1.
const MINUS_ONE: i32 = -0x3F80_0000;

/// A row or a sample, with the rules for reading it.
#[derive(Clone, Copy, Debug)]
pub struct Inputs<'r, S> {
    /// As firmware passed them.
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
    /// The same, where the compiler can see that a type without rules has none.
    #[inline(always)]
    pub(crate) fn for_type<L: Links>(&self) -> Self {
        Self { values: self.values, rules: if L::RULES { self.rules } else { &[] } }
    }

    /// An input, or `None` if it is missing.
    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> Option<S> {
        if self.rules.is_empty() {
            present(self.values, index)
        } else {
            by_rules(index, self.values, self.rules)
        }
    }

    /// Whether the rules leave the values as they are, and add none.
    #[inline(always)]
    pub(crate) fn is_as_given(&self) -> bool {
        self.rules.is_empty()
            || sets(self.rules) == 0 && (0..self.values.len()).all(|index| self.get(index).is_some())
    }
}

#[inline(always)]
fn present<S: Sample>(values: &[S], index: usize) -> Option<S> {
    values.get(index).copied().filter(|value| !value.is_missing())
}

/// It takes the slices themselves, so that a compiler sees where a `model.rs` passes constants.
#[inline(never)]
fn by_rules<S: Sample>(index: usize, values: &[S], rules: &[u32]) -> Option<S> {
    let (&counts, rest) = rules.split_first()?;
    let (sentinels, masks) = rest.split_at_checked(2 * usize::from(counts as u8))?;
    let (mut feature, mut members) = (index, None);
    if let Some(set) = index.checked_sub(values.len()) {
        let &[source, start] = masks.get(values.len().div_ceil(32) + 2 * set..)?.first_chunk()?;
        feature = usize::from(source as u16);
        members = Some(rules.get(start as usize..)?.get(..(source >> 16) as usize)?);
    }
    let value = present(values, feature)?;
    if has_bit(masks, feature) {
        let key = if S::WHOLE { value.whole_key().into() } else { value.float_key() };
        for keys in sentinels.as_chunks::<2>().0 {
            require(keys[usize::from(S::WHOLE)] != key as u32)?;
        }
    }
    let Some(members) = members else { return Some(value) };
    let floor = value.whole_key();
    let code = if !S::WHOLE && value.float_key() > MINUS_ONE { floor.max(0) } else { floor };
    Some(S::from_bit(has_bit(members, usize::from(code as u16))))
}

#[inline(always)]
fn has_bit(words: &[u32], bit: usize) -> bool {
    words.get(bit / 32).is_some_and(|word| word >> (bit % 32) & 1 != 0)
}

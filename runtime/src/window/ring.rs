//! The last window's samples, channel by channel.

use super::Plan;
use super::count::{PLAIN, count};
use super::events::Events;
use super::features::Frame;
use super::passes::Reader;
use crate::format::{Sections, tag};
use crate::inputs::Inputs;
use crate::{Error, Sample};

/// Collects samples and measures their features. A [`Stream`](super::Stream) is one of these and a model.
#[derive(Debug)]
pub struct Window<'a> {
    /// A ring of samples for each channel, the row, the votes, and scratch space.
    storage: &'a mut [i16],
    /// Where in each ring the latest sample is: always under the plan's length.
    latest: usize,
    /// The samples still to come before the next window is complete.
    due: usize,
    plan: Plan<'a>,
    /// Whether samples may be counts, and then each channel's multiplier and offset. Most models have none.
    scales: &'a [u32],
    /// The sentinels.
    rules: &'a [u32],
    /// Whether there are neither.
    plain: bool,
    events: Events<'a>,
}

/// The storage, by purpose.
struct Parts<'s> {
    pub rings: &'s [i16],
    pub row: &'s mut [i16],
    pub votes: &'s mut [i16],
    pub scratch: &'s mut [i32],
}

impl<'a> Window<'a> {
    /// Checks the plan, and that the storage has room for it.
    #[inline]
    pub fn new(plan: Plan<'a>, storage: &'a mut [i16]) -> Result<Self, Error> {
        if !plan.is_valid() {
            return Err(Error::Malformed);
        }
        let storage = storage.get_mut(..plan.storage()).ok_or(Error::Storage)?;
        let mut window = Self {
            storage,
            latest: 0,
            due: 0,
            plan,
            scales: &[],
            rules: &[],
            plain: true,
            events: Events::default(),
        };
        window.reset();
        Ok(window)
    }

    /// Adds what a blob's sections say about its samples.
    #[inline]
    #[must_use]
    pub fn with(self, sections: Sections<'a>) -> Self {
        let (scales, rules) = (sections.get(tag::SCALES), sections.get(tag::INPUTS));
        Self {
            scales,
            rules,
            plain: scales.is_empty() && rules.is_empty(),
            events: Events::new(sections.get(tag::EVENTS)),
            ..self
        }
    }

    /// Forgets all samples and votes.
    #[inline]
    pub fn reset(&mut self) {
        for place in self.storage.iter_mut() {
            // SAFETY: it is a reference. Volatile keeps this from linking 200 bytes of `memset`.
            unsafe { core::ptr::write_volatile(place, 0) };
        }
        self.due = self.plan.length.into();
        self.events.reset();
    }

    /// Takes a value for each channel, and says whether that completes a window.
    #[inline(always)]
    pub fn push<S: Sample>(&mut self, sample: &[S]) -> Result<bool, Error> {
        if sample.len() != self.plan.exponents.len() {
            return Err(Error::RowLength);
        }
        let (length, previous) = (usize::from(self.plan.length), self.latest);
        let latest = if previous + 1 == length { 0 } else { previous + 1 };
        if S::WHOLE && self.plain {
            let mut place = self.storage.as_mut_ptr().wrapping_add(latest);
            for &value in sample {
                // SAFETY: `new` checked that the storage starts with a ring of `length` for each channel,
                // and `latest` is under `length`. Checking here would cost a quarter of a push.
                unsafe { *place = value.whole_key() };
                place = place.wrapping_add(length);
            }
        } else {
            self.convert(sample, latest)?;
        }
        self.latest = latest;
        self.due -= 1;
        if self.due > 0 {
            return Ok(false);
        }
        self.due = self.plan.hop.into();
        Ok(true)
    }

    /// Writes a sample that may need scaling, or have values missing.
    #[inline(never)]
    fn convert<S: Sample>(&mut self, sample: &[S], latest: usize) -> Result<(), Error> {
        if S::WHOLE && self.scales.first() == Some(&0) {
            return Err(Error::NoScale);
        }
        let (inputs, mut ring) = (Inputs { values: sample, rules: self.rules }, self.storage.as_mut_ptr());
        for (channel, &exponent) in self.plan.exponents.iter().enumerate() {
            let word = self.scales.get(channel + 1).copied().unwrap_or(PLAIN);
            let counted = inputs.get(channel).map(|value| {
                if S::WHOLE { value.whole_key() } else { count(value.to_f32(), exponent, word) }
            });
            // SAFETY: as in `push`, where the place before `latest` is under the length too.
            unsafe {
                *ring.add(latest) = counted.unwrap_or_else(|| *ring.add(self.latest));
                ring = ring.add(self.plan.length.into());
            }
        }
        Ok(())
    }

    /// Computes the features of the latest samples.
    #[inline(always)]
    pub fn measure(&mut self) -> &[i16] {
        self.write_row();
        self.row()
    }

    /// The features that were last computed.
    #[inline(always)]
    pub fn row(&self) -> &[i16] {
        self.storage
            .get(self.ring_space()..)
            .and_then(|rest| rest.get(..self.plan.recipes.len()))
            .unwrap_or(&[])
    }

    /// Makes the decision for a complete window, with `classify` for its features and room for scores: the class
    /// after the vote or, for a model of events, an event if there is one.
    #[inline(always)]
    pub fn decide(
        &mut self,
        classify: impl FnOnce(&[i16], &mut [i32]) -> Result<usize, Error>,
    ) -> Result<Option<usize>, Error> {
        if self.events.are_wanted() && self.is_still() {
            return Ok(self.events.advance(None));
        }
        // Two calls, so that their stack frames do not add up.
        self.write_row();
        let Parts { row, scratch, .. } = self.parts().ok_or(Error::Storage)?;
        let class = classify(row, scratch)?;
        let class = self.vote(class);
        Ok(if self.events.are_wanted() { self.events.advance(Some(class)) } else { Some(class) })
    }

    #[inline(never)]
    fn is_still(&mut self) -> bool {
        let (length, count) = (usize::from(self.plan.length), self.plan.hop.min(self.plan.length - 1) + 1);
        let (rings, start) = (
            self.storage.get(..self.ring_space()).unwrap_or(&[]),
            self.latest + 1 + length - usize::from(count),
        );
        self.events.is_still(rings.chunks_exact(length.max(1)).map(|ring| {
            let mut reader = Reader::new(ring, start);
            let samples = (0..count).map(|_| reader.next());
            let (least, greatest) =
                samples.fold((i32::MAX, i32::MIN), |(least, greatest), x| (x.min(least), x.max(greatest)));
            greatest.abs_diff(least)
        }))
    }

    /// Adds a class to the last few, and gives the commonest. Of those that tie, the latest wins.
    #[inline]
    pub fn vote(&mut self, class: usize) -> usize {
        // Class indices plus one, latest first, and zeros until they have filled.
        let Some(Parts { votes, .. }) = self.parts() else { return class };
        votes
            .iter_mut()
            .fold((class as i16).wrapping_add(1), |newer, place| core::mem::replace(place, newer));
        let (mut winner, mut most) = (class, 0);
        for &candidate in votes.iter().take_while(|&&vote| vote > 0) {
            let count = votes.iter().filter(|&&vote| vote == candidate).count();
            if count > most {
                (winner, most) = (candidate as usize - 1, count);
            }
        }
        winner
    }

    /// The plan was checked against the storage, so this is never `None`.
    #[inline(never)]
    fn write_row(&mut self) -> Option<()> {
        let (Plan { length, recipes, exponents, .. }, oldest) = (self.plan, self.latest + 1);
        let Parts { rings, row, scratch, .. } = self.parts()?;
        let mut frame = Frame::new(rings, length, exponents.len(), oldest, scratch)?;
        for (place, recipe) in row.iter_mut().zip(recipes) {
            *place = frame.feature(recipe)?.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
        }
        Some(())
    }

    fn ring_space(&self) -> usize {
        self.plan.exponents.len() * usize::from(self.plan.length)
    }

    #[inline(always)]
    fn parts(&mut self) -> Option<Parts<'_>> {
        let (rings, rest) = self.storage.split_at_mut_checked(self.ring_space())?;
        let (row, rest) = rest.split_at_mut_checked(self.plan.recipes.len())?;
        let (votes, rest) = rest.split_at_mut_checked(self.plan.vote.into())?;
        // SAFETY: any bits are an `i16` and an `i32`.
        let (_, scratch, _) = unsafe { rest.align_to_mut() };
        Some(Parts { rings, row, votes, scratch })
    }
}

#[cfg(test)]
mod tests {
    use super::{Plan, Window};

    #[test]
    fn the_commonest_class_wins_and_the_latest_breaks_a_tie() {
        let (plan, mut storage) =
            (Plan { length: 4, hop: 1, vote: 3, scores: 1, exponents: &[0], recipes: &[] }, [0; 12]);
        let mut window = Window::new(plan, &mut storage).unwrap();
        assert_eq!([4, 0, 4, 4, 0, 7, 0, 7].map(|class| window.vote(class)), [4, 0, 4, 4, 4, 7, 0, 7]);
    }
}

//! Sparse linear models.

use crate::Sample;
use crate::body::{Links, Scorer, Unchecked, Work, require};
use crate::format::{float_key, layout};
use crate::inputs::Inputs;

/// Terms of 32-bit words: the feature and category, the mean, and a weight for each score.
#[derive(Clone, Copy, Debug)]
pub struct Terms<'a> {
    words: &'a [u32],
}

struct Term<'a> {
    feature: usize,
    /// The category's code plus one, or 0 for a number.
    category: u16,
    mean: f32,
    weights: &'a [u32],
}

impl<'a> Terms<'a> {
    /// Any words will do, since every read is checked.
    pub const fn new(words: &'a [u32]) -> Self {
        Self { words }
    }

    #[inline(always)]
    fn take(&mut self, scores: usize) -> Option<Term<'a>> {
        let (&[source, mean], rest) = self.words.split_first_chunk()?;
        let (weights, rest) = rest.split_at_checked(scores)?;
        self.words = rest;
        let (feature, category) = (usize::from(source as u16), (source >> 16) as u16);
        Some(Term { feature, category, mean: f32::from_bits(mean), weights })
    }

    /// Adds each term to the scores, which are the bits of floats. Without `CATEGORIES`, every term is of a number.
    #[inline(always)]
    pub fn add_to<const CATEGORIES: bool, S: Sample>(self, row: Inputs<'_, S>, scores: &mut [i32]) {
        let mut rest = self;
        while let Some(term) = rest.take(scores.len()) {
            let Some(sample) = row.get(term.feature) else { continue };
            let x = match term.category.checked_sub(1).filter(|_| CATEGORIES) {
                None => sample.to_f32(),
                // By keys, since comparing floats would link more soft float.
                Some(code) if float_key(sample.to_f32()) == float_key(i32::from(code) as f32) => 1.0,
                Some(_) => 0.0,
            };
            let centred = x - term.mean;
            for (score, &weight) in scores.iter_mut().zip(term.weights) {
                // Zero times an infinite feature would be NaN.
                if weight << 1 != 0 {
                    let sum = f32::from_bits(*score as u32) + f32::from_bits(weight) * centred;
                    *score = sum.to_bits() as i32;
                }
            }
        }
    }
}

impl Links for Terms<'_> {}

impl<'a> Scorer<'a> for Terms<'a> {
    fn reads(layout: u8) -> bool {
        layout == layout::LINEAR
    }

    #[inline(always)]
    fn load(Unchecked { header, inputs, arrays, .. }: Unchecked<'a>) -> Option<Self> {
        let mut rest = Self::new(arrays);
        for _ in 0..header.members {
            require(rest.take(header.scores.into())?.feature < inputs)?;
        }
        rest.words.is_empty().then_some(Self::new(arrays))
    }

    #[inline(always)]
    unsafe fn add<L: Links, S: Sample>(&self, work: Work<'_, S>) -> Option<()> {
        terms::<L, S>(self, &work.row, work.scores);
        Some(())
    }
}

#[inline(never)]
fn terms<L: Links, S: Sample>(terms: &Terms<'_>, row: &Inputs<'_, S>, scores: &mut [i32]) {
    terms.add_to::<true, S>(row.for_type::<L>(), scores);
}

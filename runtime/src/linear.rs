//! Sparse linear models.

use crate::body::{Scorer, Work, require};
use crate::format::{Header, layout};
use crate::{Sample, cast};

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
    fn take(&mut self, scores: usize) -> Option<Term<'a>> {
        let (&[source, mean], rest) = self.words.split_first_chunk()?;
        let (weights, rest) = rest.split_at_checked(scores)?;
        self.words = rest;
        let (feature, category) = (usize::from(source as u16), (source >> 16) as u16);
        Some(Term { feature, category, mean: f32::from_bits(mean), weights })
    }
}

impl<'a> Scorer<'a> for Terms<'a> {
    fn reads(layout: u8) -> bool {
        layout == layout::LINEAR
    }

    fn load(header: &Header, inputs: usize, arrays: &'a [u8]) -> Option<Self> {
        let terms = Self { words: cast::view(arrays)? };
        let mut rest = terms;
        for _ in 0..header.members {
            require(rest.take(header.scores.into())?.feature < inputs)?;
        }
        rest.words.is_empty().then_some(terms)
    }

    unsafe fn add<S: Sample>(&self, work: &mut Work<'_, S>) -> Option<()> {
        let Work { row, scores, .. } = work;
        let mut rest = *self;
        while let Some(term) = rest.take(scores.len()) {
            let Some(sample) = row.get(term.feature) else { continue };
            let x = match term.category.checked_sub(1) {
                None => sample.to_f32(),
                Some(code) if sample.to_f32() == f32::from(code) => 1.0,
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
        Some(())
    }
}

//! Sparse linear models.

use crate::Sample;
use crate::body::{Links, Scorer, Unchecked, Work, require};
use crate::format::{float_key, layout};
use crate::inputs::Inputs;
use crate::product::product;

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
                    let sum = f32::from_bits(*score as u32) + product(f32::from_bits(weight), centred);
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

#[cfg(test)]
mod tests {
    use crate::product::float_mul;

    #[test]
    fn the_product_of_bits_is_that_of_the_hardware() {
        // Few bits make ties, and many carry into the exponent.
        let plain =
            [0, 1, 2, 3, 0x80, 0xff, 0x20_0000, 0x40_0000, 0x40_0001, 0x35_04f3, 0x7f_fffe, 0x7f_ffff];
        let mixed =
            |index: u32| index.wrapping_mul(0x9e37_79b9).rotate_left(13).wrapping_mul(0x85eb_ca6b) >> 9;
        for pair in 0..1_u32 << 16 {
            let fractions = || plain.into_iter().chain((0..8).map(|index| mixed(8 * pair + index)));
            for (first, second) in
                fractions().flat_map(|first| fractions().map(move |second| (first, second)))
            {
                let (a, b) =
                    (pair >> 8 << 23 | first | pair << 31, (pair & 255) << 23 | second | first << 31);
                let (found, expected) = (float_mul(a, b), f32::from_bits(a) * f32::from_bits(b));
                let is_same =
                    found == expected.to_bits() || f32::from_bits(found).is_nan() && expected.is_nan();
                assert!(is_same, "{a:#x} times {b:#x} is {:#x}, not {found:#x}", expected.to_bits());
            }
        }
    }
}

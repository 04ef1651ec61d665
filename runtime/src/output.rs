//! The one step from scores to a class, a value or probabilities.

use crate::exp::exp;
use crate::format::{float_key, output};
use crate::sample::keys::Keys;

/// How a model's scores are to be read.
#[derive(Clone, Copy)]
pub(crate) struct Reading {
    pub output: u8,
    pub exponent: i8,
    /// Whether scores are the bits of floats.
    pub floats: bool,
}

impl Reading {
    /// The number that a score stands for.
    pub fn real(self, score: i32) -> f32 {
        if self.floats {
            let value = f32::from_bits(score as u32);
            // Cores differ in the bits of the NaN that they make.
            return if value.is_missing() { f32::from_bits(0x7FC0_0000) } else { value };
        }
        // Adding to the exponent's bits multiplies exactly, and links no soft-float multiply.
        let scale = if score == 0 { 0 } else { i32::from(self.exponent) << 23 };
        f32::from_bits((score as f32).to_bits().wrapping_add_signed(scale))
    }

    /// The class with the highest score, and the lowest such index.
    #[inline(always)]
    pub fn winner(self, scores: &[i32]) -> usize {
        let (mut winner, mut best) = (0, i32::MIN);
        for (class, &score) in scores.iter().enumerate() {
            let rank = if self.floats { float_key(self.logit(score)) } else { score };
            if rank > best {
                (winner, best) = (class, rank);
            }
        }
        if self.output == output::SIGMOID { usize::from(best > 0) } else { winner }
    }

    /// Turns the scores at the front of `room`, which has a place for each class, into the bits of probabilities.
    pub fn replace_by_probabilities(self, room: &mut [i32], winner: usize) {
        if let (output::SIGMOID, [first, second]) = (self.output, &mut *room) {
            (*first, *second) = (0, *first);
        }
        let mut total = 0.0;
        let top = room.get(winner).map_or(0.0, |&score| self.logit(score));
        for place in room.iter_mut() {
            let mass = match self.logit(*place) {
                _ if self.output == output::SHARE && top > 0.0 => (*place).max(0) as f32,
                // This also settles ∞ - ∞, and shares of nothing.
                logit if logit >= top => 1.0,
                logit => exp(logit - top),
            };
            total += mass;
            *place = mass.to_bits() as i32;
        }
        for place in room {
            *place = (f32::from_bits(*place as u32) / total).to_bits() as i32;
        }
    }

    fn logit(self, score: i32) -> f32 {
        let value = self.real(score);
        if value.is_missing() { f32::NEG_INFINITY } else { value }
    }
}

/// Whether the winner is ahead of every other class by `least`, in units of an integer score. With one score,
/// which stands for two classes, it is that score's distance from zero.
#[inline(always)]
pub fn convinces(scores: &[i32], is_sigmoid: bool, winner: usize, least: u32) -> bool {
    let Some(&best) = scores.get(if is_sigmoid { 0 } else { winner }) else { return true };
    if is_sigmoid {
        return best.unsigned_abs() >= least;
    }
    scores.iter().enumerate().all(|(class, &score)| class == winner || best.abs_diff(score) >= least)
}

#[cfg(test)]
mod tests {
    use super::exp;

    #[test]
    fn exp_is_within_a_unit_of_the_last_place_and_keeps_its_bits() {
        let mut digest = 0_u32;
        for x in (0x8000_0001..=0xff80_0000).step_by(4099).map(f32::from_bits) {
            assert!(exp(x).to_bits().abs_diff((libm::exp(x.into()) as f32).to_bits()) <= 1, "{x:e}");
            digest = digest.rotate_left(1) ^ exp(x).to_bits();
        }
        // That of libm 0.2's `expf`, by which released vectors got their probabilities.
        assert_eq!(digest, 0xe474_8aa2);
    }
}

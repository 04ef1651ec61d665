//! The one step from scores to a class, a value or probabilities.

use crate::exp::exp;
use crate::format::{float_key, output};
use crate::opaque::Opaque;
use crate::sample::keys::Keys;

/// How a model's scores are to be read.
#[derive(Clone, Copy)]
pub(crate) struct Reading {
    pub output: u8,
    pub exponent: i8,
    /// Whether scores are the bits of floats.
    pub floats: bool,
}

const SOFT_FLOAT: bool = cfg!(all(target_os = "none", not(target_abi = "eabihf")));

/// The bits of the float that is nearest to a score other than 0. Soft float's own conversion is three times the size.
#[inline(always)]
fn float_bits(score: i32) -> u32 {
    let (mut size, mut exponent, mut shift) = (score.unsigned_abs(), 157_u32, 16);
    while shift != 0 {
        if size.wrapping_shr(32_u32.wrapping_sub(shift)) == 0 {
            (size, exponent) = (size.wrapping_shl(shift), exponent.wrapping_sub(shift));
        }
        shift = shift.opaque() >> 1;
    }
    // The leading one adds to the exponent. A tie goes to the even neighbour.
    let rounded = (size >> 8) + (((size & 255) + (size >> 8 & 1) + 127) >> 8);
    (exponent << 23).wrapping_add(rounded) | score as u32 & 1 << 31
}

impl Reading {
    /// The number that a score stands for.
    pub fn real(self, score: i32) -> f32 {
        if self.floats {
            let value = f32::from_bits(score as u32);
            // Cores differ in the bits of the NaN that they make.
            return if value.is_missing() { f32::from_bits(crate::format::NO_VALUE) } else { value };
        }
        // Adding to the exponent's bits multiplies exactly, and links no soft-float multiply.
        let bits = if SOFT_FLOAT { float_bits(score) } else { (score as f32).to_bits() };
        f32::from_bits(if score == 0 { 0 } else { bits.wrapping_add_signed(i32::from(self.exponent) << 23) })
    }

    /// The class with the highest score, and the lowest such index.
    #[inline(always)]
    pub fn winner(self, scores: &[i32]) -> usize {
        let (mut winner, mut best) = (0, i32::MIN);
        for (class, &score) in scores.iter().enumerate() {
            let rank = if self.floats { float_key(self.logit(score)) } else { score };
            if rank > best {
                (winner, best) = (class.opaque(), rank);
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
    if is_sigmoid {
        return scores.first().is_none_or(|score| score.unsigned_abs() >= least);
    }
    let Some(&best) = scores.get(winner) else { return true };
    scores.iter().enumerate().all(|(class, &score)| class == winner || best.abs_diff(score) >= least)
}

#[cfg(test)]
mod tests {
    use super::{exp, float_bits};

    #[test]
    fn a_score_is_rounded_as_a_cast_rounds_it() {
        let near_powers =
            (0..32).flat_map(|power| (-520..520).map(move |step| (1_i32 << power).wrapping_add(step)));
        for score in near_powers.chain((i32::MIN..=i32::MAX).step_by(65_521)).filter(|&score| score != 0) {
            assert_eq!(float_bits(score), (score as f32).to_bits(), "{score}");
        }
    }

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

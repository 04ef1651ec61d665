//! What each cut of a node gains by Newton's estimate, from integer sums and on vectors.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, i32x16, u64x8};

use super::bins::{Pair, Units};
use crate::support::simd;

/// The lists of sums and of gains are whole vectors of this length.
pub const LANES: usize = 16;

/// Rates the cuts of one node for one score. Gains are in the square of the gradients' unit.
///
/// With curvatures a and b, G_l²/a + G_r²/b is G²/(a + b) + (G_l·b - G_r·a)² / (ab(a + b)). Only the last term
/// depends on the cut, and an `f32` holds it well, since it subtracts before it squares.
#[derive(Clone, Copy)]
pub struct Rating {
    total: Pair,
    /// The fewest and the most rows on the left.
    left_rows: [i32; 2],
    /// A unit of the hessians, the penalty, and 1, each as a share of a + b.
    per_unit: f32,
    penalty: f32,
    scale: f32,
    /// What the penalty of a second leaf costs.
    price: f32,
    /// The most that rounding could pass off as a gain.
    pub noise: f32,
}

impl Rating {
    /// For a node with these sums. Cuts that leave a side fewer than `min_leaf` rows, at least 1, gain nothing.
    pub fn new(rows: i32, total: Pair, units: Units, penalty: f64, min_leaf: usize) -> Self {
        let min_leaf = i32::try_from(min_leaf).unwrap_or(i32::MAX);
        let whole = f64::from(total.hessian()) * units.hessian + penalty;
        let baseline = f64::from(total.gradient()) * f64::from(total.gradient()) / whole;
        let share = |part: f64| (part / (whole + penalty)) as f32;
        Self {
            total,
            left_rows: [min_leaf, rows - min_leaf],
            per_unit: share(units.hessian),
            penalty: share(penalty),
            scale: share(1.0),
            price: share(baseline * penalty),
            noise: (1e-9 * baseline) as f32,
        }
    }

    /// Adds to `gains` those of the cuts that have these sums on their left.
    pub fn add_gains(self, rows: &[i32], pairs: &[Pair], gains: &mut [f32]) {
        let lefts = rows.as_chunks().0.iter().zip(pairs.as_chunks().0);
        dispatch!(Level::new(), simd => {
            for (sums, (rows, pairs)) in gains.as_chunks_mut::<LANES>().0.iter_mut().zip(lefts) {
                (f32x16::from_slice(simd, sums) + self.gains(simd, rows, pairs)).store_slice(sums);
            }
        });
    }

    #[inline(always)]
    fn gains<S: Simd>(self, simd: S, rows: &[i32; LANES], pairs: &[Pair; LANES]) -> f32x16<S> {
        let low = u64x8::from_fn(simd, |lane| pairs[lane].bits());
        let high = u64x8::from_fn(simd, |lane| pairs[LANES / 2 + lane].bits());
        let (hessians, gradients) =
            (low.narrow(high).cast_signed(), (low >> 32).narrow(high >> 32).cast_signed());
        let right_hessians = i32x16::splat(simd, self.total.hessian()) - hessians;
        let right_gradients = i32x16::splat(simd, self.total.gradient()) - gradients;
        let a = f32x16::float_from(hessians) * self.per_unit + self.penalty;
        let b = f32x16::float_from(right_hessians) * self.per_unit + self.penalty;
        let excess = f32x16::float_from(gradients) * b - f32x16::float_from(right_gradients) * a;
        let rows = i32x16::from_slice(simd, rows);
        let is_allowed = rows.simd_ge(self.left_rows[0]) & rows.simd_le(self.left_rows[1]);
        is_allowed.select(excess * excess / (a * b) * self.scale - self.price, f32x16::splat(simd, 0.0))
    }
}

/// The first place of the greatest gain, if that is above `noise`, which is not negative.
pub fn greatest(gains: &[f32], noise: f32) -> Option<usize> {
    const STRETCH: usize = 64;
    simd::widest(
        #[inline(always)]
        || {
            // Positive floats order as their bits do, and only integers have a maximum that vectors may reorder.
            let most = |gains: &[f32]| gains.iter().fold(0, |most, gain| most.max(gain.to_bits() as i32));
            let best = Some(f32::from_bits(most(gains) as u32)).filter(|&best| best > noise)?;
            let holds_it =
                |gains: &[f32; STRETCH]| gains.iter().fold(false, |any, &gain| any | (gain == best));
            let before = STRETCH * gains.as_chunks().0.iter().take_while(|gains| !holds_it(gains)).count();
            Some(before + gains[before..].iter().position(|&gain| gain == best)?)
        },
    )
}

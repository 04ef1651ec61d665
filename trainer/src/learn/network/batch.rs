//! Sums of products over a batch of rows, on vectors.
//!
//! A vector runs along a batch or across units, and never along a sum, so sums have one order on any processor.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

/// The rows of one step.
pub const BATCH: usize = 32;
const LANES: usize = 16;
/// A sum over a batch is made of so many parts, which take its places in turn.
const PARTS: usize = 8;

/// One unit's number for each row.
pub type Batch = [f32; BATCH];
/// The same as vectors.
type Halves<S> = [f32x16<S>; 2];

#[inline(always)]
fn load<S: Simd>(simd: S, batch: &Batch) -> Halves<S> {
    [f32x16::from_slice(simd, &batch[..LANES]), f32x16::from_slice(simd, &batch[LANES..])]
}

/// What a sum becomes.
#[derive(Clone, Copy)]
pub enum Finish {
    /// No less than this.
    AtLeast(f32),
    /// Zero, unless the number that it replaces is positive.
    WhereActive,
}

impl Finish {
    #[inline(always)]
    fn store<S: Simd>(self, simd: S, sums: Halves<S>, output: &mut Batch) {
        for (sums, output) in sums.into_iter().zip(output.chunks_exact_mut(LANES)) {
            let (tested, least) = match self {
                Self::AtLeast(least) => (sums, f32x16::splat(simd, least)),
                Self::WhereActive => (f32x16::from_slice(simd, output), f32x16::splat(simd, 0.0)),
            };
            tested.simd_gt(least).select(sums, least).store_slice(output);
        }
    }
}

/// Makes each output its `start`, plus each of `terms` times `weight(output, term)`.
#[inline(always)]
pub fn combine<S: Simd>(
    simd: S,
    outputs: &mut [Batch],
    start: impl Fn(usize) -> f32,
    terms: &[Batch],
    weight: impl Fn(usize, usize) -> f32,
    finish: Finish,
) {
    // Two sums side by side share their reads, and do not wait for each other.
    for (pair, first) in outputs.chunks_mut(2).zip((0..).step_by(2)) {
        let both = [first, first + pair.len() - 1];
        let mut sums = [[f32x16::splat(simd, start(both[0])); 2], [f32x16::splat(simd, start(both[1])); 2]];
        for (term, batch) in terms.iter().enumerate() {
            let [low, high] = load(simd, batch);
            for (sums, output) in sums.iter_mut().zip(both) {
                let weight = weight(output, term);
                *sums = [sums[0] + low * weight, sums[1] + high * weight];
            }
        }
        for (output, sums) in pair.iter_mut().zip(sums) {
            finish.store(simd, sums, output);
        }
    }
}

/// For each of `rows`, its sum of products with each of `columns`.
#[inline(always)]
pub fn dots<S: Simd>(simd: S, rows: &[Batch], columns: &[Batch], products: &mut [f32]) {
    // Vectors run across the side that fills them.
    let is_across_columns = columns.len() >= rows.len().min(LANES);
    let (few, many) = if is_across_columns { (rows, columns) } else { (columns, rows) };
    for (group, first) in many.chunks(LANES).zip((0..).step_by(LANES)) {
        let by_place = by_place(simd, group);
        for (index, batch) in few.iter().enumerate() {
            let sums = dot(batch, &by_place);
            if is_across_columns && group.len() == LANES {
                sums.store_slice(&mut products[index * columns.len() + first..][..LANES]);
                continue;
            }
            for (other, &sum) in (first..first + group.len()).zip(sums.as_slice()) {
                let (row, column) = if is_across_columns { (index, other) } else { (other, index) };
                products[row * columns.len() + column] = sum;
            }
        }
    }
}

/// For each half of a batch and each place in it, the numbers that up to [`LANES`] batches have there.
#[inline(always)]
fn by_place<S: Simd>(simd: S, group: &[Batch]) -> [[f32x16<S>; LANES]; 2] {
    let mut squares = [[f32x16::splat(simd, 0.0); LANES]; 2];
    for (lane, batch) in group.iter().enumerate() {
        [squares[0][lane], squares[1][lane]] = load(simd, batch);
    }
    for square in &mut squares {
        // Each perfect shuffle turns the bits of a number's index by one, so these swap its row and its column.
        for _ in 0..LANES.ilog2() {
            let before = *square;
            for row in 0..LANES / 2 {
                (square[2 * row], square[2 * row + 1]) = before[row].interleave(before[row + LANES / 2]);
            }
        }
    }
    squares
}

#[inline(always)]
fn dot<S: Simd>(batch: &Batch, by_place: &[[f32x16<S>; LANES]; 2]) -> f32x16<S> {
    let (others, mut parts) = (by_place.as_flattened(), [by_place[0][0]; PARTS]);
    for (first, part) in parts.iter_mut().enumerate() {
        *part = others[first] * batch[first];
        for step in 1..BATCH / PARTS {
            *part += others[first + step * PARTS] * batch[first + step * PARTS];
        }
    }
    ((parts[0] + parts[4]) + (parts[2] + parts[6])) + ((parts[1] + parts[5]) + (parts[3] + parts[7]))
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use rand::RngExt;

    use super::*;
    use crate::support::random;

    #[test]
    fn dots_are_the_plain_sums_and_have_the_same_bits_on_the_narrowest_vectors() {
        let mut random = random::stream(0, "dots", 0);
        let mut draw = |count| (0..count).map(|_| random.random::<Batch>()).collect::<Vec<_>>();
        for (height, width) in [(1, 1), (1, 40), (40, 1), (5, 3), (3, 16), (17, 33)] {
            let (rows, columns) = (draw(height), draw(width));
            let [widest, narrowest] = [Level::new(), Level::baseline()].map(|level| {
                let mut products = vec![f32::NAN; height * width];
                dispatch!(level, simd => dots(simd, &rows, &columns, &mut products));
                products
            });
            assert_eq!(widest, narrowest);
            for (index, product) in widest.into_iter().enumerate() {
                let plain: f32 =
                    rows[index / width].iter().zip(columns[index % width]).map(|(a, b)| a * b).sum();
                assert!((product - plain).abs() < 1e-5 * plain, "{index} of {height} by {width}");
            }
        }
    }
}

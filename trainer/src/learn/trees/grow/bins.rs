//! Adds rows to the bins of their features, in integers. Those sums are exact, so any order and any number of threads
//! give the same.

use rayon::prelude::*;

use super::coded::Column;
use super::newton::Derivatives;
use crate::support::simd::{self, NO_FRACTIONS};

/// A hessian and a gradient in one word, which one addition serves: the hessian is the low half, and never carries.
#[derive(Clone, Copy, Default)]
pub struct Pair(u64);

impl Pair {
    #[inline(always)]
    fn new(hessian: i32, gradient: i32) -> Self {
        Self(u64::from(gradient as u32) << 32 | u64::from(hessian as u32))
    }

    #[inline(always)]
    pub fn hessian(self) -> i32 {
        self.0 as i32
    }

    #[inline(always)]
    pub fn gradient(self) -> i32 {
        (self.0 >> 32) as i32
    }

    /// The gradient's bits above the hessian's.
    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.0
    }

    /// What is left without some of the same rows.
    #[inline(always)]
    pub fn minus(self, part: Self) -> Self {
        Self(self.0.wrapping_sub(part.0))
    }
}

/// The sums of some rows. Both are words, so that one vector holds them.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
pub struct Bin {
    pub rows: u64,
    pub pair: Pair,
}

impl Bin {
    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self { rows: self.rows.wrapping_add(other.rows), pair: Pair(self.pair.0.wrapping_add(other.pair.0)) }
    }
}

/// A bin for any `u8`, so that no index needs a check, and one more, so that features do not compete for the same
/// lines of the cache.
pub type FeatureBins = [Bin; 257];

/// The bins of so many features fit the first-level cache together.
const GROUP: usize = 8;
/// Data of more rows than this does not stay in the cache, and is read ahead by blocks of rows.
const CACHED_ROWS: usize = 1 << 16;
const BLOCK: usize = 1024;
/// A thread is worth waking for so many additions.
const WORK_A_THREAD: usize = 1 << 17;

/// The derivatives that an integer of 1 stands for.
#[derive(Clone, Copy)]
pub struct Units {
    pub hessian: f64,
    pub gradient: f64,
}

impl Units {
    /// The finest powers of two at which the sum over any rows of one score fits an `i32`.
    fn of(derivatives: &[Vec<Derivatives>]) -> Self {
        let sizes = derivatives.iter().map(|score| sizes(score));
        let most = sizes.fold([f64::from(f32::MIN_POSITIVE); 2], |a, b| [a[0].max(b[0]), a[1].max(b[1])]);
        // The other half of the range is room for every row to be rounded up.
        let [hessian, gradient] = most.map(|sum| libm::ldexp(1.0, libm::ilogb(sum) - 29));
        Self { hessian, gradient }
    }
}

/// The sum of the hessians, and that of the gradients' sizes.
fn sizes(derivatives: &[Derivatives]) -> [f64; 2] {
    const LANES: usize = 16;
    simd::widest(
        #[inline(always)]
        || {
            let (mut hessians, mut gradients) = ([0.0; LANES], [0.0; LANES]);
            let mut add = |rows: &[Derivatives]| {
                for ((hessian, gradient), row) in hessians.iter_mut().zip(&mut gradients).zip(rows) {
                    *hessian += f64::from(row.hessian);
                    *gradient += f64::from(row.gradient.abs());
                }
            };
            let (chunks, rest) = derivatives.as_chunks::<LANES>();
            chunks.iter().for_each(|chunk| add(chunk));
            add(rest);
            [hessians.iter().sum(), gradients.iter().sum()]
        },
    )
}

#[inline(always)]
fn nearest(number: f64) -> i32 {
    (number + NO_FRACTIONS).to_bits() as i32
}

/// What each row adds and to which bins, and the bins.
#[derive(Default)]
pub struct Adder {
    /// The features that are read, and how many of them make a group.
    features: Vec<usize>,
    group: usize,
    /// Row by row, the codes of each group.
    codes: Vec<[u8; GROUP]>,
    /// `samples[score][row]`.
    samples: Vec<Vec<Bin>>,
    /// For each thread, the bins of each feature. They are empty between calls.
    bins: Vec<Vec<FeatureBins>>,
}

impl Adder {
    /// Has the next trees read these features, and says whether the last read others.
    pub fn read(&mut self, columns: &[Column<u8>], features: Vec<usize>) -> bool {
        if features == self.features {
            return false;
        }
        let groups = features.len().div_ceil(GROUP);
        self.group = features.len().div_ceil(groups);
        self.codes.resize(columns[0].codes.len() * groups, [0; GROUP]);
        for (block, codes) in self.codes.chunks_mut(BLOCK * groups).enumerate() {
            for (place, &feature) in features.iter().enumerate() {
                let byte = place / self.group * GROUP + place % self.group;
                let rows = codes.as_flattened_mut().chunks_exact_mut(groups * GROUP);
                rows.zip(&columns[feature].codes[block * BLOCK..]).for_each(|(row, &code)| row[byte] = code);
            }
        }
        self.features = features;
        true
    }

    pub fn features(&self) -> &[usize] {
        &self.features
    }

    /// Takes the derivatives that the next tree is grown on.
    pub fn load(&mut self, derivatives: &[Vec<Derivatives>]) -> Units {
        let units = Units::of(derivatives);
        let (per_hessian, per_gradient) = (1.0 / units.hessian, 1.0 / units.gradient);
        self.samples.resize_with(derivatives.len(), Vec::new);
        for (samples, derivatives) in self.samples.iter_mut().zip(derivatives) {
            samples.resize(derivatives.len(), Bin::default());
            simd::widest(
                #[inline(always)]
                || {
                    for (sample, row) in samples.iter_mut().zip(derivatives) {
                        // Upwards, since a curvature that was lost would promise a gain without bound.
                        let hessian = nearest(f64::from(row.hessian) * per_hessian + 0.499);
                        *sample = Bin {
                            rows: 1,
                            pair: Pair::new(hessian, nearest(f64::from(row.gradient) * per_gradient)),
                        };
                    }
                },
            );
        }
        units
    }

    /// Shows `visit` each feature's column in turn, and its bins with these rows of one score in them.
    pub fn add(
        &mut self,
        columns: &[Column<u8>],
        score: usize,
        rows: &[u32],
        mut visit: impl FnMut(&Column<u8>, &[Bin]),
    ) {
        let Self { features, group, codes, samples, bins } = self;
        let threads = (rows.len() * features.len() / WORK_A_THREAD).clamp(1, rayon::current_num_threads());
        bins.resize_with(bins.len().max(threads), Vec::new);
        let bins = &mut bins[..threads];
        bins.iter_mut().for_each(|bins| bins.resize_with(features.len(), || [Bin::default(); _]));
        let add = |(bins, rows): (&mut Vec<_>, &[u32])| add_rows(codes, *group, &samples[score], rows, bins);
        match bins {
            [only] => add((only, rows)),
            _ => bins.par_iter_mut().zip(rows.par_chunks(rows.len().div_ceil(threads))).for_each(add),
        }
        let (first, others) = bins.split_at_mut(1);
        for (place, column) in features.iter().map(|&feature| &columns[feature]).enumerate() {
            let sums = &mut first[0][place][..=column.bins()];
            for other in others.iter_mut() {
                let parts = sums.iter_mut().zip(&mut other[place]);
                parts.for_each(|(sum, part)| *sum = sum.plus(std::mem::take(part)));
            }
            visit(column, sums);
            sums.fill(Bin::default());
        }
    }
}

fn add_rows(codes: &[[u8; GROUP]], group: usize, samples: &[Bin], rows: &[u32], bins: &mut [FeatureBins]) {
    let (is_cached, groups) = (samples.len() <= CACHED_ROWS, codes.len() / samples.len());
    for rows in rows.chunks(if is_cached { CACHED_ROWS } else { BLOCK }) {
        // Reading a block of scattered rows at once lets their waits for memory overlap.
        for row in rows.iter().map(|&row| row as usize).take_while(|_| !is_cached) {
            std::hint::black_box(
                codes[row * groups][0] ^ codes[(row + 1) * groups - 1][0] ^ samples[row].rows as u8,
            );
        }
        for (first, bins) in bins.chunks_mut(group).enumerate() {
            let add = match bins.len() {
                1 => add_group::<1>,
                2 => add_group::<2>,
                3 => add_group::<3>,
                4 => add_group::<4>,
                5 => add_group::<5>,
                6 => add_group::<6>,
                7 => add_group::<7>,
                _ => add_group::<GROUP>,
            };
            add(&codes[first..], groups, samples, rows, bins);
        }
    }
}

/// Adds rows to the bins of `N` features, whose codes are in every `stride`th of `codes`.
fn add_group<const N: usize>(
    codes: &[[u8; GROUP]],
    stride: usize,
    samples: &[Bin],
    rows: &[u32],
    bins: &mut [FeatureBins],
) {
    let bins = &mut bins[..N];
    for row in rows.iter().map(|&row| row as usize) {
        let sample = samples[row];
        for (bins, &code) in bins.iter_mut().zip(&codes[row * stride]) {
            let bin = &mut bins[usize::from(code)];
            *bin = bin.plus(sample);
        }
    }
}

//! Boosted trees whose leaves are rounded to a few bits as each is grown.

use super::{Compaction, Shape};
use crate::learn::trees::grow::Grown;
use crate::model::tree::Tree;
use crate::model::{Body, EXPONENTS, Ensemble, Leaves, Member};

/// Half of what a score may reach is kept for its prior, and half for the trees.
const REACH: i64 = 1 << 30;

/// The changes that one tree's leaves can make. Zero is one of them.
#[derive(Clone, Copy)]
pub struct Scale {
    /// The size of a level in units of the score, and as a real number.
    weight: u16,
    step: f64,
    /// The change that a leaf of 0 stands for, in levels.
    lowest: i32,
    levels: i32,
}

impl Scale {
    fn level(self, change: f64) -> i32 {
        (libm::round(change / self.step) as i32).saturating_sub(self.lowest).clamp(0, self.levels - 1)
    }

    /// What a device adds in place of this change.
    pub fn rounded(self, change: f64) -> f64 {
        self.step * f64::from(self.level(change) + self.lowest)
    }
}

/// One tree, in device numbers.
pub struct NarrowTree {
    pub tree: Tree<Vec<i32>>,
    pub scale: Scale,
    first_score: usize,
}

/// Rounds trees, and keeps them.
pub struct Rounding {
    compaction: Compaction,
    prior: Vec<f64>,
    /// The first tree sets it.
    exponent: Option<i8>,
    reach: i64,
    pub trees: Vec<NarrowTree>,
}

impl Rounding {
    pub fn new(compaction: Compaction, prior: Vec<f64>) -> Self {
        Self { compaction, prior, exponent: None, reach: 0, trees: Vec::new() }
    }

    /// The finest exponent at which this size is at most one unit, and the priors fit.
    fn exponent_for(&self, size: f64) -> i8 {
        let finest = self.prior.iter().fold(size, |finest, prior| finest.max(prior.abs() / REACH as f64));
        (libm::ceil(libm::log2(finest)) as i8).clamp(*EXPONENTS.start(), *EXPONENTS.end())
    }

    /// Rounds a tree whose leaves would make these `changes`, and keeps it unless nothing is left of it.
    pub fn add(
        &mut self,
        grown: &Grown,
        first_score: usize,
        changes: impl Fn(&[f64]) -> Vec<f64>,
    ) -> Option<&NarrowTree> {
        grown.forks[0]?;
        let all = grown.leaves().flat_map(|leaf| changes(grown.sums(leaf)));
        let (least, most) =
            all.fold((0.0_f64, 0.0_f64), |(least, most), change| (least.min(change), most.max(change)));
        let (levels, heaviest) =
            (1 << self.compaction.leaf_bits, f64::from((1 << self.compaction.weight_bits) - 1));
        let level = (most - least) / f64::from(levels - 1);
        let exponent = self.exponent.unwrap_or_else(|| self.exponent_for(level / heaviest));
        let unit = libm::ldexp(1.0, (*self.exponent.insert(exponent)).into());
        let weight = libm::ceil(level / unit).clamp(1.0, heaviest) as u16;
        let step = unit * f64::from(weight);
        // Where the weight cannot reach both ends, each gives way in proportion.
        let scale = Scale {
            weight,
            step,
            lowest: (libm::round(least / step.max(level)) as i32).max(1 - levels),
            levels,
        };
        let tree = grown
            .tree(|sums| changes(sums).into_iter().map(|change| scale.level(change)).collect::<Vec<_>>())
            .folded();
        self.reach += i64::from(weight) << self.compaction.leaf_bits;
        if tree.splits() == 0 || self.reach >= REACH {
            return None;
        }
        self.trees.push(NarrowTree { tree, scale, first_score });
        self.trees.last()
    }

    pub fn body(&self) -> Body {
        let (exponent, is_shared) = (
            self.exponent.unwrap_or_else(|| self.exponent_for(f64::MIN_POSITIVE)),
            self.compaction.shape == Shape::Shared,
        );
        let in_units = |prior: &f64| libm::round(libm::ldexp(*prior, -i32::from(exponent))) as i32;
        let (mut bias, mut table) = (self.prior.iter().map(in_units).collect::<Vec<_>>(), Vec::new());
        let member = |NarrowTree { tree, scale, first_score }: &NarrowTree| {
            let own = bias.iter_mut().skip(*first_score).take(if is_shared { usize::MAX } else { 1 });
            own.for_each(|bias| *bias = bias.saturating_add(scale.lowest * i32::from(scale.weight)));
            let tree = tree.map(|levels| {
                if !is_shared {
                    return levels[0];
                }
                table.push(levels.clone());
                table.len() as i32 - 1
            });
            Member { weight: scale.weight, score: *first_score as u16, tree }
        };
        let trees = self.trees.iter().map(member).collect();
        Body::Ensemble(Ensemble {
            exponent,
            bias,
            leaves: if is_shared { Leaves::Vectors(table) } else { Leaves::Numbers },
            trees,
        })
    }
}

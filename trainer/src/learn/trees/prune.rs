//! Cost-complexity pruning (Breiman, Friedman, Olshen and Stone, 1984): minimise `loss + α · leaves`.

use std::collections::BinaryHeap;

use super::answer::LeafValue;
use super::cart::Cart;
use super::grow::Grown;
use super::{curve, narrow};
use crate::data::Target;
use crate::learn::Run;
use crate::model::Curve;
use crate::score::{Fold, Validation};

/// About how many points of the pruning curve are kept.
const CURVE_POINTS: usize = 100;

/// A grown tree with all of its pruned forms.
pub struct Prunable {
    grown: Grown,
    /// For each node, the α from which it is no longer split. No child's is above its parent's.
    collapse: Vec<f64>,
}

impl Prunable {
    pub fn new(grown: Grown, target: &Target) -> Self {
        let nodes = grown.forks.len();
        let mut collapse = vec![0.0; nodes];
        // For each node, the loss saved and the splits made by those splits that collapse with it.
        let mut blocks = vec![(0.0, 1.0); nodes];
        // For each subtree, the heads of its blocks by the bits of their α, which order as α does.
        let mut heads = vec![BinaryHeap::<(u64, usize)>::new(); nodes];
        for node in (0..nodes).rev() {
            let Some(fork) = grown.forks[node] else { continue };
            let mut below = std::mem::take(&mut heads[fork.left]);
            below.append(&mut std::mem::take(&mut heads[fork.left + 1]));
            let right_weight = |node: usize| grown.sums(node)[1..].iter().copied().fold(0.0, f64::max);
            let mut saved = match target {
                Target::Values(_) => fork.gain,
                Target::Classes { .. } => {
                    right_weight(fork.left) + right_weight(fork.left + 1) - right_weight(node)
                }
            };
            let mut splits = 1.0;
            // A block that would outlast this split keeps it alive, and falls with it.
            while let Some(&(_, head)) = below.peek().filter(|&&(_, head)| collapse[head] >= saved / splits) {
                (saved, splits) = (saved + blocks[head].0, splits + blocks[head].1);
                below.pop();
            }
            (blocks[node], collapse[node]) =
                ((saved, splits), if saved > 0.0 { saved / splits } else { 0.0 });
            below.push((collapse[node].to_bits(), node));
            heads[node] = below;
        }
        for (node, fork) in grown.forks.iter().enumerate() {
            for child in fork.iter().flat_map(|fork| [fork.left, fork.left + 1]) {
                collapse[child] = collapse[child].min(collapse[node]);
            }
        }
        Self { grown, collapse }
    }

    /// The smallest tree that is best at `alpha`, except that 0 keeps the whole tree.
    pub fn prune(mut self, alpha: f64) -> Grown {
        for (fork, &collapse) in self.grown.forks.iter_mut().zip(&self.collapse) {
            fork.take_if(|_| alpha > 0.0 && collapse <= alpha);
        }
        self.grown
    }

    /// One α for each pruned form, ascending: the geometric middle of the range that gives it.
    fn candidates(&self) -> Vec<f64> {
        let mut steps: Vec<_> = self.collapse.iter().copied().filter(|&alpha| alpha > 0.0).collect();
        steps.sort_unstable_by(f64::total_cmp);
        steps.dedup_by(|next, kept| *next <= *kept * (1.0 + 1e-9));
        let (Some(first), Some(last)) = (steps.first(), steps.last()) else { return Vec::new() };
        let middles = steps.windows(2).map(|pair| pair[0].sqrt() * pair[1].sqrt());
        [first / 2.0].into_iter().chain(middles).chain([last * 2.0]).collect()
    }

    /// The α with the least cross-validated loss and the curve behind it, if there is a choice to make.
    pub fn cross_validate(
        &self,
        cart: &Cart,
        weights: &[f64],
        count: usize,
        run: Run<'_>,
    ) -> Option<(f64, Curve)> {
        let alphas = self.candidates();
        let validation = Validation::k_fold(cart.data, count, run.seed);
        if alphas.is_empty() || validation.is_empty() {
            return None;
        }
        let losses = validation.total_losses("Cross-validating the pruning", run.progress, |fold| {
            fold_losses(cart, weights, fold, &alphas)
        });
        let loss = |index: usize| losses[index].max(0.0) / weights.len() as f64;
        let least = (0..alphas.len()).map(loss).fold(f64::INFINITY, f64::min);
        let best = (0..alphas.len()).rfind(|&index| loss(index) <= least * (1.0 + 1e-9))?;

        // The small trees at the end differ most, so all of them are shown.
        let stride = alphas.len().div_ceil(CURVE_POINTS);
        let shown = (0..alphas.len())
            .filter(|&index| index % stride == 0 || index == best || index + 20 >= alphas.len());
        let y = match cart.data.target {
            Target::Classes { .. } => "validation error rate",
            Target::Values(_) => "validation mean squared error",
        };
        let points = shown.map(|index| (alphas[index], loss(index))).collect();
        Some((alphas[best], curve("pruning", "alpha", y, points, Some(alphas[best]))))
    }
}

/// The loss on a fold's test rows at each of `alphas`, of a tree grown on its other rows.
fn fold_losses(cart: &Cart, weights: &[f64], fold: &Fold, alphas: &[f64]) -> Vec<f64> {
    // The loss is a sum over rows, so less data needs a smaller α for the same tree.
    let share = fold.train.iter().map(|&row| weights[row]).sum::<f64>() / weights.len() as f64;
    let target = &cart.data.target;
    let Prunable { grown, collapse } =
        Prunable::new(cart.grow(narrow(fold.train.iter().copied()), weights, None), target);
    let mut as_leaf = vec![0.0; collapse.len()];
    grown.route(cart.data, &narrow(fold.test.iter().copied()), |node, rows| {
        as_leaf[node] = loss(target, weights, grown.sums(node), rows)
    });

    // From the root alone at the highest α downwards, each split changes the loss as it appears.
    let mut losses = vec![0.0; alphas.len() + 1];
    for (node, fork) in grown.forks.iter().enumerate() {
        if let Some(fork) = fork {
            let alive = alphas.partition_point(|alpha| alpha * share < collapse[node]);
            losses[alive] += as_leaf[fork.left] + as_leaf[fork.left + 1] - as_leaf[node];
        }
    }
    losses[alphas.len()] += as_leaf[0];
    (1..alphas.len()).rev().for_each(|index| losses[index] += losses[index + 1]);
    losses.split_off(1)
}

/// The misclassified weight or the residual sum of squares of `rows`, at a leaf with these sums.
pub fn loss(target: &Target, weights: &[f64], sums: &[f64], rows: &[u32]) -> f64 {
    let rows = rows.iter().map(|&row| row as usize);
    match target {
        Target::Classes { indices, .. } => {
            let class = u16::from_sums(sums);
            rows.map(|row| if indices[row] == class { 0.0 } else { weights[row] }).sum()
        }
        Target::Values(values) => {
            let mean = f64::from_sums(sums);
            rows.map(|row| weights[row] * (values[row] - mean) * (values[row] - mean)).sum()
        }
    }
}

//! Oblivious trees, in which every node of a level makes the same cut.

use super::criterion::add_sums;
use super::{Criterion, CutPrices, Finder, Grown, Histograms, Problem, Split};
use crate::model::tree::Side;

impl<C: Criterion> Problem<'_, C, u8> {
    /// Grows a tree level by level, up to the most depth, on columns that have nothing missing.
    pub fn grow_oblivious(
        &self,
        histograms: Histograms<'_, C>,
        mut prices: CutPrices<'_>,
        rows: Vec<u32>,
    ) -> Grown {
        let (width, parts, depth) =
            (self.criterion.width(), histograms.parts().collect::<Vec<_>>(), self.max_depth.unwrap_or(1));
        let (mut growth, root) = self.start(histograms, rows);
        let (mut level, mut left) = (vec![(0, root)], vec![0.0; width]);
        for levels_left in (0..depth).rev() {
            // For each feature and each of its cuts, the gain over all nodes of the level.
            let mut gains: Vec<_> =
                parts.iter().map(|(_, part)| vec![0.0; (part.len() / width).saturating_sub(2)]).collect();
            for (node, histogram) in &level {
                let total = growth.tree.sums(*node);
                let baseline = self.criterion.baseline(total);
                for ((_, part), gains) in parts.iter().zip(&mut gains) {
                    left.fill(0.0);
                    for (gain, bin) in
                        gains.iter_mut().zip(histogram[part.clone()].chunks_exact(width).skip(1))
                    {
                        add_sums(&mut left, bin);
                        *gain += self.criterion.merit(&left, total) - baseline;
                    }
                }
            }
            let best = prices.choose(|allowed| {
                let cuts = parts.iter().zip(&gains).flat_map(|((feature, _), gains)| {
                    gains.iter().zip(1..).map(|(&gain, below)| (*feature, below, gain))
                });
                let (feature, below, gain) = cuts
                    .filter(|&(feature, below, gain)| gain > 0.0 && allowed.admits(feature, below))
                    .max_by(|a, b| a.2.total_cmp(&b.2))?;
                Some(Split {
                    feature: feature as u16,
                    below: below as u32,
                    above: below as u32 + 1,
                    missing: Some(Side::Left),
                    gain,
                })
            });
            let Some(split) = best else { break };
            let split = Split { gain: split.gain / level.len() as f64, ..split };
            for (node, mut histogram) in std::mem::take(&mut level) {
                let (smaller, larger) = growth.fork(node, split);
                if levels_left > 0 && !growth.tree.rows(smaller).is_empty() {
                    level.push((smaller, growth.finder.divide(&mut histogram, growth.tree.rows(smaller))));
                }
                level.push((larger, histogram));
            }
        }
        level.into_iter().for_each(|(_, histogram)| growth.finder.recycle(histogram));
        growth.tree
    }
}

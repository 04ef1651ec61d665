//! Oblivious trees, in which every node of a level makes the same cut.

use super::{Finder, Grown, Priced, Problem, Split};
use crate::model::tree::Side;

impl Problem<'_, u8> {
    /// Grows a tree level by level, up to the most depth, on columns that have nothing missing.
    pub fn grow_oblivious(&self, priced: Priced<'_>, rows: Vec<u32>) -> Grown {
        let (mut growth, root) = self.start(priced, rows);
        let mut level = vec![(0, root)];
        for levels_left in (0..self.max_depth.unwrap_or(1)).rev() {
            let Priced(histograms, prices) = &mut growth.finder;
            histograms.clear_gains();
            let noise = level.iter().map(|(_, sums)| histograms.rate(sums, 1)).sum();
            let Some(offer) = prices.choose(histograms, noise) else { break };
            let split = histograms.split(offer);
            let missing = split.missing.or(Some(Side::Left));
            let split = Split { gain: split.gain / level.len() as f64, missing, ..split };
            for (node, mut sums) in std::mem::take(&mut level) {
                let (smaller, larger) = growth.fork(node, split);
                if levels_left > 0 && !growth.tree.rows(smaller).is_empty() {
                    level.push((smaller, growth.finder.divide(&mut sums, growth.tree.rows(smaller))));
                }
                level.push((larger, sums));
            }
        }
        level.into_iter().for_each(|(_, sums)| growth.finder.recycle(sums));
        growth.finish()
    }
}

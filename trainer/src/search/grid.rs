//! A few round thresholds for each feature, which all trees then share.
//!
//! Trees are grown on each value's bin number, and their thresholds are put back afterwards. Few and
//! round thresholds make a packed model's table of cuts short and narrow.

use rayon::prelude::*;

use crate::Dataset;
use crate::learn::threshold;
use crate::model::Ensemble;

/// Data as bin numbers, with the thresholds between the bins.
pub struct Grid {
    pub binned: Dataset,
    edges: Vec<Vec<f32>>,
}

impl Grid {
    pub fn new(data: &Dataset, bins: usize) -> Self {
        let edges: Vec<_> = data.columns.par_iter().map(|column| edges(column, bins)).collect();
        let mut binned = data.clone();
        binned.columns.par_iter_mut().zip(&edges).for_each(|(column, edges)| {
            for value in column.iter_mut().filter(|value| !value.is_nan()) {
                *value = edges.partition_point(|edge| edge <= value) as f32;
            }
        });
        Self { binned, edges }
    }

    /// Turns thresholds on bin numbers into thresholds on values.
    pub fn restore(&self, ensemble: &mut Ensemble) {
        let cuts = ensemble.trees.iter_mut().flat_map(|member| member.tree.cuts_mut());
        for cut in cuts.filter(|cut| cut.threshold.is_finite()) {
            cut.threshold = self.edges[usize::from(cut.feature)][cut.threshold.ceil() as usize - 1];
        }
    }
}

/// Ascending thresholds that make up to `bins` bins of similar size.
fn edges(column: &[f32], bins: usize) -> Vec<f32> {
    let whole = threshold::is_whole(column);
    let mut sorted: Vec<_> = column.iter().filter(|value| !value.is_nan()).map(|value| value + 0.0).collect();
    sorted.sort_unstable_by(f32::total_cmp);
    let mut distinct = sorted.clone();
    distinct.dedup();
    if distinct.len() <= bins {
        return distinct.windows(2).map(|pair| threshold::between(pair[0], pair[1], whole)).collect();
    }
    // Most edges follow the rows. Some follow the distinct values, or a value that fills half of
    // the rows would waste half of the edges, and the widest gaps get one each, since classes often part there.
    let near_quantiles = |values: &[f32], count: usize| {
        let at = |step: usize| values[(values.len() - 1) * step / count];
        let spans = (0..count).map(|step| (at(step), at(step + 1)));
        spans
            .filter(|(low, high)| low < high)
            .map(|(low, high)| threshold::between(low, high, whole))
            .collect::<Vec<_>>()
    };
    let mut gaps: Vec<_> = distinct.windows(2).collect();
    let widest = bins / 16;
    gaps.select_nth_unstable_by(widest, |a, b| {
        (b[1] - b[0]).total_cmp(&(a[1] - a[0])).then(a[0].total_cmp(&b[0]))
    });
    // An edge in a gap much narrower than a bin is not round, and would widen the whole table.
    let bin = (distinct[distinct.len() * 3 / 4] - distinct[distinct.len() / 4]) / bins as f32;
    let wide = gaps[..widest].iter().filter(|pair| pair[1] - pair[0] >= bin / 2.0);
    let mut edges: Vec<_> = wide.map(|pair| threshold::between(pair[0], pair[1], whole)).collect();
    edges.extend(near_quantiles(&sorted, bins - 1 - widest));
    let spare = bins - 1 - edges.len();
    edges.extend(near_quantiles(&distinct, spare));
    edges.sort_unstable_by(f32::total_cmp);
    edges.dedup();
    edges
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_values_are_all_told_apart() {
        assert_eq!(edges(&[7.0, 1.0, f32::NAN, 2.0, 1.0], 4), [2.0, 4.0]);
    }

    #[test]
    fn many_values_get_round_edges_and_one_in_the_widest_gap() {
        let column: Vec<_> =
            (0..1000_u16).map(|row| f32::from(row) * 0.0137 + if row < 333 { 0.0 } else { 100.0 }).collect();
        let edges = edges(&column, 32);
        assert!((25..32).contains(&edges.len()), "{edges:?}");
        assert!(edges.iter().all(|edge| (edge * 8.0).fract() == 0.0), "{edges:?}");
        assert!(edges.iter().any(|edge| (5.0..100.0).contains(edge)), "{edges:?}");
    }
}

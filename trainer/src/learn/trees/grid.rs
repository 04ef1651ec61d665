//! A few round thresholds for each feature, which all trees then share.
//!
//! Trees are grown on each value's bin number, and their thresholds are put back afterwards. Few and
//! round thresholds make a packed model's table of cuts short and narrow.

use rayon::prelude::*;

use super::decisive::decisive_cuts;
use crate::export::blob::regular::holds_threshold;
use crate::learn::threshold;
use crate::model::fitted::Fitted;
use crate::model::tree::{Cut, Side};
use crate::model::{Body, Feature, Findings};
use crate::{Dataset, Model, Result};

/// Data as bin numbers, with the thresholds between the bins.
pub struct Grid {
    pub binned: Dataset,
    edges: Vec<Vec<f32>>,
    /// For regular trees: the bin that stands in for each feature's missing values.
    fillers: Vec<f32>,
    /// For regular trees: the features that have a further column, which is 0 where they are missing.
    gappy: Vec<usize>,
    /// Whether the thresholds that regular trees can hold are too coarse for some feature.
    pub is_coarse: bool,
}

impl Grid {
    /// Up to `bins` bins for each feature. For `regular` trees, no value is missing and each cut sends those one way.
    pub fn new(data: &Dataset, bins: usize, regular: bool) -> Self {
        let mut edges: Vec<_> =
            data.columns.par_iter().map(|column| edges(column, bins - bins / 16)).collect();
        for (feature, threshold) in decisive_cuts(data, &edges) {
            insert(&mut edges[feature], threshold, bins);
        }
        let mut is_coarse = false;
        for edges in edges.iter_mut().filter(|_| regular) {
            let before = edges.len();
            edges
                .iter_mut()
                .filter(|edge| !holds_threshold(**edge))
                .for_each(|edge| *edge = shortened(*edge));
            edges.retain(|&edge| holds_threshold(edge));
            edges.dedup();
            is_coarse |= edges.len() * 4 < before * 3;
        }
        let mut binned = data.clone();
        binned.columns.par_iter_mut().zip(&edges).for_each(|(column, edges)| {
            for value in column.iter_mut().filter(|value| !value.is_nan()) {
                *value = edges.partition_point(|edge| edge <= value) as f32;
            }
        });
        let mut grid = Self { binned, edges, fillers: Vec::new(), gappy: Vec::new(), is_coarse };
        (0..data.columns.len()).filter(|_| regular).for_each(|feature| grid.fill(feature));
        grid
    }

    /// Puts a feature's missing values in its median bin, and adds a column that tells them apart.
    fn fill(&mut self, feature: usize) {
        let column = &mut self.binned.columns[feature];
        let mut present: Vec<_> = column.iter().copied().filter(|bin| !bin.is_nan()).collect();
        let middle = present.len() / 2;
        let filler =
            if present.is_empty() { 0.0 } else { *present.select_nth_unstable_by(middle, f32::total_cmp).1 };
        self.fillers.push(filler);
        if present.len() < column.len() {
            let is_present = column.iter().map(|bin| f32::from(!bin.is_nan())).collect();
            column.iter_mut().filter(|bin| bin.is_nan()).for_each(|bin| *bin = filler);
            self.binned.columns.push(is_present);
            self.binned.features.push(Feature::numeric(format!("\0{feature}")));
            self.gappy.push(feature);
        }
    }

    /// Rounds a model that was fitted on the bins, and turns its thresholds into those on `data`'s values.
    pub fn restored(&self, data: &Dataset, fitted: &Fitted) -> Result<Model> {
        let mut model = Model { features: data.features.clone(), ..self.binned.round(fitted)? };
        let Body::Ensemble(ensemble) = &mut model.body else { return Ok(model) };
        for cut in ensemble
            .trees
            .iter_mut()
            .flat_map(|member| member.tree.cuts_mut())
            .filter(|cut| cut.threshold.is_finite())
        {
            let feature = usize::from(cut.feature);
            *cut = match feature.checked_sub(self.edges.len()) {
                Some(extra) => Cut {
                    feature: self.gappy[extra] as u16,
                    threshold: f32::NEG_INFINITY,
                    missing: Side::Left,
                },
                None => Cut {
                    threshold: self.edges[feature][cut.threshold.ceil() as usize - 1],
                    missing: self.fillers.get(feature).map_or(cut.missing, |&filler| cut.side(filler)),
                    ..*cut
                },
            };
        }
        Ok(model)
    }

    /// Gives each feature the credit of the column that tells its missing values apart.
    pub fn restore_importance(&self, findings: &mut Findings) {
        let extra = findings.importance.split_off(self.edges.len().min(findings.importance.len()));
        self.gappy.iter().zip(extra).for_each(|(&feature, share)| findings.importance[feature] += share);
    }
}

/// The nearest threshold with 15 significant bits.
fn shortened(edge: f32) -> f32 {
    f32::from_bits((edge.to_bits() + 0x100) & !0x1FF)
}

/// Adds an edge. Where that makes too many bins, another gives way.
fn insert(edges: &mut Vec<f32>, threshold: f32, bins: usize) {
    let Err(place) = edges.binary_search_by(|edge| edge.total_cmp(&threshold)) else { return };
    edges.insert(place, threshold);
    if edges.len() >= bins {
        // Far from the new edge, where another that decides something is least likely to be.
        edges.remove((place + edges.len() / 2) % edges.len());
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

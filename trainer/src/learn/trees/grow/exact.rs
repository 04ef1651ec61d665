//! The finder for which every distinct value is a candidate cut.

use rand::RngExt;

use super::coded::{MISSING, Ranked};
use super::criterion::Criterion;
use super::sort::{Entry, Sorter};
use super::sweep::{Sweep, next_filled};
use super::{Finder, Problem, Split};
use crate::random::Random;
use crate::tree::Side;

/// The random choices that make a forest's trees differ.
pub struct Draw {
    /// How many features a split looks at. Those that are constant in its node do not count.
    pub features: usize,
    /// Whether each feature offers one random cut instead of its best.
    pub random_cuts: bool,
    /// Makes the choices.
    pub random: Random,
}

/// Searches rank-coded columns: by counting where a node's codes lie close, and else by sorting.
pub struct Exact<'a, C: Criterion> {
    problem: &'a Problem<'a, C, u32>,
    ranked: &'a Ranked,
    draw: Option<Draw>,
    order: Vec<u16>,
    left: Vec<f64>,
    node: NodeRows<'a, C>,
}

/// A cut in one feature: the codes on either side, and where missing values go.
type Found = Option<(u32, u32, Option<Side>)>;

impl<'a, C: Criterion> Exact<'a, C> {
    /// Without a `draw`, every feature is searched and the first wins a tie.
    pub fn new(problem: &'a Problem<'a, C, u32>, ranked: &'a Ranked, draw: Option<Draw>) -> Self {
        let node = NodeRows {
            criterion: problem.criterion,
            samples: Vec::new(),
            nearby: Vec::new(),
            entries: Vec::new(),
            histogram: Vec::new(),
            sorter: Sorter::default(),
        };
        let order = (0..problem.columns.len()).map(|feature| feature as u16).collect();
        Self { problem, ranked, draw, order, left: vec![0.0; problem.criterion.width()], node }
    }
}

impl<C: Criterion> Finder for Exact<'_, C> {
    type Memo = ();

    fn root(&mut self, _rows: &[u32]) {}

    fn divide(&mut self, _parent: &mut (), _smaller: &[u32]) {}

    fn best(&mut self, (): &(), rows: &[u32], sums: &[f64]) -> Option<Split> {
        let Self { problem, ranked, draw, order, left, node } = self;
        node.samples.clear();
        node.samples.extend(rows.iter().map(|&row| problem.samples[row as usize]));
        let mut sweep = Sweep::new(problem.criterion, problem.min_leaf, sums, left);
        // All cuts of two rows are equally good.
        let mut wanted =
            if rows.len() == 2 { 1 } else { draw.as_ref().map_or(order.len(), |draw| draw.features) };
        let mut best = None;
        for tried in 0..order.len() {
            // `order[..tried]` holds the features that this node has drawn.
            if let Some(draw) = draw {
                let pick = draw.random.random_range(tried as u32..order.len() as u32);
                order.swap(tried, pick as usize);
            }
            let column = &problem.columns[usize::from(order[tried])];
            let Some((least, most)) = node.load(ranked.gather(order[tried].into(), rows)) else { continue };
            let found = match draw {
                Some(Draw { random_cuts: true, random, .. }) => {
                    let (from, to) = (f64::from(column.least(least)), f64::from(column.least(most)));
                    let value = from + (to - from) * random.random::<f64>();
                    let below = if value.is_finite() {
                        column.code_of(value as f32)
                    } else {
                        random.random_range(least..=most)
                    };
                    node.cut_after(below.min(most - 1).max(least), &mut sweep)
                }
                _ if node.is_dense(least, most) => node.count(least, most, &mut sweep),
                _ => node.sort(most, &mut sweep),
            };
            best = found.map(|found| (order[tried], found)).or(best);
            wanted -= 1;
            if wanted == 0 {
                break;
            }
        }
        best.map(|(feature, (below, above, missing))| Split {
            feature,
            below,
            above,
            missing,
            gain: sweep.gain(),
        })
    }
}

/// One node's rows, side by side, with the buffers for searching one feature of them.
struct NodeRows<'a, C: Criterion> {
    criterion: &'a C,
    samples: Vec<C::Sample>,
    /// For a large node, the samples again, in nearly the order of one feature.
    nearby: Vec<C::Sample>,
    /// The feature's code for each of `samples`.
    entries: Vec<Entry>,
    histogram: Vec<f64>,
    sorter: Sorter,
}

impl<C: Criterion> NodeRows<'_, C> {
    /// Reads a feature. Gives the least and the greatest code present, unless all rows are alike.
    fn load(&mut self, codes: impl Iterator<Item = u32>) -> Option<(u32, u32)> {
        let (mut before_least, mut most) = (u32::MAX, MISSING);
        self.entries.clear();
        self.entries.extend(codes.enumerate().map(|(position, code)| {
            // The code of a missing value wraps around, and so is never the least.
            (before_least, most) = (before_least.min(code.wrapping_sub(1)), most.max(code));
            Entry::new(code, position)
        }));
        let first = self.entries[0].key();
        self.entries.iter().any(|entry| entry.key() != first).then(|| (before_least + 1, most))
    }

    /// Whether a histogram would be well filled, and small enough to stay in the cache.
    fn is_dense(&self, least: u32, most: u32) -> bool {
        let bins = (most - least) as usize;
        bins <= 2 * self.entries.len() && bins * self.criterion.width() <= 1 << 16
    }

    fn fill_histogram(&mut self, bins: usize, bin_of: impl Fn(u32) -> usize) {
        let width = self.criterion.width();
        self.histogram.clear();
        self.histogram.resize(bins * width, 0.0);
        let histogram = &mut self.histogram[..];
        for (entry, &sample) in self.entries.iter().zip(&self.samples) {
            self.criterion.add(&mut histogram[bin_of(entry.key()) * width..][..width], sample);
        }
    }

    fn count(&mut self, least: u32, most: u32, sweep: &mut Sweep<C>) -> Found {
        let skipped = least - 1;
        self.fill_histogram((most - skipped) as usize + 1, |code| code.saturating_sub(skipped) as usize);
        let place = sweep.over_bins(&self.histogram)?;
        let above = next_filled(&self.histogram, self.criterion.width(), place.steps);
        let below = if place.steps == 0 { MISSING } else { skipped + place.steps as u32 };
        Some((below, skipped + above as u32, place.missing))
    }

    fn sort(&mut self, most: u32, sweep: &mut Sweep<C>) -> Found {
        let Self { criterion, samples, nearby, entries, histogram: missing, sorter } = self;
        let samples = sorter.sort_with(entries, most, samples, nearby);
        let (absent, present) =
            entries.split_at(entries.iter().take_while(|entry| entry.key() == MISSING).count());
        missing.clear();
        missing.resize(criterion.width(), 0.0);
        absent.iter().for_each(|entry| criterion.add(missing, samples[entry.position()]));
        let place = sweep.over(missing, present.windows(2), |left, pair| {
            criterion.add(left, samples[pair[0].position()]);
            pair[0].key() != pair[1].key()
        })?;
        let below = place.steps.checked_sub(1).map_or(MISSING, |last| present[last].key());
        Some((below, present[place.steps].key(), place.missing))
    }

    fn cut_after(&mut self, below: u32, sweep: &mut Sweep<C>) -> Found {
        self.fill_histogram(3, |code| usize::from(code != MISSING) + usize::from(code > below));
        let place = sweep.over_bins(&self.histogram)?;
        Some((if place.steps == 0 { MISSING } else { below }, below + 1, place.missing))
    }
}

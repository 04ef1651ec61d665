//! The finder for which every distinct value is a candidate cut.

use rand::RngExt;

use super::coded::{MISSING, Ranked};
use super::criterion::{Criterion, add_sums};
use super::sort::{Entry, Sorter};
use super::sweep::{Sweep, next_filled};
use super::{Finder, Problem, Split};
use crate::model::tree::Side;
use crate::support::random::Random;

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

/// A node of this many rows is screened before it is sorted.
const MANY_ROWS: usize = 512;

/// A cut in one feature: the codes on either side, and where missing values go.
type Found = Option<(u32, u32, Option<Side>)>;

impl<'a, C: Criterion> Exact<'a, C> {
    /// Without a `draw`, every feature is searched and the first wins a tie.
    pub fn new(problem: &'a Problem<'a, C, u32>, ranked: &'a Ranked, draw: Option<Draw>) -> Self {
        let node = NodeRows {
            criterion: problem.criterion,
            samples: Vec::new(),
            marks: Vec::new(),
            codes: Vec::new(),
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
        let reach = (rows.len() >= MANY_ROWS).then(|| problem.criterion.reach(&node.samples, sums)).flatten();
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
                _ => match reach {
                    Some(reach) => node.screen(least, most, reach, &mut sweep),
                    None => node.sort(most, &mut sweep),
                },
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
    /// The feature's code for each of `samples`.
    codes: Vec<u32>,
    entries: Vec<Entry>,
    histogram: Vec<f64>,
    /// The bins of `histogram` that are worth sorting.
    marks: Vec<bool>,
    sorter: Sorter,
}

impl<C: Criterion> NodeRows<'_, C> {
    /// Reads a feature. Gives the least and the greatest code present, unless all rows are alike.
    fn load(&mut self, codes: impl Iterator<Item = u32>) -> Option<(u32, u32)> {
        // This loop does nothing else, so that many of its reads can wait for memory at once.
        self.codes.clear();
        self.codes.extend(codes);
        // The code of a missing value wraps around, and so is never the least.
        let bounds =
            |(least, most): (u32, u32), &code: &u32| (least.min(code.wrapping_sub(1)), most.max(code));
        let (before_least, most) = self.codes.iter().fold((u32::MAX, MISSING), bounds);
        self.codes.iter().any(|&code| code != self.codes[0]).then(|| (before_least + 1, most))
    }

    /// Whether a histogram would be well filled, and small enough to stay in the cache.
    fn is_dense(&self, least: u32, most: u32) -> bool {
        let bins = (most - least) as usize;
        bins <= 2 * self.codes.len() && bins * self.criterion.width() <= 1 << 16
    }

    fn fill_histogram(&mut self, bins: usize, bin_of: impl Fn(u32) -> usize) {
        let width = self.criterion.width();
        self.histogram.clear();
        self.histogram.resize(bins * width, 0.0);
        let histogram = &mut self.histogram[..];
        for (&code, &sample) in self.codes.iter().zip(&self.samples) {
            self.criterion.add(&mut histogram[bin_of(code) * width..][..width], sample);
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
        let Self { criterion, samples, codes, entries, histogram: missing, sorter, .. } = self;
        entries.clear();
        entries.extend(numbered(codes));
        sorter.sort(entries, 0, most);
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

    /// Finds what `sort` would, but sorts only the rows in those bins of a coarse histogram that can hold it.
    fn screen(&mut self, least: u32, most: u32, reach: f64, sweep: &mut Sweep<C>) -> Found {
        // A bin must move the sums less than chance does, or nothing is ruled out.
        let (width, wanted) = (self.criterion.width(), 4 * self.codes.len().isqrt() as u32);
        let shift = ((most - least) / wanted).checked_ilog2().map_or(0, |bits| bits + 1);
        let bin_of = |code: u32| (code.saturating_sub(least) >> shift) as usize;
        self.fill_histogram(bin_of(most) + 2, |code| bin_of(code) + usize::from(code != MISSING));
        if self.histogram[0] > 0.0 {
            return self.sort(most, sweep);
        }
        let Self { criterion, samples, codes, entries, histogram, marks, sorter } = self;
        let (start, bins) = histogram.split_at_mut(width);
        sweep.screen(bins, reach, marks);
        entries.clear();
        entries.extend(numbered(codes).filter(|entry| marks[bin_of(entry.key())]));
        sorter.sort(entries, least, most);

        let (mut found, mut rest, mut bins) = (None, &entries[..], bins.chunks_exact(width));
        for run in marks.chunk_by(|a, b| a == b) {
            let run_bins = bins.clone().take(run.len());
            if run[0] {
                let rows;
                (rows, rest) = rest.split_at(run_bins.map(|bin| bin[0]).sum::<f64>() as usize);
                let steps = sweep.over_part(start, rows.windows(2), |left, pair| {
                    criterion.add(left, samples[pair[0].position()]);
                    pair[0].key() != pair[1].key()
                });
                found = steps.map(|steps| (rows[steps - 1].key(), rows[steps].key(), None)).or(found);
            }
            for bin in bins.by_ref().take(run.len()) {
                add_sums(start, bin);
            }
        }
        found
    }

    fn cut_after(&mut self, below: u32, sweep: &mut Sweep<C>) -> Found {
        self.fill_histogram(3, |code| usize::from(code != MISSING) + usize::from(code > below));
        let place = sweep.over_bins(&self.histogram)?;
        Some((if place.steps == 0 { MISSING } else { below }, below + 1, place.missing))
    }
}

fn numbered(codes: &[u32]) -> impl Iterator<Item = Entry> {
    codes.iter().enumerate().map(|(position, &code)| Entry::new(code, position))
}

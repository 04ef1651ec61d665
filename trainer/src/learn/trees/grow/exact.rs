//! The finder for which every distinct value is a candidate cut.

use rand::RngExt;

use super::coded::{Column, Ranked};
use super::criterion::{Criterion, Samples};
use super::feature::{Buffers, FeatureRows, Method, fill_histograms};
use super::sweep::Sweep;
use super::{Finder, Node, Split};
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
    all: &'a Samples<C>,
    ranked: &'a Ranked,
    draw: Option<Draw>,
    order: Vec<u16>,
    /// The samples and the sums of the node that is being searched.
    samples: Vec<C::Sample>,
    total: Vec<f64>,
    left: Vec<f64>,
    batch: [FeatureRows; BATCH],
    buffers: Buffers,
}

/// A node of this many rows is screened before it is sorted.
const MANY_ROWS: usize = 512;
/// Merits of many classes are slow, so those are screened even where they could be counted, once the square of the
/// codes' span is over this many times the rows.
const MANY_CODES: usize = 256;
/// So many features are counted side by side. Alone, one with a common value would wait for each sum in turn.
const BATCH: usize = 8;
/// A batch takes no more features once its histograms have so many sums, which would leave the cache.
const SUMS_A_BATCH: usize = 1 << 13;

impl<'a, C: Criterion> Exact<'a, C> {
    /// Without a `draw`, every feature is searched and the first wins a tie.
    pub fn new(all: &'a Samples<C>, ranked: &'a Ranked, draw: Option<Draw>) -> Self {
        Self {
            all,
            ranked,
            draw,
            order: (0..ranked.columns.len()).map(|feature| feature as u16).collect(),
            samples: Vec::new(),
            total: Vec::new(),
            left: vec![0.0; all.0.width()],
            batch: Default::default(),
            buffers: Buffers::default(),
        }
    }
}

impl<C: Criterion> Finder for Exact<'_, C> {
    type Memo = ();
    const READS_SUMS: bool = true;

    fn root(&mut self, _rows: &[u32]) {}

    fn divide(&mut self, _parent: &mut (), _smaller: &[u32]) {}

    fn best(&mut self, (): &(), Node { rows, sums, min_leaf }: Node<'_>) -> Option<Split> {
        let Self { all, ranked, draw, order, samples, total, left, batch, buffers } = self;
        samples.clear();
        samples.extend(rows.iter().map(|&row| all.1[row as usize]));
        sums.clone_into(total);
        let criterion = all.0.narrowed(samples, total);
        let mut sweep = Sweep::new(&criterion, min_leaf, total, &mut left[..total.len()]);
        // All cuts of two rows are equally good.
        let mut wanted =
            if rows.len() == 2 { 1 } else { draw.as_ref().map_or(order.len(), |draw| draw.features) };
        let reach = (rows.len() >= MANY_ROWS).then(|| criterion.reach(samples, total)).flatten();
        let (mut best, mut tried) = (None, 0);
        while wanted > 0 && tried < order.len() {
            let (mut loaded, mut bins) = (0, 0);
            while loaded < wanted.min(BATCH) && tried < order.len() && bins * total.len() < SUMS_A_BATCH {
                // `order[..tried]` holds the features that this node has drawn.
                if let Some(draw) = draw {
                    let pick = draw.random.random_range(tried as u32..order.len() as u32);
                    order.swap(tried, pick as usize);
                }
                let (feature, own) = (order[tried], &mut batch[loaded]);
                tried += 1;
                let Some((least, most)) = own.load(ranked, feature, rows) else { continue };
                // Whether a histogram would be well filled, and small enough to stay in the cache.
                let span = (most - least) as usize;
                let is_dense = span <= 2 * rows.len() && span * sums.len() <= 1 << 16;
                let method = match draw {
                    Some(Draw { random_cuts: true, random, .. }) => Method::CutAfter(random_cut(
                        &ranked.columns[usize::from(feature)],
                        least,
                        most,
                        random,
                    )),
                    _ => match reach {
                        Some(reach) if !is_dense || !C::IS_SMALL && span * span > MANY_CODES * rows.len() => {
                            Method::Screen(reach)
                        }
                        _ if is_dense => Method::Count,
                        _ => Method::Sort,
                    },
                };
                bins += own.plan(ranked, method, bins, total.len());
                loaded += 1;
            }
            fill_histograms(&criterion, samples, &batch[..loaded], bins, buffers);
            for own in &batch[..loaded] {
                let found = own.search(ranked, &criterion, samples, buffers, &mut sweep);
                best = found.map(|found| (own.feature, found)).or(best);
            }
            wanted -= loaded;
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

/// The highest code that goes left of a value that is drawn evenly between those of two codes.
fn random_cut(column: &Column<u32>, least: u32, most: u32, random: &mut Random) -> u32 {
    let (from, to) = (f64::from(column.least(least)), f64::from(column.least(most)));
    let value = from + (to - from) * random.random::<f64>();
    let below =
        if value.is_finite() { column.code_of(value as f32) } else { random.random_range(least..=most) };
    below.min(most - 1).max(least)
}

//! Writes trees in one regular shape, if they can take it.

use spinney_runtime::format::{MAX_CUTS, MAX_DEPTH, float_key};

use crate::model::tree::{Branch, Cut, Side, Tree};
use crate::model::{Ensemble, Leaves, Member};

/// The greatest leaf, which has four bits.
pub const MOST_LEAF: i32 = 15;
/// A run counts its cuts in six bits.
const LONGEST_RUN: usize = 63;

/// An ensemble as regular trees.
#[derive(Clone, Debug)]
pub struct Regular {
    /// The levels of every tree.
    pub depth: usize,
    /// Whether each level of a tree has one cut.
    pub oblivious: bool,
    /// The runs of cuts.
    pub runs: Vec<Run>,
    /// The number of distinct cuts.
    pub cuts: usize,
    /// The runs, each score's number of trees, the thresholds and the trees.
    pub bytes: Vec<u8>,
}

/// Cuts on one input whose thresholds are 16-bit numbers at one scale, in order.
#[derive(Clone, Debug)]
pub struct Run {
    /// The input.
    pub feature: u16,
    /// The power of two that a value is multiplied by.
    pub exponent: i8,
    thresholds: Vec<i16>,
    /// How many of the first send a missing value right. The rest send it left.
    missing_right: usize,
}

/// The bytes of one tree.
pub fn tree_bytes(depth: usize, oblivious: bool) -> usize {
    (if oblivious { 1 + depth } else { 1 << depth }) + (1 << depth >> 1)
}

/// The greatest exponent at which a threshold still fits 16 bits. Whole numbers need no more than 0.
fn finest_exponent(threshold: f32) -> i32 {
    if threshold == 0.0 { 100 } else { (14 - libm::ilogbf(threshold)).min(100) }
}

/// Whether a regular tree can have this threshold.
pub fn holds_threshold(threshold: f32) -> bool {
    threshold == f32::NEG_INFINITY
        || threshold.is_finite() && scaled(threshold, finest_exponent(threshold)).is_some()
}

fn scaled(threshold: f32, exponent: i32) -> Option<i16> {
    let scaled = libm::ldexp(threshold.into(), exponent);
    (f64::from(scaled as i16) == scaled).then_some(scaled as i16)
}

/// The longest run at the front of `cuts`, which are in order.
fn first_run(cuts: &[Cut]) -> Option<Run> {
    let first = cuts.first()?;
    let mut run = Run {
        feature: first.feature,
        exponent: i8::MIN,
        thresholds: vec![-1],
        missing_right: usize::from(first.missing == Side::Right),
    };
    if first.threshold == f32::NEG_INFINITY {
        // At this scale, no value is under -1.
        return Some(run);
    }
    let (mut length, mut exponent) = (0, 100);
    for (index, cut) in cuts
        .iter()
        .take(LONGEST_RUN)
        .enumerate()
        .take_while(|(_, cut)| cut.feature == first.feature && cut.threshold.is_finite())
    {
        let coarser = exponent.min(finest_exponent(cut.threshold));
        let keeps_order = index == 0
            || cuts[index - 1].missing == Side::Right && cuts[index - 1].threshold < cut.threshold
            || cuts[index - 1].missing == Side::Left && cut.missing == Side::Left;
        // The earlier cuts fit, unless the scale has changed.
        let unsure = if coarser == exponent { index } else { 0 };
        if !keeps_order || cuts[unsure..=index].iter().any(|cut| scaled(cut.threshold, coarser).is_none()) {
            break;
        }
        (length, exponent) = (index + 1, coarser);
    }
    let cuts = cuts.get(..length).filter(|cuts| !cuts.is_empty())?;
    // Rows of `i16` are quickest at a small exponent.
    let exponent = (0..exponent)
        .find(|&less| cuts.iter().all(|cut| scaled(cut.threshold, less).is_some()))
        .unwrap_or(exponent);
    run.exponent = exponent as i8;
    run.thresholds = cuts.iter().map(|cut| scaled(cut.threshold, exponent)).collect::<Option<_>>()?;
    run.missing_right = cuts.iter().filter(|cut| cut.missing == Side::Right).count();
    Some(run)
}

/// What orders cuts, and tells them apart.
fn key(cut: &Cut) -> i64 {
    (i64::from(cut.feature) << 33)
        + (i64::from(float_key(cut.threshold)) << 1)
        + i64::from(cut.missing == Side::Left)
}

/// The node at each place of a complete tree, level by level from place 1. A leaf stands in all places below it.
fn complete(tree: &Tree<i32>, depth: usize, places: &mut Vec<usize>) {
    places.clear();
    places.extend([0, 0]);
    for place in 1..1 << depth {
        places.extend(match tree.branch(places[place]) {
            Branch::Split(_, left, right) => [left, right],
            Branch::Leaf(_) => [places[place]; 2],
        });
    }
}

/// What is known of the keys that were met lately. Trees share few cuts, so it saves nearly every search for one.
struct Recent([(i64, u8); 1 << 10]);

impl Recent {
    fn new() -> Self {
        Self([(i64::MAX, 0); _])
    }

    /// Makes room for a key. Gives whether it was there, and the place for what is known of it.
    fn meet(&mut self, key: i64) -> (bool, &mut u8) {
        let hash = (key as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - self.0.len().ilog2());
        let (last, known) = &mut self.0[hash as usize];
        (std::mem::replace(last, key) == key, known)
    }
}

/// What all trees of an ensemble share.
struct Shape {
    depth: usize,
    /// The [`key`] of each distinct cut, in order.
    keys: Vec<i64>,
    runs: Vec<Run>,
    /// Each score's number of trees.
    counts: Vec<u16>,
}

impl Shape {
    fn of(ensemble: &Ensemble) -> Option<Self> {
        let is_narrow = ensemble.leaves == Leaves::Numbers
            && ensemble.trees.iter().all(|member| {
                member.weight <= 255
                    && (1..=MAX_DEPTH.into()).contains(&member.tree.depth())
                    && member.tree.leaves().all(|leaf| (0..=MOST_LEAF).contains(leaf))
            });
        let depth =
            is_narrow.then(|| ensemble.trees.iter().map(|member| member.tree.depth()).max().unwrap_or(1))?;
        let (mut keys, mut cuts) = (Vec::new(), Vec::new());
        let mut seen = Recent::new();
        for (key, cut) in ensemble.cuts().map(|cut| (key(cut), cut)) {
            if seen.meet(key).0 {
                continue;
            }
            let Err(place) = keys.binary_search(&key) else { continue };
            if cuts.len() == MAX_CUTS {
                return None;
            }
            keys.insert(place, key);
            cuts.insert(place, *cut);
        }
        let (mut rest, mut runs) = (&cuts[..], Vec::new());
        while !rest.is_empty() {
            let run = first_run(rest)?;
            rest = &rest[run.thresholds.len()..];
            runs.push(run);
        }
        let count = |score| ensemble.trees.iter().filter(|member| usize::from(member.score) == score).count();
        let counts =
            (0..ensemble.bias.len()).map(|score| count(score).try_into().ok()).collect::<Option<_>>()?;
        Some(Self { depth, keys, runs, counts })
    }
}

impl Regular {
    /// Whether an ensemble's leaves, weights, depth and cuts fit the layout.
    pub fn holds(ensemble: &Ensemble) -> bool {
        Shape::of(ensemble).is_some()
    }

    /// Gives `None` for an ensemble that the layout does not hold.
    pub fn new(ensemble: &Ensemble) -> Option<Self> {
        let Shape { depth, keys, runs, counts } = Shape::of(ensemble)?;
        let mut members: Vec<_> = ensemble.trees.iter().collect();
        members.sort_by_key(|member| member.score);
        let mut recent = Recent::new();
        let mut index_of = |key: i64| {
            let (is_known, index) = recent.meet(key);
            if !is_known {
                *index = keys.partition_point(|&other| other < key) as u8;
            }
            *index
        };
        // For each tree, the index of the cut at each place above the leaves, and then the leaves.
        let (mut cuts, mut leaves, mut places) = (Vec::new(), Vec::new(), Vec::new());
        for Member { tree, .. } in &members {
            complete(tree, depth, &mut places);
            cuts.extend(places[..1 << depth].iter().map(|&node| match tree.branch(node) {
                Branch::Split(cut, ..) => Some(index_of(key(&cut))),
                Branch::Leaf(_) => None,
            }));
            let leaf = |node| if let Branch::Leaf(&leaf) = tree.branch(node) { leaf } else { 0 };
            leaves.extend(
                places[1 << depth..].chunks(2).map(|pair| (leaf(pair[1]) << 4 | leaf(pair[0])) as u8),
            );
        }
        let level = |level: usize| 1 << level..2 << level;
        let first = |cuts: &[Option<u8>]| cuts.iter().find_map(|&cut| cut);
        let has_one_cut = |cuts: &[Option<u8>]| cuts.iter().all(|&cut| cut.is_none() || cut == first(cuts));
        let oblivious =
            cuts.chunks(1 << depth).all(|cuts| (0..depth).all(|number| has_one_cut(&cuts[level(number)])));

        let word = |run: &Run| {
            (run.thresholds.len() << 26 | run.missing_right << 20 | usize::from(run.feature) << 8) as u32
                | u32::from(run.exponent as u8)
        };
        let mut bytes: Vec<u8> = runs.iter().map(word).flat_map(u32::to_le_bytes).collect();
        bytes.extend(counts.into_iter().flat_map(u16::to_le_bytes));
        bytes.extend(
            runs.iter().flat_map(|run| &run.thresholds).flat_map(|threshold| threshold.to_le_bytes()),
        );
        for ((member, cuts), leaves) in
            members.iter().zip(cuts.chunks(1 << depth)).zip(leaves.chunks(1 << depth >> 1))
        {
            bytes.push(member.weight as u8);
            // Below a leaf any cut will do, since both sides are the same.
            if oblivious {
                bytes.extend((0..depth).map(|number| first(&cuts[level(number)]).unwrap_or(0)));
            } else {
                bytes.extend(cuts[1..].iter().map(|cut| cut.unwrap_or(0)));
            }
            bytes.extend(leaves);
        }
        Some(Self { depth, oblivious, runs, cuts: keys.len(), bytes })
    }

    /// Appends the shape and the arrays to a blob's body.
    pub(super) fn write(&self, body: &mut Vec<u8>) {
        body.extend([self.depth as u8, self.oblivious.into()]);
        body.extend((self.runs.len() as u16).to_le_bytes());
        body.extend(&self.bytes);
    }
}

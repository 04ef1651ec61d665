//! Writes trees in one regular shape, if they can take it.

use spinney_runtime::format::{MAX_CUTS, MAX_DEPTH, float_key};

use crate::model::tree::{Branch, Cut, Side, Tree};
use crate::model::{Ensemble, Leaves};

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
        if !keeps_order || cuts[..=index].iter().any(|cut| scaled(cut.threshold, coarser).is_none()) {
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

/// A tree's cuts level by level, with `None` below a leaf, and then its leaves, both as if it were complete.
fn levels(tree: &Tree<i32>, depth: usize) -> (Vec<Vec<Option<Cut>>>, Vec<i32>) {
    let (mut nodes, mut levels) = (vec![0], Vec::new());
    for _ in 0..depth {
        let branches = nodes.iter().map(|&node| match tree.branch(node) {
            Branch::Split(cut, left, right) => (Some(cut), [left, right]),
            Branch::Leaf(_) => (None, [node; 2]),
        });
        let (cuts, children): (Vec<_>, Vec<_>) = branches.unzip();
        levels.push(cuts);
        nodes = children.concat();
    }
    let leaf = |node| if let Branch::Leaf(&leaf) = tree.branch(node) { leaf } else { 0 };
    (levels, nodes.into_iter().map(leaf).collect())
}

impl Regular {
    /// Gives `None` for an ensemble whose leaves, weights, depth or cuts do not fit the layout.
    pub fn new(ensemble: &Ensemble) -> Option<Self> {
        let is_narrow = ensemble.leaves == Leaves::Numbers
            && ensemble.trees.iter().all(|member| {
                member.weight <= 255
                    && member.tree.splits() > 0
                    && member.tree.leaves().all(|leaf| (0..=MOST_LEAF).contains(leaf))
            });
        let depth =
            is_narrow.then(|| ensemble.trees.iter().map(|member| member.tree.depth()).max().unwrap_or(1))?;
        let key = |cut: &Cut| (cut.feature, float_key(cut.threshold), cut.missing == Side::Left);
        let mut cuts: Vec<_> = ensemble.cuts().copied().collect();
        cuts.sort_unstable_by_key(key);
        cuts.dedup_by_key(|cut| key(cut));
        if depth > MAX_DEPTH.into() || cuts.len() > MAX_CUTS {
            return None;
        }
        let (mut rest, mut runs) = (&cuts[..], Vec::new());
        while !rest.is_empty() {
            let run = first_run(rest)?;
            rest = &rest[run.thresholds.len()..];
            runs.push(run);
        }
        let mut members: Vec<_> =
            ensemble.trees.iter().map(|member| (member, levels(&member.tree, depth))).collect();
        members.sort_by_key(|(member, _)| member.score);
        let has_one_cut = |level: &Vec<Option<Cut>>| {
            level.iter().flatten().all(|cut| Some(cut) == level.iter().flatten().next())
        };
        let oblivious = members.iter().all(|(_, (levels, _))| levels.iter().all(has_one_cut));

        let word = |run: &Run| {
            (run.thresholds.len() << 26 | run.missing_right << 20 | usize::from(run.feature) << 8) as u32
                | u32::from(run.exponent as u8)
        };
        let mut bytes: Vec<u8> = runs.iter().map(word).flat_map(u32::to_le_bytes).collect();
        for score in 0..ensemble.bias.len() {
            let count = ensemble.trees.iter().filter(|member| usize::from(member.score) == score).count();
            bytes.extend(u16::try_from(count).ok()?.to_le_bytes());
        }
        bytes.extend(
            runs.iter().flat_map(|run| &run.thresholds).flat_map(|threshold| threshold.to_le_bytes()),
        );
        // Below a leaf any cut will do, since both sides are the same.
        let index = |cut: Option<&Cut>| {
            cut.map_or(0, |cut| cuts.partition_point(|other| key(other) < key(cut)) as u8)
        };
        for (member, (levels, leaves)) in &members {
            bytes.push(member.weight as u8);
            if oblivious {
                bytes.extend(levels.iter().map(|level| index(level.iter().flatten().next())));
            } else {
                bytes.extend(levels.iter().flatten().map(|cut| index(cut.as_ref())));
            }
            bytes.extend(leaves.chunks(2).map(|pair| (pair[1] << 4 | pair[0]) as u8));
        }
        Some(Self { depth, oblivious, runs, cuts: cuts.len(), bytes })
    }

    /// Appends the shape and the arrays to a blob's body.
    pub(super) fn write(&self, body: &mut Vec<u8>) {
        body.extend([self.depth as u8, self.oblivious.into()]);
        body.extend((self.runs.len() as u16).to_le_bytes());
        body.extend(&self.bytes);
    }
}

//! Writes trees as a stream of bits, in which every field is as narrow as this model allows.

use std::collections::VecDeque;

use spinney_runtime::format::Widths;

use super::threshold_key;
use crate::model::tree::{Branch, Side};
use crate::model::{Ensemble, Leaves, Member};
use crate::support::error::Exporting;
use crate::{Error, Result};

/// The runtime counts bits in 32-bit numbers, with room to spare.
const MAX_BITS: usize = (1 << 30) - 1024;

/// An ensemble's cuts, vectors and trees as bits, lowest bit of each byte first.
#[derive(Clone, Debug)]
pub struct Packed {
    /// How to read the fields.
    pub widths: Widths,
    /// The bits, with the last byte filled up with zeros.
    pub stream: Vec<u8>,
    /// The length of the stream in bits.
    pub bits: usize,
}

/// The width of a field that holds `0..=most`.
pub fn width_of(most: usize) -> u8 {
    (usize::BITS - most.leading_zeros()) as u8
}

/// The least of some numbers, and how far each of them is above it.
fn offsets(numbers: impl Iterator<Item = i32> + Clone) -> (i32, impl Iterator<Item = u32> + Clone) {
    let base = numbers.clone().min().unwrap_or(0);
    (base, numbers.map(move |number| number.abs_diff(base)))
}

fn widest(numbers: impl Iterator<Item = impl Into<u32>>) -> u8 {
    width_of(numbers.map(Into::into).max().unwrap_or(0) as usize)
}

/// The distinct features and thresholds in order, and the index of each split's among them.
fn distinct_cuts(ensemble: &Ensemble) -> (Vec<(u16, i32)>, Vec<u32>) {
    let (whole, mut by_feature, mut count) = (ensemble.has_whole_thresholds(), Vec::<Vec<i64>>::new(), 0);
    for cut in ensemble.cuts() {
        let feature = usize::from(cut.feature);
        by_feature.resize_with(by_feature.len().max(feature + 1), Vec::new);
        // With its number below it, a threshold sorts as one integer.
        by_feature[feature].push(i64::from(threshold_key(cut.threshold, whole)) << 32 | count);
        count += 1;
    }
    let (mut cuts, mut indices) = (Vec::new(), vec![0; count as usize]);
    for (feature, mut splits) in by_feature.into_iter().enumerate() {
        splits.sort_unstable();
        for equal in splits.chunk_by(|a, b| a >> 32 == b >> 32) {
            equal.iter().for_each(|&split| indices[split as u32 as usize] = cuts.len() as u32);
            cuts.push((feature as u16, (equal[0] >> 32) as i32));
        }
    }
    (cuts, indices)
}

impl Packed {
    /// Packs an ensemble that has passed [`Model::check`](crate::Model::check).
    pub fn new(ensemble: &Ensemble, features: usize) -> Result<Self> {
        let (cuts, indices) = distinct_cuts(ensemble);

        let widths = choose_widths(ensemble, features, &cuts);
        let mut packed = Self { widths, stream: Vec::new(), bits: 0 };
        for &(feature, threshold) in &cuts {
            packed.put(feature.into(), widths.feature);
            packed.put(threshold.abs_diff(widths.threshold_base) >> widths.threshold_shift, widths.threshold);
        }
        packed.widths.vectors_at = packed.bits as u32;
        if let (Leaves::Vectors(table), 1) = (&ensemble.leaves, widths.indexed) {
            table.iter().for_each(|vector| packed.put_numbers(vector));
        }
        packed.widths.trees_at = packed.bits as u32;
        let mut indices = indices.into_iter();
        for member in &ensemble.trees {
            let mut by_node = vec![0; member.tree.nodes().len()];
            member.tree.forks().zip(&mut indices).for_each(|((node, ..), index)| by_node[node] = index);
            packed.put_tree(member, &ensemble.leaves, &by_node);
            if packed.bits > MAX_BITS {
                return Err(Error::model("a packed model is limited to 128 MiB".into())
                    .advise(Exporting::OptimizeForSpeed));
            }
        }
        Ok(packed)
    }

    /// Appends the widths and the stream to a blob's body.
    pub(in crate::export) fn write(&self, body: &mut Vec<u8>) {
        let w = self.widths;
        body.extend([w.threshold_base, w.leaf_base].into_iter().flat_map(i32::to_le_bytes));
        body.extend([w.vectors_at, w.trees_at].into_iter().flat_map(u32::to_le_bytes));
        body.extend([
            w.threshold_shift,
            w.threshold,
            w.feature,
            w.count,
            w.weight,
            w.score,
            w.split,
            w.number,
        ]);
        body.extend([w.leaf, w.indexed].into_iter().flat_map(u16::to_le_bytes));
        body.extend(&self.stream);
    }

    /// `cut_indices` has the index of each node's cut.
    fn put_tree(&mut self, member: &Member, kind: &Leaves, cut_indices: &[u32]) {
        let (mut shape, mut cuts, mut leaves) = (Vec::new(), Vec::new(), Vec::new());
        let mut level_order = VecDeque::from([0]);
        while let Some(index) = level_order.pop_front() {
            match member.tree.branch(index) {
                Branch::Leaf(&leaf) => leaves.push(leaf),
                Branch::Split(cut, left, right) => {
                    shape.extend(
                        [left, right].map(|child| matches!(member.tree.branch(child), Branch::Split(..))),
                    );
                    cuts.push(cut_indices[index] << 1 | u32::from(cut.missing == Side::Left));
                    level_order.extend([left, right]);
                }
            }
        }
        let widths = self.widths;
        self.put(cuts.len() as u32, widths.count);
        self.put(member.weight.into(), widths.weight);
        self.put(member.score.into(), widths.score);
        shape.into_iter().for_each(|is_split| self.put(is_split.into(), 1));
        cuts.into_iter().for_each(|cut| self.put(cut, widths.split));
        for leaf in leaves {
            match kind {
                Leaves::Vectors(_) if widths.indexed == 1 => self.put(leaf as u32, widths.leaf as u8),
                Leaves::Vectors(table) => self.put_numbers(&table[leaf as usize]),
                Leaves::Votes | Leaves::Numbers => self.put_numbers(&[leaf]),
            }
        }
    }

    fn put_numbers(&mut self, numbers: &[i32]) {
        numbers
            .iter()
            .for_each(|number| self.put(number.abs_diff(self.widths.leaf_base), self.widths.number));
    }

    fn put(&mut self, value: u32, width: u8) {
        let begun = self.bits % 8;
        let last = if begun > 0 { self.stream.pop().unwrap_or(0) } else { 0 };
        self.stream.extend((u64::from(value) << begun | u64::from(last)).to_le_bytes());
        self.bits += usize::from(width);
        self.stream.truncate(self.bits.div_ceil(8));
    }
}

/// All of the widths but the offsets, for an ensemble with these distinct cuts.
fn choose_widths(ensemble: &Ensemble, features: usize, cuts: &[(u16, i32)]) -> Widths {
    let members = || ensemble.trees.iter();
    let leaves = || members().flat_map(|member| member.tree.leaves()).copied();
    let (threshold_base, thresholds) = offsets(cuts.iter().map(|&(_, threshold)| threshold));
    let threshold_shift =
        thresholds.clone().fold(1 << 31, |bits, offset| bits | offset).trailing_zeros() as u8;
    let mut widths = Widths {
        threshold_base,
        threshold_shift,
        threshold: widest(thresholds.map(|offset| offset >> threshold_shift)),
        // Of all features, so that their order changes no size.
        feature: width_of(features.saturating_sub(1)),
        count: widest(members().map(|member| member.tree.splits() as u32)),
        // A tree takes a bit at least, which is how the runtime bounds their number.
        weight: widest(members().map(|member| member.weight)).max(1),
        score: widest(members().map(|member| member.score)),
        split: 1 + width_of(cuts.len().saturating_sub(1)),
        ..Widths::default()
    };
    if let Leaves::Vectors(table) = &ensemble.leaves {
        let (base, entries) = offsets(table.iter().flatten().copied());
        (widths.leaf_base, widths.number) = (base, widest(entries));
        let vector = usize::from(widths.number) * ensemble.bias.len();
        let (index, leaves) = (usize::from(width_of(table.len().saturating_sub(1))), leaves().count());
        let indexed = table.len() * vector + leaves * index < leaves * vector;
        (widths.leaf, widths.indexed) = (if indexed { index } else { vector } as u16, indexed.into());
    } else {
        let (base, numbers) = offsets(leaves());
        (widths.leaf_base, widths.number) = (base, widest(numbers));
        widths.leaf = widths.number.into();
    }
    widths
}

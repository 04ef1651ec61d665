//! Trees of fixed-width nodes in preorder: the fast layout.

mod check;
pub mod node;
#[cfg(target_arch = "arm")]
mod thumb;
mod walk;

use crate::body::{Scorer, add_leaf};
use crate::cast::{self, Plain};
use crate::format::{Header, flag, layout};
use crate::{Error, Sample};
use node::Sizes;
use walk::{Node, Reached};

/// Checked trees of fixed-width nodes.
#[derive(Clone, Copy, Debug)]
pub struct Fixed<'a> {
    trees: &'a [Record],
    /// The nodes of all trees, then the table of vectors.
    nodes: &'a [u16],
    /// Where the table of vectors starts in `nodes`.
    vectors: usize,
    /// A class with more than this has won the vote.
    majority: i32,
    sizes: Sizes,
    flags: u8,
    #[cfg_attr(not(target_arch = "arm"), expect(dead_code, reason = "only the assembly walker needs it"))]
    has_far_links: bool,
}

/// A tree's entry in the table that precedes the nodes.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
struct Record {
    /// The byte offset of its root among the nodes.
    root: u32,
    weight: u16,
    score: u16,
}

// SAFETY: eight bytes of integers.
unsafe impl Plain for Record {}

impl<'a> Scorer<'a> for Fixed<'a> {
    fn reads(layout: u32) -> bool {
        layout == layout::FIXED
    }

    #[inline(always)]
    fn load(header: &Header<'a>, bias: &'a [i32], mut arrays: &'a [u8]) -> Result<Self, Error> {
        let trees: &[Record] = cast::take(&mut arrays, header.members as usize)?;
        let (nodes, sizes) = (cast::view(arrays)?, Sizes::of(header.flags));
        let checked = check::trees(trees, nodes, sizes, header.features).ok_or(Error::Malformed)?;
        let head_start = bias.iter().fold(i32::MIN, |most, &bias| most.max(bias));
        Ok(Self {
            trees,
            nodes,
            vectors: checked.end / 2,
            majority: head_start.wrapping_add_unsigned(checked.weight / 2),
            sizes,
            flags: header.flags as u8,
            has_far_links: checked.has_far_links,
        })
    }

    #[inline(never)]
    unsafe fn add<S: Sample>(
        &self,
        row: &[S],
        scores: &mut [i32],
        may_stop: bool,
    ) -> Result<Option<usize>, Error> {
        #[cfg(target_arch = "arm")]
        let mut room = thumb::KeyRoom::uninit();
        #[cfg(target_arch = "arm")]
        let keys = if self.has_far_links { None } else { thumb::Keys::new(row, self.sizes, &mut room) };

        let majority = if may_stop { self.majority } else { i32::MAX };
        for tree in self.trees {
            // SAFETY: `check::trees` passed these nodes and this root, and the caller checked the row's length.
            let leaf = unsafe {
                let root = Node::at(self.nodes, tree.root as usize);
                #[cfg(target_arch = "arm")]
                let leaf = match &keys {
                    Some(keys) => keys.descend(root),
                    None => walk::descend(root, self.sizes, row),
                };
                #[cfg(not(target_arch = "arm"))]
                let leaf = walk::descend(root, self.sizes, row);
                leaf
            };
            if let Some(class) = self.add_tree(*tree, leaf, scores, majority)? {
                return Ok(Some(class));
            }
        }
        Ok(None)
    }
}

impl Fixed<'_> {
    /// Adds what one tree says, and gives the class if that takes it past `majority`.
    #[inline(always)]
    fn add_tree(
        &self,
        tree: Record,
        leaf: Reached<'_>,
        scores: &mut [i32],
        majority: i32,
    ) -> Result<Option<usize>, Error> {
        let weight = tree.weight.into();
        if self.sizes.leaf == 1 {
            // SAFETY: the leaves have this size.
            let class = unsafe { leaf.vote() };
            return Ok((add_leaf(scores, class, weight, 1)? > majority).then_some(class));
        }
        // SAFETY: the leaves have this size.
        let number = unsafe { leaf.number(self.sizes.leaf == 4) };
        if u32::from(self.flags) & flag::VECTORS == 0 {
            add_leaf(scores, tree.score.into(), weight, number)?;
        } else {
            self.add_vector(number as usize, weight, scores).ok_or(Error::Malformed)?;
        }
        Ok(None)
    }

    /// Adds one row of the table of vectors.
    #[inline(never)]
    fn add_vector(&self, index: usize, weight: i32, scores: &mut [i32]) -> Option<()> {
        let mut halves = self
            .nodes
            .get(self.vectors..)?
            .iter()
            .skip(index.wrapping_mul(scores.len()) << (self.sizes.leaf >> 2));
        for score in scores {
            let low = *halves.next()?;
            let entry =
                if self.sizes.leaf == 4 { walk::join(low, *halves.next()?) } else { (low as i16).into() };
            *score = score.wrapping_add(weight.wrapping_mul(entry));
        }
        Some(())
    }
}

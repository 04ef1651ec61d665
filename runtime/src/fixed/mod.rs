//! Trees of fixed-width nodes in preorder: the fast layout.

mod check;
pub mod node;
#[cfg(not(cortex_m))]
mod portable;
mod simple;
#[cfg(cortex_m)]
mod thumb;
mod walk;

use crate::Sample;
use crate::body::{Scorer, Work, add_to, require};
use crate::cast::{self, Plain};
use crate::format::{Header, flag, layout};
use node::Sizes;
use walk::Place;

/// Checked trees of fixed-width nodes.
#[derive(Clone, Copy, Debug)]
#[repr(C)] // Bytes first: Thumb reaches only the first 32 of them in one instruction.
pub struct Fixed<'a> {
    sizes: Sizes,
    /// Whether all links are short and no leaf is a vector, as the fast walks need.
    simple: bool,
    trees: &'a [Record],
    /// The nodes of all trees, and then the table of vectors.
    nodes: &'a [u16],
    /// Where in `nodes` the trees end and the table of vectors starts.
    vectors: usize,
    /// A score above this cannot be overtaken.
    majority: i32,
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
    fn reads(layout: u8) -> bool {
        layout == layout::FIXED
    }

    #[inline(always)]
    fn load(header: &Header, inputs: usize, mut arrays: &'a [u8]) -> Option<Self> {
        let majority = *cast::take_one(&mut arrays)?;
        let trees: &[Record] = cast::take(&mut arrays, header.members as usize)?;
        let (nodes, sizes) = (cast::view(arrays)?, Sizes::of(header.flags));
        let checked = check::trees(header, inputs, trees, nodes, sizes)?;
        let (greatest, scores) = (checked.greatest_leaf, u32::from(header.scores));
        if header.flags & flag::VOTES != 0 {
            require(greatest < scores)?;
        } else if header.flags & flag::VECTORS != 0 && !trees.is_empty() {
            let words = (u64::from(greatest) + 1) * u64::from(scores * u32::from(sizes.leaf / 2));
            require(words <= nodes.len().checked_sub(checked.end / 2)? as u64)?;
        }
        Some(Self {
            sizes,
            simple: !checked.has_far_links && header.flags & flag::VECTORS == 0,
            trees,
            nodes,
            vectors: checked.end / 2,
            majority,
        })
    }

    #[inline(always)]
    unsafe fn add<S: Sample>(&self, work: &mut Work<'_, S>) -> Option<()> {
        // SAFETY: the caller's promise is passed on.
        if unsafe { simple::add(self, work) }.is_some() {
            return Some(());
        }
        // SAFETY: the caller's promise is passed on.
        unsafe { self.add_any(work) }
    }
}

impl Fixed<'_> {
    /// [`Scorer::add`] for any model and any row, with the same promise.
    #[inline(never)]
    unsafe fn add_any<S: Sample>(&self, work: &mut Work<'_, S>) -> Option<()> {
        let Work { may_stop, header, row, scores, .. } = work;
        let long = self.sizes.leaf == 4;
        for tree in self.trees {
            // SAFETY: `check::trees` passed this root, and the caller checked the row's length. The walk
            // ends at a leaf, which has the size that is read.
            let (score, number) = unsafe {
                let leaf = walk::descend(Place::new(self.nodes, tree.root as usize), self.sizes, row);
                if self.sizes.leaf == 1 {
                    (leaf.read::<u8>().into(), 1)
                } else {
                    (tree.score, leaf.number(long))
                }
            };
            if header.flags & flag::VECTORS != 0 {
                self.add_vector(number as usize, tree.weight.into(), scores)?;
            } else if add_to(scores.get_mut(usize::from(score))?, tree.weight.into(), number) > self.majority
                && *may_stop
            {
                break;
            }
        }
        Some(())
    }

    #[inline(always)]
    fn add_vector(&self, index: usize, weight: u32, scores: &mut [i32]) -> Option<()> {
        let long = self.sizes.leaf == 4;
        let mut at = self.vectors.wrapping_add(index.wrapping_mul(scores.len()) << u8::from(long));
        for score in scores {
            let mut entry = i32::from(*self.nodes.get(at)? as i16);
            if long {
                at += 1;
                entry = walk::join(entry as u16, *self.nodes.get(at)?) as i32;
            }
            at += 1;
            add_to(score, weight, entry);
        }
        Some(())
    }
}

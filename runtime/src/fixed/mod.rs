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
use crate::body::{Links, Scorer, Unchecked, Work, add_to, require};
use crate::cast::{Plain, recast, split};
use crate::format::{flag, layout};
use node::Sizes;
use walk::Place;

/// Checked trees of fixed-width nodes.
#[derive(Clone, Copy, Debug)]
#[repr(C)] // Bytes first: Thumb reaches only the first 32 of them in one instruction.
pub struct Fixed<'a> {
    sizes: Sizes,
    /// Whether all links are short, no leaf is a vector and no tree of votes names a score, as the fast walks need.
    simple: bool,
    has_vectors: bool,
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

impl Links for Fixed<'_> {}

impl<'a> Scorer<'a> for Fixed<'a> {
    fn reads(layout: u8) -> bool {
        layout == layout::FIXED
    }

    #[inline(always)]
    fn load(Unchecked { header, inputs, arrays, .. }: Unchecked<'a>) -> Option<Self> {
        let (&majority, mut rest) = arrays.split_first()?;
        let trees: &[Record] =
            recast(split(&mut rest, usize::try_from(header.members).ok()?.checked_mul(2)?)?);
        let (nodes, sizes) = (recast(rest), Sizes::of(header.flags));
        let has_vectors = header.flags & flag::VECTORS != 0;
        let checked = check::trees(header, inputs, trees, nodes, sizes)?;
        let (greatest, scores) = (checked.greatest_leaf, u32::from(header.scores));
        if header.flags & flag::VOTES != 0 {
            require(greatest < scores)?;
        } else if has_vectors && !trees.is_empty() {
            // A loop, since neither a division nor a long multiplication is an instruction on every core.
            let mut table = nodes.get(checked.end / 2..)?;
            for _ in 0..scores << (sizes.leaf / 4) {
                table = table.get(usize::try_from(greatest).ok()?..)?.get(1..)?;
            }
        }
        let (simple, vectors) = (!checked.is_unusual && !has_vectors, checked.end / 2);
        Some(Self { sizes, simple, has_vectors, trees, nodes, vectors, majority: majority as i32 })
    }

    #[inline(always)]
    unsafe fn add<L: Links, S: Sample>(&self, mut work: Work<'_, S>) -> Option<()> {
        // SAFETY: the caller's promise is passed on.
        unsafe { fixed::<L, S>(self, &mut work) }
    }
}

/// # Safety
/// As for [`Scorer::add`].
#[inline(never)]
unsafe fn fixed<L: Links, S: Sample>(trees: &Fixed<'_>, work: &mut Work<'_, S>) -> Option<()> {
    // SAFETY: the caller's promise is passed on.
    unsafe { simple::add::<L, S>(trees, work).or_else(|| trees.add_any::<L, S>(work)) }
}

impl Fixed<'_> {
    /// [`Scorer::add`] for any model and any row, with the same promise.
    #[inline(never)]
    unsafe fn add_any<L: Links, S: Sample>(&self, work: &mut Work<'_, S>) -> Option<()> {
        let (row, long) = (work.row.for_type::<L>(), self.sizes.leaf == 4);
        for tree in self.trees {
            // SAFETY: `check::trees` passed this root, and the caller checked the row's length. The walk
            // ends at a leaf, which has the size that is read.
            let (score, number) = unsafe {
                let leaf = walk::descend(Place::new(self.nodes, tree.root as usize), self.sizes, &row);
                if self.sizes.leaf == 1 {
                    (leaf.read::<u8>().into(), 1)
                } else {
                    (tree.score, leaf.number(long))
                }
            };
            if self.has_vectors {
                self.add_vector(number as usize, tree.weight.into(), work.scores)?;
            } else if add_to(work.scores.get_mut(usize::from(score))?, tree.weight.into(), number)
                > self.majority
                && work.may_stop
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

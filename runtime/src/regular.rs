//! Trees of one regular shape: the layout that is both small and fast.
//!
//! Every cut is evaluated once, into a byte. A node is then the index of its cut, and a tree needs no
//! links and no branches, so each prediction takes the same time.

use core::mem::MaybeUninit;

use crate::Sample;
use crate::body::{Scorer, Work, require};
use crate::cast::{self, Plain};
use crate::format::{Header, layout};
use crate::inputs::Inputs;

/// The most cuts, since a node has one byte.
pub const MAX_CUTS: usize = 256;
/// The most levels of a tree.
pub const MAX_DEPTH: u8 = 8;

/// The shape that all trees have.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
struct Shape {
    depth: u8,
    /// 1 where each level has one cut, and 0 where each node has its own.
    oblivious: u8,
    runs: u16,
}

// SAFETY: four bytes of integers.
unsafe impl Plain for Shape {}

/// Checked regular trees.
#[derive(Clone, Copy, Debug)]
pub struct Regular<'a> {
    shape: &'a Shape,
    /// Runs of cuts on one input. From the lowest bit up, each has an exponent (8 bits), the input (12),
    /// how many of its cuts send a missing value right (6), and how many it has (6).
    runs: &'a [u32],
    /// For each score, the number of its trees.
    counts: &'a [u16],
    thresholds: &'a [i16],
    /// Each tree is its weight, its nodes, and its leaves of four bits.
    trees: &'a [u8],
}

const fn nodes(depth: u8, oblivious: bool) -> usize {
    if oblivious { depth as usize } else { (1 << depth) - 1 }
}

const fn tree_bytes(depth: u8, oblivious: bool) -> usize {
    1 + nodes(depth, oblivious) + (1 << depth >> 1)
}

impl<'a> Scorer<'a> for Regular<'a> {
    fn reads(layout: u8) -> bool {
        layout == layout::REGULAR
    }

    #[inline(always)]
    fn load(header: &Header, inputs: usize, mut arrays: &'a [u8]) -> Option<Self> {
        let shape @ &Shape { depth, oblivious, .. } = cast::take_one(&mut arrays)?;
        require((1..=MAX_DEPTH).contains(&depth) && oblivious <= 1)?;
        let (runs, mut cuts): (&[u32], _) = (cast::take(&mut arrays, shape.runs.into())?, 0);
        for &run in runs {
            cuts += (run >> 26) as usize;
            require(
                ((run << 12 >> 20) as usize) < inputs
                    && run << 6 >> 26 <= run >> 26
                    && run >> 26 > 0
                    && cuts <= MAX_CUTS,
            )?;
        }
        let counts: &[u16] = cast::take(&mut arrays, header.scores.into())?;
        let (thresholds, trees) = (cast::take(&mut arrays, cuts)?, arrays);
        for _ in counts.iter().flat_map(|&count| 0..count) {
            let tree = arrays.split_off(..tree_bytes(depth, oblivious != 0))?;
            require(tree.get(1..=nodes(depth, oblivious != 0))?.iter().all(|&cut| usize::from(cut) < cuts))?;
        }
        Some(Self { shape, runs, counts, thresholds, trees })
    }

    #[inline(never)]
    unsafe fn add<S: Sample>(&self, work: &mut Work<'_, S>) -> Option<()> {
        let mut sides = [const { MaybeUninit::<u8>::uninit() }; MAX_CUTS];
        let sides = sides.as_mut_ptr().cast::<u8>();
        // SAFETY: there is a place for each cut.
        unsafe { self.evaluate(&work.row, sides) };
        let Shape { depth, oblivious, .. } = *self.shape;
        let walk = WALKS.get(usize::from(oblivious))?.get(usize::from(depth).wrapping_sub(1))?;
        let mut tree = self.trees.as_ptr();
        for (score, &count) in work.scores.iter_mut().zip(self.counts) {
            let end = tree.wrapping_add(usize::from(count) * tree_bytes(depth, oblivious != 0));
            // SAFETY: loading found whole trees here, whose nodes name cuts, and each cut has its side now.
            *score = score.wrapping_add(unsafe { walk(tree, end, sides) });
            tree = end;
        }
        Some(())
    }
}

impl Regular<'_> {
    /// Writes 1 for each cut that sends the row right, and 0 for each other.
    ///
    /// # Safety
    /// `sides` has room for [`MAX_CUTS`].
    #[inline(always)]
    unsafe fn evaluate<S: Sample>(&self, row: &Inputs<'_, S>, mut sides: *mut u8) {
        let mut thresholds = self.thresholds.as_ptr();
        for &run in self.runs {
            let (input, missing_right, count) =
                ((run << 12 >> 20) as usize, (run << 6 >> 26) as usize, (run >> 26) as usize);
            // SAFETY: loading found a threshold for each cut, no more cuts than the most, and no empty run.
            unsafe {
                let key = match row.get(input) {
                    Some(value) => value.fixed(run as i8),
                    None if missing_right == 0 => -0x1_0000,
                    None => (*thresholds.add(missing_right - 1)).into(),
                };
                compare(key, thresholds, sides, count);
                (thresholds, sides) = (thresholds.add(count), sides.add(count));
            }
        }
    }
}

/// # Safety
/// There are `count` thresholds and as many places, and at least one.
#[inline(never)]
unsafe fn compare(key: i32, thresholds: *const i16, mut sides: *mut u8, count: usize) {
    let (mut threshold, end, above) = (thresholds, sides.wrapping_add(count), key + 1);
    loop {
        // SAFETY: the caller's promise.
        unsafe {
            *sides = ((i32::from(*threshold) - above) as u32 >> 31) as u8;
            (threshold, sides) = (threshold.add(1), sides.add(1));
        }
        if sides == end {
            return;
        }
    }
}

type Walk = unsafe fn(*const u8, *const u8, *const u8) -> i32;

macro_rules! walks {
    ($($depth:literal)*) => { [[$(walk::<$depth, false>),*], [$(walk::<$depth, true>),*]] };
}
/// Each shape has a walk of its own, with no loop over the levels.
static WALKS: [[Walk; MAX_DEPTH as usize]; 2] = walks!(1 2 3 4 5 6 7 8);

/// The sum of the trees from `tree` up to `end`.
///
/// # Safety
/// They are whole trees of this shape, and `sides` has a 0 or a 1 for each cut that they name.
unsafe fn walk<const DEPTH: u8, const OBLIVIOUS: bool>(
    mut tree: *const u8,
    end: *const u8,
    sides: *const u8,
) -> i32 {
    let mut sum = 0_u32;
    while tree != end {
        // The children of node n are 2n and 2n + 1, and the root is 1.
        let mut path = usize::from(!OBLIVIOUS);
        // SAFETY: the caller's promise. No path leads past the tree's leaves.
        unsafe {
            let side = |node: usize| usize::from(*sides.add(usize::from(*tree.add(node))));
            macro_rules! descend {
                ($($level:literal)*) => {$(
                    if $level < DEPTH { path = 2 * path + side(if OBLIVIOUS { $level } else { path }); }
                )*};
            }
            descend!(1 2 3 4 5 6 7);
            // The last level picks one half of a byte.
            let (last, leaves) =
                if OBLIVIOUS { (DEPTH.into(), 1 + usize::from(DEPTH)) } else { (path, 1 << DEPTH >> 1) };
            let leaf = u32::from(*tree.add(leaves + path)) >> (4 * side(last)) & 15;
            sum += leaf * u32::from(*tree);
            tree = tree.add(tree_bytes(DEPTH, OBLIVIOUS));
        }
    }
    sum as i32
}

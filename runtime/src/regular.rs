//! Trees of one regular shape: the layout that is both small and fast.
//!
//! Every cut is evaluated once, into a byte. A node is then the index of its cut, and a tree needs no
//! links and no branches, so each prediction takes the same time.

use core::mem::MaybeUninit;

use crate::Sample;
use crate::body::{Links, Scorer, Unchecked, Work, require, some};
use crate::cast::{recast, split};
use crate::format::layout;
use crate::inputs::Inputs;
use crate::opaque::Opaque;

/// The most cuts, since a node has one byte.
pub const MAX_CUTS: usize = 256;
/// The most levels of a tree.
pub const MAX_DEPTH: u8 = 8;

/// In place of a depth: the shape is that of the blob, and not one that the code is compiled for.
const ANY_DEPTH: u8 = 0;

/// The shape that all trees have.
#[derive(Clone, Copy, Debug)]
struct Shape {
    depth: u8,
    /// Whether each level has one cut, and not each node its own.
    oblivious: bool,
}

impl Shape {
    #[inline(always)]
    const fn nodes(self) -> usize {
        if self.oblivious { self.depth as usize } else { (1 << (self.depth & 15)) - 1 }
    }

    #[inline(always)]
    const fn tree_bytes(self) -> usize {
        1 + self.nodes() + (1 << (self.depth & 15) >> 1)
    }
}

/// Checked regular trees with up to `CUTS` cuts. A `model.rs` names their shape, and gets a walk with no loop over the levels.
#[derive(Clone, Copy, Debug)]
pub struct Regular<
    'a,
    const CUTS: usize = MAX_CUTS,
    const DEPTH: u8 = ANY_DEPTH,
    const OBLIVIOUS: bool = false,
> {
    shape: Shape,
    /// Runs of cuts on one input. From the lowest bit up, each has an exponent (8 bits), the input (12),
    /// how many of its cuts send a missing value right (6), and how many it has (6).
    runs: &'a [u32],
    /// For each score, the number of its trees.
    counts: &'a [u16],
    /// The thresholds, and then the trees. Each is its weight, its nodes, and its leaves of four bits.
    rest: &'a [u16],
}

impl<'a, const CUTS: usize, const DEPTH: u8, const OBLIVIOUS: bool> Regular<'a, CUTS, DEPTH, OBLIVIOUS> {
    /// Checks trees of the type's shape, whose arrays start with so many runs.
    pub const fn new(arrays: &'a [u32], runs: usize, inputs: usize, scores: u16) -> Option<Self> {
        Self::check(Shape { depth: DEPTH, oblivious: OBLIVIOUS }, arrays, runs, inputs, scores)
    }

    #[inline(always)]
    const fn check(
        shape: Shape,
        mut arrays: &'a [u32],
        runs: usize,
        inputs: usize,
        scores: u16,
    ) -> Option<Self> {
        some!(require(shape.depth.wrapping_sub(1) < MAX_DEPTH));
        let runs = some!(split(&mut arrays, runs));
        let (mut unseen, mut cuts) = (runs, 0);
        while let [run, later @ ..] = unseen {
            let (input, missing_right, count) = parts(*run);
            (unseen, cuts) = (later, cuts + count);
            some!(require(input < inputs && missing_right <= count && count > 0 && cuts <= CUTS));
        }
        let mut rest = recast(arrays);
        let counts = some!(split(&mut rest, scores as usize));
        let (mut unseen, mut trees): (_, &[u8]) = (counts, recast(some!(rest.split_at_checked(cuts)).1));
        while let [count, later @ ..] = unseen {
            let mut left = *count;
            while left > 0 {
                let (tree, mut node) = (some!(split(&mut trees, shape.tree_bytes())), shape.nodes());
                while node > 0 {
                    some!(require(node < tree.len() && (tree[node] as usize) < cuts));
                    node -= 1;
                }
                left -= 1;
            }
            unseen = later;
        }
        Some(Self { shape, runs, counts, rest })
    }

    /// Adds each score's trees to it.
    #[inline(always)]
    pub fn add_to<S: Sample>(&self, row: Inputs<'_, S>, scores: &mut [i32]) {
        let mut sides = [MaybeUninit::<u8>::uninit(); CUTS];
        let (sides, mut thresholds) = (sides.as_mut_ptr().cast::<u8>(), self.rest.as_ptr().cast::<i16>());
        let mut side = sides;
        for &run in self.runs {
            let (input, missing_right, count) = parts(run);
            // SAFETY: the check found a threshold and a place for each cut, and no empty run.
            unsafe {
                let key = match row.get(input) {
                    Some(value) => value.fixed(run as i8),
                    None if missing_right == 0 => -0x1_0000,
                    None => (*thresholds.add(missing_right - 1)).into(),
                };
                compare(key, thresholds, side, count);
                (thresholds, side) = (thresholds.add(count), side.add(count));
            }
        }
        let (mut tree, shape) = (thresholds.cast::<u8>(), self.shape);
        for (score, &count) in scores.iter_mut().zip(self.counts) {
            let end = tree.wrapping_add(usize::from(count) * shape.tree_bytes());
            // SAFETY: the check found whole trees here, whose nodes name cuts, and each cut has its side now.
            let sum = unsafe {
                if shape.oblivious {
                    walk::<DEPTH, true>(tree, end, sides, shape.depth)
                } else {
                    walk::<DEPTH, false>(tree, end, sides, shape.depth)
                }
            };
            (*score, tree) = (score.wrapping_add_unsigned(sum), end);
        }
    }
}

/// A run's input, how many of its cuts send a missing value right, and how many it has.
#[inline(always)]
const fn parts(run: u32) -> (usize, usize, usize) {
    ((run << 12 >> 20) as usize, (run << 6 >> 26) as usize, (run >> 26) as usize)
}

impl Links for Regular<'_> {}

impl<'a> Scorer<'a> for Regular<'a> {
    fn reads(layout: u8) -> bool {
        layout == layout::REGULAR
    }

    #[inline(always)]
    fn load(Unchecked { header, inputs, arrays, .. }: Unchecked<'a>) -> Option<Self> {
        let (&head, arrays) = arrays.split_first()?;
        let [depth, oblivious, ..] = head.to_le_bytes();
        require(oblivious <= 1)?;
        Self::check(
            Shape { depth, oblivious: oblivious == 1 },
            arrays,
            (head >> 16) as usize,
            inputs,
            header.scores,
        )
    }

    #[inline(always)]
    unsafe fn add<L: Links, S: Sample>(&self, work: Work<'_, S>) -> Option<()> {
        regular::<L, S>(self, &work.row, work.scores);
        Some(())
    }
}

#[inline(never)]
fn regular<L: Links, S: Sample>(trees: &Regular<'_>, row: &Inputs<'_, S>, scores: &mut [i32]) {
    trees.add_to(row.for_type::<L>(), scores);
}

/// Writes 1 for each cut that sends the key right, and 0 for each other.
///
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

/// The sum of the trees from `tree` up to `end`.
///
/// # Safety
/// They are whole trees of this shape, and `sides` has a 0 or a 1 for each cut that they name.
#[inline(never)]
unsafe fn walk<const DEPTH: u8, const OBLIVIOUS: bool>(
    mut tree: *const u8,
    end: *const u8,
    sides: *const u8,
    depth: u8,
) -> u32 {
    let shape = Shape { depth: if DEPTH == ANY_DEPTH { depth } else { DEPTH }, oblivious: OBLIVIOUS };
    let (depth, half, mut sum) = (usize::from(shape.depth), 1 << (shape.depth & 15) >> 1, 0_u32);
    while tree != end {
        // The children of node n are 2n and 2n + 1, and the root is 1.
        let mut path = usize::from(!OBLIVIOUS);
        // SAFETY: the caller's promise. No path leads past the tree's leaves.
        unsafe {
            let side = |node: usize| usize::from(*sides.add(usize::from(*tree.add(node))));
            macro_rules! descend {
                ($($level:literal)*) => {
                    'levels: {$(
                        if depth == $level { break 'levels }
                        path = (2 * path + side(if OBLIVIOUS { $level } else { path })).opaque();
                    )*}
                };
            }
            descend!(1 2 3 4 5 6 7);
            // The last level picks one half of a byte.
            let (last, leaves) = if OBLIVIOUS { (depth, 1 + depth) } else { (path, half) };
            let leaf = u32::from(*tree.add(leaves + path)) >> (4 * side(last)) & 15;
            sum += leaf * u32::from(*tree);
            tree = tree.add(shape.tree_bytes()).opaque();
        }
    }
    sum
}

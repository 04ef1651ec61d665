//! The walk of the common case, for cores that have no assembly for it.

use super::Fixed;
use super::node::{LEFT_LEAF, MISSING_LEFT, RIGHT_LEAF, SPECIAL};
use super::walk::Place;
use crate::Sample;
use crate::body::add_to;
use crate::sample::goes_left;
use crate::sample::keys::Keys;

/// Walks all trees until a score passes `majority`.
///
/// # Safety
/// The trees are checked and simple, each score exists, and `keys` has a key for each feature, or a float if `in_place`.
#[inline(always)]
pub(super) unsafe fn walk<S: Sample>(
    trees: &Fixed<'_>,
    keys: *const u8,
    in_place: bool,
    scores: &mut [i32],
    majority: i32,
) {
    // SAFETY: the caller's promise.
    unsafe {
        match (!S::WHOLE && in_place, trees.sizes.threshold) {
            (true, 4) => by::<i32, true>(trees, keys, scores, majority),
            (true, _) => by::<i16, true>(trees, keys, scores, majority),
            (false, 4) => by::<i32, false>(trees, keys, scores, majority),
            (false, _) => by::<i16, false>(trees, keys, scores, majority),
        }
    }
}

#[inline(never)]
unsafe fn by<Key: Copy + Into<i32>, const IN_PLACE: bool>(
    trees: &Fixed<'_>,
    keys: *const u8,
    scores: &mut [i32],
    majority: i32,
) {
    let (size, leaf_size, step) =
        (size_of::<Key>(), usize::from(trees.sizes.leaf), trees.sizes.node(SPECIAL | LEFT_LEAF));
    for tree in trees.trees {
        let mut node = Place::new(trees.nodes, tree.root as usize);
        // SAFETY: this makes the reads that `walk::descend` would.
        unsafe {
            macro_rules! goes_left {
                ($head:expr, $offset:expr) => {{
                    let threshold = node.read::<Key>().into();
                    if IN_PLACE {
                        let value = keys.add($offset * (4 / size)).cast::<f32>().read();
                        // Most values are positive, and are their own float keys.
                        if size == 4 && value.to_bits() <= f32::INFINITY.to_bits() {
                            (value.to_bits() as i32) < threshold
                        } else {
                            let present = (!value.is_missing()).then_some(value);
                            goes_left(present, threshold, size == 4, $head & MISSING_LEFT != 0)
                        }
                    } else {
                        keys.add($offset).cast::<Key>().read().into() < threshold
                    }
                }};
            }
            let leaf = loop {
                let mut head = node.skip(size).read::<u16>();
                while head & SPECIAL == 0 {
                    let left = goes_left!(head, usize::from(head >> 2));
                    node = node.skip(if left { size + 4 } else { node.skip(size + 2).read::<u16>().into() });
                    head = node.skip(size).read();
                }
                if goes_left!(head, usize::from(head >> 4) * size) {
                    if head & LEFT_LEAF != 0 {
                        break node.skip(size + 2);
                    }
                } else if head & RIGHT_LEAF != 0 {
                    break node.skip(size + 2 + if head & LEFT_LEAF == 0 { 0 } else { leaf_size });
                }
                node = node.skip(step);
            };
            if leaf_size > 1 {
                add_to(
                    scores.get_unchecked_mut(usize::from(tree.score)),
                    tree.weight.into(),
                    leaf.number(leaf_size == 4),
                );
            } else if add_to(scores.get_unchecked_mut(usize::from(leaf.read::<u8>())), tree.weight.into(), 1)
                > majority
            {
                break;
            }
        }
    }
}

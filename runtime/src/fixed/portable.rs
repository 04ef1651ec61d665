//! The walk of the common case, for cores that have no assembly for it.

use super::Fixed;
use super::node::{LEFT_LEAF, RIGHT_LEAF, SPECIAL};
use super::simple::Keys;
use super::walk::Place;
use crate::Sample;
use crate::body::add_to;
use crate::format::float_key;
use crate::sample::keys::Keys as _;

/// Walks all trees until a score passes `majority`, and says whether it met no NaN.
///
/// # Safety
/// The trees are checked and simple, `keys` has a key of this kind for each feature, and each score exists.
#[inline(always)]
pub(super) unsafe fn walk<S: Sample>(
    trees: &Fixed<'_>,
    keys: *const u8,
    kind: Keys,
    scores: &mut [i32],
    majority: i32,
) -> bool {
    // SAFETY: the caller's promise.
    unsafe {
        match kind {
            Keys::Bits if !S::WHOLE => by::<i32, true>(trees, keys, scores, majority),
            Keys::Whole => by::<i16, false>(trees, keys, scores, majority),
            _ => by::<i32, false>(trees, keys, scores, majority),
        }
    }
}

#[inline(never)]
unsafe fn by<Key: Copy + Into<i32>, const BITS: bool>(
    trees: &Fixed<'_>,
    keys: *const u8,
    scores: &mut [i32],
    majority: i32,
) -> bool {
    let (size, leaf_size, step) =
        (size_of::<Key>(), usize::from(trees.sizes.leaf), trees.sizes.node(SPECIAL | LEFT_LEAF));
    for tree in trees.trees {
        let mut node = Place::new(trees.nodes, tree.root as usize);
        // SAFETY: this makes the reads that `walk::descend` would.
        unsafe {
            macro_rules! goes_left {
                ($offset:expr) => {{
                    let mut key = keys.add($offset).cast::<Key>().read().into();
                    if BITS && key as u32 > f32::INFINITY.to_bits() {
                        let value = f32::from_bits(key as u32);
                        if value.is_missing() {
                            return false;
                        }
                        key = float_key(value);
                    }
                    key < node.read::<Key>().into()
                }};
            }
            let leaf = loop {
                let mut head = node.skip(size).read::<u16>();
                while head & SPECIAL == 0 {
                    let left = goes_left!(usize::from(head >> 2));
                    node = node.skip(if left { size + 4 } else { node.skip(size + 2).read::<u16>().into() });
                    head = node.skip(size).read();
                }
                if goes_left!(usize::from(head >> 4) * size) {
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
    true
}

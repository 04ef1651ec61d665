//! Trees with a split at every awkward threshold, and rows with every value that such a split could get wrong.

use spinney_trainer::Model;
use spinney_trainer::export::vectors::Rows;
use spinney_trainer::model::tree::{Branch, Cut, Side, Tree};
use spinney_trainer::model::{Body, Ensemble, Leaves, Member};

use super::{model, vote};

const WHOLE: [f32; 9] = [f32::NEG_INFINITY, -32767.0, -300.0, -1.0, 0.0, 1.0, 2.0, 301.0, 32767.0];
const OTHER: [f32; 9] = [f32::MIN, -32768.0, -0.671, -1e-42, -0.0, 1e-42, 0.671, f32::MAX, f32::INFINITY];
/// Of both signs, with the least and the greatest payload.
const NANS: [u32; 4] = [0x7F80_0001, 0x7FFF_FFFF, 0xFF80_0001, 0xFFFF_FFFF];
/// Where a float's floor needs more than 16, 24 and 32 bits.
const LARGE: [f32; 4] = [32768.0, 16_777_216.0, 2_147_483_648.0, 4_294_967_296.0];

/// Named models with their rows. A narrow one gets keys, and a wide one has its floats compared in place.
pub fn edges() -> Vec<(String, Model, Rows)> {
    let numbers = WHOLE.into_iter().chain(OTHER).chain(LARGE).chain(LARGE.map(|x| -x));
    let values: Vec<_> =
        numbers.flat_map(|x| [x.next_down(), x, x.next_up()]).chain(NANS.map(f32::from_bits)).collect();
    let mut all = Vec::new();
    for (kind, thresholds) in [("whole", WHOLE.to_vec()), ("float", [WHOLE, OTHER].concat())] {
        for (width, features) in [("narrow", 1), ("wide", 80)] {
            let mut rows = Rows::default();
            rows.add(&values.iter().map(|&value| vec![value; features.into()]).collect::<Vec<_>>());
            let trees = trees(&thresholds, features);
            let models = [
                (
                    "votes",
                    vote(features.into(), 3, trees.iter().map(|tree| tree.map(|leaf| leaf % 3)).collect()),
                ),
                ("short_leaves", sum(&trees, features, -3)),
                ("long_leaves", sum(&trees, features, -20_000)),
            ];
            all.extend(
                models.map(|(leaves, model)| (format!("{width}_{kind}_{leaves}"), model, rows.clone())),
            );
        }
    }
    all
}

/// For each threshold and each way for missing values, a tree that asks twice: at a node with no leaves, and one with two.
fn trees(thresholds: &[f32], features: u16) -> Vec<Tree<i32>> {
    let mut places = (0..features).cycle();
    let cuts =
        thresholds.iter().flat_map(|&threshold| [Side::Left, Side::Right].map(|side| (threshold, side)));
    let tree = |(threshold, missing)| {
        Tree::build(1, |node: i32| match node {
            4.. => Branch::Leaf([0, 2, 5, 1][node as usize - 4]),
            _ => {
                let feature = places.next().expect("there is no end to them");
                Branch::Split(Cut { feature, threshold, missing }, 2 * node, 2 * node + 1)
            }
        })
    };
    cuts.map(tree).collect()
}

/// Each tree has a weight of its own, so that two faults are unlikely to cancel.
fn sum(trees: &[Tree<i32>], features: u16, scale: i32) -> Model {
    let member =
        |(weight, tree): (u16, &Tree<i32>)| Member { weight, score: 0, tree: tree.map(|leaf| scale * leaf) };
    let trees = (1..).zip(trees).map(member).collect();
    model(
        features.into(),
        None,
        Body::Ensemble(Ensemble { exponent: 0, bias: vec![0], leaves: Leaves::Numbers, trees }),
    )
}

use proptest::collection::vec;
use proptest::prelude::*;
use spinney_trainer::learn::trees::Impurity;
use spinney_trainer::model::tree::{Branch, Cut, Side};

use super::*;

#[test]
fn impurities_have_their_closed_forms() {
    assert_near(Impurity::Gini.of(&[6.0, 4.0]), 0.48, 1e-12);
    assert_near(Impurity::Entropy.of(&[6.0, 4.0]), 0.673, 5e-4);
    assert_near(Impurity::Entropy.of(&[900.0, 100.0]), 0.3251, 5e-5);
    assert_near(Impurity::Misclassification.of(&[6.0, 4.0]), 0.4, 1e-8);
}

#[test]
fn any_two_values_are_told_apart() {
    let infinity = f32::INFINITY;
    for pair in [
        [0.25, 0.75],
        [1.0, 1.000_000_1],
        [-3.0, -2.0],
        [-32768.0, 32767.0],
        [-3e38, 3e38],
        [1e-42, 2e-42],
        [-infinity, infinity],
        [f32::MAX, infinity],
        [-infinity, NAN],
    ] {
        let data = classes(vec![pair.to_vec()], vec![0, 1]);
        assert_eq!(predictions(&whole_tree(Limits::default()), &data, &data.columns), [0.0, 1.0], "{pair:?}");
    }
}

#[test]
fn both_zeros_are_one_value() {
    let tree = whole_tree(Limits::default());
    assert_eq!(predictions(&tree, &classes(vec![vec![-1.0, 0.0]], vec![0, 1]), &[vec![-0.0]]), [1.0]);
    assert_eq!(fact(&fit(&tree, &classes(vec![vec![-0.0, 0.0]], vec![0, 1])), "leaves"), 1.0);
}

#[test]
fn being_missing_can_decide_the_class() {
    let data = classes(vec![vec![1.0, 2.0, NAN, NAN]], vec![0, 0, 1, 1]);
    let rows = vec![NAN, -NAN, f32::from_bits(0x7f80_0001), 3e38, f32::NEG_INFINITY];
    assert_eq!(predictions(&whole_tree(depth(1)), &data, &[rows]), [1.0, 1.0, 1.0, 0.0, 0.0]);
}

#[test]
fn a_missing_value_that_training_never_saw_takes_the_heavier_child() {
    let mut data = classes(vec![counting(3)], vec![0, 0, 1]);
    assert_eq!(predictions(&whole_tree(depth(1)), &data, &[vec![NAN]]), [0.0]);
    data.weights = Some(vec![1.0, 1.0, 5.0]);
    assert_eq!(predictions(&whole_tree(depth(1)), &data, &[vec![NAN]]), [1.0]);
}

#[test]
fn a_whole_tree_gives_back_close_and_small_targets() {
    for (targets, tolerance) in [(vec![1e6, 1e6 + 0.5], 0.0), (vec![0.01, 0.02, 1e4], 1e-4)] {
        let data = values(vec![counting(targets.len() as u16)], targets.clone());
        assert_all_near(
            &predictions(&whole_tree(Limits::default()), &data, &data.columns),
            &targets,
            tolerance,
        );
    }
}

#[test]
fn exclusive_or_is_learned_though_its_first_split_gains_nothing() {
    let data = classes(vec![vec![0.0, 0.0, 1.0, 1.0], vec![0.0, 1.0, 0.0, 1.0]], vec![0, 1, 1, 0]);
    for impurity in [Impurity::Gini, Impurity::Entropy, Impurity::Misclassification] {
        let tree = SingleTree { impurity: Some(impurity), prune: Some(0.5), ..SingleTree::default() };
        assert_eq!(predictions(&tree, &data, &data.columns), [0.0, 1.0, 1.0, 0.0]);
    }
}

#[test]
fn a_leaf_limit_splits_where_most_is_gained() {
    let data = values(vec![counting(4)], vec![0.0, 1.0, 100.0, 110.0]);
    let tree = whole_tree(Limits { max_leaves: Some(3), ..Limits::default() });
    assert_all_near(&predictions(&tree, &data, &data.columns), &[0.5, 0.5, 100.0, 110.0], 0.01);
}

#[test]
fn soft_votes_give_the_weighted_shares_of_a_leaf() {
    let mut data = classes(vec![vec![0.0, 0.0, 1.0]], vec![0, 1, 1]);
    data.weights = Some(vec![3.0, 1.0, 1.0]);
    let tree = SingleTree { soft_votes: true, ..whole_tree(depth(1)) };
    let Answer::Class { probabilities, .. } = &answers(&tree, &data, &[vec![0.0]])[0] else {
        panic!("not a class")
    };
    assert_near(probabilities[0].into(), 0.75, 1e-3);
}

#[test]
fn cross_validation_prunes_the_noise_and_keeps_the_step() {
    let fit = fit(&SingleTree::default(), &noisy_step(400));
    assert_eq!((fact(&fit, "leaves"), &fit.findings.importance[..]), (2.0, &[1.0, 0.0, 0.0][..]));
    let curve = curve(&fit, "pruning");
    let &(_, error) = curve.points.iter().find(|point| Some(point.0) == curve.chosen).unwrap();
    assert_near(error, 1.0 / 3.0, 0.3);
    // The root alone leaves the step's variance too.
    assert_near(curve.points.last().unwrap().1, 25.3, 1.0);
}

#[test]
fn an_infinite_alpha_leaves_the_root() {
    let tree = SingleTree { prune: Some(f64::INFINITY), ..SingleTree::default() };
    assert_eq!(fact(&fit(&tree, &noisy_step(50)), "leaves"), 1.0);
}

/// The weight of `rows` times their variance or impurity.
fn loss(data: &Dataset, impurity: Option<Impurity>, rows: &[usize]) -> f64 {
    let sum =
        |figure: &dyn Fn(usize) -> f64| rows.iter().map(|&row| data.weight(row) * figure(row)).sum::<f64>();
    let weight = sum(&|_| 1.0);
    match &data.target {
        Target::Values(y) => sum(&|row| y[row] * y[row]) - sum(&|row| y[row]).powi(2) / weight,
        Target::Classes { indices, .. } => {
            weight
                * impurity.unwrap().of(&[0, 1, 2].map(|class| sum(&|row| f64::from(indices[row] == class))))
        }
    }
}

fn sides(data: &Dataset, cut: Cut, rows: &[usize]) -> (Vec<usize>, Vec<usize>) {
    rows.iter().partition(|&&row| cut.side(data.columns[usize::from(cut.feature)][row]) == Side::Left)
}

/// Checks every split of `tree` against all the cuts that its node allows.
fn assert_greedy<L>(tree: &Tree<L>, data: &Dataset, impurity: Option<Impurity>, limits: Limits) {
    let min_leaf = limits.min_leaf.unwrap_or(1);
    let mut pending = vec![(0, (0..data.rows()).collect::<Vec<_>>())];
    while let Some((node, rows)) = pending.pop() {
        if limits.max_depth.is_some() && matches!(tree.branch(node), Branch::Leaf(_)) {
            continue;
        }
        let after = |cut: Cut| {
            let (left, right) = sides(data, cut, &rows);
            (left.len().min(right.len()) >= min_leaf)
                .then(|| loss(data, impurity, &left) + loss(data, impurity, &right))
        };
        let cuts = (0..).zip(&data.columns).flat_map(|(feature, column)| {
            let thresholds = rows.iter().map(|&row| column[row]).filter(|value| !value.is_nan());
            thresholds.flat_map(move |threshold| {
                [Side::Left, Side::Right].map(|missing| Cut { feature, threshold, missing })
            })
        });
        let best = cuts.filter_map(after).reduce(f64::min);
        match tree.branch(node) {
            Branch::Leaf(_) => assert!(best.is_none() || loss(data, impurity, &rows) < 1e-6),
            Branch::Split(cut, left, right) => {
                assert_near(after(cut).unwrap(), best.unwrap(), 1e-6);
                let (left_rows, right_rows) = sides(data, cut, &rows);
                pending.extend([(left, left_rows), (right, right_rows)]);
            }
        }
    }
}

/// The least `RSS + alpha · leaves` of all prunings of the subtree at `node`.
fn least_cost(tree: &Tree<f64>, node: usize, data: &Dataset, rows: &[usize], alpha: f64) -> f64 {
    let as_leaf = loss(data, None, rows) + alpha;
    let Branch::Split(cut, left, right) = tree.branch(node) else { return as_leaf };
    let (left_rows, right_rows) = sides(data, cut, rows);
    as_leaf.min(
        least_cost(tree, left, data, &left_rows, alpha) + least_cost(tree, right, data, &right_rows, alpha),
    )
}

/// Rows of a coarse feature, a fine feature, a small target and a weight.
fn rows() -> impl Strategy<Value = Vec<(f32, f32, u16, f64)>> {
    let coarse = prop::sample::select(vec![NAN, f32::NEG_INFINITY, -1.0, 0.0, 2.0, f32::INFINITY]);
    vec((coarse, prop_oneof![9 => -9.0..9.0_f32, 1 => Just(NAN)], 0..3_u16, 0.1..3.0), 1..70)
}

fn assert_every_split_is_best(rows: Vec<(f32, f32, u16, f64)>, kind: usize, limits: Limits) {
    let (a, b, y, weights): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = rows.into_iter().collect();
    let mut data = match kind {
        0 => values(vec![a, b], y.into_iter().map(f64::from).collect()),
        1 => classes(vec![a, b], y.iter().map(|class| class % 2).collect()),
        _ => classes(vec![a, b], y),
    };
    data.weights = Some(weights);
    let gini = Some(Impurity::Gini);
    let impurity = [None, gini, gini, Some(Impurity::Entropy), Some(Impurity::Misclassification)][kind];
    match trees(&fit(&SingleTree { impurity, ..whole_tree(limits) }, &data)) {
        FittedTrees::Numbers(trees) => assert_greedy(&trees[0].1, &data, impurity, limits),
        FittedTrees::Votes { voters, .. } => assert_greedy(&voters[0].1, &data, impurity, limits),
        FittedTrees::Vectors(_) => panic!("soft votes were not asked for"),
    }
}

/// Large nodes whose values lie far apart among those of all rows are screened, not sorted.
#[test]
fn screening_a_large_node_loses_no_split() {
    for seed in 0..12 {
        let (x, chance) = (noise(seed, 2400), noise(seed + 100, 2400));
        let row = |row: usize| {
            // The root parts every fourth row from the rest. Those have a weak signal, or none.
            let signal = x[row] * (seed % 2) as f32 / 4.0;
            let class = if row.is_multiple_of(4) { 1 + u16::from(chance[row] + signal > 0.0) } else { 0 };
            (f32::from(row.is_multiple_of(4)), x[row], class, 1.0 + (row % 7) as f64)
        };
        let limits =
            Limits { max_depth: Some(2), min_leaf: Some(1 + seed as usize * 5), ..Limits::default() };
        assert_every_split_is_best((0..2400).map(row).collect(), seed as usize % 3, limits);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_split_is_the_best_that_exhaustive_search_finds(rows in rows(), kind in 0..5_usize, min_leaf in 1..4_usize) {
        assert_every_split_is_best(rows, kind, Limits { min_leaf: Some(min_leaf), ..Limits::default() });
    }

    #[test]
    fn pruning_minimises_the_cost(rows in rows(), alpha in 0.01..2.0) {
        let (a, b, y, _): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = rows.into_iter().collect();
        let data = values(vec![a, b], y.into_iter().map(f64::from).collect());
        let whole = fit(&whole_tree(Limits::default()), &data);
        let least = least_cost(number_trees(&whole)[0], 0, &data, &(0..data.rows()).collect::<Vec<_>>(), alpha);
        let pruned = fit(&SingleTree { prune: Some(alpha), ..SingleTree::default() }, &data);
        assert_near(fact(&pruned, "training_rss") + alpha * fact(&pruned, "leaves"), least, 1e-9);
    }
}

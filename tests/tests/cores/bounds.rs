//! What the runtime may cost. These are counts, so they are the same on every machine.
//!
//! Each bound is about a tenth over today's figure, which leaves room for another compiler. Without the
//! assembly, every Arm core is over its bound.

use rand::RngExt;
use spinney_boards::{Board, Footprint, Program};
use spinney_tests::generated::{large_tree, vote};
use spinney_trainer::export::vectors::{self, Rows};
use spinney_trainer::export::{Layout, blob};
use spinney_trainer::support::random::stream;

#[test]
fn a_forest_keeps_to_its_instructions_and_its_stack() {
    let trees = (60..80).map(|splits| large_tree(splits).body.ensemble().unwrap().trees[0].tree.clone());
    let (model, mut random, mut rows) =
        (vote(20, 5, trees.collect()), stream(0, "bounds", 0), Rows::default());
    let mut row = |_| (0..20).map(|_| f32::from(random.random_range(-300..300_i16))).collect();
    rows.add(&(0..20).map(&mut row).collect::<Vec<_>>());
    let vectors = vectors::encode(&model, &rows).unwrap();
    let mut over = Vec::new();
    // The mean instructions for `f32` rows and for `i16` rows, and the bytes of stack.
    for (board, layout, bounds) in [
        (Board::M0, Layout::Fixed, [2600, 1650, 460]),
        (Board::M3, Layout::Fixed, [2220, 1470, 450]),
        (Board::M4F, Layout::Fixed, [2260, 1470, 450]),
        (Board::RV32, Layout::Fixed, [2250, 1720, 390]),
        (Board::M0, Layout::Packed, [37_900, 34_400, 540]),
    ] {
        let costs = board.measure(&blob::encode(&model, layout).unwrap(), &vectors).unwrap();
        assert_eq!((costs.floats.len(), costs.integers.len()), (20, 20));
        let [floats, integers] = [&costs.floats, &costs.integers]
            .map(|all| all.iter().map(|cost| cost.instructions).sum::<u64>() / 20);
        let stack = costs
            .floats
            .iter()
            .chain(&costs.integers)
            .map(|cost| cost.stack)
            .fold(costs.load.stack, u64::max);
        if [floats, integers, stack].iter().zip(bounds).any(|(&found, bound)| found > bound) {
            over.push(format!("{board}, {layout:?}: {:?} is over {bounds:?}", [floats, integers, stack]));
        }
    }
    assert!(over.is_empty(), "{over:#?}");
}

#[test]
fn loading_and_classifying_keep_to_their_flash() {
    let bounds = [
        ("Model", 12_200),
        ("Trees", 7050),
        ("FixedTrees", 4350),
        ("PackedTrees", 3200),
        ("RegularTrees", 3050),
        ("Network", 3050),
        ("Linear", 3700),
        ("Detector", 2850),
        ("WithUnknown<Network>", 4100),
        ("ForRows<FixedTrees>", 3450),
        ("ForRows<PackedTrees>", 2350),
        ("ForRows<RegularTrees>", 2100),
        ("ForRows<Network>", 2100),
        ("ForRows<Linear>", 2750),
        ("ForRows<Detector>", 1950),
        ("ForWindows<Network>", 2550),
        ("ForWindows<Convolution>", 2700),
        ("WithSentinels<ForRows<Network>>", 2650),
    ];
    let over = bounds.into_iter().filter_map(|(alias, bound)| {
        let elf = Program::calling(&[alias], &["classify"], &["f32"]).build(Board::M0).unwrap();
        let flash = Footprint::of(&elf).unwrap().flash;
        (flash > bound).then(|| format!("{alias}: {flash} is over {bound}"))
    });
    assert_eq!(over.collect::<Vec<_>>(), [""; 0]);
}

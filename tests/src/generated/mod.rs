//! Models that no learner made: random ones of every form, and ones of awkward sizes.

mod convolution;
mod edges;
mod integer;
mod shaped;
mod trained;

use rand::RngExt;
use rand::seq::IndexedRandom;
use spinney_trainer::Model;
use spinney_trainer::export::Layout;
use spinney_trainer::model::tree::{Branch, Cut, Side, Tree};
use spinney_trainer::model::{Body, Ensemble, Feature, Leaves, Linear, Link, Member, Output, Term};
use spinney_trainer::support::random::{Random, stream};

pub use convolution::{Sizes, convolution, shaped_convolution};
pub use edges::edges;
pub use trained::rare_specimens;

/// Models with their layouts, of every kind and of the sizes that people ship. Costs are measured and tested on them.
/// Each seed gives one, and some give another that has frames or a newer region.
pub fn specimens(seeds: std::ops::Range<u64>) -> Vec<(Model, Layout)> {
    let of_seed = |seed: u64| {
        let plain =
            if seed % 5 == 4 { trained::trained_model(seed) } else { shaped::shaped_model(seed, false) };
        let on_means = seed.is_multiple_of(15).then(|| shaped::shaped_model(seed, true));
        let convolution = (seed % 10 == 7).then(|| (shaped_convolution(seed), Layout::Convolution));
        let watchful = (seed % 25 == 11).then(|| shaped::watchful_model(seed));
        [Some(plain), on_means, convolution, watchful].into_iter().flatten()
    };
    seeds.flat_map(of_seed).collect()
}

/// A model around a body, with features `x0`, `x1`… and labels `c0`, `c1`….
pub fn model(features: usize, link: Option<Link>, body: Body) -> Model {
    let scores = match &body {
        Body::Ensemble(ensemble) => ensemble.bias.len(),
        Body::Linear(linear) => linear.bias.len(),
        Body::Network(network) => network.parts().1.bias.len(),
        Body::Empty => 1,
    };
    let labels = (0..scores.max(2)).map(|class| format!("c{class}")).collect();
    Model::new(
        (0..features).map(|index| Feature::numeric(format!("x{index}"))).collect(),
        "target",
        link.map_or(Output::Value, |link| Output::Classes { labels, link }),
        body,
    )
}

/// A plain vote among trees.
pub fn vote(features: usize, classes: usize, trees: Vec<Tree<i32>>) -> Model {
    let trees = trees.into_iter().map(|tree| Member { weight: 1, score: 0, tree }).collect();
    let ensemble = Ensemble { exponent: 0, bias: vec![0; classes], leaves: Leaves::Votes, trees };
    model(features, Some(Link::Share), Body::Ensemble(ensemble))
}

/// A tree with one split, from leaf 0 to leaf 1.
pub fn stump(feature: u16, threshold: f32) -> Tree<i32> {
    let cut = Cut { feature, threshold, missing: Side::Right };
    Tree::build(None, |leaf| leaf.map_or(Branch::Split(cut, Some(0), Some(1)), Branch::Leaf))
}

/// A small model. Over a hundred seeds, every kind of body, leaf, threshold, output and section occurs.
pub fn any_model(seed: u64) -> Model {
    let mut maker = Maker::new(seed);
    let random = &mut maker.random;
    maker.features = *[1, 3, 16, 40, 70].choose(random).expect("there are some");
    maker.whole = random.random();
    let link = *[None, Some(Link::Sigmoid), Some(Link::Share), Some(Link::Softmax)]
        .choose(random)
        .expect("there are some");
    let scores = if matches!(link, None | Some(Link::Sigmoid)) { 1 } else { random.random_range(2..7) };
    let kind = if link == Some(Link::Share) { 0 } else { random.random_range(0..5_u32) };
    let (has_sentinels, has_region) =
        (random.random_ratio(1, 5), link.is_some() && random.random_ratio(1, 4));
    let (features, set_count) =
        (maker.features, if kind < 2 && maker.random.random_ratio(1, 5) { 3 } else { 0 });
    let sets = maker.sets(set_count);
    maker.features += set_count;
    let body = match kind {
        0 | 1 => Body::Ensemble(maker.ensemble(scores, link)),
        2 => Body::Linear(maker.linear(scores)),
        3 => {
            let shape = (maker.random.random_range(1..7), maker.pick(&[1, 5, 14]), maker.pick(&[1, 20, 200]));
            Body::Ensemble(maker.regular(scores, shape))
        }
        _ => {
            let hidden = maker.pick(&[&[][..], &[2], &[14], &[8, 6]]);
            Body::Network(maker.network(scores, hidden))
        }
    };
    let is_detector = has_region && link == Some(Link::Sigmoid) && maker.random.random();
    let mut model =
        Model { sets, ..model(features.into(), link, if is_detector { Body::Empty } else { body }) };
    model.missing = has_sentinels.then(|| ["-1", "0.671", "100"].map(String::from).into());
    if has_region || link.is_none() && seed.is_multiple_of(3) {
        maker.add_region(&mut model);
    }
    if let Some(region) = model.region.as_mut().filter(|_| seed % 4 != 1) {
        maker.add_residuals(region, 9);
    }
    model
}

/// Gives a model a random familiar region.
pub fn add_region(model: &mut Model, seed: u64) {
    Maker { features: model.features.len() as u16, ..Maker::new(seed) }.add_region(model);
}

/// Models at the sizes where counters, indices and links have overflowed in other tools.
pub fn awkward_sizes() -> Vec<(&'static str, Model)> {
    let mut maker = Maker::new(0);
    let mut random_vote = |features: u16, classes: i32, trees: usize, splits: usize, whole: bool| {
        (maker.features, maker.whole) = (features, whole);
        let trees = (0..trees).map(|_| maker.tree(splits, 0..classes)).collect();
        vote(features.into(), classes as usize, trees)
    };
    let chain = Tree::build((0, false), |(depth, is_leaf): (u16, bool)| {
        let cut = Cut { feature: 0, threshold: f32::from(depth) + 0.5, missing: Side::Right };
        if is_leaf || depth == 300 {
            Branch::Leaf((depth % 3).into())
        } else {
            Branch::Split(cut, (depth, true), (depth + 1, false))
        }
    });
    let far_features = [128, 256, 1000, 1023].map(|feature| stump(feature, 1.0));
    vec![
        ("no_trees", vote(1, 2, vec![])),
        ("one_leaf", vote(1, 2, vec![Tree::leaf(1)])),
        ("only_leaves", vote(1, 3, vec![Tree::leaf(2), Tree::leaf(1), Tree::leaf(2)])),
        (
            "trees_300",
            vote(
                1,
                2,
                (0..400).map(|tree| if tree < 100 { Tree::leaf(0) } else { stump(0, -5.0) }).collect(),
            ),
        ),
        ("features_1024", vote(1024, 2, far_features.into())),
        ("chain_300", vote(1, 3, vec![chain])),
        ("classes_33", random_vote(4, 33, 5, 60, true)),
        ("classes_200", random_vote(4, 200, 3, 300, false)),
        ("classes_256", random_vote(4, 256, 3, 300, true)),
        ("nodes_40000", random_vote(12, 5, 1, 20_000, false)),
        ("nodes_70000", random_vote(12, 5, 1, 35_000, true)),
    ]
}

/// Networks that are wide enough for the faster loop of compiled code, with every remainder of inputs and of units.
pub fn wide_networks() -> Vec<Model> {
    let shapes: [(u16, &[usize], usize); 5] =
        [(61, &[30, 22], 5), (194, &[14], 1), (64, &[], 35), (19, &[128, 46], 2), (20, &[100], 4)];
    let network = |(seed, (features, hidden, scores)): (u64, (u16, &[usize], usize))| {
        let mut tries = (seed..)
            .step_by(shapes.len())
            .map(|seed| Maker { features, ..Maker::new(seed) }.network(scores, hidden));
        let network = tries
            .find(|network| network.inputs.len() == usize::from(features))
            .expect("there is no end to them");
        model(features.into(), (scores > 1).then_some(Link::Softmax), Body::Network(network))
    };
    (0..).zip(shapes).map(network).collect()
}

/// One random tree with this many splits, as a vote among five classes.
pub fn large_tree(splits: usize) -> Model {
    let mut maker = Maker { features: 20, ..Maker::new(0) };
    vote(20, 5, vec![maker.tree(splits, 0..5)])
}

struct Maker {
    random: Random,
    features: u16,
    whole: bool,
}

impl Maker {
    fn new(seed: u64) -> Self {
        Self { random: stream(seed, "generated model", 0), features: 1, whole: true }
    }

    fn threshold(&mut self) -> f32 {
        let whole = [-32767.0, 32767.0, 0.0, -1.0, f32::NEG_INFINITY];
        let other = [-32768.0, 0.671, 1e-42, -1e-42, f32::MAX, f32::MIN, f32::INFINITY, 1.000_000_1, -0.0];
        let edges = if self.whole || self.random.random() { &whole[..] } else { &other[..] };
        match self.random.random_range(0..8_u32) {
            0 => *edges.choose(&mut self.random).expect("there are some"),
            _ if self.whole => f32::from(self.random.random_range(-300..300_i16)),
            _ => self.random.random_range(-300.0..300.0),
        }
    }

    fn tree(&mut self, splits: usize, leaves: std::ops::Range<i32>) -> Tree<i32> {
        Tree::build(splits, |splits| {
            let Some(below) = splits.checked_sub(1) else {
                return Branch::Leaf(self.random.random_range(leaves.clone()));
            };
            let missing = if self.random.random() { Side::Left } else { Side::Right };
            let cut = Cut {
                feature: self.random.random_range(0..self.features),
                threshold: self.threshold(),
                missing,
            };
            // Large subtrees are kept near balance, so that a large tree has far links and a sane depth.
            let margin = if below > 100 { below * 2 / 5 } else { 0 };
            let left = self.random.random_range(margin..=below - margin);
            Branch::Split(cut, left, below - left)
        })
    }

    fn ensemble(&mut self, scores: usize, link: Option<Link>) -> Ensemble {
        let (most, heaviest) = *[(3, 1), (3, u16::MAX), (30_000, 7), (100_000_000, 1)]
            .choose(&mut self.random)
            .expect("there are some");
        let numbers = if link == Some(Link::Share) { 0..most } else { -most..most };
        let vector = |random: &mut Random| {
            (0..scores).map(|_| random.random_range(numbers.clone())).collect::<Vec<_>>()
        };
        let (leaves, range) = match self.random.random_range(0..3_u32) {
            0 if scores > 1 => (Leaves::Votes, 0..scores as i32),
            1 => {
                let length = self.random.random_range(1..40);
                (Leaves::Vectors((0..length).map(|_| vector(&mut self.random)).collect()), 0..length)
            }
            _ => (Leaves::Numbers, numbers.clone()),
        };
        let bias = if leaves == Leaves::Votes {
            (0..scores).map(|_| self.random.random_range(0..2)).collect()
        } else {
            vector(&mut self.random)
        };
        let trees = (0..self.random.random_range(1..9_u32)).map(|_| {
            let splits = self.random.random_range(0..25);
            let score =
                if leaves == Leaves::Numbers { self.random.random_range(0..scores as u16) } else { 0 };
            Member {
                weight: self.random.random_range(1..=heaviest),
                score,
                tree: self.tree(splits, range.clone()),
            }
        });
        let trees = trees.collect();
        let natural = -((most * i32::from(heaviest)).ilog2() as i8);
        let exponent =
            *[natural, natural, natural + 3, -126, 97].choose(&mut self.random).expect("there are some");
        Ensemble { exponent, bias, leaves, trees }
    }

    fn linear(&mut self, scores: usize) -> Linear {
        let random = &mut self.random;
        let weights = |random: &mut Random| {
            (0..scores)
                .map(|_| if random.random_ratio(1, 4) { 0.0 } else { random.random_range(-2.0..2.0) })
                .collect()
        };
        let mut terms = Vec::new();
        for feature in 0..self.features {
            for _ in 0..random.random_range(0..3_u32) {
                let category = random.random_ratio(1, 4).then(|| random.random_range(0..3));
                let mean = if category.is_some() { 0.25 } else { random.random_range(-100.0..100.0) };
                terms.push(Term { feature, category, mean, weights: weights(random) });
            }
        }
        Linear { bias: weights(random), terms }
    }
}

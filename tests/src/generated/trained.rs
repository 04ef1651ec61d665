//! Trees and linear models as learners make them, from generated rows. Their code differs from that of random ones.

use rand::RngExt;
use spinney_trainer::data::Target;
use spinney_trainer::export::Layout;
use spinney_trainer::learn::linear::Omp;
use spinney_trainer::learn::network::Network;
use spinney_trainer::learn::trees::{AdaBoost, Boosting, Forest, Limits, SingleTree};
use spinney_trainer::learn::{Learner, Run};
use spinney_trainer::model::{Body, Link};
use spinney_trainer::train::{Options, Scoring, train};
use spinney_trainer::{Dataset, Model};

use super::convolution::shaped_convolution;
use super::{Maker, model, wide_networks};
use crate::windowed::{full_window, model_of, with_odd_sizes};

const ROWS: usize = 900;

/// Seeds take turns at the learners.
pub(super) fn trained_model(seed: u64) -> (Model, Layout) {
    let mut maker = Maker::new(seed);
    let limits = Limits { max_depth: Some(maker.pick(&[2, 4, 6, 9])), ..Limits::default() };
    let classes = maker.pick(if seed % 7 == 5 { &[2, 3] } else { &[0, 2, 2, 3, 6, 10] });
    let (trees, soft_votes) = (Some(maker.pick(&[3, 8, 20])), classes > 0 && maker.random.random_ratio(1, 4));
    let learner: Box<dyn Learner> = match seed % 7 {
        0..3 => Box::new(Forest { trees, limits, soft_votes, ..Forest::default() }),
        3 => Box::new(Boosting {
            trees,
            limits: Limits { max_depth: Some(3), ..limits },
            ..Boosting::default()
        }),
        4 => Box::new(SingleTree { limits, prune: Some(0.0), soft_votes, ..SingleTree::default() }),
        5 => Box::new(AdaBoost { trees: trees.map(|trees| 3 * trees), ..AdaBoost::default() }),
        _ => Box::new(Omp { sparsity: Some(2), ..Omp::default() }),
    };
    let options = Options { scoring: Scoring::Skip, ..Options::default() };
    let columns = Columns {
        features: maker.pick(&[2, 5, 11, 24]),
        is_whole: maker.random.random(),
        scale: maker.pick(&[20.0, 20.0, 700.0, 1.5]),
        level: maker.pick(&[0.0, 5.0]),
        apart: 1.0,
    };
    let model = train(maker.rows(classes, columns), &*learner, &options, Run::quiet(seed))
        .expect("the rows are sound");
    (
        model,
        if seed % 7 == 6 {
            Layout::Sums
        } else {
            maker.pick(&[Layout::Fixed, Layout::Fixed, Layout::Fixed, Layout::Packed])
        },
    )
}

/// Bodies as code that seeds seldom give: some too long for short jumps or for one function, which take minutes to compile
/// for every core, single trees of values that lie far from zero, and forests that read from far along a row.
/// Then wide networks, windows with every kind of feature, more convolutions, and more of the newer regions.
pub fn rare_specimens() -> Vec<(Model, Layout)> {
    let options = Options { scoring: Scoring::Skip, ..Options::default() };
    let mut maker = Maker { features: 60, ..Maker::new(0) };
    let linear = model(60, Some(Link::Softmax), Body::Linear(maker.linear(12)));
    // One forest has keys for all of its features. The other has so many, as a window does, that it loads them for each test.
    let [narrow, wide] = [(10, 11, 1.0), (2, 150, 0.05)].map(|(classes, features, apart)| {
        let rows = maker.rows(classes, Columns { features, is_whole: true, scale: 700.0, level: 0.0, apart });
        let grow = |trees| {
            train(rows.clone(), &Forest { trees: Some(trees), ..Forest::default() }, &options, Run::quiet(0))
        };
        let mut forests = (10..).step_by(5).map(|trees| grow(trees).expect("the rows are sound"));
        let is_large = |model: &Model| model.body.ensemble().is_some_and(|trees| trees.cuts().count() > 6500);
        (forests.find(is_large).expect("there is no end to them"), Layout::Fixed)
    });
    let single = [(5, 3.0), (6, 60.0), (7, 9.0), (8, 60.0)].map(|(depth, scale)| {
        let rows = maker.rows(0, Columns { features: 5, is_whole: true, scale, level: 20.0, apart: 1.0 });
        let limits = Limits { max_depth: Some(depth), ..Limits::default() };
        let tree = SingleTree { limits, prune: Some(0.0), ..SingleTree::default() };
        (train(rows, &tree, &options, Run::quiet(0)).expect("the rows are sound"), Layout::Fixed)
    });
    let far = [(3, 300, 20, 8, false), (0, 600, 60, 3, false), (2, 300, 20, 6, true)];
    let far = far.map(|(classes, features, trees, depth, is_whole)| {
        let rows = maker.rows(
            classes,
            Columns { features, is_whole, scale: if is_whole { 700.0 } else { 1.5 }, level: 0.0, apart: 0.2 },
        );
        let limits = Limits { max_depth: Some(depth), ..Limits::default() };
        let forest = Forest { trees: Some(trees), limits, ..Forest::default() };
        (train(rows, &forest, &options, Run::quiet(0)).expect("the rows are sound"), Layout::Fixed)
    });
    let windows = [(128, 64), (150, 25), (100, 100), (600, 200)].map(|(length, hop)| {
        let learner = Network { hidden: vec![28], epochs: Some(2), ..Network::default() };
        let window = full_window(length, hop, 1);
        model_of(if hop == 200 { with_odd_sizes(window) } else { window }, 6, &learner)
    });
    let networks = wide_networks().into_iter().chain(windows).map(|model| (model, Layout::Network));
    // A convolution has many prices for the few seeds that give one.
    let convolutions = (2000..2060).map(|seed| (shaped_convolution(seed), Layout::Convolution));
    let watchful = (3000..3040).map(super::shaped::watchful_model);
    let of_code = [narrow, wide, (linear, Layout::Sums)].into_iter().chain(single).chain(far);
    of_code.chain(networks).chain(convolutions).chain(watchful).collect()
}

/// What the features of generated rows are like.
struct Columns {
    features: usize,
    is_whole: bool,
    scale: f32,
    /// This and the next are in units of the scale.
    level: f32,
    /// How far a class's centre may be from the level.
    apart: f32,
}

impl Maker {
    /// Classes that overlap, or a noisy value if there are no `classes`.
    fn rows(
        &mut self,
        classes: u16,
        Columns { features, is_whole, scale, level, apart }: Columns,
    ) -> Dataset {
        let indices: Vec<u16> = (0..ROWS).map(|_| self.random.random_range(0..classes.max(2))).collect();
        let mut column = || {
            let centres: Vec<f32> =
                (0..classes.max(2)).map(|_| apart * self.random.random_range(-1.0..1.0)).collect();
            let value = |&class: &u16| {
                scale * (level + centres[usize::from(class)] + self.random.random_range(-1.5..1.5))
            };
            indices
                .iter()
                .map(value)
                .map(|value: f32| if is_whole { value.round() } else { value })
                .collect::<Vec<_>>()
        };
        let columns: Vec<_> = (0..features).map(|_| column()).collect();
        let target = match classes {
            0 => Target::Values(
                (0..ROWS)
                    .map(|row| {
                        f64::from(columns[0][row] + columns[1][row].abs()) + self.random.random::<f64>()
                    })
                    .collect(),
            ),
            _ => Target::Classes { labels: (0..classes).map(|class| format!("c{class}")).collect(), indices },
        };
        Dataset::from_columns(columns, target)
    }
}

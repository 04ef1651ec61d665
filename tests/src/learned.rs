//! Small models from every learner, trained on the shipped data, and from every importer.
//! Every cross-target test runs them all.

use std::sync::LazyLock;

use spinney_trainer::data::Target;
use spinney_trainer::data::table::{Format, Roles, Table};
use spinney_trainer::export::vectors::{self, Rows};
use spinney_trainer::import::Imported;
use spinney_trainer::learn::linear::{ElasticNet, Logistic, Omp, Penalty};
use spinney_trainer::learn::network::Network;
use spinney_trainer::learn::trees::{AdaBoost, Boosting, Forest, Limits, SingleTree};
use spinney_trainer::learn::{Learner, Run};
use spinney_trainer::model::Budget;
use spinney_trainer::search::{Family, Search};
use spinney_trainer::train::{Novelty, Options, Scoring, train};
use spinney_trainer::{Dataset, Model};

/// Enough to learn something from, and quick.
const TRAINING_ROWS: usize = 600;

/// A trained model, with rows that it has not seen.
#[derive(Clone, Debug)]
pub struct Learned {
    /// Unique, and an identifier in Rust and in C.
    pub name: &'static str,
    /// The model.
    pub model: Model,
    /// The shipped test rows, or an imported model's own.
    pub test_rows: Vec<Vec<f32>>,
}

impl Learned {
    /// The rows of the model's default vectors, then the test rows: as `f32`, and as `i16` where they are whole.
    pub fn rows(&self) -> Rows {
        let mut rows = Rows::choose(&self.model, &vectors::Options::default()).expect("the model is sound");
        rows.add(&self.test_rows);
        rows
    }
}

/// Every model, trained on first use.
pub fn all() -> &'static [Learned] {
    static ALL: LazyLock<Vec<Learned>> = LazyLock::new(learn_all);
    &ALL
}

fn learn_all() -> Vec<Learned> {
    // Pendigits has whole numbers and ten classes; the power plant has fractions and a value.
    let (digits, power) = (Split::shipped("pendigits"), Split::shipped("power_plant"));
    let high_power = power.clone().change(high_or_low);
    let [gappy_digits, gappy_power] = [&digits, &power].map(|split| split.clone().change(lose_cells));

    let depth = |depth| Limits { max_depth: Some(depth), ..Limits::default() };
    let tree = SingleTree { limits: depth(7), prune: Some(0.0), ..SingleTree::default() };
    let forest = Forest { trees: Some(6), limits: depth(5), ..Forest::default() };
    let bagging = Forest { bagging: true, trees: Some(4), ..forest.clone() };
    let adaboost = AdaBoost { trees: Some(20), ..AdaBoost::default() };
    let gbdt = |rounds| Boosting { trees: Some(rounds), limits: depth(3), ..Boosting::default() };
    let omp = Omp { sparsity: Some(3), ..Omp::default() };
    let penalty = |l1_ratio| Penalty { lambda: Some(0.02), l1_ratio: Some(l1_ratio), ..Penalty::default() };
    let net = |l1_ratio| ElasticNet { penalty: penalty(l1_ratio), ..ElasticNet::default() };
    let logistic = Logistic { penalty: penalty(0.5), ..Logistic::default() };
    let within = |flash, family| Search { family, budget: Budget::of_blob(flash), ..Search::default() };
    let boosting = |regular| {
        Some(Family::Boosting {
            settings: Family::boosting_defaults(),
            regular,
            open_rate: false,
            open_sampling: false,
        })
    };
    let network =
        |hidden: &[usize]| Network { hidden: hidden.into(), epochs: Some(20), ..Network::default() };
    let novelty =
        |alone| Options { novelty: Some(Novelty { alone, false_alarms: 0.05 }), ..Options::default() };
    vec![
        digits.learn("tree_classes", &tree),
        high_power.learn("tree_averaged", &SingleTree { soft_votes: true, ..tree.clone() }),
        gappy_power.learn("tree_values", &tree),
        high_power.learn("bagging_classes", &bagging),
        power.learn("bagging_values", &bagging),
        digits.learn("forest_classes", &forest),
        gappy_digits.learn("forest_missing", &forest),
        digits.learn("forest_averaged", &Forest { soft_votes: true, ..forest.clone() }),
        power.learn("forest_values", &forest),
        high_power.learn("adaboost_two_classes", &adaboost),
        digits.learn("adaboost_classes", &adaboost),
        high_power.learn("gbdt_two_classes", &gbdt(10)),
        gappy_digits.learn("gbdt_classes", &gbdt(2)),
        gappy_power.learn("gbdt_values", &gbdt(10)),
        high_power.learn("omp_two_classes", &omp),
        digits.learn("omp_classes", &omp),
        power.learn("omp_values", &omp),
        power.learn("ridge", &net(0.0)),
        power.learn("lasso", &net(1.0)),
        gappy_power.learn("elastic_net", &net(0.5)),
        high_power.learn("logistic_two_classes", &logistic),
        gappy_digits.learn("logistic_classes", &logistic),
        digits.learn("budget_classes", &within(1500, boosting(false))),
        high_power.learn("budget_two_classes", &within(400, boosting(false))),
        gappy_power.learn("budget_values", &within(600, None)),
        power.learn("budget_forest", &within(600, Some(Family::Forest(forest.clone())))),
        gappy_digits.learn("regular_classes", &within(1500, boosting(true))),
        gappy_power.learn("regular_values", &within(600, boosting(true))),
        gappy_digits.learn("network_classes", &network(&[16])),
        high_power.learn("network_no_hidden", &network(&[])),
        power.learn("network_values", &network(&[8, 6])),
        digits.learn_with("unknown", &network(&[8]), novelty(false)),
        power.learn_with("anomalies", &Search::default(), novelty(true)),
        power.learn_with("unknown_values", &net(0.0), novelty(false)),
        import("sklearn_forest", "onnx"),
        import("sklearn_is_missing", "onnx"),
        import("sklearn_softmax", "onnx"),
        import("xgboost_values", "json"),
        import("lightgbm_two_classes", "txt"),
        import("xgboost_categories", "json"),
        import("lightgbm_codes", "txt"),
        import("xgboost_1_7_sentinel", "ubj"),
    ]
}

/// A model from another library, with the rows on which its fixture holds that library's answers.
fn import(name: &'static str, ending: &str) -> Learned {
    let stem = spinney_boards::root().join("tests/fixtures/import").join(name);
    let model = Imported::read(&stem.with_extension(ending)).and_then(|imported| imported.round("target"));
    let model = model.unwrap_or_else(|error| panic!("{name}: {error}"));
    let table = Table::read(&[stem.with_extension("csv")], &Format::default());
    let columns =
        table.and_then(|table| table.columns_for(&model.features)).expect("the fixture is sound").value;
    let test_rows = (0..columns[0].len()).map(|row| columns.iter().map(|column| column[row]).collect());
    Learned { name, test_rows: test_rows.collect(), model }
}

/// Rows to train on and rows to test on.
#[derive(Clone)]
struct Split {
    train: Dataset,
    test: Dataset,
}

impl Split {
    fn shipped(name: &str) -> Self {
        let read = |file| {
            let path = spinney_boards::root().join("data").join(name).join(file);
            let roles = Roles { target: "target".into(), ..Roles::default() };
            let data = Table::read(&[path], &Format::default()).and_then(|table| table.dataset(&roles));
            data.expect("the shipped data is sound").value
        };
        let train = read("train.csv");
        let spread: Vec<usize> = (0..train.rows()).step_by(train.rows() / TRAINING_ROWS).collect();
        Self { train: train.subset(&spread), test: read("test.csv") }
    }

    fn change(mut self, change: fn(&mut Dataset)) -> Self {
        change(&mut self.train);
        change(&mut self.test);
        self
    }

    fn learn(&self, name: &'static str, learner: &dyn Learner) -> Learned {
        self.learn_with(name, learner, Options::default())
    }

    fn learn_with(&self, name: &'static str, learner: &dyn Learner, options: Options<'_>) -> Learned {
        let model =
            train(&self.train, learner, &Options { scoring: Scoring::Skip, ..options }, Run::quiet(0));
        Learned {
            name,
            model: model.unwrap_or_else(|error| panic!("{name}: {error}")),
            test_rows: (0..self.test.rows()).map(|row| self.test.row(row)).collect(),
        }
    }
}

/// Makes two classes of the plant's output, whose mean is near 455 MW.
fn high_or_low(data: &mut Dataset) {
    let Target::Values(values) = &data.target else { panic!("the target is not a value") };
    let indices = values.iter().map(|&value| u16::from(value < 455.0)).collect();
    data.target = Target::Classes { labels: vec!["high".into(), "low".into()], indices };
}

/// Makes one cell in 23 missing, so that some rows have gaps and some have none.
fn lose_cells(data: &mut Dataset) {
    for (feature, column) in data.columns.iter_mut().enumerate() {
        column.iter_mut().skip(feature).step_by(23).for_each(|cell| *cell = f32::NAN);
    }
}

//! Bagging (Breiman, 1996) and random forests (Breiman, 2001).

use rand::RngExt;
use rayon::prelude::*;

use super::answer::{LeafValue, average};
use super::cart::Cart;
use super::grow::{Draw, parted};
use super::out_of_bag::{OutOfBag, Variance};
use super::{Impurity, Limits, check, curve, unit_weights};
use crate::Result;
use crate::data::{Dataset, Target};
use crate::learn::{Fit, Learner, Run};
use crate::model::Findings;
use crate::model::tree::Tree;
use crate::support::error::{Note, Setting, Training};
use crate::support::random::{self, Random};

/// The fewest trees that the out-of-bag curve may choose. With fewer, too many rows are in every sample.
const FEWEST_TREES: usize = 24;
/// The most trees that the out-of-bag curve may choose.
const MOST_TREES: usize = 500;
/// The trees for data that leaves no row out of bag.
const BLIND_TREES: usize = 100;
/// A tree holds memory for each row until its batch is counted. This bounds a thread's trees times the rows.
const BATCH_ROWS: usize = 4 << 20;

/// Trees on bootstrap samples, which vote or are averaged.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Forest {
    /// Whether this is plain bagging, in which every split looks at every feature.
    pub bagging: bool,
    /// The number of trees; by default, where the out-of-bag curve flattens.
    pub trees: Option<usize>,
    /// Limits on each tree; none by default.
    pub limits: Limits,
    /// What splits of classes minimise; Gini by default.
    pub impurity: Option<Impurity>,
    /// The rows drawn for each tree; by default, as many as the data has.
    pub sample_size: Option<usize>,
    /// The features drawn for each split; by default √d for classes and all for values.
    pub max_features: Option<usize>,
    /// Whether each feature offers one random cut instead of its best.
    pub extra_random: bool,
    /// Whether the leaves' class shares are averaged instead of voting.
    pub soft_votes: bool,
}

impl Learner for Forest {
    fn name(&self) -> &'static str {
        if self.bagging { "bagging" } else { "forest" }
    }

    fn scores_out_of_bag(&self) -> bool {
        true
    }

    fn fit(&self, data: &Dataset, run: Run<'_>) -> Result<Fit> {
        check::trees(self.trees)?;
        check::needs_classes("soft_votes", self.soft_votes, data)?;
        let cart = Cart::new(data, self.limits, self.impurity)?;
        let features = data.columns.len();
        check::within("max_features", self.max_features, 1..=features)?;
        check::within("sample_size", self.sample_size, 1..=data.rows().saturating_mul(100).max(1_000_000))?;
        let draws_features = !self.bagging && data.target.labels().is_some();
        let planter = Planter {
            settings: self,
            cart,
            weights: unit_weights(data),
            bootstrap: Bootstrap::new(data, self.sample_size),
            features: self.max_features.unwrap_or(if draws_features { features.isqrt() } else { features }),
            run,
        };
        Ok(match data.target {
            Target::Values(_) => planter.fit::<f64>(),
            Target::Classes { .. } if self.soft_votes => planter.fit::<Vec<f64>>(),
            Target::Classes { .. } => planter.fit::<u16>(),
        })
    }
}

/// Draws whole groups with replacement, or rows where there are none.
struct Bootstrap {
    /// The index of what each row is drawn with.
    unit_of: Vec<u32>,
    units: u32,
    draws: usize,
    /// A single group has to be drawn by row, and what that leaves out is no fair test.
    splits_a_group: bool,
}

impl Bootstrap {
    fn new(data: &Dataset, sample_size: Option<usize>) -> Self {
        let groups = if data.groups.is_some() { data.units() } else { Vec::new() };
        let mut unit_of: Vec<_> = (0..data.rows() as u32).collect();
        let mut units = data.rows();
        if groups.len() > 1 {
            units = groups.len();
            (0..).zip(&groups).for_each(|(unit, rows)| rows.iter().for_each(|&row| unit_of[row] = unit));
        }
        let draws = sample_size
            .map_or(units, |size| (size as f64 * units as f64 / data.rows() as f64).round() as usize);
        Self { unit_of, units: units as u32, draws: draws.max(1), splits_a_group: groups.len() == 1 }
    }

    /// How often each row is drawn.
    fn draw(&self, random: &mut Random) -> Vec<u32> {
        let mut counts = vec![0; self.units as usize];
        (0..self.draws).for_each(|_| counts[random.random_range(0..self.units) as usize] += 1);
        self.unit_of.iter().map(|&unit| counts[unit as usize]).collect()
    }
}

/// All that the trees of one forest share.
struct Planter<'a> {
    settings: &'a Forest,
    cart: Cart<'a>,
    weights: Vec<f64>,
    bootstrap: Bootstrap,
    features: usize,
    run: Run<'a>,
}

/// One tree, with what the forest needs to know about it.
struct Planted<A> {
    tree: Tree<A>,
    credit: Vec<f64>,
    /// The answers of the leaves that rows out of bag reach.
    answers: Vec<A>,
    /// For each row of the data, an index into `answers`, or one past them if the tree saw the row.
    answer_of: Vec<u32>,
}

impl Planter<'_> {
    fn plant<A: LeafValue>(&self, index: usize) -> Planted<A> {
        let data = self.cart.data;
        let mut random = random::stream(self.run.seed, "forest", index);
        let counts = self.bootstrap.draw(&mut random);
        let weights: Vec<_> =
            counts.iter().zip(&self.weights).map(|(&count, weight)| f64::from(count) * weight).collect();
        let (seen, unseen) = parted((0..data.rows() as u32).collect(), |row| counts[row] > 0);
        let draw = Draw { features: self.features, random_cuts: self.settings.extra_random, random };
        let grown = self.cart.grow(seen, &weights, Some(draw));

        let (mut answers, mut answer_of) = (Vec::new(), vec![u32::MAX; data.rows()]);
        if !self.bootstrap.splits_a_group {
            grown.route(data, &unseen, |node, rows| {
                if grown.forks[node].is_none() {
                    rows.iter().for_each(|&row| answer_of[row as usize] = answers.len() as u32);
                    answers.push(A::from_sums(grown.sums(node)));
                }
            });
        }
        let mut credit = vec![0.0; data.columns.len()];
        grown.credit(&mut credit, 1.0);
        self.run.progress.step();
        Planted { tree: grown.tree(A::from_sums), credit, answers, answer_of }
    }

    fn fit<A: LeafValue>(&self) -> Fit {
        let data = self.cart.data;
        let (wanted, most) = (self.settings.trees, self.settings.trees.unwrap_or(MOST_TREES));
        self.run.progress.begin("Growing trees", wanted.unwrap_or(BLIND_TREES));
        // Trees grow in parallel batches but are counted one by one, so the batch size changes nothing.
        let batch = rayon::current_num_threads()
            * if wanted.is_some() { (BATCH_ROWS / data.rows()).max(4) } else { 4 };
        let planted = (0..most).step_by(batch).flat_map(|first| {
            (first..most.min(first + batch))
                .into_par_iter()
                .map(|index| self.plant::<A>(index))
                .collect::<Vec<_>>()
        });

        let mut bag = OutOfBag::new(&data.target, &self.weights);
        let baseline = bag.baseline();
        let (mut trees, mut points, mut credit) = (Vec::new(), Vec::new(), vec![0.0; data.columns.len()]);
        for Planted { tree, credit: earned, answers, answer_of } in planted {
            trees.push(tree);
            credit.iter_mut().zip(earned).for_each(|(credit, earned)| *credit += earned);
            for (row, &index) in answer_of.iter().enumerate() {
                if let Some(answer) = answers.get(index as usize) {
                    bag.add(row, answer);
                }
            }
            let count = trees.len();
            if count == most || count % (count.next_power_of_two() / 8).max(1) == 0 {
                points.extend(bag.error().map(|error| (count as f64, error)));
                if wanted.is_none() && is_flat(&bag, baseline, count) {
                    break;
                }
            }
        }
        let mut findings = self.findings(&bag, trees.len(), points);
        findings.share_importance(&credit);
        let out_of_bag = bag.error().map(|_| bag.predictions().collect());
        Fit { fitted: average(trees, &data.target, f64::INFINITY), findings, out_of_bag, promise: None }
    }

    fn findings(&self, bag: &OutOfBag, trees: usize, points: Vec<(f64, f64)>) -> Findings {
        let mut findings = Findings::default();
        findings.record("trees", trees);
        findings.record("max_features", self.features);
        if let Some(Variance { shared, own }) = bag.variance() {
            findings.record("tree_correlation", if own > 0.0 { shared / (shared + own) } else { 1.0 });
            findings.record("tree_variance", shared + own);
            findings.record("removable_variance", own / trees as f64);
        }
        let chosen = self.settings.trees.is_none().then_some(trees as f64);
        if points.is_empty() {
            findings
                .notes
                .push("There is no out-of-bag score: every tree saw every row, or its group.".into());
        } else {
            let y = match self.cart.data.target {
                Target::Classes { .. } => "validation error rate (out of bag)",
                Target::Values(_) => "validation mean squared error (out of bag)",
            };
            findings.curves.push(curve("out_of_bag", "trees", y, points, chosen));
        }
        if chosen.is_some() && trees == MOST_TREES {
            findings.notes.push(Note::advising(
                format!("The out-of-bag error was still falling at {trees} trees."),
                Training::Raise(Setting("trees")),
            ));
        }
        findings
    }
}

/// Whether all further trees could remove little, beside both the error that stays and the target's variance.
///
/// The curve's own points are too noisy to stop by, but its shape, `shared + own / B`, is not.
fn is_flat(bag: &OutOfBag, baseline: f64, trees: usize) -> bool {
    trees >= FEWEST_TREES
        && bag.variance().map_or(trees >= BLIND_TREES, |Variance { shared, own }| {
            baseline <= 0.0
                || own / trees as f64 <= (0.04 * shared).clamp(0.0005 * baseline, 0.004 * baseline)
        })
}

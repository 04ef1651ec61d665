//! AdaBoost (Freund and Schapire, 1997), and SAMME for many classes (Zhu, Zou, Rosset and Hastie, 2009).

use super::answer::{LOG_ODDS_TOLERANCE, LeafValue};
use super::cart::Cart;
use super::grow::Grown;
use super::rounds::{self, Trial};
use super::{Impurity, Limits, check, curve, narrow, numbered, unit_weights};
use crate::Result;
use crate::data::{Dataset, Target};
use crate::learn::{Fit, Learner, Run};
use crate::model::fitted::{Fitted, FittedBody, FittedEnsemble, FittedTrees, winner};
use crate::model::tree::Tree;
use crate::model::{Findings, Link};

/// The error rate moves in steps, and can stand still for long before it falls again.
const PATIENCE: usize = 100;
/// Keeps a row that is always right from underflowing to no weight at all.
const LIGHTEST: f64 = 1e-100;
/// The β of a first tree that is no better than chance, which is kept so that there is a model.
const TOKEN_BETA: f64 = 1e-3;

/// Small trees that vote, each fitted with more weight on the rows that those before it got wrong.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AdaBoost {
    /// The number of rounds; by default, the best on held-out rows.
    pub trees: Option<usize>,
    /// Limits on each tree. Without a limit on depth or leaves, the trees are stumps.
    pub limits: Limits,
    /// What splits minimise; Gini by default.
    pub impurity: Option<Impurity>,
}

impl Learner for AdaBoost {
    fn name(&self) -> &'static str {
        "adaboost"
    }

    fn fit(&self, data: &Dataset, run: Run<'_>) -> Result<Fit> {
        check::trees(self.trees)?;
        let Target::Classes { labels, indices } = &data.target else {
            return Err(check::not_classes("model", "adaboost ", data));
        };
        let max_depth = self.limits.max_depth.or(self.limits.max_leaves.is_none().then_some(1));
        let cart = Cart::new(data, Limits { max_depth, ..self.limits }, self.impurity)?;
        let weights = unit_weights(data);
        let start = |rows| Samme::new(&cart, indices, &weights, rows);

        let mut findings = Findings::default();
        let count = self.trees.unwrap_or_else(|| {
            rounds::choose(data, &weights, PATIENCE, run, &mut findings, |train, test| {
                let scores = vec![0.0; data.rows() * labels.len()];
                Validation { booster: start(train), weights: &weights, test, classes: labels.len(), scores }
            })
        });
        run.progress.begin("Boosting", count);
        let mut booster = start(narrow(0..data.rows()));
        let (mut voters, mut errors, mut betas) = (Vec::new(), Vec::new(), Vec::new());
        let mut credit = vec![0.0; data.columns.len()];
        for Round { grown, error, beta } in booster.by_ref().take(count) {
            if error == 0.0 {
                // Its β is infinite in theory, so it overrules all trees before it.
                voters.clear();
                credit.fill(0.0);
            }
            add_voter(&mut voters, 2.0 * beta, grown.tree(u16::from_sums));
            grown.credit(&mut credit, beta);
            errors.push(error);
            betas.push(beta);
            run.progress.step();
        }
        findings.record("rounds", errors.len());
        findings.notes.extend(
            booster.ended.map(|why| format!("Boosting ended after round {}: {why}.", errors.len()).into()),
        );
        findings.curves.push(curve(
            "round_error",
            "round",
            "weighted training error",
            numbered(errors),
            None,
        ));
        findings.curves.push(curve("round_beta", "round", "beta", numbered(betas), None));
        findings.share_importance(&credit);

        let trees = FittedTrees::Votes { voters, second_wins_ties: labels.len() == 2 };
        let ensemble = FittedEnsemble { bias: vec![0.0; labels.len()], trees, tolerance: LOG_ODDS_TOLERANCE };
        let fitted = Fitted { link: Some(Link::Softmax), body: FittedBody::Ensemble(ensemble) };
        Ok(Fit { fitted, findings, out_of_bag: None, promise: None })
    }
}

/// A tree that was chosen before only gains weight, which saves flash and changes no answer.
fn add_voter(voters: &mut Vec<(f64, Tree<u16>)>, weight: f64, tree: Tree<u16>) {
    match voters.iter_mut().find(|(_, known)| *known == tree) {
        Some((known, _)) => *known += weight,
        None => voters.push((weight, tree)),
    }
}

struct Round {
    grown: Grown,
    error: f64,
    beta: f64,
}

/// Yields rounds until a tree is perfect or useless.
struct Samme<'a> {
    cart: &'a Cart<'a>,
    classes: &'a [u16],
    /// The number of classes that have rows, and at least 2.
    present: f64,
    rows: Vec<u32>,
    weights: Vec<f64>,
    first: bool,
    ended: Option<&'static str>,
}

impl<'a> Samme<'a> {
    fn new(cart: &'a Cart<'a>, classes: &'a [u16], weights: &[f64], rows: Vec<u32>) -> Self {
        let present: std::collections::BTreeSet<_> = rows.iter().map(|&row| classes[row as usize]).collect();
        let present = present.len().max(2) as f64;
        Self { cart, classes, present, rows, weights: weights.to_vec(), first: true, ended: None }
    }

    fn beta(&self, error: f64) -> f64 {
        0.5 * libm::log((1.0 - error) / error * (self.present - 1.0))
    }
}

impl Iterator for Samme<'_> {
    type Item = Round;

    fn next(&mut self) -> Option<Round> {
        if self.ended.is_some() {
            return None;
        }
        let first = std::mem::take(&mut self.first);
        let grown = self.cart.grow(self.rows.clone(), &self.weights, None);
        let (mut right, mut wrong) = (0.0, 0.0);
        for leaf in grown.leaves() {
            let chosen = winner(&grown.sums(leaf)[1..]);
            for (class, weight) in grown.sums(leaf)[1..].iter().enumerate() {
                *(if class == chosen { &mut right } else { &mut wrong }) += weight;
            }
        }
        let error = wrong / (right + wrong);
        if error == 0.0 {
            self.ended = Some("its tree classifies every training row correctly");
            // As sure as if half a row had been wrong.
            return Some(Round { grown, error, beta: self.beta(0.5 / (self.rows.len() + 1) as f64) });
        }
        if error >= 1.0 - 1.0 / self.present - 1e-12 {
            self.ended = Some("no further tree is better than chance, though deeper trees may be");
            return first.then_some(Round { grown, error, beta: TOKEN_BETA });
        }
        // These multiply the wrong rows by exp(2β) against the others, and bring the sum to 1.
        let factors = [1.0 / (self.present * right), (self.present - 1.0) / (self.present * wrong)];
        for leaf in grown.leaves() {
            let class = u16::from_sums(grown.sums(leaf));
            for row in grown.rows(leaf).iter().map(|&row| row as usize) {
                self.weights[row] =
                    (self.weights[row] * factors[usize::from(self.classes[row] != class)]).max(LIGHTEST);
            }
        }
        Some(Round { grown, error, beta: self.beta(error) })
    }
}

/// A booster, with the votes that its held-out rows have had.
struct Validation<'a> {
    booster: Samme<'a>,
    weights: &'a [f64],
    test: Vec<u32>,
    classes: usize,
    scores: Vec<f64>,
}

impl Trial for Validation<'_> {
    fn loss_name(&self) -> &'static str {
        "validation error rate"
    }

    fn advance(&mut self) -> f64 {
        if let Some(Round { grown, error, beta }) = self.booster.next() {
            if error == 0.0 {
                self.scores.fill(0.0);
            }
            grown.route(self.booster.cart.data, &self.test, |node, rows| {
                if grown.forks[node].is_none() {
                    let class = winner(&grown.sums(node)[1..]);
                    rows.iter().for_each(|&row| self.scores[row as usize * self.classes + class] += beta);
                }
            });
        }
        let is_wrong = |&row: &usize| {
            winner(&self.scores[row * self.classes..][..self.classes])
                != usize::from(self.booster.classes[row])
        };
        self.test.iter().map(|&row| row as usize).filter(is_wrong).map(|row| self.weights[row]).sum()
    }
}

//! One classification or regression tree, grown whole and then pruned.

use super::answer::{LeafValue, average};
use super::cart::Cart;
use super::grow::Grown;
use super::prune::{self, Prunable};
use super::{Impurity, Limits, check, narrow, unit_weights};
use crate::Result;
use crate::data::{Dataset, Target};
use crate::learn::{Fit, Learner, Run};
use crate::model::Findings;
use crate::model::fitted::Fitted;
use crate::model::tree::Tree;
use crate::support::error::{Note, Training};

const DEFAULT_FOLDS: usize = 10;
/// Up to this many leaves, wider ones cost so few bytes that rounding never merges two.
const FEW_LEAVES: usize = 64;

/// A single tree with cost-complexity pruning.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SingleTree {
    /// Limits on the tree before it is pruned; none by default.
    pub limits: Limits,
    /// What splits of classes minimise; Gini by default.
    pub impurity: Option<Impurity>,
    /// The cost α of a leaf; by default, the best in cross-validation.
    pub prune: Option<f64>,
    /// The folds that choose α; ten by default.
    pub folds: Option<usize>,
    /// Whether a leaf holds each class's share instead of one class.
    pub soft_votes: bool,
}

impl Learner for SingleTree {
    fn name(&self) -> &'static str {
        "tree"
    }

    fn fit(&self, data: &Dataset, run: Run<'_>) -> Result<Fit> {
        check::setting("prune", self.prune, "0 or more", |alpha| alpha >= 0.0)?;
        check::setting("folds", self.folds, "at least 2", |folds| folds >= 2)?;
        check::setting("folds", self.folds, "left out when the cost of a leaf is given", |_| {
            self.prune.is_none()
        })?;
        check::needs_classes("soft_votes", self.soft_votes, data)?;
        let cart = Cart::new(data, self.limits, self.impurity)?;
        let weights = unit_weights(data);
        let whole = Prunable::new(cart.grow(narrow(0..data.rows()), &weights, None), &data.target);

        let mut findings = Findings::default();
        let folds = self.folds.unwrap_or(DEFAULT_FOLDS);
        let alpha = self.prune.unwrap_or_else(|| match whole.cross_validate(&cart, &weights, folds, run) {
            Some((alpha, curve)) => {
                findings.curves.push(curve);
                alpha
            }
            None => {
                findings.notes.push(
                    "The tree is not pruned: the data leaves cross-validation nothing to compare.".into(),
                );
                0.0
            }
        });
        let grown = whole.prune(alpha);
        findings.record("alpha", alpha.min(f64::MAX));
        describe(&grown, data, &weights, &mut findings);
        if self.prune.is_none() && alpha > 0.0 && grown.forks[0].is_none() {
            findings.notes.push(Note::advising(
                "No split helped in cross-validation, so the tree is one leaf.".into(),
                Training::DoNotPrune,
            ));
        }
        Ok(Fit {
            fitted: self.finish(&grown, &data.target, alpha),
            findings,
            out_of_bag: None,
            promise: None,
        })
    }
}

impl SingleTree {
    fn finish(&self, grown: &Grown, target: &Target, alpha: f64) -> Fitted {
        match target {
            Target::Classes { .. } if self.soft_votes => {
                average(vec![grown.tree(Vec::from_sums)], target, f64::INFINITY)
            }
            Target::Classes { .. } => average(vec![grown.tree(u16::from_sums)], target, f64::INFINITY),
            Target::Values(_) => {
                let tree = grown.tree(f64::from_sums);
                let keep_apart = alpha == 0.0 || tree.splits() < FEW_LEAVES;
                let finest = if keep_apart { 0.4 * smallest_gap(&tree) } else { f64::INFINITY };
                average(vec![tree], target, finest)
            }
        }
    }
}

/// Records the pruned tree's size, its loss on the training rows, and the features' importance.
fn describe(grown: &Grown, data: &Dataset, weights: &[f64], findings: &mut Findings) {
    let (mut leaves, mut loss) = (0, 0.0);
    grown.route(data, grown.rows(0), |node, rows| {
        if grown.forks[node].is_none() {
            leaves += 1;
            loss += prune::loss(&data.target, weights, grown.sums(node), rows);
        }
    });
    findings.record("leaves", leaves);
    findings
        .record(if data.target.labels().is_some() { "training_misclassified" } else { "training_rss" }, loss);
    let mut credit = vec![0.0; data.columns.len()];
    grown.credit(&mut credit, 1.0);
    findings.share_importance(&credit);
}

/// The least distance between two leaves that differ as `f32`.
fn smallest_gap(tree: &Tree<f64>) -> f64 {
    let mut leaves: Vec<_> = tree.leaves().map(|&leaf| f64::from(leaf as f32)).collect();
    leaves.sort_unstable_by(f64::total_cmp);
    leaves.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0.0).fold(f64::INFINITY, f64::min)
}

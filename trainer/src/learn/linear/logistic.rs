//! Penalised logistic regression, for two classes and for many, by proximal Newton steps:
//! coordinate descent solves a quadratic model of the loss, and a line search guards the step.

use super::algebra::{add_scaled, dot, gram, product};
use super::design::{Coefficients, Design, Scaling};
use super::link_for;
use super::path::{Penalty, Precision, Problem, Strength};
use super::quadratic::{Cost, Point};
use crate::data::Target;
use crate::learn::{Fit, Learner, Run};
use crate::{Dataset, Result};

/// Newton steps, and halvings of one step, before the solver gives up.
const MAX_STEPS: usize = 200;
const MAX_HALVINGS: usize = 40;
/// Stands in for a share or a curvature of zero, as of a class with no rows.
const TINY: f64 = 1e-12;
/// A row is left out of the Hessian of two classes where it adds less than this much of the mean.
const NEGLIGIBLE: f64 = 0.01;

/// Minimises the mean cross-entropy plus `λ((1 - α)‖β‖²/2 + α‖β‖₁)`.
///
/// Two classes get one score, their log-odds, and more classes get a softmax over one score each.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Logistic {
    /// λ and α.
    pub penalty: Penalty,
    /// The intercept and standardisation.
    pub scaling: Scaling,
}

impl Learner for Logistic {
    fn name(&self) -> &'static str {
        "logistic"
    }

    fn fit(&self, data: &Dataset, run: Run<'_>) -> Result<Fit> {
        let labels = data
            .target
            .labels()
            .ok_or_else(|| crate::learn::check::not_classes("model", "logistic ", data))?;
        let (link, scores) = link_for(labels)?;
        self.penalty.fit::<CrossEntropy>(data, self.scaling, (Some(link), scores), run)
    }
}

/// Turns `scores[class][row]` into probabilities, and gives the mean cross-entropy.
fn softmax(scores: &mut [Vec<f64>], classes: &[u16], shares: &[f64]) -> f64 {
    let mut loss = 0.0;
    for (row, (&class, share)) in classes.iter().zip(shares).enumerate() {
        let top = scores.iter().map(|scores| scores[row]).fold(f64::NEG_INFINITY, f64::max);
        let margin = top - scores[usize::from(class)][row];
        let mut total = 0.0;
        for scores in scores.iter_mut() {
            scores[row] = libm::exp(scores[row] - top);
            total += scores[row];
        }
        scores.iter_mut().for_each(|scores| scores[row] /= total);
        loss += share * (margin + libm::log(total));
    }
    loss
}

/// The mean cross-entropy. The coefficients are each score's slopes followed by its intercept.
struct CrossEntropy {
    /// With an intercept, its columns end in one of ones.
    design: Design,
    classes: Vec<u16>,
    scores: usize,
}

/// The loss at some coefficients, and `probabilities[class][row]`.
struct Evaluation {
    loss: f64,
    probabilities: Vec<Vec<f64>>,
}

impl CrossEntropy {
    /// The class that the first score belongs to. Of two classes, class 0 always scores zero.
    fn first_scored(&self) -> usize {
        usize::from(self.scores == 1)
    }

    /// The number of coefficients for each score.
    fn width(&self) -> usize {
        self.design.columns.len()
    }

    fn split(&self, coefficients: &[f64]) -> Vec<Coefficients> {
        let scores = (0..self.scores).map(|score| {
            let own = &coefficients[score * self.width()..][..self.width()];
            let (slopes, intercept) = own.split_at(self.design.sources.len());
            Coefficients { intercept: intercept.first().copied().unwrap_or(0.0), slopes: slopes.to_vec() }
        });
        scores.collect()
    }

    fn evaluate(&self, coefficients: &[f64], design: &Design, classes: &[u16]) -> Evaluation {
        let mut scores = vec![vec![0.0; classes.len()]; self.first_scored()];
        scores.extend(
            self.split(coefficients).iter().map(|score| design.scores(score.intercept, &score.slopes)),
        );
        Evaluation { loss: softmax(&mut scores, classes, &design.shares), probabilities: scores }
    }

    fn gradient(&self, probabilities: &[Vec<f64>]) -> Vec<f64> {
        let mut gradient = Vec::new();
        for (class, probabilities) in probabilities.iter().enumerate().skip(self.first_scored()) {
            let errors: Vec<f64> = (probabilities.iter().zip(&self.classes).zip(&self.design.shares))
                .map(|((p, &actual), share)| (p - f64::from(usize::from(actual) == class)) * share)
                .collect();
            gradient.extend(self.design.columns.iter().map(|column| dot(column, &errors)));
        }
        gradient
    }

    /// A sum over pairs of classes, each over the few rows that could be either. Leaving rows out
    /// keeps it positive definite, and changes the steps but not the optimum that they lead to.
    fn hessian(&self, probabilities: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let (width, first) = (self.width(), self.first_scored());
        let mut hessian = vec![vec![0.0; self.scores * width]; self.scores * width];
        for a in first..probabilities.len() {
            let weighted = product(&probabilities[a], &self.design.shares);
            for (b, other) in probabilities[..a].iter().enumerate() {
                let block = self.gram_of_heavy_rows(&product(&weighted, other));
                for (down, across, sign) in [(a, a, 1.0), (b, b, 1.0), (a, b, -1.0), (b, a, -1.0)] {
                    if down >= first && across >= first {
                        for (row, values) in hessian[(down - first) * width..].iter_mut().zip(&block) {
                            add_scaled(&mut row[(across - first) * width..], sign, values);
                        }
                    }
                }
            }
        }
        // The diagonal counts every row, so that no coefficient seems free to move.
        for (score, probabilities) in probabilities[first..].iter().enumerate() {
            let weights: Vec<f64> = probabilities
                .iter()
                .zip(&self.design.shares)
                .map(|(p, share)| p * (1.0 - p) * share)
                .collect();
            for (i, column) in (score * width..).zip(&self.design.columns) {
                hessian[i][i] = dot(&product(column, &weights), column) + TINY;
            }
        }
        hessian
    }

    fn gram_of_heavy_rows(&self, weights: &[f64]) -> Vec<Vec<f64>> {
        let least = NEGLIGIBLE * weights.iter().sum::<f64>() / weights.len() as f64;
        let rows: Vec<usize> = (0..weights.len()).filter(|&row| weights[row] > least).collect();
        let pick = |values: &[f64]| rows.iter().map(|&row| values[row]).collect::<Vec<f64>>();
        gram(&self.design.columns.iter().map(|column| pick(column)).collect::<Vec<_>>(), &pick(weights))
    }

    /// The first of `goal` and the points ever nearer to `from` that does not raise the objective.
    fn line_search(
        &self,
        (from, loss): (&[f64], f64),
        mut goal: Vec<f64>,
        costs: &[Cost],
    ) -> Option<(Vec<f64>, Evaluation)> {
        let penalty = |at: &[f64]| costs.iter().zip(at).map(|(cost, &b)| cost.at(b)).sum::<f64>();
        // The last steps gain less than the sum's rounding error.
        let ceiling = loss + penalty(from) + TINY;
        for _ in 0..MAX_HALVINGS {
            let there = self.evaluate(&goal, &self.design, &self.classes);
            if there.loss + penalty(&goal) <= ceiling {
                return Some((goal, there));
            }
            goal.iter_mut().zip(from).for_each(|(goal, from)| *goal = (*goal + from) / 2.0);
        }
        None
    }
}

impl Problem for CrossEntropy {
    type Response = u16;
    const ERROR: &str = "cross-entropy";
    const STEPS_PER_DECADE: f64 = 3.0;

    fn answers(data: &Dataset) -> &[u16] {
        if let Target::Classes { indices, .. } = &data.target { indices } else { &[] }
    }

    fn new(mut design: Design, classes: &[u16], scores: usize) -> Self {
        if design.scaling.intercept {
            design.columns.push(vec![1.0; classes.len()]);
        }
        Self { design, classes: classes.to_vec(), scores }
    }

    fn design(&self) -> &Design {
        &self.design
    }

    fn start(&self) -> Point {
        let mut coefficients = vec![0.0; self.scores * self.width()];
        if self.design.scaling.intercept {
            let mut priors = vec![0.0; self.first_scored() + self.scores];
            for (&class, share) in self.classes.iter().zip(&self.design.shares) {
                priors[usize::from(class)] += share;
            }
            let logs: Vec<f64> = priors.iter().map(|prior| libm::log(prior.max(TINY))).collect();
            let base = if self.scores == 1 { logs[0] } else { 0.0 };
            for (score, log) in logs[self.first_scored()..].iter().enumerate() {
                coefficients[(score + 1) * self.width() - 1] = log - base;
            }
        }
        let here = self.evaluate(&coefficients, &self.design, &self.classes);
        Point { coefficients, gradient: self.gradient(&here.probabilities) }
    }

    fn solve(&self, point: &mut Point, strength: Strength, precision: Precision) -> bool {
        let factors = self.design.penalty_factors().chain(self.design.scaling.intercept.then_some(0.0));
        let costs = factors.map(|factor| strength.cost(factor, 1.0)).collect::<Vec<_>>().repeat(self.scores);
        let mut here = self.evaluate(&point.coefficients, &self.design, &self.classes);
        let tolerance = match precision {
            // One Newton step from the last λ usually does this much.
            Precision::Rough => (point.violation(&costs) / 5.0).max(1e-7),
            Precision::Fine => 1e-10,
        };
        for _ in 0..MAX_STEPS {
            let violation = point.violation(&costs);
            if violation <= tolerance {
                return true;
            }
            let mut goal = point.clone();
            goal.descend(&self.hessian(&here.probabilities), &costs, violation / 100.0);
            let Some(step) = self.line_search((&point.coefficients, here.loss), goal.coefficients, &costs)
            else {
                break;
            };
            (point.coefficients, here) = step;
            point.gradient = self.gradient(&here.probabilities);
        }
        false
    }

    fn scores(&self, point: &Point) -> Vec<Coefficients> {
        self.split(&point.coefficients)
    }

    fn error(&self, point: &Point, test: &Design, classes: &[u16]) -> f64 {
        self.evaluate(&point.coefficients, test, classes).loss
    }
}

//! The search over (α, λ) that least squares and logistic regression share: a warm-started path of
//! falling λ for each α, scored by cross-validation, then a refit on all rows.

use super::design::{Coefficients, Design, Scaling};
use super::quadratic::{Cost, Point};
use super::{check_not_negative, design, validation};
use crate::learn::check;
use crate::learn::{Fit, Run};
use crate::model::{Curve, Findings, Link};
use crate::support::error::{Note, Setting, Training};
use crate::{Dataset, Error, Result};

/// The most coefficients (terms times scores) that a penalised fit takes on. Its memory grows with
/// their square.
pub const MAX_COEFFICIENTS: usize = 5000;

/// The values of α that are searched, sparsest first.
const L1_RATIOS: [f64; 3] = [1.0, 0.5, 0.0];
/// How often the step of λ in which a limit on terms is passed gets halved.
const BISECTIONS: usize = 6;

/// How near to the optimum a fit must come.
#[derive(Clone, Copy, Debug)]
pub enum Precision {
    /// Enough to score it, or to start the next fit from.
    Rough,
    /// Far closer than `f32` weights can show.
    Fine,
}

/// An elastic-net penalty, or the part of it that is not left to cross-validation.
#[derive(Clone, Debug, PartialEq)]
pub struct Penalty {
    /// The strength λ.
    pub lambda: Option<f64>,
    /// The share α of the L1 norm: 0 is ridge and 1 is LASSO.
    pub l1_ratio: Option<f64>,
    /// Ends each path at the λ where it would take more terms than this.
    pub max_terms: Option<usize>,
    /// The number of cross-validation folds.
    pub folds: usize,
}

impl Default for Penalty {
    fn default() -> Self {
        Self { lambda: None, l1_ratio: None, max_terms: None, folds: validation::FOLDS }
    }
}

/// One point of the grid.
#[derive(Clone, Copy, Debug)]
pub struct Strength {
    pub lambda: f64,
    pub l1_ratio: f64,
}

impl Strength {
    /// The penalty on a slope that counts `factor` times, with its L2 part divided by `l2_scale`.
    pub fn cost(self, factor: f64, l2_scale: f64) -> Cost {
        let l2 = self.lambda * (1.0 - self.l1_ratio) * factor * factor / l2_scale;
        Cost { l1: self.lambda * self.l1_ratio * factor, l2 }
    }
}

/// A loss on some rows, to be minimised under one penalty after another.
pub trait Problem {
    /// One row's answer.
    type Response;
    /// What [`Problem::error`] measures.
    const ERROR: &str;
    /// How many values of λ a path takes for each factor of ten.
    const STEPS_PER_DECADE: f64;

    /// The answers in `data`, if they are of this problem's kind.
    fn answers(data: &Dataset) -> &[Self::Response];
    fn new(design: Design, answers: &[Self::Response], scores: usize) -> Self;
    fn design(&self) -> &Design;
    /// The best model that has no terms. Each score's slopes lie together, in the columns' order.
    fn start(&self) -> Point;
    /// Moves `point` to the optimum, and returns whether it got there.
    fn solve(&self, point: &mut Point, strength: Strength, precision: Precision) -> bool;
    fn scores(&self, point: &Point) -> Vec<Coefficients>;
    /// The mean loss on other rows.
    fn error(&self, point: &Point, test: &Design, answers: &[Self::Response]) -> f64;
}

impl Penalty {
    /// Chooses what is open, and fits `scores` scores on all of `data`.
    pub(super) fn fit<P: Problem>(
        &self,
        data: &Dataset,
        scaling: Scaling,
        (link, scores): (Option<Link>, usize),
        run: Run<'_>,
    ) -> Result<Fit> {
        self.check(data, scores)?;
        let pose = |data: &Dataset| P::new(Design::new(data, scaling), P::answers(data), scores);
        let problem = pose(data);
        let paths = self.paths(&problem, scores)?;
        let mut findings = Findings::default();
        let chosen = match paths.concat()[..] {
            [only] => only,
            _ => self.choose(data, &paths, pose, run, &mut findings)?,
        };

        let mut point = approach(&problem, scores, chosen);
        if !problem.solve(&mut point, chosen, Precision::Fine) {
            findings.notes.push(Note::advising(
                "The solver stopped short of the optimum.".into(),
                Training::Raise(Setting("lambda")),
            ));
        }
        findings.record("lambda", chosen.lambda);
        findings.record("l1_ratio", chosen.l1_ratio);
        problem.design().finish(data, &problem.scores(&point), link, findings)
    }

    fn check(&self, data: &Dataset, scores: usize) -> Result<()> {
        check_not_negative("lambda", self.lambda)?;
        check::setting("l1_ratio", self.l1_ratio, "from 0 to 1", |ratio| (0.0..=1.0).contains(&ratio))?;
        validation::check(self.folds)?;
        let terms: usize = data.features.iter().map(|feature| feature.categories.len().max(1)).sum();
        if terms * scores > MAX_COEFFICIENTS {
            return Err(Error::data(format!(
                "this model would have {} weights, and the limit is {MAX_COEFFICIENTS}",
                terms * scores
            ))
            .advise(Training::FewerWeights));
        }
        design::check(data)
    }

    /// The candidates: for each α, falling values of λ. No path is empty.
    fn paths(&self, problem: &impl Problem, scores: usize) -> Result<Vec<Vec<Strength>>> {
        let ratios = self.l1_ratio.map_or(L1_RATIOS.to_vec(), |ratio| vec![ratio]);
        let paths = ratios.into_iter().map(|l1_ratio| {
            let path = match self.lambda {
                Some(lambda) => vec![Strength { lambda, l1_ratio }],
                None => full_path(problem, scores, l1_ratio),
            };
            match self.max_terms {
                Some(limit) => within_terms(problem, scores, &path, limit),
                None => path,
            }
        });
        let paths: Vec<_> = paths.filter(|path| !path.is_empty()).collect();
        if paths.is_empty() {
            return Err(Error::settings("this penalty leaves more terms than are allowed".to_owned())
                .advise(Training::SparserPenalty));
        }
        Ok(paths)
    }

    /// The candidate with the least cross-validated error. Each path's curve goes into `findings`.
    fn choose<P: Problem>(
        &self,
        data: &Dataset,
        paths: &[Vec<Strength>],
        pose: impl Fn(&Dataset) -> P + Sync,
        run: Run<'_>,
        findings: &mut Findings,
    ) -> Result<Strength> {
        let open: &[_] = if self.l1_ratio.is_some() {
            &[Setting("lambda")]
        } else {
            &[Setting("lambda"), Setting("l1_ratio")]
        };
        let errors = validation::errors(data, self.folds, run, open, |train, test| {
            let problem = pose(train);
            let design = problem.design().applied_to(test);
            let mut errors = Vec::new();
            for path in paths {
                let mut point = problem.start();
                for &strength in path {
                    problem.solve(&mut point, strength, Precision::Rough);
                    errors.push(problem.error(&point, &design, P::answers(test)));
                }
            }
            errors
        })?;
        let chosen = paths.concat()[validation::best(&errors)];
        let mut errors = errors.into_iter();
        findings.curves.extend(paths.iter().map(|path| Curve {
            name: format!("penalty at l1_ratio {}", path[0].l1_ratio),
            x: "lambda".to_owned(),
            y: format!("validation {}", P::ERROR),
            points: path.iter().map(|strength| strength.lambda).zip(&mut errors).collect(),
            chosen: (path[0].l1_ratio == chosen.l1_ratio).then_some(chosen.lambda),
        }));
        Ok(chosen)
    }
}

/// The start of `path`, down to the least λ that leaves at most `limit` terms. It takes the steps
/// of the refit, so the model that is kept is the one counted here.
fn within_terms(problem: &impl Problem, scores: usize, path: &[Strength], limit: usize) -> Vec<Strength> {
    let fits = |from: &Point, strength: Strength| {
        let mut point = from.clone();
        problem.solve(&mut point, strength, Precision::Fine);
        terms(&problem.scores(&point)) <= limit
    };
    let (mut point, mut kept) = (approach(problem, scores, path[0]), Vec::new());
    for &strength in path {
        if !fits(&point, strength) {
            break;
        }
        problem.solve(&mut point, strength, Precision::Rough);
        kept.push(strength);
    }
    // Many terms can enter in one step of the grid, so look between its last two values.
    if let (Some(&last), Some(next)) = (kept.last(), path.get(kept.len())) {
        let (mut good, mut too_low) = (last, next.lambda);
        for _ in 0..BISECTIONS {
            let middle = Strength { lambda: (good.lambda * too_low).sqrt(), ..good };
            if fits(&point, middle) { good = middle } else { too_low = middle.lambda }
        }
        kept.extend((good.lambda < last.lambda).then_some(good));
    }
    kept
}

/// A warm start for `goal`: the fit at the last λ above it on its path.
fn approach(problem: &impl Problem, scores: usize, goal: Strength) -> Point {
    let mut point = problem.start();
    for strength in full_path(problem, scores, goal.l1_ratio) {
        if strength.lambda > goal.lambda {
            problem.solve(&mut point, strength, Precision::Rough);
        }
    }
    point
}

/// Values of λ, evenly spaced in their logarithm, from where the model is empty (or for ridge,
/// nearly so) to where the penalty hardly matters.
fn full_path<P: Problem>(problem: &P, scores: usize, l1_ratio: f64) -> Vec<Strength> {
    let gradient = problem.start().gradient;
    let factors: Vec<f64> = problem.design().penalty_factors().collect();
    let by_score = gradient.chunks((gradient.len() / scores).max(1));
    let pulls = by_score.flat_map(|gradient| gradient.iter().map(|g| g.abs()).zip(&factors));
    // Under LASSO a slope leaves zero where λ times its factor falls below its pull.
    let first_entry = pulls.clone().map(|(pull, factor)| pull / factor).fold(0.0, f64::max);
    if first_entry == 0.0 {
        return vec![Strength { lambda: 1.0, l1_ratio }];
    }
    let start = first_entry / l1_ratio.max(0.01);
    // With fewer rows than columns, a weaker penalty only interpolates the rows.
    let depth = if problem.design().shares.len() > factors.len() { 1e-5 } else { 1e-3 };
    let heaviest = factors.iter().map(|factor| factor.max(factor * factor)).fold(0.0, f64::max);
    let end = depth * pulls.map(|(pull, _)| pull).fold(0.0, f64::max) / heaviest;

    let steps = (libm::log10(start / end) * P::STEPS_PER_DECADE).round() as u16;
    let lambdas = (0..=steps).map(|step| start * libm::exp10(-f64::from(step) / P::STEPS_PER_DECADE));
    lambdas.map(|lambda| Strength { lambda, l1_ratio }).collect()
}

/// The number of columns that some score uses.
fn terms(scores: &[Coefficients]) -> usize {
    let used = |&column: &usize| scores.iter().any(|score| score.slopes[column] != 0.0);
    (0..scores[0].slopes.len()).filter(used).count()
}

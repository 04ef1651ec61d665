//! Ridge, LASSO and the elastic net.

use super::algebra::{dot, gram};
use super::design::{Coefficients, Design, Moments, Scaling};
use super::path::{Penalty, Precision, Problem, Strength};
use super::quadratic::{Cost, Point};
use crate::data::Target;
use crate::learn::{Fit, Learner, Run};
use crate::{Dataset, Error, Result};

/// Minimises `RSS/(2n) + λ((1 - α)‖β‖²/(2s) + α‖β‖₁)`, where `s` is the target's standard deviation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ElasticNet {
    /// λ and α.
    pub penalty: Penalty,
    /// The intercept and standardisation.
    pub scaling: Scaling,
}

impl ElasticNet {
    /// Ridge regression: α = 0.
    pub fn ridge() -> Self {
        Self { penalty: Penalty { l1_ratio: Some(0.0), ..Penalty::default() }, ..Self::default() }
    }

    /// The LASSO: α = 1.
    pub fn lasso() -> Self {
        Self { penalty: Penalty { l1_ratio: Some(1.0), ..Penalty::default() }, ..Self::default() }
    }
}

impl Learner for ElasticNet {
    fn name(&self) -> &'static str {
        match self.penalty.l1_ratio {
            Some(0.0) => "ridge",
            Some(1.0) => "lasso",
            _ => "elastic-net",
        }
    }

    fn only_regresses(&self) -> bool {
        true
    }

    fn fit(&self, data: &Dataset, run: Run<'_>) -> Result<Fit> {
        if data.target.labels().is_some() {
            return Err(Error::settings(format!(
                "{} predicts values, but `{}` holds classes",
                self.name(),
                data.target_name
            ))
            .advise(crate::support::error::Training::UseLogistic));
        }
        self.penalty.fit::<LeastSquares>(data, self.scaling, (None, 1), run)
    }
}

/// Half the mean squared error. The columns are centred, so the intercept is the target's mean.
struct LeastSquares {
    design: Design,
    gram: Vec<Vec<f64>>,
    gradient_at_zero: Vec<f64>,
    target: Moments,
    /// The objective's `s`, which is 1 for a constant target.
    deviation: f64,
}

impl Problem for LeastSquares {
    type Response = f64;
    const ERROR: &str = "mean squared error";
    const STEPS_PER_DECADE: f64 = 10.0;

    fn answers(data: &Dataset) -> &[f64] {
        if let Target::Values(values) = &data.target { values } else { &[] }
    }

    fn new(design: Design, values: &[f64], _scores: usize) -> Self {
        let target = Moments::of(values, &design.shares, design.scaling.intercept);
        let deviation = Moments::of(values, &design.shares, true).spread;
        let errors: Vec<f64> =
            values.iter().zip(&design.shares).map(|(value, share)| (target.centre - value) * share).collect();
        Self {
            gram: gram(&design.columns, &design.shares),
            gradient_at_zero: design.columns.iter().map(|column| dot(column, &errors)).collect(),
            deviation: if deviation > 0.0 { deviation } else { 1.0 },
            target,
            design,
        }
    }

    fn design(&self) -> &Design {
        &self.design
    }

    fn start(&self) -> Point {
        Point { coefficients: vec![0.0; self.gram.len()], gradient: self.gradient_at_zero.clone() }
    }

    fn solve(&self, point: &mut Point, strength: Strength, precision: Precision) -> bool {
        let tolerance = match precision {
            Precision::Rough => 1e-6,
            Precision::Fine => 1e-10,
        };
        let costs: Vec<Cost> =
            self.design.penalty_factors().map(|factor| strength.cost(factor, self.deviation)).collect();
        point.descend(&self.gram, &costs, tolerance * self.target.spread)
    }

    fn scores(&self, point: &Point) -> Vec<Coefficients> {
        vec![Coefficients { intercept: self.target.centre, slopes: point.coefficients.clone() }]
    }

    fn error(&self, point: &Point, test: &Design, values: &[f64]) -> f64 {
        test.squared_error(&self.scores(point)[0], values)
    }
}

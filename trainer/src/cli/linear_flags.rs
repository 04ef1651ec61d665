//! The flags of the linear learners.

use std::mem::take;

use crate::learn::linear::{ElasticNet, Logistic, Omp, Penalty, Scaling};
use crate::search::Family;
use clap::Args;
use serde::Serialize;

use super::learner_flags::Kind;

#[derive(Args, Clone, Serialize)]
#[command(next_help_heading = "Linear models")]
pub struct LinearFlags {
    /// omp: stop at this many terms [default: by cross-validation]
    #[arg(long, value_name = "K")]
    sparsity: Option<usize>,
    /// omp: stop once the residual's Euclidean norm is at most this
    #[arg(long, value_name = "NORM", allow_negative_numbers = true)]
    residual: Option<f64>,
    /// ridge, lasso, elastic-net, logistic: the penalty's strength [default: by cross-validation]
    #[arg(long, value_name = "L", allow_negative_numbers = true)]
    lambda: Option<f64>,
    /// elastic-net, logistic: the penalty's L1 share, from 0 (ridge) to 1 (lasso) [default: by cross-validation]
    #[arg(long, value_name = "ALPHA", allow_negative_numbers = true)]
    l1_ratio: Option<f64>,
    /// Choose only among models with at most this many terms
    #[arg(long, value_name = "N")]
    max_terms: Option<usize>,
    /// Fit no constant term, and centre nothing
    #[arg(long)]
    no_intercept: bool,
    /// Penalise the weights of the raw features, not of the standardised ones
    #[arg(long, alias = "no-standardise")]
    no_standardize: bool,
}

impl LinearFlags {
    /// Takes the flags that `kind` uses.
    pub fn take_family(&mut self, kind: Kind, folds: &mut Option<usize>) -> Family {
        let scaling = Scaling {
            intercept: !take(&mut self.no_intercept),
            standardize: !take(&mut self.no_standardize),
        };
        let (max_terms, folds) = (self.max_terms.take(), folds.take().unwrap_or(Penalty::default().folds));
        if kind == Kind::Omp {
            let (sparsity, residual) = (self.sparsity.take(), self.residual.take());
            return Family::Omp(Omp { sparsity, residual, max_terms, folds, scaling });
        }
        let l1_ratio = match kind {
            Kind::Ridge => Some(0.0),
            Kind::Lasso => Some(1.0),
            _ => self.l1_ratio.take(),
        };
        let penalty = Penalty { lambda: self.lambda.take(), l1_ratio, max_terms, folds };
        match kind {
            Kind::Logistic => Family::Logistic(Logistic { penalty, scaling }),
            _ => Family::ElasticNet(ElasticNet { penalty, scaling }),
        }
    }
}

//! The flags of the linear learners.

use clap::Args;
use serde::Serialize;
use spinney_trainer::learn::Learner;
use spinney_trainer::learn::linear::{ElasticNet, Logistic, Omp};

use super::learner_flags::Kind;

#[derive(Args, Serialize)]
#[command(next_help_heading = "Linear models")]
pub struct LinearFlags {
    /// omp: stop at this many terms
    #[arg(long, value_name = "K")]
    sparsity: Option<usize>,
}

impl LinearFlags {
    /// Takes the flags that `kind` uses.
    pub fn take_learner(&mut self, kind: Kind, _folds: &mut Option<usize>) -> Box<dyn Learner> {
        match kind {
            Kind::Omp => Box::new(Omp { sparsity: self.sparsity.take(), ..Omp::default() }),
            Kind::Ridge => Box::new(ElasticNet::ridge()),
            Kind::Lasso => Box::new(ElasticNet::lasso()),
            Kind::ElasticNet => Box::new(ElasticNet::default()),
            _ => Box::new(Logistic::default()),
        }
    }
}

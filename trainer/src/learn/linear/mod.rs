//! Sparse linear models: orthogonal matching pursuit, and penalised least squares and logistic
//! regression. `docs/linear.md` gives the objectives.
//!
//! Every learner works in `f64` on a `Design`, whose columns are centred and of unit size, and
//! ends by turning its coefficients back into weights on the raw features.

mod algebra;
mod design;
mod elastic_net;
mod logistic;
mod omp;
mod path;
mod pursuit;
mod quadratic;
mod temperature;
mod validation;

pub(super) use design::Design;
pub use design::Scaling;
pub use elastic_net::ElasticNet;
pub use logistic::Logistic;
pub use omp::Omp;
pub use path::{MAX_COEFFICIENTS, Penalty};
pub(super) use pursuit::Pursuit;

use crate::model::Link;
use crate::{Error, Result};

/// The link for these labels and how many scores it takes: two classes need only their log-odds.
fn link_for(labels: &[String]) -> Result<(Link, usize)> {
    match labels.len() {
        0 | 1 => Err(Error::data("the target has fewer than two classes to tell apart".to_owned())),
        2 => Ok((Link::Sigmoid, 1)),
        classes => Ok((Link::Softmax, classes)),
    }
}

/// Refuses a setting that is negative or not finite.
fn check_not_negative(field: &'static str, setting: Option<f64>) -> Result<()> {
    super::check::setting(field, setting, "a finite number of 0 or more", |value| {
        value.is_finite() && value >= 0.0
    })
}

//! The flags of the learners that grow trees.

use clap::Args;
use serde::Serialize;
use spinney_trainer::learn::Learner;
use spinney_trainer::{Error, Result};

use super::learner_flags::Kind;

#[derive(Args, Serialize)]
#[command(next_help_heading = "Trees")]
pub struct TreeFlags {}

impl TreeFlags {
    /// Takes the flags that `kind` uses.
    pub fn take_learner(&mut self, _kind: Kind, _folds: &mut Option<usize>) -> Result<Box<dyn Learner>> {
        Err(Error::Settings("this build has no tree learners".into()))
    }
}

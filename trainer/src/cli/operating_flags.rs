//! The flags that move a two-class model's operating point.

use crate::learn::Learner;
use crate::train::operating_point::{Aim, Aimed};
use crate::{Dataset, Result};
use clap::Args;

#[derive(Args)]
#[command(next_help_heading = "Operating point, for two classes")]
pub struct OperatingFlags {
    /// Say the positive class from this probability up, on the device too
    #[arg(long, value_name = "P", group = "aim")]
    threshold: Option<f64>,
    /// Choose the threshold by cross-validation, to find this share of the positive rows
    #[arg(long, value_name = "SHARE", group = "aim")]
    min_recall: Option<f64>,
    /// The positive class [default: the rarer]
    #[arg(long, value_name = "LABEL", requires = "aim", allow_negative_numbers = true)]
    positive: Option<String>,
}

impl OperatingFlags {
    pub fn is_given(&self) -> bool {
        self.threshold.or(self.min_recall).is_some()
    }

    /// The learner with its operating point moved, if any flag asks for that.
    pub fn aim<'a>(&self, learner: &'a dyn Learner, data: &Dataset) -> Result<Option<Aimed<'a>>> {
        let aim = self.threshold.map(Aim::Threshold).or(self.min_recall.map(Aim::MinRecall));
        aim.map(|aim| Aimed::new(learner, aim, self.positive.as_deref(), data)).transpose()
    }
}

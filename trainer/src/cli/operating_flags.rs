//! The flags that move a two-class model's operating point.

use crate::train::operating_point::{Aim, Goal};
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
    /// Where the operating point goes, if any flag moves it.
    pub fn aim(&self) -> Option<Aim> {
        let goal = self.threshold.map(Goal::Threshold).or(self.min_recall.map(Goal::MinRecall))?;
        Some(Aim { goal, positive: self.positive.clone() })
    }
}

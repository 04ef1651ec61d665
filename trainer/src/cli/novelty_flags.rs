//! The flags that have a model notice what it never saw.

use clap::Args;

use crate::train::Novelty;

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Noticing what was never seen")]
pub struct NoveltyFlags {
    /// Learn what normal data looks like, and detect anything else. It needs no target
    #[arg(long, group = "novelty", conflicts_with_all = ["model", "aim", "balance", "background", "task"])]
    anomaly: bool,
    /// Answer unknown for inputs unlike any in training: as a last class, or as a value of NaN
    #[arg(long, group = "novelty")]
    unknown: bool,
    /// The share of normal or known inputs that may be taken for strange ones [default: 0.01]
    #[arg(long, value_name = "SHARE", requires = "novelty", allow_negative_numbers = true)]
    false_alarms: Option<f64>,
}

impl NoveltyFlags {
    pub fn novelty(self) -> Option<Novelty> {
        let false_alarms = self.false_alarms.unwrap_or(Novelty::FALSE_ALARMS);
        (self.anomaly || self.unknown).then_some(Novelty { alone: self.anomaly, false_alarms })
    }
}

//! What a window's features cost.

use std::collections::BTreeMap;

use crate::model::window::{Measure, Statistic};

impl Measure {
    /// The passes over the window that it needs, each with its instructions a sample on a Cortex-M0.
    /// A pass goes by the plainest feature that needs it.
    fn passes(&self) -> Vec<((u8, Statistic), f64)> {
        use Statistic::*;
        let moments = |channel| ((channel, Mean), 12.0);
        let own = |instructions| ((self.channel, self.statistic), instructions);
        match self.statistic {
            Mean => vec![moments(self.channel)],
            Deviation => vec![moments(self.channel), own(1.0)],
            Rms => vec![moments(self.channel), own(4.0)],
            Minimum | Maximum | Range => vec![((self.channel, Minimum), 12.0)],
            Difference => vec![own(12.0)],
            Crossings => vec![moments(self.channel), own(11.0)],
            Correlation { with } => vec![moments(self.channel), moments(with), own(14.0)],
            Band { samples, .. } => vec![own(26.0 + 100.0 / f64::from(samples))],
        }
    }
}

/// Each feature's share of the instructions that all of them take for a sample.
pub fn feature_costs(measures: &[Measure]) -> Vec<f64> {
    let mut users = BTreeMap::<_, f64>::new();
    measures.iter().flat_map(Measure::passes).for_each(|(pass, _)| *users.entry(pass).or_default() += 1.0);
    let share = |measure: &Measure| measure.passes().iter().map(|(pass, cost)| cost / users[pass]).sum();
    measures.iter().map(share).collect()
}

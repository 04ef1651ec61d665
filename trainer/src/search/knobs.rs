//! The settings that a search turns.

use super::Family;
use crate::Dataset;

pub(super) const LEARNING_RATES: [f64; 8] = [0.02, 0.035, 0.06, 0.11, 0.19, 0.32, 0.5, 0.8];
/// For each level of randomness: the share of the rows, the share of the features, and the thinning of cuts.
pub(super) const RANDOMNESS: [(f64, f64, u32); 4] =
    [(1.0, 1.0, 0), (0.8, 1.0, 2), (0.7, 0.7, 4), (0.6, 0.5, 5)];

/// The open settings, as small steps. Each family reads those that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Knobs(pub [u8; 4]);

/// Doubles the leaves of each tree, or for a forest the number of trees.
pub(super) const SIZE: usize = 0;
pub(super) const RATE: usize = 1;
pub(super) const RANDOM: usize = 2;
pub(super) const SHARED: usize = 3;
/// Large, random trees in small steps. Noisy data wants these, and no single turn from small trees leads there.
const GENTLE: [(usize, u8); 3] = [(SIZE, 3), (RATE, 2), (RANDOM, 3)];

impl Knobs {
    pub const START: Self = Self([2, 6, 0, 0]);

    /// These knobs with every turn by which one of `others` differs from them.
    pub fn combined(self, others: impl Iterator<Item = Self> + Clone) -> Self {
        let turned =
            |knob: usize| others.clone().map(|other| other.0[knob]).find(|&value| value != self.0[knob]);
        Self(std::array::from_fn(|knob| turned(knob).unwrap_or(self.0[knob])))
    }
}

impl Family {
    /// The knobs one turn or one leap away, with those first that a larger budget most often wants.
    pub(super) fn neighbours(&self, knobs: Knobs, data: &Dataset) -> Vec<Knobs> {
        let many_classes = data.target.labels().is_some_and(|labels| labels.len() > 2);
        let highest = |open: bool, highest: usize| if open { highest as u8 } else { 0 };
        let highest = match self {
            Self::Boosting { settings, open_rate, open_sampling } => [
                highest(settings.limits.max_leaves.is_none(), 9),
                highest(*open_rate, LEARNING_RATES.len() - 1),
                highest(*open_sampling, RANDOMNESS.len() - 1),
                highest(many_classes, 1),
            ],
            Self::Forest(forest) => [
                highest(forest.trees.is_none(), 7),
                0,
                highest(forest.max_features.is_none() && !forest.bagging, 1),
                0,
            ],
            Self::AdaBoost(adaboost) => [highest(adaboost.limits.max_leaves.is_none(), 9), 0, 0, 0],
            _ => [0; 4],
        };
        let turns = [
            (RATE, -1),
            (SIZE, 1),
            (RANDOM, 1),
            (SHARED, 1),
            (SHARED, -1),
            (SIZE, -1),
            (RATE, 1),
            (RANDOM, -1),
        ];
        let turn = |(knob, step): (usize, i8)| {
            let mut turned = knobs;
            turned.0[knob] = knobs.0[knob]
                .checked_add_signed(step)
                .filter(|&value| value <= highest[knob] && highest[knob] > 0)?;
            Some(turned)
        };
        let mut neighbours: Vec<_> = turns.into_iter().filter_map(turn).collect();
        if matches!(self, Self::Boosting { .. }) {
            let mut leap = knobs;
            for (knob, value) in GENTLE.into_iter().filter(|&(knob, _)| highest[knob] > 0) {
                leap.0[knob] = value;
            }
            if !neighbours.contains(&leap) {
                neighbours.insert(neighbours.len().min(3), leap);
            }
        }
        neighbours
    }
}

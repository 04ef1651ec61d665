//! The settings that a search chooses, each as a step on a short scale.

use super::Family;
use crate::Dataset;
use crate::learn::trees::Shape;

/// Boosting's learning rates, each about 1.7 times the one before.
pub(super) const LEARNING_RATES: [f64; 8] = [0.02, 0.035, 0.06, 0.11, 0.19, 0.32, 0.5, 0.8];

/// How much boosting leaves to chance.
#[derive(Clone, Copy)]
pub(super) struct Sampling {
    pub rows: f64,
    pub features: f64,
    pub thinning: u32,
}

/// From none to what noisy data wants.
pub(super) const SAMPLINGS: [Sampling; 4] = [
    Sampling { rows: 1.0, features: 1.0, thinning: 0 },
    Sampling { rows: 0.8, features: 1.0, thinning: 2 },
    Sampling { rows: 0.7, features: 0.7, thinning: 4 },
    Sampling { rows: 0.6, features: 0.5, thinning: 5 },
];

/// A network's weight decay and the noise on its inputs, from the least restraint to the most.
pub(super) const RESTRAINTS: [(f64, f64); 4] = [(0.003, 0.0), (0.02, 0.03), (0.06, 0.12), (0.1, 0.4)];

/// One of the scales.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scale {
    /// Each step doubles the leaves of a tree or the trees of a forest, or adds a hidden layer.
    Size,
    /// An index into [`LEARNING_RATES`].
    LearningRate,
    /// An index into [`SAMPLINGS`] or [`RESTRAINTS`]. At 1, a forest draws its usual few features.
    Restraint,
    /// At 1, boosted trees are shared by the classes, or oblivious.
    Variant,
}
use Scale::*;

const SCALES: [Scale; 4] = [Size, LearningRate, Restraint, Variant];

/// A step on each scale. A family reads those that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Tuning([u8; 4]);

impl Tuning {
    /// These steps, and the lowest of any other scale.
    pub fn of(steps: impl IntoIterator<Item = (Scale, usize)>) -> Self {
        steps.into_iter().fold(Self([0; 4]), |tuning, (scale, step)| tuning.with(scale, step))
    }

    pub fn step(self, scale: Scale) -> usize {
        self.0[scale as usize].into()
    }

    fn with(mut self, scale: Scale, step: usize) -> Self {
        self.0[scale as usize] = step as u8;
        self
    }

    /// This tuning with every change by which one of `others` differs from it.
    pub fn combined(self, others: impl Iterator<Item = Self> + Clone) -> Self {
        let changed =
            |scale| others.clone().map(|other| other.step(scale)).find(|&step| step != self.step(scale));
        SCALES
            .into_iter()
            .fold(self, |tuning, scale| tuning.with(scale, changed(scale).unwrap_or(self.step(scale))))
    }

    /// The shape of boosted trees.
    pub fn shape(self, regular: bool) -> Shape {
        match (regular, self.step(Variant)) {
            (false, 0) => Shape::Free,
            (false, _) => Shape::Shared,
            (true, 0) => Shape::Complete,
            (true, _) => Shape::Oblivious,
        }
    }
}

impl Family {
    /// Where the smallest budget starts: small trees in large steps.
    pub(super) fn first_tuning(&self) -> Tuning {
        match self {
            Self::Network(_) => Tuning::of([(Size, 1), (Restraint, 1)]),
            _ => Tuning::of([(Size, 2), (LearningRate, 6)]),
        }
    }

    /// The highest step of a scale, which is 0 where the family lacks it or the user has settled it.
    fn highest(&self, scale: Scale, data: &Dataset) -> usize {
        let (is_open, highest) = match (self, scale) {
            (Self::Boosting { settings, regular: true, .. }, Size) => {
                (settings.limits.max_depth.is_none(), 7)
            }
            (Self::Boosting { settings, .. }, Size) => (settings.limits.max_leaves.is_none(), 9),
            (Self::Boosting { open_rate, .. }, LearningRate) => (*open_rate, LEARNING_RATES.len() - 1),
            (Self::Boosting { open_sampling, .. }, Restraint) => (*open_sampling, SAMPLINGS.len() - 1),
            (Self::Boosting { regular, .. }, Variant) => (*regular || data.target.classes() > 2, 1),
            (Self::Forest(forest), Size) => (forest.trees.is_none(), 7),
            (Self::Forest(forest), Restraint) => (forest.max_features.is_none() && !forest.bagging, 1),
            (Self::AdaBoost(adaboost), Size) => (adaboost.limits.max_leaves.is_none(), 9),
            (Self::Network(open), Size) => (open.hidden.is_none(), 2),
            (Self::Network(open), Restraint) => (open.weight_decay.is_none(), RESTRAINTS.len() - 1),
            _ => (false, 0),
        };
        if is_open { highest } else { 0 }
    }

    /// The tunings one step or one leap away, with those first that a larger budget most often wants.
    pub(super) fn neighbours(&self, tuning: Tuning, data: &Dataset) -> Vec<Tuning> {
        let steps = [
            (LearningRate, -1),
            (Size, 1),
            (Variant, 1),
            (Variant, -1),
            (Restraint, 1),
            (Size, -1),
            (LearningRate, 1),
            (Restraint, -1),
        ];
        let is_open = |scale| self.highest(scale, data) > 0;
        let moved = |(scale, by): (Scale, isize)| {
            let step = tuning
                .step(scale)
                .checked_add_signed(by)
                .filter(|&step| is_open(scale) && step <= self.highest(scale, data))?;
            Some(tuning.with(scale, step))
        };
        let mut neighbours: Vec<_> = steps.into_iter().filter_map(moved).collect();
        if matches!(self, Self::Boosting { .. }) {
            // Noisy data wants large, random trees in small steps, and no single step from small trees leads there.
            let gentle = [(Size, tuning.step(Size).max(3)), (LearningRate, 2), (Restraint, 3)]
                .into_iter()
                .filter(|&(scale, _)| is_open(scale));
            let leap = gentle.fold(tuning, |leap, (scale, step)| leap.with(scale, step));
            if !neighbours.contains(&leap) {
                neighbours.insert(neighbours.len().min(4), leap);
            }
        }
        neighbours
    }
}

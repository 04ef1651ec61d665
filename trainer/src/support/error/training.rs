//! The ways on from a problem in training.

use super::{Advice, Setting};

/// What the user can do about a problem in training.
#[derive(Clone, Debug, PartialEq)]
pub enum Training {
    /// Give these settings.
    Give(&'static [Setting]),
    /// Raise this setting.
    Raise(Setting),
    /// Give these limits, which are the nearest that a model can meet.
    MeetableLimits(Vec<(Setting, f64)>),
    /// Train with other random choices, or with another learner.
    OtherSeedOrLearner,
    /// Keep the tree whole.
    DoNotPrune,
    /// Say that the target holds classes.
    TakeAsClasses,
    /// Take a learner that classifies.
    UseLogistic,
    /// Learn from fewer features, or with a learner that picks a few.
    FewerWeights,
    /// Let the penalty remove more terms.
    SparserPenalty,
    /// Take a model whose probabilities have more values.
    GradedModel,
    /// Give the threshold instead of a recall.
    GiveThreshold,
    /// Choose the columns to learn from.
    ChooseFeatures,
    /// Take a shorter window.
    ShorterWindow,
    /// Take a vote of so many decisions.
    Vote(usize),
    /// Learn a baseline on each machine.
    LearnInPlace,
    /// Move the operating point.
    TradeErrors,
    /// Say that this number stands for no reading.
    NameSentinel(f32),
    /// Say what the counts of these channels stand for, with the scales that training picked as an example.
    StateScales(Vec<(String, f64)>),
}

impl From<Training> for Advice {
    fn from(advice: Training) -> Self {
        Self::Training(advice)
    }
}

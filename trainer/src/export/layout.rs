//! The ways to lay a model out on a device, and the one choice among them.

use super::blob::{self, regular::Regular};
use crate::model::{Body, Layout, Model};
use crate::{Error, Result};

/// What an export spends to save the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Optimize {
    /// Trees as branches or fixed-width nodes, for the fewest cycles
    Speed,
    /// Trees as bit-packed nodes, for little flash
    Size,
}

impl Layout {
    /// Every layout.
    pub const ALL: [Self; 7] =
        [Self::Regular, Self::Fixed, Self::Packed, Self::Sums, Self::Terms, Self::Network, Self::Empty];

    /// Whether the model can be laid out in this way.
    pub fn holds(self, model: &Model) -> bool {
        match self {
            Self::Regular => model.body.ensemble().and_then(Regular::new).is_some(),
            _ => {
                [Optimize::Speed, Optimize::Size].into_iter().any(|goal| Self::optimized(model, goal) == self)
            }
        }
    }

    /// The layouts that hold the model.
    pub fn holding(model: &Model) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|layout| layout.holds(model))
    }

    /// The layout for one goal alone. Every model of a kind has it, whatever it was trained for.
    pub fn optimized(model: &Model, optimize: Optimize) -> Self {
        match (&model.body, optimize) {
            (Body::Ensemble(_), Optimize::Speed) => Self::Fixed,
            (Body::Ensemble(_), Optimize::Size) => Self::Packed,
            (Body::Linear(_), Optimize::Speed) => Self::Sums,
            (Body::Linear(_), Optimize::Size) => Self::Terms,
            (Body::Network(_), _) => Self::Network,
            (Body::Empty, _) => Self::Empty,
        }
    }

    /// The layout that an export takes by default: the one that the model's budget holds for, or else the fastest.
    pub fn shipped(model: &Model) -> Self {
        model
            .layout
            .filter(|layout| layout.holds(model))
            .unwrap_or_else(|| Self::optimized(model, Optimize::Speed))
    }

    /// Whether a header or a module has the body as statements, and not as a table.
    pub fn is_code(self) -> bool {
        matches!(self, Self::Fixed | Self::Sums)
    }

    /// What the manual calls its blob.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fixed => "fixed",
            Self::Packed => "packed",
            Self::Regular => "regular",
            Self::Network => "network",
            Self::Empty => "detector",
            Self::Sums | Self::Terms => "linear",
        }
    }

    /// The runtime's narrowest type that loads its blob, for a model with a familiar region or without.
    pub fn runtime_type(self, has_region: bool) -> String {
        let name = match self {
            Self::Fixed => "FixedTrees",
            Self::Packed => "PackedTrees",
            Self::Regular => "RegularTrees",
            Self::Sums | Self::Terms => "Linear",
            Self::Network => "Network",
            Self::Empty => return "Detector".to_owned(),
        };
        if has_region { format!("WithUnknown<{name}>") } else { name.to_owned() }
    }

    /// The size of the model's blob.
    pub fn blob_bytes(self, model: &Model) -> Result<usize> {
        Ok(blob::encode(model, self)?.len())
    }

    /// The error for a model that it does not hold.
    pub(super) fn refusal(self) -> Error {
        Error::model(format!("the {} layout does not hold this model", self.name()))
    }
}

/// A layout, or a goal that picks one.
pub trait ChooseLayout: Copy {
    /// The layout to export the model in.
    fn layout_for(self, model: &Model) -> Result<Layout>;
}

impl ChooseLayout for Layout {
    fn layout_for(self, model: &Model) -> Result<Layout> {
        if self.holds(model) { Ok(self) } else { Err(self.refusal()) }
    }
}

impl ChooseLayout for Optimize {
    fn layout_for(self, model: &Model) -> Result<Layout> {
        Ok(Layout::optimized(model, self))
    }
}

//! The ways to lay a model out on a device, and the one choice among them.

use super::blob;
use crate::model::{Body, Layout, Model};
use crate::{Error, Result};

/// What an export spends to save the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Optimize {
    /// The fewest cycles
    Speed,
    /// The least flash
    Size,
}

impl Layout {
    const FASTEST_FIRST: &[Self] = &[Self::Fixed, Self::Packed, Self::Sums, Self::Terms];
    const SMALLEST_FIRST: &[Self] = &[Self::Packed, Self::Fixed, Self::Terms, Self::Sums];

    /// Whether the model can be laid out in this way.
    pub fn holds(self, model: &Model) -> bool {
        match &model.body {
            Body::Ensemble(_) => matches!(self, Self::Fixed | Self::Packed),
            Body::Linear(_) => matches!(self, Self::Sums | Self::Terms),
        }
    }

    /// The layouts that hold the model, fastest first.
    pub fn holding(model: &Model) -> impl Iterator<Item = Self> {
        Self::FASTEST_FIRST.iter().copied().filter(|layout| layout.holds(model))
    }

    /// The fastest or the smallest layout that holds the model.
    pub fn optimized(model: &Model, optimize: Optimize) -> Self {
        let order = match optimize {
            Optimize::Speed => Self::FASTEST_FIRST,
            Optimize::Size => Self::SMALLEST_FIRST,
        };
        order.iter().copied().find(|layout| layout.holds(model)).expect("every body has a layout")
    }

    /// The layout that an export takes by default: the one that the model's budget holds for, or else the fastest.
    pub fn shipped(model: &Model) -> Self {
        model
            .layout
            .filter(|layout| layout.holds(model))
            .unwrap_or_else(|| Self::optimized(model, Optimize::Speed))
    }

    /// What the manual calls its blob.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fixed => "fixed",
            Self::Packed => "packed",
            Self::Sums | Self::Terms => "linear",
        }
    }

    /// The runtime's narrowest type that loads its blob.
    pub fn runtime_type(self) -> &'static str {
        match self {
            Self::Fixed => "FixedTrees",
            Self::Packed => "PackedTrees",
            Self::Sums | Self::Terms => "Linear",
        }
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

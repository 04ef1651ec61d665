//! The ways to lay a model out on a device, and the one choice among them.

use std::fmt;

use super::blob::{self, regular::Regular};
use super::kernels::{Build, Kind, Program};
use crate::model::{Body, Input, Layout, Model};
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
    pub const ALL: [Self; 8] = [
        Self::Regular,
        Self::Fixed,
        Self::Packed,
        Self::Sums,
        Self::Terms,
        Self::Network,
        Self::Convolution,
        Self::Empty,
    ];

    /// Whether the model can be laid out in this way.
    pub fn holds(self, model: &Model) -> bool {
        match self {
            Self::Regular => model.body.ensemble().is_some_and(Regular::holds),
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
            (Body::Network(network), _) if network.convolution.is_some() => Self::Convolution,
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
            Self::Convolution => "convolution",
            Self::Empty => "detector",
            Self::Sums | Self::Terms => "linear",
        }
    }

    /// The runtime's narrowest type that loads the model's blob.
    pub fn runtime_type(self, model: &Model) -> Result<RuntimeType> {
        let kinds = Program::new(model, self, Build::Blob, Input::I16)?.kinds();
        let body = kinds.iter().find_map(|kind| match kind {
            Kind::Fixed => Some("FixedTrees"),
            Kind::Packed => Some("PackedTrees"),
            Kind::Regular => Some("RegularTrees"),
            Kind::Linear => Some("Linear"),
            Kind::Network => Some("Network"),
            Kind::Convolution => Some("Convolution"),
            Kind::Regions | Kind::Windows | Kind::Sentinels => None,
        });
        let (has_window, has_sentinels) = (kinds.contains(&Kind::Windows), kinds.contains(&Kind::Sentinels));
        let names = [
            (true, body.unwrap_or("Detector")),
            (body.is_some() && kinds.contains(&Kind::Regions), "WithUnknown"),
            (!has_window, "ForRows"),
            (has_window && !has_sentinels, "ForWindows"),
            (!has_window && has_sentinels, "WithSentinels"),
            (model.budget.input == Input::I16, "I16Only"),
        ];
        Ok(RuntimeType(names.into_iter().filter_map(|(is_needed, name)| is_needed.then_some(name)).collect()))
    }

    /// The size of the model's blob.
    pub fn blob_bytes(self, model: &Model) -> Result<usize> {
        blob::size(model, self)
    }

    /// The error for a model that it does not hold.
    pub(super) fn refusal(self) -> Error {
        Error::model(format!("the {} layout does not hold this model", self.name()))
    }
}

/// One of the runtime's types, as its names from the innermost to the outermost. It is shown as `ForRows<Network>`.
#[derive(Clone, Debug)]
pub struct RuntimeType(Vec<&'static str>);

impl RuntimeType {
    /// As code names it that imports nothing.
    pub fn qualified(&self) -> String {
        self.nested("spinney_runtime::", "::<")
    }

    fn nested(&self, path: &str, bracket: &str) -> String {
        let names = self.0.iter().map(|name| format!("{path}{name}"));
        names.reduce(|inner, outer| format!("{outer}{bracket}{inner}>")).unwrap_or_default()
    }
}

impl fmt::Display for RuntimeType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.nested("", "<"))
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

//! The limits that a model is trained to keep.

use std::fmt;

use serde::Serialize;

use super::Core;
use super::window::Window;

/// What a model may cost. A limit that is `None` is open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Budget {
    /// The most bytes of flash: the model, and all code that it needs.
    pub flash: Option<usize>,
    /// The most bytes of the blob.
    pub blob: Option<usize>,
    /// The most comparisons that one prediction may take.
    pub comparisons: Option<usize>,
    /// The most cycles for a prediction, or for a hop of a window.
    pub cycles: Option<usize>,
    /// The greatest share of the core's time that a window model may take.
    pub cpu: Option<f64>,
    /// The most bytes of RAM, the stack included.
    pub ram: Option<usize>,
    /// The newest version of the blob's format that the model may need.
    pub format: Option<u8>,
    /// The form that flash, cycles and RAM are counted for.
    pub form: Form,
    /// What firmware passes.
    pub input: Input,
    /// The core that they are counted on.
    pub core: Core,
    /// That core's cycles a second, where they are known.
    pub clock: Option<f64>,
}

/// How a model gets into firmware.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Form {
    /// model.h
    #[default]
    Header,
    /// model.bin with the C library
    Library,
    /// model.rs, or model.bin with the Rust runtime
    Rust,
}

/// The type of the values in a row or a sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Input {
    /// Floats, or i16 in their place
    #[default]
    F32,
    /// Only i16
    I16,
}

impl Input {
    /// The types that firmware may pass where a budget names this one.
    pub fn allowed(self) -> &'static [Self] {
        match self {
            Self::F32 => &[Self::F32, Self::I16],
            Self::I16 => &[Self::I16],
        }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::F32 { "f32" } else { "i16" })
    }
}

impl Budget {
    /// So many bytes of blob, and no other limit.
    pub fn of_blob(bytes: usize) -> Self {
        Self { blob: Some(bytes), ..Self::default() }
    }

    /// Whether it limits size or time, so that settings have to be searched for.
    pub fn needs_search(&self) -> bool {
        self.limits_size() || self.comparisons.or(self.cycles).or(self.ram).is_some() || self.cpu.is_some()
    }

    /// Whether it limits the flash or the blob.
    pub fn limits_size(&self) -> bool {
        self.flash.or(self.blob).is_some()
    }

    /// The cycles that a window model has for a hop, where the clock and the sample rate are known. With no limit on its
    /// share of the core it has all of them, since it could not keep up with more.
    pub fn cycles_a_hop(&self, window: &Window) -> Option<usize> {
        // A hair more, so that a share which is met exactly is not a cycle short.
        Some((self.cpu.unwrap_or(1.0) * self.clock? / window.hops_a_second()? * (1.0 + 1e-12)) as usize)
    }
}

//! What a model costs on a core, worked out from its shape with no compiler and no emulator.
//!
//! Each kind of body has a file here that counts its parts and prices them.

mod answer;
mod features;
mod fixed;
mod linear;
mod packed;
mod window;

use std::ops::Add;

use serde::Serialize;

use super::Layout;
use crate::Result;
use crate::model::{Body, Core, Model};
pub use features::feature_costs;
pub use window::{WindowCost, window};

/// What firmware builds a model from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `model.h`, built by GCC.
    Header,
    /// `model.bin`, with the runtime's narrowest type that loads it.
    Blob,
}

/// What it takes to get a class or a value from a model, or from a window model once a hop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Cost {
    /// The bytes of model and code, soft float included, in a program that is built for size.
    pub flash: usize,
    /// The bytes that are kept between calls.
    pub ram: usize,
    /// The most bytes of stack.
    pub stack: usize,
    /// The most cycles, with no flash wait states.
    pub cycles: usize,
}

impl Cost {
    /// RAM and stack together.
    pub fn memory(self) -> usize {
        self.ram + self.stack
    }
}

/// The cost of one part that calls another.
impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            flash: self.flash + other.flash,
            ram: self.ram + other.ram,
            stack: self.stack + other.stack,
            cycles: self.cycles + other.cycles,
        }
    }
}

/// One way of calling a model.
#[derive(Clone, Copy, Debug)]
struct Call {
    core: Core,
    form: Form,
    /// Whether the row is of `f32`, and not of `i16`.
    floats: bool,
}

impl Layout {
    /// What the model costs in this layout. Stack and cycles hold for rows of either type, and the
    /// flash is that of a program which passes `f32`.
    pub fn cost(self, model: &Model, core: Core, form: Form) -> Result<Cost> {
        let blob = match form {
            Form::Header => Cost::default(),
            Form::Blob => Cost { flash: self.blob_bytes(model)?, ..Cost::default() },
        };
        let from_row = |floats| -> Result<Cost> {
            let call = Call { core, form, floats };
            Ok(blob + self.scores(model, call)? + answer::cost(model, call))
        };
        let integers = from_row(false)?;
        if let Some(front) = &model.window {
            return Ok(integers + window(front, model.output.scores(), core, form).hop);
        }
        let floats = from_row(true)?;
        Ok(Cost {
            stack: floats.stack.max(integers.stack),
            cycles: floats.cycles.max(integers.cycles),
            ..floats
        })
    }

    /// The cost of computing the scores. For [`Form::Blob`] its flash is that of the code alone.
    fn scores(self, model: &Model, call: Call) -> Result<Cost> {
        match (self, &model.body) {
            (Self::Fixed, Body::Ensemble(ensemble)) => Ok(fixed::cost(ensemble, call)),
            (Self::Packed, Body::Ensemble(ensemble)) => packed::cost(ensemble, model.inputs(), call),
            (Self::Sums | Self::Terms, Body::Linear(linear)) => Ok(linear::cost(linear, call)),
            (Self::Fixed | Self::Packed | Self::Sums | Self::Terms, _) => Err(self.refusal()),
        }
    }
}

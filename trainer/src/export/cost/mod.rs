//! What a model costs on a core, worked out from its shape with no compiler and no emulator.
//!
//! A [`Bill`] counts the model's parts and the steps of its slowest prediction. `prices.csv` has what each takes,
//! as `bench/costs.py` fits it to linked programs on emulated cores. A test checks it on other models.

mod bill;
mod bodies;
mod window;

use serde::Serialize;

use super::Layout;
use super::blob::sections;
use crate::Result;
use crate::model::{Core, Model};
pub use bill::Bill;
pub use window::features_bill;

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
    /// The bytes of model and code, soft float included, in a program that is built for size and passes `f32`.
    pub flash: usize,
    /// The bytes that are kept between calls.
    pub ram: usize,
    /// The most bytes of stack.
    pub stack: usize,
    /// The most cycles, with no flash wait states.
    pub cycles: usize,
    /// For a window model, the cycles of the push that ends a hop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub longest_push: Option<usize>,
}

impl Cost {
    /// RAM and stack together.
    pub fn memory(self) -> usize {
        self.ram + self.stack
    }
}

impl Layout {
    /// What the model costs in this layout. Stack and cycles hold for rows of either type.
    pub fn cost(self, model: &Model, core: Core, form: Form) -> Result<Cost> {
        let floats = self.bill(model, form, true)?.total(core);
        let integers = self.bill(model, form, false)?.total(core);
        let (stack, cycles) = (floats.stack.max(integers.stack), floats.cycles.max(integers.cycles));
        let longest_push = model.window.as_ref().map(|window| {
            let mut earlier = Bill::new(form, true);
            window::add_pushes(&mut earlier, window, model, usize::from(window.hop) - 1);
            // Each price is on the high side, so only part of it is sure to be spent before the last push.
            cycles - earlier.total(core).cycles.min(cycles) * 3 / 4
        });
        let blob = if form == Form::Blob { self.blob_bytes(model)? } else { 0 };
        Ok(Cost { flash: floats.flash + blob, stack, cycles, longest_push, ..floats })
    }

    /// The parts and steps of a program that passes `f32` or `i16`, less any blob.
    pub fn bill(self, model: &Model, form: Form, floats: bool) -> Result<Bill> {
        let mut bill = Bill::new(form, floats);
        if let Some(front) = &model.window {
            window::add(&mut bill, front, model);
            // The body reads features, which are `i16`.
            bill.floats = false;
        }
        bill.table(sections::inputs(model).map_or(0, |words| 4 * words.len()));
        bodies::add(&mut bill, model, self)?;
        Ok(bill)
    }
}

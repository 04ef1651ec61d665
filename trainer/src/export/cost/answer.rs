//! What every body shares: the call, and the step from scores to a class or a value.

use super::{Call, Cost, Form};
use crate::Model;

pub(super) fn cost(model: &Model, call: Call) -> Cost {
    let scores = model.output.scores();
    match call.form {
        Form::Header => Cost { flash: 50, ram: 0, stack: 16 + 4 * scores, cycles: 30 + 12 * scores },
        Form::Blob => Cost { flash: 700, ram: 0, stack: 280, cycles: 150 + 24 * scores },
    }
}

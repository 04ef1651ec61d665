//! Linear models, whose floating point is in software on a core with no FPU.

use super::{Call, Cost};
use crate::model::Linear;

pub(super) fn cost(linear: &Linear, call: Call) -> Cost {
    let steps = linear.terms.len() * (1 + 2 * linear.bias.len());
    let flash = call.core.pick([2000, 100, 2000]) + 6 * steps;
    Cost { flash, ram: 0, stack: 100, cycles: steps * call.core.pick([160, 10, 160]) }
}

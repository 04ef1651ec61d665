//! Trees as branches in a header, or as fixed-width nodes in a blob.

use super::{Call, Cost, Form};
use crate::model::Ensemble;

pub(super) fn cost(ensemble: &Ensemble, call: Call) -> Cost {
    let comparisons: usize = ensemble.trees.iter().map(|member| member.tree.depth()).sum();
    let cycles = ensemble.trees.len() * 40 + comparisons * if call.floats { 20 } else { 14 };
    let flash = match call.form {
        Form::Header => ensemble.cuts().count() * 12,
        Form::Blob => call.core.pick([1576, 1540, 1300]),
    };
    Cost { flash, ram: 0, stack: 100, cycles }
}

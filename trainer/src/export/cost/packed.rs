//! Bit-packed trees.

use super::{Call, Cost, Form};
use crate::Result;
use crate::export::blob::packed::Packed;
use crate::model::Ensemble;

pub(super) fn cost(ensemble: &Ensemble, features: usize, call: Call) -> Result<Cost> {
    let tree = |tree: &crate::model::tree::Tree<i32>| 200 + 170 * tree.depth() + 100 * tree.splits();
    let flash = match call.form {
        Form::Header => 250 + Packed::new(ensemble, features)?.stream.len(),
        Form::Blob => 680,
    };
    Ok(Cost {
        flash,
        ram: 0,
        stack: 100,
        cycles: ensemble.trees.iter().map(|member| tree(&member.tree)).sum(),
    })
}

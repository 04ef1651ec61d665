//! What a stream costs, from its samples to a row of features.

use super::{Cost, Form, feature_costs};
use crate::model::Core;
use crate::model::window::Window;

/// The size of a `Stream` on a 32-bit core, whatever its model, and of its storage's own length.
const STREAM_BYTES: usize = 96;

/// What a window adds to its model's body.
#[derive(Clone, Copy, Debug)]
pub struct WindowCost {
    /// Its cycles are those of all the pushes of one hop, the features included.
    pub hop: Cost,
    /// The cycles of the push that ends a hop.
    pub longest_push: usize,
}

/// The cost of a window in front of a body with so many scores.
pub fn window(window: &Window, scores: usize, core: Core, form: Form) -> WindowCost {
    let push = 60 + 50 * window.channels.len();
    let per_sample: f64 = feature_costs(&window.measures).iter().sum();
    let features = (1.5 * per_sample) as usize * usize::from(window.length) + 600 * window.measures.len();
    let storage = (2 * window.with_plan(scores, |plan| plan.storage())).next_multiple_of(4);
    let (flash, ram) = match form {
        Form::Header => (core.pick([2000, 1500, 2000]), storage),
        Form::Blob => (3600, storage + STREAM_BYTES),
    };
    WindowCost {
        hop: Cost { flash, ram, stack: 200, cycles: features + push * usize::from(window.hop) },
        longest_push: features + push,
    }
}

//! The limits that a model is trained to keep.

use serde::Serialize;

use super::Core;

/// What a model may cost. A limit that is `None` is open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Budget {
    /// The most bytes of the blob.
    pub flash: Option<usize>,
    /// The most comparisons that one prediction may take.
    pub comparisons: Option<usize>,
    /// The most cycles that the header may take for a prediction, or for a hop of a window.
    pub cycles: Option<usize>,
    /// The most bytes of RAM that the header may take, its stack included.
    pub ram: Option<usize>,
    /// The newest version of the blob's format that the model may need.
    pub format: Option<u8>,
    /// The core that cycles and RAM are counted on.
    pub core: Core,
    /// That core's cycles a second, where they are known.
    pub clock: Option<f64>,
}

impl Budget {
    /// So many bytes of blob, and no other limit.
    pub fn of_flash(bytes: usize) -> Self {
        Self { flash: Some(bytes), ..Self::default() }
    }

    /// Whether it limits size or time, so that settings have to be searched for.
    pub fn needs_search(&self) -> bool {
        self.flash.or(self.comparisons).or(self.cycles).or(self.ram).is_some()
    }
}

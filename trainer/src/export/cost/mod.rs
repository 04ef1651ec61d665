//! What a model costs on a core.

mod features;

pub use features::feature_costs;

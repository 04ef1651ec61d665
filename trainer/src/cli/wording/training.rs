//! Advice on training, in flags.

use crate::support::error::Training;

pub(super) fn advice(advice: &Training) -> String {
    match advice {
        Training::SetTrees => "--trees sets their number".into(),
    }
}

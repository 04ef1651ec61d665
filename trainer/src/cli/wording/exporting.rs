//! Advice on exporting, in flags.

use crate::support::error::Exporting;

pub(super) fn advice(advice: &Exporting) -> String {
    match advice {
        Exporting::OptimizeForSpeed => "export with --optimize speed".into(),
        Exporting::AddVectors => "raise --count or give --rows".into(),
    }
}

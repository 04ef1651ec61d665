//! Advice on exporting, in flags.

use crate::support::error::Exporting;

pub(super) fn advice(advice: &Exporting) -> String {
    match advice {
        Exporting::OptimizeForSpeed => "export with --optimize speed".into(),
        Exporting::OtherNameOrForce => "choose another name, or pass --force".into(),
        Exporting::AddVectors => "raise --count or give --rows".into(),
    }
}

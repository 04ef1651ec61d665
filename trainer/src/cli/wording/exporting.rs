//! Advice on exporting, in flags.

use crate::support::error::Exporting;

pub(super) fn advice(advice: &Exporting) -> String {
    match *advice {}
}

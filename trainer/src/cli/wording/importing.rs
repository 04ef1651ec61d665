//! Advice on importing, in flags.

use crate::support::error::Importing;

pub(super) fn advice(advice: &Importing) -> String {
    match *advice {}
}

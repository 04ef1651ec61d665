//! Advice on reading data, in flags.

use crate::support::error::Reading;

pub(super) fn advice(advice: &Reading) -> String {
    match *advice {}
}

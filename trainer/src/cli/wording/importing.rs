//! Advice on importing, in flags.

use crate::support::error::Importing;

pub(super) fn advice(advice: &Importing) -> String {
    match advice {
        Importing::Convert => "in Python, `spinney.convert(estimator, rows, \"model.json\")` takes the live model, and checks the result".into(),
        Importing::Anomaly => "train a detector on the same rows with `trainer train DATA --anomaly`".into(),
        Importing::NameCategories => "name those columns in --categories, or use `spinney.convert` in Python".into(),
        Importing::NameSentinel(None) => "name any such number in --missing".into(),
        Importing::NameSentinel(Some(number)) => format!("pass --missing {number}"),
    }
}

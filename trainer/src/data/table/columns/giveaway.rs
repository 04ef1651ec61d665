//! Columns that say which subject, machine or recording a row is from.
//!
//! A model can learn such a column's values by heart, and rows of one value resemble each other even
//! without it. Only a score on whole values that were held out shows how it does on new ones.

use foldhash::{HashMap, HashMapExt};

use crate::data::Target;
use crate::data::table::sheet::names::names_a_subject;
use crate::support::error::{Note, Reading};
use crate::support::phrases::quoted;

/// The fewest rows that a value must have, on average.
const ROWS_A_VALUE: usize = 3;
/// With fewer values, a column that settles the label is more likely a switch.
const FEW_VALUES: usize = 6;

/// Points out a column that names what its rows are from. `codes` has a whole number for each of its
/// values, and `are_text` says that their order means nothing.
pub(super) fn remark(name: &str, codes: &[f32], are_text: bool, target: &Target) -> Option<Note> {
    let is_named = names_a_subject(name);
    let answer = |row: usize| match target {
        Target::Classes { indices, .. } => f64::from(indices[row]),
        Target::Values(values) => values[row],
    };
    let (mut answers, mut gives_away) = (HashMap::new(), true);
    for (row, code) in codes.iter().enumerate().filter(|(_, code)| !code.is_nan()) {
        gives_away &= *answers.entry(*code as i64).or_insert(answer(row)) == answer(row);
        if code.fract() != 0.0 || answers.len() * ROWS_A_VALUE > codes.len() || !(gives_away || is_named) {
            return None;
        }
    }
    let classes = target.labels().map_or(0, <[_]>::len);
    let is_identifier = || {
        let mut by_value: Vec<_> = answers.iter().collect();
        by_value.sort_unstable_by_key(|(code, _)| **code);
        // A sensor's label changes at a few thresholds, and its readings come back.
        let is_scrambled = classes > 0
            && by_value.chunk_by(|a, b| a.1 == b.1).count() > (2 * classes).max(answers.len() / 3);
        let comes_once = codes.chunk_by(|a, b| a == b).count() == answers.len();
        answers.len() >= FEW_VALUES.max(2 * classes) && (are_text || is_scrambled || comes_once)
    };
    (answers.len() > 1 && (is_named || is_identifier())).then(|| {
        // A detector's target is one value throughout.
        let harm = if gives_away && answers.values().any(|&other| other != answer(0)) {
            ", and gives the label away"
        } else {
            ""
        };
        let text = format!("Column {} seems to name the subject or the recording{harm}.", quoted(name));
        Note::advising(text, Reading::GroupBy(name.to_owned()))
    })
}

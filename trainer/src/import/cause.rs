//! Looks for one value that explains why rows differ from the source.

use crate::support::error::{Importing, Note};

/// The most numbers that are tried as sentinels.
const MAX_TRIED: usize = 16;

/// The likely cause, if all the `failing` rows have something in common. `agree` says whether the model gives the
/// source's answers on other columns.
pub fn find(columns: &[Vec<f32>], failing: &[usize], agree: impl Fn(&[Vec<f32>]) -> bool) -> Option<Note> {
    let all_hold = |is_it: &dyn Fn(f32) -> bool| {
        failing.iter().all(|&row| columns.iter().any(|column| is_it(column[row])))
    };
    let first = *failing.first()?;
    let mut common: Vec<f32> = columns.iter().map(|column| column[first] + 0.0).collect();
    common.sort_by(f32::total_cmp);
    common.dedup();
    common.retain(|&number| all_hold(&|x| x == number));
    let explains = |number: &f32| {
        let without =
            |column: &Vec<f32>| column.iter().map(|&x| if x == *number { f32::NAN } else { x }).collect();
        agree(&columns.iter().map(without).collect::<Vec<_>>())
    };
    let start = "Every row that differs holds";
    if let Some(sentinel) = common.iter().copied().take(MAX_TRIED).find(explains) {
        let what = if sentinel == 0.0 { "a zero".to_owned() } else { sentinel.to_string() };
        let text =
            format!("{start} {what}, and all agree if that is missing, so the source took it for missing.");
        return Some(Note::advising(text, Importing::NameSentinel(Some(sentinel))));
    }
    // What every row holds says nothing.
    let is_telling =
        |number: f32| (0..columns[0].len()).any(|row| columns.iter().all(|column| column[row] != number));
    let text = if all_hold(&f32::is_nan) {
        format!(
            "{start} a missing value (NaN), so the source sends those another way, or fills them in first."
        )
    } else if common.contains(&0.0) && is_telling(0.0) {
        format!("{start} a zero, which the source may treat apart, as in a sparse matrix.")
    } else {
        let number = common.into_iter().find(|&number| failing.len() > 2 && is_telling(number))?;
        format!("{start} {number}, which the source may take for missing and fill in.")
    };
    Some(Note::advising(text, Importing::Convert))
}

//! Turns one column into one feature.

use super::column::{Cell, Column};
use super::levels::Levels;
use super::precision::Loss;
use super::words::is_date;
use super::{MAX_CATEGORIES, Noted, clock, left_out, number};
use crate::Result;
use crate::model::Feature;
use crate::support::error::{Note, Reading};
use crate::support::phrases::{counted, listed, quoted};

/// How much the user has said about a column.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Asked {
    /// Nothing, so it is left out unless it looks useful.
    No,
    /// It is a feature.
    AsFeature,
    /// It is a feature, and its values are categories.
    AsCategories,
}

/// What became of a column.
pub(super) enum Outcome {
    Used(Feature, Noted<Vec<f32>>),
    /// With the reason.
    LeftOut(&'static str),
}

/// Works out what a column of training data holds.
pub(super) fn new_feature(column: &Column, asked: Asked) -> Result<Outcome> {
    if asked == Asked::AsCategories {
        return categories(column, Levels::of(column));
    }
    match column.try_numbers()? {
        Ok(values) => {
            if let Some(reason) = (asked == Asked::No).then(|| left_out::numbers(column, &values)).flatten() {
                return Ok(Outcome::LeftOut(reason));
            }
            let loss = Loss::of(column, &values)?;
            let rises = match &loss {
                Some(loss) => clock::rises_steadily(&loss.exact),
                None => clock::rises_steadily(&values),
            };
            let mut notes = Vec::new();
            if asked == Asked::No && rises && column.has_samples() && column.is_unnamed() {
                // Recordings with no header take this for their clock.
                return Ok(Outcome::LeftOut("it only rises, as a clock does"));
            } else if asked == Asked::No && rises && !column.has_samples() {
                let text = format!(
                    "Column {} rises steadily, as a clock or a row counter does.",
                    quoted(column.name())
                );
                notes.push(Note::advising(text, Reading::DropIfNoSensor));
            }
            // With no header, this is most likely Unix time.
            if let Some(loss) = loss.filter(|_| !(rises && column.is_unnamed())) {
                notes.push(loss.report(column, asked == Asked::No)?);
            }
            Ok(Outcome::Used(Feature::numeric(column.name()), Noted { value: values, notes }))
        }
        Err(word) => {
            let levels = Levels::of(column);
            refuse_spoilt_numbers(column, &levels, word)?;
            match left_out::text(column, &levels).filter(|_| asked == Asked::No) {
                Some(reason) => Ok(Outcome::LeftOut(reason)),
                None => categories(column, levels),
            }
        }
    }
}

/// Measurements must not pass for text because of a stray word, an unsettled mark or a unit.
fn refuse_spoilt_numbers(column: &Column, levels: &Levels, word: Cell) -> Result<()> {
    let numbers = levels.count(number::is_number);
    let words = levels.count(|value| !number::is_number(value) && !column.missing().among_numbers(value));
    let distinct = levels.values.iter().filter(|value| number::is_number(value)).count();
    let is_pair = |value: &str| {
        value.split_once([':', '=']).is_some_and(|(name, rest)| {
            name.starts_with(char::is_alphabetic)
                && number::starts_as_number(rest.trim_start())
                && !is_date(value)
        })
    };
    if levels.count(is_pair) * 2 > words
        && levels.values.len() > left_out::FEW_VALUES
        && !word.text.contains(' ')
    {
        return Err(word
            .error("has a name before its number; move that to the header")
            .advise(Reading::DropOrCategories));
    }
    if are_hexadecimal(levels) {
        return Err(word
            .error("looks like hex; write such numbers with 0x before them")
            .advise(Reading::DropOrCategories));
    }
    if numbers > 0 && (numbers >= words || distinct * 2 > levels.values.len()) {
        return Err(word.not_a_number(Reading::CorrectFeature));
    }
    let readings = levels.count(|value| unit(value).is_some() && unit(value) == unit(word.text));
    let varied = levels.values.len() > left_out::FEW_VALUES
        || levels.values.iter().any(|value| value.contains(['.', ',']));
    if readings * 2 > words && varied && !is_date(word.text) {
        return Err(word.error("has a unit; move that to the header").advise(Reading::DropOrCategories));
    }
    Ok(())
}

/// Whether the values are registers printed in hex. Codes such as `A1` and `B2` are not, nor are hashes.
fn are_hexadecimal(levels: &Levels) -> bool {
    let values = || levels.values.iter().map(|value| value.strip_prefix('-').unwrap_or(value));
    let is_hex = |value: &str| value.len() <= 8 && value.bytes().all(|byte| byte.is_ascii_hexdigit());
    let digits = values().next().map_or(0, str::len);
    let are_padded = digits > 1 && values().all(|value| value.len() == digits);
    let are_many = levels.values.len() > left_out::FEW_VALUES;
    let have_numbers = values().any(number::is_number);
    let are_small = values().all(|value| value.starts_with('0') || value.to_lowercase().starts_with("ff"));
    values().all(is_hex)
        && values().filter(|value| !number::is_number(value)).count() > 1
        && (are_padded && (are_small || have_numbers || are_many && digits == 4) || are_many && have_numbers)
}

/// What stands beside the number in a cell such as `12.5 mm`, `40%` or `$3`.
fn unit(cell: &str) -> Option<&str> {
    let bare = cell.trim_start_matches(['$', '€', '£', '¥']);
    let digits = bare.trim_end_matches(|c: char| !c.is_ascii_digit());
    let unit =
        if bare.len() < cell.len() { &cell[..cell.len() - bare.len()] } else { bare[digits.len()..].trim() };
    (!unit.is_empty() && number::is_number(digits.trim())).then_some(unit)
}

fn categories(column: &Column, levels: Levels) -> Result<Outcome> {
    let count = levels.values.len();
    if count > MAX_CATEGORIES {
        return Err(column
            .error(&format!("{count} different values are past the limit of {MAX_CATEGORIES} categories")));
    }
    let notes = levels.remarks(column.name()).into_iter().map(Into::into).collect();
    let value = levels.rows.iter().map(|level| level.map_or(f32::NAN, |level| level as f32)).collect();
    Ok(Outcome::Used(
        Feature { name: column.name().to_owned(), categories: levels.values },
        Noted { value, notes },
    ))
}

/// Reads a column as a feature that a model already has.
pub(super) fn known_feature(column: &Column, feature: &Feature) -> Result<Noted<Vec<f32>>> {
    if feature.categories.is_empty() {
        return Ok(Noted { value: column.numbers()?, notes: Vec::new() });
    }
    let levels = Levels::keeping(column, &feature.categories);
    let codes = levels.find_in(&feature.categories);
    let code = |level: &Option<u32>| codes[(*level)? as usize];
    let value = levels.rows.iter().map(|level| code(level).map_or(f32::NAN, |code| code as f32)).collect();

    let unseen_rows = levels.rows.iter().filter(|level| level.is_some() && code(level).is_none()).count();
    let unseen = levels.values.iter().zip(&codes).filter(|(_, code)| code.is_none()).map(|(value, _)| value);
    let note = (unseen_rows > 0).then(|| {
        let (name, rows) = (quoted(&feature.name), counted(unseen_rows, "row"));
        format!("Column {name}: {} never seen in training, and taken as missing in {rows}.", listed(unseen))
    });
    Ok(Noted { value, notes: note.into_iter().map(Into::into).collect() })
}

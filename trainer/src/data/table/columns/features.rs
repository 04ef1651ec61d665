//! Turns one column into one feature.

use super::levels::Levels;
use super::precision::Loss;
use super::{Cell, Column};
use crate::Result;
use crate::data::table::sheet::names::names_a_subject;
use crate::data::table::sheet::words::{among, is_date, without_numbers};
use crate::data::table::sheet::{Origin, clock, left_out, number};
use crate::data::table::{MAX_CATEGORIES, Noted};
use crate::model::Feature;
use crate::support::error::{Note, Reading};
use crate::support::phrases::{counted, listed, quoted};

/// Text with up to this many values is categories, however few the rows.
const FEW_VALUES: usize = 8;
/// Text with more values than this is not categories, unless the user says so.
const MANY_VALUES: usize = 64;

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
    } else if let Some(reason) = column.no_channel().filter(|_| asked == Asked::No) {
        return Ok(Outcome::LeftOut(reason));
    }
    let word = match column.try_numbers()? {
        Ok(values) => return numbers(column, values, asked, Vec::new()),
        Err(word) => word,
    };
    let levels = Levels::of(column);
    let unused = why_no_categories(column, &levels);
    // A few such as `5V` and `12V` are categories, and so are more such as `zone12` or `v1.10`. A channel has none.
    let is_code = word.text.starts_with(char::is_alphabetic) && !word.text.contains([':', '='])
        || number::spans(word.text).count() > 1
        || word.text.matches('.').count() > 1;
    let are_readings = levels.values.len() > 1
        && (unused.is_some()
            || column.table.has_samples() && !names_a_subject(column.name())
            || !is_code
                && (levels.values.len() > FEW_VALUES
                    || levels.values.iter().any(|value| value.contains(['.', ',']))));
    if let Some(values) =
        (are_readings && !names_a_subject(column.name())).then(|| column.unwrapped::<f32>()).flatten()
    {
        let exact: Vec<_> = values.iter().map(|&value| f64::from(value)).collect();
        if asked == Asked::No
            && unused.is_some()
            && word.text.starts_with(char::is_alphabetic)
            && left_out::are_distinct_and_whole(&exact)
        {
            return Err(word
                .error("has a number that no other row has, as a name of the row does")
                .advise(Reading::DropOrFeatures));
        }
        let note = format!(
            "Column {}: took the number in each cell, as in {}.",
            quoted(column.name()),
            quoted(word.text)
        );
        return numbers(column, values, asked, vec![Note::advising(note, Reading::CategoriesOverrule)]);
    }
    refuse_spoilt_numbers(column, &levels, word, are_readings)?;
    unused
        .filter(|_| asked == Asked::No)
        .map_or_else(|| categories(column, levels), |reason| Ok(Outcome::LeftOut(reason)))
}

fn numbers(column: &Column, values: Vec<f32>, asked: Asked, mut notes: Vec<Note>) -> Result<Outcome> {
    let unused = || match () {
        () if values.iter().all(|value| value.is_nan()) => Some("empty"),
        () if column.is_index() && values.iter().all(|value| value.fract() == 0.0) => Some("a row counter"),
        // An `f32` is too coarse to show that Unix time rises.
        () => left_out::reason(column.name(), || column.numbers().unwrap_or_default()),
    };
    if let Some(reason) = (asked == Asked::No).then(unused).flatten() {
        return Ok(Outcome::LeftOut(reason));
    }
    let loss = Loss::of(column, &values)?;
    let rises = loss
        .as_ref()
        .map_or_else(|| clock::rises_steadily(&values), |loss| clock::rises_steadily(&loss.exact));
    // With no header, or among samples with more digits than a sensor has, this is most likely a clock.
    let is_clock =
        rises && (column.first().origin == Origin::Unnamed || loss.is_some() && column.table.has_samples());
    if asked == Asked::No && is_clock && column.table.has_samples() {
        return Ok(Outcome::LeftOut(left_out::RISES));
    } else if asked == Asked::No && rises && !column.table.has_samples() {
        let text =
            format!("Column {} rises steadily, as a clock or a row counter does.", quoted(column.name()));
        notes.push(Note::advising(text, Reading::DropIfNoSensor));
    }
    notes.extend(loss.filter(|_| !is_clock).map(|loss| loss.report(column, asked == Asked::No)).transpose()?);
    column.check_text(&[])?;
    Ok(Outcome::Used(Feature::numeric(column.name()), Noted { value: values, notes }))
}

/// Why a column of text is no feature, if it is none.
fn why_no_categories(column: &Column, levels: &Levels) -> Option<&'static str> {
    let (distinct, filled) = (levels.values.len(), levels.rows.iter().flatten().count());
    let words: usize = levels.values.iter().map(|value| value.split_whitespace().count()).sum();
    Some(match () {
        () if levels.count(is_date) * 2 > filled => left_out::TIMES,
        () if column.is_index() && distinct == levels.rows.len() => "the names of the rows",
        () if among("comment comments notes remark remarks", column.name())
            || words >= distinct * 5 && distinct > 2 =>
        {
            "free text"
        }
        () if distinct > MANY_VALUES || distinct > FEW_VALUES && distinct * 2 > filled => {
            "text with too many different values"
        }
        () if distinct == 1 && filled == levels.rows.len() => "the same text in every row",
        () => return None,
    })
}

/// Measurements must not pass for text because of a stray word, an unsettled mark, or the text around them.
fn refuse_spoilt_numbers(column: &Column, levels: &Levels, word: Cell, are_readings: bool) -> Result<()> {
    let numbers = levels.count(number::is_number);
    let words = levels.count(|value| !number::is_number(value) && !column.missing().among_numbers(value));
    let distinct = levels.values.iter().filter(|value| number::is_number(value)).count();
    let (text, is_name) = (without_numbers(word.text), column.is_index() || names_a_subject(column.name()));
    let is_alike =
        |value: &str| value.contains(char::is_numeric) && !is_date(value) && without_numbers(value) == text;
    // Many have their sign in an odd place, as `3.5-` has.
    let are_misspelt = text.is_empty() && levels.values.len() > FEW_VALUES;
    if are_hexadecimal(levels) {
        Err(word
            .error("looks like hex; write such numbers with 0x before them")
            .advise(Reading::DropOrCategories))
    } else if numbers > 0 && (numbers >= words || distinct * 2 > levels.values.len() || are_misspelt) {
        Err(word.not_a_number(Reading::CorrectFeature))
    } else if are_readings && !is_name && !text.is_empty() && levels.count(is_alike) * 2 > words {
        let problem = "has numbers within other text, which is not the same in every cell or holds several; give each number a column";
        Err(word.error(problem).advise(Reading::DropOrCategories))
    } else {
        Ok(())
    }
}

/// Whether the values are registers printed in hex. Codes such as `A1` and `B2` are not, nor are hashes.
fn are_hexadecimal(levels: &Levels) -> bool {
    let values = || levels.values.iter().map(|value| value.strip_prefix('-').unwrap_or(value));
    let is_hex = |value: &str| value.len() <= 8 && value.bytes().all(|byte| byte.is_ascii_hexdigit());
    let digits = values().next().map_or(0, str::len);
    let are_padded = digits > 1 && values().all(|value| value.len() == digits);
    let (are_many, have_numbers) = (levels.values.len() > FEW_VALUES, values().any(number::is_number));
    let are_small = values().all(|value| value.starts_with('0') || value.to_lowercase().starts_with("ff"));
    values().all(is_hex)
        && values().filter(|value| !number::is_number(value)).count() > 1
        && (are_padded && (are_small || have_numbers || are_many && digits == 4) || are_many && have_numbers)
}

fn categories(column: &Column, levels: Levels) -> Result<Outcome> {
    let count = levels.values.len();
    if count > MAX_CATEGORIES {
        return Err(column
            .error(&format!("{count} different values are past the limit of {MAX_CATEGORIES} categories")));
    } else if !column.table.has_samples() {
        column.check_text(&levels.values)?;
    }
    let notes = levels.remarks(column.name()).into_iter().map(Into::into).collect();
    let value = levels.codes();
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
    if !feature.categories.iter().all(|category| category.is_ascii()) {
        column.check_text(&levels.values)?;
    }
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

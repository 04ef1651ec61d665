//! Words with a meaning of their own in a cell.

use regex::Regex;

/// Missing in any column. Letter case counts: `Na` is sodium.
const MISSING: &str = r"NA ? N/A n/a #N/A <NA> NaN nan NAN NULL null \N";
/// Missing among numbers. Among text, `none` or `-` may well be a value.
const MISSING_NUMBER: &str =
    "none nil missing undefined n.a. n.a #nv nat -nan +nan nan(ind) -nan(ind) . - -- --- – —";
const NO: &str = "f n false no off falsch faux falso nein";
const YES: &str = "t y true yes on wahr vrai verdadero ja";
const MONTHS: &str = "january february march april may june july august september october november december";

/// Whether a word is in a list that has spaces between its words, in any letter case.
pub fn among(list: &str, word: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|known| known.eq_ignore_ascii_case(word.as_bytes()))
}

/// A pattern that is written in the source.
pub fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

pub fn is_missing(cell: &str) -> bool {
    cell.is_empty() || MISSING.split_ascii_whitespace().any(|known| known == cell)
}

pub fn is_missing_number(cell: &str) -> bool {
    cell.is_empty()
        || !super::number::starts_as_number(cell) && (among(MISSING, cell) || among(MISSING_NUMBER, cell))
}

/// Whether it is neither a number nor a missing one.
pub fn is_word(cell: &str) -> bool {
    !super::number::is_number(cell) && !is_missing_number(cell)
}

/// Whether it is what a program writes for a number that it does not have, and nobody's name for a class.
pub fn is_empty_number(cell: &str) -> bool {
    among(r"na nan -nan <na> #n/a ? . \N", cell)
}

/// Whether a cell says yes or no.
pub fn truth(cell: &str) -> Option<bool> {
    among(NO, cell).then_some(false).or_else(|| among(YES, cell).then_some(true))
}

pub fn is_total(cell: &str) -> bool {
    let word = cell.trim_end_matches(':');
    among("total totals sum summe gesamt", word) || word.eq_ignore_ascii_case("grand total")
}

/// Whether the English name of a month starts with this word.
pub fn is_month(word: &str) -> bool {
    let starts = |month: &str| month.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    word.len() >= 3 && MONTHS.split(' ').any(starts)
}

/// The text around a cell's numbers.
pub fn without_numbers(cell: &str) -> String {
    cell.replace(|c: char| c.is_ascii_digit() || ".,-+".contains(c), "")
}

/// Whether a cell starts as a date or a time of day does.
pub fn is_date(cell: &str) -> bool {
    let digit = |c: char| c.is_ascii_digit();
    // The cell's outline, with each run of digits as one 0.
    let mut outline: Vec<char> = cell.chars().take(24).map(|c| if digit(c) { '0' } else { c }).collect();
    outline.dedup_by(|next, last| *next == '0' && *last == '0');
    let outline: String = outline.into_iter().collect();
    let has_year = cell.split(|c| !digit(c)).any(|run| run.len() == 4 && ("1900".."2200").contains(&run));
    ["0-0-0", "0/0/0", "0年0月", "0T0"].iter().any(|start| outline.starts_with(start))
        || (outline.starts_with("0.0.0") && (has_year || cell.split('.').all(|part| part.len() == 2)))
        || (outline.starts_with("0:0")
            && cell.split([':', '.', ' ']).nth(1).is_some_and(|part| part.len() == 2))
        || (has_year && cell.len() <= 7 && matches!(&*outline, "0-0" | "0/0"))
        || (cell.matches(digit).count() > 1
            && cell.len() <= 40
            && cell.split(|c: char| !c.is_alphabetic()).any(is_month))
}

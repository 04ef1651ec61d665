//! Words with a meaning of their own in a cell.

/// Missing in any column. Letter case counts: `Na` is sodium.
const MISSING: [&str; 13] =
    ["", "NA", "?", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null", "\\N"];

/// Missing among numbers, in any letter case. Among text, `none` or `-` may well be a value.
const MISSING_NUMBER: [&str; 18] = [
    "none",
    "nil",
    "missing",
    "undefined",
    "n.a.",
    "n.a",
    "#nv",
    "nat",
    "-nan",
    "+nan",
    "nan(ind)",
    "-nan(ind)",
    ".",
    "-",
    "--",
    "---",
    "–",
    "—",
];

/// No and yes.
const BOOLEANS: [[&str; 2]; 9] = [
    ["f", "t"],
    ["n", "y"],
    ["false", "true"],
    ["no", "yes"],
    ["off", "on"],
    ["falsch", "wahr"],
    ["faux", "vrai"],
    ["falso", "verdadero"],
    ["nein", "ja"],
];

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

fn is_any(cell: &str, words: &[&str]) -> bool {
    words.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

pub(super) fn is_missing(cell: &str) -> bool {
    MISSING.contains(&cell)
}

pub(super) fn is_missing_number(cell: &str) -> bool {
    is_any(cell, &MISSING) || is_any(cell, &MISSING_NUMBER)
}

/// Whether it is what a program writes for a number that it does not have, and nobody's name for a class.
pub(super) fn is_empty_number(cell: &str) -> bool {
    is_any(cell, &["na", "nan", "-nan", "<na>", "#n/a", "?", ".", "\\N"])
}

/// Whether a cell says yes or no.
pub(super) fn truth(cell: &str) -> Option<bool> {
    BOOLEANS.iter().find(|pair| is_any(cell, *pair)).map(|[_, yes]| cell.eq_ignore_ascii_case(yes))
}

pub(super) fn is_total(cell: &str) -> bool {
    is_any(cell.trim_end_matches(':'), &["total", "totals", "grand total", "sum", "summe", "gesamt"])
}

/// The month, from 1, whose English name starts with this word.
pub(super) fn month(word: &str) -> Option<usize> {
    let starts = |month: &&str| month.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    MONTHS.iter().position(starts).filter(|_| word.len() >= 3).map(|index| index + 1)
}

/// Whether a cell starts as a date or a time of day does.
pub(super) fn is_date(cell: &str) -> bool {
    let digit = |c: char| c.is_ascii_digit();
    // The cell's outline, with each run of digits as one 0.
    let mut outline: Vec<char> = cell.chars().take(24).map(|c| if digit(c) { '0' } else { c }).collect();
    outline.dedup_by(|next, last| *next == '0' && *last == '0');
    let outline: String = outline.into_iter().collect();
    let has_year = cell.split(|c| !digit(c)).any(|run| run.len() == 4 && ("1900".."2200").contains(&run));
    let short_date =
        outline.starts_with("0.0.0") && (has_year || cell.split('.').all(|part| part.len() == 2));
    ["0-0-0", "0/0/0", "0年0月", "0T0"].iter().any(|start| outline.starts_with(start))
        || short_date
        || (outline.starts_with("0:0")
            && cell.split([':', '.', ' ']).nth(1).is_some_and(|minutes| minutes.len() == 2))
        || (has_year && cell.len() <= 7 && matches!(&*outline, "0-0" | "0/0"))
        || (cell.matches(digit).count() > 1
            && cell.len() <= 40
            && cell.split(|c: char| !c.is_alphabetic()).any(|word| month(word).is_some()))
}

//! What is left of a file's or a folder's name without its numbers and identifiers.

use std::sync::LazyLock;

use regex::Regex;

use crate::data::table::sheet::words::{among, regex};

const SEPARATORS: [char; 8] = ['_', '-', ' ', '(', ')', '#', '[', ']'];
/// With a number, these say whose recording it is, or which.
const NUMBERED: &str = "subject subj sub user person participant patient volunteer session day machine device unit take \
    trial set rep rec recording sample s p u";
/// These divide a data set, and are nobody's classes.
const SPLITS: &str = "train training test testing val valid validation dev holdout";
const DAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";

/// A date with any time after it, and what a file manager adds to a copy's name.
static STAMP: LazyLock<Regex> = LazyLock::new(|| {
    let date = r"(?:20\d\d[-_.]?[01]\d[-_.]?[0-3]\d|[0-3]\d[-.][0-3]\d[-.]20\d\d)";
    let time = r"(?:[-_ T]*[0-2]\d[-_.:h]?[0-5]\d(?:[-_.:m]?[0-5]\d(?:\.\d+)?)?Z?)?";
    let copy = r" (?:- )?[Cc]opy\b(?: \(?\d+\)?$)?";
    regex(&format!(r"{date}{time}|{copy}|[[:xdigit:]]{{8}}(?:-[[:xdigit:]]{{4}}){{3}}-[[:xdigit:]]{{12}}"))
});

pub(super) fn is_split(folder: &str) -> bool {
    among(SPLITS, &folder.to_lowercase())
}

/// Whether a folder is named after a subject, a session or a part of the data set.
pub(super) fn is_no_class(folder: &str) -> bool {
    let name = without_date(folder).to_lowercase();
    let is_lettered =
        matches!(split_last(&name), (word, letter) if among(NUMBERED, word) && letter.len() == 1);
    name.is_empty() || is_split(&name) || among(DAYS, &name) || is_numbered(&name) || is_lettered
}

/// Whether it is such as `subject_1` or `take3`.
fn is_numbered(name: &str) -> bool {
    let word = name.trim_end_matches(|c: char| c.is_ascii_digit());
    word.len() < name.len() && among(NUMBERED, &word.trim_end_matches(SEPARATORS).to_lowercase())
}

/// Phone apps put the date after the name that a recording was given.
pub(super) fn without_date(name: &str) -> String {
    match STAMP.replace_all(name, "") {
        rest if rest.len() == name.len() => name.to_owned(),
        rest => trimmed(&rest).to_owned(),
    }
}

pub(super) fn trimmed(name: &str) -> &str {
    name.trim_matches(SEPARATORS)
}

fn is_digits(part: &str) -> bool {
    !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a part of a name is a hash or a time, or says whose recording it is.
fn is_identifier(part: &str) -> bool {
    let is_hash =
        part.bytes().all(|byte| byte.is_ascii_hexdigit()) && part.contains(|c: char| c.is_ascii_digit());
    is_numbered(part) || is_hash && part.len() >= if is_digits(part) { 6 } else { 4 }
}

/// The name without its last part, and that part.
pub(super) fn split_last(name: &str) -> (&str, &str) {
    let (before, last) = name.rsplit_once(SEPARATORS).unwrap_or(("", name));
    (trimmed(before), last)
}

/// The name without a number at its end, if it has one and more: `speed_1` gives `speed`.
pub(super) fn without_number(name: &str) -> Option<&str> {
    let (before, last) = split_last(name);
    (is_digits(last) && !before.is_empty()).then_some(before)
}

/// The label in a file's name: `wave` for `wave_03`, `wave3`, `03 wave`, `s1_wave_2024-01-31` and `wave.7f3a`.
/// It is empty if the name has only a number.
pub(super) fn label(stem: &str) -> String {
    let dated = without_date(stem);
    // A dot starts an identifier, unless it is within a number, as in `0.5hp`.
    let is_decimal = |at: usize| {
        is_digits(split_last(&dated[..at]).1)
            && dated[at + 1..].starts_with(|c: char| c.is_ascii_digit())
            && dated[at + 1..].contains(|c: char| c.is_alphabetic() || SEPARATORS.contains(&c))
    };
    let end = dated.match_indices('.').map(|(at, _)| at).find(|&at| !is_decimal(at));
    let whole = trimmed(&dated[..end.unwrap_or(dated.len())]);
    // Where a dot or a date tells files apart, a number is the label's own.
    let mut wants_number = end.is_none() && dated.len() == stem.len();
    let mut name = whole;
    loop {
        let (before, last) = split_last(name);
        let (first, after) =
            name.split_once(SEPARATORS).map_or((name, ""), |(first, after)| (first, trimmed(after)));
        let (earlier, word) = split_last(before);
        name = if before.is_empty() {
            break;
        } else if is_digits(last) && !earlier.is_empty() && is_numbered(&format!("{word}{last}")) {
            earlier
        } else if is_identifier(last) || wants_number && is_digits(last) {
            before
        } else if let Some((number, rest)) = after.split_once(SEPARATORS)
            && is_digits(number)
            && is_numbered(&format!("{first}{number}"))
            && rest.starts_with(char::is_alphabetic)
        {
            name = rest;
            continue;
        } else if is_numbered(first) || is_digits(first) && (wants_number || is_identifier(first)) {
            after
        } else {
            break;
        };
        wants_number &= !name.is_empty() && name.len() == after.len() && is_numbered(first);
    }
    if wants_number { trimmed(name.trim_end_matches(|c: char| c.is_ascii_digit())) } else { name }.to_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_label_is_the_name_without_its_number_or_identifier() {
        for (label, stems) in [
            (
                "wave",
                "wave|wave_03|wave-3|wave03|wave (2)|wave.7f3a|wave.json.2k9x.ingestion-7c6f|003_wave|wave_7f3a9c",
            ),
            (
                "wave",
                "wave_2024-01-31_10-15-00|20240131T101500_wave|wave_1706696100|s01_wave_2|wave_subject_3_01|wave_take2",
            ),
            ("wave", "wave copy|wave copy 2|wave - Copy (2)|wave.1|sub-01_wave|sub-01_wave_2"),
            ("left_turn", "left_turn|left_turn_12|left_turn.1"),
            ("fault1", "fault1_01|fault1.9ab|fault1 2024-01-31"),
            ("speed_1", "speed_1_07|speed_1.07"),
            ("0.5hp", "0.5hp_1|0.5hp"),
            ("7", "7_01|7.1"),
            ("face", "face|face_1"),
            ("", "0001|2024-01-31"),
        ] {
            for stem in stems.split('|') {
                assert_eq!(super::label(stem), label, "{stem}");
            }
        }
    }
}

//! Works out what stands between a file's cells.

use super::records::{Record, Sample};
use crate::data::table::Format;
use crate::data::table::sheet::number::is_number;

/// In order of preference: a file with decimal commas splits evenly at its commas too.
const CANDIDATES: [u8; 4] = [b'\t', b';', b',', b'|'];

/// The character that Excel's `sep=;` line names, if the text starts with one.
pub fn declared(text: &str) -> Option<u8> {
    match text.trim_start_matches(['\u{feff}', '"']).as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter, next, ..] => {
            let plausible =
                (delimiter.is_ascii_punctuation() && *delimiter != b'"') || b"\t ".contains(delimiter);
            (plausible && !next.is_ascii_alphanumeric()).then_some(*delimiter)
        }
        _ => None,
    }
}

/// The character that gives the most rows the same number of cells.
pub fn detect(text: &str, first_line: usize, format: &Format) -> u8 {
    // Nearly every file has just one of them, from its first line on.
    let head = &text.as_bytes()[..text.len().min(1 << 16)];
    let mut present = CANDIDATES.into_iter().filter(|&delimiter| memchr::memchr(delimiter, head).is_some());
    if let (Some(only), None) = (present.next(), present.next())
        && first_line == 1
        && super::lines(text)
            .filter(|line| !line.is_empty())
            .take(8)
            .all(|line| line.contains(char::from(only)) && !line.contains([' ', '"']))
    {
        return only;
    }

    let sample = |delimiter| Sample::new("", text, delimiter, first_line);
    let samples = CANDIDATES.map(|delimiter| (delimiter, sample(delimiter)));
    let [_, (_, by_semicolon), ..] = &samples;
    let rows = by_semicolon.unmarked().count();
    let one_number = |record: &Record| record.cells.len() == 1 && is_number(record.cells.get(0));
    let one_name = by_semicolon
        .unmarked()
        .next()
        .is_some_and(|record| !record.cells.contains(b',') && !one_number(record));
    if format.has_header() && one_name && rows > 1 && by_semicolon.unmarked().skip(1).all(one_number) {
        // `512 498 503` is three readings, and no number with spaces between its thousands.
        if even_rows(&sample(b' ')) == rows {
            return b' ';
        }
        return if by_semicolon.unmarked().any(|record| record.cells.contains(b',')) { b';' } else { b',' };
    }

    // Where no character gives even rows, the commonest one leads to the right complaint.
    let head = &text.as_bytes()[..text.len().min(1 << 12)];
    let rank = |(delimiter, sample): &(u8, Sample)| {
        let even = even_rows(sample);
        let uses = memchr::memchr_iter(*delimiter, head).count();
        (even, if even == 0 { (uses, *delimiter == b',') } else { (0, false) })
    };
    let (best, even) = samples
        .iter()
        .rev()
        .max_by_key(|entry| rank(entry))
        .map_or((b',', 0), |entry| (entry.0, rank(entry).0));
    if even * 2 < rows {
        let by_space = sample(b' ');
        let numeric = by_space.unmarked().filter(|record| record.cells.iter().any(is_number)).count();
        if even_rows(&by_space) * 2 > rows && numeric * 2 >= rows {
            return b' ';
        }
    }
    best
}

/// How many rows have the usual number of cells, where that is more than one.
fn even_rows(sample: &Sample) -> usize {
    let width = sample.width();
    // The wrong delimiter leaves the right one in a cell, with the quote that follows it.
    let miscut =
        |cell: &str| cell.as_bytes().windows(2).any(|pair| CANDIDATES.contains(&pair[0]) && pair[1] == b'"');
    // A comment may start with one.
    let is_cut = |record: &Record| record.cells.len() > 1 + usize::from(record.cells.get(0).is_empty());
    let is_even = |record: &&Record| is_cut(record) && record.fits(width) && !record.cells.iter().any(miscut);
    sample.unmarked().filter(is_even).count()
}

//! Lines that a serial link cut off, ran together or lost bytes of, and others that are no rows.

use std::collections::BTreeMap;

use super::body::Body;
use super::layout::Layout;
use crate::data::table::Format;
use crate::data::table::sheet::number::is_number;
use crate::data::table::sheet::{Cells, Missing, Other, words};
use crate::support::error::{Note, Reading};
use crate::support::phrases::{counted, numbered_lines};
use crate::{Error, Result};

/// A word that a column has this often is no accident.
const DELIBERATE: usize = 3;

/// The body without what is no row, and notes on that. `is_open` says that no line end follows the last line.
pub fn settle(
    file: &str,
    mut body: Body,
    layout: &Layout,
    is_open: bool,
    format: &Format,
) -> Result<(Body, Vec<Note>)> {
    let mut notes = Vec::new();
    if is_open && let Some(line) = drop_cut_line(&mut body) {
        notes.push(format!("skipped line {line}, which is cut short"));
    }
    let wrong: Vec<_> = body.others.iter().filter_map(Other::damage).collect();
    // Where most lines are wrong, the fault is the header's or the delimiter's.
    let are_few = wrong.len() <= body.lines.len();
    if !wrong.is_empty() || format.skip_bad_lines {
        drop_spoilt_rows(&mut body, &Missing::new(format));
    }
    if let Some(&(line, cells)) = wrong.first().filter(|_| !(format.skip_bad_lines && are_few)) {
        let all: Vec<_> = body.others.iter().filter_map(Other::damage).map(|(line, _)| line).collect();
        let more = if are_few && all.len() > 1 {
            format!(". In all, {} are damaged", numbered_lines(&all))
        } else {
            String::new()
        };
        let error = Error::data(layout.wrong_length(file, line as usize, cells) + &more);
        return Err(error.advise(if are_few { Reading::SkipBadLines } else { Reading::NotTheHeader }));
    }
    if let Some(line) = drop_totals(&mut body) {
        notes.push(format!("skipped line {line}, which looks like a row of totals"));
    }
    for (kind, what, rest) in [
        (Other::Units, "row", " of units"),
        (Other::Header, "repeated header", ""),
        (Other::Message, "line", " of text among the rows"),
    ] {
        let lines: Vec<_> = body.others.iter().filter(|(_, other)| *other == kind).collect();
        notes.extend(
            lines.first().map(|(line, _)| {
                format!("skipped {}{rest}, from line {line} on", counted(lines.len(), what))
            }),
        );
    }
    Ok((body, notes.into_iter().map(Note::from).collect()))
}

fn pop_row(body: &mut Body) -> Option<u32> {
    body.columns.iter_mut().for_each(|column| column.truncate(body.lines.len() - 1));
    body.lines.pop()
}

/// Takes off a last line that the end of the capture cut short, and gives its number.
fn drop_cut_line(body: &mut Body) -> Option<u32> {
    let (&last_row, column) = (body.lines.last()?, body.columns.last()?);
    // The very last cell may be new, and the start of one above it, as `wa` is of `wave`.
    let (last, mut earlier) = (column.get(column.len() - 1), column.iter().take(column.len() - 1));
    let is_part = column.len() >= 8
        && !last.is_empty()
        && !is_number(last)
        && earlier.clone().filter(|cell| cell.starts_with(last)).count() >= DELIBERATE
        && earlier.all(|cell| cell != last);
    drop(earlier);
    match body.others.last().filter(|(line, _)| *line > last_row) {
        Some(&(_, Other::Damaged(cells))) if cells < body.columns.len() => {
            body.others.pop().map(|(line, _)| line)
        }
        None if is_part => pop_row(body),
        _ => None,
    }
}

/// Takes off a last row that starts with a word such as `Total`, which no other row has there, and gives its line.
fn drop_totals(body: &mut Body) -> Option<u32> {
    let last = body.lines.len().checked_sub(1).filter(|&last| last > 1)?;
    let column = body.columns.iter().find(|column| !column.get(last).is_empty())?;
    let word = column.get(last);
    (words::is_total(word) && !column.iter().take(last).any(|cell| cell == word)).then_some(())?;
    body.others.retain(|&(line, _)| line < body.lines[last - 1]);
    pop_row(body)
}

/// Counts as damaged the rows that have a stray word in a column of numbers, or a stray byte anywhere.
fn drop_spoilt_rows(body: &mut Body, missing: &Missing) {
    let mut is_spoilt = vec![false; body.lines.len()];
    for column in &body.columns {
        let (mut words, mut numbers) = (BTreeMap::<&str, Vec<usize>>::new(), 0_usize);
        for (row, cell) in column.iter().enumerate().filter(|(_, cell)| !missing.among_numbers(cell)) {
            if is_number(cell) { numbers += 1 } else { words.entry(cell).or_default().push(row) }
        }
        let is_numeric = numbers >= words.values().map(Vec::len).sum();
        words.retain(|word, rows| match is_numeric {
            true => rows.len() < DELIBERATE || !word.starts_with(char::is_alphabetic),
            false => rows.len() < DELIBERATE && word.contains(char::REPLACEMENT_CHARACTER),
        });
        if words.values().map(Vec::len).sum::<usize>() * 4 <= body.lines.len() {
            words.into_values().flatten().for_each(|row| is_spoilt[row] = true);
        }
    }
    let (spoilt, kept): (Vec<_>, Vec<_>) = (0..is_spoilt.len()).partition(|&row| is_spoilt[row]);
    body.others.extend(spoilt.iter().map(|&row| (body.lines[row], Other::Damaged(body.columns.len()))));
    body.others.sort_by_key(|&(line, _)| line);
    body.lines = kept.iter().map(|&row| body.lines[row]).collect();
    body.columns
        .iter_mut()
        .for_each(|column| *column = kept.iter().map(|&row| column.get(row)).collect::<Cells>());
}

//! What empty rows and other breaks between rows mean: nothing, missing values, or the end of a take.

use crate::data::table::sheet::{Other, Sheet, pieces};
use crate::support::error::{Note, Reading};
use crate::support::phrases::{counted, numbered_lines};

/// Takes are of about one length if they are within this share of the usual one.
const TAKE_TOLERANCE: f64 = 0.25;
/// The fewest samples in a take that an empty line ends.
const SHORTEST_TAKE: usize = 16;
/// The same where words end it, since firmware also says things while it runs.
const SHORTEST_BETWEEN_WORDS: usize = 32;

/// The rows as examples, among which an empty or a damaged one is none.
pub fn skip_gaps(mut sheet: Sheet) -> Sheet {
    let empty = lines_of(&sheet, Other::Empty).filter(|line| Some(line) < sheet.lines.last()).count();
    sheet.about.notes.extend((empty > 0).then(|| format!("skipped {}", counted(empty, "empty row")).into()));
    note_damage(&mut sheet, "skipped");
    sheet
}

/// Each row in its place, with all values missing in an empty or a damaged one.
pub fn keep_gaps(mut sheet: Sheet) -> Sheet {
    let damaged = note_damage(&mut sheet, "took as missing");
    let sheet = with_missing(sheet, damaged.into_iter().map(|(line, _)| line));
    let empty = empty_rows(&sheet);
    let note = (!empty.is_empty())
        .then(|| format!("took every value as missing in {}", counted(empty.len(), "empty row")));
    let mut sheet = with_missing(sheet, empty.into_iter());
    sheet.about.notes.extend(note.map(Note::from));
    sheet
}

/// The rows as samples. The breaks between them end takes if the user says so, or else if those are of one length.
pub fn split(mut sheet: Sheet, are_takes: Option<bool>) -> Sheet {
    // A line of twice the length stands for two samples that ran together.
    let width = sheet.own().len().max(2);
    let lost = |(line, cells): (u32, usize)| {
        std::iter::repeat_n(line, cells.saturating_sub(1).div_ceil(width - 1).max(1))
    };
    let damaged = note_damage(&mut sheet, "took as missing");
    let mut sheet = with_missing(sheet, damaged.into_iter().flat_map(lost));
    let spacing = spacing(&sheet);
    let starts: Vec<_> =
        (1..sheet.rows()).filter(|&row| sheet.lines[row] - sheet.lines[row - 1] > spacing).collect();
    if !starts.is_empty() {
        let words = lines_of(&sheet, Other::Comment).chain(lines_of(&sheet, Other::Message)).count();
        let shortest = if words * 2 > starts.len() { SHORTEST_BETWEEN_WORDS } else { SHORTEST_TAKE };
        if are_takes.unwrap_or_else(|| are_of_one_length(&starts, sheet.rows(), shortest)) {
            let takes = format!("the breaks between its rows cut it into {} takes", starts.len() + 1);
            sheet.note(Note::advising(takes, Reading::Takes(false)));
            (sheet.breaks, sheet.about.cut_by) =
                (starts, Some(("breaks between its rows".to_owned(), Reading::Takes(false))));
            return sheet;
        } else if are_takes.is_none() {
            let breaks = format!("windows run across {} between its rows", counted(starts.len(), "break"));
            sheet.note(Note::advising(breaks, Reading::Takes(true)));
        }
    }
    let (empty, last) = (empty_rows(&sheet), sheet.lines[sheet.rows() - 1]);
    with_missing(sheet, empty.into_iter().filter(|&line| line < last))
}

fn lines_of(sheet: &Sheet, kind: Other) -> impl Iterator<Item = u32> {
    sheet.about.others.iter().filter(move |(_, other)| *other == kind).map(|&(line, _)| line)
}

/// Says what becomes of the damaged lines, and gives each with its number of cells.
pub fn note_damage(sheet: &mut Sheet, fate: &str) -> Vec<(u32, usize)> {
    let damaged: Vec<_> = sheet.about.others.iter().filter_map(Other::damage).collect();
    let lines: Vec<_> = damaged.iter().map(|&(line, _)| line).collect();
    sheet
        .about
        .notes
        .extend((!lines.is_empty()).then(|| format!("{fate} the damaged {}", numbered_lines(&lines)).into()));
    damaged
}

/// The lines from one row to the next. Some captures have an empty line after every line.
fn spacing(sheet: &Sheet) -> u32 {
    let steps = sheet.lines.windows(2).map(|pair| pair[1] - pair[0]);
    steps
        .chain([sheet.lines[0].saturating_sub(sheet.about.first_line as u32)])
        .filter(|&step| step > 0)
        .min()
        .unwrap_or(1)
}

/// The lines of rows that hold nothing. With no delimiter to show for it, that is an empty line.
fn empty_rows(sheet: &Sheet) -> Vec<u32> {
    let befores = [sheet.about.first_line as u32].into_iter().chain(sheet.lines.iter().copied());
    let between = befores.zip(&sheet.lines).flat_map(|(before, &line)| before + 1..line);
    let blank =
        between.filter(|line| sheet.about.others.binary_search_by_key(line, |other| other.0).is_err());
    let counts = sheet.own().len() == 1 && spacing(sheet) == 1;
    lines_of(sheet, Other::Empty).chain(counts.then_some(blank).into_iter().flatten()).collect()
}

/// The sheet with a row of empty cells for each of these lines.
fn with_missing(sheet: Sheet, lines: impl Iterator<Item = u32>) -> Sheet {
    let mut rows: Vec<_> = lines.map(|line| (line, None)).collect();
    if rows.is_empty() {
        return sheet;
    }
    rows.extend(sheet.lines.iter().copied().zip((0..).map(Some)));
    rows.sort_by_key(|&(line, _)| line);
    let fields = sheet.fields().iter().map(|field| field.select(rows.iter().map(|&(_, row)| row))).collect();
    Sheet::new(sheet.about, fields, rows.iter().map(|&(line, _)| line).collect())
}

fn are_of_one_length(starts: &[usize], rows: usize, shortest: usize) -> bool {
    let lengths: Vec<_> = pieces(starts, rows).map(|rows| rows.len()).collect();
    let usual = *lengths.clone().select_nth_unstable(lengths.len() / 2).1;
    let is_usual =
        |length: usize| usual >= shortest && length.abs_diff(usual) as f64 <= usual as f64 * TAKE_TOLERANCE;
    // The capture may have begun or ended within a take, and one in ten may have gone wrong.
    let is_cut =
        |index: usize| lengths.len() > 3 && lengths[index] < usual && [0, lengths.len() - 1].contains(&index);
    (0..lengths.len()).filter(|&index| !is_usual(lengths[index]) && !is_cut(index)).count() * 10
        <= lengths.len()
}

//! Labels for stretches of recordings: Audacity's label tracks, or a table of `recording`, `label`, `start` and `end`.

use std::ops::Range;
use std::path::Path;

use super::source;
use crate::data::table::sheet::names::{has_word, words};
use crate::data::table::sheet::{LABEL, Sheet, clock, number};
use crate::data::table::{Format, Sampling, text};
use crate::support::error::{Note, Reading};
use crate::support::phrases::{counted, figure, listed, quoted};
use crate::{Error, Result};

struct Interval {
    /// Where it is written.
    place: String,
    /// The name of its recording's file, or of its own track.
    recording: String,
    is_of_a_track: bool,
    label: String,
    /// Its start and its end, with whether they are seconds and not samples.
    bounds: ([f64; 2], bool),
}

/// Adds a column of labels. Rows in no span have the label `rest`.
pub fn add_labels<'a>(
    sheet: &mut Sheet,
    spans: impl Iterator<Item = (Range<usize>, &'a str)>,
    rest: &'a str,
    source: &'static str,
) {
    let mut labels = vec![rest; sheet.rows()];
    spans.for_each(|(rows, label)| {
        labels.iter_mut().take(rows.end).skip(rows.start).for_each(|row| *row = label)
    });
    sheet.add(LABEL, labels.into_iter());
    sheet.about.labelled_by = Some(source);
}

/// The intervals of a label track, if the text is one. A line that starts with `\` holds frequencies.
fn track(name: &str, text: &str) -> Option<Vec<Interval>> {
    let interval = |(line, number): (&str, usize)| {
        let mut cells = line.splitn(3, '\t');
        let mut time = || cells.next()?.trim().replace(',', ".").parse::<f64>().ok();
        let bounds = ([time()?, time()?], true);
        let (recording, label) =
            (Path::new(name).file_stem()?.to_string_lossy().into_owned(), cells.next()?.trim().to_owned());
        Some(Interval {
            place: format!("{name}, line {number}"),
            recording,
            is_of_a_track: true,
            label,
            bounds,
        })
    };
    text::lines(text)
        .zip(1..)
        .filter(|(line, _)| !line.trim().is_empty() && !line.starts_with('\\'))
        .map(interval)
        .collect()
}

/// The places of a table's `recording`, `label`, `start` and `end`, if it has them.
fn columns(sheet: &Sheet) -> Option<[usize; 4]> {
    let find = |list: &str| {
        sheet.names().position(|name| words(name).first().is_some_and(|word| has_word(list, word)))
    };
    Some([find("recording file filename")?, find("label")?, find("start")?, find("end")?])
}

/// Whether a file looks like one of intervals. Audacity writes six decimals, and else they must follow each other.
pub fn is_such(text: &str, sheet: Option<&Sheet>) -> bool {
    let first = text::lines(text).next().unwrap_or("");
    let has_decimals = first
        .split('\t')
        .next()
        .is_some_and(|start| start.rfind(['.', ',']).is_some_and(|mark| mark + 7 == start.len()));
    let is_track = |text: &str| {
        track("track", text).is_some_and(|track| {
            let is_interval = |one: &Interval| {
                one.bounds.0.is_sorted() && !one.label.contains('\t') && !number::is_number(&one.label)
            };
            track.iter().all(is_interval)
                && (has_decimals || track.iter().flat_map(|one| one.bounds.0).is_sorted())
        })
    };
    first.contains('\t') && is_track(first) && is_track(text)
        || sheet.is_some_and(|sheet| sheet.own().len() <= 6 && columns(sheet).is_some())
}

/// The intervals in a file. One that `may_be_other` has none, unless it looks like such a file.
fn read(path: &Path, format: &Format, may_be_other: bool) -> Result<Vec<Interval>> {
    let (name, bytes) = source::load(path)?;
    let format =
        Format { encoding: format.encoding, decimal: format.decimal, no_wrapping: true, ..Format::default() };
    let file = super::File::of(&name, &bytes, &format);
    if may_be_other && !file.holds_intervals {
        return Ok(Vec::new());
    }
    let track = source::decode(&name, &bytes, &format).ok().and_then(|text| track(&name, &text));
    track.map_or_else(|| rows(&file.sheet?), Ok)
}

fn rows(sheet: &Sheet) -> Result<Vec<Interval>> {
    let problem = || {
        format!(
            "it is no label track, with a start, an end and a label between tabs on every line. A table of intervals \
             needs the columns `recording`, `label`, `start` and `end`, and it has {}",
            listed(sheet.names())
        )
    };
    let [recording, label, start, end] =
        columns(sheet).ok_or_else(|| sheet.error_in_header(problem()))?.map(|place| &sheet.fields()[place]);
    let units = [start, end].map(|field| words(&field.name).iter().find_map(|word| clock::unit(word)));
    if units[0].is_some() != units[1].is_some() {
        return Err(
            sheet.error_in_header(format!("only one of {} has a unit", listed([&start.name, &end.name])))
        );
    }
    let interval = |row: usize| {
        let place = format!("{}, line {}", sheet.about.name, sheet.lines[row]);
        if let Some(field) = [start, end].into_iter().find(|field| field.number(row).is_nan()) {
            let (column, cell) = (quoted(&field.name), field.cells().get(row));
            let error = Error::data(format!("{place}, column {column}: {} is no plain number", quoted(cell)));
            return Err(if number::is_number(cell) { error.advise(Reading::DecimalMark) } else { error });
        }
        let bound =
            |side: usize| [start, end][side].number(row) * units[side].map_or(1.0, |unit| unit.seconds());
        Ok(Interval {
            place,
            recording: recording.cells().get(row).replace('\\', "/"),
            is_of_a_track: false,
            label: label.cells().get(row).to_owned(),
            bounds: ([0, 1].map(bound), units[0].is_some()),
        })
    };
    (0..sheet.rows()).map(interval).collect()
}

impl Interval {
    /// Its rows. `seconds` has the time of each row, and of the end.
    fn rows(&self, sheet: &Sheet, seconds: &[f64]) -> Result<Range<usize>> {
        let (([start, end], are_seconds), rows) = (self.bounds, sheet.rows());
        let error = |problem: String| Error::data(format!("{}: {problem}", self.place));
        if !(0.0 <= start && start <= end && end.is_finite())
            || !are_seconds && start.fract() + end.fract() > 0.0
        {
            let hint = "they count whole samples, unless their names have a unit, as `start_s` has";
            return Err(error(format!("the start and the end are no stretch of a recording; {hint}")));
        } else if are_seconds && seconds.is_empty() {
            return Err(error(format!("it counts time, and the rate of {} is not known", sheet.about.name))
                .advise(Reading::TimeUnitOrRate));
        }
        let (first, last) = if are_seconds { (seconds[0], seconds[rows]) } else { (0.0, rows as f64) };
        if start >= last || end > last + (last - first) / 50.0 + (last - first) / rows as f64 {
            return Err(error(format!(
                "it ends at {}, and {} ends at {}",
                figure(end),
                sheet.about.name,
                figure(last)
            )));
        }
        // The margin is for rounding.
        let row = |bound: f64| {
            if are_seconds { seconds.partition_point(|&time| time < bound - 5e-7) } else { bound as usize }
        };
        Ok(row(start).min(rows)..row(end).min(rows))
    }
}

/// The seconds from the start to each row and to the end. They are the clock's own if only those fit the intervals.
fn seconds(sheet: &Sheet, intervals: &[&Interval], rate: Option<f64>) -> Option<Vec<f64>> {
    let pace = sheet.about.pace.as_ref().filter(|pace| pace.unit.is_some());
    let step = 1.0 / pace.and_then(clock::Pace::hertz).or(rate)?;
    let Some(unit) =
        pace.and_then(|pace| pace.unit).filter(|_| sheet.times.is_sorted() && !sheet.times.is_empty())
    else {
        return Some((0..=sheet.rows()).map(|row| row as f64 * step).collect());
    };
    let (first, last) =
        (sheet.times[0] * unit.seconds(), sheet.times[sheet.rows() - 1] * unit.seconds() + step);
    let are_absolute = intervals.iter().all(|one| one.bounds.0[0] >= first - step)
        && intervals.iter().any(|one| one.bounds.0[1] > last - first + step);
    let origin = if are_absolute { 0.0 } else { first };
    Some(
        sheet
            .times
            .iter()
            .map(|time| time * unit.seconds())
            .chain([last])
            .map(|time| time - origin)
            .collect(),
    )
}

/// Labels a sheet's samples by its intervals, which are in order. Any other sample gets the label `rest`.
fn label(sheet: &mut Sheet, intervals: &[&Interval], rest: &str, rate: Option<f64>) -> Result<()> {
    let seconds = seconds(sheet, intervals, rate).unwrap_or_default();
    let mut spans = Vec::<(Range<usize>, &Interval)>::new();
    let mut longest = None::<(usize, &Interval)>;
    for &one in intervals {
        let rows = one.rows(sheet, &seconds)?;
        // Rounding may give two neighbours one sample.
        if let Some((_, other)) =
            longest.filter(|(end, other)| rows.start + 1 < rows.end.min(*end) && other.label != one.label)
        {
            return Err(Error::data(format!(
                "{} overlaps {}, which has another label",
                one.place, other.place
            )));
        }
        longest = longest.filter(|&(end, _)| end > rows.end).or(Some((rows.end, one)));
        spans.push((rows, one));
    }
    let instants = spans.iter().filter(|(rows, _)| rows.is_empty()).count();
    sheet.about.notes.extend(
        (instants > 0).then(|| format!("skipped {} with no sample", counted(instants, "interval")).into()),
    );
    add_labels(sheet, spans.into_iter().map(|(rows, one)| (rows, one.label.as_str())), rest, "the intervals");
    Ok(())
}

/// The sheet that an interval is for, if it was read. A track may be called after it and more, as `run1_labels` is.
fn owner(interval: &Interval, sheets: &[&mut Sheet]) -> Result<Option<usize>> {
    let name = interval.recording.trim_start_matches("./");
    let short =
        name.trim_end_matches("labels").trim_end_matches("label").trim_end_matches(['_', '-', '.', ' ']);
    let is_meant = |&index: &usize| {
        let path = Path::new(&sheets[index].about.name);
        [name, short]
            .iter()
            .any(|name| !name.is_empty() && (path.ends_with(name) || path.with_extension("").ends_with(name)))
    };
    let meant: Vec<_> = (0..sheets.len()).filter(is_meant).collect();
    if meant.len() > 1 {
        let files = listed(meant.iter().map(|&index| &sheets[index].about.name));
        return Err(Error::data(format!(
            "{}: {} may be any of {files}; write its folder too",
            interval.place,
            quoted(name)
        )));
    }
    Ok(meant.first().copied())
}

/// Labels the sheets' samples by the intervals of `sampling`.
pub fn apply(sheets: &mut [&mut Sheet], sampling: &Sampling, format: &Format) -> Result<Option<Note>> {
    let mut intervals = Vec::new();
    for path in &sampling.intervals {
        for file in if path.is_dir() { super::walk(path)?.0 } else { vec![path.clone()] } {
            intervals.extend(read(&file, format, path.is_dir())?);
        }
    }
    intervals.sort_by(|a, b| a.recording.cmp(&b.recording).then(a.bounds.0[0].total_cmp(&b.bounds.0[0])));
    let groups: Vec<_> = intervals.chunk_by(|a, b| a.recording == b.recording).collect();
    let (mut of_sheets, mut strangers) = (vec![Vec::new(); sheets.len()], Vec::new());
    for &group in &groups {
        // One track and one recording belong together, whatever they are called.
        let only = (group[0].is_of_a_track && groups.len() == 1 && sheets.len() == 1).then_some(0);
        match owner(&group[0], sheets)?.or(only) {
            Some(index) => of_sheets[index].extend(group),
            None => strangers.push(&group[0].recording),
        }
    }
    if strangers.len() == groups.len() {
        let names =
            if strangers.is_empty() { String::new() } else { format!(", only {}", listed(strangers)) };
        return Err(Error::setting("intervals", format!("labels none of the recordings{names}")));
    }
    let rest = sampling.background.as_deref().filter(|rest| intervals.iter().all(|one| one.label != *rest));
    for (sheet, own) in sheets.iter_mut().zip(&of_sheets).filter(|(_, own)| !own.is_empty()) {
        label(sheet, own, rest.unwrap_or(""), sampling.stated_rate())?;
    }
    Ok((!strangers.is_empty())
        .then(|| format!("The intervals of {} are for no file that was read.", listed(strangers)).into()))
}

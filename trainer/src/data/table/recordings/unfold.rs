//! Files with many samples in each row: `x y z x y z …` as NanoEdge AI Studio keeps them, or under `ax0,ay0,ax1`.

use std::collections::BTreeSet;

use spinney_runtime::window::{LENGTHS, MAX_CHANNELS};

use super::takes::note_damage;
use crate::data::table::sheet::names::place_in;
use crate::data::table::sheet::{About, Field, Origin, Sheet, Values};
use crate::data::table::{Format, Sampling};
use crate::model::EachRow;
use crate::support::error::{Choice, Note, Reading};
use crate::support::phrases::counted;
use crate::support::statistics::moments;
use crate::{Error, Result};

const SHORTEST: usize = *LENGTHS.start() as usize;
/// So many rows show how values go together.
const ROWS_LOOKED_AT: usize = 64;

/// A channel's name, and the columns of its samples.
type Channel = (String, Vec<usize>);

/// The columns that have only their places for names, unless the user names one of them.
fn buffer(sheet: &Sheet, sampling: &Sampling, is_asked: bool) -> Vec<usize> {
    let kept: Vec<_> =
        sampling.kept.iter().chain(&sampling.features).flat_map(|name| sheet.matches(name)).collect();
    let is_bare = |field: &Field| {
        field.name.parse::<usize>().is_ok()
            || field.origin == Origin::Unnamed && sheet.about.header.is_empty()
    };
    let bare = (0..sheet.own().len())
        .filter(|&place| is_bare(&sheet.own()[place]) && sheet.own()[place].is_numeric());
    let (named, free): (Vec<_>, Vec<_>) = bare.partition(|place| kept.contains(place));
    if named.is_empty() || is_asked { free } else { Vec::new() }
}

/// The mean difference between the values at pairs of places, each a column and a row.
pub fn difference(sheet: &Sheet, pairs: impl Iterator<Item = [(usize, usize); 2]>) -> f64 {
    let value = |(column, row): (usize, usize)| sheet.own()[column].number(row);
    let differences =
        pairs.map(|[a, b]| (value(a) - value(b)).abs()).filter(|difference| difference.is_finite());
    moments(differences.collect::<Vec<_>>().into_iter()).0
}

/// The mean difference between the values of a row that are so many of these columns apart.
fn along_rows(sheet: &Sheet, columns: &[usize], lag: usize) -> f64 {
    let pairs = columns.iter().zip(&columns[lag..]).take(256);
    difference(
        sheet,
        pairs.flat_map(|(&a, &b)| (0..sheet.rows().min(ROWS_LOOKED_AT)).map(move |row| [(a, row), (b, row)])),
    )
}

fn divisors(width: usize) -> impl Iterator<Item = usize> {
    (1..=MAX_CHANNELS.min(width / SHORTEST)).filter(move |&channels| width.is_multiple_of(channels))
}

/// The number of channels in the buffers, if the values allow just one. A channel is more like its own next value
/// than like those of the other channels.
pub fn channels_in_buffers<'a>(
    sheets: impl Iterator<Item = &'a Sheet>,
    sampling: &Sampling,
    format: &Format,
) -> Option<usize> {
    let is_asked = sampling.each_row == Some(EachRow::Recording);
    let buffers = sheets.map(|sheet| (sheet, buffer(sheet, sampling, is_asked)));
    let mut fitting = BTreeSet::new();
    for (sheet, columns) in buffers
        .filter(|(_, columns)| format.columns.is_none() && (columns.len() > MAX_CHANNELS || is_asked))
        .take(16)
    {
        let at: Vec<_> = (0..=(2 * MAX_CHANNELS).min(columns.len() / 2))
            .map(|lag| along_rows(sheet, &columns, lag))
            .collect();
        let rows = 0..sheet.rows().min(ROWS_LOOKED_AT);
        let values = |first: usize, step: usize| {
            columns[first..]
                .iter()
                .step_by(step)
                .flat_map(|&column| rows.clone().map(move |row| sheet.own()[column].number(row)))
        };
        // A tone comes back at its period too, but has no level of its own at each place.
        let have_levels = |count: usize| {
            moments((0..count).map(|first| moments(values(first, count)).0)).1 * 3.0 > moments(values(0, 1)).1
        };
        let is_smooth = |count: usize| at[count] < 0.85 * at[2 * count];
        fitting.extend(divisors(columns.len()).filter(|&count| match count {
            1 => is_smooth(1) && !divisors(columns.len()).any(have_levels),
            _ => {
                (1..2 * count).all(|lag| lag == count || at[count] < 0.7 * at[lag])
                    && (is_smooth(count) || have_levels(count))
            }
        }));
    }
    fitting.pop_first().filter(|_| fitting.is_empty())
}

/// The channels of a header such as `ax0,ay0,ax1,ay1`, if it numbers each name's columns alike.
fn numbered(sheet: &Sheet) -> Vec<Channel> {
    let mut stems = Vec::<(String, Vec<(usize, usize)>)>::new();
    for (place, field) in sheet.own().iter().enumerate().filter(|(_, field)| field.origin == Origin::Named) {
        let head = field.name.trim_end_matches(|c: char| !c.is_ascii_digit());
        let before = head.trim_end_matches(|c: char| c.is_ascii_digit());
        let stem = [before, &field.name[head.len()..]]
            .map(|part| part.trim_matches(['_', '-', '.', ' ', '[', ']', '(', ')']))
            .concat();
        // Of columns with one name, pandas numbers all but the first.
        let number = if head.is_empty() { Some(0) } else { head[before.len()..].parse().ok() };
        let Some(number) = number.filter(|_| !stem.is_empty()) else { continue };
        match stems.iter_mut().find(|(known, _)| *known == stem) {
            Some((_, places)) => places.push((number, place)),
            None => stems.push((stem, vec![(number, place)])),
        }
    }
    stems.iter_mut().for_each(|(_, places)| places.sort_unstable());
    let length = stems.iter().map(|(_, places)| places.len()).max().unwrap_or(0).max(SHORTEST);
    stems.retain(|(_, places)| {
        places.len() == length && places[0].0 <= 1 && places[length - 1].0 - places[0].0 == length - 1
    });
    stems
        .into_iter()
        .map(|(stem, places)| (stem, places.into_iter().map(|(_, place)| place).collect()))
        .collect()
}

/// The sheet with a row for each sample. `shown` is the number of channels that the values of all buffers show.
pub fn rows(sheet: Sheet, shown: Option<usize>, sampling: &Sampling, format: &Format) -> Result<Sheet> {
    let each_row = sampling.each_row.or(format.remembered.each_row);
    let is_asked = each_row == Some(EachRow::Recording);
    let (columns, named, rows) = (buffer(&sheet, sampling, is_asked), numbered(&sheet), sheet.rows());
    let may_be_channels = rows <= MAX_CHANNELS && columns.len() > MAX_CHANNELS;
    let remembered = format.remembered.columns.as_ref().filter(|names| is_asked && !names.is_empty());
    let names = format.columns.as_ref().or(remembered);
    let channels = match each_row {
        Some(EachRow::Sample) => Vec::new(),
        Some(EachRow::Channel) if may_be_channels => return Ok(transposed(&sheet, &columns)),
        // NumPy keeps channels in either order, where a logger writes no channel before the others.
        None if may_be_channels && names.is_none() && sheet.own()[0].written().is_none() => {
            let choices =
                ["channel", "recording"].map(|what| Choice::new("each_row", what, counted(rows, what)));
            return Err(ask(
                &sheet,
                &format!("each of its few rows has {} numbers", columns.len()),
                choices.into(),
            ));
        }
        _ if !named.is_empty() => by_names(&sheet, named, sampling, is_asked)?,
        _ if columns.len() > MAX_CHANNELS || is_asked || names.is_some() => {
            by_places(&sheet, &columns, names, shown, sampling)?
        }
        _ => Vec::new(),
    };
    Ok(if channels.is_empty() { sheet } else { unfold(&sheet, &channels) })
}

fn ask(sheet: &Sheet, problem: &str, choices: Vec<Choice>) -> Error {
    Error::data(format!("{}: {problem}", sheet.about.name)).advise(Reading::Choose(choices))
}

fn shape(channels: usize, samples: usize) -> String {
    format!("{} of {samples} samples", counted(channels, "channel"))
}

/// These channels, or none if their numbered columns are channels themselves, as `emg1` and `emg2` are.
fn by_names(sheet: &Sheet, named: Vec<Channel>, sampling: &Sampling, is_asked: bool) -> Result<Vec<Channel>> {
    let columns: Vec<_> = named.iter().flat_map(|(_, places)| places.iter().copied()).collect();
    let wanted = sampling.features.iter().chain(&sampling.channels);
    let are_wanted = wanted.flat_map(|name| sheet.matches(name)).any(|place| columns.contains(&place));
    let length = named[0].1.len();
    let (are_many, are_too_many) = (length >= 2 * SHORTEST, columns.len() > MAX_CHANNELS);
    if are_wanted || !(is_asked || are_many || are_too_many) {
        return Ok(Vec::new());
    }
    let above = |&place: &usize| {
        (1..sheet.rows().min(ROWS_LOOKED_AT)).map(move |row| [(place, row - 1), (place, row)])
    };
    let down = difference(sheet, columns.iter().flat_map(above));
    let along = moments(named.iter().map(|(_, places)| along_rows(sheet, places, 1))).0;
    if is_asked || are_too_many && (down * 2.0 >= along || sheet.rows() == 1) {
        Ok(named)
    } else if are_many && along * 2.0 < down {
        let readings =
            [("recording", shape(named.len(), length)), ("sample", counted(columns.len(), "channel"))];
        let choices = readings.map(|(what, gives)| Choice::new("each_row", what, gives));
        Err(ask(sheet, "its numbered columns may be samples", choices.into()))
    } else {
        Ok(Vec::new())
    }
}

/// The channels that take turns in these columns, if any number of them fits.
fn by_places(
    sheet: &Sheet,
    columns: &[usize],
    names: Option<&Vec<String>>,
    shown: Option<usize>,
    sampling: &Sampling,
) -> Result<Vec<Channel>> {
    // A model that learned from buffers has the channels `column1`, `column2` and so on.
    let are_all = sampling.channels.iter().zip(0..).all(|(name, place)| place_in(name) == Some(place));
    let trained = Some(sampling.channels.len()).filter(|&count| count > 0 && are_all);
    let (count, width) = (names.map(Vec::len).or(trained).or(shown), columns.len());
    if count.is_none() && sampling.channels.is_empty() && width >= SHORTEST {
        let names =
            |count: usize| (1..=count).map(|channel| format!("c{channel}")).collect::<Vec<_>>().join(",");
        let choices = divisors(width)
            .take(6)
            .map(|count| Choice::new("columns", &names(count), shape(count, width / count)));
        let problem =
            format!("each row has {width} numbers, as a buffer of an unknown number of channels does");
        return Err(ask(sheet, &problem, choices.collect()));
    }
    let count = divisors(width).find(|&fitting| Some(fitting) == count).unwrap_or(0);
    let name = |channel: usize| names.map_or(String::new(), |names| names[channel].clone());
    Ok((0..count)
        .map(|first| (name(first), columns[first..].iter().step_by(count).copied().collect()))
        .collect())
}

/// Makes a channel of each row.
fn transposed(sheet: &Sheet, columns: &[usize]) -> Sheet {
    let values = |row| Values::numbers(columns.iter().map(|&place| sheet.own()[place].number(row)).collect());
    let fields = (0..sheet.rows()).map(|row| Field::new("", values(row))).collect();
    let about = About { each_row: Some(EachRow::Channel), ..sheet.about.clone() };
    Sheet::new(about, fields, (1..=columns.len() as u32).collect())
}

/// Gives each sample a row, and makes each old row a recording. Its other cells hold for all of its samples.
fn unfold(sheet: &Sheet, channels: &[Channel]) -> Sheet {
    let (rows, length, own) = (sheet.rows(), channels[0].1.len(), sheet.own());
    let sources = || (0..rows * length).map(|sample| sample / length);
    let channel = |(name, places): &Channel| {
        let cells = (0..rows).flat_map(|row| places.iter().map(move |&place| (&own[place], row)));
        let values = match own[places[0]].values {
            Values::Text(_, mark) => {
                Values::Text(cells.map(|(field, row)| field.cells().get(row)).collect(), mark)
            }
            Values::Numbers(..) => Values::numbers(cells.map(|(field, row)| field.number(row)).collect()),
        };
        Field::new(name, values)
    };
    let folded: BTreeSet<_> = channels.iter().flat_map(|(_, places)| places).collect();
    let others = sheet.fields().iter().zip(0..).filter(|(_, place)| !folded.contains(place));
    let fields =
        channels.iter().map(channel).chain(others.map(|(field, _)| field.select(sources().map(Some))));
    let (shape, mut about) = (shape(channels.len(), length), sheet.about.clone());
    about.notes.push(Note::advising(
        format!("took each row as a recording, with {shape}"),
        Reading::EachRowIsASample,
    ));
    about.cut_by = Some((format!("its rows, each read as {shape},"), Reading::NameChannels));
    about.each_row = Some(EachRow::Recording);
    let mut unfolded = Sheet::new(about, fields.collect(), sources().map(|row| sheet.lines[row]).collect());
    unfolded.breaks = (1..rows).map(|row| row * length).collect();
    note_damage(&mut unfolded, "skipped");
    unfolded
}

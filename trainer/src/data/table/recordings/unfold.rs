//! Files with many samples in each row: `x y z x y z …` as NanoEdge AI Studio keeps them, or under `ax0,ay0,ax1`.

use std::collections::BTreeSet;

use spinney_runtime::window::{LENGTHS, MAX_CHANNELS};

use crate::data::table::sheet::field::{Field, Origin, Values};
use crate::data::table::sheet::names::place_in;
use crate::data::table::sheet::{Other, Sheet};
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
fn difference(sheet: &Sheet, pairs: impl Iterator<Item = [(usize, usize); 2]>) -> f64 {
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
        let Some(number) = head[before.len()..].parse().ok().filter(|_| !stem.is_empty()) else { continue };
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
    let (is_asked, rows) = (each_row == Some(EachRow::Recording), sheet.rows());
    let ask = |problem: String, choices| {
        Err(Error::data(format!("{}: {problem}", sheet.about.name)).advise(Reading::Choose(choices)))
    };
    let either = |value: &str, gives: String| Choice::new("each_row", value, gives);
    let (columns, named) = (buffer(&sheet, sampling, is_asked), numbered(&sheet));
    let (width, may_be_channels) = (columns.len(), rows <= MAX_CHANNELS && columns.len() > rows);
    let names = format.columns.as_ref().or(format
        .remembered
        .columns
        .as_ref()
        .filter(|names| is_asked && !names.is_empty()));
    let is_wanted = |(_, places): &Channel| {
        sampling
            .features
            .iter()
            .chain(&sampling.channels)
            .flat_map(|name| sheet.matches(name))
            .any(|place| places.contains(&place))
    };

    if each_row == Some(EachRow::Channel) && may_be_channels {
        let channel = |row| {
            Field::new(
                "",
                Values::numbers(columns.iter().map(|&place| sheet.own()[place].number(row)).collect()),
            )
        };
        let mut turned =
            Sheet::new(sheet.about.clone(), (0..rows).map(channel).collect(), (1..=width as u32).collect());
        turned.about.each_row = each_row;
        return Ok(turned);
    } else if each_row == Some(EachRow::Sample) || named.iter().any(is_wanted) {
        return Ok(sheet);
    } else if let Some((_, first)) = named.first() {
        let pairs = |(_, places): &Channel| {
            places.clone().into_iter().take(64).flat_map(|place| {
                (1..rows.min(ROWS_LOOKED_AT)).map(move |row| [(place, row - 1), (place, row)])
            })
        };
        let down: f64 = named.iter().map(|channel| difference(&sheet, pairs(channel))).sum();
        let along: f64 = named.iter().map(|(_, places)| along_rows(&sheet, places, 1)).sum();
        let count = named.len() * first.len();
        if is_asked || count > MAX_CHANNELS && (down * 2.0 >= along || rows == 1) {
            return Ok(unfold(sheet, &named));
        } else if first.len() >= 2 * SHORTEST && along * 2.0 < down {
            let folded = format!("{} of {} samples", counted(named.len(), "channel"), first.len());
            return ask(
                "its numbered columns may be samples".into(),
                vec![either("recording", folded), either("sample", counted(count, "channel"))],
            );
        }
        return Ok(sheet);
    } else if width <= MAX_CHANNELS && !is_asked && names.is_none() {
        return Ok(sheet);
    } else if may_be_channels && each_row.is_none() && sheet.own()[0].written().is_none() {
        let choices = vec![
            either("channel", counted(rows, "channel")),
            either("recording", counted(rows, "recording")),
        ];
        return ask(format!("it has {} of {width} numbers", counted(rows, "row")), choices);
    }
    // A model that learned from buffers has the channels `column1`, `column2` and so on, unless they were named.
    let are_all = sampling.channels.iter().zip(0..).all(|(name, place)| place_in(name) == Some(place));
    let count = match (names.map(Vec::len), sampling.channels.len(), shown) {
        (Some(count), ..) | (None, 0, Some(count)) => count,
        (None, 0, None) if width >= SHORTEST => {
            let names =
                |count: usize| (1..=count).map(|channel| format!("c{channel}")).collect::<Vec<_>>().join(",");
            let choice = |count| {
                Choice::new(
                    "columns",
                    &names(count),
                    format!("{} of {} samples", counted(count, "channel"), width / count),
                )
            };
            let problem = format!(
                "each row has {width} numbers, as a buffer of samples does, of an unknown number of channels"
            );
            return ask(problem, divisors(width).take(6).map(choice).collect());
        }
        (None, count, _) if are_all || is_asked => shown.filter(|_| !are_all).unwrap_or(count),
        _ => 0,
    };
    if !divisors(width).any(|fitting| fitting == count) {
        return Ok(sheet);
    }
    let channel = |first: usize| {
        (
            names.map_or(String::new(), |names| names[first].clone()),
            columns[first..].iter().step_by(count).copied().collect(),
        )
    };
    Ok(unfold(sheet, &(0..count).map(channel).collect::<Vec<_>>()))
}

/// Gives each sample a row, and makes each old row a recording. Its other cells hold for all of its samples.
fn unfold(sheet: Sheet, channels: &[Channel]) -> Sheet {
    let (rows, length) = (sheet.rows(), channels[0].1.len());
    let sources = || (0..rows * length).map(|sample| sample / length);
    let channel = |(name, places): &Channel| {
        let fields = || {
            (0..rows)
                .flat_map(|row| places.iter().map(move |&place| (place, row)))
                .map(|(place, row)| (&sheet.own()[place], row))
        };
        Field::new(
            name,
            match sheet.own()[places[0]].written() {
                Some(_) => Values::Text(
                    fields().map(|(field, row)| field.cells().get(row)).collect(),
                    sheet.own()[places[0]].mark(),
                ),
                None => Values::numbers(fields().map(|(field, row)| field.number(row)).collect()),
            },
        )
    };
    let folded: BTreeSet<_> = channels.iter().flat_map(|(_, places)| places).collect();
    let others = sheet.fields().iter().enumerate().filter(|(place, _)| !folded.contains(place));
    let fields =
        channels.iter().map(channel).chain(others.map(|(_, field)| field.select(sources().map(Some))));
    let mut unfolded =
        Sheet::new(sheet.about.clone(), fields.collect(), sources().map(|row| sheet.lines[row]).collect());
    (unfolded.breaks, unfolded.about.each_row) =
        ((1..rows).map(|row| row * length).collect(), Some(EachRow::Recording));
    let what =
        format!("took each row as a recording of {length} samples of {}", counted(channels.len(), "channel"));
    unfolded.note(Note::advising(what, Reading::EachRowIsASample));
    let damaged = sheet.about.others.iter().filter_map(Other::damage).count();
    unfolded
        .about
        .notes
        .extend((damaged > 0).then(|| format!("skipped {}", counted(damaged, "damaged line")).into()));
    unfolded
}

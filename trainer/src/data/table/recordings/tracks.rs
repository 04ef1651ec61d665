//! Takes apart the sensors that have rows of their own in one file.

use std::collections::BTreeMap;

use spinney_runtime::window::MAX_CHANNELS;

use super::unfold::difference;
use crate::data::table::sheet::clock::Name;
use crate::data::table::sheet::names::{self, SENSORS, has_word, is_made_of, names_labels};
use crate::data::table::sheet::{Cells, Field, Sheet, words};
use crate::data::table::{Format, Sampling};
use crate::model::EachRow;
use crate::support::error::{Choice, Reading};
use crate::support::phrases::{listed, quoted};
use crate::{Error, Result};

/// The most sensors that a column can name.
const MOST_SENSORS: usize = 8;
/// What such a column may be called.
const KEYS: &str = "sensor type source src channel ch node topic tag kind axis imu id addr address device";
/// So many rows show how the readings go with a column.
const ROWS_LOOKED_AT: usize = 256;

/// A sheet for each sensor, or the sheet itself if every row is a whole sample.
pub fn split(sheet: Sheet, sampling: &Sampling, format: &Format) -> Result<Vec<Sheet>> {
    let each_row = sampling.each_row.or(format.remembered.each_row);
    if each_row == Some(EachRow::Sample) || sheet.about.each_row.is_some() {
        return Ok(vec![sheet]);
    }
    let is_asked = each_row == Some(EachRow::Sensor);
    let has_all = |names: &[String]| !names.is_empty() && names.iter().all(|name| sheet.has(name));
    // A model that has the file's own columns for channels learned from its rows as they are.
    let key = if is_asked || !has_all(&sampling.channels) { Key::best(&sheet, sampling) } else { None };
    match key {
        Some(key) if is_asked || key.fit == Fit::Sure => Ok(key.tracks(&sheet)),
        Some(key) if key.fit == Fit::Doubtful && !has_all(&sampling.features) => Err(key.question(&sheet)),
        _ => Ok(by_empty_cells(&sheet).unwrap_or_else(|| vec![sheet])),
    }
}

/// One sensor's rows, without the columns that it leaves empty or that are `unused`.
fn track(sheet: &Sheet, sensor: &str, rows: &[usize], unused: impl Fn(usize) -> bool) -> Sheet {
    let (mut track, mut places) = (sheet.select(rows), 0..);
    let is_filled = |field: &Field| !field.cells().iter().all(words::is_missing);
    track.fields_mut().retain(|field| !places.next().is_some_and(&unused) && is_filled(field));
    track.about.track = sensor.to_owned();
    track
}

/// Whether these rows come back at about equal distances all through the file.
fn take_turns(rows: &[usize], total: usize) -> bool {
    let longest =
        rows.windows(2).map(|pair| pair[1] - pair[0]).chain([rows[0], total - rows[rows.len() - 1]]).max();
    rows.len() >= 8 && longest.is_some_and(|longest| longest <= 2 * total.div_ceil(rows.len()))
}

/// A column that may say which sensor each row is of.
struct Key<'a> {
    place: usize,
    /// The rows of each of its values.
    rows: BTreeMap<&'a str, Vec<usize>>,
    fit: Fit,
}

/// How well it fits that a column's values are sensors.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// They take turns, and nothing more.
    Weak,
    Doubtful,
    Sure,
}

impl<'a> Key<'a> {
    /// The first of the columns that fit best, among those that the user has no other use for.
    fn best(sheet: &'a Sheet, sampling: &Sampling) -> Option<Self> {
        let kept: Vec<_> = sampling.kept.iter().flat_map(|name| sheet.matches(name)).collect();
        let places = (0..sheet.own().len()).rev().filter(|place| !kept.contains(place));
        places.filter_map(|place| Self::at(sheet, place)).max_by_key(|key| key.fit)
    }

    fn tracks(&self, sheet: &Sheet) -> Vec<Sheet> {
        let own = |(name, rows): (&&str, &Vec<usize>)| {
            let mut own = track(sheet, name, rows, |other| other == self.place);
            own.about.each_row = Some(EachRow::Sensor);
            own
        };
        self.rows.iter().map(own).collect()
    }

    fn question(&self, sheet: &Sheet) -> Error {
        let (file, column) = (&sheet.about.name, quoted(&sheet.own()[self.place].name));
        let sensors = format!("the sensors {}", listed(self.rows.keys()));
        let choices = [("sample", "one signal".to_owned()), ("sensor", sensors)]
            .map(|(what, gives)| Choice::new("each_row", what, gives));
        Error::data(format!("{file}: column {column} may name sensors that take turns"))
            .advise(Reading::Choose(choices.into()))
    }

    fn at(sheet: &'a Sheet, place: usize) -> Option<Self> {
        let (field, head) = (&sheet.own()[place], sheet.rows().min(ROWS_LOOKED_AT));
        let cells = field.written().filter(|_| !names_labels(&field.name))?;
        let changes = |cells: &Cells| (1..head).filter(|&row| cells.get(row) != cells.get(row - 1)).count();
        let is_named =
            is_made_of(KEYS, "name", &names::words(&field.name)) && !field.name.contains(char::is_numeric);
        let is_text = !field.is_numeric();
        // A number under any other name must change in every row.
        (is_named || is_text || (1..head.min(16)).all(|row| cells.get(row) != cells.get(row - 1)))
            .then_some(())?;
        let mut rows = BTreeMap::<_, Vec<_>>::new();
        for (row, cell) in cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            rows.entry(cell).or_default().push(row);
            (rows.len() <= MOST_SENSORS).then_some(())?;
        }
        let are_in_turn =
            rows.iter().all(|(key, rows)| take_turns(rows, cells.len()) && words::truth(key).is_none());
        rows.retain(|_, rows| rows.len() >= 8);
        (rows.len() > 1).then_some(())?;
        let are_even = rows.values().all(|own| own.len().abs_diff(cells.len() / rows.len()) <= 1);
        let are_sensors = rows.keys().filter(|key| has_word(SENSORS, key)).count() > 1;
        let is_mixed = are_in_turn || is_named && is_text && changes(cells) * 32 > head;
        // Sensors that were read at one instant share its stamp, and none has it twice.
        let shares_stamps = |clock: &Field| {
            let Some(times) = clock.written().filter(|_| Name::of(&clock.name).is_some()) else {
                return false;
            };
            let mut own = rows.values().flat_map(|rows| rows.windows(2).take(ROWS_LOOKED_AT));
            changes(times) * 4 < head * 3 && own.all(|pair| times.get(pair[0]) != times.get(pair[1]))
        };
        (are_sensors || is_mixed).then_some(())?;
        let has_readings = has_own_readings(sheet, place, &rows);
        let fit = match () {
            () if are_sensors || has_word("sensor imu", &field.name) => Fit::Sure,
            () if (is_named || is_text) && has_readings || sheet.own().iter().any(shares_stamps) => Fit::Sure,
            () if has_readings || is_named || is_text && are_even => Fit::Doubtful,
            () => Fit::Weak,
        };
        Some(Self { place, rows, fit })
    }
}

/// Whether some reading changes much less from one row of a key to its next than where the key changes.
fn has_own_readings(sheet: &Sheet, place: usize, rows: &BTreeMap<&str, Vec<usize>>) -> bool {
    let keys = sheet.own()[place].cells();
    (0..sheet.own().len()).filter(|&column| column != place).any(|column| {
        let own = rows.values().flat_map(|rows| rows.windows(2).take(ROWS_LOOKED_AT));
        let within = difference(sheet, own.map(|pair| [(column, pair[0]), (column, pair[1])]));
        let turns = (1..sheet.rows()).filter(|&row| keys.get(row) != keys.get(row - 1)).take(ROWS_LOOKED_AT);
        within > 0.0 && difference(sheet, turns.map(|row| [(column, row - 1), (column, row)])) > 2.0 * within
    })
}

/// The sensors of a file in which each has columns of its own, and no row fills them all.
fn by_empty_cells(sheet: &Sheet) -> Option<Vec<Sheet>> {
    let is_filled =
        |field: &Field, row: usize| field.written().is_none_or(|cells| !words::is_missing(cells.get(row)));
    let is_whole = |row: usize| sheet.own().iter().all(|field| is_filled(field, row) || !field.is_numeric());
    (sheet.rows() >= 16 && sheet.own().len() <= 2 * MAX_CHANNELS && !(0..16).any(is_whole)).then_some(())?;
    let mut sensors = Vec::<(Vec<usize>, Vec<usize>)>::new();
    for (place, field) in sheet.own().iter().enumerate().filter(|(_, field)| field.is_numeric()) {
        let rows: Vec<_> = (0..sheet.rows()).filter(|&row| is_filled(field, row)).collect();
        match sensors.iter_mut().find(|(known, _)| *known == rows) {
            Some((_, places)) => places.push(place),
            None if rows.len() * 20 < sheet.rows() * 19 => sensors.push((rows, vec![place])),
            None => {}
        }
    }
    let is_of_another = |own: &[usize], place| {
        !own.contains(&place) && sensors.iter().any(|(_, places)| places.contains(&place))
    };
    let is_throughout =
        |rows: &Vec<usize>| rows.len() >= 8 && (rows[rows.len() - 1] - rows[0]) * 2 > sheet.rows();
    let tracks = sensors
        .iter()
        .map(|(rows, own)| track(sheet, &sheet.own()[own[0]].name, rows, |place| is_of_another(own, place)));
    (sensors.len() > 1 && sensors.iter().all(|(rows, _)| is_throughout(rows))).then(|| tracks.collect())
}

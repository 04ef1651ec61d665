//! Takes apart the sensors that have rows of their own in one file.

use std::collections::BTreeMap;

use spinney_runtime::window::MAX_CHANNELS;

use super::unfold::difference;
use crate::data::table::sheet::names::{self, SENSORS, has_word, is_made_of, names_labels};
use crate::data::table::sheet::{Field, Sheet, words};
use crate::data::table::{Format, Sampling};
use crate::model::EachRow;

/// The most sensors that a column can name.
const MOST_SENSORS: usize = 8;
/// What such a column is called.
const KEYS: &str = "sensor type source src channel ch node topic tag kind axis imu id addr address device";

/// A sheet for each sensor, or the sheet itself if every row is a whole sample.
pub fn split(sheet: Sheet, sampling: &Sampling, format: &Format) -> Vec<Sheet> {
    let kept: Vec<_> = sampling.kept.iter().flat_map(|name| sheet.matches(name)).collect();
    let by_key = || {
        (0..sheet.own().len()).filter(|place| !kept.contains(place)).find_map(|place| by_key(&sheet, place))
    };
    let may_split = sampling.each_row.or(format.remembered.each_row) != Some(EachRow::Sample)
        && sheet.about.each_row.is_none();
    may_split.then(|| by_key().or_else(|| by_empty_cells(&sheet))).flatten().unwrap_or_else(|| vec![sheet])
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

/// Whether a column of numbers goes round, and some reading is more like that of a round before than like the last.
fn numbers_sensors(sheet: &Sheet, place: usize) -> bool {
    let (keys, rows) = (sheet.own()[place].cells(), sheet.rows().min(64));
    let round =
        (1..=MOST_SENSORS).find(|&round| (round..rows).all(|row| keys.get(row) == keys.get(row - round)));
    let change = |column, lag| difference(sheet, (lag..rows).map(|row| [(column, row - lag), (column, row)]));
    let mut readings = (0..sheet.own().len()).filter(|&column| column != place);
    round.is_some_and(|round| {
        round > 1
            && readings
                .any(|column| change(column, round) > 0.0 && change(column, 1) > 2.0 * change(column, round))
    })
}

/// The sensors that a column names, if it does.
fn by_key(sheet: &Sheet, place: usize) -> Option<Vec<Sheet>> {
    let field = &sheet.own()[place];
    let (is_named, is_text) = (
        is_made_of(KEYS, "id name", &names::words(&field.name)) && !field.name.contains(char::is_numeric),
        !field.is_numeric(),
    );
    let cells = field.written().filter(|_| !names_labels(&field.name))?;
    (is_named || is_text || numbers_sensors(sheet, place)).then_some(())?;
    let mut keys = BTreeMap::<_, Vec<_>>::new();
    for (row, cell) in cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
        keys.entry(cell).or_default().push(row);
        (keys.len() <= MOST_SENSORS).then_some(())?;
    }
    let are_sensors = keys.keys().filter(|key| has_word(SENSORS, key)).count() > 1;
    let are_mixed = is_named
        && is_text
        && cells.iter().zip(cells.iter().skip(1)).filter(|(a, b)| a != b).count() * 32 > cells.len();
    let are_in_turn =
        keys.iter().all(|(key, rows)| take_turns(rows, cells.len()) && words::truth(key).is_none());
    let tracks = keys
        .iter()
        .filter(|(_, rows)| rows.len() >= 8)
        .map(|(key, rows)| track(sheet, key, rows, |other| other == place));
    (are_sensors || are_mixed || are_in_turn)
        .then(|| tracks.collect::<Vec<_>>())
        .filter(|tracks| tracks.len() > 1)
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

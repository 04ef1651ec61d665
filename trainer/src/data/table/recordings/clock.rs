//! A recording's clock: which column it is, what it counts, and where it jumps.

use rayon::prelude::*;

use super::{housekeeping, pace, rate, stamps};
use crate::data::table::sheet::clock::{self, Name, Pace, rises_steadily, steps, usual};
use crate::data::table::sheet::words::is_date;
use crate::data::table::sheet::{Field, Missing, Origin, Sheet, left_out};
use crate::data::table::{Format, Sampling};
use crate::model::{TimeColumn, TimeUnit};
use crate::support::error::{Choice, Note, Reading};
use crate::support::phrases::{counted, figure, quoted};
use crate::{Error, Result};

/// A step of more than this many usual ones ends a recording.
const GAP_STEPS: f64 = 10.0;
/// A clock that goes back by no more than this many only stamped two samples out of order.
const JITTER_STEPS: f64 = 3.0;
/// Where counters of 16, 24 and 32 bits start again, with no break in time.
const WRAPS: [f64; 3] = [65_536.0, 16_777_216.0, 4_294_967_296.0];
/// What a time such as `101559.99` or `101559990` skips at the end of a minute and of an hour, and its second.
const CARRIES: [(f64, f64); 4] = [(40.0, 1.0), (4040.0, 1.0), (40e3, 1e3), (4040e3, 1e3)];
/// A serial monitor gets lines in batches, and stamps them up to about this late.
const MONITOR_SECONDS: f64 = 0.02;

/// When each of a file's samples was taken.
struct Clock {
    /// Its column, unless it is made of several.
    place: Option<usize>,
    /// NaN where a row does not say.
    times: Vec<f64>,
    unit: Option<TimeUnit>,
}

/// The sheet with its times and its pace, and with a break wherever its clock jumps.
pub fn follow(mut sheet: Sheet, sampling: &Sampling, format: &Format) -> Result<Sheet> {
    let (missing, remembered) = (Missing::new(format), &format.remembered);
    let is_there = |time: &&TimeColumn| !matches!(time, TimeColumn::Named(name) if !sheet.has(name));
    let as_before = Some(&remembered.time).filter(is_there).filter(|_| sampling.time == TimeColumn::Found);
    let column = as_before.unwrap_or(&sampling.time);
    let find = |sheet: &Sheet| match column {
        TimeColumn::Named(name) => {
            let problem = format!("{}, column {}: these are no times", sheet.about.name, quoted(name));
            read(sheet, sheet.find(name)?, &missing).ok_or(Error::data(problem)).map(Some)
        }
        TimeColumn::Found if sheet.about.pace.is_none() => Ok(finest(sheet, &missing)),
        _ => Ok(None),
    };
    sheet.about.pace.take_if(|_| *column == TimeColumn::Ignored);
    let mut clock = find(&sheet)?;
    if clock.as_ref().is_some_and(|clock| runs_backwards(&clock.times)) {
        sheet = sheet.select(&(0..sheet.rows()).rev().collect::<Vec<_>>());
        let text = "its newest row is first, so it was read from the end".to_owned();
        sheet.note(Note::advising(text, Reading::IgnoreClock));
        clock = find(&sheet)?;
    }
    let Some(Clock { place, mut times, unit }) = clock else { return Ok(sheet) };
    let (name, is_text, is_a_monitor) = match place.map(|place| &sheet.fields()[place]) {
        Some(field) if field.is_own() => {
            (format!("the clock {}", quoted(&field.name)), !field.is_numeric(), false)
        }
        Some(stamps) => (stamps.name.clone(), !stamps.is_numeric(), !stamps.is_numeric()),
        None => ("the time in its columns".to_owned(), true, false),
    };
    if !is_text && place.is_some_and(|place| sheet.fields()[place].mark().is_none()) {
        let problem = format!("{}: {name} may have decimal marks or thousands marks", sheet.about.name);
        return Err(Error::data(problem).advise(Reading::DecimalMark));
    }
    let unit =
        match sampling.time_unit.filter(|_| !is_text || unit.is_none()).or(unit).or(remembered.time_unit) {
            None => unit_by_form(&sheet, place, &times, sampling.stated_rate())?,
            known => known,
        };
    let late = if is_a_monitor { MONITOR_SECONDS } else { 0.0 };
    let mut jumps = jumps(&mut times, late);
    jumps.retain(|row| sheet.breaks.binary_search(row).is_err());
    if let Some(&first) = jumps.first() {
        let (gaps, line) = (counted(jumps.len(), "gap"), sheet.lines[first]);
        let text = format!("{name} has {gaps} from line {line} on, and each ends a recording");
        sheet.note(Note::advising(text, Reading::IgnoreClock));
        sheet.about.cut_by = Some(("gaps in the clock".to_owned(), Reading::IgnoreClock));
    }
    sheet.add_breaks(jumps);
    place.into_iter().for_each(|place| sheet.fields_mut()[place].no_channel = Some(left_out::TIMES));
    sheet.about.pace =
        pace::measure(&mut times, &sheet.breaks, 5.0 * late).map(|pace| Pace { clock: name, unit, ..pace });
    sheet.times = if sheet.about.pace.is_some() { times } else { Vec::new() };
    Ok(sheet)
}

fn runs_backwards(times: &[f64]) -> bool {
    let (rises, falls) = clock::rises_and_falls(&times[..times.len().min(1 << 12)]);
    falls > 3 * (rises + 2)
}

/// The finest clock, and of those the first whose unit is known.
fn finest(sheet: &Sheet, missing: &Missing) -> Option<Clock> {
    let of_parts = |times| Clock { place: None, times, unit: Some(TimeUnit::Seconds) };
    let mut clocks: Vec<_> = housekeeping::time_of_day(sheet).map(of_parts).into_iter().collect();
    clocks.extend((0..sheet.fields().len()).filter_map(|place| likely(sheet, place, missing)));
    let refined = clocks.iter().find_map(|coarse| {
        let ticks: Vec<_> = coarse.times.chunk_by(|a, b| a == b).map(|tick| tick[0]).take(8).collect();
        (coarse.unit.or_else(|| unit_by_size(&ticks))? == TimeUnit::Seconds).then_some(())?;
        Some(Clock { place: coarse.place, ..of_parts(housekeeping::with_fractions(sheet, &coarse.times)?) })
    });
    clocks.into_iter().chain(refined).rev().max_by_key(|clock| {
        let (rises, _) = clock::rises_and_falls(&clock.times);
        let has_unit = rises > 0 && clock.unit.or_else(|| unit_by_size(&clock.times)).is_some();
        ((rises * 10 / clock.times.len()).min(8), has_unit, rises)
    })
}

/// A column as a clock, if its name or its form says that it is one.
fn likely(sheet: &Sheet, place: usize, missing: &Missing) -> Option<Clock> {
    let field = &sheet.fields()[place];
    let is_dated = || {
        field
            .written()?
            .iter()
            .find(|cell| !cell.is_empty())
            .filter(|cell| !field.is_numeric() && is_date(cell))
    };
    match (field.origin, Name::of(&field.name)) {
        (Origin::Added, _) => None,
        (origin, _) if origin == Origin::Stamp || is_dated().is_some() => read(sheet, place, missing),
        (_, Some(name)) => read(sheet, place, missing).filter(|clock| name.fits(&clock.times)),
        // With no header, only its values can tell.
        (origin, None) => {
            let head: Vec<_> = field
                .numbers(missing)
                .filter(|time| !time.is_nan())
                .take(if origin == Origin::Unnamed { 32 } else { 0 })
                .collect();
            let is_index = place == 0 && !sheet.about.header.is_empty();
            (head.len() == 32 && !is_index && rises_steadily(&head))
                .then(|| read(sheet, place, missing))?
                .filter(|clock| rises_steadily(&clock.times))
        }
    }
}

fn read(sheet: &Sheet, place: usize, missing: &Missing) -> Option<Clock> {
    let written: &Field = &sheet.fields()[place];
    let bare = written.unwrapped(missing);
    let (field, after) = bare.as_ref().map_or((written, ""), |(bare, [_, after])| (bare, after.trim()));
    if !field.is_numeric() {
        let times = stamps::seconds(field.cells())?;
        return Some(Clock { place: Some(place), times, unit: Some(TimeUnit::Seconds) });
    }
    let time = |row| Some(missing.unless_sentinel(field.number(row))).filter(|time| time.is_finite());
    let rows = (0..field.len()).into_par_iter().with_min_len(1 << 14);
    let unit = written.unit.or(clock::unit(after)).or_else(|| Name::of(&field.name)?.unit);
    Some(Clock { place: Some(place), times: rows.map(|row| time(row).unwrap_or(f64::NAN)).collect(), unit })
}

/// The unit that the size of a clock's numbers shows.
fn unit_by_size(times: &[f64]) -> Option<TimeUnit> {
    // Unix time, from 2011 to 2039. A free-running counter can pass through these seconds too.
    let (first, step) = (*times.iter().find(|time| !time.is_nan())?, usual(steps(times))?);
    let is_unix =
        |unit: &TimeUnit| (1.3e9..2.2e9).contains(&(first * unit.seconds())) && step * unit.seconds() < 900.0;
    // Nothing but seconds is written with such small fractions, except a spreadsheet's days since 1900.
    let are_fractions =
        step < 1.0 && times.iter().any(|time| time.fract() > 0.0) && !(40_000.0..50_000.0).contains(&first);
    TimeUnit::DECIMAL.into_iter().find(is_unix).or(are_fractions.then_some(TimeUnit::Seconds))
}

/// The unit of a clock whose name has none. Edge Impulse writes milliseconds under the name `timestamp`.
fn unit_by_form(
    sheet: &Sheet,
    place: Option<usize>,
    times: &[f64],
    rate: Option<f64>,
) -> Result<Option<TimeUnit>> {
    let (by_size, step) = (unit_by_size(times), usual(steps(times)).unwrap_or(0.0));
    if place != Some(0) || sheet.fields()[0].name != "timestamp" || times[0] > 1e9 {
        return Ok(by_size);
    }
    // Its files have names such as `wave.1a2b.csv`.
    let is_dotted =
        sheet.about.name.rsplit(['/', '\\']).next().is_some_and(|file| file.matches('.').count() > 1);
    if sheet.about.labelled_by.is_some() || times[0] == 0.0 && (is_dotted || sheet.has("accX")) {
        return Ok(Some(TimeUnit::Milliseconds));
    } else if by_size.is_none() || step < 0.05 {
        return Ok(by_size);
    }
    let readings = [("s", TimeUnit::Seconds), ("ms", TimeUnit::Milliseconds)]
        .map(|(name, unit)| (name, unit, 1.0 / (step * unit.seconds())));
    let stated =
        readings.iter().find(|(.., hertz)| rate.is_some_and(|rate| !rate::is_off(*hertz, rate, 0.0)));
    stated.map(|&(_, unit, _)| Some(unit)).ok_or_else(|| {
        let choices =
            readings.map(|(name, _, hertz)| Choice::new("time_unit", name, format!("{} Hz", figure(hertz))));
        let problem = format!(
            "{}: the clock `timestamp` steps by {}, in seconds or in milliseconds",
            sheet.about.name,
            figure(step)
        );
        Error::data(problem).advise(Reading::Choose(choices.into()))
    })
}

/// The rows at which a clock has jumped ahead or started again. A counter that only wrapped is made to go on.
fn jumps(times: &mut [f64], least_step: f64) -> Vec<usize> {
    // A coarse clock repeats its values, so its usual step is its tick.
    let Some(usual) = usual(steps(times).filter(|&step| step > 0.0)) else { return Vec::new() };
    let (usual, mut jumps, mut wrapped) = (usual.max(least_step), Vec::new(), 0.0);
    let (mut start, mut previous) = (f64::NAN, None::<(usize, f64)>);
    for (row, time) in times.iter_mut().enumerate().filter(|(_, time)| !time.is_nan()) {
        let Some((row_before, before)) = previous.replace((row, *time)) else {
            start = *time;
            continue;
        };
        // Rows with no time took their steps too. The margin is for rounding.
        let (step, longest) = (*time - before, (GAP_STEPS + (row - row_before - 1) as f64 + 1e-3) * usual);
        let has_wrapped =
            |&&wrap: &&f64| before < wrap && step < 0.0 && step + wrap <= longest && longest < wrap / 2.0;
        let has_carried = |&&(skipped, second): &&(f64, f64)| {
            (before / second % 100.0).floor() == 59.0 && (0.0..=2.0 * usual).contains(&(step - skipped))
        };
        if let Some(wrap) = WRAPS.iter().find(has_wrapped) {
            (wrapped, start) = (wrapped + wrap, f64::NAN);
        } else if step > longest
            && let Some((skipped, _)) = CARRIES.iter().find(has_carried)
        {
            wrapped -= skipped;
        } else if step > longest || step < -JITTER_STEPS * usual || (step < 0.0 && *time <= start) {
            jumps.push(row);
            start = *time;
        }
        *time += wrapped;
    }
    jumps
}

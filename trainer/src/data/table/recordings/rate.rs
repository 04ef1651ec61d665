//! Gives all recordings one sample rate.

use rayon::prelude::*;

use super::resample::{self, Kernel};
use crate::data::table::sheet::clock::Pace;
use crate::data::table::sheet::{Missing, Sheet};
use crate::data::table::{MAX_VALUES, Noted, Sampling};
use crate::model::{ReadAs, TimeUnit};
use crate::support::error::{Note, Reading};
use crate::support::phrases::figure;
use crate::support::statistics::median;
use crate::{Error, Result};

/// Unless files are resampled, one whose rate is off by more than this share is refused.
const TOLERANCE: f64 = 0.1;
/// A rate that is off by less than this is the same rate.
const SAME: f64 = 0.005;
/// A pace that is more doubtful than this does not set the rate, unless it is an uneven one.
const ROUGH: f64 = 0.04;
/// The most that resampling changes a rate by.
const MAX_FACTOR: f64 = 10_000.0;

/// The rate of some recordings.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rate {
    /// The samples a second, if the user or a clock tells.
    pub hertz: Option<f64>,
    /// Whether any that had another were to be resampled.
    pub resamples: bool,
    /// The step of their clocks, if those have no unit.
    pub step: Option<f64>,
}

pub fn is_off(rate: f64, wanted: f64, doubt: f64) -> bool {
    (rate / wanted - 1.0).abs() > TOLERANCE + if doubt > ROUGH { doubt * (1.0 + TOLERANCE) } else { 1e-9 }
}

pub fn check(sampling: &Sampling) -> Result<()> {
    match (sampling.rate, sampling.trained_rate) {
        (Some(rate), _) if !(rate.is_finite() && rate > 0.0) => {
            Err(Error::setting("rate", format!("must be above 0, not {rate}")))
        }
        (Some(given), Some(trained)) if is_off(given, trained, 0.0) => Err(Error::setting(
            "rate",
            format!("is {} Hz, but the model takes {} Hz", figure(given), figure(trained)),
        )),
        _ => Ok(()),
    }
}

/// The sheets at the stated rate, or else at the one that most of them have. A model has them read as it `remembered`.
pub fn unify(
    sheets: Vec<Sheet>,
    sampling: &Sampling,
    remembered: &ReadAs,
    missing: &Missing,
) -> Result<(Vec<Sheet>, Noted<Rate>)> {
    let paces = || sheets.iter().filter_map(|sheet| sheet.about.pace.as_ref());
    let sure = || paces().filter(|pace| pace.doubt <= ROUGH || pace.is_uneven);
    let rate = Rate {
        hertz: sampling.stated_rate().or(median(sure().filter_map(Pace::hertz)).map(rounded)),
        resamples: remembered.resamples || sampling.rate.is_some() && paces().any(|pace| pace.unit.is_some()),
        step: median(sure().filter(|pace| pace.unit.is_none()).map(|pace| pace.step)),
    };
    let steps =
        sheets.iter().map(|sheet| new_step(sheet, rate, sampling, remembered)).collect::<Result<Vec<_>>>()?;
    check_limits(&sheets, &steps)?;
    let unitless = paces()
        .find(|pace| pace.unit.is_none())
        .map(|pace| format!("nothing tells the unit of {}", pace.clock));
    let note = match (unitless, rate.hertz.map(figure)) {
        _ if sampling.trained_rate.is_some() => None,
        (_, Some(hertz)) if steps.iter().any(Option::is_some) => {
            Some(format!("The device does not resample: it must get {hertz} even samples a second.").into())
        }
        (Some(why), None) => Some(Note::advising(
            format!("The sample rate is not known, since {why}."),
            Reading::TimeUnitOrRate,
        )),
        (Some(why), Some(hertz)) if sampling.rate.is_some() => Some(Note::advising(
            format!("Took {hertz} Hz as the files' own rate, since {why}."),
            Reading::TimeUnitAndRate,
        )),
        _ => None,
    };
    let sheets = sheets.into_par_iter().zip(steps).map(|(sheet, step)| resampled(sheet, step, missing));
    Ok((sheets.collect(), Noted { value: rate, notes: Vec::from_iter(note) }))
}

/// Refuses to resample to these steps, if that is past a limit.
fn check_limits(sheets: &[Sheet], steps: &[Option<f64>]) -> Result<()> {
    let mut added = 0.0;
    for (sheet, step) in sheets.iter().zip(steps) {
        let Some((pace, step)) = sheet.about.pace.as_ref().zip(*step) else { continue };
        let (rows, mut factor) = (sheet.rows() as f64, pace.step / step);
        let is_too_slow = factor * MAX_FACTOR < 1.0;
        if pace.is_uneven {
            let time: f64 =
                sheet.pieces().map(|rows| sheet.times[rows.end - 1] - sheet.times[rows.start]).sum();
            factor = time / rows / step.min(pace.step);
        }
        added += rows * sheet.fields().len() as f64 * (factor - 1.0).max(0.0);
        if is_too_slow || factor > MAX_FACTOR || added > MAX_VALUES as f64 {
            let limits = format!("the limits are a factor of {MAX_FACTOR}, and {MAX_VALUES} more values");
            return Err(Error::setting(
                "rate",
                format!("is too far from that of {}; {limits}", sheet.about.name),
            ));
        }
    }
    Ok(())
}

/// The step by its own clock that a sheet is to be resampled to, if any. A clock with no unit can only be held to the
/// step of others like it, or to the rate in any likely unit.
fn new_step(sheet: &Sheet, rate: Rate, sampling: &Sampling, remembered: &ReadAs) -> Result<Option<f64>> {
    let (Some(pace), file) = (&sheet.about.pace, &sheet.about.name) else { return Ok(None) };
    let own = |unit: TimeUnit| 1.0 / (pace.step * unit.seconds());
    let fitting = TimeUnit::DECIMAL
        .into_iter()
        .find(|&unit| rate.hertz.is_some_and(|hertz| !is_off(own(unit), hertz, pace.doubt)));
    let is_as_before = remembered.step.is_some_and(|step| !is_off(step, pace.step, pace.doubt));
    let whose = if sampling.trained_rate.is_some() { "the model takes" } else { "other files have" };
    let (steps, wanted) =
        (format!("{file}: {} steps by {}", pace.clock, figure(pace.step)), figure(rate.hertz.unwrap_or(0.0)));
    let (problem, advice) = match (pace.unit.or(fitting), rate.hertz, rate.step) {
        (Some(unit), Some(hertz), _) if rate.resamples || !is_off(own(unit), hertz, pace.doubt) => {
            let differs =
                rate.resamples && pace.unit.is_some() && (own(unit) / hertz - 1.0).abs() > SAME + pace.doubt;
            return Ok((differs || pace.is_uneven).then(|| 1.0 / (hertz * unit.seconds())));
        }
        (Some(unit), Some(hertz), _) => {
            let own = format!("{} Hz by {}", figure(own(unit)), pace.clock);
            (format!("{file} is sampled at {own}, but {whose} {wanted} Hz"), Reading::Resample(hertz))
        }
        // It may only number the samples.
        (None, ..) if (pace.step - 1.0).abs() < 0.05 => return Ok(None),
        (None, Some(_), _) if sampling.rate.is_none() && !is_as_before => (
            format!("{steps}, which is not the {wanted} Hz that {whose} in any usual unit"),
            Reading::TimeUnitOrRate,
        ),
        (None, _, Some(usual)) if is_off(usual, pace.step, pace.doubt) => (
            format!("{steps}, but by {} in other files, so their rates differ", figure(usual)),
            Reading::TimeUnitAndRate,
        ),
        _ => return Ok(rate.step.filter(|_| pace.is_uneven)),
    };
    Err(Error::data(problem).advise(advice))
}

/// The sheet with samples that are `step` apart by its clock.
fn resampled(mut sheet: Sheet, step: Option<f64>, missing: &Missing) -> Sheet {
    let Some((mut pace, step)) = sheet.about.pace.clone().zip(step) else { return sheet };
    if pace.is_uneven {
        // To a lower rate, it goes by way of its own, so that the filter sees every sample.
        let (grid, mut positions) = (if step > pace.step * 1.5 { pace.step } else { step }, Vec::new());
        for rows in sheet.pieces() {
            let times = &sheet.times[rows.clone()];
            let (first, last) = (times[0], times[times.len() - 1]);
            let ticks = 0..=((last - first) / grid + 1e-6) as usize;
            let instants = ticks.map(|tick| (first + tick as f64 * grid).min(last));
            positions.extend(instants.map(|time| match times.partition_point(|&other| other < time) {
                0 => rows.start as f64,
                next => (rows.start + next) as f64 - (times[next] - time) / (times[next] - times[next - 1]),
            }));
        }
        (sheet, pace.step) = (resample::at(&sheet, &positions, Kernel::Linear, missing), grid);
        sheet.note(Note::advising(
            format!("{} has uneven steps, so its samples were put on an even grid", pace.clock),
            Reading::IgnoreClock,
        ));
    }
    let factor = step / pace.step;
    if factor != 1.0 {
        let ticks = |rows: usize| 0..(rows as f64 / factor - 1e-6).ceil() as usize;
        let positions = sheet.pieces().flat_map(|rows| {
            ticks(rows.len())
                .map(move |tick| (rows.start as f64 + tick as f64 * factor).min(rows.end as f64 - 1.0))
        });
        sheet = resample::at(&sheet, &positions.collect::<Vec<_>>(), Kernel::Sinc(factor), missing);
        let rates = pace
            .hertz()
            .map(|own| format!(" from {} Hz to {} Hz", figure(rounded(own)), figure(own / factor)));
        sheet.note(format!("resampled it{}", rates.unwrap_or_default()));
    }
    sheet
}

/// The roundest number that a measured rate is within a five-hundredth of, so that jitter does not change a model.
fn rounded(hertz: f64) -> f64 {
    let to = |places: usize| format!("{hertz:.places$e}").parse().unwrap_or(hertz);
    let is_whole = (hertz - hertz.round()).abs() < hertz * 1e-6;
    if is_whole {
        hertz.round()
    } else {
        (0..3).map(to).find(|round: &f64| (round / hertz - 1.0).abs() < 2e-3).unwrap_or(to(3))
    }
}

//! The sample rate, from the files' clocks.

use super::{Clock, steps};
use crate::data::table::breaks::pieces;
use crate::data::table::sheet::Sheet;
use crate::data::table::{Noted, Table};
use crate::support::error::{Note, Reading};
use crate::support::phrases::figure;
use crate::support::statistics::median;
use crate::{Error, Result};

/// A file whose rate is off by more than this share is refused.
const TOLERANCE: f64 = 0.1;
/// An uneven clock tells no rate from fewer samples than this.
const ENOUGH_SAMPLES: usize = 50;

/// What a clock counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[allow(missing_docs)]
pub enum TimeUnit {
    #[cfg_attr(feature = "cli", value(name = "ns"))]
    Nanoseconds,
    #[cfg_attr(feature = "cli", value(name = "us"))]
    Microseconds,
    #[cfg_attr(feature = "cli", value(name = "ms"))]
    Milliseconds,
    #[cfg_attr(feature = "cli", value(name = "s"))]
    Seconds,
    #[cfg_attr(feature = "cli", value(name = "min"))]
    Minutes,
    #[cfg_attr(feature = "cli", value(name = "h"))]
    Hours,
}

impl TimeUnit {
    const DECIMAL: [Self; 4] = [Self::Seconds, Self::Milliseconds, Self::Microseconds, Self::Nanoseconds];

    fn seconds(self) -> f64 {
        match self {
            Self::Nanoseconds => 1e-9,
            Self::Microseconds => 1e-6,
            Self::Milliseconds => 1e-3,
            Self::Seconds => 1.0,
            Self::Minutes => 60.0,
            Self::Hours => 3600.0,
        }
    }
}

/// How fast a file's samples come.
#[derive(Clone, Debug)]
pub(in crate::data::table) struct Pace {
    /// What messages call the clock.
    clock: String,
    /// From one sample to the next, in the clock's unit.
    step: f64,
    unit: Option<TimeUnit>,
}

impl Pace {
    /// `breaks` are the rows that do not follow the one before them.
    pub(super) fn of(clock: &Clock, breaks: &[usize]) -> Option<Self> {
        let pieces = || pieces(breaks, clock.times.len()).map(|rows| &clock.times[rows]);
        let all = || pieces().flat_map(steps);
        let usual = median(all())?;
        // A few lost samples do not change the rate of an even clock.
        let even = all().filter(|step| (step - usual).abs() < usual / 20.0);
        let (mut samples, mut time) = even.fold((0, 0.0), |(samples, time), step| (samples + 1, time + step));
        if samples * 20 < all().count() * 19 {
            (samples, time) = (0, 0.0);
            for times in pieces() {
                // A coarse clock is right only where it has just ticked.
                let mut ticks = (1..times.len()).filter(|&row| times[row] > times[row - 1]);
                if let (Some(first), Some(last)) = (ticks.next(), ticks.next_back()) {
                    (samples, time) = (samples + last - first, time + times[last] - times[first]);
                }
            }
            (samples >= ENOUGH_SAMPLES).then_some(())?;
        }
        (time > 0.0).then(|| Self {
            clock: clock.name.clone(),
            step: time / samples as f64,
            unit: clock.unit,
        })
    }

    fn hertz_in(&self, unit: TimeUnit) -> f64 {
        1.0 / (self.step * unit.seconds())
    }

    /// Whether it may only number the samples.
    fn counts_samples(&self) -> bool {
        self.unit.is_none() && (self.step - 1.0).abs() < 0.05
    }
}

impl Sheet {
    /// The unit that a clock's numbers show, where its name has none.
    pub(super) fn unit_by_form(&self, column: usize, times: &[f64]) -> Option<TimeUnit> {
        // Unix time, from 2011 to 2039. A free-running counter can pass through these seconds too.
        const UNIX: std::ops::Range<f64> = 1.3e9..2.2e9;
        let first = *times.iter().find(|time| !time.is_nan())?;
        let step = median(steps(times))?;
        let is_unix =
            |unit: &TimeUnit| UNIX.contains(&(first * unit.seconds())) && step * unit.seconds() < 900.0;
        // Edge Impulse writes milliseconds under this name, in files such as `wave.1a2b.csv`.
        let is_edge_impulse = (column, &*self.names[column], first) == (0, "timestamp", 0.0)
            && (self.names.iter().any(|name| name == "accX")
                || self.name.rsplit(['/', '\\']).next().is_some_and(|file| file.matches('.').count() > 1));
        // Nothing but seconds is written with such small fractions, except a spreadsheet's days since 1900.
        let are_fractions = step < 1.0
            && times.iter().any(|time| time.fract() > 0.0)
            && !(40_000.0..50_000.0).contains(&first);
        let by_size = TimeUnit::DECIMAL.into_iter().find(is_unix);
        by_size
            .or(is_edge_impulse.then_some(TimeUnit::Milliseconds))
            .or(are_fractions.then_some(TimeUnit::Seconds))
    }
}

impl Table {
    /// The samples in a second, if the user or a clock tells. It is an error if a file's rate is far from
    /// that of the others, or from `trained`, which is a model's.
    pub fn rate(&self, trained: Option<f64>) -> Result<Noted<Option<f64>>> {
        let given = self.format.sampling.rate;
        if let Some(rate) = given.filter(|rate| !(rate.is_finite() && *rate > 0.0)) {
            return Err(Error::setting("rate", format!("must be above 0, not {rate}")));
        }
        if let Some((given, trained)) = given.zip(trained).filter(|&(given, trained)| is_off(given, trained))
        {
            let (given, trained) = (figure(given), figure(trained));
            return Err(Error::setting("rate", format!("is {given} Hz, but the model takes {trained} Hz")));
        }
        let paced = || self.sheets.iter().filter_map(|sheet| Some((&sheet.name, sheet.pace.as_ref()?)));
        let measured = || paced().filter_map(|(file, pace)| Some((file, pace, pace.hertz_in(pace.unit?))));
        let usual = median(measured().map(|(.., hertz)| hertz));
        let (rate, source) = match (trained, given) {
            (Some(_), _) => (trained, "the model takes".to_owned()),
            (_, Some(_)) => (given, "the rate is given as".to_owned()),
            _ => (
                usual,
                measured()
                    .find(|file| Some(file.2) == usual)
                    .map_or(String::new(), |file| format!("{} has", file.0)),
            ),
        };
        if let Some(((file, pace, hertz), rate)) =
            rate.and_then(|rate| measured().find(|file| is_off(file.2, rate)).zip(Some(rate)))
        {
            return Err(Error::data(format!(
                "{file} is sampled at {} Hz by {}, but {source} {} Hz; record or resample it at that rate",
                figure(hertz),
                pace.clock,
                figure(rate)
            ))
            .advise(Reading::IgnoreClock));
        }

        let unknown = || paced().filter(|(_, pace)| pace.unit.is_none());
        let usual_step = median(unknown().map(|(_, pace)| pace.step)).unwrap_or_default();
        for (file, pace) in unknown().filter(|(_, pace)| !pace.counts_samples()) {
            let steps = format!("{file}: {} steps by {}", pace.clock, figure(pace.step));
            let fits = |rate| TimeUnit::DECIMAL.into_iter().any(|unit| !is_off(pace.hertz_in(unit), rate));
            match rate {
                Some(rate) if given.is_none() && !fits(rate) => {
                    let problem = format!(
                        "{steps}, which is not the {} Hz that {source} in any usual unit",
                        figure(rate)
                    );
                    return Err(Error::data(problem).advise(Reading::TimeUnitOrRate));
                }
                Some(rate) if fits(rate) => {}
                _ if is_off(usual_step, pace.step) => {
                    let problem = format!(
                        "{steps}, but by {} in other files, so their rates differ",
                        figure(usual_step)
                    );
                    return Err(Error::data(problem).advise(Reading::IgnoreClock));
                }
                _ => {}
            }
        }
        let ask = unknown().next().filter(|_| rate.is_none()).map(|(_, pace)| {
            let text =
                format!("The sample rate is not known, since nothing tells the unit of {}.", pace.clock);
            Note::advising(text, Reading::TimeUnitOrRate)
        });
        Ok(Noted { value: trained.or(given).or(usual.map(rounded)), notes: ask.into_iter().collect() })
    }
}

fn is_off(rate: f64, wanted: f64) -> bool {
    (rate / wanted - 1.0).abs() > TOLERANCE + 1e-9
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

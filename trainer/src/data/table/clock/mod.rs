//! A recording's clock: which column it is, where it jumps, and how fast the samples come.

mod name;
mod rate;
mod stamps;

pub(super) use name::Name;
pub(super) use rate::Pace;
pub use rate::TimeUnit;
pub(super) use stamps::seconds;

use super::breaks::pieces;
use super::missing::Missing;
use super::sheet::Sheet;
use super::words::is_date;
use super::{Format, Table, TimeColumn, number};
use crate::support::error::{Note, Reading};
use crate::support::phrases::{counted, quoted};
use crate::support::statistics::median;
use crate::{Error, Result};

/// A step of more than this many usual ones ends a recording.
const GAP_STEPS: f64 = 10.0;
/// A clock that goes back by no more than this many only stamped two samples out of order.
const JITTER_STEPS: f64 = 3.0;
/// Fewer values than this may rise steadily by chance.
const STEADY_ROWS: usize = 8;
/// Where counters of 16, 24 and 32 bits start again, with no break in time.
const WRAPS: [f64; 3] = [65_536.0, 16_777_216.0, 4_294_967_296.0];

/// A serial monitor gets lines in batches, and stamps them up to about this late.
const MONITOR_SECONDS: f64 = 0.02;

/// When each of a file's samples was taken.
struct Clock {
    /// What messages call it.
    name: String,
    /// NaN where a row does not say.
    times: Vec<f64>,
    unit: Option<TimeUnit>,
    /// Its usual step is taken to be at least this.
    least_step: f64,
}

/// The changes from each value to the next that is present.
fn steps<T: Copy + Into<f64>>(values: &[T]) -> impl Iterator<Item = f64> {
    let present = || values.iter().map(|&value| value.into()).filter(|value: &f64| !value.is_nan());
    present().zip(present().skip(1)).map(|(before, after)| after - before)
}

/// Whether values go up by about the same from row to row, but for some gaps and restarts.
pub(super) fn rises_steadily<T: Copy + Into<f64>>(values: &[T]) -> bool {
    // Counting stops early, since nearly every column is a sensor's.
    if values.len() < STEADY_ROWS
        || steps(values).filter(|&step| step <= 0.0).nth(values.len() / 10).is_some()
    {
        return false;
    }
    let Some(usual) = median(steps(values)).filter(|&usual| usual > 0.0) else { return false };
    steps(values).filter(|step| (step - usual).abs() <= usual / 2.0).count() * 10 >= values.len() * 7
}

impl Sheet {
    /// Ends a recording wherever the clock jumps, and measures the pace between those places.
    /// `stamps` has the seconds that stood before each line.
    pub fn follow_clock(&mut self, stamps: Option<&[f64]>, format: &Format) -> Result<()> {
        let Some(mut clock) = self.clock(stamps, format)? else { return Ok(()) };
        let mut jumps = clock.jumps();
        jumps.retain(|row| self.breaks.binary_search(row).is_err());
        if let Some(&first) = jumps.first() {
            let (gaps, line) = (counted(jumps.len(), "gap"), self.lines[first]);
            let text = format!("{} has {gaps} from line {line} on, and each ends a recording", clock.name);
            self.notes.push(Note::advising(text, Reading::IgnoreClock));
        }
        self.has_gaps = !jumps.is_empty();
        self.breaks.extend(jumps);
        self.breaks.sort_unstable();
        self.pace = Pace::of(&clock, &self.breaks);
        Ok(())
    }

    fn clock(&self, stamps: Option<&[f64]>, format: &Format) -> Result<Option<Clock>> {
        match &format.sampling.time {
            TimeColumn::Ignored => Ok(None),
            TimeColumn::Named(name) => match self.read_clock(self.find(name)?, format) {
                None => {
                    Err(Error::data(format!("{}, column {}: these are no times", self.name, quoted(name))))
                }
                clock => Ok(clock),
            },
            TimeColumn::Found => {
                let clocks = (0..self.columns.len()).filter_map(|column| self.likely_clock(column, format));
                let clocks = clocks.chain(stamps.map(|stamps| {
                    Clock {
                        name: "the time before each line".to_owned(),
                        times: self
                            .lines
                            .iter()
                            .map(|&line| stamps.get(line as usize - 1).copied().unwrap_or(f64::NAN))
                            .collect(),
                        unit: Some(TimeUnit::Seconds),
                        least_step: MONITOR_SECONDS,
                    }
                }));
                // The finest one, and of those the first whose unit is known.
                let rank = |clock: &Clock| {
                    let rises = steps(&clock.times).filter(|&step| step > 0.0).count();
                    ((rises * 10 / clock.times.len()).min(8), rises > 0 && clock.unit.is_some(), rises)
                };
                Ok(clocks.rev().max_by_key(rank))
            }
        }
    }

    fn likely_clock(&self, column: usize, format: &Format) -> Option<Clock> {
        const LOOKED_AT: usize = 32;
        let head = || self.columns[column].iter().filter(|cell| !cell.is_empty()).take(LOOKED_AT);
        let read = || self.read_clock(column, format);
        if head().next().is_some_and(|cell| !number::is_number(cell) && is_date(cell)) {
            return read();
        }
        if let Some(name) = Name::of(&self.names[column]) {
            return read().filter(|clock| name.fits(&clock.times));
        }
        // With no header, only its values can tell.
        let head: Vec<f64> = head().filter_map(|cell| number::parse(cell, self.marks[column])).collect();
        let may_be =
            !self.has_header && self.unnamed[column] && head.len() == LOOKED_AT && rises_steadily(&head);
        may_be.then(read).flatten().filter(|clock| rises_steadily(&clock.times))
    }

    fn read_clock(&self, column: usize, format: &Format) -> Option<Clock> {
        let (cells, name) = (&self.columns[column], format!("the clock {}", quoted(&self.names[column])));
        let missing = Missing::new(format);
        let number = |cell| {
            number::parse(cell, self.marks[column])
                .filter(|&time: &f64| time.is_finite() && !missing.is_sentinel(time))
        };
        let times: Vec<_> = cells.iter().map(|cell| number(cell).unwrap_or(f64::NAN)).collect();
        if times.iter().filter(|time| !time.is_nan()).count() * 2 <= times.len() {
            return Some(Clock {
                name,
                times: stamps::seconds(cells.iter())?,
                unit: Some(TimeUnit::Seconds),
                least_step: 0.0,
            });
        }
        let unit = format
            .sampling
            .time_unit
            .or(Name::of(&self.names[column]).and_then(|name| name.unit))
            .or_else(|| self.unit_by_form(column, &times));
        Some(Clock { name, times, unit, least_step: 0.0 })
    }
}

impl Table {
    /// Refuses files whose clocks jump so often that no window fits between.
    pub(crate) fn check_gaps(&self) -> Result<()> {
        let longest =
            |sheet: &Sheet| pieces(&sheet.breaks, sheet.rows()).map(|rows| rows.len()).max().unwrap_or(0);
        let Some(window) = self.format.sampling.window else { return Ok(()) };
        let longest = self.sheets.iter().map(longest).max().unwrap_or(0);
        match self.sheets.iter().find(|sheet| sheet.has_gaps && sheet.rows() >= window) {
            Some(sheet) if longest < window => Err(Error::data(format!(
                "{}: gaps in the clock end each recording within {}, and the window has {window}",
                sheet.name,
                counted(longest, "sample")
            ))
            .advise(Reading::IgnoreClock)),
            _ => Ok(()),
        }
    }
}

impl Clock {
    /// The rows at which it has jumped ahead or started again. A counter that only wrapped is made to go on.
    fn jumps(&mut self) -> Vec<usize> {
        // A coarse clock repeats its values, so its usual step is its tick.
        let Some(usual) = median(steps(&self.times).filter(|&step| step > 0.0)) else { return Vec::new() };
        let usual = usual.max(self.least_step);
        let (mut jumps, mut wrapped) = (Vec::new(), 0.0);
        let (mut start, mut previous) = (f64::NAN, None::<(usize, f64)>);
        for (row, time) in self.times.iter_mut().enumerate().filter(|(_, time)| !time.is_nan()) {
            let Some((row_before, before)) = previous.replace((row, *time)) else {
                start = *time;
                continue;
            };
            // Rows with no time took their steps too. The margin is for rounding.
            let longest = (GAP_STEPS + (row - row_before - 1) as f64 + 1e-3) * usual;
            let step = *time - before;
            if let Some(wrap) = WRAPS
                .iter()
                .find(|&&wrap| before < wrap && step < 0.0 && step + wrap <= longest && longest < wrap / 2.0)
            {
                (wrapped, start) = (wrapped + wrap, f64::NAN);
            } else if step > longest || step < -JITTER_STEPS * usual || (step < 0.0 && *time <= start) {
                jumps.push(row);
                start = *time;
            }
            *time += wrapped;
        }
        jumps
    }
}

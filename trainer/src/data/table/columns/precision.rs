//! Readings whose offset is so large that `f32` loses the changes in them.

use super::Column;
use crate::Result;
use crate::support::error::{Note, Reading};
use crate::support::phrases::{figure, quoted};

/// Readings that span this many steps of an `f32` have kept their detail.
const ENOUGH_STEPS: f64 = 256.0;
/// Those that span fewer than this have lost their signal.
const FEW_STEPS: f64 = 32.0;
/// An `f32` keeps apart any two numbers of so many digits.
const SAFE_DIGITS: usize = 6;

/// A column that rounding makes much coarser.
pub(super) struct Loss {
    /// The column's values before that.
    pub exact: Vec<f64>,
    /// Where most of them lie.
    least: f64,
    span: f64,
    /// What an `f32` can tell apart there.
    step: f64,
}

impl Loss {
    /// `rounded` are the column's values.
    pub fn of(column: &Column, rounded: &[f32]) -> Result<Option<Self>> {
        const LOOKED_AT: usize = 64;
        let spread = rounded.iter().step_by(rounded.len().div_ceil(LOOKED_AT).max(1));
        let Some((least, most)) = bulk(spread.map(|&value| value.into())) else { return Ok(None) };
        let size = least.abs().max(most.abs()) as f32;
        let step = f64::from(size.next_up() - size);
        if size == 0.0
            || most - least >= ENOUGH_STEPS * step
            || column.first().written().is_some() && column.cells().all(|cell| cell.text.len() <= SAFE_DIGITS)
        {
            return Ok(None);
        }
        let exact: Vec<f64> = column.numbers()?;
        let Some((least, most)) = bulk(exact.iter().copied()) else { return Ok(None) };
        let distinct = |values: &mut dyn Iterator<Item = f64>| {
            let mut values: Vec<_> = values.filter(|value| !value.is_nan()).collect();
            values.sort_unstable_by(f64::total_cmp);
            // Arithmetic in `f64` leaves a constant with differences in its last digits.
            values.dedup_by(|next, last| *next - *last <= last.abs() * 1e-14);
            values.len()
        };
        let merges = distinct(&mut rounded.iter().map(|&value| value.into())) * 3
            <= distinct(&mut exact.iter().copied()) * 2;
        let span = most - least;
        Ok((merges && span > 0.0 && span < ENOUGH_STEPS * step).then_some(Self { exact, least, span, step }))
    }

    /// Names the offset to subtract. It is an error if the signal is gone and `may_refuse` is set.
    pub fn report(&self, column: &Column, may_refuse: bool) -> Result<Note> {
        let places = -libm::log10(self.span).ceil() as i32;
        let unit = libm::pow(10.0, f64::from(-places));
        let offset = format!("{:.*}", places.max(0) as usize, (self.least / unit).trunc() * unit);
        let problem = format!(
            "the values differ by about {}, and a 32-bit float holds numbers this large only in steps of {}; \
             subtract the offset {offset} first, in the file and on the device",
            figure(self.span),
            figure(self.step)
        );
        if may_refuse && self.span < FEW_STEPS * self.step {
            return Err(column.error(&problem).advise(Reading::DropIfNoSensor));
        }
        Ok(format!("Column {}: {problem}.", quoted(column.name())).into())
    }
}

/// The range of the finite values, less a twentieth at each end, where dropouts lie.
fn bulk(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    let mut sorted: Vec<_> = values.filter(|value| value.is_finite()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let end = sorted.len() / 20;
    Some((*sorted.get(end)?, sorted[sorted.len() - 1 - end]))
}

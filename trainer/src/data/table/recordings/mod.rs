//! From each file's rows to recordings at one rate. `docs/recordings.md` and `docs/time.md` give the rules.

mod clock;
mod housekeeping;
mod join;
mod pace;
mod rate;
mod resample;
mod stamps;
pub mod takes;
mod tracks;
mod unfold;

use rayon::prelude::*;

use super::files::intervals;
use super::sheet::{Missing, Sheet};
use super::{Format, Noted, Sampling, in_order};
use crate::Result;
pub use rate::{Rate, is_off};

/// One sheet for each take, and the rate that all of them have.
pub fn assemble(
    takes: Vec<Vec<Sheet>>,
    sampling: &Sampling,
    format: &Format,
) -> Result<(Vec<Sheet>, Noted<Rate>)> {
    rate::check(sampling)?;
    let missing = &Missing::new(format);
    let channels = unfold::channels_in_buffers(takes.iter().flatten(), sampling, format);
    let recordings = |sheet: Sheet| {
        let sheet = match unfold::rows(sheet, channels, sampling, format)? {
            sheet if sheet.about.each_row.is_some() => sheet,
            sheet => takes::split(sheet, sampling.takes.or(format.remembered.takes)),
        };
        let tracks = tracks::split(sheet.named(format)?, sampling, format)?.into_iter();
        let tracks =
            tracks.map(|track| Ok(housekeeping::mark(clock::follow(track, sampling, format)?, missing)));
        join::join(tracks.collect::<Result<_>>()?, sampling, missing)
    };
    let mut takes = in_order(
        takes.into_par_iter().map(|take| take.into_iter().map(recordings).collect::<Result<Vec<_>>>()),
    )?;
    let mut sheets: Vec<_> = takes.iter_mut().flatten().collect();
    let note = (!sampling.intervals.is_empty())
        .then(|| intervals::apply(&mut sheets, sampling, format))
        .transpose()?;
    let sheets = in_order(takes.into_par_iter().map(|take| join::join(take, sampling, missing)))?;
    let (sheets, mut rate) = rate::unify(sheets, sampling, &format.remembered, missing)?;
    rate.notes.extend(note.flatten());
    Ok((sheets, rate))
}

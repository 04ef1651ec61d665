//! The features of windows, by the device's own code.

use rayon::prelude::*;
use spinney_runtime::format::Sections;

use super::Windows;
use super::variations::{Variation, axes};
use crate::model::window::Window;
use crate::{Dataset, Result};

/// The windows that one stream measures in turn.
const WINDOWS_A_STREAM: usize = 64;

impl Windows {
    /// The given windows, with the features that `window` measures.
    pub(crate) fn dataset(&self, window: &Window, rows: &[usize]) -> Result<Dataset> {
        self.measure(window, &rows.iter().map(|&row| self.as_recorded(row)).collect::<Vec<_>>(), |_, _| ())
    }

    /// The same, after `spoil` has changed one channel of each. It is told the window's place among them.
    pub(crate) fn spoilt_dataset(
        &self,
        window: &Window,
        rows: &[usize],
        channel: usize,
        spoil: impl Fn(usize, &mut [f32]) + Sync,
    ) -> Result<Dataset> {
        let change = |place: usize, samples: &mut [f32]| {
            let mut values: Vec<_> =
                samples[channel..].iter().copied().step_by(window.channels.len()).collect();
            spoil(place, &mut values);
            samples[channel..]
                .iter_mut()
                .step_by(window.channels.len())
                .zip(values)
                .for_each(|(own, value)| *own = value);
        };
        self.measure(window, &rows.iter().map(|&row| self.as_recorded(row)).collect::<Vec<_>>(), change)
    }

    /// The given windows, and then copies of them that are varied a little.
    pub(crate) fn varied_dataset(
        &self,
        window: &Window,
        rows: &[usize],
        seed: u64,
        effort: f64,
    ) -> Result<Dataset> {
        let all =
            rows.iter().map(|&row| self.as_recorded(row)).chain(self.copies(window, rows, seed, effort));
        self.measure(window, &all.collect::<Vec<_>>(), |_, _| ())
    }

    fn measure(
        &self,
        window: &Window,
        variations: &[Variation],
        change: impl Fn(usize, &mut [f32]) + Sync,
    ) -> Result<Dataset> {
        let (scales, axes, width) =
            (crate::export::blob::scale_section(window)?, axes(window), window.measures.len());
        let mut rows = vec![0; variations.len() * width];
        window.with_plan(1, |plan| {
            let measure = |(chunk, (variations, rows)): (usize, (&[Variation], &mut [i16]))| {
                let (mut storage, mut samples) =
                    (vec![0; plan.storage()], vec![0.0; usize::from(window.length) * window.channels.len()]);
                let mut stream = spinney_runtime::window::Window::new(plan, Sections(&scales), &mut storage)?;
                for (place, (variation, row)) in variations.iter().zip(rows.chunks_mut(width)).enumerate() {
                    variation.write(&self.signals.channels, &axes, &mut samples);
                    change(chunk * WINDOWS_A_STREAM + place, &mut samples);
                    stream.reset();
                    stream.push_block(&mut &samples[..])?;
                    row.copy_from_slice(stream.measure());
                }
                Result::Ok(())
            };
            variations
                .par_chunks(WINDOWS_A_STREAM)
                .zip(rows.par_chunks_mut(WINDOWS_A_STREAM * width))
                .enumerate()
                .try_for_each(measure)
        })?;
        let columns =
            (0..width).map(|feature| rows.chunks(width).map(|row| row[feature].into()).collect()).collect();
        let answers = |row: fn(&Variation) -> usize| {
            self.answers.subset(&variations.iter().map(row).collect::<Vec<_>>())
        };
        Ok(Dataset {
            features: window.features(),
            columns,
            target: answers(|one| one.labelled_as).target,
            ..answers(|one| one.row)
        })
    }
}

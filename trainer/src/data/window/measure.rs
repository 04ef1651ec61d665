//! The features of windows, as they were recorded and as they might have been.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use spinney_runtime::format::Sections;

use super::Windows;
use crate::data::Target;
use crate::model::window::Window;
use crate::support::random::{self, Random};
use crate::{Dataset, Result};

/// Varied copies are added until there are about this many windows, but no more than so many of each.
const ENOUGH_WINDOWS: usize = 12_000;
const MOST_COPIES: usize = 24;
/// A copy is stronger or fainter by up to this share. Larger changes did no better on new wearers.
const MOST_GAIN: f32 = 0.1;
/// It is turned about each axis by up to twice the angle of this tangent, which is 11 degrees.
const MOST_TURN: f32 = 0.1;

/// One window to measure.
struct Variation {
    /// The window that it takes its weight and group from, and the one that it takes its target from.
    row: usize,
    labelled_as: usize,
    /// The first rows and the lengths of the stretches that it is made of.
    pieces: [(usize, usize); 2],
    gain: f32,
    /// How the three-axis sensors are turned.
    rotation: Option<[[f32; 3]; 3]>,
}

impl Windows {
    /// The given windows, with the features that `window` measures.
    pub(crate) fn dataset(&self, window: &Window, rows: &[usize]) -> Result<Dataset> {
        self.measure(window, &rows.iter().map(|&row| self.as_recorded(row)).collect::<Vec<_>>())
    }

    /// The given windows, which are in order, and then copies of them that are shifted, scaled and turned a little.
    pub(crate) fn varied_dataset(&self, window: &Window, rows: &[usize], seed: u64) -> Result<Dataset> {
        let mut variations: Vec<_> = rows.iter().map(|&row| self.as_recorded(row)).collect();
        let (mut random, target) = (random::stream(seed, "variations", 0), &self.answers.target);
        let is_background = |row: usize| {
            window
                .events
                .as_ref()
                .is_some_and(|events| events.background.contains(&(target.class(row) as u16)))
        };
        let background: Vec<_> = rows.iter().copied().filter(|&row| is_background(row)).collect();
        let has_axes = !axes(window).is_empty();
        for _ in 0..(ENOUGH_WINDOWS / rows.len()).min(MOST_COPIES) {
            for (place, &row) in rows.iter().enumerate() {
                let mut variation = match background.choose(&mut random) {
                    Some(&filler) => self.beside(row, filler, &mut random),
                    None => self.shifted(row, rows.get(place + 1).copied(), &mut random),
                };
                // A value is often the very size that these would change.
                if let Target::Classes { .. } = target {
                    variation.gain = 1.0 + MOST_GAIN * random.random_range(-1.0..1.0);
                    variation.rotation = has_axes.then(|| small_rotation(&mut random));
                } else if variation.pieces[0].0 == self.starts[row] {
                    continue;
                }
                variations.push(variation);
            }
        }
        self.measure(window, &variations)
    }

    fn as_recorded(&self, row: usize) -> Variation {
        Variation {
            row,
            labelled_as: row,
            pieces: [(self.starts[row], self.window.length.into()), (0, 0)],
            gain: 1.0,
            rotation: None,
        }
    }

    /// A window anywhere between this one and the next, if those overlap and have one target.
    fn shifted(&self, row: usize, next: Option<usize>, random: &mut Random) -> Variation {
        let (mut variation, target) = (self.as_recorded(row), &self.answers.target);
        let step = next
            .filter(|&next| target.number(next) == target.number(row))
            .map(|next| self.starts[next] - self.starts[row]);
        if let Some(step) = step.filter(|&step| step < self.window.length.into()) {
            variation.pieces[0].0 += random.random_range(0..step as u32) as usize;
        }
        variation
    }

    /// A window of a stream in which a clip comes before or after one of background. It is the clip's class while the
    /// clip is within a quarter of its place, and background from a half on. Between those, either answer will do.
    fn beside(&self, row: usize, filler: usize, random: &mut Random) -> Variation {
        let (length, is_near) = (usize::from(self.window.length), random.random::<bool>());
        let shift = random.random_range(if is_near {
            0..length as u32 / 4 + 1
        } else {
            length as u32 / 2..length as u32
        }) as usize;
        let (own, other) = (self.starts[row], self.starts[filler]);
        let pieces = if random.random() {
            [(own + shift, length - shift), (other, shift)]
        } else {
            [(other + length - shift, shift), (own, length - shift)]
        };
        Variation { labelled_as: if is_near { row } else { filler }, pieces, ..self.as_recorded(row) }
    }

    fn measure(&self, window: &Window, variations: &[Variation]) -> Result<Dataset> {
        let (scales, axes) = (crate::export::blob::scale_section(window)?, axes(window));
        let rows = window.with_plan(1, |plan| {
            let features = |variation: &Variation| {
                let mut storage = vec![0; plan.storage()];
                let mut ring = spinney_runtime::window::Window::new(plan, Sections(&scales), &mut storage)?;
                let mut sample = vec![0.0; window.channels.len()];
                let rows = variation.pieces.iter().flat_map(|&(first, count)| first..first + count);
                // The gain is about the first window's level, so that an offset stays as it is.
                let level = |channel: &Vec<f32>| {
                    rows.clone().map(|row| channel[row]).sum::<f32>() / f32::from(window.length)
                };
                let levels: Vec<_> = self.signals.channels.iter().map(level).collect();
                for row in rows {
                    for ((value, channel), level) in
                        sample.iter_mut().zip(&self.signals.channels).zip(&levels)
                    {
                        *value = if variation.gain == 1.0 {
                            channel[row]
                        } else {
                            level + variation.gain * (channel[row] - level)
                        };
                    }
                    for (rotation, axes) in variation
                        .rotation
                        .iter()
                        .flat_map(|rotation| axes.iter().map(move |axes| (rotation, axes)))
                    {
                        let vector = axes.map(|axis| sample[axis]);
                        axes.iter().zip(rotation).for_each(|(&axis, row)| {
                            sample[axis] = row.iter().zip(vector).map(|(a, b)| a * b).sum()
                        });
                    }
                    ring.push(&sample)?;
                }
                Ok(ring.measure().to_vec())
            };
            variations.par_iter().map(features).collect::<Result<Vec<_>>>()
        })?;
        let columns = (0..window.measures.len())
            .map(|feature| rows.iter().map(|row| row[feature].into()).collect())
            .collect();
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

/// The channels of each sensor whose names differ only in an x, a y and a z.
fn axes(window: &Window) -> Vec<[usize; 3]> {
    let names: Vec<_> = window.channels.iter().map(|channel| channel.name.to_lowercase()).collect();
    let sensor = |name: &String| {
        name.match_indices('x').find_map(|(at, _)| {
            let [x, y, z] = ["x", "y", "z"].map(|axis| {
                names.iter().position(|other| *other == [&name[..at], axis, &name[at + 1..]].concat())
            });
            Some([x?, y?, z?])
        })
    };
    // Turning would carry a level far out of the range that an offset was chosen for.
    let has_no_offset = |axes: &[usize; 3]| axes.iter().all(|&axis| window.channels[axis].offset == 0);
    names.iter().filter_map(sensor).filter(has_no_offset).collect()
}

/// A turn about a random axis, as when a sensor is strapped on again.
fn small_rotation(random: &mut Random) -> [[f32; 3]; 3] {
    // Cayley's form, in which each number is the tangent of half of an angle.
    let [a, b, c] = [(); 3].map(|()| MOST_TURN * random.random_range(-1.0..1.0));
    let rows = [
        [1.0 + a * a - b * b - c * c, 2.0 * (a * b - c), 2.0 * (a * c + b)],
        [2.0 * (a * b + c), 1.0 - a * a + b * b - c * c, 2.0 * (b * c - a)],
        [2.0 * (a * c - b), 2.0 * (b * c + a), 1.0 - a * a - b * b + c * c],
    ];
    rows.map(|row| row.map(|entry| entry / (1.0 + a * a + b * b + c * c)))
}

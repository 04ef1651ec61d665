//! Windows as they might have been recorded: a little later, faster, stronger or turned. A model that learns from those too
//! carries over to new wearers and machines.

use std::ops::Range;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Windows;
use crate::model::window::Window;
use crate::support::random::{self, Random};

/// Varied copies are added until there are about this many windows, but no more than so many of each.
const ENOUGH_WINDOWS: f64 = 12_000.0;
const MOST_COPIES: f64 = 24.0;
/// A copy is stronger or fainter by up to this share. Larger changes did no better on new wearers.
const MOST_GAIN: f32 = 0.1;
/// It is turned about each axis by up to twice the angle of this tangent, which is 19 degrees.
const MOST_TURN: f32 = 0.17;
/// Frames of motion keep the shape of a signal, so their copies are also faster or slower by up to this share, and out of
/// place by up to this share of the window.
const MOST_STRETCH: f32 = 0.15;
const MOST_SLIP: f32 = 0.07;

/// One window to measure.
pub(super) struct Variation {
    /// The window that it takes its weight and group from, and the one that it takes its target from.
    pub row: usize,
    pub labelled_as: usize,
    /// The rows that it is made of, one piece after the other.
    pieces: [Range<usize>; 2],
    /// Where in those it starts.
    offset: f32,
    /// The recorded samples that pass in one of its own.
    pace: f32,
    gain: f32,
    /// How the three-axis sensors are turned.
    rotation: Option<[[f32; 3]; 3]>,
}

impl Windows {
    pub(super) fn as_recorded(&self, row: usize) -> Variation {
        let own = self.starts[row]..self.starts[row] + usize::from(self.window.length);
        Variation {
            row,
            labelled_as: row,
            pieces: [own, 0..0],
            offset: 0.0,
            pace: 1.0,
            gain: 1.0,
            rotation: None,
        }
    }

    /// Varied copies of the given windows. There are fewer at less than full `effort`.
    pub(super) fn copies(&self, window: &Window, rows: &[usize], seed: u64, effort: f64) -> Vec<Variation> {
        let (mut random, target) = (random::stream(seed, "variations", 0), &self.answers.target);
        let background: Vec<_> =
            rows.iter().copied().filter(|&row| window.is_background(target.class(row))).collect();
        let (has_axes, runs, mut copies) = (!axes(window).is_empty(), self.runs(), Vec::new());
        for _ in 0..((ENOUGH_WINDOWS / rows.len() as f64).min(MOST_COPIES) * effort.sqrt().min(1.0)) as usize
        {
            for &row in rows {
                let mut copy = match background.choose(&mut random) {
                    Some(&filler) => self.beside(row, filler, &mut random),
                    None => self.shifted(row, runs[row].clone(), &mut random),
                };
                let mut up_to = |most: f32| most * random.random_range(-1.0..1.0);
                if window.has_motion() {
                    copy.offset += up_to(MOST_SLIP * f32::from(window.length)).round();
                }
                // A value is often the very size or rate that these would change.
                if target.labels().is_some() {
                    copy.pace += if window.has_motion() { up_to(MOST_STRETCH) } else { 0.0 };
                    copy.gain += up_to(MOST_GAIN);
                    copy.rotation = has_axes.then(|| rotation([(); 3].map(|()| up_to(MOST_TURN))));
                } else if copy.offset == (self.starts[row] - copy.pieces[0].start) as f32 {
                    continue;
                }
                copies.push(copy);
            }
        }
        copies
    }

    /// For each window, the rows of the run of windows that overlap each other and have its target and its group.
    fn runs(&self) -> Vec<Range<usize>> {
        let (length, answers, rows) = (usize::from(self.window.length), &self.answers, 0..self.starts.len());
        let kind =
            |row: usize| (answers.target.number(row), answers.groups.as_ref().map(|groups| groups[row]));
        let goes_on = |&row: &usize, &next: &usize| {
            self.starts[next] < self.starts[row] + length && kind(row) == kind(next)
        };
        let of_run =
            |run: &[usize]| vec![self.starts[run[0]]..self.starts[run[run.len() - 1]] + length; run.len()];
        rows.collect::<Vec<_>>().chunk_by(goes_on).flat_map(of_run).collect()
    }

    /// A window of the run, up to half of a hop from this one.
    fn shifted(&self, row: usize, run: Range<usize>, random: &mut Random) -> Variation {
        let (own, reach) = (self.starts[row] - run.start, usize::from(self.window.hop / 2));
        let last = (run.len() - usize::from(self.window.length)).min(own + reach);
        let offset = random.random_range(own.saturating_sub(reach) as u32..=last as u32) as usize;
        // A piece that is little longer than the window keeps every place exact in an `f32`.
        let (length, margin) = (usize::from(self.window.length), offset.min(self.window.length.into()));
        let start = run.start + offset - margin;
        Variation {
            pieces: [start..run.end.min(start + margin + 2 * length), 0..0],
            offset: margin as f32,
            ..self.as_recorded(row)
        }
    }

    /// A window of a stream in which a clip comes before or after one of background. It is the clip's class while the
    /// clip is within a quarter of its place, and background from a half on. Between those, either answer will do.
    fn beside(&self, row: usize, filler: usize, random: &mut Random) -> Variation {
        let (length, is_near) = (u32::from(self.window.length), random.random::<bool>());
        let shift = random.random_range(if is_near { 0..length / 4 + 1 } else { length / 2..length });
        let [[own, _], [other, _]] = [row, filler].map(|row| self.as_recorded(row).pieces);
        let (pieces, offset) =
            if random.random() { ([own, other], shift) } else { ([other, own], length - shift) };
        Variation {
            labelled_as: if is_near { row } else { filler },
            pieces,
            offset: offset as f32,
            ..self.as_recorded(row)
        }
    }
}

impl Variation {
    /// Writes its samples, one after another, from the recorded `channels`. `axes` are those of the three-axis sensors.
    pub fn write(&self, channels: &[Vec<f32>], axes: &[[usize; 3]], samples: &mut [f32]) {
        let (length, [first, second]) = (samples.len() / channels.len(), &self.pieces);
        let (middle, last) = ((length - 1) as f32 / 2.0, (first.len() + second.len() - 1) as f32);
        let row = |place: usize| {
            if place < first.len() { first.start + place } else { second.start + place - first.len() }
        };
        for (time, sample) in samples.chunks_mut(channels.len()).enumerate() {
            // Beyond its pieces, it runs back through them. The nearest sample keeps the roughness that a mean of two would lose.
            let place = (self.offset + middle + self.pace * (time as f32 - middle)).abs();
            let row = row((last - (last - place).abs() + 0.5) as usize);
            sample.iter_mut().zip(channels).for_each(|(value, channel)| *value = channel[row]);
        }
        for channel in (0..channels.len()).filter(|_| self.gain != 1.0) {
            // The gain is about the window's level, so that an offset stays as it is.
            let level = samples[channel..].iter().step_by(channels.len()).sum::<f32>() / length as f32;
            samples[channel..]
                .iter_mut()
                .step_by(channels.len())
                .for_each(|value| *value = level + self.gain * (*value - level));
        }
        for (rotation, axes) in
            self.rotation.iter().flat_map(|rotation| axes.iter().map(move |axes| (rotation, axes)))
        {
            for sample in samples.chunks_mut(channels.len()) {
                let [x, y, z] = axes.map(|axis| sample[axis]);
                axes.iter().zip(rotation).for_each(|(&axis, [a, b, c])| sample[axis] = a * x + b * y + c * z);
            }
        }
    }
}

/// The channels of each sensor whose names differ only in an x, a y and a z.
pub(super) fn axes(window: &Window) -> Vec<[usize; 3]> {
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

/// A turn, as when a sensor is strapped on again. It is in Cayley's form, where each number is the tangent of half of an angle.
fn rotation([a, b, c]: [f32; 3]) -> [[f32; 3]; 3] {
    let rows = [
        [1.0 + a * a - b * b - c * c, 2.0 * (a * b - c), 2.0 * (a * c + b)],
        [2.0 * (a * b + c), 1.0 - a * a + b * b - c * c, 2.0 * (b * c - a)],
        [2.0 * (a * c - b), 2.0 * (b * c + a), 1.0 - a * a - b * b + c * c],
    ];
    rows.map(|row| row.map(|entry| entry / (1.0 + a * a + b * b + c * c)))
}

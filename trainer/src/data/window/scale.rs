//! Picks how a channel's values become 16-bit counts, so that what tells its windows apart survives.
//! `docs/windows.md` gives the rules.

use std::ops::Range;

use spinney_runtime::window::EXPONENTS;

use crate::data::Target;
use crate::model::window::Channel;
use crate::support::error::Reading;
use crate::support::phrases::{figure, quoted};
use crate::support::statistics::{median, moments, quantile};
use crate::{Error, Result};

/// The furthest value is scaled to at most this, so that twice as far still fits.
const PEAK_COUNT: f64 = 16383.0;
/// Values this many times beyond all but a thousandth are rare peaks. They saturate unless their size matters.
const RARE: f64 = 16.0;
/// The counts that the detail of a quiet window should span. More would only cost room for a level to drift in.
const DETAIL_COUNTS: f64 = 4.0;
/// An offset takes a newer format, so it has to make the scale this many times finer.
const LEAST_GAIN: f64 = 4.0;
/// A window whose deviation is under this many counts looks flat to a device.
const FLAT_COUNTS: f64 = 0.5;
/// A detector keeps peaks that are in this many windows, if they differ in size and leave the detail so many counts.
const RECURRING: (usize, f64) = (8, 2.0);
/// The F statistic from which a figure clearly goes with the target.
const CLEAR_EVIDENCE: f64 = 16.0;
/// A target of values is cut into this many classes, to see whether a figure goes with it.
const VALUE_CLASSES: usize = 4;
/// The mean step of white noise is 1.13 deviations. A signal with less than this is a wave.
const WAVE_ROUGHNESS: f64 = 0.8;

/// The stretches of the recordings that a scale is judged on.
pub(super) struct Stretches {
    /// The rows of each, which are a window long and do not overlap.
    pub spans: Vec<Range<usize>>,
    /// The target of each. A detector has none.
    pub target: Option<Target>,
}

/// The channel for these values. Whole numbers that fit 16 bits are counts already.
pub(super) fn pick(name: &str, values: &[f32], stretches: &Stretches, may_offset: bool) -> Result<Channel> {
    let signal = Signal::new(values, stretches);
    let held = signal.held_around(0.0);
    if held.iter().all(|&value| f32::from(value as i16) == value) {
        return Ok(Channel::new(name, 1.0));
    }
    let peak = held.iter().fold(0.0, |peak, value| value.abs().max(peak));
    let mut channel = Channel { picked: true, ..Channel::new(name, finest_scale(peak.into())) };
    let centred = (channel.scale < signal.wanted_scale).then(|| signal.centred(name, held));
    let centred = centred.filter(|centred| centred.scale >= LEAST_GAIN * channel.scale);
    let remedy = match centred {
        Some(centred) if may_offset => {
            channel = centred;
            ""
        }
        Some(_) => " without an offset, which takes format 3",
        None => "",
    };
    let Some(lost) = signal.lost_at(channel.scale) else { return Ok(channel) };
    let (least, most) = extremes(&signal.held_around(0.0));
    Err(Error::data(format!(
        "channel {} runs from {} to {}, and 16 bits cannot also hold its changes of about {}{remedy}",
        quoted(name),
        figure(least),
        figure(most),
        figure(lost)
    ))
    .advise(Reading::NarrowChannel))
}

/// The largest power of two that keeps this distance within [`PEAK_COUNT`].
fn finest_scale(distance: f64) -> f64 {
    let scales = EXPONENTS.rev().map(|exponent| libm::ldexp(1.0, exponent.into()));
    scales
        .reduce(|finer, coarser| if distance * finer <= PEAK_COUNT { finer } else { coarser })
        .unwrap_or(1.0)
}

/// One stretch of one channel.
struct Shape {
    /// Its place among the stretches.
    place: usize,
    extremes: (f64, f64),
    mean: f64,
    deviation: f64,
    /// The mean step between neighbours, in deviations.
    roughness: f64,
    /// The size of its fine changes, which a slope or a slow swing does not add to.
    detail: f64,
}

impl Shape {
    /// `None` for a stretch that never moves.
    fn of(place: usize, values: &[f32]) -> Option<Self> {
        let values: Vec<_> = values.iter().copied().filter(|value| value.is_finite()).collect();
        let (count, at) = (values.len(), |index: usize| f64::from(values[index]));
        let mean_of =
            |count: usize, term: &dyn Fn(usize) -> f64| (0..count).map(term).sum::<f64>() / count as f64;
        let extremes = Some(extremes(&values)).filter(|(least, most)| count > 2 && least < most)?;
        let (mean, deviation) = moments((0..count).map(at));
        let step = mean_of(count - 1, &|index| (at(index + 1) - at(index)).abs());
        let bend = mean_of(count - 2, &|index| (at(index).midpoint(at(index + 2)) - at(index + 1)).abs());
        Some(Self {
            place,
            extremes,
            mean,
            deviation,
            roughness: step / deviation,
            detail: bend.min(deviation),
        })
    }
}

/// What a channel's values are like.
struct Signal<'a> {
    finite: Vec<f32>,
    shapes: Vec<Shape>,
    target: Option<&'a Target>,
    /// The scale at which quiet windows keep their detail, or at which no step of the data is lost.
    wanted_scale: f64,
}

impl<'a> Signal<'a> {
    fn new(values: &[f32], stretches: &'a Stretches) -> Self {
        let finite: Vec<_> = values.iter().copied().filter(|value| value.is_finite()).collect();
        let spans = stretches.spans.iter().enumerate();
        let shapes: Vec<_> =
            spans.filter_map(|(place, span)| Shape::of(place, &values[span.clone()])).collect();
        let steps = finite.windows(2).map(|pair| (f64::from(pair[1]) - f64::from(pair[0])).abs());
        let finest_step = steps.filter(|&step| step > 0.0).fold(f64::INFINITY, f64::min);
        let quiet = quantile(shapes.iter().map(|shape| shape.detail), 0.1).unwrap_or(f64::INFINITY);
        let wanted_scale = (DETAIL_COUNTS / quiet).min(1.0 / finest_step);
        Self { finite, shapes, target: stretches.target.as_ref(), wanted_scale }
    }

    /// The values that must not saturate: all but the glitches, as they look from `origin`.
    fn held_around(&self, origin: f64) -> Vec<f32> {
        let distance = |value: f32| (f64::from(value) - origin).abs();
        let distances = self.finite.iter().copied().map(distance).filter(|&distance| distance > 0.0);
        let fence = RARE * quantile(distances, 0.999).unwrap_or(0.0);
        let peak = |shape: &Shape| (shape.place, (origin - shape.extremes.0).max(shape.extremes.1 - origin));
        let mut peaks: Vec<_> = self.shapes.iter().map(peak).filter(|&(_, size)| size > fence).collect();
        // There may be glitches among the peaks too.
        let outer_fence = RARE * quantile(peaks.iter().map(|&(_, size)| size), 0.75).unwrap_or(0.0);
        peaks.retain(|&(_, size)| size <= outer_fence);
        let sizes = || peaks.iter().map(|&(_, size)| size);
        let (least, largest) = (sizes().fold(f64::INFINITY, f64::min), sizes().fold(fence, f64::max));
        let sizes_matter = match self.target {
            Some(target) => {
                let logs = peaks.iter().map(|&(place, size)| (place, libm::log(size)));
                explained_share(target, logs.collect()) > 0.0
            }
            None => {
                let keeps_detail = finest_scale(largest) * DETAIL_COUNTS >= RECURRING.1 * self.wanted_scale;
                peaks.len() >= RECURRING.0 && least < largest && keeps_detail
            }
        };
        let reach = if sizes_matter { largest } else { fence };
        self.finite.iter().copied().filter(|&value| distance(value) <= reach).collect()
    }

    /// A channel whose counts start from the middle of the `held` values.
    fn centred(&self, name: &str, held: Vec<f32>) -> Channel {
        let median = median(held.into_iter().map(f64::from)).unwrap_or(0.0);
        let (least, most) = extremes(&self.held_around(median));
        let (middle, step) = (least.midpoint(most), f64::from(Channel::OFFSET_STEP));
        let enough = libm::exp2(libm::ceil(libm::log2(self.wanted_scale)));
        // The offset's steps have to fit 16 bits as well.
        let scale = enough.min(finest_scale((most - middle).max(middle.abs() / step)));
        let offset = (libm::round(middle * scale / step) * step) as i32;
        Channel { offset, picked: true, ..Channel::new(name, scale) }
    }

    /// The size of the changes that matter and that this scale would flatten, if there are any.
    fn lost_at(&self, scale: f64) -> Option<f64> {
        let flat: Vec<_> = self.shapes.iter().filter(|shape| shape.deviation * scale < FLAT_COUNTS).collect();
        let is_lost = match self.target {
            Some(target) => {
                let share = |figure: fn(&Shape) -> f64| {
                    explained_share(target, flat.iter().map(|&shape| (shape.place, figure(shape))).collect())
                };
                let by_changes =
                    share(|shape| libm::log(shape.deviation)).max(share(|shape| shape.roughness));
                // Nothing is lost where the level, which survives, says as much.
                by_changes > share(|shape| shape.mean).max(0.5)
            }
            None => {
                let waves = flat.iter().filter(|shape| shape.roughness < WAVE_ROUGHNESS);
                waves.count() * 2 > self.shapes.len()
            }
        };
        quantile(flat.iter().map(|shape| shape.deviation), 0.9).filter(|_| is_lost)
    }
}

/// The share of a figure's variance that the target explains, by a one-way analysis of variance. It is 0 where chance
/// could account for it. Each figure has the place of its stretch.
fn explained_share(target: &Target, mut figures: Vec<(usize, f64)>) -> f64 {
    figures.sort_by(|a, b| target.number(a.0).total_cmp(&target.number(b.0)));
    // Rows of one target stay in one class, so that the order of the files cannot pass for its effect.
    let (mut classes, least_size) = (Vec::<Vec<f64>>::new(), figures.len() / VALUE_CLASSES);
    for alike in figures.chunk_by(|a, b| target.number(a.0) == target.number(b.0)) {
        let alike = alike.iter().map(|&(_, figure)| figure);
        match classes.last_mut().filter(|last| target.labels().is_none() && last.len() < least_size) {
            Some(last) => last.extend(alike),
            None => classes.push(alike.collect()),
        }
    }
    let scatter = |figures: &Vec<f64>| {
        let mean = figures.iter().sum::<f64>() / figures.len() as f64;
        figures.iter().map(|figure| (figure - mean).powi(2)).sum::<f64>()
    };
    let (total, within) = (scatter(&classes.concat()), classes.iter().map(scatter).sum::<f64>());
    let freedom = [classes.len().saturating_sub(1), figures.len() - classes.len()].map(|count| count as f64);
    let is_clear = (total - within) * freedom[1] > CLEAR_EVIDENCE * within * freedom[0];
    let varies = figures.iter().any(|&(_, figure)| figure != figures[0].1);
    if varies && freedom[0] > 0.0 && is_clear { 1.0 - within / total } else { 0.0 }
}

fn extremes(values: &[f32]) -> (f64, f64) {
    let (least, most) =
        values.iter().fold((f32::MAX, f32::MIN), |(least, most), &x| (x.min(least), x.max(most)));
    (least.into(), most.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The scale and the offset for values in stretches of 100, whose classes take turns.
    fn picked(values: &[f32]) -> (f64, i32) {
        let count = values.len() / 100;
        let indices = (0..count).map(|stretch| stretch as u16 % 2).collect();
        let stretches = Stretches {
            spans: (0..count).map(|stretch| 100 * stretch..100 * (stretch + 1)).collect(),
            target: Some(Target::Classes { labels: vec!["a".into(), "b".into()], indices }),
        };
        let channel = pick("x", values, &stretches, true).unwrap();
        (channel.scale, channel.offset)
    }

    fn zigzag(level: f32, size: f32, count: usize) -> Vec<f32> {
        (0..count).map(|time| level + if time % 2 == 0 { size } else { -size }).collect()
    }

    #[test]
    fn counts_stay_and_other_numbers_fill_half_of_the_range() {
        assert_eq!(picked(&[-32768.0, 32767.0, 20000.0, f32::NAN]), (1.0, 0));
        assert_eq!(picked(&[0.5, -1.9]), (8192.0, 0));
        assert_eq!(picked(&[100_000.0, 90_000.0]), (0.125, 0));
    }

    #[test]
    fn a_glitch_does_not_cost_the_other_samples_their_detail() {
        let mut values = zigzag(0.0, 1.5, 5000);
        values[..2].copy_from_slice(&[1e9, f32::INFINITY]);
        assert_eq!(picked(&values), (8192.0, 0));
    }

    #[test]
    fn an_offset_is_taken_only_where_steps_would_be_lost_and_leaves_room_to_drift() {
        assert_eq!(picked(&zigzag(20.0, 0.25, 1000)), (512.0, 0));
        // A step of 0.5 needs a scale of 2, at which the level is 200,000 counts, or 49 times 4,096.
        assert_eq!(picked(&zigzag(100_000.0, 0.25, 1000)), (2.0, 49 * 4096));
    }

    #[test]
    fn the_share_explained_is_that_of_the_analysis_of_variance() {
        let target =
            Target::Classes { labels: vec!["a".into(), "b".into()], indices: vec![0, 0, 0, 1, 1, 1] };
        let share = |figures: [f64; 6]| explained_share(&target, figures.into_iter().enumerate().collect());
        // The squares are 4 within the classes and 54 between them, so F is 54. Then they are 4 and 1.5.
        assert!((share([1.0, 2.0, 3.0, 7.0, 8.0, 9.0]) - 54.0 / 58.0).abs() < 1e-12);
        assert_eq!(share([1.0, 2.0, 3.0, 2.0, 3.0, 4.0]), 0.0);
    }
}

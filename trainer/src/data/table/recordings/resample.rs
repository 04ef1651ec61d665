//! A recording's values between its samples.
//!
//! Resamplers for audio give a stream with a delay, and fade its ends to zero. Here a clock sets each position
//! exactly, and a short recording on a large level must keep its ends.

use std::cell::OnceCell;
use std::f64::consts::PI;
use std::sync::LazyLock;

use crate::data::table::sheet::field::{Field, Values};
use crate::data::table::sheet::missing::Missing;
use crate::data::table::sheet::names::{names_a_subject, names_labels};
use crate::data::table::sheet::{Sheet, left_out};

/// The zeros of the sinc on either side. With Blackman's window, what would alias is 70 dB down.
const ZEROS: usize = 32;
/// When the rate falls, the filter cuts at this share of the new Nyquist frequency, so that it has closed by then.
const CUTOFF: f64 = 0.9;
/// Positions are rounded to so many parts of a sample.
const PHASES: f64 = 4096.0;
/// A column whose values mostly last so many samples holds states, such as labels, and no wave.
const LASTING: usize = 8;

#[derive(Clone, Copy)]
pub enum Kernel {
    /// A straight line between two samples, which need not be evenly spaced.
    Linear,
    /// A low-pass filter, for positions that are so many samples apart.
    Sinc(f64),
}

/// A kernel's weights, for each phase that is asked for.
struct Filter {
    kernel: Kernel,
    /// The samples that it takes on either side.
    reach: usize,
    phases: Vec<OnceCell<Vec<f64>>>,
}

impl Filter {
    fn new(kernel: Kernel) -> Self {
        let kernel = if let Kernel::Sinc(step) = kernel {
            Kernel::Sinc(if step > 1.0 { step / CUTOFF } else { 1.0 })
        } else {
            kernel
        };
        let (reach, width) = if let Kernel::Sinc(width) = kernel {
            ((ZEROS as f64 * width).ceil() as usize, width)
        } else {
            (1, 1.0)
        };
        Self { kernel, reach, phases: vec![OnceCell::new(); (PHASES / width) as usize + 2] }
    }

    /// The weights around a position that is this far past a sample.
    fn weights(&self, fraction: f64) -> &[f64] {
        static SINC: LazyLock<Vec<f64>> = LazyLock::new(|| {
            let window =
                |x: f64| 0.42 + 0.5 * libm::cos(x / ZEROS as f64) + 0.08 * libm::cos(2.0 * x / ZEROS as f64);
            let rest =
                (1..ZEROS << 9).map(|point| point as f64 / 512.0 * PI).map(|x| libm::sin(x) / x * window(x));
            [1.0].into_iter().chain(rest).collect()
        });
        let weight = |distance: f64| match self.kernel {
            Kernel::Linear => 1.0 - distance,
            Kernel::Sinc(width) => {
                let point = distance / width * 512.0;
                let [before, after] =
                    [0, 1].map(|next| SINC.get(point as usize + next).copied().unwrap_or(0.0));
                before + (after - before) * point.fract()
            }
        };
        let parts = (self.phases.len() - 1) as f64;
        let phase = (fraction * parts).round();
        self.phases[phase as usize].get_or_init(|| {
            let all = (0..2 * self.reach)
                .map(|tap| weight((tap as f64 + 1.0 - self.reach as f64 - phase / parts).abs()));
            let (all, total): (_, f64) = (all.clone(), all.sum());
            all.map(|weight| weight / total).collect()
        })
    }

    /// Adds the value at each position. The samples are mirrored past their ends, and a missing one is held.
    fn apply(&self, samples: &[f64], positions: impl Iterator<Item = f64>, out: &mut Vec<f64>) {
        let (period, mut held) = (
            (2 * samples.len() - 2).max(1),
            samples.iter().copied().find(|value| value.is_finite()).unwrap_or(0.0),
        );
        let mirrored =
            (0..samples.len() + 2 * self.reach).map(|place| (place + 1).abs_diff(self.reach) % period);
        let mut hold = |value: f64| if value.is_finite() { (held = value, value).1 } else { held };
        let padded: Vec<_> = mirrored.map(|place| hold(samples[place.min(period - place)])).collect();
        out.extend(positions.map(|position| match samples[position.round() as usize] {
            nearest if !nearest.is_finite() || position.fract() == 0.0 && self.reach <= ZEROS => nearest,
            _ => dot(self.weights(position.fract()), &padded[position as usize..][..2 * self.reach]),
        }));
    }
}

/// In a fixed order, which the compiler can still spread over vector lanes.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let lanes = a
        .iter()
        .zip(b)
        .fold([0.0; 8], |sums, (a, b)| std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]));
    lanes.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// The sheet with a row at each of these rising positions among its own. Only waves are filtered: labels and other
/// states take the nearest sample.
pub fn at(sheet: &Sheet, positions: &[f64], kernel: Kernel, missing: &Missing) -> Sheet {
    let nearest: Vec<_> = positions.iter().map(|position| position.round() as usize).collect();
    let (mut out, filter) = (sheet.select(&nearest), Filter::new(kernel));
    for (place, field) in sheet.own().iter().enumerate() {
        let bare = field.unwrapped(missing).map(|(bare, _)| bare).filter(|_| !names_labels(&field.name));
        let (mut values, source) = (Vec::<f64>::new(), bare.as_ref().unwrap_or(field));
        if let Err(row) = source.parse_into(&mut values, missing, |_| true) {
            // A stray word must still stop whoever reads the column as numbers.
            let mut rows = nearest.clone();
            let landing = nearest.partition_point(|&other| other < row).min(rows.len() - 1);
            if field.is_numeric() {
                (rows[landing], out.lines[landing]) = (row, sheet.lines[row]);
                out.fields_mut()[place] = field.select(rows.into_iter().map(Some));
            }
            continue;
        }
        // Resampling would hide that a column only counts.
        let no_channel = field.no_channel.or_else(|| left_out::reason(&field.name, || values.clone()));
        let present = || values.iter().filter(|value| !value.is_nan());
        let is_whole = present().all(|value| value.fract() == 0.0);
        let no_channel = no_channel
            .or((is_whole && values.len() > 32 && values.is_sorted_by(|a, b| a < b))
                .then_some(left_out::RISES));
        out.fields_mut()[place].no_channel = no_channel;
        let runs = || values.chunk_by(|a, b| a == b).filter(|run| !run[0].is_nan());
        let is_state = runs().filter(|run| run.len() >= LASTING).count() * 2 >= runs().count();
        if no_channel.is_some()
            || is_state
            || is_whole && (names_labels(&field.name) || names_a_subject(&field.name))
        {
            continue;
        }
        let mut filtered = Vec::with_capacity(positions.len());
        for rows in sheet.pieces() {
            let own = &positions
                [filtered.len()..positions.partition_point(|&position| position < rows.end as f64 - 0.5)];
            filter.apply(
                &values[rows.clone()],
                own.iter().map(|position| position - rows.start as f64),
                &mut filtered,
            );
        }
        // Firmware must still be able to push them as `i16`, though the filter overshoots.
        let limit = if present().all(|value| (-32_768.0..32_768.0).contains(value)) {
            32_768.0
        } else {
            f64::INFINITY
        };
        filtered
            .iter_mut()
            .filter(|_| is_whole)
            .for_each(|value| *value = value.round().clamp(-limit, limit - 1.0) + 0.0);
        out.fields_mut()[place] = Field::with(field, Values::numbers(filtered));
    }
    out
}

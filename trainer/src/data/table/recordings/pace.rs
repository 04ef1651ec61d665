//! Measures how fast, and how evenly, a clock's samples come.

use crate::data::table::sheet::clock::{Pace, steps, usual};
use crate::data::table::sheet::pieces;
use crate::support::statistics::{moments, quantile};

/// The pace of the times between these breaks, where a stamp may be `late`. Every row then has a time, and none is
/// earlier than the one before it.
pub fn measure(times: &mut [f64], breaks: &[usize], late: f64) -> Option<Pace> {
    let pieces = pieces(breaks, times.len());
    pieces.clone().for_each(|rows| interpolate(&mut times[rows]));
    let (mean, doubt) = step(pieces.clone().map(|rows| &times[rows]))?;
    for rows in pieces.clone() {
        let known = times[rows.clone()].iter().zip(1..).find(|(time, _)| !time.is_nan());
        let mut last = known.map_or(0.0, |(time, row)| time - mean * f64::from(row));
        for time in &mut times[rows] {
            last = if time.is_nan() { last + mean } else { time.max(last) };
            *time = last;
        }
    }
    let aim = (doubt > 0.0).then(|| uneven_step(pieces.map(|rows| &times[rows]), mean, late)).flatten();
    // An uneven file serves any rate near the one that it aimed at, or the one that it reached.
    let doubt = aim.map_or(doubt, |aim| (mean / aim - 1.0).max(0.5));
    Some(Pace { doubt, is_uneven: aim.is_some(), ..Pace::stated(aim.unwrap_or(mean)) })
}

/// Spreads the rows that have no stamp evenly between those that have one.
fn interpolate(times: &mut [f64]) {
    let mut known = times.iter().position(|time| !time.is_nan()).unwrap_or(0);
    for row in known + 1..times.len() {
        if !times[row].is_nan() {
            let (start, step) = (times[known], (times[row] - times[known]) / (row - known) as f64);
            times[known + 1..row]
                .iter_mut()
                .zip(1..)
                .for_each(|(time, n)| *time = start + step * f64::from(n));
            known = row;
        }
    }
}

/// The step from one sample to the next in these stretches of times, and the share by which it may be off.
fn step<'a>(pieces: impl Iterator<Item = &'a [f64]> + Clone) -> Option<(f64, f64)> {
    let all = pieces.clone().flat_map(steps);
    let usual = usual(all.clone())?;
    // A few lost samples do not change the rate of an even clock.
    let even = all.clone().filter(|step| (step - usual).abs() < usual / 20.0);
    let (count, sum) = even.fold((0, 0.0), |(count, sum), step| (count + 1, sum + step));
    if count * 20 >= all.count() * 19 {
        return Some((sum / count as f64, 0.0));
    }
    let (mut samples, mut time) = (0, 0.0);
    for times in pieces {
        // A coarse clock is right only where it has just ticked.
        let mut ticks = (1..times.len()).filter(|&row| times[row] > times[row - 1]);
        if let (Some(first), Some(last)) = (ticks.next(), ticks.next_back()) {
            (samples, time) = (samples + last - first, time + times[last] - times[first]);
        }
    }
    (time > 0.0).then(|| (time / samples as f64, 2.0 / samples as f64))
}

/// The step that the logger aimed at, if it clearly missed it. `mean` is the mean step, and a stamp may be `late`.
///
/// Jitter and a coarse clock move single stamps, so stretches of many samples still take the same time.
fn uneven_step<'a>(pieces: impl Iterator<Item = &'a [f64]> + Clone, mean: f64, late: f64) -> Option<f64> {
    let spans = |length: usize| {
        pieces
            .clone()
            .flat_map(move |times| times.windows(length + 1).map(move |span| span[length] - span[0]))
    };
    let range = |length: usize| Some((quantile(spans(length), 0.05)?, quantile(spans(length), 0.95)?));
    let ((short, long), (quick, slow)) = (range(1)?, range(16)?);
    let wanders = long >= 1.95 * short && slow - quick > (2.5 * mean).max(late);
    (short > 0.0 && (wanders || long - 4.0 * short > late)).then_some(())?;
    // Where samples were lost, the shortest steps are the usual one. Far shorter ones only show stamps in bursts.
    let quartile = quantile(spans(1), 0.25)?;
    let usual = spans(1).filter(|step| (step - quartile).abs() <= quartile / 8.0);
    let is_aim = usual.clone().count() * 3 > spans(1).count() && quartile * 10.0 > mean;
    Some(if is_aim { moments(usual).0 } else { mean })
}

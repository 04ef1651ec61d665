//! Where a region's threshold goes, from the distances of normal rows that it was not fitted on.

use spinney_runtime::Finding;
use spinney_runtime::format::MAX_DEVIATION;

use super::{MOST_BAD, STEPS};
use crate::support::statistics::median;

/// A row that is this many times further beyond the 95th percentile than that is beyond the median is a bad one.
const GROSS: f64 = 8.0;
/// With fewer false alarms than this to expect among the rows, their greatest distance is too low. With many it is right.
const FEW_ALARMS: f64 = 2.0;
const MANY_ALARMS: f64 = 10.0;
/// A group that is so many times as far out as the threshold is like no other.
const OWN_REGIME: f64 = 4.0;
/// A tenth as many rows lie beyond a distance that is further out by the 90th percentile over the median, to this power.
const TAIL: f64 = 1.3;

/// The distance that all but a share of these are within, leaving a few gross outliers aside.
pub fn covering(distances: &[f64], false_alarms: f64) -> f64 {
    let mut sorted = distances.to_vec();
    sorted.sort_by(f64::total_cmp);
    let at = |sorted: &[f64], share: f64| {
        sorted[(((sorted.len() + 1) as f64 * share) as usize).clamp(1, sorted.len()) - 1]
    };
    let fence = at(&sorted, 0.95) + GROSS * (at(&sorted, 0.95) - at(&sorted, 0.5));
    let fewest = sorted.len() - (MOST_BAD * sorted.len() as f64) as usize;
    let sorted = &sorted[..sorted.partition_point(|&distance| distance <= fence).max(fewest)];
    let (middle, high, seen) = (at(sorted, 0.5).max(STEPS), at(sorted, 0.9), at(sorted, 1.0 - false_alarms));
    let foreseen = high * libm::pow(high / middle, TAIL * libm::log10(0.1 / false_alarms));
    match sorted.len() as f64 * false_alarms {
        ..FEW_ALARMS => seen.max(foreseen.min(fence)),
        // The few greatest distances are much a matter of luck, so the bulk has half of the say against them.
        ..MANY_ALARMS => seen.min((seen * foreseen).sqrt()),
        _ => seen,
    }
}

/// The distance that also covers new groups, from each row's where only its stretch was held out and where its group was.
/// A group that is far beyond the first is a regime of its own, and has no say.
pub fn covering_groups(
    by_stretches: &[f64],
    by_groups: &[f64],
    groups: &[Vec<usize>],
    false_alarms: f64,
) -> f64 {
    let least = covering(by_stretches, false_alarms);
    let of_group = |rows: &Vec<usize>| {
        let is_its_own = median(rows.iter().map(|&row| by_groups[row])) > Some(OWN_REGIME * least);
        rows.iter()
            .map(|&row| if is_its_own { by_stretches[row] } else { by_groups[row] })
            .collect::<Vec<_>>()
    };
    least.max(covering(&groups.iter().flat_map(of_group).collect::<Vec<_>>(), false_alarms))
}

/// The unit that puts the threshold at this distance, where rows are usually at the other.
pub fn unit(threshold: f64, usual: f64, emphasis: u8) -> u32 {
    // One input that is as far out as can be always raises the alarm, and rows that never vary leave a little room.
    let most = 0.9 * f64::from((1 + u32::from(emphasis)) * MAX_DEVIATION * MAX_DEVIATION).max(4.0 * usual);
    (threshold.clamp(STEPS * STEPS, most) / f64::from(Finding::THRESHOLD)).ceil() as u32
}

//! Tells a log, whose neighbouring rows are alike, from independent rows in any order.

use rand::RngExt;
use rayon::prelude::*;

use crate::Dataset;
use crate::support::random;

/// The most rows that are looked at.
const SAMPLED: usize = 2000;
/// A log may take turns between a few sensors, so a row's like can be this many rows on.
const LONGEST_LAG: usize = 4;
/// The share by which near pairs must be the closer ones more often than not. Less does not flatter a score.
const LEAST_EFFECT: f64 = 0.05;

/// Whether, within a class, some column differs less between neighbours than between distant rows.
pub(super) fn is_log(data: &Dataset, rows: &[usize]) -> bool {
    let mut classes = vec![Vec::new(); data.target.classes()];
    rows.iter().for_each(|&row| classes[data.target.class(row)].push(row));
    let target: Vec<_> = (0..data.rows()).map(|row| data.target.number(row) as f32).collect();
    let (sorted, unsorted): (Vec<_>, Vec<_>) =
        data.columns.iter().partition(|column| is_sorted(column, &classes));
    let holds_values = data.target.labels().is_none();
    let by_target = holds_values && is_sorted(&target, &classes);
    // Sorting makes neighbours alike in any table. But labels that come and go in runs show that it is by time.
    let runs: Vec<_> =
        rows.chunk_by(|&a, &b| data.target.class(a) == data.target.class(b)).map(<[_]>::len).collect();
    if !sorted.is_empty()
        && runs.len() > 3 * classes.len()
        && runs.iter().filter(|&&run| run >= 10).count() * 2 > runs.len()
    {
        return true;
    }
    let columns = [unsorted, if holds_values && !by_target { vec![&target] } else { Vec::new() }].concat();
    let trios = trios(&classes, by_target || !sorted.is_empty());
    // The chance that any of the tests passes for independent rows is under one in a thousand.
    let least_z = (2.0 * libm::log((columns.len() * LONGEST_LAG).max(1) as f64) + 11.0).sqrt();
    let passes = |column: &[f32], trios: &[[usize; 3]]| {
        let (mut closer, mut further) = (0.0, 0.0);
        for &[row, near, far] in trios {
            let [near, far] = [near, far].map(|other| (column[row] - column[other]).abs());
            (closer, further) = (closer + f64::from(near < far), further + f64::from(near > far));
        }
        closer - further > (least_z * f64::sqrt(closer + further)).max(LEAST_EFFECT * trios.len() as f64)
    };
    columns.par_iter().any(|column| trios.iter().any(|trios| passes(column, trios)))
}

/// Whether the values only rise or only fall within each class, and are not all the same.
fn is_sorted(column: &[f32], classes: &[Vec<usize>]) -> bool {
    let steps =
        || classes.iter().flat_map(|rows| rows.windows(2)).map(|pair| column[pair[1]] - column[pair[0]]);
    steps().any(|step| step > 0.0) != steps().any(|step| step < 0.0)
}

/// For each lag: some rows, each with its neighbour in its class and with a distant row of that class.
///
/// In a table that is sorted by one column, rows are alike in all that goes with that column. There the distant
/// row is only a little way off, where the sorted column has hardly moved.
fn trios(classes: &[Vec<usize>], is_sorted: bool) -> Vec<Vec<[usize; 3]>> {
    let (mut random, total) = (random::stream(0, "log", 0), classes.iter().map(Vec::len).sum::<usize>());
    let mut of_lag = |lag: usize| {
        let mut trios = Vec::new();
        for rows in classes.iter().filter(|rows| rows.len() > 2 * LONGEST_LAG) {
            for place in (0..rows.len() - lag).step_by(total.div_ceil(SAMPLED)) {
                let far = if is_sorted {
                    place + (rows.len() / 50).max(4 * LONGEST_LAG)
                } else {
                    random.random_range(0..rows.len() as u32) as usize
                };
                trios.extend(
                    rows.get(far).filter(|_| far != place).map(|&far| [rows[place], rows[place + lag], far]),
                );
            }
        }
        trios
    };
    (1..=LONGEST_LAG).map(&mut of_lag).collect()
}

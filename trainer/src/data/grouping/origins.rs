//! Keeps what came from one file together, for each class that has enough files.

use std::collections::{BTreeMap, BTreeSet};

use super::{Grouping, Unit, block_names, blocks};
use crate::Dataset;

/// A class must be in this many files, so that holding some out leaves others to learn and to validate it on.
const FEWEST_A_CLASS: usize = 3;
/// A detector needs more, since each of a few files is often a regime of its own, which no other file shows.
const FEWEST_FOR_A_DETECTOR: usize = 5;

/// One way to tell where the examples came from.
pub(in crate::data) struct Origin<'a> {
    /// What the places are.
    pub unit: Unit,
    /// The name of each example's place.
    pub names: Vec<&'a str>,
}

/// Groups each class by the first of `origins` that has it in enough places, or else by blocks of time. Every origin
/// after the first divides what belongs together. It gives what the groups are.
pub(in crate::data) fn group_by_origin(
    data: &mut Dataset,
    origins: &[Origin<'_>],
    is_detector: bool,
) -> Grouping {
    let fewest = if is_detector { FEWEST_FOR_A_DETECTOR } else { FEWEST_A_CLASS };
    let classes = data.target.rows_by_class();
    let has_enough = |origin: &Origin<'_>, rows: &[usize]| {
        let mut places = BTreeSet::new();
        rows.is_empty() || rows.iter().any(|&row| places.insert(origin.names[row]) && places.len() >= fewest)
    };
    let level_of = |rows: &Vec<usize>| origins.iter().take_while(|origin| !has_enough(origin, rows)).count();
    let levels: Vec<_> = classes.iter().map(level_of).collect();
    let level = |row: usize| levels[data.target.class(row)];

    let in_blocks: Vec<_> = (0..data.rows()).filter(|&row| level(row) == origins.len()).collect();
    let block_numbers = blocks(&data.target.subset(&in_blocks));
    let block_names = block_names();
    let mut block_numbers = block_numbers.into_iter();
    let (mut numbers, mut names) = (BTreeMap::new(), Vec::new());
    let group = |row: usize| {
        let name = match origins.get(level(row)) {
            Some(origin) => origin.names[row],
            None => &block_names[block_numbers.next().unwrap_or(0) as usize],
        };
        *numbers.entry((level(row), name)).or_insert_with(|| {
            names.push(name.to_owned());
            names.len() as u32 - 1
        })
    };
    let groups = (0..data.rows()).map(group).collect();

    let used: BTreeSet<_> = numbers.into_keys().map(|(level, _)| level).collect();
    let unit = |level: usize| origins.get(level).map_or(Unit::Blocks, |origin| origin.unit.clone());
    let mut grouping = Grouping { units: used.iter().copied().map(unit).collect(), same_run: None, names };
    grouping.units.dedup();
    if used.iter().any(|&level| level > 0) {
        let labels = data.target.labels().unwrap_or_default().iter().zip(&levels);
        let scarce = labels.filter(|&(_, &level)| level > 0 && used.contains(&0));
        grouping.same_run = Some(scarce.map(|(label, _)| label.clone()).collect());
    }
    data.groups = Some(groups);
    grouping
}

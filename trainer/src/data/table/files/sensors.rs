//! Finds the files that hold different sensors of one take.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::data::table::sheet::names::{SENSORS, has_word, is_made_of, words};
use crate::data::table::sheet::words::among;
use crate::data::table::sheet::{Sheet, clock};
use crate::support::phrases::printable;
use crate::{Error, Result};

/// Words that may stand beside a sensor's name.
const QUALIFIERS: &str = "total linear raw data calibrated hz khz";
const SEPARATORS: [char; 5] = ['_', '-', ' ', '.', '/'];

/// The parts of a path that say which sensor it is, and the path without those.
fn split(path: &Path) -> (String, PathBuf) {
    let path = path.with_extension("").to_string_lossy().into_owned();
    // Only a file's own name and its folder's are looked at.
    let near = path.rmatch_indices('/').nth(1).map_or(0, |(at, _)| at);
    let (mut sensor, mut rest, mut parts) =
        (Vec::new(), path[..near].to_owned(), path[near..].split_inclusive(SEPARATORS).peekable());
    while let Some(part) = parts.next() {
        // Each sensor may have its own rate in its name, as in `12.500Hz`.
        let is_rate = part.ends_with('.') && parts.peek().is_some_and(|next| has_word("hz khz", next));
        if is_made_of(SENSORS, QUALIFIERS, part) {
            sensor.extend(words(part));
        }
        rest += if is_rate
            || is_made_of(SENSORS, QUALIFIERS, part)
            || is_made_of(QUALIFIERS, "", part) && !sensor.is_empty()
        {
            if part.ends_with('/') { "/" } else { "" }
        } else {
            part
        };
    }
    (sensor.join("_"), rest.trim_end_matches(['_', '-', ' ', '.']).into())
}

/// Sorts sheets into takes, and names the sensor of each that shares its take.
pub fn takes(sheets: Vec<Sheet>) -> Result<Vec<Vec<Sheet>>> {
    let paths: Vec<_> = sheets.iter().map(|sheet| sheet.about.path.clone().unwrap_or_default()).collect();
    let mut keys: Vec<_> = paths.iter().map(|path| split(path)).collect();
    let mut folders = BTreeMap::<_, Vec<usize>>::new();
    (0..sheets.len()).for_each(|index| folders.entry(paths[index].parent()).or_default().push(index));
    let stem = |index: usize| paths[index].file_stem().unwrap_or_default().to_string_lossy();
    for (folder, files) in &folders {
        // A phone's app makes a folder for each take, with a file named after each sensor, whichever those are.
        let is_timed = |&index: &usize| {
            sheets[index].rows() >= 8 && sheets[index].names().any(|name| clock::Name::of(name).is_some())
        };
        let timed: Vec<_> = files
            .iter()
            .copied()
            .filter(is_timed)
            .filter(|&index| !stem(index).contains(char::is_numeric))
            .collect();
        let named = timed.iter().filter(|&&index| is_made_of(SENSORS, QUALIFIERS, &stem(index))).count();
        let are_unlike = |pair: &[usize]| {
            sheets[pair[1]].names().all(|name| clock::Name::of(name).is_some() || !sheets[pair[0]].has(name))
        };
        if named > 1 || timed.len() > 1 && timed.windows(2).all(are_unlike) {
            timed.into_iter().for_each(|index| {
                keys[index] = (words(&stem(index)).join("_"), folder.unwrap_or(Path::new("")).join(""))
            });
        }
    }
    let mut takes = Vec::<Vec<(usize, Sheet)>>::new();
    let mut open = BTreeMap::new();
    for (index, sheet) in sheets.into_iter().enumerate() {
        let (sensor, rest) = &keys[index];
        let take = *open.entry(rest).or_insert(takes.len());
        match takes
            .get_mut(take)
            .filter(|take| take.iter().all(|(other, _)| !["", sensor].contains(&keys[*other].0.as_str())))
        {
            Some(take) if !sensor.is_empty() => take.push((index, sheet)),
            _ => takes.push(vec![(index, sheet)]),
        }
    }
    let mut alone = BTreeMap::new();
    for index in takes.iter().filter(|take| take.len() == 1).map(|take| take[0].0) {
        let sensor: Vec<_> = words(&stem(index)).into_iter().filter(|word| among(SENSORS, word)).collect();
        let Some((other_sensor, other)) = (!sensor.is_empty())
            .then(|| alone.entry(paths[index].parent()).or_insert((sensor.clone(), index)))
        else {
            continue;
        };
        if *other_sensor != sensor {
            let [other, file] = [*other, index].map(|index| printable(&paths[index].display().to_string()));
            let way_on = "give the files of a take one name but for the sensor's, or name one sensor's files";
            return Err(Error::data(format!(
                "{other} and {file} are of different sensors, and of no one take; {way_on}"
            )));
        }
    }
    let name = |take: Vec<(usize, Sheet)>| {
        let is_shared = take.len() > 1;
        let name = |(index, mut sheet): (usize, Sheet)| {
            sheet.about.sensor = is_shared.then(|| keys[index].clone());
            sheet
        };
        take.into_iter().map(name).collect()
    };
    Ok(takes.into_iter().map(name).collect())
}

//! Finds the files that hold different sensors of one take.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::data::table::sheet::names::{SENSORS, has_word, is_made_of, words};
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
        let words = words(part);
        let is_sensor = is_made_of(SENSORS, QUALIFIERS, &words);
        sensor.extend(words.iter().filter(|_| is_sensor).cloned());
        rest += if is_rate || is_sensor || is_made_of(QUALIFIERS, "", &words) && !sensor.is_empty() {
            if part.ends_with('/') { "/" } else { "" }
        } else {
            part
        };
    }
    (sensor.join("_"), rest.trim_end_matches(['_', '-', ' ', '.']).into())
}

fn path(sheet: &Sheet) -> &Path {
    sheet.about.path.as_deref().unwrap_or(Path::new(""))
}

fn stem(sheet: &Sheet) -> String {
    path(sheet).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Gives each sheet its sensor and its take. A phone's app makes a folder for each take, with a file named after each
/// sensor, whichever those are.
fn name_sensors(sheets: &mut [Sheet]) {
    let mut folders = BTreeMap::<PathBuf, Vec<&mut Sheet>>::new();
    for sheet in sheets {
        sheet.about.sensor = Some(split(path(sheet))).filter(|(sensor, _)| !sensor.is_empty());
        let is_timed = || sheet.rows() >= 8 && sheet.names().any(|name| clock::Name::of(name).is_some());
        if !stem(sheet).contains(char::is_numeric) && is_timed() {
            folders.entry(path(sheet).with_file_name("")).or_default().push(sheet);
        }
    }
    for (folder, files) in folders.into_iter().filter(|(_, files)| files.len() > 1) {
        let are_unlike =
            |a: &Sheet, b: &Sheet| a.names().all(|name| clock::Name::of(name).is_some() || !b.has(name));
        let named =
            files.iter().filter(|sheet| is_made_of(SENSORS, QUALIFIERS, &words(&stem(sheet)))).count();
        if named > 1 || files.windows(2).all(|pair| are_unlike(pair[0], pair[1])) {
            files
                .into_iter()
                .for_each(|sheet| sheet.about.sensor = Some((words(&stem(sheet)).join("_"), folder.clone())));
        }
    }
}

/// Sorts sheets into takes. Only one that shares its take keeps the name of its sensor.
pub fn takes(mut sheets: Vec<Sheet>) -> Result<Vec<Vec<Sheet>>> {
    name_sensors(&mut sheets);
    let (mut takes, mut open) = (Vec::<Vec<Sheet>>::new(), BTreeMap::new());
    for sheet in sheets {
        let take = sheet.about.sensor.clone().map(|(_, take)| *open.entry(take).or_insert(takes.len()));
        let is_new =
            |take: &&mut Vec<Sheet>| take.iter().all(|other| other.about.sensor != sheet.about.sensor);
        match take.and_then(|take| takes.get_mut(take)).filter(is_new) {
            Some(take) => take.push(sheet),
            None => takes.push(vec![sheet]),
        }
    }
    let mut first_in = BTreeMap::new();
    for sheet in takes.iter_mut().filter(|take| take.len() == 1).flatten() {
        let Some((sensor, _)) = sheet.about.sensor.take().filter(|_| has_word(SENSORS, &stem(sheet))) else {
            continue;
        };
        let file = printable(&sheet.about.name);
        let (other_sensor, other) =
            first_in.entry(path(sheet).with_file_name("")).or_insert((sensor.clone(), file.clone()));
        if *other_sensor != sensor {
            return Err(Error::data(format!(
                "{other} and {file} are of different sensors, and of no one take; give the files of a take one name \
                 but for the sensor's, or name one sensor's files"
            )));
        }
    }
    Ok(takes)
}

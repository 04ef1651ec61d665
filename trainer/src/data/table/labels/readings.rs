//! The ways in which the files' paths may give their labels.

use std::collections::{BTreeMap, BTreeSet};

use super::pattern::matching;
use super::{Place, stem};
use crate::model::PathPart;
use crate::support::error::Reading;
use crate::{Error, Result};

/// A label for each file, with the part of the paths that gives those.
pub(super) type Labels = (PathPart, Vec<String>);

fn distinct<'a>(names: impl IntoIterator<Item = &'a String>) -> BTreeSet<&'a String> {
    names.into_iter().collect()
}

/// Whether two or more names each turn up under several parents, as activities do under subjects.
fn recur<'a>(names: impl Iterator<Item = (&'a [String], String)>) -> bool {
    let mut parents = BTreeMap::<_, BTreeSet<_>>::new();
    names
        .filter(|(_, name)| !name.is_empty())
        .for_each(|(parent, name)| _ = parents.entry(name).or_default().insert(parent));
    parents.values().filter(|parents| parents.len() > 1).count() > 1
}

/// Every reading that fits, the usual one first. `groups` is the part that is known to hold the subjects.
pub(super) fn found(places: &[Place], groups: Option<&PathPart>) -> Result<Vec<Labels>> {
    let names = || places.iter().map(|place| (&place.folders[..], stem::label(&place.stem)));
    let by_pattern =
        |pattern: String| Some((PathPart::Pattern(pattern.clone()), matching(&pattern, places).ok()?));
    let (levels, depth) =
        (class_levels(places), places.iter().map(|place| place.folders.len()).max().unwrap_or(0));
    let are_splits = places
        .iter()
        .flat_map(|place| &place.folders)
        .all(|name| stem::is_split(name) || stem::without_date(name).is_empty());
    let may_be_files =
        recur(names().filter(|(_, name)| name.chars().count() > 1 && !stem::is_no_class(name)));
    let groups_in_folders = groups.map(|part| *part == PathPart::Folder || part.to_string().contains('/'));
    if levels.is_empty() && (recur(names()) || are_splits)
        || may_be_files && depth == 1 && groups_in_folders == Some(true)
    {
        return in_files(places);
    }
    let repeats_its_folder = |(place, folder): (&Place, &String)| place.stem.contains(folder);
    let mut readings = vec![(PathPart::Folder, of_folders(places, false)?)];
    let below = |level: usize| "/*".repeat(depth - level);
    readings
        .extend(levels.iter().rev().skip(1).filter_map(|&outer| by_pattern(format!("{{}}{}", below(outer)))));
    if may_be_files && groups_in_folders != Some(false) {
        readings.push((PathPart::File, of_files(places)));
    } else if groups_in_folders != Some(false) && places.iter().zip(&readings[0].1).all(repeats_its_folder) {
        // What else such names have may be the class, as in `ann/ann_walk`.
        let is_other = |(_, values): &Labels| {
            values
                .iter()
                .zip(&readings[0].1)
                .all(|(value, folder)| value.len() > 1 && !value.contains(folder))
                && recur(places.iter().map(|place| &place.folders[..]).zip(values.iter().cloned()))
        };
        let others: Vec<_> = in_files(places).into_iter().flatten().filter(is_other).collect();
        readings.extend(others);
    }
    // Folders such as `walk_1` and `walk_2` that hold one file each may be takes.
    let folders = &readings[0].1;
    let shortened: Option<BTreeSet<_>> = folders.iter().map(|name| stem::without_number(name)).collect();
    if distinct(folders).len() == places.len()
        && shortened.is_some_and(|names| (2..places.len()).contains(&names.len()))
    {
        let separator = folders[0].trim_end_matches(char::is_numeric).chars().next_back().unwrap_or('_');
        readings
            .extend(by_pattern(format!("{{}}{separator}**{}", below(levels.last().copied().unwrap_or(0)))));
    }
    Ok(readings)
}

/// The readings of the files' own names.
fn in_files(places: &[Place]) -> Result<Vec<Labels>> {
    let labels: Vec<_> = places.iter().map(|place| stem::label(&place.stem)).collect();
    if let Some((place, _)) = places.iter().zip(&labels).find(|(_, label)| label.is_empty()) {
        let problem = format!("the name of {} has no label, only a number or a date", place.name);
        return Err(Error::settings(problem).advise(Reading::LabelFromOrTarget));
    }
    let (classes, first) = (distinct(&labels), &places[0].stem);
    // A name may have fields, of which one is the label. Each of its values then comes with several of the others'.
    let separators: Vec<_> = first.matches(['_', '-', ' ']).collect();
    let field = |index: usize| {
        let before: String = separators[..index].iter().map(|separator| format!("*{separator}")).collect();
        let pattern = format!(
            "{before}{{}}{}",
            separators.get(index).map_or(String::new(), |separator| format!("{separator}*"))
        );
        let values = matching(&pattern, places).ok()?;
        let pairs = BTreeSet::from_iter(values.iter().zip(&labels));
        let is_shared = |value: &&String| pairs.iter().filter(|(other, _)| other == value).count() > 1;
        let is_word = |value: &&String| value.starts_with(char::is_alphabetic) && !stem::is_no_class(value);
        let fits = distinct(&values).len() > 1
            && distinct(&values).iter().all(is_word)
            && distinct(&values).iter().filter(|value| is_shared(value)).count() > 1;
        fits.then_some((PathPart::Pattern(pattern), values))
    };
    let has_fields = classes.iter().any(|label| label.contains(['_', '-', ' ']));
    let mut others: Vec<_> = (0..=separators.len()).filter(|_| has_fields).filter_map(field).collect();
    // `speed_1` and `speed_2` may be two classes, or two subjects of one.
    let unnumbered: Vec<_> = classes.iter().filter_map(|label| stem::without_number(label)).collect();
    let are_numbered = BTreeSet::from_iter(&unnumbered).len() < unnumbered.len();
    if others.len() < 2 && classes.len() < places.len() {
        others.clear();
    }
    if are_numbered && others.is_empty() {
        let pattern = format!("{{}}{}*", separators.first().unwrap_or(&"_"));
        others.extend(matching(&pattern, places).ok().map(|values| (PathPart::Pattern(pattern), values)));
    }
    // A number is a take's only if every file has one: `co2` may be no take of `co`.
    let rests =
        || places.iter().zip(&labels).map(|(place, label)| place.stem.replacen(label.as_str(), "", 1));
    if rests().any(|rest| rest.is_empty())
        && rests().any(|rest| stem::trimmed(&rest).trim_matches('.').parse::<u64>().is_ok())
    {
        others.push((
            PathPart::Pattern("{}".to_owned()),
            places.iter().map(|place| place.stem.clone()).collect(),
        ));
    }
    Ok([(PathPart::File, labels.clone())].into_iter().chain(others).collect())
}

/// The depths of the folders that may be classes. Below the first, those that only number their one recording are not.
fn class_levels(places: &[Place]) -> Vec<usize> {
    let mut levels = Vec::new();
    for depth in 0..places.iter().map(|place| place.folders.len()).max().unwrap_or(0) {
        let deep = || places.iter().filter(|place| place.folders.len() > depth);
        let names = distinct(deep().map(|place| &place.folders[depth]));
        let is_choice = names.len() > 1 || deep().count() < places.len();
        let recurs = || recur(deep().map(|place| (&place.folders[..depth], place.folders[depth].clone())));
        let are_takes = || {
            BTreeSet::from_iter(names.iter().map(|name| name.trim_end_matches(char::is_numeric))).len() == 1
                && BTreeSet::from_iter(deep().map(|place| &place.folders[..=depth])).len() == deep().count()
        };
        let may_be_classes = is_choice && !names.iter().all(|name| stem::is_no_class(name));
        if may_be_classes && (levels.is_empty() || recurs() && !are_takes()) {
            levels.push(depth);
        }
    }
    levels
}

/// The names of the innermost folders that may be classes. `asked` says that the user chose folders.
pub(super) fn of_folders(places: &[Place], asked: bool) -> Result<Vec<String>> {
    let depth = class_levels(places).last().copied().unwrap_or(0);
    let (within, beside): (Vec<_>, Vec<_>) = places.iter().partition(|place| place.folders.len() > depth);
    // A file beside the folders is a class of its own, unless the folders only hold more files like it.
    let inner: BTreeSet<_> = within.iter().map(|place| stem::label(&place.stem)).collect();
    let is_doubtful = |label: String| {
        let is_like_others =
            inner.contains(&label) && within.iter().all(|other| other.folders[depth] != label);
        asked || label.is_empty() || stem::is_split(&label) || is_like_others
    };
    // The files of one class are all in its folder.
    if let Some(place) =
        beside.iter().find(|place| !within.is_empty() && is_doubtful(stem::label(&place.stem)))
    {
        let problem =
            format!("{} is in no sub-folder that could name its class; move it into one", place.name);
        return Err(Error::settings(problem).advise(Reading::LabelFromFile));
    }
    let label = |place: &Place| match place.folders.get(depth).or(within.is_empty().then_some(&place.root)) {
        Some(folder) => {
            Some(stem::without_date(folder)).filter(|name| !name.is_empty()).unwrap_or(folder.clone())
        }
        None => stem::label(&place.stem),
    };
    Ok(places.iter().map(label).collect())
}

/// The files' names without their numbers, or with them if nothing else tells the files apart.
pub(super) fn of_files(places: &[Place]) -> Vec<String> {
    let labels: Vec<_> = places.iter().map(|place| stem::label(&place.stem)).collect();
    let are_enough = !labels.contains(&String::new()) && (distinct(&labels).len() > 1 || places.len() == 1);
    if are_enough { labels } else { places.iter().map(|place| place.stem.clone()).collect() }
}

/// The labels of files for a model that has these. `None` if no path names any of them.
pub(super) fn known(places: &[Place], labels: &[String]) -> Option<Vec<String>> {
    let find = |name: &str| {
        let alike = || labels.iter().find(|label| label.to_lowercase() == name.to_lowercase());
        labels.iter().find(|label| *label == name).or_else(alike)
    };
    let of_folder = |name: &String| find(name).or_else(|| find(&stem::without_date(name)));
    let in_folder = |place: &Place| {
        place.folders.iter().enumerate().rev().find_map(|(depth, name)| Some((depth, of_folder(name)?)))
    };
    let in_file = |place: &Place| find(&place.stem).or_else(|| find(&stem::label(&place.stem)));
    let depth = places.iter().find_map(|place| Some(in_folder(place)?.0));
    let label = |place: &Place| match (in_folder(place), depth.and_then(|depth| place.folders.get(depth))) {
        (Some((_, label)), _) => Ok(label.clone()),
        (None, Some(unseen)) => Err(stem::without_date(unseen)),
        (None, None) => {
            of_folder(&place.root).or_else(|| in_file(place)).cloned().ok_or_else(|| stem::label(&place.stem))
        }
    };
    let found: Vec<_> = places.iter().map(label).collect();
    let is_sound = found.iter().any(|label| label.is_ok()) && !found.contains(&Err(String::new()));
    is_sound.then(|| found.into_iter().map(|label| label.unwrap_or_else(|unseen| unseen)).collect())
}

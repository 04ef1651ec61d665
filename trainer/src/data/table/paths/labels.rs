//! Works out which part of their paths holds the files' labels.

use std::collections::{BTreeMap, BTreeSet};

use super::{Place, stem};
use crate::support::error::{Note, Reading};
use crate::support::phrases::{listed, quoted};
use crate::{Error, Result};

/// A label for each file, and a phrase for where they are from.
pub(super) type Labels = (Vec<String>, Note);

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

/// The sub-folders' names, or else the files'.
pub(super) fn found(places: &[Place]) -> Result<Labels> {
    let files_recur = recur(places.iter().map(|place| (&place.folders[..], stem::label(&place.stem))));
    let are_splits = places
        .iter()
        .flat_map(|place| &place.folders)
        .all(|name| stem::is_split(name) || stem::without_date(name).is_empty());
    if class_levels(places).is_empty() && (files_recur || are_splits) {
        return of_files(places, false);
    }
    let (labels, mut note) = of_folders(places, false)?;
    if files_recur {
        note.advice = Some(Reading::LabelFromFile.into());
    }
    Ok((labels, note))
}

/// The depths of the folders that may be classes. Below the first, those with one recording each are not.
fn class_levels(places: &[Place]) -> Vec<usize> {
    let mut levels = Vec::new();
    for depth in 0..places.iter().map(|place| place.folders.len()).max().unwrap_or(0) {
        let deep = || places.iter().filter(|place| place.folders.len() > depth);
        let names = distinct(deep().map(|place| &place.folders[depth]));
        let is_choice = names.len() > 1 || deep().count() < places.len();
        let recurs = || recur(deep().map(|place| (&place.folders[..depth], place.folders[depth].clone())));
        if is_choice && !names.iter().all(|name| stem::is_no_class(name)) && (levels.is_empty() || recurs()) {
            levels.push(depth);
        }
    }
    levels
}

/// `asked` says that the user chose folders, which settles a doubt in favour of the innermost.
pub(super) fn of_folders(places: &[Place], asked: bool) -> Result<Labels> {
    let depth = match class_levels(places)[..] {
        [.., outer, inner] if !asked => {
            let names =
                |depth: usize| listed(distinct(places.iter().filter_map(|place| place.folders.get(depth))));
            let problem = format!(
                "the labels may be the folders {}, or the folders {} within them",
                names(outer),
                names(inner)
            );
            let below = places.iter().map(|place| place.folders.len()).max().unwrap_or(0) - outer;
            return Err(Error::settings(problem)
                .advise(Reading::InnerFolderOr(format!("{{}}{}", "/*".repeat(below)))));
        }
        [.., inner] => inner,
        [] => 0,
    };
    let (within, beside): (Vec<_>, Vec<_>) = places.iter().partition(|place| place.folders.len() > depth);
    // A file beside the folders is a class of its own, unless the folders only hold more files like it.
    let inner: BTreeSet<_> = within.iter().map(|place| stem::label(&place.stem)).collect();
    let is_doubtful = |place: &&&Place| {
        let label = stem::label(&place.stem);
        asked
            || label.is_empty()
            || stem::is_split(&label)
            || inner.contains(&label) && within.iter().all(|other| other.folders[depth] != label)
    };
    if let Some(place) = beside.iter().find(is_doubtful) {
        return Err(Error::settings(format!(
            "{} is in no sub-folder that could name its class; move it into one",
            place.name
        ))
        .advise(Reading::LabelFromFile));
    }
    let label = |place: &Place| match place.folders.get(depth) {
        Some(folder) => {
            Some(stem::without_date(folder)).filter(|name| !name.is_empty()).unwrap_or(folder.clone())
        }
        None => stem::label(&place.stem),
    };
    Ok((places.iter().map(label).collect(), "the folders' names".into()))
}

/// `asked` says that the user chose files, so numbers that may be classes are kept.
pub(super) fn of_files(places: &[Place], asked: bool) -> Result<Labels> {
    let mut labels: Vec<_> = places.iter().map(|place| stem::label(&place.stem)).collect();
    if asked && (labels.contains(&String::new()) || distinct(&labels).len() == 1 && places.len() > 1) {
        labels = places.iter().map(|place| place.stem.clone()).collect();
    }
    if let Some((place, _)) = places.iter().zip(&labels).find(|(_, label)| label.is_empty()) {
        return Err(Error::settings(format!(
            "the name of {} has no label, only a number or a date",
            place.name
        ))
        .advise(Reading::LabelFromOrTarget));
    }
    let mut numbered = BTreeMap::new();
    for label in labels.iter().filter(|_| !asked) {
        if let Some(word) = stem::without_number(label)
            && let Some(other) = numbered.insert(word, label).filter(|other| *other != label)
        {
            let problem =
                format!("{} and {} may be two classes, or two subjects of one", quoted(other), quoted(label));
            return Err(Error::settings(problem).advise(Reading::NumberedLabels));
        }
    }
    Ok((labels, "the files' names".into()))
}

/// The labels of files for a model that has these. `None` if no path names any of them.
pub(super) fn known(places: &[Place], labels: &[String]) -> Option<Labels> {
    let find = |name: &str| {
        labels
            .iter()
            .find(|label| *label == name)
            .or_else(|| labels.iter().find(|label| label.to_lowercase() == name.to_lowercase()))
    };
    let in_folder =
        |place: &Place| {
            place.folders.iter().enumerate().rev().find_map(|(depth, name)| {
                Some((depth, find(name).or_else(|| find(&stem::without_date(name)))?))
            })
        };
    let in_file = |place: &Place| find(&place.stem).or_else(|| find(&stem::label(&place.stem)));
    let depth = places.iter().find_map(|place| Some(in_folder(place)?.0));
    let in_root = |place: &Place| find(&place.root).or_else(|| find(&stem::without_date(&place.root)));
    let label = |place: &Place| match (in_folder(place), depth.and_then(|depth| place.folders.get(depth))) {
        (Some((_, label)), _) => Ok(label.clone()),
        (None, Some(unseen)) => Err(stem::without_date(unseen)),
        (None, None) => {
            in_root(place).or_else(|| in_file(place)).cloned().ok_or_else(|| stem::label(&place.stem))
        }
    };
    let found: Vec<_> = places.iter().map(label).collect();
    let is_sound = found.iter().any(|label| label.is_ok()) && !found.contains(&Err(String::new()));
    is_sound.then(|| {
        (found.into_iter().map(|label| label.unwrap_or_else(|unseen| unseen)).collect(), "the paths".into())
    })
}

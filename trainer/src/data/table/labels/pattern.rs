//! What stands for a pattern's `{}` in each path.

use std::collections::BTreeSet;

use regex::Regex;

use super::Place;
use crate::model::PathPart;
use crate::support::error::Reading;
use crate::support::phrases::{listed, quoted};
use crate::{Error, Result};

/// What the parts are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Labels,
    Groups,
}

/// The part of each path. Where `{}` could start at either of two separators, only one of them may make sense.
pub(super) fn parts(pattern: &str, places: &[Place], purpose: Purpose) -> Result<Vec<String>> {
    let long = matching(pattern, places)?;
    let Some((before, after)) = pattern.split_once(PathPart::MARKS[0]) else { return Ok(long) };
    let Some((start, separator)) = before.rsplit_once('*') else { return Ok(long) };
    if separator.is_empty() || !long.iter().any(|part| part.contains(separator)) {
        return Ok(long);
    }
    let for_short = format!("{start}**{separator}{}{after}", PathPart::MARKS[0]);
    let short = matching(&for_short, places)?;
    let [longs, shorts] = [&long, &short].map(BTreeSet::from_iter);
    let divide_alike =
        longs.len() == shorts.len() && BTreeSet::from_iter(long.iter().zip(&short)).len() == longs.len();
    if divide_alike || shorts.len() == 1 {
        return Ok(long);
    }
    // Files are kept together anyway, so nobody asks for a group for each.
    if purpose == Purpose::Groups && longs.len() == places.len() {
        return Ok(short);
    }
    let problem = format!(
        "in the pattern {}, {{}} may stand for {}, or for {}",
        quoted(pattern),
        listed(shorts),
        listed(longs)
    );
    Err(Error::settings(problem)
        .advise(Reading::EitherPattern([for_short, format!("{before}{}{after}", PathPart::MARKS[1])])))
}

/// Each `*` and the `{}` take as little as they can, from left to right, and `**` takes as much.
pub(super) fn matching(pattern: &str, places: &[Place]) -> Result<Vec<String>> {
    let escaped = regex::escape(&pattern.replace(PathPart::MARKS[1], PathPart::MARKS[0]));
    let parts = escaped.replace(r"\*\*", "[^/]{0,}").replace(r"\*", "[^/]*?").replace(r"\{\}", "([^/]+?)");
    let regex = Regex::new(&format!(r"/{parts}(?:\.[^./]*)?$"))
        .map_err(|error| Error::settings(error.to_string()))?;
    let part = |place: &Place| match regex.captures(&place.path).and_then(|found| found.get(1)) {
        Some(part) => Ok(part.as_str().to_owned()),
        None => Err(Error::settings(format!(
            "the pattern {} does not match the end of {}",
            quoted(pattern),
            place.name
        ))),
    };
    places.iter().map(part).collect()
}

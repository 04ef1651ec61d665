//! The layout of LightGBM's text: a header and trees in lines of `key=value`, and then some sections.

use std::str::FromStr;

use crate::Result;
use crate::import::splits::check_lengths;
use crate::import::{damaged, unknown};
use crate::support::phrases::quoted;

/// What follows the trees. Version 2 spells the importances with a space, and at first had no `end of trees`.
const END_OF_TREES: &str = "end of trees";
const IMPORTANCES: [&str; 2] = ["feature_importances:", "feature importances:"];

pub struct File<'a> {
    pub header: Section<'a>,
    body: &'a str,
    /// The JSON of `pandas_categorical`.
    pub categories: Option<&'a str>,
}

impl<'a> File<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let ends = [END_OF_TREES, IMPORTANCES[1]].map(|mark| text.find(&format!("\n{mark}")));
        let end = ends.into_iter().flatten().min().ok_or_else(|| damaged("it ends among its trees"))?;
        let (body, rest) = text.split_at(end);
        let header = Section(body.split("\nTree=").next().unwrap_or_default());

        let (mut categories, mut in_parameters, mut has_parameters) = (None, false, false);
        for line in rest.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let is_importance =
                line.rsplit_once('=').is_some_and(|(_, figure)| figure.parse::<f64>().is_ok());
            match (line, line.strip_prefix("pandas_categorical:")) {
                ("parameters:", _) => in_parameters = true,
                ("end of parameters", _) => (in_parameters, has_parameters) = (false, true),
                // These are the settings of training, whose effects are in the header and the trees.
                _ if in_parameters => {}
                (_, Some(list)) => categories = Some(list),
                _ if line == END_OF_TREES
                    || IMPORTANCES.contains(&line)
                    || is_importance && !has_parameters => {}
                _ => return Err(unknown("section", line, "LightGBM's file")),
            }
        }
        if in_parameters || !has_parameters && header.version() != "v2" {
            return Err(damaged("it lacks the line `end of parameters`"));
        }
        Ok(Self { header, body, categories })
    }

    pub fn trees(&self) -> impl Iterator<Item = Section<'a>> + Clone + use<'a> {
        self.body.split("\nTree=").skip(1).map(Section)
    }
}

/// The lines of the header or of one tree, after a first line that names it.
#[derive(Clone, Copy)]
pub struct Section<'a>(&'a str);

impl<'a> Section<'a> {
    /// Each key, and its value if it has one.
    fn entries(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let lines = self.0.lines().skip(1).map(str::trim_ascii).filter(|line| !line.is_empty());
        lines.map(|line| line.split_once('=').unwrap_or((line, "")))
    }

    /// Refuses any key but these, and any that comes twice.
    pub fn only(self, keys: &[&str], place: &str) -> Result<()> {
        let mut seen = vec![false; keys.len()];
        for (key, _) in self.entries() {
            let index =
                keys.iter().position(|known| *known == key).ok_or_else(|| unknown("field", key, place))?;
            if std::mem::replace(&mut seen[index], true) {
                return Err(damaged(format!("`{key}` comes twice")));
            }
        }
        Ok(())
    }

    pub fn get(self, key: &str) -> Option<&'a str> {
        self.entries().find_map(|(own, value)| (own == key).then_some(value))
    }

    /// The first files of version 2 do not say so.
    pub fn version(self) -> &'a str {
        self.get("version").unwrap_or("v2")
    }

    pub fn words(self, key: &str) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.get(key).unwrap_or_default().split(' ').filter(|word| !word.is_empty())
    }

    /// The `count` values of a key.
    pub fn list<T: FromStr>(self, key: &str, count: usize) -> Result<Vec<T>> {
        if count > 0 && self.get(key).is_none() {
            return Err(damaged(format!("`{key}` is missing")));
        }
        check_lengths(count, &[self.words(key).count()])?;
        let parse = |word: &str| word.parse().map_err(|_| damaged(format!("`{key}` holds {}", quoted(word))));
        self.words(key).map(parse).collect()
    }

    pub fn number<T: FromStr>(self, key: &str) -> Result<T> {
        Ok(self.list(key, 1)?.remove(0))
    }
}

//! Finds a column by its name.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::sheet::Sheet;
use crate::support::error::Reading;
use crate::support::phrases::{listed, quoted};
use crate::{Error, Result};

/// A file's columns by the [`key`] of their names.
#[derive(Clone, Debug, Default)]
pub(super) struct Index(HashMap<String, Vec<usize>>);

impl Index {
    pub fn new(names: &[String]) -> Self {
        let mut index = Self::default();
        for (column, name) in names.iter().enumerate() {
            index.0.entry(key(name)).or_default().push(column);
        }
        index
    }
}

/// What is left of a name without letter case, spaces, underscores and commas.
fn key(name: &str) -> String {
    name.nfkc()
        .filter(|&c| !c.is_whitespace() && !"_,".contains(c))
        .flat_map(char::to_lowercase)
        .flat_map(char::to_uppercase)
        .collect()
}

/// Whether two spellings name the same column.
pub(crate) fn same_name(first: &str, second: &str) -> bool {
    key(first) == key(second)
}

/// Whether a word is in a list that has spaces between its words.
pub(super) fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// The words of a name, in lower case: `sampleNo_2` has `sample` and `no`.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in name.chars() {
        if after_lower && c.is_uppercase() {
            spaced.push(' ');
        }
        after_lower = c.is_lowercase();
        spaced.extend(c.to_lowercase());
    }
    spaced.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

impl Sheet {
    /// The columns that a name can mean: those spelled just so, or else those with the same key.
    /// A column with no name answers to its number too.
    pub fn matches(&self, name: &str) -> Vec<usize> {
        let Some(alike) = self.index.0.get(&key(name)) else {
            let place = name.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
            return place.filter(|&place| self.unnamed.get(place) == Some(&true)).into_iter().collect();
        };
        let exact: Vec<_> = alike.iter().copied().filter(|&column| self.names[column] == name).collect();
        if exact.is_empty() { alike.clone() } else { exact }
    }

    /// The one column that a name means.
    pub fn find(&self, name: &str) -> Result<usize> {
        match self.matches(name)[..] {
            [column] => Ok(column),
            [] => Err(self.no_column(name)),
            [first, second, ..] => Err(Error::data(format!(
                "{}, line {}: columns {} and {} are both called {}; rename one of them",
                self.name,
                self.first_line,
                first + 1,
                second + 1,
                quoted(name)
            ))),
        }
    }

    pub fn no_column(&self, name: &str) -> Error {
        let wanted = key(name);
        let likeness = |other: &String| {
            strsim::jaro_winkler(&wanted, &key(&other.chars().take(200).collect::<String>()))
        };
        let nearest =
            self.names.iter().rev().map(|other| (likeness(other), other)).max_by(|a, b| a.0.total_cmp(&b.0));
        let hint = match nearest {
            Some((likeness, other)) if likeness > 0.8 => format!("; did you mean {}?", quoted(other)),
            _ => ".".to_owned(),
        };
        let is_below =
            self.columns.iter().any(|column| column.iter().take(20).any(|cell| key(cell) == wanted));
        let error = Error::data(format!(
            "{}, line {}: there is no column {}{hint} The file has {}",
            self.name,
            self.first_line,
            quoted(name),
            listed(self.own_names())
        ));
        if self.has_header && name.strip_prefix("column").unwrap_or(name).parse::<usize>().is_ok() {
            error.advise(Reading::NotTheHeader)
        } else if self.own_names().len() == 1 {
            error.advise(Reading::Delimiter)
        } else if is_below || !self.notes.is_empty() {
            error.advise(Reading::HeaderLine)
        } else {
            error
        }
    }
}

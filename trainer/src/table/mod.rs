//! Reads delimited text into a [`Dataset`].

use std::path::PathBuf;

use crate::dataset::Target;
use crate::model::Feature;
use crate::{Dataset, Error, Result};

/// How a file is written, where that is not to be worked out from the file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Format {
    /// The first row is data.
    pub no_header: bool,
    /// What stands between cells.
    pub delimiter: Option<u8>,
}

/// What kind of answer to learn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// One of a few labels.
    Classification,
    /// A number.
    Regression,
}

/// What each column is for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Roles {
    /// The column to predict.
    pub target: String,
    /// `None` takes text, or a few whole numbers, for classes.
    pub task: Option<Task>,
    /// The features, in row order. `None` takes every other column that can serve.
    pub features: Option<Vec<String>>,
    /// Columns to leave out.
    pub drop: Vec<String>,
    /// The column of row weights.
    pub weight: Option<String>,
    /// The column that says which rows belong together.
    pub group: Option<String>,
}

/// A result, with sentences that the user should read.
#[derive(Clone, Debug, PartialEq)]
pub struct Noted<T> {
    /// The result.
    pub value: T,
    /// What was left out, skipped or not recognised.
    pub notes: Vec<String>,
}

/// The cells of one or more files.
#[derive(Debug, Default)]
pub struct Table {
    header: csv::StringRecord,
    rows: Vec<csv::StringRecord>,
}

impl Table {
    /// Reads files that have the same columns.
    pub fn read(paths: &[PathBuf], format: &Format) -> Result<Self> {
        let mut table = Self::default();
        for path in paths {
            let bytes = std::fs::read(path).map_err(Error::io(path))?;
            let part = Self::from_bytes(&path.display().to_string(), &bytes, format)?;
            table.header = part.header;
            table.rows.extend(part.rows);
        }
        Ok(table)
    }

    /// Reads a file that is in memory. Messages call it `name`.
    pub fn from_bytes(name: &str, bytes: &[u8], format: &Format) -> Result<Self> {
        let fail = |error| Error::Data(format!("{name}: {error}"));
        let mut reader =
            csv::ReaderBuilder::new().delimiter(format.delimiter.unwrap_or(b',')).from_reader(bytes);
        let header = reader.headers().map_err(fail)?.clone();
        Ok(Self { header, rows: reader.records().collect::<csv::Result<_>>().map_err(fail)? })
    }

    /// The rows to learn from.
    pub fn dataset(&self, roles: &Roles) -> Result<Noted<Dataset>> {
        let free = |name: &&str| *name != roles.target && !roles.drop.iter().any(|dropped| dropped == name);
        let features: Vec<_> = match &roles.features {
            Some(names) => names.iter().map(Feature::numeric).collect(),
            None => self.header.iter().filter(free).map(Feature::numeric).collect(),
        };
        let mut labels: Vec<_> = self.cells(&roles.target)?.map(str::to_owned).collect();
        labels.sort();
        labels.dedup();
        let classes = roles.task.map_or(labels.len() <= 32, |task| task == Task::Classification);
        self.dataset_for(&features, &roles.target, classes.then_some(&labels), roles.weight.as_deref())
    }

    /// A model's features, by column, for every row.
    pub fn columns_for(&self, features: &[Feature]) -> Result<Noted<Vec<Vec<f32>>>> {
        let value = features.iter().map(|feature| self.parsed(&feature.name)).collect::<Result<_>>()?;
        Ok(Noted { value, notes: Vec::new() })
    }

    /// The rows to score a model on. `labels` are the model's, or `None` where it predicts a value.
    pub fn dataset_for(
        &self,
        features: &[Feature],
        target: &str,
        labels: Option<&[String]>,
        weight: Option<&str>,
    ) -> Result<Noted<Dataset>> {
        let answers = match labels {
            None => Target::Values(self.parsed(target)?),
            Some(labels) => {
                let index = |cell| {
                    let found = labels.iter().position(|label| label == cell);
                    found
                        .map(|index| index as u16)
                        .ok_or_else(|| Error::Data(format!("unknown label {cell}")))
                };
                let indices = self.cells(target)?.map(index).collect::<Result<_>>()?;
                Target::Classes { labels: labels.to_vec(), indices }
            }
        };
        let value = Dataset {
            features: features.to_vec(),
            columns: self.columns_for(features)?.value,
            target_name: target.to_owned(),
            target: answers,
            weights: weight.map(|name| self.parsed(name)).transpose()?,
            groups: None,
        };
        Ok(Noted { value, notes: Vec::new() })
    }

    fn cells(&self, name: &str) -> Result<impl Iterator<Item = &str>> {
        let column = self.header.iter().position(|cell| cell == name);
        let column = column.ok_or_else(|| Error::Data(format!("there is no column {name}")))?;
        Ok(self.rows.iter().map(move |row| &row[column]))
    }

    fn parsed<T: std::str::FromStr>(&self, name: &str) -> Result<Vec<T>> {
        let parse = |cell: &str| {
            let text = if matches!(cell, "" | "NA" | "?") { "NaN" } else { cell };
            text.parse().map_err(|_| Error::Data(format!("column {name}: {cell} is not a number")))
        };
        self.cells(name)?.map(parse).collect()
    }
}

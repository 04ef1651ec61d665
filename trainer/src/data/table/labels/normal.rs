//! Keeps labelled faults out of what a detector or a baseline learns as normal. `docs/anomalies.md` gives the rules.

use std::collections::BTreeSet;

use serde_json::Value;

use super::health::{self, Health};
use super::{FEW_NUMBERS, PathLabels};
use crate::data::table::Table;
use crate::data::table::sheet::names::names_labels;
use crate::data::table::sheet::{number, words};
use crate::model::{Findings, PathPart};
use crate::support::error::{Note, Reading};
use crate::support::phrases::{counted, listed, quoted};
use crate::{Error, Model, Result};

/// The facts of a model's training that hold a [`Normal`].
const NORMAL_FACT: &str = "normal_label";
const FAULTS_FACT: &str = "fault_labels";
const READINGS_FACT: &str = "not_labels";

/// What is known of which rows are normal.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Normal {
    /// The labels of normal rows. Where there are any, rows with other labels are left out.
    pub labels: Vec<String>,
    /// Labels that were left out before.
    pub faults: Vec<String>,
    /// A column of labels, whatever it is called.
    pub column: Option<String>,
    /// Columns that hold no labels, whatever they look like.
    pub not_labels: Vec<String>,
}

/// What [`Table::keep_normal`] found.
#[derive(Debug)]
pub struct Sorted {
    /// The labels of the rows that were kept and left out, and the first column that has any.
    pub normal: Normal,
    /// Every column of labels. They are no features.
    pub columns: Vec<String>,
    /// The rows that were left out as faults, if any were.
    pub faults: Option<Table>,
}

impl Normal {
    /// What a detector remembers. To a classifier, the classes that it learned are normal.
    pub fn of(model: &Model) -> Self {
        let list = |fact: &str| {
            let stored = model.training.findings.facts.get(fact).unwrap_or(&Value::Null);
            let items = stored.as_array().map_or(std::slice::from_ref(stored), Vec::as_slice);
            items.iter().filter_map(|item| Some(item.as_str()?.to_owned())).collect::<Vec<_>>()
        };
        let inputs = model.window.as_ref().map_or_else(|| model.features.clone(), |window| window.columns());
        let classes = model.output.labels().split_last().map_or(&[][..], |(_unknown, known)| known);
        Self {
            labels: if model.is_detector() { list(NORMAL_FACT) } else { classes.to_vec() },
            faults: list(FAULTS_FACT),
            column: Some(model.target.clone()),
            not_labels: inputs.into_iter().map(|input| input.name).chain(list(READINGS_FACT)).collect(),
        }
    }

    /// The same, with the labels that an earlier model knew and that these rows do not have.
    #[must_use]
    pub fn after(&self, earlier: &Self) -> Self {
        let is_absent = |label: &&String| !self.labels.contains(label) && !self.faults.contains(label);
        let joined = |own: &[String], more: &[String]| {
            own.iter().chain(more.iter().filter(is_absent)).cloned().collect()
        };
        Self {
            labels: joined(&self.labels, &earlier.labels),
            faults: joined(&self.faults, &earlier.faults),
            ..self.clone()
        }
    }

    /// Has a detector remember it.
    pub fn record(&self, findings: &mut Findings) {
        match &self.labels[..] {
            [] => {}
            [only] => findings.record(NORMAL_FACT, only.as_str()),
            several => findings.record(NORMAL_FACT, several),
        }
        for (fact, list) in [(FAULTS_FACT, &self.faults), (READINGS_FACT, &self.not_labels)] {
            if !list.is_empty() {
                findings.record(fact, &list[..]);
            }
        }
    }

    /// Whether a label means normal where a detector is scored.
    pub(in crate::data) fn includes(&self, label: &str) -> bool {
        self.names(label) || health::says_normal(label) && !self.faults.iter().any(|fault| fault == label)
    }

    /// Whether a label is among those that are known to be normal.
    pub fn names(&self, label: &str) -> bool {
        self.labels.iter().any(|name| health::is_named(label, name))
    }
}

/// A column, or a part of the paths, that may say which rows are faults.
struct Labelling {
    /// What messages call it.
    name: String,
    column: Option<String>,
    /// Its labels, with what each says. That of a row with none is empty.
    labels: Vec<(String, Option<Health>)>,
    /// Each row's index into those.
    rows: Vec<u32>,
    /// Whether some rows may be faults, as far as its own labels tell.
    is_suspect: bool,
}

impl Table {
    /// Leaves out the rows whose labels are not the normal ones. If those are not known, and some rows may be labelled
    /// as faults in a column or in their paths, that is an error. `part` says where in the paths the labels are.
    pub fn keep_normal(&mut self, known: &Normal, part: Option<&PathPart>) -> Result<Sorted> {
        let columns = self.label_columns(known);
        let looked_like_labels = self.label_columns(&Normal::default());
        let not_labels = looked_like_labels.into_iter().filter(|name| !columns.contains(name)).collect();
        let mut found = Normal { column: columns.first().cloned(), not_labels, ..Normal::default() };
        let (mut faults, mut left_out) = (Vec::new(), Vec::<Note>::new());
        // Leaving rows out changes what the other labels say, so they are looked at again each time.
        let labellings = loop {
            let mut labellings = self.labellings(&columns, known, part)?;
            let Some(place) = labellings.iter().position(|labelling| labelling.divides(known)) else {
                break labellings;
            };
            let Labelling { name, labels, rows, .. } = labellings.swap_remove(place);
            let (normal, others): (Vec<_>, Vec<_>) =
                labels.iter().map(|(label, _)| label.clone()).partition(|label| known.names(label));
            let (is_normal, is_labelled): (Vec<_>, Vec<_>) =
                labels.iter().map(|(label, _)| (known.names(label), !label.is_empty())).unzip();
            let marks =
                |test: &dyn Fn(usize) -> bool| rows.iter().map(|&label| test(label as usize)).collect();
            let (kept, faulty): (Vec<_>, Vec<_>) =
                (marks(&|label| is_normal[label]), marks(&|label| !is_normal[label] && is_labelled[label]));
            faults.extend(self.sheets_with(&faulty));
            self.sheets = self.sheets_with(&kept);
            let count = counted(rows.len() - self.rows(), "row");
            left_out.push(
                format!("Left out {count} that are not normal, with {} in {name}.", listed(&others)).into(),
            );
            found.labels.extend(normal);
            found.faults.extend(others.into_iter().filter(|label| !label.is_empty()));
        };
        for labelling in labellings {
            labelling.check(known)?;
            let labels = labelling.labels.into_iter().map(|(label, _)| label);
            let is_its_own = labelling.column.is_some() && labelling.column == found.column;
            found.labels.extend(labels.filter(|label| known.names(label) || is_its_own && !label.is_empty()));
        }
        found.labels = BTreeSet::from_iter(found.labels).into_iter().collect();
        self.notes.extend(left_out);
        let faults = (!faults.is_empty()).then(|| self.with(faults));
        Ok(Sorted { normal: found, columns, faults })
    }

    /// The columns that may say which rows are faults, the likeliest first.
    pub(super) fn label_columns(&self, known: &Normal) -> Vec<String> {
        let first = &self.sheets[0];
        let places = |names: &[String]| names.iter().flat_map(|name| first.matches(name)).collect::<Vec<_>>();
        let (given, others) = (places(known.column.as_slice()), places(&known.not_labels));
        let rank = |(place, name): (usize, &String)| {
            let is_open = !others.contains(&place)
                && self.column(name).is_ok_and(|column| !self.is_status_byte(&column));
            let reasons = [
                given.contains(&place) && self.has_column(name),
                is_open && names_labels(name),
                is_open && self.tells_health(name),
            ];
            Some((reasons.iter().position(|&holds| holds)?, name.clone()))
        };
        let mut ranked: Vec<_> =
            first.fields().iter().map(|field| &field.name).enumerate().filter_map(rank).collect();
        ranked.sort_by_key(|&(rank, _)| rank);
        ranked.into_iter().map(|(_, name)| name).collect()
    }

    /// Whether a column has a few values, and its name or one of those speaks of health.
    fn tells_health(&self, name: &str) -> bool {
        let Some(values) = self.column(name).ok().and_then(|column| column.few_values(FEW_NUMBERS)) else {
            return false;
        };
        // A switch has these values too.
        let is_telling = |value: &str| {
            Health::of(value).is_some() && words::truth(value).is_none() && !number::is_number(value)
        };
        // Among statisticians, a `y` of zeros and ones is the answer.
        let is_the_answer = name.eq_ignore_ascii_case("y") && values.iter().eq(&["0", "1"]);
        is_the_answer || is_telling(name) || values.into_iter().any(is_telling)
    }

    fn labellings(
        &self,
        columns: &[String],
        known: &Normal,
        part: Option<&PathPart>,
    ) -> Result<Vec<Labelling>> {
        let health = |said: Option<Health>, label: &String| {
            if known.faults.contains(label) { Some(Health::Faulty) } else { said }
        };
        let mut labellings = Vec::new();
        for column in columns {
            let levels = self.levels(column)?;
            let blank = levels.values.len() as u32;
            let labels = levels.values.into_iter().chain(levels.rows.contains(&None).then(String::new));
            let labels: Vec<_> = labels
                .map(|label| (label.clone(), health(Health::of_cell(column, &label), &label)))
                .collect();
            let is_normal = |(label, said): &(String, _)| *said == Some(Health::Normal) || label.is_empty();
            // The one label of all rows is normal, unless it says otherwise or the normal ones are known to be others.
            let has_rivals = !known.labels.is_empty() && known.column.as_ref() == Some(column);
            let is_alone = matches!(labels[..], [(_, None)]) && !has_rivals;
            labellings.push(Labelling {
                name: format!("column {}", quoted(column)),
                column: Some(column.clone()),
                is_suspect: !is_alone && !labels.iter().all(is_normal),
                rows: levels.rows.into_iter().map(|level| level.unwrap_or(blank)).collect(),
                labels,
            });
        }
        for PathLabels { name, of_files, may_be_classes } in self.path_labels(part)? {
            let distinct: Vec<_> = BTreeSet::from_iter(of_files.iter().cloned()).into_iter().collect();
            let index = |label: &String| distinct.binary_search(label).unwrap_or(0) as u32;
            let rows = of_files.iter().zip(self.files());
            let rows =
                rows.flat_map(|(label, (_, rows))| std::iter::repeat_n(index(label), rows.len())).collect();
            let labels: Vec<_> =
                distinct.iter().map(|label| (label.clone(), health(Health::of(label), label))).collect();
            let is_suspect = match &labels[..] {
                [(only, _)] => health::is_a_fault(only) || known.faults.contains(only),
                several
                    if several
                        .iter()
                        .all(|(label, said)| *said == Some(Health::Normal) || label.is_empty()) =>
                {
                    false
                }
                several => {
                    several.iter().any(|(_, said)| said.is_some()) || may_be_classes && columns.is_empty()
                }
            };
            labellings.push(Labelling { name: name.to_owned(), column: None, labels, rows, is_suspect });
        }
        Ok(labellings)
    }
}

impl Labelling {
    /// Whether some of its labels are known to be normal, and others are not.
    fn divides(&self, known: &Normal) -> bool {
        self.labels.iter().any(|(label, _)| known.names(label)) && !self.is_settled(known)
    }

    fn is_settled(&self, known: &Normal) -> bool {
        self.labels.iter().all(|(label, _)| known.names(label) || label.is_empty())
    }

    /// Refuses rows that may be faults.
    fn check(&self, known: &Normal) -> Result<()> {
        if !self.is_suspect || self.is_settled(known) {
            return Ok(());
        }
        let those = |test: &dyn Fn(Option<Health>) -> bool| {
            self.labels
                .iter()
                .filter(|(_, said)| test(*said))
                .map(|(label, _)| label.clone())
                .collect::<Vec<_>>()
        };
        let (likely, all) = (those(&|said| said == Some(Health::Normal)), those(&|_| true));
        let may_all_be = those(&|said| said.is_some()).is_empty().then(|| all.clone());
        let problem = format!("some rows may be labelled as faults, with {} in {}", listed(all), self.name);
        Err(Error::data(problem).advise(Reading::NameNormal {
            likely,
            may_all_be,
            is_column: self.column.is_some(),
        }))
    }
}

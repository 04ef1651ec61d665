//! Gives a table's columns their roles: for training, for predicting and for scoring.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::answers::{Answers, Wanted};
use super::features::{Asked, Outcome, known_feature, new_feature};
use super::{Cell, Column, Levels, giveaway};
use crate::data::Grouping;
use crate::data::table::sheet::names::names_a_subject;
use crate::data::table::sheet::{LABEL, Origin, Sheet};
use crate::data::table::{Noted, Roles, Table, in_order};
use crate::model::{Feature, MAX_FEATURES};
use crate::support::error::{Note, Reading};
use crate::support::phrases::{counted, listed, quoted};
use crate::{Dataset, Error, Result};

/// Every row of a table in its place, as a time series needs them.
#[derive(Clone, Debug, PartialEq)]
pub struct Samples {
    /// All rows. One that is not labelled has class 0 or the value 0, and a weight of 1.
    pub data: Dataset,
    /// For each row, whether it has a target and a weight above zero.
    pub labelled: Vec<bool>,
}

/// What becomes of rows with no target or no weight.
#[derive(Clone, Copy, PartialEq)]
enum Gaps {
    Skip,
    Keep,
}

impl Table {
    /// The rows to learn from. Those with no target or a weight of zero are skipped and counted.
    pub fn dataset(&self, roles: &Roles) -> Result<Noted<Dataset>> {
        let Noted { value, notes } = self.for_training(roles, Gaps::Skip)?;
        Ok(Noted { value: value.data, notes })
    }

    /// [`Self::dataset`], in the groups that no split may divide.
    pub(crate) fn grouped_dataset(&self, roles: &Roles) -> Result<Noted<(Dataset, Grouping)>> {
        self.grouped(self.for_training(roles, Gaps::Skip)?, roles)
    }

    /// The rows for a model of these features, in the groups that no split may divide. Of the roles, the target, the
    /// weight and the group count. `labels` are the model's, or `None` where it predicts a value. Labels that it never
    /// saw come after its own.
    pub fn dataset_for(
        &self,
        features: &[Feature],
        roles: &Roles,
        labels: Option<&[String]>,
    ) -> Result<Noted<(Dataset, Grouping)>> {
        let mut read =
            self.for_scoring(features, &roles.target, labels, roles.weight.as_deref(), Gaps::Skip)?;
        if let Some(column) = &roles.group {
            read.value.data.groups = Some(groups(&self.column(column)?.only(&read.value.labelled))?);
        }
        self.grouped(read, roles)
    }

    fn grouped(&self, read: Noted<Samples>, roles: &Roles) -> Result<Noted<(Dataset, Grouping)>> {
        let Noted { value: Samples { mut data, labelled }, notes } = read;
        let grouping =
            data.keep_files_together(self.files_of(&labelled), roles.group.as_deref(), roles.all_normal);
        let column = roles.group.as_deref().map(|column| self.column(column)).transpose()?;
        let names = column.map(|column| Levels::of(&column.only(&labelled)).values);
        Ok(Noted { value: (data, grouping.named(names)), notes })
    }

    /// The name of the file of each row that is marked.
    pub(in crate::data) fn files_of(&self, marks: &[bool]) -> Vec<&str> {
        self.files().flat_map(|(name, rows)| rows.filter(|&row| marks[row]).map(move |_| name)).collect()
    }

    /// As [`Self::dataset`], but no row is skipped.
    pub fn samples(&self, roles: &Roles) -> Result<Noted<Samples>> {
        self.for_training(roles, Gaps::Keep)
    }

    /// A model's features, by column, for every row.
    pub fn columns_for(&self, features: &[Feature]) -> Result<Noted<Vec<Vec<f32>>>> {
        let mut notes = self.notes();
        let value = read_known(&self.find_features(features, &mut notes)?, features, &mut notes)?;
        Ok(Noted { value, notes })
    }

    /// As [`Self::dataset_for`], but no row is skipped.
    pub fn samples_for(
        &self,
        features: &[Feature],
        target: &str,
        labels: Option<&[String]>,
        weight: Option<&str>,
    ) -> Result<Noted<Samples>> {
        self.for_scoring(features, target, labels, weight, Gaps::Keep)
    }

    fn for_training(&self, roles: &Roles, gaps: Gaps) -> Result<Noted<Samples>> {
        let mut notes = self.notes();
        let target = self.column(&roles.target)?;
        notes.extend(self.label_note.clone().filter(|_| target.first().origin == Origin::Added));
        let [weight, group] = [&roles.weight, &roles.group]
            .map(|name| name.as_deref().map(|name| self.column(name)).transpose());
        let (weight, group) = (weight?, group?);
        if let Some(both) =
            [&weight, &group].into_iter().flatten().find(|column| column.places == target.places)
        {
            return Err(Error::settings(format!(
                "{} cannot be both the target and a weight or group",
                quoted(both.name())
            )));
        }
        group.iter().try_for_each(|group| group.check_text(&[]))?;
        let taken: Vec<_> = [Some(&target), weight.as_ref(), group.as_ref()].into_iter().flatten().collect();
        let candidates = self.candidates(roles, &taken, &mut notes)?;

        let mut answers = Answers::read(&target, weight.as_ref(), Wanted::New(roles.task), &mut notes)?;
        let rows = rows_to_read(&mut answers, gaps);
        let (features, columns) = self.read_new(&candidates, &rows, &mut notes)?;
        // A sample may have no group, so windows read theirs apart.
        let groups =
            group.filter(|_| gaps == Gaps::Skip).map(|group| groups(&group.only(&rows))).transpose()?;
        let Answers { usable, target: answer, weights } = answers;
        let data = Dataset {
            features,
            columns,
            target_name: target.name().to_owned(),
            target: answer,
            weights,
            groups,
            missing: self.missing.spellings(),
        };
        if roles.group.is_none() {
            notes.extend(giveaways(&candidates, &rows, &data));
        }
        Ok(Noted { value: Samples { data, labelled: usable }, notes })
    }

    fn for_scoring(
        &self,
        features: &[Feature],
        target_name: &str,
        labels: Option<&[String]>,
        weight: Option<&str>,
        gaps: Gaps,
    ) -> Result<Noted<Samples>> {
        let mut notes = self.notes();
        let columns = self.find_features(features, &mut notes)?;
        let target = self.column(target_name).map_err(|error| match target_name.starts_with(LABEL) {
            true => self.refuse_intervals().err().unwrap_or_else(|| {
                let problem = format!(
                    "{} has no column {}, and its path names none of the model's labels",
                    self.name(),
                    quoted(target_name)
                );
                Error::data(problem).advise(Reading::LabelFromOrTarget)
            }),
            false => error,
        })?;
        notes.extend(self.label_note.clone().filter(|_| target.first().origin == Origin::Added));
        if columns.iter().any(|column| column.places == target.places) {
            return Err(self.sheets[0].no_column(target_name));
        }
        let weight = weight.map(|name| self.column(name)).transpose()?;
        let mut answers = Answers::read(&target, weight.as_ref(), Wanted::Known(labels), &mut notes)?;
        let rows = rows_to_read(&mut answers, gaps);
        let columns: Vec<_> = columns.iter().map(|column| column.only(&rows)).collect();
        let data = Dataset {
            features: features.to_vec(),
            columns: read_known(&columns, features, &mut notes)?,
            target_name: target_name.to_owned(),
            target: answers.target,
            weights: answers.weights,
            groups: None,
            missing: self.missing.spellings(),
        };
        Ok(Noted { value: Samples { data, labelled: answers.usable }, notes })
    }

    /// The columns that may become features, in row order. `taken` have other roles, the target first.
    fn candidates(
        &self,
        roles: &Roles,
        taken: &[&Column],
        notes: &mut Vec<Note>,
    ) -> Result<Vec<(Column<'_>, Asked)>> {
        let first = &self.sheets[0];
        let mut dropped = BTreeSet::new();
        for name in &roles.drop {
            let places = first.matches(name);
            if places.is_empty() && self.sheets.iter().all(|sheet| !sheet.has(name)) {
                return Err(first.no_column(name));
            }
            dropped.extend(places);
        }
        let categories = roles.categories.iter().map(|name| first.find(name)).collect::<Result<Vec<_>>>()?;

        let (places, asked): (Vec<_>, _) = match &roles.features {
            Some(names) => {
                (names.iter().map(|name| first.find(name)).collect::<Result<_>>()?, Asked::AsFeature)
            }
            None => {
                notes.extend(self.sheets[1..].iter().filter_map(|sheet| {
                    let extra: Vec<_> = sheet.names().filter(|name| !first.has(name)).collect();
                    (!extra.is_empty()).then(|| {
                        format!(
                            "Left out {} of {}: not in {}.",
                            listed(extra),
                            sheet.about.name,
                            first.about.name
                        )
                        .into()
                    })
                }));
                let is_free = |place: &usize| taken.iter().all(|column| column.places[0] != *place);
                ((0..first.own().len()).filter(is_free).collect(), Asked::No)
            }
        };
        let mut seen = BTreeSet::from([taken[0].places[0]]);
        let candidate = |place: usize| {
            let name = &first.fields()[place].name;
            if !seen.insert(place) {
                let problem = if place == taken[0].places[0] { ", which is the target" } else { " twice" };
                return Err(Error::setting("features", format!("names {}{problem}", quoted(name))));
            }
            Ok((self.column(name)?, if categories.contains(&place) { Asked::AsCategories } else { asked }))
        };
        places.into_iter().filter(|place| !dropped.contains(place)).map(candidate).collect()
    }

    fn read_new(
        &self,
        candidates: &[(Column, Asked)],
        rows: &[bool],
        notes: &mut Vec<Note>,
    ) -> Result<(Vec<Feature>, Vec<Vec<f32>>)> {
        let first = &self.sheets[0];
        let read = |(column, asked): &(Column, Asked)| new_feature(&column.only(rows), *asked);
        let (mut features, mut columns, mut unused) = (Vec::new(), Vec::new(), Vec::new());
        for (outcome, (column, _)) in in_order(candidates.par_iter().map(read))?.into_iter().zip(candidates) {
            match outcome {
                Outcome::Used(feature, values) => {
                    features.push(feature);
                    columns.push(values.value);
                    notes.extend(values.notes);
                }
                Outcome::LeftOut(reason) => unused.push(format!("{} ({reason})", quoted(column.name()))),
            }
        }
        let unused = (!unused.is_empty()).then(|| unused.join(", "));
        if features.is_empty() {
            let problem = format!("{} has no column to learn from beside the target", first.about.name);
            return Err(match unused {
                Some(unused) => Error::data(format!("{problem}, having left out {unused}"))
                    .advise(Reading::FeaturesOverrule),
                None => Error::data(problem),
            });
        }
        if features.len() > MAX_FEATURES {
            let problem = format!(
                "{} has {} features, and the limit is {MAX_FEATURES}",
                first.about.name,
                features.len()
            );
            return Err(Error::data(problem).advise(Reading::FewerFeatures));
        }
        notes.extend(
            unused.map(|unused| Note::advising(format!("Left out {unused}."), Reading::FeaturesOverrule)),
        );
        Ok((features, columns))
    }

    /// A model's columns: by name, or in the model's order where a bare log has just those.
    fn find_features(&self, features: &[Feature], notes: &mut Vec<Note>) -> Result<Vec<Column<'_>>> {
        let by_name: Result<Vec<_>> = features.iter().map(|feature| self.column(&feature.name)).collect();
        let is_bare = |sheet: &Sheet| {
            sheet.about.no_header.is_none() && sheet.own().iter().all(|field| field.origin == Origin::Unnamed)
        };
        if by_name.is_err() && self.sheets.iter().all(is_bare) {
            let names = listed(features.iter().map(|feature| &feature.name));
            if let Some(sheet) = self.sheets.iter().find(|sheet| sheet.own().len() != features.len()) {
                return Err(Error::data(format!(
                    "{} has {} and no header, and the model takes {names}",
                    sheet.about.name,
                    counted(sheet.own().len(), "column")
                ))
                .advise(Reading::NameColumns));
            }
            notes
                .push(format!("With no header, the columns are taken in the model's order: {names}.").into());
            return Ok((0..features.len())
                .map(|place| self.column_at(vec![place; self.sheets.len()]))
                .collect());
        }
        let columns = by_name?;
        // Features `x` and `X` must not both be read from a file's one `x`.
        for (index, sheet) in self.sheets.iter().enumerate() {
            let mut readers = vec![0; sheet.fields().len()];
            columns.iter().for_each(|column| readers[column.places[index]] += 1);
            for (feature, place) in features.iter().zip(columns.iter().map(|column| column.places[index])) {
                if readers[place] > 1 && sheet.fields()[place].name != feature.name {
                    return Err(sheet.no_column(&feature.name));
                }
            }
        }
        Ok(columns)
    }
}

/// Points out the columns that name a subject or a recording, whether or not they became features.
fn giveaways(candidates: &[(Column, Asked)], rows: &[bool], data: &Dataset) -> Vec<Note> {
    let mut used = data.features.iter().zip(&data.columns).peekable();
    let remark =
        |(column, _): &(Column, Asked)| match used.next_if(|(feature, _)| feature.name == column.name()) {
            Some((feature, codes)) => {
                giveaway::remark(column.name(), codes, !feature.categories.is_empty(), &data.target)
            }
            None if names_a_subject(column.name()) => {
                giveaway::remark(column.name(), &Levels::of(&column.only(rows)).codes(), true, &data.target)
            }
            None => None,
        };
    candidates.iter().filter_map(remark).collect()
}

/// Which rows of the other columns go with the answers.
fn rows_to_read(answers: &mut Answers, gaps: Gaps) -> Vec<bool> {
    if gaps == Gaps::Keep {
        answers.fill_gaps();
    }
    answers.usable.iter().map(|&usable| usable || gaps == Gaps::Keep).collect()
}

fn read_known(columns: &[Column], features: &[Feature], notes: &mut Vec<Note>) -> Result<Vec<Vec<f32>>> {
    let read =
        in_order(columns.par_iter().zip(features).map(|(column, feature)| known_feature(column, feature)))?;
    let take = |column: Noted<Vec<f32>>| {
        notes.extend(column.notes);
        column.value
    };
    Ok(read.into_iter().map(take).collect())
}

fn groups(column: &Column) -> Result<Vec<u32>> {
    let group = |(level, cell): (Option<u32>, Cell)| {
        level.ok_or_else(|| cell.error("is no group; every row needs one"))
    };
    Levels::of(column).rows.into_iter().zip(column.cells()).map(group).collect()
}

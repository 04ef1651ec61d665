//! What a table gives a finished model.

use crate::data::table::{Normal, Noted, Samples, Table};
use crate::data::window::{Recorded, Signals};
use crate::data::{Grouping, Novel, Target, Unit};
use crate::export::{Answer, Baseline, Predictor, Streamer};
use crate::model::Digest;
use crate::model::window::Window;
use crate::support::phrases::listed;
use crate::{Dataset, Error, Model, Result};

/// Labelled rows, with a model's answer for each.
#[derive(Clone, Debug)]
pub struct Scored {
    /// The rows, or the features of the windows.
    pub data: Dataset,
    /// The answers, after any vote.
    pub answers: Vec<Answer>,
    /// What the rows' groups are.
    pub grouping: Grouping,
    /// Where the windows came from.
    pub recorded: Option<Recorded>,
}

impl Scored {
    /// A model's answers for these rows, whose labels must start with its own.
    pub fn of(model: &Model, data: Dataset) -> Result<Self> {
        let answers = Predictor::new(model)?.answers_by_column(&data.columns)?;
        Ok(Self { answers, data, grouping: Unit::Rows.into(), recorded: None })
    }

    /// For each row, whether it is new to `model`, which has this digest and gave the answers.
    pub fn novel_to(&self, digest: &Digest, model: &Model) -> Option<Vec<Novel>> {
        let Some((recorded, window)) = self.recorded.as_ref().zip(model.window.as_ref()) else {
            return self.data.novel_to(digest);
        };
        let mut signals = recorded.signals.clone();
        signals.fill_gaps(window);
        signals.novel_to(digest, window, &recorded.starts)
    }
}

impl Model {
    /// The rows of features that a table gives this model, by column. For a window model there is
    /// one for each window.
    pub fn columns_from(&self, table: &Table) -> Result<Noted<Vec<Vec<f32>>>> {
        let Some(window) = &self.window else { return table.columns_for(&self.features) };
        let Noted { value: signals, notes } = Signals::read(table, window)?;
        Ok(Noted { value: Streamer::new(&self.without_events())?.columns(&signals)?, notes })
    }

    /// The same for learning what is normal, which leaves out windows with a gap.
    pub fn normal_columns_from(&self, table: &Table) -> Result<Noted<Vec<Vec<f32>>>> {
        let Some(window) = &self.window else { return self.columns_from(table) };
        let Noted { value: signals, mut notes } = Signals::read(table, window)?;
        let all: Vec<_> = signals.recordings.iter().flat_map(|recording| window.spans(recording)).collect();
        let mut kept = all.clone();
        notes.extend(signals.leave_out_gaps(&mut kept));
        let rows: Vec<_> =
            kept.iter().map(|span| all.partition_point(|other| other.start < span.start)).collect();
        let columns = Streamer::new(&self.without_events())?.columns(&signals)?;
        Ok(Noted {
            value: columns.iter().map(|column| rows.iter().map(|&row| column[row]).collect()).collect(),
            notes,
        })
    }

    /// The column that grouped its training rows, if there was one and this table has it.
    pub(crate) fn group_column_in(&self, table: &Table) -> Option<&str> {
        self.training.group.as_deref().filter(|column| table.has_column(column))
    }

    /// The groups of the rows of [`Model::columns_from`], whose classes or values are those of `answers`.
    pub fn groups_from(&self, table: &Table, answers: &Target) -> Result<Option<Vec<u32>>> {
        let mut data = Dataset::from_columns(Vec::new(), answers.clone());
        let group = self.group_column_in(table);
        if let Some(window) = &self.window {
            Signals::read(table, window)?.value.group_all_windows(&mut data, window, table, group)?;
        } else {
            data.groups = given_groups(table, group)?;
            data.keep_files_together(table.files_of(&vec![true; table.rows()]), group, false);
        }
        Ok(data.groups)
    }

    /// Those of the rows of [`Model::columns_from`] that have a `target`, with it and with the model's answers.
    /// They are grouped as in training.
    pub fn answers_for(&self, table: &Table, target: &str) -> Result<Noted<Scored>> {
        self.answers_by(None, table, target)
    }

    /// [`Model::answers_for`], judging by a baseline if there is one.
    pub fn answers_by(
        &self,
        baseline: Option<&Baseline>,
        table: &Table,
        target: &str,
    ) -> Result<Noted<Scored>> {
        let features = self.window.as_ref().map_or_else(|| self.features.clone(), Window::columns);
        let labels = self.output.labels();
        // A model with a region has a class for every label, so none is new to it.
        let folds_labels = self.region.is_some() && !labels.is_empty();
        let found = if folds_labels { table.levels(target)?.values } else { Vec::new() };
        let all =
            [labels, &found.into_iter().filter(|label| !labels.contains(label)).collect::<Vec<_>>()].concat();
        let mut samples =
            table.samples_for(&features, target, Some(&all[..]).filter(|all| !all.is_empty()), None)?;
        if folds_labels {
            self.fold_labels(&mut samples.value.data.target)?;
        }
        let group = self.group_column_in(table);
        if self.window.is_some() {
            return super::window::scored(self, table, samples, group, baseline);
        }
        let Noted { value: Samples { mut data, labelled }, notes } = samples;
        data.groups = given_groups(table, group)?;
        let mut data = data.subset(&(0..labelled.len()).filter(|&row| labelled[row]).collect::<Vec<_>>());
        let names = group.filter(|_| data.groups.is_some()).map(|column| table.levels(column)).transpose()?;
        let grouping = data.keep_files_together(table.files_of(&labelled), group, self.is_detector());
        let grouping = grouping.named(names.map(|levels| levels.values));
        let answers = Predictor::new(self)?.with(baseline).answers_by_column(&data.columns)?;
        Ok(Noted { value: Scored { data, answers, grouping, recorded: None }, notes })
    }

    /// Makes each label that the model lacks its last class, unless it says that a detector's row is normal.
    fn fold_labels(&self, target: &mut Target) -> Result<()> {
        let Target::Classes { labels, indices } = target else { return Ok(()) };
        let known = self.output.labels().len();
        let normal = Normal::of(self);
        let is_normal = |label: &String| normal.includes(label);
        let is_detector = self.is_detector();
        if is_detector
            && labels[known..].len() > 1
            && !labels[known..].iter().any(is_normal)
            && !indices.contains(&0)
        {
            let problem = format!(
                "none of the labels {} says which rows are normal; call those `normal` or 0",
                listed(&labels[known..])
            );
            return Err(Error::data(problem));
        }
        for class in indices.iter_mut().filter(|class| usize::from(**class) >= known) {
            *class =
                if is_detector && is_normal(&labels[usize::from(*class)]) { 0 } else { known as u16 - 1 };
        }
        labels.truncate(known);
        Ok(())
    }

    /// A table's rows or recordings, as test vectors take them.
    pub fn rows_from(&self, table: &Table) -> Result<Noted<Vec<Vec<f32>>>> {
        if let Some(window) = &self.window {
            let Noted { value: signals, notes } = Signals::read(table, window)?;
            return Ok(Noted {
                value: signals.recordings.iter().map(|recording| signals.samples(recording)).collect(),
                notes,
            });
        }
        let Noted { value: columns, notes } = table.columns_for(&self.features)?;
        let row = |index: usize| columns.iter().map(|column| column[index]).collect();
        Ok(Noted { value: (0..table.rows()).map(row).collect(), notes })
    }
}

/// Each row's value of the column of groups, if there is one and every row has a value.
fn given_groups(table: &Table, column: Option<&str>) -> Result<Option<Vec<u32>>> {
    let levels = column.map(|column| table.levels(column)).transpose()?;
    Ok(levels.and_then(|levels| levels.rows.into_iter().collect()))
}

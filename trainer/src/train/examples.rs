//! What a model learns from: the rows of a table, or the windows of its recordings.

use crate::data::table::{Noted, Roles, Table};
use crate::data::window::{Settings, Windows};
use crate::data::{Grouping, Novel, Target};
use crate::export::{Answer, Predictor};
use crate::learn::Run;
use crate::learn::region::Style;
use crate::model::window::Window;
use crate::model::{Budget, Digest};
use crate::{Dataset, Model, Result};

/// Rows or windows, in the groups that no split may divide.
#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "there is one for each training, so a box would save nothing")]
pub enum Examples {
    /// Each row is an example.
    Rows(Dataset, Grouping),
    /// Each window is one.
    Windows(Windows),
}

impl From<Windows> for Examples {
    fn from(windows: Windows) -> Self {
        Self::Windows(windows)
    }
}

impl From<Dataset> for Examples {
    fn from(mut data: Dataset) -> Self {
        let grouping = data.keep_related_rows_together();
        Self::Rows(data, grouping)
    }
}

impl From<&Dataset> for Examples {
    fn from(data: &Dataset) -> Self {
        data.clone().into()
    }
}

impl From<&Windows> for Examples {
    fn from(windows: &Windows) -> Self {
        Self::Windows(windows.clone())
    }
}

/// Some of the examples, as a learner takes them.
pub(super) struct Prepared {
    pub data: Dataset,
    /// The rows that are as they were recorded, which come first.
    pub recorded: usize,
    pub grouping: Grouping,
    front: Front,
}

/// How a model gets the rows that its learner saw.
enum Front {
    /// The place of each feature in the user's row, and the features in that order.
    Row(Vec<usize>, Vec<crate::model::Feature>),
    Window(Window),
}

impl Prepared {
    /// Turns a model of `data` into one of the user's rows or samples.
    pub fn attach_front(&self, model: &mut Model) {
        model.missing.clone_from(&self.data.missing);
        match &self.front {
            Front::Window(window) => window.clone().attach_to(model),
            Front::Row(places, features) => {
                model.renumber(|feature| places[feature]);
                model.features.clone_from(features);
                let importance = &mut model.training.findings.importance;
                places.iter().zip(importance.clone()).for_each(|(&place, share)| importance[place] = share);
            }
        }
    }

    /// The features, in the order of the user's columns.
    pub fn in_users_order(&self) -> Vec<usize> {
        let mut features: Vec<_> = (0..self.data.features.len()).collect();
        features.sort_by_key(|&feature| match &self.front {
            Front::Row(places, _) => places[feature],
            Front::Window(window) => window.measures[feature].channel.into(),
        });
        features
    }

    /// For a region that is `alone`, or beside a body.
    pub fn style(&self, alone: bool) -> Style {
        if self.window().is_some() {
            Style::of_windows(alone)
        } else {
            Style::of_a_table(self.grouping.is_of_runs())
        }
    }

    /// How many of the rows share a sample.
    pub fn overlap(&self) -> usize {
        self.window().map_or(1, Window::overlap)
    }

    pub fn window(&self) -> Option<&Window> {
        if let Front::Window(window) = &self.front { Some(window) } else { None }
    }
}

impl Examples {
    /// A table's rows or, with settings for a window, the windows of its recordings.
    pub fn read(table: &Table, roles: &Roles, window: Option<&Settings>) -> Result<Noted<Self>> {
        if let Some(settings) = window {
            let Noted { value, notes } = Windows::cut(table, roles, settings)?;
            return Ok(Noted { value: Self::Windows(value), notes });
        }
        let Noted { value: (data, grouping), notes } = table.grouped_dataset(roles)?;
        Ok(Noted { value: Self::Rows(data, grouping), notes })
    }

    /// Each example's target, weight and group.
    pub fn answers(&self) -> &Dataset {
        match self {
            Self::Rows(data, _) => data,
            Self::Windows(windows) => &windows.answers,
        }
    }

    /// Changes the targets, or what they are called.
    pub fn answers_mut(&mut self) -> &mut Dataset {
        match self {
            Self::Rows(data, _) => data,
            Self::Windows(windows) => &mut windows.answers,
        }
    }

    /// How samples become them, if they are windows.
    pub fn window(&self) -> Option<&Window> {
        self.windows().map(|windows| &windows.window)
    }

    pub(super) fn windows(&self) -> Option<&Windows> {
        if let Self::Windows(windows) = self { Some(windows) } else { None }
    }

    /// What no split divides.
    pub fn grouping(&self) -> &Grouping {
        match self {
            Self::Rows(_, grouping) => grouping,
            Self::Windows(windows) => &windows.grouping,
        }
    }

    pub(super) fn all_rows(&self) -> Vec<usize> {
        (0..self.answers().rows()).collect()
    }

    /// What one of them is called.
    pub fn noun(&self) -> &'static str {
        if matches!(self, Self::Rows(..)) { "row" } else { "window" }
    }

    /// Gives the classes these labels, in this order. Each of the examples' own must be among them.
    pub(super) fn reorder_labels(&mut self, order: Vec<String>) {
        let Target::Classes { labels, indices } = &mut self.answers_mut().target else { return };
        let places: Vec<_> = labels
            .iter()
            .map(|label| order.iter().position(|other| other == label).unwrap_or(0) as u16)
            .collect();
        indices.iter_mut().for_each(|class| *class = places[usize::from(*class)]);
        *labels = order;
        if let Self::Windows(windows) = self {
            let background = windows.window.events.iter_mut().flat_map(|events| &mut events.background);
            background.for_each(|class| *class = places[usize::from(*class)]);
            // A sample's class may be one that labels no window, and has been dropped.
            windows
                .classes
                .iter_mut()
                .for_each(|class| *class = class.and_then(|class| places.get(usize::from(class)).copied()));
        }
    }

    /// The given examples, which are in order. A window gets the features that suit the budget.
    pub(super) fn prepare(
        &self,
        rows: &[usize],
        wants: super::features::Wants,
        budget: &Budget,
        Run { seed, effort, .. }: Run<'_>,
    ) -> Result<Prepared> {
        let grouping = self.grouping().clone();
        match self {
            Self::Rows(data, _) => {
                // In the order of their names, since the order decides ties and random draws.
                let mut places: Vec<usize> = (0..data.features.len()).collect();
                places.sort_by_cached_key(|&feature| data.features[feature].name.to_lowercase());
                let sorted = data.with_features(&places);
                let data_of_rows = if rows.len() == data.rows() { sorted } else { sorted.subset(rows) };
                Ok(Prepared {
                    data: data_of_rows,
                    recorded: rows.len(),
                    grouping,
                    front: Front::Row(places, data.features.clone()),
                })
            }
            Self::Windows(windows) => {
                let window = super::features::choose(windows, rows, wants, budget, effort)?;
                let data = if wants.has_labels() {
                    windows.varied_dataset(&window, rows, seed, effort)?
                } else {
                    windows.dataset(&window, rows)?
                };
                Ok(Prepared { data, recorded: rows.len(), grouping, front: Front::Window(window) })
            }
        }
    }

    /// The given examples as rows of a finished model's features.
    pub(super) fn rows_for(&self, model: &Model, rows: &[usize]) -> Result<Dataset> {
        match self {
            Self::Rows(data, _) => Ok(data.subset(rows)),
            Self::Windows(windows) => windows.dataset(model.require_window()?, rows),
        }
    }

    /// A finished model's answers for the given examples, before any vote.
    pub(super) fn answers_of(&self, model: &Model, rows: &[usize]) -> Result<Vec<Answer>> {
        Predictor::new(model)?.answers_by_column(&self.rows_for(model, rows)?.columns)
    }

    /// A record by which they can be recognised.
    pub(super) fn digest(&self) -> Digest {
        match self {
            Self::Rows(data, _) => data.digest(),
            Self::Windows(windows) => windows.signals.digest(&windows.window, windows.starts()),
        }
    }

    /// For each, whether it is new to a model that has this digest.
    pub(super) fn novel_to(&self, digest: &Digest) -> Option<Vec<Novel>> {
        match self {
            Self::Rows(data, _) => data.novel_to(digest),
            Self::Windows(windows) => windows.signals.novel_to(digest, &windows.window, windows.starts()),
        }
    }
}

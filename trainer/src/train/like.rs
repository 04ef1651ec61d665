//! Trains a model that the firmware of a deployed one accepts, and compares the two. `docs/updates.md` gives the rules.

pub use super::comparison::Comparison;
use super::comparison::compare;
use super::operating_point::{Aim, Goal};
use super::{Examples, Job, Novelty, Options, Trained, UNKNOWN, settle};
use crate::data::table::{Noted, Roles, Table, Task};
use crate::data::window::{Settings, Windows};
use crate::data::{Scored, Target};
use crate::export::{Layout, blob};
use crate::learn::{Learner, Run};
use crate::model::Budget;
use crate::model::window::{Channel, Events, Window};
use crate::support::error::{Advice, Note, Training};
use crate::support::phrases::listed;
use crate::{Error, Model, Result};

/// A model that devices have already.
#[derive(Clone, Debug)]
pub struct Deployed(pub Model);

/// A model that can take a deployed one's place.
#[derive(Clone, Debug)]
pub struct Successor {
    /// The new model.
    pub model: Model,
    /// The answers behind its score, if it has one.
    pub scored: Option<Scored>,
    /// How the two compare.
    pub comparison: Comparison,
}

impl Deployed {
    /// The layout that its firmware loads.
    pub fn layout(&self) -> Layout {
        Layout::shipped(&self.0)
    }

    /// Its limits and its format. With no limit on size, the room that a device has is not known, so its own blob's is one.
    pub fn budget(&self) -> Result<Budget> {
        let (old, layout) = (&self.0, self.layout());
        let blob = if old.budget.limits_size() { old.budget.blob } else { Some(layout.blob_bytes(old)?) };
        Ok(Budget { blob, format: Some(blob::version(old, layout)), ..old.budget })
    }

    /// How it notices what it never saw, if it does.
    pub fn novelty(&self) -> Option<Novelty> {
        let stated = self.0.training.findings.facts.get("false_alarms").and_then(|share| share.as_f64());
        let false_alarms = stated.unwrap_or(Novelty::FALSE_ALARMS);
        self.0.region.as_ref().map(|_| Novelty { alone: self.0.is_detector(), false_alarms })
    }

    /// Where its operating point was moved to, if it was.
    pub fn aim(&self) -> Option<Aim> {
        let point = self.0.operating_point?;
        let positive = self.0.output.labels().get(point.positive).cloned();
        Some(Aim { goal: Goal::Threshold(point.threshold), positive })
    }

    /// A table's rows or windows, as its firmware would pass them. Of the roles, the target, the weight and the group count.
    pub fn examples(&self, table: &Table, roles: &Roles) -> Result<Noted<Examples>> {
        let old = &self.0;
        let labels = Some(old.output.labels()).filter(|labels| !labels.is_empty() && !old.is_detector());
        let Noted { value: mut examples, mut notes } = match &old.window {
            Some(window) => self.windows(window, table, roles, labels.is_some())?,
            None => {
                let Noted { value: (data, grouping), notes } =
                    table.dataset_for(&old.features, roles, labels)?;
                Noted { value: Examples::Rows(data, grouping), notes }
            }
        };
        if labels.is_some() {
            notes.extend(self.adopt_labels(&mut examples)?);
        }
        if let (Examples::Windows(windows), Some(window)) = (&mut examples, &old.window) {
            keep_events(window, &mut windows.window);
        }
        let answers = examples.answers_mut();
        answers.target_name.clone_from(&old.target);
        let spellings = std::mem::replace(&mut answers.missing, old.missing.clone());
        if (Model { missing: spellings, ..old.clone() })
            .sentinels()
            .iter()
            .any(|number| !old.sentinels().contains(number))
        {
            return Err(Error::setting(
                "missing",
                "names a number that the deployed model takes as it is; a new sentinel needs new firmware"
                    .into(),
            ));
        }
        Ok(Noted { value: examples, notes })
    }

    fn windows(
        &self,
        old: &Window,
        table: &Table,
        roles: &Roles,
        has_classes: bool,
    ) -> Result<Noted<Examples>> {
        old.check_rate(table)?;
        let present = table.levels(&roles.target)?.values;
        let background = old.events.iter().flat_map(|events| &events.background);
        let background = background.map(|&class| self.0.output.labels()[usize::from(class)].clone());
        // Firmware that passes only floats never sees a scale, and the fingerprint holds only the stated ones.
        let is_fixed = |channel: &&Channel| old.takes_counts() || !channel.picked && channel.scale != 1.0;
        let fixed = old.channels.iter().filter(is_fixed);
        let settings = Settings {
            length: old.length.into(),
            hop: Some(old.hop.into()),
            recording: old.recording.clone().filter(|column| table.has_column(column)),
            vote: Some(old.vote.into()),
            statistics: None,
            scales: fixed.map(|channel| (channel.name.clone(), channel.scale)).collect(),
            background: background.filter(|label| present.contains(label)).collect(),
            format: self.budget()?.format,
        };
        let names = old.channels.iter().map(|channel| channel.name.clone()).collect();
        let task = if has_classes { Task::Classification } else { Task::Regression };
        let roles = Roles { features: Some(names), task: Some(task), ..roles.clone() };
        let Noted { value: mut windows, notes } = Windows::cut(table, &roles, &settings)?;
        if windows.window.channels.len() != old.channels.len() {
            let names = listed(old.channels.iter().map(|channel| &channel.name));
            return Err(Error::data(format!(
                "the deployed model takes {names}, and not all of those have values"
            )));
        }
        for (channel, old) in windows.window.channels.iter_mut().zip(&old.channels) {
            channel.name.clone_from(&old.name);
            channel.picked |= old.picked;
        }
        windows.window.rate = old.rate.or(windows.window.rate);
        // Firmware names a finding's cause by its feature, and has a baseline's room for just so many.
        if self.0.region.is_some() {
            windows.window =
                old.frames.map_or_else(|| windows.window.clone(), |frames| windows.in_frames(frames));
            windows.window.measures.clone_from(&old.measures);
        }
        Ok(Noted { value: windows.into(), notes })
    }

    /// Numbers the classes as the deployed model does, and remarks on those that the examples lack.
    fn adopt_labels(&self, examples: &mut Examples) -> Result<Option<Note>> {
        let (old, target) = (self.0.output.labels(), &mut examples.answers_mut().target);
        let Target::Classes { labels, .. } = target else { return Ok(None) };
        for label in labels.iter_mut().filter(|label| !old.contains(label)) {
            let is_same = |own: &&String| own.parse::<f64>().is_ok_and(|own| label.parse() == Ok(own));
            if let Some(own) = old.iter().find(is_same) {
                label.clone_from(own);
            }
        }
        let new: Vec<_> = labels.iter().filter(|label| !old.contains(label)).collect();
        if !new.is_empty() {
            return Err(Error::data(format!(
                "the data has the class {}, and the deployed model has only {}; a new class needs new firmware",
                listed(new),
                listed(old)
            )));
        }
        examples.reorder_labels(old.to_vec());
        let Target::Classes { labels, indices } = &mut examples.answers_mut().target else { return Ok(None) };
        // A region adds its class again, unless some rows teach it.
        if self.0.region.is_some() && !indices.contains(&(old.len() as u16 - 1)) {
            labels.pop_if(|label| label == UNKNOWN);
        }
        let absent = examples.answers().target.absent_labels();
        let warning =
            || format!("Warning: the data has no {}, so the new model will not predict it.", listed(&absent));
        Ok((!absent.is_empty()).then(|| warning().into()))
    }

    /// Trains on [`examples`](Self::examples), with a learner that has its [`budget`](Self::budget) and its
    /// [`layout`](Self::layout). It refuses a model that the firmware would.
    pub fn retrain(
        &self,
        mut examples: Examples,
        learner: &dyn Learner,
        options: &Options<'_>,
        run: Run<'_>,
    ) -> Result<Successor> {
        let old = &self.0;
        let options = &Options { storage: storage(old), region_levels: levels(old), ..options.clone() };
        let notes = settle(&mut examples, learner, options)?;
        let job = Job::new(&examples, learner, options, run)?;
        let Trained { mut model, scored } = super::train_by(&job, notes, run)?;
        model.fingerprints_target = old.fingerprints_target;
        // The scales are not the user's to choose.
        model
            .training
            .findings
            .notes
            .retain(|note| !matches!(note.advice, Some(Advice::Training(Training::StateScales(_)))));
        // A vote or a sentinel would need new firmware.
        let is_open = |note: &Note| {
            !matches!(note.advice, Some(Advice::Training(Training::Vote(_) | Training::NameSentinel(_))))
        };
        model.training.findings.advice.retain(is_open);
        self.accept(&model)?;
        let comparison = compare(old, &model, &job, run)?;
        Ok(Successor { model, scored, comparison })
    }

    /// Makes the checks that the firmware will.
    fn accept(&self, new: &Model) -> Result<()> {
        let (old, layout) = (&self.0, Layout::shipped(new));
        let novelties = blob::novelties(new, layout, blob::version(old, self.layout()));
        let problem =
            if new.region.is_some() != old.region.is_some() || new.fingerprint() != old.fingerprint() {
                "it has other features or labels".to_owned()
            } else if layout.name() != self.layout().name() {
                format!("its kind is {}, and not {}", layout.name(), self.layout().name())
            } else if !novelties.is_empty() {
                format!("it needs a newer format, for {}", novelties.join(" and "))
            } else if storage(new) > storage(old) {
                "its stream needs more storage".to_owned()
            } else if levels(new) > levels(old) {
                "its baseline is longer".to_owned()
            } else {
                return Ok(());
            };
        Err(Error::settings(format!("the deployed firmware would refuse the new model: {problem}")))
    }
}

/// Gives the new window the old one's background classes and, where the new data has none of them, its rules too.
fn keep_events(old: &Window, new: &mut Window) {
    let Some(events) = &old.events else { return };
    let scales = old.channels.iter().zip(&new.channels).map(|(old, new)| new.scale / old.scale);
    let still =
        events.still.iter().zip(scales).map(|(&range, factor)| (f64::from(range) * factor) as u16).collect();
    new.events.get_or_insert(Events { still, ..events.clone() }).background.clone_from(&events.background);
}

/// What the length of its baseline goes by.
fn levels(model: &Model) -> Option<usize> {
    model.region.as_ref().map(crate::model::Region::levels)
}

fn storage(model: &Model) -> Option<usize> {
    model.window.as_ref().map(|window| window.with_plan(model.scores(), |plan| plan.storage()))
}

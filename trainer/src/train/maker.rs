//! Makes one candidate's model of some of the examples.

use super::examples::Prepared;
use super::features::{Size, Wants};
use super::recipe::Candidate;
use super::{Examples, Novelty, Options, balanced, detector, limits, novelty};
use crate::export::blob;
use crate::learn::{Learner, Run};
use crate::model::{Body, Budget, Layout, Output, Region, Training};
use crate::{Error, Model, Result};

/// All that one training is given.
#[derive(Clone, Copy)]
pub(super) struct Maker<'a> {
    pub examples: &'a Examples,
    pub learner: &'a dyn Learner,
    pub options: &'a Options<'a>,
}

/// A candidate's model, before anything is set from held-out answers.
pub(super) struct Made {
    pub model: Model,
    /// The same without any region that stands beside its body, if one does.
    without_region: Option<Model>,
    pub out_of_bag: Option<Vec<Option<f64>>>,
}

impl Made {
    /// What candidates are compared by, since the false alarms of a region are the same share for any.
    pub fn body(&self) -> &Model {
        self.without_region.as_ref().unwrap_or(&self.model)
    }
}

impl Maker<'_> {
    /// Refuses limits that this candidate cannot keep, without the work of fitting it.
    pub fn check_limits(&self, candidate: &Candidate<'_>, run: Run<'_>) -> Result<()> {
        let novelty = self.options.novelty;
        let (prepared, beside) = self.prepare(candidate, &self.examples.all_rows(), novelty, run)?;
        if let Some(novelty) = novelty.filter(|novelty| novelty.alone) {
            return detector::shape(&prepared, self.limits(&self.learner.budget(), novelty)).map(drop);
        }
        let complete = |model: &mut Model| complete(model, &prepared, beside.as_ref());
        candidate.learner().check_limits(&prepared.data, Run { complete: &complete, ..run })
    }

    fn limits<'b>(&self, budget: &'b Budget, novelty: Novelty) -> detector::Limits<'b> {
        detector::Limits { budget, false_alarms: novelty.false_alarms, levels: self.options.region_levels }
    }

    /// The examples as rows, and any region that is to stand beside the body.
    fn prepare(
        &self,
        &Candidate { set, size, .. }: &Candidate<'_>,
        rows: &[usize],
        novelty: Option<Novelty>,
        run: Run<'_>,
    ) -> Result<(Prepared, Option<Region>)> {
        let mut budget = self.learner.budget();
        // Without a search nothing is made to fit, and a model that cannot keep up is refused as it is.
        budget.clock = budget.clock.filter(|_| budget.needs_search());
        let wants = Wants { novelty, set, size, storage: self.options.storage };
        // The least features and rows are the same for a refusal as for a model.
        let effort = if size == Size::Least { 0.0 } else { run.effort };
        let mut prepared = self.examples.prepare(rows, wants, &budget, Run { effort, ..run })?;
        if self.options.balance {
            prepared.data = balanced(&prepared.data)?;
        }
        if let Some(format) = budget.format {
            refuse_newer(format, novelty, &prepared)?;
        }
        let beside = novelty.filter(|novelty| !novelty.alone);
        let beside = beside.map(|novelty| {
            novelty::beside_a_body(
                &prepared,
                novelty.share_of_a_test(&prepared.data.target),
                size,
                &budget,
                run.seed,
            )
        });
        beside.transpose().map(|beside| (prepared, beside))
    }

    /// The candidate's model of these examples.
    pub fn make(
        &self,
        candidate: &Candidate<'_>,
        rows: &[usize],
        novelty: Option<Novelty>,
        run: Run<'_>,
    ) -> Result<Made> {
        let (budget, (prepared, beside)) =
            (self.learner.budget(), self.prepare(candidate, rows, novelty, run)?);
        let completed = |model: &mut Model| complete(model, &prepared, beside.as_ref());
        let (mut model, name, out_of_bag) = match novelty.filter(|novelty| novelty.alone) {
            Some(novelty) => {
                (detector::fit(&prepared, self.limits(&budget, novelty), run.seed)?, "anomaly detector", None)
            }
            None => {
                let fit = candidate.learner().fit(&prepared.data, Run { complete: &completed, ..run })?;
                let mut model = prepared.data.round(&fit.fitted)?;
                // A model of fewer rows is never saved, and any fault of its own shows in the score.
                if rows.len() == self.examples.answers().rows() {
                    fit.check(&prepared.data, &model, &prepared.data)?;
                }
                model.training.findings = fit.findings;
                (model, self.learner.name(), fit.out_of_bag)
            }
        };
        let mut without_region = beside.is_some().then(|| model.clone());
        without_region.iter_mut().for_each(|model| complete(model, &prepared, None));
        completed(&mut model);
        let group = self.examples.grouping().column().cloned();
        let beyond_i16 = Some(limits::beyond_i16(&prepared.data).into_iter().map(str::to_owned).collect());
        model.training.findings.notes.extend(novelty::unwatched(&model));
        model.training = Training {
            learner: name.to_owned(),
            group,
            beyond_i16,
            rows: rows.len(),
            seed: run.seed,
            ..model.training
        };
        (model.layout, model.budget) = (self.learner.layout_for(&model)?, budget);
        if let Some(format) = budget.format {
            refuse_novelties(format, &blob::novelties(&model, Layout::shipped(&model), format))?;
        }
        Ok(Made { model, without_region, out_of_bag })
    }
}

/// Turns a model of prepared rows into one that firmware can use.
fn complete(model: &mut Model, prepared: &Prepared, beside: Option<&Region>) {
    beside.iter().for_each(|region| novelty::attach(region, model));
    prepared.attach_front(model);
}

/// Refuses, before anything is learned, what the format cannot hold whatever the body.
fn refuse_newer(format: u8, novelty: Option<Novelty>, prepared: &Prepared) -> Result<()> {
    let mut stub = Model::new(prepared.data.features.clone(), "", Output::Value, Body::Empty);
    prepared.attach_front(&mut stub);
    let mut novelties = blob::novelties(&stub, Layout::Empty, format);
    novelties.extend((novelty.is_some() && format < 2).then_some("a familiar region"));
    let has_values = prepared.data.target.labels().is_none();
    novelties.extend((novelty.is_some() && has_values && format < 3).then_some(blob::UNKNOWN_VALUES));
    refuse_novelties(format, &novelties)
}

fn refuse_novelties(format: u8, novelties: &[&str]) -> Result<()> {
    if novelties.is_empty() {
        return Ok(());
    }
    Err(Error::setting("format", format!("{format} cannot hold {}", novelties.join(" or "))))
}

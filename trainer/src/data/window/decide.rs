//! A window model's decisions on a table's recordings.

use rayon::prelude::*;

use super::labels::{answers, classes, labelled_spans};
use super::{Recording, Signals, groups};
use crate::data::Scored;
use crate::data::table::{Noted, Samples, Table};
use crate::export::{Baseline, Decision, Streamer};
use crate::{Dataset, Model, Result};

/// The recordings that a model was scored on.
#[derive(Clone, Debug)]
pub struct Recorded {
    /// The samples.
    pub signals: Signals,
    /// Each sample's class, if it has one.
    pub classes: Vec<Option<u16>>,
    /// The first sample of each window that was scored.
    pub starts: Vec<usize>,
}

impl Model {
    /// The same model with a decision for every window, where it would give only events.
    pub fn without_events(&self) -> Self {
        let mut model = self.clone();
        model.window.iter_mut().for_each(|window| window.events = None);
        model
    }
}

/// The windows that have a target, as rows of features, with the model's decision for each.
pub(in crate::data) fn scored(
    model: &Model,
    table: &Table,
    samples: Noted<Samples>,
    group: Option<&str>,
    baseline: Option<&Baseline>,
) -> Result<Noted<Scored>> {
    let (Noted { value: mut samples, notes }, model) = (samples, &model.without_events());
    let (streamer, channels) = (
        Streamer::new(model)?.with(baseline),
        Noted { value: std::mem::take(&mut samples.data.columns), notes },
    );
    let Noted { value: signals, mut notes } = Signals::around(channels, table, streamer.window)?;
    let spans = labelled_spans(&samples, &signals, streamer.window, &mut notes)?;
    let starts: Vec<_> = spans.iter().map(|span| span.start).collect();
    let labelled = |(recording, decisions): (&Recording, Vec<Decision>)| {
        let (first, starts) = (recording.rows.start, &starts);
        decisions.into_iter().filter(move |decision| starts.binary_search(&(first + decision.start)).is_ok())
    };
    let decisions: Vec<_> =
        signals.recordings.iter().zip(streamer.decide_all(&signals)?).flat_map(labelled).collect();
    let mut data = Dataset {
        features: model.features.clone(),
        columns: streamer.by_column(&decisions),
        ..answers(&samples, &spans)
    };
    let grouping = groups::assign(&mut data, &spans, &signals, table, group, model.is_detector())?;
    let recorded = Recorded { classes: classes(&samples), signals, starts };
    let answers = decisions.into_iter().map(|decision| decision.answer).collect();
    Ok(Noted { value: Scored { data, answers, grouping, recorded: Some(recorded) }, notes })
}

impl Streamer<'_> {
    /// The decisions for each recording.
    pub fn decide_all(&self, signals: &Signals) -> Result<Vec<Vec<Decision>>> {
        let model = self.loaded()?;
        signals
            .recordings
            .par_iter()
            .map(|recording| self.decide_with(model, &signals.samples(recording)))
            .collect()
    }

    /// The features of every window, by column.
    pub fn columns(&self, signals: &Signals) -> Result<Vec<Vec<f32>>> {
        Ok(self.by_column(&self.decide_all(signals)?.concat()))
    }

    fn by_column(&self, decisions: &[Decision]) -> Vec<Vec<f32>> {
        let column =
            |feature: usize| decisions.iter().map(|decision| decision.features[feature].into()).collect();
        (0..self.model.features.len()).map(column).collect()
    }
}

//! A window model's decisions on the host. They go through the exported bytes and the runtime's stream.

use rayon::prelude::*;
use spinney_runtime::Sample;

use super::cut::{answers, labelled_spans};
use super::{Recording, Signals, Window};
use crate::export::Optimize;
use crate::export::blob::{self, Aligned};
use crate::predict::Answer;
use crate::table::{Noted, Table};
use crate::{Dataset, Model, Result};

/// What a model says about one window.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// The window's first sample, counted from 0 in its recording.
    pub start: usize,
    /// The window's features.
    pub features: Vec<i16>,
    /// A class is the one after the vote. The probabilities are this window's alone.
    pub answer: Answer,
}

/// A window model as a blob, ready to take samples.
#[derive(Clone, Debug)]
pub struct Streamer<'m> {
    model: &'m Model,
    window: &'m Window,
    blob: Aligned,
}

impl<'m> Streamer<'m> {
    /// Exports the model, which must have a window.
    pub fn new(model: &'m Model) -> Result<Self> {
        Ok(Self { model, window: model.require_window()?, blob: blob::encode(model, Optimize::Speed)? })
    }

    /// The decisions for one recording, whose samples come one after another.
    pub fn decide<S: Sample>(&self, samples: &[S]) -> Result<Vec<Decision>> {
        self.decide_with(spinney_runtime::Model::from_bytes(&self.blob)?, samples)
    }

    /// The decisions for each recording.
    pub fn decide_all(&self, signals: &Signals) -> Result<Vec<Vec<Decision>>> {
        let model = spinney_runtime::Model::from_bytes(&self.blob)?;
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

    /// The windows of a table that have a `target`, as rows of features, and the answer for each.
    pub(crate) fn answer(&self, table: &Table, target: &str) -> Result<Noted<(Dataset, Vec<Answer>)>> {
        let labels = Some(self.model.output.labels()).filter(|labels| !labels.is_empty());
        let Noted { value: mut samples, notes } =
            table.samples_for(&self.window.columns(), target, labels, None)?;
        let channels = Noted { value: std::mem::take(&mut samples.data.columns), notes };
        let Noted { value: signals, mut notes } = Signals::around(channels, table, self.window)?;
        let spans = labelled_spans(&samples, &signals, self.window, &mut notes)?;
        let labelled = |(recording, decisions): (&Recording, Vec<Decision>)| {
            let (first, spans) = (recording.rows.start, &spans);
            let is_labelled = move |row| spans.binary_search_by_key(&row, |span| span.start).is_ok();
            decisions.into_iter().filter(move |decision| is_labelled(first + decision.start))
        };
        let decisions: Vec<_> =
            signals.recordings.iter().zip(self.decide_all(&signals)?).flat_map(labelled).collect();
        let (features, columns) = (self.model.features.clone(), self.by_column(&decisions));
        let data = Dataset { features, columns, ..answers(&samples, &spans) };
        Ok(Noted { value: (data, decisions.into_iter().map(|decision| decision.answer).collect()), notes })
    }

    fn by_column(&self, decisions: &[Decision]) -> Vec<Vec<f32>> {
        let column =
            |feature: usize| decisions.iter().map(|decision| decision.features[feature].into()).collect();
        (0..self.model.features.len()).map(column).collect()
    }

    fn decide_with<S: Sample>(
        &self,
        model: spinney_runtime::Model<'_>,
        samples: &[S],
    ) -> Result<Vec<Decision>> {
        let mut storage = vec![0; model.plan()?.storage()];
        let (mut stream, mut decisions) = (model.stream_in(&mut storage)?, Vec::new());
        for sample in samples.chunks(self.window.channels.len()) {
            let answer = if model.classes() == 0 {
                stream.push_regress(sample)?.map(Answer::Value)
            } else if let Some(index) = stream.push(sample)? {
                let mut probabilities = vec![0.0; model.classes()];
                model.probabilities(stream.features(), &mut probabilities)?;
                Some(Answer::Class { index, probabilities })
            } else {
                None
            };
            if let Some(answer) = answer {
                let start = decisions.len() * usize::from(self.window.hop);
                decisions.push(Decision { start, features: stream.features().to_vec(), answer });
            }
        }
        Ok(decisions)
    }
}

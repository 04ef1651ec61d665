//! A window model's decisions on a table's recordings.

use rayon::prelude::*;

use super::cut::{answers, labelled_spans};
use super::{Recording, Signals};
use crate::data::table::{Noted, Table};
use crate::export::{Answer, Decision, Streamer};
use crate::{Dataset, Result};

impl Streamer<'_> {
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
}

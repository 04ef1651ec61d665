//! What a table gives a finished model.

use crate::data::table::{Noted, Table};
use crate::data::window::Signals;
use crate::export::Streamer;
use crate::{Dataset, Model, Result};

impl Model {
    /// The rows of features that a table gives this model, by column. For a window model there is
    /// one for each window.
    pub fn columns_from(&self, table: &Table) -> Result<Noted<Vec<Vec<f32>>>> {
        let Some(window) = &self.window else { return table.columns_for(&self.features) };
        let Noted { value: signals, notes } = Signals::read(table, window)?;
        Ok(Noted { value: Streamer::new(self)?.columns(&signals)?, notes })
    }

    /// Those of the rows of [`Model::columns_from`] that have a `target`, with it.
    pub fn dataset_from(&self, table: &Table, target: &str) -> Result<Noted<Dataset>> {
        if self.window.is_none() {
            let labels = Some(self.output.labels()).filter(|labels| !labels.is_empty());
            return table.dataset_for(&self.features, target, labels, None);
        }
        let Noted { value: (data, _), notes } = Streamer::new(self)?.answer(table, target)?;
        Ok(Noted { value: data, notes })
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

//! The record that moves a model's familiar region to one machine. The runtime computes it, here as on a device.

use std::io::Write;
use std::path::Path;

use spinney_runtime::Error::{Fingerprint, Magic, NoRegion};

use super::{Optimize, blob};
use crate::support::files;
use crate::{Error, Model, Result};

/// Far more than the largest region's record.
const MOST_BYTES: u64 = 1 << 20;

/// What a model has learned in place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Baseline(pub Vec<u32>);

impl Baseline {
    /// What firmware gets from showing the model these rows of features, which are stored by column, in their order.
    pub fn learn(model: &Model, columns: &[Vec<f32>]) -> Result<Self> {
        let bytes = blob::encode(model, Optimize::Speed)?;
        let loaded = spinney_runtime::Model::from_bytes(&bytes)?;
        let mut words = vec![0; loaded.baseline_words().map_err(|problem| Error::model(cause(problem)))?];
        loaded.start_baseline(&mut words)?;
        let rows = columns.iter().map(Vec::len).min().filter(|&rows| rows > 0);
        for row in 0..rows.ok_or_else(|| Error::data("there are no rows to learn a baseline from".into()))? {
            loaded.learn(&columns.iter().map(|column| column[row]).collect::<Vec<_>>(), &mut words)?;
        }
        Ok(Self(words))
    }

    /// How many more rows it has to learn from.
    pub fn rows_wanted(&self, model: &Model) -> Result<u32> {
        Ok(loaded(&blob::encode(model, Optimize::Speed)?, None)?.rows_wanted(&self.0)?)
    }

    /// Reads a record that the trainer or a device wrote, and refuses one that is damaged or another model's.
    pub fn load(path: &Path, model: &Model) -> Result<Self> {
        let words: Vec<_> =
            files::read(path, MOST_BYTES)?.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let bytes = blob::encode(model, Optimize::Speed)?;
        let refusal = |problem| Error::model(format!("cannot use {}: {}", path.display(), cause(problem)));
        spinney_runtime::Model::from_bytes(&bytes)?.with_baseline(&words).map_err(refusal)?;
        Ok(Self(words))
    }

    /// Writes the record as a device holds it.
    pub fn save(&self, path: &Path) -> Result<()> {
        files::replace(path, |out| self.0.iter().try_for_each(|word| out.write_all(&word.to_le_bytes())))
    }
}

fn cause(problem: spinney_runtime::Error) -> String {
    match problem {
        NoRegion => "only a model that detects anomalies or answers \"unknown\" has a baseline",
        Magic => "it is not a baseline",
        Fingerprint => "it is another model's baseline",
        _ => "the baseline is damaged or cut short",
    }
    .to_owned()
}

/// The blob in the runtime, judging by the baseline if there is one.
pub(super) fn loaded<'a>(
    blob: &'a [u8],
    baseline: Option<&'a Baseline>,
) -> Result<spinney_runtime::Model<'a>> {
    let model = spinney_runtime::Model::from_bytes(blob)?;
    Ok(baseline.map_or(Ok(model), |baseline| model.with_baseline(&baseline.0))?)
}

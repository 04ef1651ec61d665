//! `model.vectors`: awkward rows, and the user's own, with the host's answers bit for bit.

use spinney_runtime::Sample;
use spinney_runtime::format::{VECTORS_MAGIC, VECTORS_VERSION, VectorsHeader};

use super::blob::{Aligned, frame};
use super::probe::Probe;
use super::streams::{self, Streams};
use crate::export::{Answer, Predictor};
use crate::support::error::Exporting;
use crate::{Error, Model, Result};

/// The most values that the generated rows may hold together.
const MAX_VALUES: usize = 50_000_000;

/// The generated rows, unless their number is given.
pub(super) const DEFAULT_COUNT: usize = 48;

/// Which rows the vectors hold.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The number of generated rows; by default 48, or fewer in an update.
    pub count: Option<usize>,
    /// Further rows of the user's own. For a window model each is a recording, sample after sample.
    pub rows: Vec<Vec<f32>>,
}

/// The rows of a file of vectors.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rows {
    /// Those passed as `f32`.
    pub floats: Vec<Vec<f32>>,
    /// Those passed as `i16`.
    pub integers: Vec<Vec<i16>>,
    /// For a window model, whose rows are of features, the streams of samples.
    pub streams: Streams,
    /// Whether nobody asked for these rows, so that a header may keep its self-test brief.
    pub by_default: bool,
}

impl Rows {
    /// Generates rows for this model, and adds the user's. It always gives the same rows.
    pub fn choose(model: &Model, options: &Options) -> Result<Self> {
        let count = options.count.unwrap_or(DEFAULT_COUNT);
        let by_default = options.rows.is_empty() && count == DEFAULT_COUNT;
        Ok(Self { by_default, ..Self::generate(model, count)?.with(model, &options.rows) })
    }

    /// So many rows, a quarter of them `i16`, and for a window model streams to go with them.
    pub(super) fn generate(model: &Model, count: usize) -> Result<Self> {
        model.check()?;
        let most = MAX_VALUES / (model.features.len() + model.output.labels().len());
        if count > most {
            return Err(Error::setting("count", format!("is limited to {most} for this model")));
        }
        let (mut probe, integers) = (Probe::new(model), count / 4);
        let streams =
            model.window.as_ref().map(|window| Streams::generate(window, &model.sentinels(), count));
        Ok(Self {
            // The streams do not stand in for the one row that a file must have.
            floats: probe.float_rows((count - integers).max(streams.is_some().into()))?,
            integers: probe.integer_rows(integers),
            streams: streams.unwrap_or_default(),
            by_default: false,
        })
    }

    /// So many rows of `i16`, and nothing else.
    pub(super) fn of_integers(model: &Model, count: usize) -> Self {
        Self { integers: Probe::new(model).integer_rows(count), ..Self::default() }
    }

    /// With the user's own rows, or for a window model recordings, as `f32`.
    pub(super) fn with(mut self, model: &Model, own: &[Vec<f32>]) -> Self {
        if model.window.is_some() { &mut self.streams.floats } else { &mut self.floats }
            .extend_from_slice(own);
        self
    }

    /// Adds rows as `f32`, and again as `i16` those that hold only such numbers.
    pub fn add(&mut self, rows: &[Vec<f32>]) {
        let whole = |&value: &f32| (f32::from(value as i16) == value).then_some(value as i16);
        self.by_default = false;
        self.floats.extend_from_slice(rows);
        self.integers.extend(rows.iter().filter_map(|row| row.iter().map(whole).collect::<Option<_>>()));
    }
}

/// The file of vectors for these rows.
pub fn encode(model: &Model, rows: &Rows) -> Result<Aligned> {
    let file = encode_rows(model, rows)?;
    if model.window.is_some() { streams::encode(model, &file, &rows.streams) } else { Ok(file) }
}

/// The file of vectors without any streams.
pub(super) fn encode_rows(model: &Model, rows: &Rows) -> Result<Aligned> {
    fn write<S: Sample + bytemuck::Pod>(
        predictor: &Predictor,
        rows: &[Vec<S>],
        body: &mut Vec<u8>,
    ) -> Result<()> {
        for (row, answer) in rows.iter().zip(predictor.answers(rows)?) {
            body.extend_from_slice(bytemuck::cast_slice(row));
            body.resize(body.len().next_multiple_of(4), 0);
            match answer {
                Answer::Value(value) => body.extend(value.to_le_bytes()),
                Answer::Class { index, probabilities, .. } => {
                    body.extend((index as u32).to_le_bytes());
                    body.extend_from_slice(bytemuck::cast_slice(&probabilities));
                }
            }
        }
        Ok(())
    }
    if rows.floats.is_empty() && rows.integers.is_empty() {
        return Err(
            Error::settings("test vectors need at least one row".into()).advise(Exporting::AddVectors)
        );
    }
    let (predictor, mut body) = (Predictor::new(model)?, Vec::new());
    write(&predictor, &rows.floats, &mut body)?;
    write(&predictor, &rows.integers, &mut body)?;
    frame::seal(VECTORS_MAGIC, VECTORS_VERSION, |padding| {
        postcard::to_stdvec(&VectorsHeader {
            fingerprint: model.fingerprint(),
            features: model.features.len() as u32,
            classes: model.output.labels().len() as u32,
            float_cases: rows.floats.len() as u32,
            integer_cases: rows.integers.len() as u32,
            padding: &vec![0; padding],
            body: &body,
        })
    })
}

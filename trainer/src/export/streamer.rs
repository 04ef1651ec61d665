//! A window model's decisions on the host. They go through the exported bytes and the runtime's stream.

use spinney_runtime::Sample;

use super::Optimize;
use super::baseline::{Baseline, loaded};
use super::blob::{self, Aligned};
use super::predictor::Answer;
use crate::model::window::Window;
use crate::{Model, Result};

/// What a model says about one window. A model of events says something only about those that are one.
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
    #[cfg_attr(not(feature = "training"), expect(dead_code, reason = "only tables of recordings need it"))]
    pub(crate) model: &'m Model,
    pub(crate) window: &'m Window,
    blob: Aligned,
    baseline: Option<Baseline>,
}

impl<'m> Streamer<'m> {
    /// Exports the model, which must have a window.
    pub fn new(model: &'m Model) -> Result<Self> {
        Ok(Self {
            model,
            window: model.require_window()?,
            blob: blob::encode(model, Optimize::Speed)?,
            baseline: None,
        })
    }

    /// The same, judging windows by a baseline if there is one.
    #[must_use]
    pub fn with(self, baseline: Option<&Baseline>) -> Self {
        Self { baseline: baseline.cloned(), ..self }
    }

    pub(crate) fn loaded(&self) -> Result<spinney_runtime::Model<'_>> {
        loaded(&self.blob, self.baseline.as_ref())
    }

    /// The decisions for one recording, whose samples come one after another.
    pub fn decide<S: Sample>(&self, samples: &[S]) -> Result<Vec<Decision>> {
        self.decide_with(self.loaded()?, samples)
    }

    pub(crate) fn decide_with<S: Sample>(
        &self,
        model: spinney_runtime::Model<'_>,
        samples: &[S],
    ) -> Result<Vec<Decision>> {
        let mut storage = vec![0; model.plan()?.storage()];
        let (mut stream, mut decisions) = (model.stream_in(&mut storage)?, Vec::new());
        for (time, sample) in samples.chunks(self.window.channels.len()).enumerate() {
            let answer = if model.classes() == 0 {
                stream.push_regress(sample)?.map(Answer::Value)
            } else if let Some(index) = stream.push(sample)? {
                let mut probabilities = vec![0.0; model.classes()];
                model.probabilities(stream.features(), &mut probabilities)?;
                Some(Answer::Class { index, probabilities, finding: stream.examine().ok() })
            } else {
                None
            };
            if let Some(answer) = answer {
                let start = time + 1 - usize::from(self.window.length);
                decisions.push(Decision { start, features: stream.features().to_vec(), answer });
            }
        }
        Ok(decisions)
    }
}

//! From labelled windows to a finished model with an honest score.

mod probe;
mod select;

use spinney_runtime::window::MAX_FRACTION;

use crate::data::Target;
use crate::data::window::Windows;
use crate::export::{Optimize, Predictor, blob};
use crate::learn::{Learner, Run};
use crate::model::window::{Measure, Window};
use crate::model::{Metrics, Score};
use crate::score::folds::held_out;
use crate::train::{FEWEST_ROWS_TO_SCORE, Options, Scoring, balanced, train};
use crate::{Dataset, Error, Model, Result};

/// Features are chosen on about this many windows at most. The model is still fitted on all.
const ENOUGH_WINDOWS: usize = 3000;
/// A flash budget allows one feature for this many bytes, which leaves most of it to the model.
const BYTES_A_FEATURE: usize = 48;

impl Windows {
    /// Chooses features and fits on all windows. With `score`, it does both again with a fifth of the
    /// groups held out, and scores those one window at a time, before any vote.
    pub fn train(&self, learner: &dyn Learner, balance: bool, score: bool, run: Run<'_>) -> Result<Model> {
        let job = Job { windows: self, learner, balance, run };
        let mut model = job.fit(&(0..self.starts.len()).collect::<Vec<_>>())?;
        match score.then(|| job.score_held_out()) {
            Some(Ok(metrics)) => {
                model.training.score = Some(Score { source: "held-out".to_owned(), metrics })
            }
            Some(Err(reason)) => {
                model.training.findings.notes.push(format!("There is no score: {reason}.").into())
            }
            None => {}
        }
        Ok(model)
    }

    /// The given windows, which are in order, with the features that `window` measures.
    fn dataset(&self, window: &Window, rows: &[usize]) -> Result<Dataset> {
        let starts: Vec<_> = rows.iter().map(|&row| self.starts[row]).collect();
        let columns = self.signals.measure(window, &starts)?;
        Ok(Dataset { features: window.features(), columns, ..self.answers.subset(rows) })
    }

    /// Evenly spaced windows of each class, so that a rare one keeps all of its own.
    fn thinned(&self, rows: &[usize]) -> Vec<usize> {
        let mut classes = vec![Vec::new(); self.answers.target.labels().map_or(1, <[_]>::len)];
        for &row in rows {
            let class =
                if let Target::Classes { indices, .. } = &self.answers.target { indices[row] } else { 0 };
            classes[usize::from(class)].push(row);
        }
        let each = if rows.len() <= ENOUGH_WINDOWS { usize::MAX } else { ENOUGH_WINDOWS / classes.len() };
        let spaced = |rows: &Vec<usize>| {
            let count = rows.len().min(each);
            (0..count).map(|index| rows[index * rows.len() / count]).collect::<Vec<_>>()
        };
        let mut kept: Vec<_> = classes.iter().flat_map(spaced).collect();
        kept.sort_unstable();
        kept
    }
}

struct Job<'a> {
    windows: &'a Windows,
    learner: &'a dyn Learner,
    balance: bool,
    run: Run<'a>,
}

impl Job<'_> {
    fn fit(&self, rows: &[usize]) -> Result<Model> {
        let (windows, sample) = (self.windows, self.windows.thinned(rows));
        let mut window = windows.window.clone();
        add_fractions(&mut window.measures, &windows.dataset(&windows.window, &sample)?.columns);
        let mut candidates = windows.dataset(&window, &sample)?;
        if self.balance {
            candidates = balanced(&candidates)?;
        }
        let most = self.learner.budget().map_or(usize::MAX, |flash| (flash / BYTES_A_FEATURE).max(1));
        let (chosen, curve) = select::choose(&candidates, &window.measures, most, self.run)?;
        window.measures = chosen.into_iter().map(|index| window.measures[index]).collect();

        let options = Options { balance: self.balance, scoring: Scoring::Skip };
        let run = Run { window_bytes: Some(window.blob_bytes()), ..self.run };
        let mut model = train(&windows.dataset(&window, rows)?, self.learner, options, run)?;
        model.training.findings.curves.extend(curve);
        attach(window, &mut model)?;
        Ok(model)
    }

    fn score_held_out(&self) -> Result<Metrics> {
        let answers = &self.windows.answers;
        if answers.rows() < FEWEST_ROWS_TO_SCORE {
            return Err(Error::data(format!(
                "it takes {FEWEST_ROWS_TO_SCORE} windows, and there are {}",
                answers.rows()
            )));
        }
        let fold = held_out(answers, self.run.seed);
        let fold =
            fold.ok_or_else(|| Error::data("all windows are of one group, so none can be held out".into()))?;
        let model = self.fit(&fold.train)?;
        Predictor::new(&model)?.evaluate(&self.windows.dataset(model.require_window()?, &fold.test)?)
    }
}

/// Gives each average the fraction bits that still leave room for twice its largest value.
fn add_fractions(measures: &mut [Measure], columns: &[Vec<f32>]) {
    for (measure, column) in
        measures.iter_mut().zip(columns).filter(|(measure, _)| measure.statistic.averages())
    {
        let peak = column.iter().fold(0.0, |peak, value| value.abs().max(peak)) as u32 + 1;
        measure.fraction = (0..=MAX_FRACTION).rfind(|bits| peak << bits <= 1 << 14).unwrap_or(0);
    }
}

/// Gives a model its window, and corrects the size that a search recorded for it.
pub(super) fn attach(window: Window, model: &mut Model) -> Result<()> {
    window.attach_to(model);
    if let Some(chosen) = model.training.findings.tradeoffs.iter().position(|row| row.chosen) {
        model.training.findings.tradeoffs[chosen].bytes = blob::encode(model, Optimize::Speed)?.len();
    }
    Ok(())
}

//! Orthogonal matching pursuit (Pati, Rezaiifar and Krishnaprasad, 1993).

use super::design::{self, Coefficients, Design, Scaling};
use super::pursuit::{Pursuit, coherence};
use super::temperature::{self, Scored};
use super::{check_not_negative, link_for, validation};
use crate::data::Target;
use crate::learn::check;
use crate::learn::{Fit, Learner, Run};
use crate::model::{Curve, Findings};
use crate::score::Validation;
use crate::support::error::Setting;
use crate::{Dataset, Result};

/// A fold's search for k ends this many terms after twice the best k so far.
const PATIENCE: usize = 20;

/// Adds the term that is most correlated with the residual and refits, until a stop is reached.
/// With neither stop given, cross-validation chooses the number of terms.
///
/// Classes are fitted as indicator targets that share their terms, and a fitted temperature turns
/// the scores into probabilities.
#[derive(Clone, Debug, PartialEq)]
pub struct Omp {
    /// Stops at this many terms.
    pub sparsity: Option<usize>,
    /// Stops once the residual's Euclidean norm is at most this.
    pub residual: Option<f64>,
    /// The most terms, whichever way their number is chosen.
    pub max_terms: Option<usize>,
    /// The number of cross-validation folds.
    pub folds: usize,
    /// The intercept. Standardisation changes nothing, as no choice depends on a column's scale.
    pub scaling: Scaling,
}

impl Default for Omp {
    fn default() -> Self {
        let (folds, scaling) = (validation::FOLDS, Scaling::default());
        Self { sparsity: None, residual: None, max_terms: None, folds, scaling }
    }
}

impl Learner for Omp {
    fn name(&self) -> &'static str {
        "omp"
    }

    fn fit(&self, data: &Dataset, run: Run<'_>) -> Result<Fit> {
        self.check(data)?;
        let link = data.target.labels().map(link_for).transpose()?.map(|(link, _)| link);
        let mut findings = Findings::default();
        let most = self.max_terms.unwrap_or(usize::MAX);
        let limit = match (self.sparsity, self.residual) {
            (None, None) => self.choose_sparsity(data, most, run, &mut findings)?,
            (sparsity, _) => sparsity.unwrap_or(most).min(most),
        };

        let design = Design::new(data, self.scaling);
        let mut pursuit = Pursuit::new(&design, &targets(data));
        let mut norms = vec![pursuit.residual_norm()];
        let close_enough = |norms: &[f64]| self.residual.is_some_and(|goal| norms[norms.len() - 1] <= goal);
        while pursuit.chosen.len() < limit && !close_enough(&norms) {
            if !pursuit.advance() {
                let terms = pursuit.chosen.len();
                findings
                    .notes
                    .push(format!("OMP stopped at k = {terms}: no other term lowers the residual.").into());
                break;
            }
            norms.push(pursuit.residual_norm());
        }
        report(data, &design, &pursuit.chosen, &norms, &mut findings);

        let mut scores = pursuit.scores();
        if link.is_some() {
            let unseen = self.out_of_fold(data, pursuit.chosen.len(), run);
            let temperature = temperature::fit(&unseen.unwrap_or_else(|| scored(data, &design, &scores)));
            findings.record("temperature", temperature);
            for score in &mut scores {
                score.slopes.iter_mut().chain([&mut score.intercept]).for_each(|value| *value /= temperature);
            }
        }
        design.finish(data, &scores, link, findings)
    }
}

impl Omp {
    fn check(&self, data: &Dataset) -> Result<()> {
        check::setting("sparsity", self.sparsity, "at least 1", |terms| terms >= 1)?;
        check_not_negative("residual", self.residual)?;
        validation::check(self.folds)?;
        design::check(data)
    }

    /// The number of terms, up to `most`, with the least cross-validated squared error.
    fn choose_sparsity(
        &self,
        data: &Dataset,
        most: usize,
        run: Run<'_>,
        findings: &mut Findings,
    ) -> Result<usize> {
        let errors = validation::errors(data, self.folds, run, &[Setting("sparsity")], |train, test| {
            let design = Design::new(train, self.scaling);
            let (unseen, answers) = (design.applied_to(test), targets(test));
            let mut pursuit = Pursuit::new(&design, &targets(train));
            let mut errors: Vec<f64> = Vec::new();
            loop {
                let scores = pursuit.scores();
                errors.push(scores.iter().zip(&answers).map(|(s, a)| unseen.squared_error(s, a)).sum());
                let limit = most.min(2 * validation::best(&errors) + PATIENCE);
                if pursuit.chosen.len() >= limit || !pursuit.advance() {
                    return errors;
                }
            }
        })?;
        let best = validation::best(&errors);
        findings.curves.push(by_terms("sparsity", "validation mean squared error", &errors, Some(best)));
        Ok(best)
    }

    /// Each row's class scores from a fit of `terms` terms that did not see it, if there are folds.
    fn out_of_fold(&self, data: &Dataset, terms: usize, run: Run<'_>) -> Option<Vec<Scored>> {
        let folds = Validation::k_fold(data, self.folds, run.seed).map(|fold| {
            let (train, test) = (&data.subset(&fold.train), &data.subset(&fold.test));
            let design = Design::new(train, self.scaling);
            let mut pursuit = Pursuit::new(&design, &targets(train));
            while pursuit.chosen.len() < terms && pursuit.advance() {}
            (
                validation::held_out_share(data, fold),
                scored(test, &design.applied_to(test), &pursuit.scores()),
            )
        });
        let rows = folds.into_iter().flat_map(|(share, rows)| {
            rows.into_iter().map(move |row| Scored { weight: row.weight * share, ..row })
        });
        Some(rows.collect::<Vec<_>>()).filter(|rows| !rows.is_empty())
    }
}

/// What to fit by least squares: the values, ±1 for two classes, or an indicator for each class.
fn targets(data: &Dataset) -> Vec<Vec<f64>> {
    match &data.target {
        Target::Values(values) => vec![values.clone()],
        Target::Classes { labels, indices } if labels.len() == 2 => {
            vec![indices.iter().map(|&class| 2.0 * f64::from(class) - 1.0).collect()]
        }
        Target::Classes { labels, indices } => (0..labels.len())
            .map(|own| indices.iter().map(|&class| f64::from(usize::from(class) == own)).collect())
            .collect(),
    }
}

/// Every row's class and scores. Of two classes, class 0 scores zero.
fn scored(data: &Dataset, design: &Design, scores: &[Coefficients]) -> Vec<Scored> {
    let Target::Classes { indices, .. } = &data.target else { return Vec::new() };
    let columns: Vec<_> = scores.iter().map(|score| design.scores(score.intercept, &score.slopes)).collect();
    let rows = indices.iter().enumerate().map(|(row, &class)| Scored {
        scores: (scores.len() == 1)
            .then_some(0.0)
            .into_iter()
            .chain(columns.iter().map(|c| c[row]))
            .collect(),
        class: class.into(),
        weight: design.shares[row],
    });
    rows.collect()
}

/// Records the order of selection, the residual path, and what the coherence guarantees.
fn report(data: &Dataset, design: &Design, chosen: &[usize], norms: &[f64], findings: &mut Findings) {
    let order: Vec<String> = chosen.iter().map(|&index| design.sources[index].name(&data.features)).collect();
    let coherence = coherence(design);
    // The margin keeps equal columns, whose cosine may round to just under 1, from passing.
    let guaranteed = (coherence + 1e-9) * (2.0 * chosen.len() as f64 - 1.0) < 1.0;
    findings.record("sparsity", chosen.len());
    findings.record("selection_order", order);
    findings.record("coherence", coherence);
    findings.record("recovery_guaranteed", guaranteed && !chosen.is_empty());
    findings.curves.push(by_terms("residual", "training residual norm", norms, None));
}

/// A curve of a figure against the number of terms, from none up.
fn by_terms(name: &str, figure: &str, values: &[f64], chosen: Option<usize>) -> Curve {
    Curve {
        name: name.to_owned(),
        x: "terms".to_owned(),
        y: figure.to_owned(),
        points: values.iter().enumerate().map(|(terms, &value)| (terms as f64, value)).collect(),
        chosen: chosen.map(|terms| terms as f64),
    }
}

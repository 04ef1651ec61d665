//! The one figure by which models are compared on held-out rows.

use std::sync::Arc;

use crate::Dataset;
use crate::data::Target;
use crate::export::Answer;

/// However rare a class is, it counts for this share of what a class of average size does.
const LEAST_CLASS_WEIGHT: f64 = 0.2;
/// A difference that nobody would notice, and for values the share of the loss that is a hundredth of the RMSE.
const NEGLIGIBLE: f64 = 0.001;
const NEGLIGIBLE_SHARE: f64 = 0.02;
/// So little of the variance of values is as good as none.
const SOLVED: f64 = 1e-5;

/// How badly a model did on rows that it never saw.
#[derive(Clone, Debug)]
pub struct Loss {
    /// For values, the share of the variance that is left. For classes, an error rate with soft edges, which does not move
    /// in steps. Rare classes weigh more, so that none is lost for a trace of accuracy.
    pub value: f64,
    /// The accuracy or R², as the user knows it.
    pub score: f64,
    /// For each of the data's [units](Dataset::units): its error, and what that is a share of.
    parts: Arc<[(f64, f64)]>,
    is_of_values: bool,
}

/// One sum over another. A constant target has no deviations to compare with.
fn share(parts: &[(f64, f64)]) -> (f64, f64) {
    let (above, below) = parts.iter().fold((0.0, 0.0), |sum, part| (sum.0 + part.0, sum.1 + part.1));
    let below = if below > 0.0 { below } else { 1.0 };
    (above / below, below)
}

impl Loss {
    /// From each row's answer, where it has one.
    pub fn of(data: &Dataset, answers: &[Option<Answer>]) -> Self {
        let scored = || (0..data.rows()).filter(|&row| answers[row].is_some());
        let mut totals = vec![0.0; data.target.classes()];
        scored().for_each(|row| totals[data.target.class(row)] += data.weight(row));
        let weight: f64 = totals.iter().sum();
        let least = LEAST_CLASS_WEIGHT * weight / totals.len() as f64;
        let mean = scored().map(|row| data.weight(row) * data.target.number(row)).sum::<f64>() / weight;
        // A few rounds of boosting leave all probabilities close together, however right they are.
        let probabilities = |answer| (0..totals.len()).map(move |class| Answer::probability(answer, class));
        let floor = answers.iter().flatten().flat_map(probabilities).fold(1.0, f64::min) - 1e-9;
        // The error, the smooth error, and what both are a share of.
        let parts = |row: usize| {
            let (answer, truth) = (answers[row].as_ref()?, data.target.number(row));
            let square = |x: f64| x * x;
            let parts = match &data.target {
                Target::Values(_) => {
                    [square(answer.number() - truth), square(answer.number() - truth), square(truth - mean)]
                }
                Target::Classes { .. } => {
                    // A proper score such as Brier's would favour timid models, since all are too sure on new groups.
                    let squares: f64 = probabilities(answer).map(|share| square(share - floor)).sum();
                    [
                        f64::from(answer.number() != truth),
                        1.0 - square(answer.probability(truth as usize) - floor) / squares,
                        1.0,
                    ]
                }
            };
            Some(parts.map(|part| part * data.weight(row)))
        };
        let parts: Vec<_> = (0..data.rows()).map(parts).collect();
        let errors: Vec<_> = parts.iter().flatten().map(|&[error, _, whole]| (error, whole)).collect();
        let loss = Self::of_shares(data, |row| {
            let raised = (least / totals[data.target.class(row)]).max(1.0);
            parts[row].map_or((0.0, 0.0), |[_, smooth, whole]| (raised * smooth, raised * whole))
        });
        Self { score: 1.0 - share(&errors).0, is_of_values: data.target.labels().is_none(), ..loss }
    }

    /// From each row's error, and what that is a share of.
    pub fn of_shares(data: &Dataset, of_row: impl Fn(usize) -> (f64, f64)) -> Self {
        let of_unit =
            |rows: Vec<usize>| rows.into_iter().map(&of_row).fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        let parts: Arc<[_]> = data.units().into_iter().map(of_unit).collect();
        Self { value: share(&parts).0, score: 1.0 - share(&parts).0, parts, is_of_values: false }
    }

    /// A loss that is greater by this much is as good for any purpose. A precise value is worth its last digits.
    pub fn negligible(&self) -> f64 {
        if self.is_of_values { NEGLIGIBLE.min(NEGLIGIBLE_SHARE * self.value) } else { NEGLIGIBLE }
    }

    /// Whether no further model is worth trying.
    pub fn leaves_nothing_to_gain(&self) -> bool {
        self.value <= if self.is_of_values { SOLVED } else { NEGLIGIBLE }
    }

    /// The loss on only the units that are marked.
    #[must_use]
    pub fn among(&self, marks: &[bool]) -> Self {
        let parts: Arc<[_]> =
            self.parts.iter().zip(marks).filter_map(|(&part, &mark)| mark.then_some(part)).collect();
        Self { value: share(&parts).0, parts, ..*self }
    }

    /// The standard error, between units, of its difference from another model's loss on the same units. What makes a
    /// unit hard for both models cancels.
    pub fn paired_error(&self, other: &Self) -> f64 {
        let ((own, own_whole), (theirs, their_whole)) = (share(&self.parts), share(&other.parts));
        let pairs =
            self.parts.iter().zip(other.parts.iter()).filter(|pair| *pair != (&(0.0, 0.0), &(0.0, 0.0)));
        let residuals =
            pairs.map(|(a, b)| (a.0 - own * a.1) / own_whole - (b.0 - theirs * b.1) / their_whole);
        let (count, squares) =
            residuals.fold((0.0, 0.0), |(count, sum), residual| (count + 1.0, sum + residual * residual));
        (squares * count / f64::max(count - 1.0, 1.0)).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_that_is_always_right_has_no_loss_however_timid() {
        let labels = vec!["a".into(), "b".into()];
        let data = Dataset::from_columns(Vec::new(), Target::Classes { labels, indices: vec![0, 1] });
        let answer = |index, probabilities: [f32; 2]| {
            Some(Answer::Class { index, probabilities: probabilities.into(), finding: None })
        };
        assert!(Loss::of(&data, &[answer(0, [0.55, 0.45]), answer(1, [0.45, 0.55])]).value < 1e-9);
        assert_eq!(Loss::of(&data, &[answer(0, [0.5, 0.5]), answer(0, [0.5, 0.5])]).value, 0.5);
    }

    #[test]
    fn the_paired_error_is_that_of_students_paired_test() {
        // Student's own data on sleep, for which the mean difference is 1.58 and t is 4.0621.
        let sleep = [
            [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0],
            [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4],
        ];
        let patients = Dataset::from_columns(Vec::new(), Target::Values(vec![0.0; 10]));
        let [first, second] = sleep.map(|hours| Loss::of_shares(&patients, |row| (hours[row], 1.0)));
        assert!(((second.value - first.value) / second.paired_error(&first) - 4.0621).abs() < 1e-4);
    }
}

//! Makes a model independent of the order of a table's columns.

use super::{Fit, Learner, Run};
use crate::model::fitted::Fitted;
use crate::{Dataset, Result};

/// A learner that sees the features sorted by name, since their order decides ties and random draws.
/// The model's row keeps the data's own order.
pub struct InNameOrder<'a>(pub &'a dyn Learner);

impl Learner for InNameOrder<'_> {
    fn name(&self) -> &'static str {
        self.0.name()
    }

    fn only_regresses(&self) -> bool {
        self.0.only_regresses()
    }

    fn budget(&self) -> Option<usize> {
        self.0.budget()
    }

    fn fit(&self, data: &Dataset, run: Run<'_>) -> Result<Fit> {
        let mut order: Vec<usize> = (0..data.features.len()).collect();
        order.sort_by_cached_key(|&feature| data.features[feature].name.to_lowercase());
        let mut sorted = data.clone();
        sorted.features = order.iter().map(|&feature| data.features[feature].clone()).collect();
        sorted.columns = order.iter().map(|&feature| std::mem::take(&mut sorted.columns[feature])).collect();

        let mut fit = self.0.fit(&sorted, run)?;
        let mut model = sorted.round(&fit.fitted)?;
        model.body.renumber(|feature| order[feature]);
        let importance = fit.findings.importance.clone();
        order.iter().zip(importance).for_each(|(&feature, share)| fit.findings.importance[feature] = share);
        Ok(Fit { fitted: Fitted::from(model), ..fit })
    }
}

//! Makes a model independent of the order of a table's columns.

use super::{Fit, Learner, Run};
use crate::fitted::Fitted;
use crate::model::Body;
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
        let restore = |feature: &mut u16| *feature = order[usize::from(*feature)] as u16;
        match &mut model.body {
            Body::Ensemble(ensemble) => {
                ensemble
                    .trees
                    .iter_mut()
                    .flat_map(|member| member.tree.cuts_mut())
                    .for_each(|cut| restore(&mut cut.feature));
            }
            Body::Linear(linear) => {
                linear.terms.iter_mut().for_each(|term| restore(&mut term.feature));
                linear.terms.sort_by_key(|term| term.feature);
            }
        }
        let importance = fit.findings.importance.clone();
        order.iter().zip(importance).for_each(|(&feature, share)| fit.findings.importance[feature] = share);
        Ok(Fit { fitted: Fitted::from(model), ..fit })
    }
}

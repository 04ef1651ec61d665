//! What `train` says of a model that is to replace a deployed one.

use crate::train::like::Successor;

/// Sets the two models side by side, on rows that the new one did not learn from.
pub fn comparison(Successor { model, deployed_score }: &Successor) -> String {
    let kept = format!("The fingerprint is still {:#010x}.", model.fingerprint());
    let (Some(new), Some(old)) = (&model.training.score, deployed_score) else {
        return format!(
            "{kept} Warning: with no score, the two models were not compared; give --validation.\n"
        );
    };
    let (new, name) = (&new.metrics, old.score_name());
    let noun = if model.window.is_some() { "windows" } else { "rows" };
    let verdict = if new.score() >= old.score() {
        ""
    } else if new.range().is_some_and(|[_, most]| most >= old.score()) {
        "Warning: the new model is worse, though by no more than chance could explain.\n"
    } else {
        "Warning: the new model is worse. Rows that the deployed model learned from flatter it, so check with --validation on rows that are new to both.\n"
    };
    format!(
        "{kept}\nOn the same {} held-out {noun}: {name} {:.4} for the new model, and {:.4} for the deployed one.\n{verdict}",
        new.rows(),
        new.score(),
        old.score()
    )
}

//! What `train` says of a model that is to replace a deployed one.

use crate::model::Metrics;
use crate::support::phrases::counted;
use crate::train::like::{Comparison, Successor};

/// Sets the two models side by side, on rows that neither learned from.
pub fn comparison(Successor { model, comparison, .. }: &Successor) -> String {
    let noun = if model.window.is_some() { "window" } else { "row" };
    let not_compared = |reason: &str| {
        format!(
            "Warning: the two models were not compared, since {reason}; give --validation with {noun}s that are new to both."
        )
    };
    let verdict = match comparison {
        Comparison::Scores { new, deployed } => side_by_side(new, deployed, noun, model.is_detector()),
        Comparison::NoNewRows => {
            not_compared(&format!("there are no {noun}s that the deployed model did not learn from"))
        }
        Comparison::NoRecord => {
            not_compared(&format!("the deployed model does not record which {noun}s it learned from"))
        }
        Comparison::NoScore => not_compared("nothing could be held out"),
    };
    format!("The fingerprint is still {:#010x}.\n{verdict}\n", model.fingerprint())
}

fn side_by_side(new: &Metrics, deployed: &Metrics, noun: &str, is_detector: bool) -> String {
    let has_faults = matches!(new, Metrics::Classification(classes) if classes.auc.is_some());
    let (name, figures) = match [new.score(), deployed.score()] {
        scores if is_detector && !has_faults => ("false alarms", scores.map(|accuracy| 1.0 - accuracy)),
        scores => (new.score_name(), scores),
    };
    // Both scores are in doubt.
    let doubt = |(new_range, old_range): ([f64; 2], [f64; 2])| {
        libm::hypot(new_range[1] - new.score(), deployed.score() - old_range[0])
    };
    let verdict = if new.score() >= deployed.score() {
        ""
    } else if new
        .range()
        .zip(deployed.range())
        .map(doubt)
        .is_some_and(|doubt| deployed.score() - new.score() <= doubt)
    {
        "\nChance could explain that difference."
    } else {
        "\nWarning: the new model is worse."
    };
    format!(
        "On the same {}, new to both: {name} {:.4} for the new model, and {:.4} for the deployed one.{verdict}",
        counted(new.rows(), &format!("held-out {noun}")),
        figures[0],
        figures[1]
    )
}

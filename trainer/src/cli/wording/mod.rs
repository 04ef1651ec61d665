//! Puts the library's errors and notes into the words of the command line.

mod exporting;
mod importing;
mod reading;
mod training;

use crate::Model;
use crate::export::{Layout, blob};
use crate::support::error::{Advice, Note, Setting};

/// The sentence, with flags for its settings. Any advice follows a semicolon, before a closing full stop.
pub fn sentence(note: &Note) -> String {
    let subject = note.subject.map_or(String::new(), |setting| flag(setting) + " ");
    let advice = match &note.advice {
        None => return subject + &note.text,
        Some(Advice::Reading(advice)) => reading::advice(advice),
        Some(Advice::Training(advice)) => training::advice(advice),
        Some(Advice::Importing(advice)) => importing::advice(advice),
        Some(Advice::Exporting(advice)) => exporting::advice(advice),
    };
    match note.text.strip_suffix('.') {
        Some(text) => format!("{subject}{text}; {advice}."),
        None => format!("{subject}{}; {advice}", note.text),
    }
}

/// Each flag is named after the field that it sets.
fn flag(Setting(field): Setting) -> String {
    format!("--{}", field.replace('_', "-"))
}

/// Says so if a runtime of format 1 cannot read the model's blob.
pub fn newer_runtime(model: &Model, layout: Layout) -> Option<String> {
    let novelties = blob::novelties(model, layout);
    (!novelties.is_empty()).then(|| {
        let is_by_choice = model.training.learner == "auto"
            && blob::novelties(model, Layout::Empty).iter().all(|&what| what == blob::NEWER_FEATURES);
        let advice = if is_by_choice { " Train with --format 1 for devices that have that one." } else { "" };
        format!(
            "The blob needs a newer runtime than 0.1: it is format 2, for {}.{advice}",
            novelties.join(" and ")
        )
    })
}

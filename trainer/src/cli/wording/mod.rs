//! Puts the library's errors and notes into the words of the command line.

mod exporting;
mod importing;
mod reading;
mod training;

use std::path::Path;

use super::console::shell_word;
use crate::Model;
use crate::export::{Layout, blob};
use crate::support::error::{Advice, Note, Setting};
use crate::support::phrases::printable;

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

/// A flag with a value that comes from the user's data, as it can be pasted into a shell.
fn option(flag: &str, value: &str) -> String {
    // A value that starts with a dash would be taken for another flag.
    format!("--{flag}{}{}", if value.starts_with('-') { '=' } else { ' ' }, word(value))
}

/// A user's text as one word of a shell.
fn word(text: &str) -> String {
    let text = printable(text);
    // Quotes around every `=` and `,` would only be noise.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.,=/".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) { text } else { shell_word(Path::new(&text)) }
}

/// Says so if the runtime of an earlier release cannot read the model's blob.
pub fn newer_runtime(model: &Model, layout: Layout) -> Option<String> {
    let version = blob::version(model, layout);
    // Each release so far has brought one version of the format.
    let older = Some(version - 1).filter(|&older| older > 0)?;
    let is_by_choice = model.training.learner == "auto"
        && blob::novelties(model, Layout::Empty, older).iter().all(|&what| what == blob::NEWER_FEATURES);
    let advice = if is_by_choice { " Train with --format 1 for devices that have that one." } else { "" };
    Some(format!(
        "The blob needs a newer runtime than 0.{older}: it is format {version}, for {}.{advice}",
        blob::novelties(model, layout, older).join(" and ")
    ))
}

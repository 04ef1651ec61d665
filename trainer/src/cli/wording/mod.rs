//! Puts the library's errors and notes into the words of the command line.

mod exporting;
mod importing;
mod reading;
mod training;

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

//! Rewrites text that is not yet a table as one, line for line, so that messages still name the right lines.
//! A table passes through untouched, after a look at a few of its lines.

mod edge_impulse;
mod pairs;
mod wrapping;

use crate::support::error::Note;
use crate::{Error, Result};

use super::Format;
pub(super) use edge_impulse::is_sample;

/// Delimited text, with what was taken out of it.
#[derive(Default)]
pub(super) struct Plain {
    pub text: String,
    /// The columns' names, if the form gave them. The text then has tabs and no header.
    pub names: Option<Vec<String>>,
    /// The seconds that stood before each line, with NaN for none.
    pub stamps: Option<Vec<f64>>,
    pub notes: Vec<Note>,
}

impl Plain {
    pub fn of(file: &str, text: String, format: &Format) -> Result<Self> {
        if let Some(sample) = edge_impulse::read(file, &text)? {
            return Ok(sample);
        }
        if let Some(form) = foreign_form(&text) {
            return Err(Error::data(format!("{file} is {form}, which is not read; save its rows as CSV")));
        }
        let mut plain = Self { text, ..Self::default() };
        plain.drop_colours();
        plain.drop_prefixes();
        plain.drop_brackets(format);
        plain.split_pairs(format);
        Ok(plain)
    }

    /// Some lines that show the form: the last of the file's head, which are past any banner.
    fn typical_lines(&self) -> Vec<&str> {
        const HEAD_LINES: usize = 300;
        const TYPICAL_LINES: usize = 24;
        let mut head: Vec<_> =
            lines(&self.text).take(HEAD_LINES).filter(|line| !line.trim().is_empty()).collect();
        head.split_off((head.len() / 2).max(head.len().saturating_sub(TYPICAL_LINES)))
    }

    /// Whether most of the typical lines pass a test.
    fn mostly(&self, test: impl Fn(&str) -> bool) -> bool {
        let lines = self.typical_lines();
        lines.iter().filter(|line| test(line)).count() * 2 > lines.len()
    }

    /// Replaces the text with one line for each that it has.
    fn rewrite(&mut self, mut line: impl FnMut(&str, &mut String)) {
        let mut text = String::with_capacity(self.text.len());
        for (index, old) in lines(&self.text).enumerate() {
            if index > 0 {
                text.push('\n');
            }
            line(old, &mut text);
        }
        self.text = text;
    }
}

/// The text's lines, however they end. The last is empty if the text ends with a line end.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let Some(end) = memchr::memchr2(b'\n', b'\r', text.as_bytes()) else { return Some(text) };
        rest = Some(&text[end + if text[end..].starts_with("\r\n") { 2 } else { 1 }..]);
        Some(&text[..end])
    })
}

/// The name of a format that would pass for a table with a strange header.
fn foreign_form(text: &str) -> Option<&'static str> {
    let first = lines(text).map(str::trim).find(|line| !line.is_empty() && !line.starts_with(['%', '#']))?;
    let starts = |word: &str| first.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    if starts("@relation") {
        Some("in Weka's ARFF format")
    } else if starts("@problemName") {
        Some("in the .ts format of sktime and aeon")
    } else {
        is_json_document(text).then_some("JSON other than an Edge Impulse sample or one object a line")
    }
}

/// Whether the text is one JSON value that spreads over lines or nests others.
pub(super) fn is_json_document(text: &str) -> bool {
    let text = text.trim_start();
    text.starts_with(['{', '['])
        && text.trim_end().contains('\n') | text[1..].contains(['{', '['])
        && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

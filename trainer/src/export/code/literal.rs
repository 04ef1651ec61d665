//! Text and numbers as source code.

use std::fmt::LowerHex;

use super::Language;
use crate::export::blob::sections::words_of;
use crate::export::kernels::Table;

impl Language {
    /// A string literal of exactly this text.
    pub(super) fn string(self, text: &str) -> String {
        match self {
            Self::C => c_string(text, |_| false),
            Self::Rust => format!("{text:?}"),
        }
    }

    /// The text in quotes, such that it can stand in a comment, and letters of any script can be read.
    pub(super) fn quoted(self, text: &str) -> String {
        match self {
            Self::C => c_string(text, char::is_alphanumeric),
            Self::Rust => self.string(text),
        }
    }
}

fn c_string(text: &str, also_plain: fn(char) -> bool) -> String {
    // A star could end a comment, and question marks could start a trigraph.
    let plain = |c: char| (matches!(c, ' '..='~') && !"\"\\*?".contains(c)) || also_plain(c);
    let escaped = text.chars().map(|c| match c {
        _ if plain(c) => c.to_string(),
        _ => c.to_string().bytes().map(|byte| format!("\\{byte:03o}")).collect(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// The fewest digits that give back a finite `value`, with a point or an exponent.
pub fn float(value: f32) -> String {
    format!("{value:?}")
}

/// The lines of an array's initialiser.
pub fn hex_lines<T: LowerHex>(numbers: &[T]) -> Vec<String> {
    let width = 2 + 2 * size_of::<T>();
    let line =
        |numbers: &[T]| numbers.iter().map(|n| format!("{n:#0width$x},")).collect::<Vec<_>>().join(" ");
    numbers.chunks(96 / (width + 2)).map(line).collect()
}

/// The definition of a table in a module, as words so that it is aligned.
pub fn rust_table(Table { name, bytes, for_dsp }: &Table) -> String {
    let array = |bytes: &[u8]| {
        let lines: String =
            hex_lines(&words_of(bytes)).iter().map(|line| format!("        {line}\n")).collect();
        format!("[\n{lines}    ]")
    };
    let value = match for_dsp {
        Some(other) => format!("if kernel::HAS_DSP {{ {} }} else {{ {} }}", array(other), array(bytes)),
        None => array(bytes),
    };
    format!("    static {}: [u32; {}] = {value};", name.to_uppercase(), bytes.len().div_ceil(4))
}

//! Valid, distinct identifiers from any text. They are ASCII, which every embedded compiler takes.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// C promises to tell only the first 63 characters apart, and the prefix needs some of them.
const LONGEST: usize = 40;

const RUST_KEYWORDS: &str = "Self abstract as async await become box break const continue crate do dyn else \
    enum extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref \
    return self static struct super trait true try type typeof unsafe unsized use virtual where while yield";

/// How the words of a name are joined.
#[derive(Clone, Copy)]
pub enum Style {
    /// `fan_speed`
    Field,
    /// `FanSpeed`
    Variant,
    /// `FAN_SPEED`, to follow a prefix.
    Constant,
}

/// An identifier for each text. Texts that would share one are numbered from the second on.
pub fn identifiers(texts: impl IntoIterator<Item = impl AsRef<str>>, style: Style) -> Vec<String> {
    let wanted: Vec<_> = texts.into_iter().map(|text| style.join(&words(text.as_ref()))).collect();
    // A numbered name must not take the name that a later text has by right.
    let mut taken: HashSet<_> = wanted.iter().cloned().collect();
    let mut repeats = std::collections::HashMap::new();
    let distinct = |name: &String| {
        let count = repeats.entry(name.clone()).or_insert(0);
        loop {
            *count += 1;
            let numbered = format!("{}_{count}", name.trim_end_matches('_'));
            if *count == 1 {
                return name.clone();
            } else if taken.insert(numbered.clone()) {
                return numbered;
            }
        }
    };
    wanted.iter().map(distinct).collect()
}

/// The start of a header's names: the file's stem, as far as C allows.
pub fn prefix(stem: &str) -> String {
    let plain = stem.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let name = if plain { stem.to_owned() } else { words(stem).join("_") };
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("model_{name}") }
}

/// The text's words in lower case. Accents are dropped, and other letters become their code points.
fn words(text: &str) -> Vec<String> {
    let mut spaced = String::from(if text.starts_with('-') { "minus " } else { "" });
    let mut previous = ' ';
    for c in text.nfkd().filter(|&c| !is_combining_mark(c)) {
        if c.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            spaced.push(' ');
        }
        match c {
            _ if c.is_ascii_alphanumeric() => spaced.push(c.to_ascii_lowercase()),
            _ if c.is_alphanumeric() => spaced += &format!(" u{:x} ", u32::from(c)),
            _ => spaced.push(' '),
        }
        previous = c;
    }
    let spaced: String = spaced.trim_start().chars().take(LONGEST).collect();
    let spaced = if spaced.is_empty() { "unnamed" } else { &spaced };
    spaced.split_whitespace().map(str::to_owned).collect()
}

impl Style {
    fn join(self, words: &[String]) -> String {
        let starts_with_digit = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
        let name = match self {
            Self::Constant => return words.join("_").to_ascii_uppercase(),
            Self::Field => words.join("_"),
            Self::Variant => words.iter().fold(String::new(), |name, word| {
                // 1.5 must not read as 15.
                let gap = name.ends_with(|c: char| c.is_ascii_digit()) && starts_with_digit(word);
                name + if gap { "_" } else { "" } + &word[..1].to_ascii_uppercase() + &word[1..]
            }),
        };
        if starts_with_digit(&name) {
            format!("_{name}")
        } else if RUST_KEYWORDS.split(' ').any(|keyword| keyword == name) {
            name + "_"
        } else {
            name
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_as_a_programmer_would_write_them() {
        let texts = ["fanSpeed (rpm)", "Température", "fn", "1st", "温度", "*/", "-1.5", "self"];
        let fields =
            ["fan_speed_rpm", "temperature", "fn_", "_1st", "u6e29_u5ea6", "unnamed", "minus_1_5", "self_"];
        assert_eq!(identifiers(texts, Style::Field), fields);
        let variants =
            ["FanSpeedRpm", "Temperature", "Fn", "_1st", "U6e29U5ea6", "Unnamed", "Minus1_5", "Self_"];
        assert_eq!(identifiers(texts, Style::Variant), variants);
    }

    #[test]
    fn numbering_leaves_other_names_alone() {
        assert_eq!(identifiers(["a", "A", "a 2", "a!"], Style::Constant), ["A", "A_3", "A_2", "A_4"]);
    }

    #[test]
    fn a_prefix_is_the_stem_where_c_allows() {
        assert_eq!(["fanModel", "fan-v2.1", "2nd"].map(prefix), ["fanModel", "fan_v2_1", "model_2nd"]);
    }
}

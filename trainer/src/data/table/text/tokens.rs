//! A line of a log as values and the text between them, and the clock that may stand before its readings.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::data::table::MAX_CELL_BYTES;
use crate::data::table::sheet::clock;
use crate::data::table::sheet::number;
use crate::data::table::sheet::words::regex;
use crate::model::TimeUnit;

/// A word, which may have digits in it, as `imu0` has.
pub const WORD: &str = r"[A-Za-z_[^\x00-\x7f−]][-./A-Za-z_0-9[^\x00-\x7f]]*";
/// A time of day, with any date before it and any zone after it.
const STAMP: &str = r"(?:[0-9]+(?:[-/.][0-9]+){2}[ T]|(?:[A-Z][a-z]{2} +){1,2}[0-9]+ |[0-9]{2}-[0-9]{2} )?(?:[0-9]+:[0-9]{2}:[0-9]{2}(?:[.:][0-9]+)?|[0-9]{1,2}:[0-9]{2}\.[0-9]+)(?:Z|[-+][0-9]{2}:[0-9]{2}| [AP]M)?";

/// The text's lines, however they end. The last is empty if the text ends with a line end.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let Some(end) = memchr::memchr2(b'\n', b'\r', text.as_bytes()) else { return Some(text) };
        rest = Some(&text[end + if text[end..].starts_with("\r\n") { 2 } else { 1 }..]);
        Some(&text[..end])
    })
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Stamp,
    Number,
    /// Text where a value belongs: between delimiters, or after a name.
    Word,
}

#[derive(Clone)]
pub struct Line<'t> {
    pub text: &'t str,
    pub tokens: Vec<(Range<usize>, Kind)>,
}

impl<'t> Line<'t> {
    pub fn of(text: &'t str) -> Self {
        const KINDS: [Kind; 6] = [Kind::Stamp, Kind::Stamp, Kind::Number, Kind::Word, Kind::Word, Kind::Word];
        static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
            let cell = format!(r#"(?:^|[,;|\t:=]) *["']?({WORD}(?: {WORD})*)["']? *(?:[,;|\t}})\]]|$)"#);
            let (number, named) = (number::PATTERN, format!("[:=]({WORD}) +{WORD}[:=]|[,:=]()[,;]"));
            regex(&format!(r"({STAMP},[0-9]{{3}})[\] ]|({STAMP})|({number})|{cell}|{named}|{WORD}"))
        });
        let (mut tokens, mut at) = (Vec::new(), 0);
        while let Some(found) = TOKEN.find_at(text, at) {
            // Finding the groups takes most of the time, and a number needs none.
            let token = match number::starts_as_number(found.as_str()) && !found.as_str().contains(':') {
                true => Some((found.range(), Kind::Number)),
                false => TOKEN.captures_at(text, found.start()).and_then(|groups| {
                    groups.iter().skip(1).zip(KINDS).find_map(|(part, kind)| Some((part?.range(), kind)))
                }),
            };
            let span = token.as_ref().map_or(found.range(), |(span, _)| span.clone());
            let is_named = text[..span.start].trim_end().ends_with([':', '=']) && token.is_some();
            if is_glued(&text[span.clone()]) && !is_named && !text[span.end..].starts_with([':', '=']) {
                let numbers = number::spans(&text[span.clone()]);
                tokens.extend(numbers.map(|at| (span.start + at.start..span.start + at.end, Kind::Number)));
            } else {
                tokens.extend(token);
            }
            at = span.end;
        }
        Self { text, tokens }
    }

    /// Some lines with numbers that show the form. They are from all over the text, so that what changes shows.
    pub fn typical(text: &'t str) -> Vec<Self> {
        let start =
            |quarter: usize| (text.len() * quarter / 4..).find(|&at| text.is_char_boundary(at)).unwrap_or(0);
        let quarter = |quarter| lines(&text[start(quarter)..]).skip(1).take(40);
        let all: Vec<_> = match lines(text).nth(200) {
            Some(_) => (1..4).flat_map(quarter).collect(),
            None => lines(text).collect(),
        };
        // Comments show nothing, unless the rows themselves start as they do.
        let are_all_marked = all.iter().filter(|line| line.starts_with('#')).count() * 10 > all.len() * 9;
        let is_telling = |line: &&str| line.len() < MAX_CELL_BYTES && line.starts_with('#') == are_all_marked;
        let all = all.into_iter().filter(is_telling).map(|line| Self::of(line.trim()));
        all.filter(|line| line.tokens.iter().any(|(_, kind)| *kind == Kind::Number)).collect()
    }

    pub fn value(&self, slot: usize) -> &'t str {
        &self.text[self.tokens[slot].0.clone()]
    }

    /// The text after so many values.
    pub fn after(&self, values: usize) -> &'t str {
        &self.text[values.checked_sub(1).map_or(0, |last| self.tokens[last].0.end)..]
    }

    /// The text before a value, or after the last.
    pub fn gap(&self, slot: usize) -> &'t str {
        let rest = self.after(slot);
        self.tokens.get(slot).map_or(rest, |(span, _)| &rest[..span.start - (self.text.len() - rest.len())])
    }

    /// The text before each of the first values, without the spaces that pad them.
    pub fn outline(&self, values: usize) -> Vec<String> {
        (0..values.min(self.tokens.len() + 1))
            .map(|slot| self.gap(slot).split_whitespace().collect())
            .collect()
    }
}

/// Whether a word is numbers that each have a letter or so before them, as `X1.5` and `X1Y2` are.
pub fn is_glued(word: &str) -> bool {
    static GLUED: LazyLock<Regex> = LazyLock::new(|| regex(r"^([A-Za-z]{1,3}-?[0-9]+(\.[0-9]+)? ?)+$"));
    word.starts_with(char::is_alphabetic) && word.ends_with(char::is_numeric) && GLUED.is_match(word)
}

/// A pattern for this very text, with any amount of space where it has some.
pub fn literal(text: &str) -> String {
    text.split([' ', '\t']).map(regex::escape).collect::<Vec<_>>().join("[ \t]*")
}

/// The name that some text gives the value after it, as `, Accel X: ` does.
pub fn name_in(gap: &str) -> Option<&str> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        let name = format!(r"{WORD}(?: {WORD})*%?(?: ?[(\[][^:=(\[]*[)\]])?");
        regex(&format!(r#"(?:^|[^\^])\b({name})["']?\s*[:=]\s*["'(\[]?\s*$"#))
    });
    // `main.rs:42` is a place in the firmware's source.
    let is_a_place =
        |name: &&str| [".rs", ".c", ".cpp", ".h", ".py", ".ino"].iter().any(|end| name.ends_with(end));
    NAME.captures(gap)?.get(1).map(|name| name.as_str()).filter(|name| !is_a_place(name))
}

/// The start of a line, up to the last time or count that stands before its readings.
pub struct Clock {
    /// How many values it takes.
    pub slots: usize,
    /// It captures the time.
    pub pattern: String,
    pub unit: Option<TimeUnit>,
}

/// The unit of a time, by its form or by the text around it. ESP-IDF writes milliseconds as `I (1005)`.
fn unit(before: &str, time: &str, after: &str) -> Option<TimeUnit> {
    let word = after.trim_start().split(|c: char| !c.is_alphabetic()).next()?;
    let is_esp = ["I (", "D (", "V (", "W ("].iter().any(|level| before.ends_with(level));
    let by_form = if time.contains([':', '.']) {
        Some(TimeUnit::Seconds)
    } else {
        is_esp.then_some(TimeUnit::Milliseconds)
    };
    clock::unit(word).filter(|unit| TimeUnit::DECIMAL.contains(unit)).or(by_form)
}

/// Whether a value is in one list with the next that changes. Spaces make a list only in a line with no other.
fn is_cell(lines: &[&Line], slot: usize) -> bool {
    let model = lines[lines.len() / 2];
    let changes = |&next: &usize| lines.iter().any(|line| line.value(next) != model.value(next));
    let next = (slot + 1..model.tokens.len()).find(changes).unwrap_or(slot + 1);
    let has_other = |gap: &str| model.after(next + 1).contains(|c| ",;:=\t".contains(c) && !gap.contains(c));
    (slot + 1..=next).map(|slot| model.gap(slot)).all(|gap| {
        match gap.trim_end_matches([' ', '"']).chars().last() {
            Some(',' | ';') => true,
            Some('|' | '\t') | None => !has_other(gap),
            _ => false,
        }
    })
}

impl Clock {
    /// `lines` have the same number of values.
    pub fn before(lines: &[&Line]) -> Option<Self> {
        static DIGITS: LazyLock<Regex> = LazyLock::new(|| regex("[0-9]+|[A-Za-z]+"));
        let model = lines[lines.len() / 2];
        let (mut parts, mut times) = (Vec::new(), Vec::new());
        for slot in 0..model.tokens.len() - 1 {
            let alike = lines.iter().filter(|line| line.outline(slot + 1) == model.outline(slot + 1));
            let values: Vec<_> = alike.map(|line| line.value(slot)).collect();
            let numbers: Vec<f64> = values.iter().filter_map(|value| value.parse().ok()).collect();
            let (ups, downs) = clock::rises_and_falls(&numbers);
            let (before, value, after) = (model.gap(slot), model.value(slot), model.gap(slot + 1));
            // Only brackets tell a coarse count from a slow sensor.
            let least_rises = if after.starts_with([']', ')']) { 1 } else { (values.len() / 2).max(2) };
            let rises = ups >= least_rises && downs * 10 <= values.len();
            let is_time = (rises || model.tokens[slot].1 == Kind::Stamp)
                && !is_cell(lines, slot)
                && name_in(before).is_none();
            if values.len() * 4 < lines.len() * 3 || !is_time && values.iter().any(|other| *other != value) {
                break;
            }
            let any = |run: &regex::Captures| {
                if run[0].starts_with(char::is_numeric) { "[0-9]+" } else { "[A-Za-z]+" }
            };
            let shape = DIGITS.replace_all(&regex::escape(value), any).replace(' ', " +");
            parts.push((literal(before), if is_time { shape } else { literal(value) }));
            times.extend(is_time.then(|| (slot, unit(before, value, after))));
        }
        // The device's own clock comes after the monitor's, and is the better one.
        let (slots, &(chosen, unit)) =
            (times.last()?.0 + 1, times.iter().max_by_key(|(_, unit)| unit.is_some())?);
        parts[chosen].1 = format!("({})", parts[chosen].1);
        let pattern = parts[..slots].iter().map(|(before, value)| format!("{before} *{value}")).collect();
        Some(Self { slots, pattern, unit })
    }
}

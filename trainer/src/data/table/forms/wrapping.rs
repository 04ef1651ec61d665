//! What serial monitors and logging libraries put around each line.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Plain, lines};
use crate::data::table::number::{is_number, starts_as_number};
use crate::data::table::words::is_date;
use crate::data::table::{Format, clock};

const TIME: &str =
    r"(?:\d+[-/.]\d+[-/.]\d+[ T]|[A-Z][a-z]{2} (?:[A-Z][a-z]{2} )?[ \d]\d )?\d\d?:\d\d:\d\d(?:[.:,]\d+)*";

/// In order: SEGGER's RTT viewer; a time in brackets (minicom, Tera Term, Zephyr), before an arrow (Arduino,
/// PlatformIO) or in seconds; and the level and tag of ESP-IDF, Zephyr and defmt.
static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    regex(&format!(
        r"(?x)^(?:\d\d>\x20)?
        (?:\[({time})(?:\x20\d{{4}})?\]:?\s* | ({time})(?:\x20?->|\x20?>|:\x20|\x20-\x20)\s* | \[\s*(\d+\.\d+)\]\x20+)?
        (?:(?:[EWIDV]\x20\((\d+)\) | <(?:inf|dbg|wrn|err)>)\x20(?<tag>[\w.-]+:\x20?) | (?:(\d+\.\d+)\x20)?\[?(?:INFO|DEBUG|TRACE)\x20*\]?\x20+)?",
        time = TIME.replace(' ', r"\x20")
    ))
});
/// A time and only space after it, as CoolTerm and `ts` write.
static BARE_TIME: LazyLock<Regex> = LazyLock::new(|| regex(&format!(r"^({TIME})[ \t]+")));
static COLOUR: LazyLock<Regex> = LazyLock::new(|| regex("\x1b\\[[0-9;]*[mK]"));

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// What a prefix says of the time.
enum Stamp<'a> {
    None,
    Text(&'a str),
    Seconds(f64),
}

/// A line's time, its tag, and the rest of it.
fn split_prefix<'a>(prefix: &Regex, line: &'a str) -> (Stamp<'a>, &'a str, &'a str) {
    let Some(found) = prefix.captures(line) else { return (Stamp::None, "", line) };
    let group = |index: usize| found.get(index).map(|group| group.as_str());
    let number = |index: usize| group(index)?.parse::<f64>().ok();
    // The device's own clock is better than the monitor's.
    let seconds = number(4).map(|milliseconds| milliseconds / 1000.0).or(number(6)).or(number(3));
    let stamp = seconds.map(Stamp::Seconds).or(group(1).or(group(2)).map(Stamp::Text));
    (stamp.unwrap_or(Stamp::None), found.name("tag").map_or("", |tag| tag.as_str()), &line[found[0].len()..])
}

impl Plain {
    pub(super) fn drop_colours(&mut self) {
        if self.mostly(|line| line.contains('\x1b')) {
            self.text = COLOUR.replace_all(&self.text, "").into_owned();
        }
    }

    /// Takes the time, the level and the tag off each line, and keeps the time.
    pub(super) fn drop_prefixes(&mut self) {
        let has_prefix = |line: &str| line.contains(' ') && split_prefix(&PREFIX, line).2.len() < line.len();
        // Without a mark after it, the time may be the table's first cell, which a header would name.
        let has_bare_time = |line: &str| {
            let rest = split_prefix(&BARE_TIME, line).2;
            let first = rest.split([',', ';']).next().unwrap_or(rest);
            let is_zone = ["AM", "PM", "UTC", "GMT"].contains(&first)
                || first.starts_with(['+', '-']) && !first.contains('.') && first.len() > 4;
            rest.len() < line.len()
                && !rest.contains('\t')
                && !is_zone
                && (rest.contains('=')
                    || rest.matches([',', ':']).count() > 1
                    || rest.contains(',') && rest.contains('.'))
        };
        let prefix = if self.mostly(has_prefix) {
            &PREFIX
        } else if lines(&self.text).next().is_some_and(|line| line.contains(':') && BARE_TIME.is_match(line))
            && self.mostly(has_bare_time)
        {
            &BARE_TIME
        } else {
            return;
        };
        let usual = self.usual_tag(|line| split_prefix(prefix, line).1);
        let (mut texts, mut numbers) = (Vec::new(), Vec::new());
        self.rewrite(|line, out| {
            let (stamp, tag, rest) = split_prefix(prefix, line);
            texts.push(if let Stamp::Text(text) = stamp { text.to_owned() } else { String::new() });
            numbers.push(if let Stamp::Seconds(seconds) = stamp { seconds } else { f64::NAN });
            out.extend([if Some(tag) == usual.as_deref() { "" } else { tag }, rest]);
        });
        let has_numbers = numbers.iter().any(|seconds| !seconds.is_nan());
        self.stamps =
            if has_numbers { Some(numbers) } else { clock::seconds(texts.iter().map(String::as_str)) };
        let what = if self.stamps.is_some() {
            "took the time before each line as its clock"
        } else {
            "skipped the prefix of each line"
        };
        self.notes.push(what.into());
    }

    /// Takes off brackets around each row, a tag before it and a semicolon after it.
    pub(super) fn drop_brackets(&mut self, format: &Format) {
        if matches!(format.delimiter, Some(b';' | b':' | b'=')) {
            return;
        }
        let tag = self.usual_tag(tag).unwrap_or_default();
        if self.mostly(|line| unwrapped(line, &tag).is_some()) {
            self.rewrite(|line, out| {
                // A header may be wrapped as the rows are, and the last row may be cut short.
                let bare = line.trim_end().trim_end_matches(';');
                out.push_str(unwrapped(line, &tag).or(in_brackets(bare)).unwrap_or(bare));
            });
        }
    }

    /// The tag that nearly all lines have. Tags that take turns tell sensors apart, and must stay.
    fn usual_tag(&self, tag: impl Fn(&str) -> &str) -> Option<String> {
        let mut tags: Vec<_> = self.typical_lines().into_iter().map(tag).collect();
        tags.sort_unstable();
        let usual = tags.get(tags.len() / 2)?;
        (tags.iter().filter(|tag| *tag == usual).count() * 4 > tags.len() * 3).then(|| (*usual).to_owned())
    }
}

/// The `imu:` of `imu: 1,2,3`, or nothing.
fn tag(line: &str) -> &str {
    let Some((word, rest)) = line.split_once([':', '=']) else { return "" };
    let numbers = rest.split([',', ';', '\t', ' ', '[', '(']).filter(|cell| starts_as_number(cell)).count();
    let is_word = word.starts_with(char::is_alphabetic) && !word.contains([',', ';', '\t']) && !is_date(line);
    if is_word && numbers > 1 && !rest.contains([':', '=']) { &line[..=word.len()] } else { "" }
}

fn in_brackets(line: &str) -> Option<&str> {
    let pairs = [('[', ']'), ('(', ')'), ('<', '>')];
    pairs.into_iter().find_map(|(open, close)| {
        line.strip_prefix(open)?.strip_suffix(close).filter(|inner| !inner.contains(open))
    })
}

/// The row within `[1, 2]`, `imu: 1,2` or `1.5,2;`.
fn unwrapped<'a>(line: &'a str, tag: &str) -> Option<&'a str> {
    let whole = line.trim();
    // In `1,5;` the semicolon ends a cell.
    let is_row = |row: &&str| !row.contains(';') && !is_number(row) && row.contains([',', '\t', ' ']);
    let row = whole.strip_suffix(';').filter(is_row).unwrap_or(whole);
    let row = row.strip_prefix(tag).unwrap_or(row).trim_start();
    let row = in_brackets(row).filter(|row| row.split([',', ' ']).any(is_number)).unwrap_or(row);
    (row.len() < whole.len()).then_some(row)
}

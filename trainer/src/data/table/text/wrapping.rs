//! The text that every line repeats before and after its row, whichever logger wrote it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::body::Body;
use super::layout::Layout;
use super::tokens::{Clock, Kind, Line, WORD, lines, literal, name_in};
use crate::Result;
use crate::data::table::sheet::words::regex;
use crate::data::table::sheet::{Cells, Other, number};

pub struct Wrapping {
    pub clock: Option<Clock>,
    /// Matches what stands before a row.
    prefix: Regex,
    /// The words after a row.
    suffix: Vec<String>,
    /// Whether a checksum follows those, as in NMEA's sentences.
    has_checksum: bool,
    /// Whether more lines than one showed it.
    is_repeated: bool,
    /// Whether the prefix names the value after it.
    pub ends_in_a_name: bool,
}

/// A text without its wrapping, line for line.
#[derive(Default)]
pub struct Stripped {
    pub text: String,
    /// The time before each line.
    stamps: Cells,
    /// The lines that are left empty, since they hold no row.
    messages: Vec<u32>,
}

fn without_checksum(line: &str) -> Option<&str> {
    let (row, sum) = line.rsplit_once('*')?;
    (sum.len() == 2 && u8::from_str_radix(sum, 16).is_ok()).then_some(row)
}

impl Wrapping {
    pub fn learn(typical: &[Line]) -> Option<Self> {
        static TAG: LazyLock<Regex> = LazyLock::new(|| regex(r"(\)|[a-z]>) \S+: $"));
        let has_checksum =
            typical.iter().filter(|line| without_checksum(line.text).is_some()).count() * 2 > typical.len();
        let cut = |line: &Line<'_>| has_checksum.then(|| without_checksum(line.text).map(str::len)).flatten();
        let typical: Vec<_> = typical
            .iter()
            .map(|line| cut(line).map_or(line.clone(), |end| Line::of(&line.text[..end])))
            .collect();
        // The rows are the lines that bring the most new values.
        let mut by_length = BTreeMap::<_, BTreeSet<_>>::new();
        typical.iter().for_each(|line| _ = by_length.entry(line.tokens.len()).or_default().insert(line.text));
        let (&length, _) = by_length
            .iter()
            .max_by_key(|(length, lines)| **length * lines.len())
            .filter(|(length, _)| **length > 0)?;
        let rows: Vec<_> = typical.iter().filter(|line| line.tokens.len() == length).collect();
        let clock = Clock::before(&rows);
        let slots = clock.as_ref().map_or(0, |clock| clock.slots);
        let mut rests: Vec<_> = rows.iter().map(|line| line.after(slots)).collect();
        rests.sort_unstable();
        let (before, after) = around(&rests, &delimiters(&rows, slots))?;
        // The quotes of the first and the last cell are no wrapping.
        let quotes = [before, after, rests[rests.len() / 2]].map(|text| text.matches('"').count());
        let cuts_a_cell = (quotes[0] % 2 == 1 || quotes[1] % 2 == 1) && quotes[2] > quotes[0] + quotes[1];
        if cuts_a_cell || clock.is_none() && before.is_empty() && after.is_empty() && !has_checksum {
            return None;
        }
        let prefix = format!("^{}{}", clock.as_ref().map_or("", |clock| &clock.pattern), literal(before));
        Some(Self {
            clock,
            prefix: Regex::new(&prefix).ok()?,
            suffix: after.split_whitespace().map(str::to_owned).collect(),
            has_checksum,
            is_repeated: rows.len() > 1,
            // The tags of ESP-IDF and Zephyr name a module.
            ends_in_a_name: name_in(before).is_some() && !TAG.is_match(before),
        })
    }

    /// A line's time and its row, and whether the suffix was there.
    fn split<'t>(&self, line: &'t str) -> Option<(&'t str, &'t str, bool)> {
        let found = self.prefix.captures(line.trim_start())?;
        let rest = line.trim_start()[found[0].len()..].trim_end();
        let rest = without_checksum(rest).filter(|_| self.has_checksum).unwrap_or(rest);
        let row =
            self.suffix.iter().try_rfold(rest, |rest, word| rest.trim_end().strip_suffix(word.as_str()));
        Some((found.get(1).map_or("", |time| time.as_str()), row.unwrap_or(rest), row.is_some()))
    }

    /// Whether it holds below this header too. Text at just one end of the rows may belong to a cell, as a unit does.
    pub fn overrules(&self, header: &str) -> bool {
        let is_at_both_ends = self.prefix.as_str() != "^" && !self.suffix.is_empty();
        is_at_both_ends && self.is_repeated
            || self.suffix == [";"]
            || self.split(header).is_some_and(|(.., is_whole)| is_whole)
    }

    pub fn strip<'t>(&self, lines: impl Iterator<Item = &'t str>) -> Stripped {
        static LIST: LazyLock<Regex> = LazyLock::new(|| regex(r"[0-9] *[,;|\t] *[-+.]?[0-9]"));
        let (mut stripped, mut has_begun) = (Stripped::default(), false);
        for (line, number) in lines.zip(1..) {
            let split = self.split(line);
            let (time, row, is_whole) = split.unwrap_or(("", line, false));
            // What looks like a row stays as it is, so that it is read or else reported.
            let is_row = is_whole || LIST.is_match(row) || split.is_some() && number::starts_as_number(row);
            if is_row || !has_begun || !row.contains(char::is_alphanumeric) {
                stripped.text += row;
            } else {
                stripped.messages.push(number);
            }
            stripped.text.push('\n');
            stripped.stamps.push(time);
            has_begun |= is_whole && row.contains(char::is_numeric);
        }
        stripped
    }

    pub fn read(self, file: &str, text: &str, layout: Layout) -> Result<(Layout, Body)> {
        let Stripped { text, stamps, messages } = self.strip(lines(text));
        let mut body = Body::read(file, &text, &layout)?;
        body.others.extend(messages.into_iter().map(|line| (line, Other::Message)));
        body.others.sort_by_key(|&(line, _)| line);
        body.stamps = self.clock.map(|clock| (stamps, clock.unit));
        Ok((layout, body))
    }
}

/// The characters that stand alone between two values of these rows, which is a space only if no other does.
fn delimiters(rows: &[&Line], first: usize) -> String {
    let between = |line: &Line<'_>, slot: usize| {
        let has_number = line.tokens[slot - 1..=slot].iter().any(|(_, kind)| *kind == Kind::Number);
        let gap = line.gap(slot).trim_matches(' ');
        [",", ";", "|", "\t", ""].into_iter().find(|delimiter| has_number && *delimiter == gap)
    };
    let found =
        rows.iter().flat_map(|line| (first + 1..line.tokens.len()).filter_map(|slot| between(line, slot)));
    let found: String = BTreeSet::from_iter(found).into_iter().collect();
    if found.is_empty() { " ".to_owned() } else { found }
}

/// What nearly all of these sorted lines start and end with, less any cells that merely do not change.
fn around<'t>(lines: &[&'t str], delimiters: &str) -> Option<(&'t str, &'t str)> {
    let model = lines[lines.len() / 2];
    let shared = |length: &dyn Fn(&str) -> usize| {
        let mut lengths: Vec<_> = lines.iter().map(|line| length(line)).collect();
        *lengths.select_nth_unstable(lines.len() / 10).1
    };
    let start = shared(&|line| line.bytes().zip(model.bytes()).take_while(|(a, b)| a == b).count());
    let end = shared(&|line| line.bytes().rev().zip(model.bytes().rev()).take_while(|(a, b)| a == b).count());
    // Between spaces, a word that does not change is no cell.
    let number = number::PATTERN;
    let list = match delimiters {
        " " => format!("{number}(?: +{number})*|{WORD}"),
        _ => {
            format!("(?:{number}|{WORD}(?: {WORD})*)(?: *[{delimiters}] *(?:{number}|{WORD}(?: {WORD})*)?)*")
        }
    };
    let lists: Vec<_> = regex(&list).find_iter(model).map(|list| list.range()).collect();
    if start == model.len() {
        let values =
            |list: &&std::ops::Range<usize>| number::spans(&model[(*list).clone()].replace(',', " ")).count();
        return lists.iter().max_by_key(values).map(|list| (&model[..list.start], &model[list.end..]));
    }
    let start =
        lists.iter().find(|list| list.start <= start && start <= list.end).map_or(start, |list| list.start);
    let end = model.len() - end;
    let end = lists.iter().rfind(|list| list.start <= end && end <= list.end).map_or(end, |list| list.end);
    Some((model.get(..start)?, model.get(end.max(start)..)?))
}

//! Lines that name each value: `ax:0.4,ay:0.1` as Arduino's plotter takes them, `ax=0.4 ay=0.1`, or JSON objects.

use super::Plain;
use crate::data::table::Format;
use crate::data::table::names::among;
use crate::data::table::number::{is_number, starts_as_number};
use crate::data::table::words::is_date;
use crate::support::phrases::counted;

/// Units that may stand between a value and the next name, beside those with a sign such as `/` or `%`.
const UNITS: &str = "g G mg dps deg rad uT µT C F V mV A mA W Hz Pa hPa kPa mm cm m s ms us lux ppm rpm";

/// A line's cells, each with its name or an empty one.
fn pairs(line: &str) -> Option<Vec<(&str, &str)>> {
    let line = line.trim().trim_start_matches(['{', '>']).trim_end_matches([',', '}', ';']);
    let separator = ['\t', ';', '|'].into_iter().find(|&separator| line.contains(separator)).unwrap_or(',');
    let mut pairs = Vec::new();
    for field in line.split(separator).map(|field| field.trim().trim_end_matches(',')) {
        if field.contains(char::is_alphabetic)
            && field.contains([':', '='])
            && !(starts_as_number(field) && is_date(field))
        {
            split_field(field, &mut pairs)?;
        } else if !field.is_empty() {
            pairs.push(("", field));
        }
    }
    // `x:0,4 y:1,2` may have decimal commas.
    let is_fraction = |two: &[(&str, &str)]| matches!(two, [(name, whole), ("", digits)] if !name.is_empty() && !whole.contains('.') && digits.parse::<u64>().is_ok());
    let may_be_cut = separator == ',' && pairs.chunks(2).all(is_fraction);
    (pairs.iter().any(|(name, _)| !name.is_empty()) && !may_be_cut).then_some(pairs)
}

/// Adds the cells of text that has only spaces between them.
fn split_field<'a>(mut rest: &'a str, pairs: &mut Vec<(&'a str, &'a str)>) -> Option<()> {
    let first_word =
        |text: &'a str| text.split_once(' ').map_or((text, ""), |(word, more)| (word, more.trim_start()));
    let mut is_after_value = false;
    while !rest.is_empty() {
        let (word, more) = first_word(rest);
        let is_unit = (among(UNITS, word) || word.contains(['/', '%', '°']))
            && !word.contains([':', '='])
            && !more.starts_with([':', '=']);
        if is_number(word) {
            pairs.push(("", word));
            rest = more;
        } else if is_after_value && is_unit {
            rest = more;
        } else if let Some((name, after)) = rest.split_once([':', '=']) {
            let name = name.trim().rsplit("  ").next()?.trim_matches(['"', '\'']);
            name.starts_with(char::is_alphabetic).then_some(())?;
            let after = after.trim_start();
            let is_last_text = !starts_as_number(after) && !after.contains([':', '=']);
            let (value, more) = if is_last_text { (after, "") } else { first_word(after) };
            pairs.push((name, value.trim_matches('\'')));
            rest = more;
        } else {
            break;
        }
        is_after_value = true;
    }
    Some(())
}

/// The lists of names that keep coming back in these lines. There are several if a sample takes several lines.
fn usual_names(lines: &[&str]) -> Vec<Vec<String>> {
    let mut kinds = Vec::<(Vec<&str>, usize)>::new();
    for pairs in lines.iter().filter(|line| line.contains([':', '='])).filter_map(|line| pairs(line)) {
        let named = || pairs.iter().filter(|(name, _)| !name.is_empty());
        let are_readings =
            named().filter(|(_, value)| is_number(value)).count() > usize::from(pairs[0].0.is_empty());
        if named().count() == pairs.len() || are_readings {
            let names: Vec<_> = pairs.iter().map(|&(name, _)| name).collect();
            match kinds.iter_mut().find(|(known, _)| *known == names) {
                Some((_, count)) => *count += 1,
                None => kinds.push((names, 1)),
            }
        }
    }
    let most = kinds.iter().map(|&(_, count)| count).max().unwrap_or(0);
    kinds.retain(|&(_, count)| count * 2 > most && (count > 1 || lines.len() == 1));
    let has_numbers = lines
        .iter()
        .filter_map(|line| pairs(line))
        .flatten()
        .any(|(name, value)| !name.is_empty() && starts_as_number(value));
    if !has_numbers || kinds.iter().map(|(_, count)| count).sum::<usize>() * 2 <= lines.len() {
        return Vec::new();
    }
    kinds.into_iter().map(|(names, _)| names.into_iter().map(str::to_owned).collect()).collect()
}

impl Plain {
    /// Leaves the values of each sample on the first of its lines, and takes their names for the columns.
    pub(super) fn split_pairs(&mut self, format: &Format) {
        if matches!(format.delimiter, Some(b':' | b'=')) || !self.mostly(|line| line.contains([':', '='])) {
            return;
        }
        let mut kinds = usual_names(&self.typical_lines());
        if kinds.is_empty() {
            return;
        }
        let is_kind =
            |names: &[String], pairs: &[(&str, &str)]| names.iter().eq(pairs.iter().map(|(name, _)| name));
        let lines: Vec<_> = super::lines(&self.text).collect();
        kinds.sort_by_cached_key(|names| {
            lines.iter().position(|line| pairs(line).is_some_and(|pairs| is_kind(names, &pairs)))
        });
        let names = kinds.concat();
        // Under a header, `gear=2` is a category of an ordinary table.
        let first = lines.iter().find(|line| !line.trim().is_empty()).unwrap_or(&"");
        let is_header = !first.contains([':', '='])
            && first.split([',', ';', '\t']).filter(|cell| !is_number(cell)).count() == names.len();
        if is_header && names.iter().any(String::is_empty) {
            return;
        }

        let mut rows = vec![String::new(); lines.len()];
        // The line that the open sample starts on, and the kind of line that it needs next.
        let (mut start, mut next, mut skipped) = (0, 0, 0);
        for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
            let pairs = pairs(line).unwrap_or_default();
            let values = pairs.iter().map(|&(_, value)| value).collect::<Vec<_>>().join("\t");
            match kinds.iter().position(|names| is_kind(names, &pairs)) {
                Some(kind) if kind > 0 && kind == next => {
                    rows[start] += &format!("\t{values}");
                    next += 1;
                }
                Some(kind) => (rows[index], start, next) = (values, index, if kind == 0 { 1 } else { 0 }),
                // What is left of a row is given the wrong length, so that it is treated as damaged.
                None if pairs
                    .iter()
                    .any(|(name, _)| !name.is_empty() && names.iter().any(|known| known == name)) =>
                {
                    rows[index] = if pairs.len() == names.len() { values + "\t0" } else { values };
                }
                None => (rows[index], skipped) = ("# no values".to_owned(), skipped + 1),
            }
        }
        self.text = rows.join("\n");
        self.notes.extend(
            (skipped > 0)
                .then(|| format!("skipped {} without the usual names", counted(skipped, "line")).into()),
        );
        // `Accel X: 1, Y: 2` and `Gyro X: 3, Y: 4` have one name twice.
        let distinct = |(index, name): (usize, &String)| match names[..index]
            .iter()
            .filter(|other| *other == name)
            .count()
        {
            earlier if earlier == 0 || name.is_empty() => name.clone(),
            earlier => format!("{name} {}", earlier + 1),
        };
        self.names = Some(names.iter().enumerate().map(distinct).collect());
    }
}

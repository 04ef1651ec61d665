//! Lines that repeat text between their values too: `ax:0.4,ay:0.1`, `x=0.4 g y=0.1 g`, or JSON objects.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::body::Body;
use super::layout::{LEVELS, Layout};
use super::tokens::{Clock, Kind, Line, lines, name_in};
use crate::Error;
use crate::data::table::Format;
use crate::data::table::sheet::number::{DecimalMark, starts_as_number};
use crate::data::table::sheet::words::{among, is_date, regex};
use crate::data::table::sheet::{Cells, Other, clock};
use crate::model::TimeUnit;
use crate::support::error::{Choice, Reading};

/// Units that may stand between a value and the next name, beside those with a sign such as `/` or `%`.
const UNITS: &str = "g mg dps deg rad uT µT C F V mV A mA W Hz Pa hPa kPa mm cm m s ms us lux ppm rpm";

pub struct Template {
    /// There are several if a sample takes several lines, or if sensors have lines of their own.
    forms: Vec<Form>,
    /// Whether the forms take turns, so that one line of each makes a row.
    is_cycle: bool,
    decimal: DecimalMark,
    /// Why it must not be used, if another reading fits as well.
    pub doubt: Option<Error>,
}

/// One kind of line.
struct Form {
    clock: Option<(Regex, Option<TimeUnit>)>,
    /// The words before each value, and after the last.
    gaps: Vec<Vec<String>>,
    /// Each value's name, which is empty if it has none.
    names: Vec<String>,
}

impl Form {
    /// `lines` have the same text between their values.
    fn learn(lines: &[&Line]) -> Option<Self> {
        let (model, clock) = (lines[0], Clock::before(lines));
        let slots = clock.as_ref().map_or(0, |clock| clock.slots)..model.tokens.len();
        let varies = |slot: usize| lines.iter().any(|line| line.value(slot) != model.value(slot));
        let is_listed =
            |slot: usize| ["", ",", ";", "|"].contains(&model.gap(slot).trim()) && slot > slots.start;
        let is_value = |slot: usize| varies(slot) || name_in(model.gap(slot)).is_some();
        // A value that never changes is part of the text, unless it has a name or stands in a list with others.
        let list = |slot: usize| {
            (slots.start..=slot).rfind(|&first| !is_listed(first)).unwrap_or(slot)
                ..(slot + 1..slots.end).find(|&next| !is_listed(next)).unwrap_or(slots.end)
        };
        let is_kept = |&slot: &usize| list(slot).any(is_value) || list(slot).len() > 2;
        let kept: Vec<_> = slots.clone().filter(is_kept).collect();
        kept.iter().find(|&&slot| model.tokens[slot].1 == Kind::Number)?;
        let starts = [slots.start].into_iter().chain(kept.iter().map(|slot| slot + 1));
        let ends = kept.iter().map(|&slot| model.tokens[slot].0.start).chain([model.text.len()]);
        let gaps: Vec<_> = starts
            .zip(ends)
            .map(|(start, end)| &model.text[model.text.len() - model.after(start).len()..end])
            .collect();
        let name = |(index, gap): (usize, &&str)| {
            let name = name_in(gap)?;
            // Names in the style of `x=1` have no spaces.
            let is_key = gap.trim_end_matches('"').ends_with(&format!("{name}="));
            let name = name.rsplit(' ').next().filter(|_| is_key).unwrap_or(name);
            let (first, rest) = name.split_once(' ').unwrap_or(("", name));
            let is_unit = index > 0
                && gap.trim_start().starts_with(name)
                && (among(UNITS, first) || first.contains(['/', '%', '°']));
            Some(if is_unit || among(LEVELS, first) { rest } else { name }.to_owned())
        };
        let mut names: Vec<_> =
            gaps[..kept.len()].iter().enumerate().map(|gap| name(gap).unwrap_or_default()).collect();
        // In `ax:1005:0.4`, the name is that of the value after the time.
        if let [_, ":", _] = gaps[..] {
            names.swap(0, 1);
        }
        Some(Self {
            names,
            gaps: gaps.iter().map(|gap| gap.split_whitespace().map(str::to_owned).collect()).collect(),
            clock: clock
                .and_then(|clock| Some((Regex::new(&format!("^{}", clock.pattern)).ok()?, clock.unit))),
        })
    }

    /// The unit of time after each value, as in `ts=7812us`.
    fn units(&self) -> impl Iterator<Item = Option<TimeUnit>> {
        let after = self.gaps[1..].iter().map(|gap| gap.first().map_or("", String::as_str));
        let unit = |(word, next): (&str, Option<&String>)| {
            let word = word.split(|c: char| !c.is_alphabetic()).next()?;
            clock::unit(word).filter(|_| next.is_none_or(|name| !name.starts_with(word)))
        };
        after.zip((1..).map(|next| self.names.get(next))).map(unit)
    }

    /// Puts a line's values into `values` and gives its time, if it has this form.
    fn split<'t>(&self, line: &'t str, decimal: DecimalMark, values: &mut Vec<&'t str>) -> Option<&'t str> {
        let (mut rest, mut time) = (line.trim(), "");
        if let Some((clock, _)) = &self.clock {
            let found = clock.captures(rest)?;
            (rest, time) = (&rest[found[0].len()..], found.get(1)?.as_str());
        }
        values.clear();
        for (index, gap) in self.gaps.iter().enumerate() {
            rest = gap
                .iter()
                .try_fold(rest, |rest, word| rest.trim_start().strip_prefix(word.as_str()))?
                .trim_start();
            let Some(next) = self.gaps.get(index + 1) else { break };
            let end = match next.first() {
                Some(word) => rest.find(word.as_str())?,
                None if index + 2 == self.gaps.len() => rest.len(),
                None => rest.find(char::is_whitespace)?,
            };
            let value = rest[..end].trim_end();
            let has_more =
                value.contains([':', '=', ';', '\t']) || decimal == DecimalMark::Point && value.contains(',');
            (!has_more || is_date(value)).then(|| values.push(value))?;
            rest = &rest[end..];
        }
        rest.is_empty().then_some(time)
    }
}

/// The line with each `0,4` as one number, if all of its commas between numbers could be decimal ones.
fn with_decimal_commas<'t>(line: &Line<'t>) -> Option<Line<'t>> {
    static FRACTION: LazyLock<Regex> = LazyLock::new(|| regex("^[-+]?[0-9]+(,[0-9]+)?$"));
    let mut tokens = Vec::<(Range<usize>, Kind)>::new();
    for (slot, token) in line.tokens.iter().enumerate() {
        match tokens.last_mut().filter(|last| line.gap(slot) == "," && [last.1, token.1] == [Kind::Number; 2])
        {
            Some((whole, _)) => whole.end = token.0.end,
            None => tokens.push(token.clone()),
        }
    }
    let is_sound = |(span, kind): &(Range<usize>, Kind)| {
        *kind != Kind::Number || FRACTION.is_match(&line.text[span.clone()])
    };
    (tokens.len() < line.tokens.len() && tokens.iter().all(is_sound))
        .then_some(Line { text: line.text, tokens })
}

impl Template {
    pub fn learn(file: &str, typical: &[Line], format: &Format) -> Option<Self> {
        let points = Self::with(typical, DecimalMark::Point);
        let merged: Vec<_> = typical.iter().filter_map(with_decimal_commas).collect();
        let may_be = merged.len() * 10 > typical.len() * 9 && format.decimal != Some(DecimalMark::Point);
        let width = |template: &Self| template.forms.iter().map(|form| form.names.len()).sum::<usize>();
        // A lone pair is a list, and only a fraction starts with a zero.
        let commas = Self::with(&merged, DecimalMark::Comma).filter(|commas| may_be && width(commas) > 1);
        let Some(mut commas) = commas else { return points };
        let mut fractions = merged.iter().flat_map(|line| line.text.split(",0").skip(1));
        if let (None, Some(points), false) = (format.decimal, &points, fractions.any(starts_as_number)) {
            let choice =
                |mark, template| Choice::new("decimal", mark, format!("{} columns", width(template)));
            let choices = Reading::Choose(vec![choice("comma", &commas), choice("point", points)]);
            commas.doubt =
                Some(Error::data(format!("{file}: its commas may be decimal marks")).advise(choices));
        }
        Some(commas)
    }

    fn with(typical: &[Line], decimal: DecimalMark) -> Option<Self> {
        let mut kinds = Vec::<(Vec<String>, Vec<&Line>)>::new();
        for line in typical {
            let outline = line.outline(usize::MAX);
            match kinds.iter_mut().find(|(known, _)| *known == outline) {
                Some((_, lines)) => lines.push(line),
                None => kinds.push((outline, vec![line])),
            }
        }
        kinds.sort_by_key(|(_, lines)| std::cmp::Reverse(lines.len()));
        let (mut forms, mut most, mut left) = (Vec::<Form>::new(), 0, typical.len());
        for (_, lines) in kinds.iter().take(16).filter(|(_, lines)| lines.len() > 1 || typical.len() == 1) {
            let Some(form) = Form::learn(lines) else {
                left -= lines.len();
                continue;
            };
            most = most.max(lines.len());
            // With a clock, a slower sensor can be joined to the others. A lone value now and then is a message.
            let share = if form.clock.is_some() && form.names.len() > 1 { 16 } else { 2 };
            if lines.len() * share > most && forms.iter().all(|other| other.gaps[0] != form.gaps[0]) {
                forms.push(form);
            }
        }
        let mut template = Self { forms, is_cycle: true, decimal, doubt: None };
        let order: Vec<_> = typical
            .iter()
            .filter_map(|line| template.form_of(line.text, &mut Vec::new()))
            .map(|(form, _)| form)
            .collect();
        let repeats = order.windows(2).filter(|pair| pair[0] == pair[1]).count();
        template.is_cycle = !template.spans_lines() || repeats * 8 < order.len();
        // Forms that come in long blocks are no sensors.
        let take_turns = !template.spans_lines()
            || order.len() - repeats > 2 * template.forms.len() + 2
            || template.is_cycle;
        (order.len() * 2 > left && take_turns).then_some(template)
    }

    fn form_of<'t>(&self, line: &'t str, values: &mut Vec<&'t str>) -> Option<(usize, &'t str)> {
        self.forms
            .iter()
            .zip(0..)
            .find_map(|(form, index)| Some((index, form.split(line, self.decimal, values)?)))
    }

    pub fn spans_lines(&self) -> bool {
        self.forms.len() > 1
    }

    /// Whether it finds names or values that the cells of this table hide.
    pub fn adds_to(&self, table: &Layout) -> bool {
        let names = &self.forms[0].names;
        self.spans_lines()
            || !table.has_numbers
            || !table.is_plain()
            || names.len() > table.names.len()
            || names.iter().any(|name| !name.is_empty())
    }

    /// Whether a line that passes for a header is none, or has nothing left to name.
    pub fn overrules(&self, header: &str) -> bool {
        let mut values = Vec::new();
        self.form_of(header, &mut values).is_some() && values.iter().any(|value| starts_as_number(value))
            || self.forms.iter().all(|form| !form.names.contains(&String::new()))
    }

    pub fn read(mut self, text: &str) -> (Layout, Body) {
        let (mut values, decimal) = (Vec::new(), self.decimal);
        // A capture may start anywhere, so forms that have no names to go by keep one order.
        let has_names = self.forms.iter().flat_map(|form| &form.names).any(|name| !name.is_empty());
        let mut first_line =
            |form: &Form| lines(text).position(|line| form.split(line, decimal, &mut values).is_some());
        self.forms.sort_by_cached_key(|form| (has_names.then(|| first_line(form)), form.gaps[0].clone()));
        let names: Vec<_> = self.forms.iter().flat_map(|form| &form.names).collect();
        let (mut body, mut stamps) = (Body::new(names.len()), Cells::default());
        // The cells of the row that is being put together, and its line.
        let (mut row, mut start) = (Vec::new(), 0);
        for (line, number) in lines(text).zip(1..) {
            let found = self.form_of(line, &mut values);
            stamps.push(found.map_or("", |(_, time)| time));
            let Some((form, _)) = found else {
                let has_name = names.iter().any(|name| {
                    !name.is_empty()
                        && [':', '=', '"'].iter().any(|mark| line.contains(&format!("{name}{mark}")))
                });
                let numbers =
                    line.split([',', ';', '\t', ' ', ':', '=']).filter(|word| starts_as_number(word)).count();
                let is_damaged = has_name
                    || numbers
                        > self.forms[0].names.len() / 2 + usize::from(self.forms[0].clock.is_some()) * 3;
                let other =
                    if is_damaged && !body.lines.is_empty() { Other::Damaged(0) } else { Other::Message };
                body.others.extend((!line.trim().is_empty()).then_some((number, other)));
                continue;
            };
            let first_column: usize = self.forms[..form].iter().map(|form| form.names.len()).sum();
            if first_column != row.len() || row.is_empty() {
                body.others.extend(
                    (!row.is_empty() && !body.lines.is_empty()).then_some((start, Other::Damaged(0))),
                );
                (row, start) = (vec![""; first_column], number);
            }
            row.extend(&values);
            if row.len() == names.len() || !self.is_cycle {
                body.push(start as usize, row.drain(..).chain(std::iter::repeat("")));
            }
        }
        body.others.sort_by_key(|&(line, _)| line);
        body.stamps = self.forms.iter().find_map(|form| form.clock.as_ref()).map(|&(_, unit)| (stamps, unit));
        // `Accel X: 1, Y: 2` and `Gyro X: 3, Y: 4` have one name twice.
        let distinct = |(index, name): (usize, &&String)| match names[..index]
            .iter()
            .filter(|other| *other == name)
            .count()
        {
            earlier if earlier == 0 || name.is_empty() => name.to_string(),
            earlier => format!("{name} {}", earlier + 1),
        };
        let names: Vec<_> = names.iter().enumerate().map(distinct).collect();
        let header = names.iter().filter(|name| !name.is_empty()).cloned().collect();
        let first_line = body.lines.first().map_or(1, |&line| line as usize);
        let units = self.forms.iter().flat_map(Form::units).collect();
        (Layout { names, header, first_line, units, decimal: Some(decimal), ..Layout::default() }, body)
    }
}

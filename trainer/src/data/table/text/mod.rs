//! From text to cells. All guessing about a text's form ends in its [`Dialect`].

mod body;
mod damage;
mod delimiter;
mod layout;
mod records;
mod short_rows;
mod template;
mod tokens;
mod wrapping;

use std::sync::LazyLock;

use regex::Regex;

use super::Format;
use super::sheet::words::regex;
use super::sheet::{About, Field, Origin, Sheet, Values, number};
use crate::support::phrases::counted;
use crate::{Error, Result};
use body::Body;
pub use body::line_ends;
use layout::Layout;
use template::Template;
use tokens::Line;
pub use tokens::lines;
use wrapping::Wrapping;

/// How a text holds its values.
enum Dialect {
    /// Between delimiters, once any wrapping is off each line.
    Delimited(Box<Layout>, Option<Wrapping>),
    /// Among text that every line repeats, such as their names.
    Templated(Template),
}

impl Dialect {
    fn sniff(file: &str, text: &str, format: &Format) -> Result<Self> {
        let table = Layout::find(file, text, format);
        if format.no_wrapping || table.as_ref().is_ok_and(Layout::is_plain) {
            return Ok(Self::Delimited(table?.into(), None));
        }
        let typical = Line::typical(text);
        let (wrapping, template) = (Wrapping::learn(&typical), Template::learn(file, &typical, format));
        // Under a header that is not wrapped itself, `gear=2` is a cell of an ordinary table.
        let has_clock = wrapping.as_ref().is_some_and(|wrapping| wrapping.clock.is_some());
        let headed = table
            .as_ref()
            .ok()
            .filter(|table| table.has_header && table.plain.len() > 1 && (table.plain[0] || !has_clock));
        let header = headed.and_then(|table| lines(text).nth(table.first_line - 1));
        let template = template.filter(|template| header.is_none_or(|line| template.overrules(line)));
        let wrapping = wrapping.filter(|wrapping| header.is_none_or(|line| wrapping.overrules(line)));
        let wrapping = wrapping.filter(|_| !template.as_ref().is_some_and(Template::spans_lines));
        let unwrapped = wrapping.and_then(|wrapping| {
            Some((Layout::find(file, &wrapping.strip(lines(text).take(1000)).text, format).ok()?, wrapping))
        });
        let is_enough = |(inner, wrapping): &(Layout, Wrapping)| {
            inner.is_plain() && (inner.names.len() > 1 || !wrapping.ends_in_a_name)
        };
        let cells = unwrapped.as_ref().map(|(inner, _)| inner).or(table.as_ref().ok());
        let template = template.filter(|template| {
            !unwrapped.as_ref().is_some_and(is_enough) && cells.is_none_or(|cells| template.adds_to(cells))
        });
        Ok(match (template, unwrapped) {
            (Some(Template { doubt: Some(error), .. }), _) => return Err(error),
            (Some(template), _) => Self::Templated(template),
            (None, Some((inner, wrapping))) => Self::Delimited(inner.into(), Some(wrapping)),
            (None, None) => Self::Delimited(table?.into(), None),
        })
    }
}

/// The rows of a text. Messages call it `file`.
pub fn read(file: &str, text: &str, format: &Format) -> Result<Sheet> {
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| regex("\x1b\\[[0-9;]*[mK]"));
    let text = if memchr::memchr(0x1b, text.as_bytes()).is_some() {
        COLOUR.replace_all(text, "")
    } else {
        text.into()
    };
    let (layout, body) = match Dialect::sniff(file, &text, format)? {
        Dialect::Templated(template) => template.read(&text),
        Dialect::Delimited(layout, None) => Body::read(file, &text, &layout).map(|body| (*layout, body))?,
        Dialect::Delimited(layout, Some(wrapping)) => wrapping.read(file, &text, *layout)?,
    };
    let (body, mut notes) = damage::settle(file, body, &layout, !text.ends_with(['\n', '\r']), format)?;
    let (Body { mut columns, lines, others, stamps }, mut names) = (body, layout.names);
    if lines.is_empty() {
        return Err(Error::data(format!("{file} has a header but no rows")));
    }
    if layout.titles > 0 {
        let titles = counted(layout.titles, "line");
        notes.insert(0, format!("skipped {titles} above the table at line {}", layout.first_line).into());
    }
    // Separators at the ends of lines make empty columns.
    while names.len() > format.columns.as_ref().map_or(1, Vec::len).max(1)
        && names
            .pop_if(|name| name.is_empty() && columns.last().is_some_and(|cells| cells.extent() == 0))
            .is_some()
    {
        columns.pop();
    }
    let marks = match format.decimal.or(layout.decimal) {
        Some(mark) => vec![Some(mark); columns.len()],
        None => number::marks(&columns, layout.delimiter),
    };
    let values = columns.into_iter().zip(marks).map(|(cells, mark)| Values::Text(cells, mark));
    let mut fields: Vec<_> =
        names.iter().zip(values).map(|(name, values)| Field::new(name, values)).collect();
    fields.iter_mut().zip(layout.units).for_each(|(field, unit)| field.unit = unit);
    if let Some((by_line, unit)) = stamps {
        let cells = lines.iter().map(|&line| by_line.get(line as usize - 1)).collect();
        fields.push(Field { origin: Origin::Stamp, unit, ..Field::text("the time before each line", cells) });
        notes.push("took the time before each line as its clock".into());
    }
    let Layout { first_line, header, no_header, .. } = layout;
    let about =
        About { name: file.to_owned(), first_line, header, no_header, others, notes, ..About::default() };
    Ok(Sheet::new(about, fields, lines))
}

//! Numbers as people write them: with either decimal mark, and with marks between thousands.

use std::ops::{Div, Range};
use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;

use super::cells::Cells;
use super::words::regex;

/// What stands before a number's fraction. The other of the two may stand between thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum DecimalMark {
    /// As in 1,234.5.
    #[cfg_attr(feature = "cli", value(alias = "."))]
    Point,
    /// As in 1.234,5.
    #[cfg_attr(feature = "cli", value(alias = ","))]
    Comma,
}

use DecimalMark::{Comma, Point};

/// A number among other text, with its sign and its exponent.
pub const PATTERN: &str =
    r"[-+−]?(?:0[xX][[:xdigit:]]+|(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)";

/// `f32` or `f64`. Each is parsed straight from the text, so that it is rounded once.
pub trait Float: FromStr + Copy + Into<f64> + Div<Output = Self> {
    /// Every whole number below 2 to the power of this is exact.
    const BITS: u32;
    fn narrow(value: f64) -> Self;
}

impl Float for f32 {
    const BITS: u32 = f32::MANTISSA_DIGITS;
    fn narrow(value: f64) -> Self {
        value as f32
    }
}

impl Float for f64 {
    const BITS: u32 = f64::MANTISSA_DIGITS;
    fn narrow(value: f64) -> Self {
        value
    }
}

/// Where a cell has numbers, with either mark.
pub fn spans(cell: &str) -> impl Iterator<Item = Range<usize>> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| regex(&format!("{PATTERN}(?:[.,][0-9]+)*")));
    NUMBER.find_iter(cell).map(|number| number.range())
}

/// Whether a cell is a number under either mark.
pub fn is_number(cell: &str) -> bool {
    parse_either::<f64>(cell).is_some()
}

/// Whether a cell starts as a number does, even if damage has made it none.
pub fn starts_as_number(cell: &str) -> bool {
    cell.trim_start_matches(['-', '−', '+', '.']).starts_with(|c: char| c.is_ascii_digit())
}

/// A cell's value, with a decimal point if it can be read so.
pub fn parse_either<T: Float>(cell: &str) -> Option<T> {
    parse(cell, Some(Point)).or_else(|| parse(cell, Some(Comma)))
}

/// A cell's value, which is never NaN. With no mark, the cell must not depend on which it is.
#[inline]
pub fn parse<T: Float>(cell: &str, mark: Option<DecimalMark>) -> Option<T> {
    parse_short(cell, mark).or_else(|| parse_any(cell, mark))
}

/// Nearly every reading is a few digits, and one division of two exact numbers rounds it correctly.
#[inline]
fn parse_short<T: Float>(cell: &str, mark: Option<DecimalMark>) -> Option<T> {
    // Powers of ten up to this one are exact in an `f32`.
    const MOST_DIGITS: usize = 10;
    let (sign, unsigned) = match cell.as_bytes() {
        [b'-', rest @ ..] => (-1, rest),
        all => (1, all),
    };
    if unsigned.len() > MOST_DIGITS || !unsigned.last()?.is_ascii_digit() {
        return None;
    }
    let (mut digits, mut scale) = (0, 0);
    for &byte in unsigned {
        match (byte, mark) {
            (b'0'..=b'9', _) => (digits, scale) = (digits * 10 + i64::from(byte - b'0'), scale * 10),
            (b'.', Some(Point)) | (b',', Some(Comma)) if scale == 0 => scale = 1,
            _ => return None,
        }
    }
    (digits < 1 << T::BITS).then(|| T::narrow(digits as f64) / T::narrow((sign * scale.max(1)) as f64))
}

fn parse_any<T: Float>(cell: &str, mark: Option<DecimalMark>) -> Option<T> {
    let value: Option<T> = match mark {
        Some(Point) => cell.parse().ok().or_else(|| respell(cell, '.', ',')?.parse().ok()),
        Some(Comma) => respell(cell, ',', '.')?.parse().ok(),
        None if cell.contains(['.', ',']) => None,
        None => respell(cell, '.', ',')?.parse().ok(),
    };
    value.filter(|&value| !value.into().is_nan())
}

/// The cell as Rust would write it, unless its marks are out of place.
fn respell(cell: &str, decimal: char, thousands: char) -> Option<String> {
    let unsigned = cell.strip_prefix(['-', '−', '+']).unwrap_or(cell);
    let mut plain = String::with_capacity(cell.len());
    if cell.starts_with(['-', '−']) {
        plain.push('-');
    }
    if let Some(digits) = unsigned.strip_prefix("0x").or(unsigned.strip_prefix("0X")) {
        return Some(plain + &u64::from_str_radix(digits, 16).ok()?.to_string());
    }
    let (whole, fraction) = unsigned.split_once(decimal).map_or((unsigned, None), |(a, b)| (a, Some(b)));
    let mut groups = whole.split([thousands, ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’']);
    let first = groups.next().filter(|first| !first.starts_with(['-', '+']))?;
    plain.push_str(first);
    for group in groups {
        let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let leads = (1..=3).contains(&first.len()) && !first.starts_with('0') && digits(first);
        if !leads || group.len() != 3 || !digits(group) {
            return None;
        }
        plain.push_str(group);
    }
    if let Some(fraction) = fraction {
        plain.push('.');
        plain.push_str(fraction);
    }
    Some(plain)
}

/// Each column's decimal mark: what its own cells show, or else what the file's other columns
/// agree on, or else what is usual with this delimiter.
pub fn marks(columns: &[Cells], delimiter: u8) -> Vec<Option<DecimalMark>> {
    if delimiter != b';' && !columns.iter().any(|column| column.contains(b',')) {
        return vec![Some(Point); columns.len()];
    }
    let own: Vec<_> = columns.iter().map(shown_by).collect();
    let fallback = |column: &Cells| match (own.contains(&Some(Point)), own.contains(&Some(Comma))) {
        (true, false) => Some(Point),
        (false, true) => Some(Comma),
        _ if delimiter == b';' => (!column.contains(b'.')).then_some(Comma),
        _ => (!column.contains(b',')).then_some(Point),
    };
    columns.iter().zip(&own).map(|(column, mark)| mark.or_else(|| fallback(column))).collect()
}

/// The mark that most of a column's first telling cells need. `1,5` tells, and `1,500` does not.
fn shown_by(column: &Cells) -> Option<DecimalMark> {
    let needed = |cell: &str| match [Point, Comma].map(|mark| parse::<f64>(cell, Some(mark)).is_some()) {
        [true, false] => Some(Point),
        [false, true] => Some(Comma),
        _ => None,
    };
    let votes: Vec<_> =
        column.iter().filter(|cell| cell.contains(['.', ','])).filter_map(needed).take(99).collect();
    let commas = votes.iter().filter(|&&mark| mark == Comma).count();
    (!votes.is_empty()).then_some(if commas * 2 > votes.len() { Comma } else { Point })
}

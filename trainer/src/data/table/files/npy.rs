//! NumPy's `.npy` files, of plain numbers or of records of them.

use std::sync::LazyLock;

use regex::Regex;
use spinney_runtime::window::MAX_CHANNELS;

use super::source::check_size;
use crate::data::table::MAX_COLUMNS;
use crate::data::table::sheet::words::regex;
use crate::data::table::sheet::{Field, Sheet, Values};
use crate::{Error, Result};

/// One type of number, such as `<i2`: its size, and how its bits give its value.
fn decoder(kind: &str) -> Option<(usize, impl Fn(&[u8]) -> f64)> {
    let (is_big_endian, size) = (kind.starts_with('>'), kind.get(2..)?.parse().ok()?);
    let value: fn(u64, usize) -> f64 = match (kind.get(1..2)?, size) {
        ("u" | "b", 1 | 2 | 4 | 8) => |bits, _| bits as f64,
        ("i", 1 | 2 | 4 | 8) => |bits, size| ((bits << (64 - 8 * size)) as i64 >> (64 - 8 * size)) as f64,
        ("f", 2) => |bits, _| half::f16::from_bits(bits as u16).into(),
        ("f", 4) => |bits, _| f32::from_bits(bits as u32).into(),
        ("f", 8) => |bits, _| f64::from_bits(bits),
        _ => return None,
    };
    let push = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
    let bits = move |bytes: &[u8]| {
        if is_big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rfold(0, push) }
    };
    Some((size, move |bytes: &[u8]| value(bits(&bytes[..size]), size)))
}

pub fn read(name: &str, bytes: &[u8]) -> Result<Sheet> {
    static HEADER: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"'descr': *('[^']*'|\[.*\]), *'fortran_order': *(True|False), *'shape': *\(([0-9, ]*)\)")
    });
    static PART: LazyLock<Regex> = LazyLock::new(|| regex(r"(?:'([^']*)', *)?'([^']*)'(, *\()?"));
    let refused =
        |problem: &str| Error::data(format!("{name} is a .npy file that cannot be read: {problem}"));
    let parts = match *bytes {
        [_, _, _, _, _, _, 1, _, a, b, ..] => bytes[10..].split_at_checked(u16::from_le_bytes([a, b]).into()),
        [_, _, _, _, _, _, _, _, a, b, c, d, ..] => {
            bytes[12..].split_at_checked(u32::from_le_bytes([a, b, c, d]) as usize)
        }
        _ => None,
    };
    let header =
        parts.and_then(|(header, data)| Some((HEADER.captures(str::from_utf8(header).ok()?)?, data)));
    let (header, data) = header.ok_or_else(|| refused("its header is damaged"))?;
    let members = PART.captures_iter(header.get(1).map_or("", |types| types.as_str())).map(|part| {
        Some((
            part.get(1).map_or("", |name| name.as_str()),
            decoder(part.get(2)?.as_str()).filter(|_| part.get(3).is_none())?,
        ))
    });
    let members: Vec<_> = members
        .collect::<Option<_>>()
        .ok_or_else(|| refused("it holds more than numbers, or several in a field; save it as CSV"))?;
    let shape: Vec<_> = header[3]
        .split([',', ' '])
        .filter(|size| !size.is_empty())
        .map(|size| size.parse().unwrap_or(usize::MAX))
        .collect();
    let (count, item) = (
        shape.iter().fold(1_usize, |count, &size| count.saturating_mul(size)),
        members.iter().map(|(_, (size, _))| size).sum(),
    );
    if count.saturating_mul(item) > data.len() {
        return Err(refused(&format!("it claims {count} values, and holds {}", data.len() / item)));
    }
    let stride = |axis: usize| {
        if &header[2] == "True" { &shape[..axis] } else { &shape[axis + 1..] }.iter().product::<usize>()
            * item
    };
    check_size(name, count, members.len())?;
    // The sizes and the strides of the recordings, their samples, and the channels of those.
    let axes: Vec<_> = (0..shape.len()).map(|axis| (shape[axis], stride(axis))).collect();
    let [recordings, samples, channels] = match axes[..] {
        [samples] => [(1, 0), samples, (1, 0)],
        [channels, samples] if samples.0 > MAX_COLUMNS && channels.0 <= MAX_CHANNELS => {
            [(1, 0), samples, channels]
        }
        [samples, channels] => [(1, 0), samples, channels],
        [recordings, channels, samples] if channels.0 < samples.0 => [recordings, samples, channels],
        [recordings, samples, channels] => [recordings, samples, channels],
        _ => return Err(refused(&format!("it has {} dimensions, and the limit is 3", shape.len()))),
    };
    check_size(name, count / channels.0, channels.0 * members.len())?;
    let (mut fields, mut offset) = (Vec::new(), 0);
    for (name, (size, value)) in &members {
        for channel in 0..channels.0 {
            let start = |row: usize| {
                row / samples.0 * recordings.1 + row % samples.0 * samples.1 + channel * channels.1
            };
            let values = (0..count / channels.0).map(|row| value(&data[start(row) + offset..]));
            fields.push(Field::new(name, Values::numbers(values.collect())));
        }
        offset += size;
    }
    let mut sheet = Sheet::of_numbers(name, fields);
    sheet.breaks = (1..recordings.0).map(|recording| recording * samples.0).collect();
    Ok(sheet)
}

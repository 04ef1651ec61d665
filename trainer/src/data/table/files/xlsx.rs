//! Excel's workbooks. A sheet is spelled out as text, since it has titles, units and totals as any table may.

use std::error::Error as Cause;
use std::io::{Cursor, Read};

use calamine::{DataRef, Reader, Xlsx};

use crate::data::table::sheet::{Field, Sheet};
use crate::data::table::{Format, MAX_COLUMNS, MAX_ROWS, MAX_UNPACKED_BYTES, text};
use crate::support::error::{Choice, Reading};
use crate::support::phrases::{counted, listed, quoted};
use crate::{Error, Result};

pub fn read(name: &str, bytes: &[u8], format: &Format) -> Result<Sheet> {
    let texts = texts(bytes)
        .map_err(|cause| Error::data(format!("{name} is a workbook that cannot be read: {cause}")))?;
    let plain = Format { delimiter: Some(b'\t'), no_wrapping: true, ..format.clone() };
    let wanted = texts.iter().filter(|(sheet, _)| format.sheet.as_ref().is_none_or(|wanted| wanted == sheet));
    let mut read: Vec<_> = wanted.map(|(sheet, text)| (sheet, text::read(name, text, &plain))).collect();
    let tables = read
        .iter()
        .enumerate()
        .filter_map(|(place, (sheet, rows))| Some((place, sheet, rows.as_ref().ok()?)));
    let mut tables: Vec<_> =
        tables.filter(|(.., rows)| rows.fields().iter().any(Field::is_numeric)).collect();
    // A few rows beside a long table are details of it.
    let most = tables.iter().map(|(.., rows)| rows.rows()).max().unwrap_or(0);
    tables.retain(|(.., rows)| rows.rows() >= 8 || rows.rows() * 16 > most);
    if tables.len() > 1 {
        let choices =
            tables.iter().map(|(_, sheet, rows)| Choice::new("sheet", sheet, counted(rows.rows(), "row")));
        return Err(Error::data(format!("{name} has several sheets of numbers"))
            .advise(Reading::Choose(choices.collect())));
    } else if read.is_empty() {
        let (wanted, sheets) =
            (quoted(format.sheet.as_deref().unwrap_or("")), listed(texts.iter().map(|(sheet, _)| sheet)));
        return Err(Error::data(format!("{name} has no sheet {wanted}, only {sheets}")));
    }
    let place = tables.first().map_or(0, |table| table.0);
    read.swap_remove(place).1
}

/// Each sheet's name, and its cells between tabs, with a line for each row.
fn texts(bytes: &[u8]) -> std::result::Result<Vec<(String, String)>, Box<dyn Cause>> {
    let too_large = || format!("unpacked, it is past the limit of {MAX_UNPACKED_BYTES} bytes");
    // The sizes that an archive states need not be true.
    let (mut archive, mut room) = (zip::ZipArchive::new(Cursor::new(bytes))?, MAX_UNPACKED_BYTES as u64);
    for index in 0..archive.len() {
        let size = std::io::copy(&mut archive.by_index(index)?.take(room + 1), &mut std::io::sink())?;
        room = room.checked_sub(size).ok_or_else(too_large)?;
    }
    let (mut workbook, mut texts) = (Xlsx::new(Cursor::new(bytes))?, Vec::new());
    for sheet in workbook.sheet_names() {
        // A chart has a sheet of its own, with no cells.
        let Ok(mut reader) = workbook.worksheet_cells_reader(&sheet) else { continue };
        let mut cells = Vec::new();
        while let Some(cell) = reader.next_cell()? {
            cells.extend(spelled(cell.get_value()).map(|text| (cell.get_position(), text)));
        }
        cells.sort_by_key(|&(position, _)| position);
        let columns = || cells.iter().map(|((_, column), _)| *column as usize);
        let (left, right) = (columns().min().unwrap_or(0), columns().max().unwrap_or(0));
        let rows = cells.last().map_or(0, |((row, _), _)| *row as usize + 1);
        if rows > MAX_ROWS || right >= MAX_COLUMNS || rows * (right + 1 - left) > MAX_UNPACKED_BYTES {
            return Err(too_large().into());
        }
        let (mut text, mut line) = (String::new(), 0);
        for row in cells.chunk_by(|a, b| a.0.0 == b.0.0) {
            let mut all = vec![""; right + 1 - left];
            row.iter().for_each(|((_, column), text)| all[*column as usize - left] = text);
            text += &"\n".repeat((row[0].0.0 - std::mem::replace(&mut line, row[0].0.0)) as usize);
            text += &all.join("\t");
        }
        texts.push((sheet, text + "\n"));
    }
    Ok(texts)
}

fn spelled(value: &DataRef) -> Option<String> {
    let text = |text: &str| match text.contains(['"', '\t', '\n', '\r']) {
        true => format!("\"{}\"", text.replace('"', "\"\"").replace(['\n', '\r'], " ")),
        false => text.to_owned(),
    };
    Some(match value {
        DataRef::Empty => return None,
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string().to_uppercase(),
        DataRef::SharedString(cell) => text(cell),
        DataRef::String(cell) | DataRef::DateTimeIso(cell) | DataRef::DurationIso(cell) => text(cell),
        DataRef::Error(error) => error.to_string(),
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}")
        }
    })
}

//! From a path to bytes, and from bytes to the reader of their kind.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use file_format::{FileFormat, Kind};

use super::{edge_impulse, npy, wav, xlsx};
use crate::data::table::sheet::Sheet;
use crate::data::table::{Format, MAX_BYTES, MAX_COLUMNS, MAX_ROWS, MAX_VALUES, text};
use crate::support::error::Reading;
use crate::{Error, Result};

const LFS_POINTER: &str = "version https://git-lfs";

/// What messages call the file, and its bytes.
pub fn load(path: &Path) -> Result<(String, Vec<u8>)> {
    let (mut bytes, is_input) = (Vec::new(), path == Path::new("-"));
    let name = if is_input { "standard input".to_owned() } else { path.display().to_string() };
    let too_large = || Error::data(format!("{name} is larger than the limit of {MAX_BYTES} bytes"));
    let source: Box<dyn Read> = if is_input {
        Box::new(std::io::stdin())
    } else {
        let file = File::open(path).map_err(Error::io(path))?;
        let size = file.metadata().map_err(Error::io(path))?.len();
        bytes.reserve_exact(
            usize::try_from(size).ok().filter(|&size| size <= MAX_BYTES).ok_or_else(too_large)?,
        );
        Box::new(file)
    };
    source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(Error::io(Path::new(&name)))?;
    if bytes.len() > MAX_BYTES { Err(too_large()) } else { Ok((name, bytes)) }
}

/// The rows of a binary file of a kind that is read, or `None` if it is no such file.
pub fn binary(name: &str, bytes: &[u8], format: &Format) -> Option<Result<Sheet>> {
    let has = |bytes: &[u8], text: &str| memchr::memmem::find(bytes, text.as_bytes()).is_some();
    match bytes {
        [_, _, _, _, _, _, _, _, b'W', b'A', b'V', b'E', ..] if bytes.contains(&0) => {
            Some(wav::read(name, bytes))
        }
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Some(npy::read(name, bytes)),
        [b'P', b'K', 3, 4, ..] if has(bytes, "xl/workbook.xml") => Some(xlsx::read(name, bytes, format)),
        // A map, with a key of seven letters.
        [0xa1..=0xbf, ..] if has(bytes, "\x67payload") => Some(edge_impulse::from_cbor(name, bytes)),
        _ => None,
    }
}

/// The file as text. A byte that is none becomes U+FFFD.
pub fn decode<'a>(name: &str, bytes: &'a [u8], format: &Format) -> Result<Cow<'a, str>> {
    let (text, ..) = format.encoding.unwrap_or(encoding_rs::UTF_8).decode(bytes);
    // A serial capture may start with noise, and a card's file may end in zeros.
    let body = text.trim_end_matches('\0').as_bytes();
    let middle = &body[body.len() / 2..body.len().min(body.len() / 2 + 4096)];
    // Firmware may also frame each line in such bytes.
    let is_stray = |bytes: &&[u8]| {
        bytes[1].is_ascii_control()
            && !b"\t\x1b".contains(&bytes[1])
            && !bytes.contains(&b'\n')
            && !bytes.contains(&b'\r')
    };
    let controls = middle.windows(3).filter(is_stray).count();
    let is_binary = controls * 25 > middle.len().max(100);
    if (is_binary || text.bytes().take(512).any(|byte| byte < b'\t'))
        && let Some(error) = refusal(name, bytes, is_binary)
    {
        return Err(error);
    }
    match text::line_ends(body) {
        _ if text.len() > MAX_BYTES => {
            Err(Error::data(format!("{name} is past the limit of {MAX_BYTES} bytes as UTF-8")))
        }
        lines if lines > MAX_ROWS + 1 => {
            Err(Error::data(format!("{name} has {lines} lines, and the limit is {MAX_ROWS} rows")))
        }
        _ => Ok(text),
    }
}

/// Names a binary format that is not read, with a way on. Unless the file `is_binary`, a short mark may be noise.
fn refusal(name: &str, bytes: &[u8], is_binary: bool) -> Option<Error> {
    const SAVE: &str = "save its rows as CSV or .npy";
    let known = FileFormat::from_bytes(bytes);
    let (form, way_on) = match (bytes, known.kind()) {
        ([b'M', b'A', b'T', b'L', b'A', b'B', ..], _) => {
            ("a MATLAB .mat file", "save its rows as CSV with writematrix")
        }
        ([0x89, b'H', b'D', b'F', ..], _) => ("an HDF5 file", SAVE),
        ([_, _, _, _, b'T', b'F', b'L', b'3', ..], _) => {
            ("a TensorFlow Lite model (.tflite)", "train on the recordings that it learned from")
        }
        (_, Kind::Archive | Kind::Compressed) => (known.name(), "unpack it, or save its rows as CSV"),
        _ if !is_binary && known != FileFormat::ApacheParquet && known.kind() != Kind::Database => {
            return None;
        }
        (_, Kind::Audio | Kind::Video) => (known.name(), "convert it to WAV"),
        _ if known == FileFormat::default() => {
            return Some(Error::data(format!("{name} is not a text file; {SAVE}")).advise(Reading::Encoding));
        }
        _ => (known.name(), SAVE),
    };
    Some(Error::data(format!("{name} is not a text file but {form}, which is not read; {way_on}")))
}

/// The rows of a text file.
pub fn table(name: &str, text: &str, format: &Format) -> Result<Sheet> {
    let first =
        text::lines(text).map(str::trim).find(|line| !line.is_empty() && !line.starts_with(['%', '#']));
    let starts = |word: &str| {
        first.and_then(|line| line.get(..word.len())).is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    let form = match () {
        () if starts(LFS_POINTER) => {
            return Err(Error::data(format!(
                "{name} is a Git LFS pointer, and not the file itself; run `git lfs pull`"
            )));
        }
        () if edge_impulse::is_sample(text) => return edge_impulse::from_json(name, text),
        () if starts("@relation") => "in Weka's ARFF format",
        () if starts("@problemName") => "in the .ts format of sktime and aeon",
        () if is_json_document(text) => "JSON other than an Edge Impulse sample or one object a line",
        () => return text::read(name, text, format),
    };
    Err(Error::data(format!("{name} is {form}, which is not read; save its rows as CSV")))
}

/// Whether the text is one JSON value that spreads over lines or nests others.
fn is_json_document(text: &str) -> bool {
    let text = text.trim();
    text.starts_with(['{', '['])
        && text.contains('\n') | text[1..].contains(['{', '['])
        && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

/// Whether a text that could not be read is prose, settings or empty, and so no damaged recording.
pub fn is_prose(text: &str) -> bool {
    let lines = || text::lines(text).filter(|line| !line.is_empty());
    let numeric =
        lines().filter(|line| line.bytes().filter(u8::is_ascii_digit).count() * 8 > line.len()).count();
    !edge_impulse::is_sample(text)
        && !text.starts_with(LFS_POINTER)
        && (numeric * 2 <= lines().count() || is_json_document(text))
}

/// Refuses so many rows of so many numbers, if there are none or they are past a limit.
pub fn check_size(name: &str, rows: usize, columns: usize) -> Result<()> {
    let problem = match rows.saturating_mul(columns) {
        0 => "holds no values".to_owned(),
        _ if columns > MAX_COLUMNS => format!("has {columns} columns, and the limit is {MAX_COLUMNS}"),
        values if values > MAX_VALUES => format!("has {values} values, and the limit is {MAX_VALUES}"),
        _ => return Ok(()),
    };
    Err(Error::data(format!("{name} {problem}")))
}

//! From a path to text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use super::{MAX_BYTES, MAX_ROWS};
use crate::{Error, Result};

/// How much the encoding detector sees past the first byte that is not UTF-8. It is slow.
const DETECTOR_BYTES: usize = 1 << 18;

/// What messages call the file, and its bytes.
pub(super) fn read(path: &Path) -> Result<(String, Vec<u8>)> {
    let just_too_many = MAX_BYTES as u64 + 1;
    let mut bytes = Vec::new();
    if path == Path::new("-") {
        let name = "standard input";
        std::io::stdin().take(just_too_many).read_to_end(&mut bytes).map_err(Error::io(Path::new(name)))?;
        return Ok((name.to_owned(), bytes));
    }
    let name = path.display().to_string();
    let file = File::open(path).map_err(Error::io(path))?;
    let size = file.metadata().map_err(Error::io(path))?.len();
    check_size(&name, size)?;
    bytes.try_reserve_exact(size as usize).map_err(|_| out_of_memory(&name))?;
    file.take(just_too_many).read_to_end(&mut bytes).map_err(Error::io(path))?;
    Ok((name, bytes))
}

/// The file as UTF-8, if it is text and within the limits.
pub(super) fn decode(name: &str, bytes: Vec<u8>) -> Result<String> {
    check_size(name, bytes.len() as u64)?;
    let text = String::from_utf8(bytes).unwrap_or_else(|error| {
        let bytes = error.as_bytes();
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&bytes[..bytes.len().min(error.utf8_error().valid_up_to() + DETECTOR_BYTES)], false);
        detector.guess(None, Utf8Detection::Allow).decode(bytes).0.into_owned()
    });
    check_size(name, text.len() as u64)?;
    // A serial capture may start with noise, and then has plain text.
    let body = text.trim_end_matches('\0').as_bytes();
    let is_plain = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    if body.iter().take(64).filter(|&&byte| byte == 0).count() > 2
        && !body[body.len() / 2..].iter().take(256).all(is_plain)
    {
        return Err(Error::data(format!("{name} is not a text file; unpack it, or save it as CSV in UTF-8")));
    }
    let count = |byte| memchr::memchr_iter(byte, text.as_bytes()).count();
    let lines = count(b'\n').max(count(b'\r'));
    if lines > MAX_ROWS + 1 {
        return Err(Error::data(format!("{name} has {lines} lines, and the limit is {MAX_ROWS} rows")));
    }
    Ok(text)
}

fn check_size(name: &str, bytes: u64) -> Result<()> {
    if bytes > MAX_BYTES as u64 {
        return Err(Error::data(format!("{name} is larger than the limit of {MAX_BYTES} bytes")));
    }
    Ok(())
}

pub(super) fn out_of_memory(name: &str) -> Error {
    Error::data(format!("there is not enough memory to read {name}; use fewer rows or columns"))
}

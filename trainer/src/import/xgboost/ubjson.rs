//! Rewrites UBJSON, which XGBoost saves by default, as JSON.

use std::fmt::Write;

use crate::import::{MAX_FILE_BYTES, damaged};
use crate::{Error, Result};

/// XGBoost's files nest seven deep.
const MAX_DEPTH: usize = 32;
/// A number can take four times as many bytes in text.
const MAX_TEXT_BYTES: usize = 4 * MAX_FILE_BYTES as usize;

pub fn to_json(bytes: &[u8]) -> Result<String> {
    let mut reader = Reader { bytes, json: String::new() };
    let [marker] = reader.take()?;
    reader.value(marker, 0)?;
    if reader.bytes.is_empty() { Ok(reader.json) } else { Err(damaged("more follows the end of its UBJSON")) }
}

struct Reader<'a> {
    bytes: &'a [u8],
    json: String,
}

fn cut_short() -> Error {
    damaged("its UBJSON ends too soon")
}

impl Reader<'_> {
    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (first, rest) = self.bytes.split_first_chunk().ok_or_else(cut_short)?;
        self.bytes = rest;
        Ok(*first)
    }

    /// Passes over `marker` if that is next.
    fn skips(&mut self, marker: u8) -> bool {
        self.bytes.strip_prefix(&[marker]).map(|rest| self.bytes = rest).is_some()
    }

    fn integer(&mut self, marker: u8) -> Result<i64> {
        Ok(match marker {
            b'i' => i8::from_be_bytes(self.take()?).into(),
            b'U' => u8::from_be_bytes(self.take()?).into(),
            b'I' => i16::from_be_bytes(self.take()?).into(),
            b'u' => u16::from_be_bytes(self.take()?).into(),
            b'l' => i32::from_be_bytes(self.take()?).into(),
            b'm' => u32::from_be_bytes(self.take()?).into(),
            b'L' | b'M' => i64::from_be_bytes(self.take()?),
            _ => return Err(damaged(format!("its UBJSON has the marker `{}`", marker.escape_ascii()))),
        })
    }

    /// A count of bytes or entries, which cannot be more than the bytes that are left.
    fn length(&mut self) -> Result<usize> {
        let [marker] = self.take()?;
        let length = usize::try_from(self.integer(marker)?).ok();
        length.filter(|&length| length <= self.bytes.len()).ok_or_else(cut_short)
    }

    fn string(&mut self) -> Result<()> {
        let length = self.length()?;
        let text = self.bytes.split_off(..length).ok_or_else(cut_short)?;
        self.json += &serde_json::to_string(std::str::from_utf8(text).map_err(damaged)?).map_err(damaged)?;
        Ok(())
    }

    fn value(&mut self, marker: u8, depth: usize) -> Result<()> {
        if depth > MAX_DEPTH || self.json.len() > MAX_TEXT_BYTES {
            return Err(damaged("its UBJSON is deeper or longer than any model's"));
        }
        let text = match marker {
            b'{' => return self.container(b'{', b'}', depth),
            b'[' => return self.container(b'[', b']', depth),
            b'S' => return self.string(),
            b'Z' => "null".to_owned(),
            b'T' => "true".to_owned(),
            b'F' => "false".to_owned(),
            // In quotes, since they may be NaN.
            b'd' => format!("\"{:e}\"", f32::from_be_bytes(self.take()?)),
            b'D' => format!("\"{:e}\"", f64::from_be_bytes(self.take()?)),
            _ => self.integer(marker)?.to_string(),
        };
        self.json.write_str(&text).map_err(damaged)
    }

    fn container(&mut self, open: u8, close: u8, depth: usize) -> Result<()> {
        let common_marker = self.skips(b'$').then(|| self.take::<1>()).transpose()?;
        let count = self.skips(b'#').then(|| self.length()).transpose()?;
        self.json.push(open.into());
        for index in 0..count.unwrap_or(usize::MAX) {
            if count.is_none() && self.skips(close) {
                break;
            }
            self.json.extend((index > 0).then_some(','));
            if open == b'{' {
                self.string()?;
                self.json.push(':');
            }
            let [marker] = common_marker.map_or_else(|| self.take(), Ok)?;
            self.value(marker, depth + 1)?;
        }
        self.json.push(close.into());
        Ok(())
    }
}

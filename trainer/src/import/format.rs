//! Tells a file's format from its content, and names those that are not read.

use memchr::memmem;

use crate::support::error::Importing;
use crate::{Error, Result};

/// A file that can be imported.
pub enum Format<'a> {
    Onnx,
    Ubjson,
    /// These hold the text, without a byte-order mark.
    Xgboost(&'a [u8]),
    Lightgbm(&'a [u8]),
    Gathered(&'a [u8]),
}

/// Within this many bytes each format has shown itself.
const HEAD_BYTES: usize = 400;

const OLD_BINARY: &str = "this is XGBoost's old binary format. With a version of XGBoost before 3.1, write it as \
    JSON, and import that:\n\nxgboost.Booster(model_file=\"THIS_FILE\").save_model(\"xgboost.json\")";
const XGBOOST_DUMP: &str = "this is the output of XGBoost's `dump_model`, which lacks the base score and the \
    objective. Call `save_model(\"xgboost.json\")` instead, and import that";
const LIGHTGBM_DUMP: &str = "this is LightGBM's JSON, from `dump_model`. Call `save_model(\"lightgbm.txt\")` on \
    the booster instead, and import that";
const PICKLE: &str = "this looks like a pickle or a compressed file. Loading a pickle runs code, so it is never \
    done here";

impl<'a> Format<'a> {
    pub fn of(bytes: &'a [u8]) -> Result<Self> {
        let text = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start();
        let has = |part: &[u8]| memmem::find(&bytes[..bytes.len().min(HEAD_BYTES)], part).is_some();
        let refuse = |text: &str| Err(Error::model(text.to_owned()));
        // It has no mark of its own, but a booster's name follows a little-endian length.
        let old_boosters = [&b"\0\0\0\0gbtree"[..], b"\0\0\0\0gblinear", b"\0\0\0\0dart"];
        if bytes.starts_with(b"binf") || old_boosters.into_iter().any(has) {
            return refuse(OLD_BINARY);
        }
        match (bytes, text) {
            // Field 1 of an ONNX model is its version.
            ([0x08, ..], _) => Ok(Self::Onnx),
            ([b'{', b'L' | b'l' | b'I' | b'i' | b'U', ..], _) => Ok(Self::Ubjson),
            // Protocols 0 to 5, and joblib's zlib and gzip.
            ([0x80, 2..=5, ..] | [0x78, 0x01 | 0x5E | 0x9C | 0xDA, ..] | [0x1F, 0x8B, ..], _)
            | ([b'c', b'c', b'o', b'p', b'y', b'_', ..], _) => {
                Err(Error::model(PICKLE.to_owned()).advise(Importing::Convert))
            }
            (_, [b'{', rest @ ..]) => match rest.trim_ascii_start() {
                key if key.starts_with(b"\"spinney\"") => {
                    refuse("this is a Spinney model already, which every other command takes")
                }
                key if key.starts_with(b"\"gathered_by\"") => Ok(Self::Gathered(text)),
                _ if has(b"\"nodeid\"") => refuse(XGBOOST_DUMP),
                _ if has(b"\"num_tree_per_iteration\"") || has(b"\"tree_info\"") && !has(b"\"learner\"") => {
                    refuse(LIGHTGBM_DUMP)
                }
                _ => Ok(Self::Xgboost(text)),
            },
            (_, [b't', b'r', b'e', b'e', next, ..]) if next.is_ascii_whitespace() => Ok(Self::Lightgbm(text)),
            (_, [b'[', ..]) if has(b"nodeid") => refuse(XGBOOST_DUMP),
            _ if text.starts_with(b"booster[") || text.starts_with(b"0:[") => refuse(XGBOOST_DUMP),
            _ => refuse(
                "this is not an ONNX model, an XGBoost model in JSON or UBJSON, or a LightGBM model in text",
            ),
        }
    }
}

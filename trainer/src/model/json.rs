//! `model.json`: the model as text that people can read and compare.

use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::ser::{Formatter, PrettyFormatter};

use super::Model;
use super::stored::{Stores, v1, v3};
use crate::support::files;
use crate::{Error, Result};

/// The largest model file that is read: room for [`MAX_NODES`](super::MAX_NODES).
pub const MAX_FILE_BYTES: u64 = 2 << 30;

impl Model {
    /// Reads and checks a `model.json`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_json(&files::read(path, MAX_FILE_BYTES)?).map_err(|error| error.about(path))
    }

    /// Checks the model and writes it as a `model.json`, replacing any old file in one step.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.check()?;
        files::replace(path.as_ref(), |out| self.write_json(out))
    }

    /// Parses and checks the contents of a `model.json`.
    pub fn from_json(json: &[u8]) -> Result<Self> {
        // An editor may have added a byte-order mark.
        let (text, ..) = encoding_rs::UTF_8.decode(json);
        // Nearly every file is of today's version, and finding the version first would read all of it once more.
        let usual = serde_json::from_str::<v3::Model>(&text);
        let known = usual.as_ref().ok().map(|stored| stored.spinney);
        let stored = match known.map_or_else(|| version(&text), Ok).map_err(Error::model)? {
            v1::VERSION => serde_json::from_str::<v1::Model>(&text).map(Into::into),
            version if v3::VERSIONS.contains(&version) => usual,
            other => {
                let newest = v3::VERSIONS.end();
                return Err(Error::model(format!(
                    "the model has format version {other}, and this trainer reads up to version {newest}"
                )));
            }
        };
        let model = stored.map_err(|problem| problem.to_string()).and_then(Stores::revive);
        let model = model.map_err(|problem| Error::model(format!("the model is damaged: {problem}")))?;
        model.check().map(|()| model)
    }

    /// Writes the contents of a `model.json`.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        let layout = NodePerLine { pretty: PrettyFormatter::with_indent(b"\t"), depth: 0 };
        v3::Model::store(self).serialize(&mut serde_json::Serializer::with_formatter(&mut out, layout))?;
        writeln!(out)
    }
}

/// The version of a model's format, or else what the file is instead.
fn version(text: &str) -> std::result::Result<u32, String> {
    #[derive(Deserialize)]
    struct Versioned {
        spinney: Option<u32>,
    }
    match serde_json::from_str(text) {
        Ok(Versioned { spinney }) => spinney.ok_or_else(|| {
            "this is not a Spinney model; `trainer import` converts other tools' models".into()
        }),
        Err(_) if text.starts_with("SPN") => {
            Err("this is a blob; give the model.json that it was exported from".into())
        }
        Err(problem) => Err(format!("this is not a whole model.json: {problem}")),
    }
}

/// Indents as far as a tree's list of nodes, and keeps what is as deep as a node on one line.
struct NodePerLine {
    pretty: PrettyFormatter<'static>,
    depth: usize,
}

macro_rules! indent_unless_deep {
    ($($method:ident($($argument:ident)?) $deeper:literal $shallower:literal;)*) => {$(
        fn $method<W: ?Sized + Write>(&mut self, out: &mut W $(, $argument: bool)?) -> io::Result<()> {
            const NODE_DEPTH: usize = 7;
            self.depth += $deeper;
            let deep = self.depth >= NODE_DEPTH;
            self.depth -= $shallower;
            if deep {
                serde_json::ser::CompactFormatter.$method(out $(, $argument)?)
            } else {
                self.pretty.$method(out $(, $argument)?)
            }
        }
    )*};
}

impl Formatter for NodePerLine {
    /// The only bytes are a tree's nodes, which are JSON already.
    fn write_byte_array<W: ?Sized + Write>(&mut self, out: &mut W, json: &[u8]) -> io::Result<()> {
        out.write_all(json)
    }

    indent_unless_deep! {
        begin_array() 1 0; begin_array_value(first) 0 0; end_array_value() 0 0; end_array() 0 1;
        begin_object() 1 0; begin_object_key(first) 0 0; begin_object_value() 0 0; end_object_value() 0 0; end_object() 0 1;
    }
}

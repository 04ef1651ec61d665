//! `model.json`: the model as text that people can read and compare.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::ser::{Formatter, PrettyFormatter};
use serde_json::value::RawValue;

use super::{Body, Feature, Model, Output, Training};
use crate::model::tree::{Cut, Node, Side, Tree};
use crate::model::window::Window;
use crate::support::files;
use crate::{Error, Result};

const VERSION: u32 = 1;
/// The largest model file that is read: room for [`MAX_NODES`](super::MAX_NODES).
pub const MAX_FILE_BYTES: u64 = 2 << 30;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document<'a> {
    /// The format's version.
    spinney: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    window: Option<Window>,
    features: Cow<'a, [Feature]>,
    target: Cow<'a, str>,
    output: Cow<'a, Output>,
    #[serde(default)]
    training: Cow<'a, Training>,
    body: Cow<'a, Body>,
}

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
        let document = serde_json::from_str::<Document>(&text)
            .map_err(|problem| problem.to_string())
            .and_then(|document| if document.spinney == VERSION { Ok(document) } else { Err(String::new()) })
            .map_err(|problem| Error::model(diagnose(&text, &problem)))?;
        let model = Self {
            features: document.features.into_owned(),
            target: document.target.into_owned(),
            output: document.output.into_owned(),
            body: document.body.into_owned(),
            window: document.window,
            training: document.training.into_owned(),
        };
        model.check().map(|()| model)
    }

    /// Writes the contents of a `model.json`.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        let document = Document {
            spinney: VERSION,
            window: self.window.clone(),
            features: Cow::Borrowed(&self.features),
            target: Cow::Borrowed(&self.target),
            output: Cow::Borrowed(&self.output),
            training: Cow::Borrowed(&self.training),
            body: Cow::Borrowed(&self.body),
        };
        let layout = NodePerLine { pretty: PrettyFormatter::with_indent(b"\t"), depth: 0 };
        document.serialize(&mut serde_json::Serializer::with_formatter(&mut out, layout))?;
        writeln!(out)
    }
}

/// Says what a file is, given that it is not a model of this version.
fn diagnose(text: &str, problem: &str) -> String {
    #[derive(Deserialize)]
    struct Versioned {
        spinney: Option<u32>,
    }
    match serde_json::from_str(text) {
        Ok(Versioned { spinney: Some(VERSION) }) => format!("the model is damaged: {problem}"),
        Ok(Versioned { spinney: Some(other) }) => {
            format!("the model has format version {other}, and this trainer reads version {VERSION}")
        }
        Ok(Versioned { spinney: None }) => {
            "this is not a Spinney model; `trainer import` converts other tools' models".into()
        }
        Err(_) if text.starts_with("SPN") => {
            "this is a blob; give the model.json that it was exported from".into()
        }
        Err(_) => format!("this is not a whole model.json: {problem}"),
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct NodeRecord {
    #[serde(skip_serializing_if = "Option::is_none")]
    feature: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    threshold: Option<Threshold>,
    #[serde(skip_serializing_if = "Option::is_none")]
    missing: Option<Side>,
    #[serde(skip_serializing_if = "Option::is_none")]
    right: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    leaf: Option<i32>,
}

impl Serialize for Tree<i32> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_seq(self.nodes().iter().map(|node| match *node {
            Node::Leaf(leaf) => NodeRecord { leaf: Some(leaf), ..NodeRecord::default() },
            Node::Split { cut, right } => NodeRecord {
                feature: Some(cut.feature),
                threshold: Some(Threshold(cut.threshold)),
                missing: Some(cut.missing),
                right: Some(right),
                leaf: None,
            },
        }))
    }
}

impl<'de> Deserialize<'de> for Tree<i32> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let node = |record: NodeRecord| match (
            record.feature,
            record.threshold,
            record.missing,
            record.right,
            record.leaf,
        ) {
            (None, None, None, None, Some(leaf)) => Ok(Node::Leaf(leaf)),
            (Some(feature), Some(Threshold(threshold)), Some(missing), Some(right), None) => {
                Ok(Node::Split { cut: Cut { feature, threshold, missing }, right })
            }
            _ => Err(D::Error::custom(
                "a node needs either `leaf`, or `feature`, `threshold`, `missing` and `right`",
            )),
        };
        let nodes =
            Vec::deserialize(deserializer)?.into_iter().map(node).collect::<std::result::Result<_, _>>()?;
        Self::from_nodes(nodes).ok_or_else(|| D::Error::custom("the nodes are not one tree in preorder"))
    }
}

/// A number, or `"inf"` or `"-inf"`, which JSON has no numbers for.
struct Threshold(f32);

impl Serialize for Threshold {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        if self.0.is_finite() { serializer.serialize_f32(self.0) } else { serializer.collect_str(&self.0) }
    }
}

impl<'de> Deserialize<'de> for Threshold {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        // From the text, since going through `f64` would round twice.
        let text = <&RawValue>::deserialize(deserializer)?.get();
        text.trim_matches('"').parse().map(Self).map_err(|_| D::Error::custom("a threshold is not a number"))
    }
}

/// Indents as far as a tree's list of nodes, and keeps each node on one line.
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
    indent_unless_deep! {
        begin_array() 1 0; begin_array_value(first) 0 0; end_array_value() 0 0; end_array() 0 1;
        begin_object() 1 0; begin_object_key(first) 0 0; begin_object_value() 0 0; end_object_value() 0 0; end_object() 0 1;
    }
}

//! Trees as text. They are most of a large model, so each is written and read on a thread of its own.

use rayon::prelude::*;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::{Stores, v3};
use crate::model::Member;
use crate::model::tree::{Cut, Node, Tree};

#[derive(Serialize, Deserialize)]
pub struct Trees(Vec<v3::Member>);

impl Stores<Vec<Member>> for Trees {
    fn store(live: &Vec<Member>) -> Self {
        Self(live.par_iter().map(Stores::store).collect())
    }

    fn revive(self) -> Result<Vec<Member>, String> {
        // Collected first, so that the same error comes first on every run.
        self.0.into_par_iter().map(Stores::revive).collect::<Vec<_>>().into_iter().collect()
    }
}

/// The JSON of one tree's nodes in preorder. It is serialised as bytes, which the file's formatter copies.
pub struct Nodes(Vec<u8>);

impl Serialize for Nodes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for Nodes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(<&RawValue>::deserialize(deserializer)?.get().into()))
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Record {
    #[serde(skip_serializing_if = "Option::is_none")]
    feature: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    threshold: Option<Threshold>,
    #[serde(skip_serializing_if = "Option::is_none")]
    missing: Option<v3::Side>,
    #[serde(skip_serializing_if = "Option::is_none")]
    right: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    leaf: Option<i32>,
}

impl Stores<Tree<i32>> for Nodes {
    fn store(tree: &Tree<i32>) -> Self {
        let mut text = Vec::with_capacity(48 * tree.nodes().len());
        for node in tree.nodes() {
            text.push(if text.is_empty() { b'[' } else { b',' });
            text.extend_from_slice(b"\n\t\t\t\t\t\t");
            let record = match *node {
                Node::Leaf(leaf) => Record { leaf: Some(leaf), ..Record::default() },
                Node::Split { cut, right } => Record {
                    feature: Some(cut.feature),
                    threshold: Some(Threshold(cut.threshold)),
                    missing: Some(Stores::store(&cut.missing)),
                    right: Some(right),
                    leaf: None,
                },
            };
            serde_json::to_writer(&mut text, &record).expect("memory takes any write");
        }
        text.extend_from_slice(b"\n\t\t\t\t\t]");
        Self(text)
    }

    fn revive(self) -> Result<Tree<i32>, String> {
        let node = |Record { feature, threshold, missing, right, leaf }| match (
            feature, threshold, missing, right, leaf,
        ) {
            (None, None, None, None, Some(leaf)) => Ok(Node::Leaf(leaf)),
            (Some(feature), Some(Threshold(threshold)), Some(missing), Some(right), None) => {
                Ok(Node::Split { cut: Cut { feature, threshold, missing: missing.revive()? }, right })
            }
            _ => {
                Err("a node needs either `leaf`, or `feature`, `threshold`, `missing` and `right`".to_owned())
            }
        };
        let records: Vec<Record> =
            serde_json::from_slice(&self.0).map_err(|problem| format!("{problem} of a tree"))?;
        let nodes = records.into_iter().map(node).collect::<Result<_, _>>()?;
        Tree::from_nodes(nodes).ok_or_else(|| "the nodes are not one tree in preorder".to_owned())
    }
}

/// A number, or `"inf"` or `"-inf"`, which JSON has no numbers for.
struct Threshold(f32);

impl Serialize for Threshold {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_finite() { serializer.serialize_f32(self.0) } else { serializer.collect_str(&self.0) }
    }
}

impl<'de> Deserialize<'de> for Threshold {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // From the text, since going through `f64` would round twice.
        let text = <&RawValue>::deserialize(deserializer)?.get();
        text.trim_matches('"').parse().map(Self).map_err(|_| D::Error::custom("a threshold is not a number"))
    }
}

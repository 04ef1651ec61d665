//! The worked example in `docs/blob.md` is what the trainer writes, byte for byte.

use spinney_tests::generated::vote;
use spinney_trainer::export::{Optimize, blob};
use spinney_trainer::model::tree::{Cut, Node, Side, Tree};
use spinney_trainer::model::{Feature, Link, Model, Output};

fn fan() -> Model {
    let split =
        |feature, threshold, missing, right| Node::Split { cut: Cut { feature, threshold, missing }, right };
    let nodes = vec![
        split(1, 1000.0, Side::Right, 4),
        split(0, 60.0, Side::Left, 3),
        Node::Leaf(0),
        Node::Leaf(1),
        Node::Leaf(0),
    ];
    Model {
        features: ["temperature", "rpm"].map(Feature::numeric).into(),
        output: Output::Classes { labels: vec!["ok".into(), "stalled".into()], link: Link::Share },
        ..vote(2, 2, vec![Tree::from_nodes(nodes).unwrap()])
    }
}

/// The bytes in the left part of the named listing.
fn listing(name: &str) -> Vec<u8> {
    let (_, rest) = include_str!("../../../docs/blob.md").split_once(&format!("```text {name}\n")).unwrap();
    let lines = rest.lines().take_while(|line| *line != "```");
    let words = lines.flat_map(|line| line[..line.len().min(49)].split_whitespace());
    words.map(|word| u8::from_str_radix(word, 16).unwrap()).collect()
}

#[test]
fn the_fixed_layout_has_the_documented_bytes() {
    assert_eq!(*blob::encode(&fan(), Optimize::Speed).unwrap(), listing("fixed"));
    assert_eq!(include_bytes!("../../../runtime/tests/fan.bin")[..], listing("fixed"));
}

#[test]
fn the_packed_layout_has_the_documented_bytes() {
    assert_eq!(*blob::encode(&fan(), Optimize::Size).unwrap(), listing("packed"));
}

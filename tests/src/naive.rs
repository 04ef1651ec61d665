//! Evaluates the text of a `model.json` in the plainest way, with float comparisons and wide sums.
//! It shares no code with the runtime or the exporters, so that a fault in them cannot agree with itself.

use serde_json::Value;
use spinney_trainer::Model;
use spinney_trainer::export::Answer;

/// A parsed `model.json`.
pub struct Naive {
    json: Value,
}

fn items(list: &Value) -> &[Value] {
    list.as_array().expect("a list")
}

fn index(number: &Value) -> usize {
    number.as_u64().expect("an index") as usize
}

fn integer(number: &Value) -> i64 {
    number.as_i64().expect("an integer")
}

fn float(number: &Value) -> f32 {
    number
        .as_str()
        .map_or_else(|| number.as_f64().expect("a number") as f32, |text| text.parse().expect("inf"))
}

impl Naive {
    /// Goes through the model's JSON.
    pub fn new(model: &Model) -> Self {
        let mut text = Vec::new();
        model.write_json(&mut text).expect("memory takes any write");
        Self { json: serde_json::from_slice(&text).expect("the trainer writes JSON") }
    }

    /// The answer for a row. Probabilities are worked out in `f64`, so their last bits are not the device's.
    pub fn answer(&self, row: &[f32]) -> Answer {
        let body = &self.json["body"];
        let mut scores =
            body.get("ensemble").map_or_else(|| linear(&body["linear"], row), |trees| ensemble(trees, row));
        let Some(link) = self.json["output"]["classes"]["link"].as_str() else {
            return Answer::Value(if scores[0].is_nan() { f32::NAN } else { scores[0] as f32 });
        };
        if link == "sigmoid" {
            scores.insert(0, 0.0);
        }
        scores.iter_mut().filter(|score| score.is_nan()).for_each(|score| *score = f64::NEG_INFINITY);
        let top = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let mass = |score: f64| match link {
            "share" if top > 0.0 => score,
            _ if score as f32 == top as f32 => 1.0,
            _ => f64::from(score as f32 - top as f32).exp(),
        };
        let total: f64 = scores.iter().copied().map(mass).sum();
        Answer::Class {
            index: scores.iter().position(|&score| score == top).expect("one score is the top"),
            probabilities: scores.iter().map(|&score| (mass(score) / total) as f32).collect(),
        }
    }

    /// Panics unless `found` has the same class, the same bits of a value, and probabilities within 1e-6.
    pub fn assert_agrees(&self, row: &[f32], found: &Answer) {
        let expected = self.answer(row);
        let agrees = match (&expected, found) {
            (Answer::Value(expected), Answer::Value(found)) => expected.to_bits() == found.to_bits(),
            (
                Answer::Class { index, probabilities },
                Answer::Class { index: class, probabilities: found },
            ) => {
                let close = |(expected, found): (&f32, &f32)| (expected - found).abs() <= 1e-6;
                index == class
                    && probabilities.len() == found.len()
                    && probabilities.iter().zip(found).all(close)
            }
            _ => false,
        };
        assert!(agrees, "for {row:?}: expected {expected:?}, found {found:?}");
    }
}

fn ensemble(ensemble: &Value, row: &[f32]) -> Vec<f64> {
    let mut scores: Vec<i64> = items(&ensemble["bias"]).iter().map(integer).collect();
    for tree in items(&ensemble["trees"]) {
        let (leaf, weight) = (leaf(items(&tree["nodes"]), row), integer(&tree["weight"]));
        match ensemble["leaves"].as_str() {
            Some("votes") => scores[index(leaf)] += weight,
            Some(_) => scores[index(&tree["score"])] += weight * integer(leaf),
            None => {
                for (score, entry) in
                    scores.iter_mut().zip(items(&ensemble["leaves"]["vectors"][index(leaf)]))
                {
                    *score += weight * integer(entry);
                }
            }
        }
    }
    let unit = 2_f64.powi(integer(&ensemble["exponent"]) as i32);
    scores.into_iter().map(|score| score as f64 * unit).collect()
}

fn leaf<'a>(nodes: &'a [Value], row: &[f32]) -> &'a Value {
    let mut at = 0;
    while nodes[at].get("leaf").is_none() {
        let (node, x) = (&nodes[at], row[index(&nodes[at]["feature"])]);
        let left = if x.is_nan() { node["missing"] == "left" } else { x < float(&node["threshold"]) };
        at = if left { at + 1 } else { index(&node["right"]) };
    }
    &nodes[at]["leaf"]
}

fn linear(linear: &Value, row: &[f32]) -> Vec<f64> {
    let mut scores: Vec<f32> = items(&linear["bias"]).iter().map(float).collect();
    for term in items(&linear["terms"]) {
        let cell = row[index(&term["feature"])];
        let x = term.get("category").map_or(cell, |code| f32::from(cell == float(code)));
        for (score, weight) in scores.iter_mut().zip(items(&term["weights"]).iter().map(float)) {
            if !cell.is_nan() && weight != 0.0 {
                *score += weight * (x - float(&term["mean"]));
            }
        }
    }
    scores.into_iter().map(f64::from).collect()
}

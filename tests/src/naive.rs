//! Evaluates the text of a `model.json` in the plainest way, with float comparisons and wide sums.
//! It shares no code with the runtime or the exporters, so that a fault in them cannot agree with itself.

use serde_json::Value;
use spinney_runtime::Finding;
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
        let (body, row) = (&self.json["body"], &self.inputs(row));
        let mut scores = match body.as_object().and_then(|body| body.iter().next()) {
            Some((kind, body)) if kind == "ensemble" => ensemble(body, row),
            Some((kind, body)) if kind == "linear" => linear(body, row),
            Some((_, body)) => network(body, row),
            None => vec![f64::NEG_INFINITY],
        };
        let Some(link) = self.json["output"]["classes"]["link"].as_str() else {
            let is_strange = self.json.get("region").is_some_and(|region| examine(region, row).score > 256);
            return Answer::Value(if is_strange || scores[0].is_nan() { f32::NAN } else { scores[0] as f32 });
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
        let mut index = scores.iter().position(|&score| score == top).expect("one score is the top");
        let mut probabilities: Vec<_> = scores.iter().map(|&score| (mass(score) / total) as f32).collect();
        let finding = self.json.get("region").map(|region| examine(region, row));
        if let Some(finding) = finding {
            probabilities.resize(items(&self.json["output"]["classes"]["labels"]).len(), 0.0);
            scores.remove(index);
            let unit = body.get("ensemble").or(body.get("network")).map_or(1.0, unit);
            let lead = (top - scores.into_iter().fold(f64::NEG_INFINITY, f64::max)) / unit;
            if finding.score > 256 || lead < integer(&self.json["region"]["least_lead"]) as f64 {
                index = probabilities.len() - 1;
                probabilities = (0..=index).map(|class| f32::from(class == index)).collect();
            }
        }
        Answer::Class { index, probabilities, finding }
    }

    /// The row with its sentinels as NaN, and then whether it is in each set of categories.
    fn inputs(&self, row: &[f32]) -> Vec<f32> {
        let list = |name| self.json.get(name).map_or(&[][..], items);
        let spellings = if self.json.get("window").is_some() { &[] } else { list("missing") };
        let is_sentinel = |x: f32| {
            spellings.iter().any(|spelling| spelling.as_str().and_then(|text| text.parse().ok()) == Some(x))
        };
        let mut inputs: Vec<_> = row.iter().map(|&x| if is_sentinel(x) { f32::NAN } else { x }).collect();
        for set in list("sets") {
            let x = inputs[index(&set["feature"])];
            inputs.push(if x.is_nan() {
                x
            } else {
                items(&set["members"]).iter().any(|code| float(code) == x.trunc()).into()
            });
        }
        inputs
    }

    /// Panics unless `found` has the same class, the same bits of a value, and probabilities within 1e-6.
    pub fn assert_agrees(&self, row: &[f32], found: &Answer) {
        let expected = self.answer(row);
        let agrees = match (&expected, found) {
            (Answer::Value(expected), Answer::Value(found)) => expected.to_bits() == found.to_bits(),
            (
                Answer::Class { index, probabilities, finding },
                Answer::Class { index: class, probabilities: found, finding: examined },
            ) => {
                let close = |(expected, found): (&f32, &f32)| (expected - found).abs() <= 1e-6;
                index == class
                    && finding == examined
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
    scores.into_iter().map(|score| score as f64 * unit(ensemble)).collect()
}

fn unit(body: &Value) -> f64 {
    2_f64.powi(integer(&body["exponent"]) as i32)
}

fn levels(quantisers: &Value, row: &[f32], top: i64) -> Vec<i64> {
    let level = |quantiser: &Value| {
        let x = f64::from(row[index(&quantiser["feature"])]);
        let level = (x * unit(quantiser)).floor() - integer(&quantiser["offset"]) as f64;
        match quantiser["source"].as_str() {
            Some("category") => 256 * i64::from(level == 0.0),
            Some("number") if x.is_nan() => (top + 1) / 2,
            _ if x.is_nan() => top,
            _ => (level as i64).clamp(0, top),
        }
    };
    items(quantisers).iter().map(level).collect()
}

fn network(network: &Value, row: &[f32]) -> Vec<f64> {
    let (mut activations, mut sums) = (levels(&network["inputs"], row, 4095), Vec::new());
    for (number, layer) in items(&network["layers"]).iter().enumerate() {
        (sums, activations) = match network.get("convolution") {
            Some(shape) if number == 0 => (Vec::new(), pooled(shape, layer, &activations, row)),
            _ => dense(layer, &activations),
        };
    }
    sums.into_iter().map(|sum| sum as f64 * unit(network)).collect()
}

/// A layer's sums, and its activations.
fn dense(layer: &Value, inputs: &[i64]) -> (Vec<i64>, Vec<i64>) {
    let sum = |(bias, weights)| {
        integer(bias) + items(weights).iter().zip(inputs).map(|(weight, x)| integer(weight) * x).sum::<i64>()
    };
    let sums: Vec<_> = items(&layer["bias"]).iter().zip(items(&layer["weights"])).map(sum).collect();
    let activations = sums.iter().map(|sum| (sum >> integer(&layer["shift"])).clamp(0, 4095)).collect();
    (sums, activations)
}

/// Each unit's maximum over the positions, and then its mean over each part of them.
fn pooled(shape: &Value, layer: &Value, first_levels: &[i64], row: &[f32]) -> Vec<i64> {
    let [span, stride, positions, pooling] =
        ["span", "stride", "positions", "pooling"].map(|size| index(&shape[size]));
    let level = |&x: &f32| if x.is_nan() { 2048 } else { (x.floor().clamp(-2048.0, 2047.0) + 2048.0) as i64 };
    let at = |later: usize| {
        let levels: Vec<_> = row[row.len() - later * stride - span..][..span].iter().map(level).collect();
        dense(layer, &[first_levels, &levels].concat()).1
    };
    let (all, units): (Vec<_>, _) = ((0..positions).rev().map(at).collect(), 0..items(&layer["bias"]).len());
    let tops = units.clone().map(|unit| all.iter().map(|one| one[unit]).max().expect("a position"));
    let means = all.chunks(1 << pooling).flat_map(|part| {
        units.clone().map(move |unit| part.iter().map(|one| one[unit] / (1 << pooling)).sum::<i64>())
    });
    tops.chain(means).collect()
}

fn examine(region: &Value, row: &[f32]) -> Finding {
    let mut levels = levels(&region["inputs"], row, 65_535);
    let (inputs, residuals) = (levels.len(), region.get("residuals").map_or(&[][..], items));
    for residual in residuals {
        let terms = items(&residual["inputs"]).iter().zip(items(&residual["weights"]));
        let terms =
            terms.map(|(input, weight)| ((levels[index(input)] - 32_768) * integer(weight)).div_euclid(4096));
        levels.push((32_768 + terms.sum::<i64>()).clamp(0, 65_535));
    }
    let measure = |centre: &Value| {
        let parts = levels.iter().zip(items(&centre["means"])).zip(items(&centre["gains"]));
        let deviations: Vec<_> = parts
            .map(|((level, mean), gain)| ((level - integer(mean)).abs() * integer(gain) / 1024).min(2047))
            .collect();
        let squares = || deviations.iter().map(|deviation| deviation * deviation);
        let again = region.get("emphasis").map_or(0, integer) * squares().max().expect("a level");
        let distance = integer(&centre["start"]) + squares().sum::<i64>() + again;
        (distance.min(u32::MAX.into()), deviations)
    };
    let (distance, deviations) =
        items(&region["centres"]).iter().map(measure).min_by_key(|found| found.0).expect("a centre");
    let is_plain = deviations[..inputs].iter().any(|&deviation| deviation >= 384);
    let weight = |level: usize| if is_plain && level < inputs { 2 } else { 1 };
    let furthest =
        (0..levels.len()).min_by_key(|&level| -weight(level) * deviations[level]).expect("a level");
    let furthest =
        furthest.checked_sub(inputs).map_or(furthest, |place| index(&residuals[place]["inputs"][0]));
    Finding {
        score: (distance / integer(&region["unit"])) as u32,
        cause: index(&region["inputs"][furthest]["feature"]),
    }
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

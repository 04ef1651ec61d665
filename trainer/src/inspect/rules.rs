//! A small tree as nested rules, and a linear model as its formula.

use crate::model::tree::{Branch, Cut, Side};
use crate::model::{Body, Ensemble, Linear, Link, Member, Model, Output};
use crate::support::phrases::printable;

/// Past this many leaves or weights, nobody reads them.
const MOST_LEAVES: usize = 64;
const MOST_WEIGHTS: usize = 400;

pub(super) fn describe(model: &Model) -> Option<String> {
    let lines = match &model.body {
        Body::Ensemble(ensemble) => match ensemble.trees.as_slice() {
            [member] if member.tree.splits() < MOST_LEAVES => rules(model, ensemble, member),
            _ => return None,
        },
        Body::Linear(linear) if linear.terms.len() * linear.bias.len() <= MOST_WEIGHTS => {
            formulas(model, linear)
        }
        Body::Linear(_) | Body::Network(_) | Body::Empty => return None,
    };
    Some(lines.iter().map(|line| printable(line) + "\n").collect())
}

fn rules(model: &Model, ensemble: &Ensemble, member: &Member) -> Vec<String> {
    let mut lines = Vec::new();
    let mut pending = vec![(0, 0, String::new())];
    while let Some((index, depth, condition)) = pending.pop() {
        let line = format!("{}{condition}", "  ".repeat(depth.max(1) - 1));
        match member.tree.branch(index) {
            Branch::Leaf(&leaf) => {
                lines.push(format!("{line} {}", outcome(model, ensemble, member, leaf)).trim_end().to_owned())
            }
            Branch::Split(cut, left, right) => {
                lines.extend((depth > 0).then_some(line));
                pending.push((right, depth + 1, "else:".to_owned()));
                pending.push((left, depth + 1, format!("if {}:", question(model, cut))));
            }
        }
    }
    lines
}

fn question(model: &Model, cut: Cut) -> String {
    let feature = &model.features[model.feature_of(cut.feature)];
    let left = if let Some(set) = usize::from(cut.feature).checked_sub(model.features.len()) {
        let name = |&code: &u16| {
            feature.categories.get(usize::from(code)).cloned().unwrap_or_else(|| code.to_string())
        };
        format!(
            "{} is not {}",
            feature.name,
            model.sets[set].members.iter().map(name).collect::<Vec<_>>().join(" or ")
        )
    } else if feature.categories.is_empty() {
        format!("{} < {}", feature.name, cut.threshold)
    } else {
        let under = feature.categories.iter().enumerate().filter(|&(code, _)| (code as f32) < cut.threshold);
        format!(
            "{} is {}",
            feature.name,
            under.map(|(_, value)| value.as_str()).collect::<Vec<_>>().join(" or ")
        )
    };
    match cut.missing {
        Side::Left if cut.threshold == f32::NEG_INFINITY => format!("{} is missing", feature.name),
        Side::Left => format!("{left} or missing"),
        Side::Right => left,
    }
}

fn outcome(model: &Model, ensemble: &Ensemble, member: &Member, leaf: i32) -> String {
    let mut scores: Vec<i64> = ensemble.bias.iter().map(|&bias| bias.into()).collect();
    ensemble.for_each_addend(member, leaf, |score, amount| scores[score] += amount);
    match &model.output {
        Output::Value => libm::ldexpf(scores[0] as f32, ensemble.exponent.into()).to_string(),
        Output::Classes { labels, link: Link::Sigmoid } => labels[usize::from(scores[0] > 0)].clone(),
        Output::Classes { labels, .. } => {
            labels[(0..scores.len()).min_by_key(|&class| -scores[class]).unwrap_or(0)].clone()
        }
    }
}

fn formulas(model: &Model, linear: &Linear) -> Vec<String> {
    let signed = |number: f32| format!("{} {}", if number < 0.0 { '-' } else { '+' }, number.abs());
    let mut lines = Vec::new();
    for (score, bias) in linear.bias.iter().enumerate() {
        lines.push(match &model.output {
            Output::Value => format!("{} = {bias}", model.target),
            Output::Classes { labels, link: Link::Sigmoid } => format!("log-odds of {} = {bias}", labels[1]),
            Output::Classes { labels, .. } => format!("score of {} = {bias}", labels[score]),
        });
        for term in linear.terms.iter().filter(|term| term.weights[score] != 0.0) {
            let feature = &model.features[usize::from(term.feature)];
            let x = match term.category.map(usize::from) {
                Some(code) => format!(
                    "[{} is {}]",
                    feature.name,
                    feature.categories.get(code).unwrap_or(&code.to_string())
                ),
                None => feature.name.clone(),
            };
            let centred = if term.mean == 0.0 { x } else { format!("({x} {})", signed(-term.mean)) };
            lines.push(format!("  {} * {centred}", signed(term.weights[score])));
        }
    }
    lines
}

//! Moves the point at which a model of two classes says yes, by an offset to its bias.

use super::{Body, EXPONENTS, Ensemble, Leaves, Link, Model, OperatingPoint};
use crate::{Error, Result};

impl Model {
    /// Makes class `positive` win just where its probability reaches `threshold`, and gives the offset.
    pub fn move_to(&mut self, positive: usize, threshold: f64) -> Result<f64> {
        let offset = offset_for(self, positive, threshold);
        self.operating_point = Some(OperatingPoint { positive, threshold, offset });
        shift(self, positive, offset).map(|()| offset)
    }
}

/// What to add to the positive class's lead, so that it wins just where its probability reaches `threshold`.
fn offset_for(model: &Model, positive: usize, threshold: f64) -> f64 {
    let log_odds = libm::log(threshold / (1.0 - threshold));
    let Body::Ensemble(ensemble) = &model.body else { return -log_odds };
    let unit = libm::ldexp(1.0, ensemble.exponent.into());
    let least_lead = match model.output.link() {
        // Less a hair, so that 11 votes in 20 reach 0.55, which no f64 is.
        Some(Link::Share) => (2.0 * threshold - 1.0 - 1e-12) * total_vote(ensemble),
        _ => log_odds / unit,
    };
    // Class 0 wins a tie, so class 1 needs one unit more.
    (positive as f64 - least_lead.ceil()) * unit
}

/// What the scores of a vote add up to, which is the same for every row.
fn total_vote(ensemble: &Ensemble) -> f64 {
    let mut total: i64 = ensemble.bias.iter().map(|&bias| i64::from(bias)).sum();
    for member in &ensemble.trees {
        if let Some(&leaf) = member.tree.leaves().next() {
            ensemble.for_each_addend(member, leaf, |_, amount| total += amount);
        }
    }
    total as f64
}

/// Adds `offset` to the positive class's lead over the other.
pub fn shift(model: &mut Model, positive: usize, offset: f64) -> Result<()> {
    let (score, offset) = match (model.output.link(), positive) {
        (Some(Link::Sigmoid), 0) => (0, -offset),
        (Some(Link::Sigmoid), _) => (0, offset),
        _ => (positive, offset),
    };
    let shares = model.output.link() == Some(Link::Share);
    match &mut model.body {
        Body::Linear(linear) => linear.bias[score] += offset as f32,
        Body::Ensemble(ensemble) => {
            let units = |ensemble: &Ensemble| libm::round(libm::ldexp(offset, -i32::from(ensemble.exponent)));
            while reach(ensemble) + units(ensemble).abs() > i32::MAX.into() {
                coarsen(ensemble)?;
            }
            ensemble.bias[score] += units(ensemble) as i32;
            if shares {
                // A share is never negative, so a handicap is a head start for the other class.
                let least = ensemble.bias[0].min(ensemble.bias[1]);
                ensemble.bias.iter_mut().for_each(|bias| *bias -= least);
            }
        }
    }
    model.check()
}

/// The furthest from zero that a score gets.
fn reach(ensemble: &Ensemble) -> f64 {
    ensemble.score_ranges().iter().map(|range| (-range.start()).max(*range.end())).max().unwrap_or(0) as f64
}

/// Gives up the scores' lowest bit, for a model whose scores already fill 32.
fn coarsen(ensemble: &mut Ensemble) -> Result<()> {
    if ensemble.exponent == *EXPONENTS.end() {
        return Err(Error::model("the scores have no room for this operating point".to_owned()));
    }
    ensemble.exponent += 1;
    ensemble.bias.iter_mut().for_each(|bias| *bias /= 2);
    match &mut ensemble.leaves {
        Leaves::Votes => {
            ensemble.trees.iter_mut().for_each(|member| member.weight = member.weight.div_ceil(2))
        }
        Leaves::Numbers => {
            ensemble.trees.iter_mut().for_each(|member| member.tree = member.tree.map(|leaf| leaf / 2))
        }
        Leaves::Vectors(table) => table.iter_mut().flatten().for_each(|entry| *entry /= 2),
    }
    Ok(())
}

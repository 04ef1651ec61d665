//! Moves the point at which a model of two classes says yes, by an offset to its bias.

use super::{Body, EXPONENTS, Ensemble, Leaves, Link, Model, OperatingPoint};
use crate::{Error, Result};

impl Model {
    /// Makes class `positive` win just where its probability reaches `threshold`.
    pub fn move_to(&mut self, positive: usize, threshold: f64) -> Result<()> {
        let offset = offset_for(self, positive, threshold);
        self.operating_point = Some(OperatingPoint { positive, threshold, offset });
        shift(self, positive, offset)
    }

    /// The model as it was before its operating point was moved.
    pub fn unmoved(&self) -> Result<Self> {
        let mut model = self.clone();
        if let Some(OperatingPoint { positive, offset, .. }) = model.operating_point.take() {
            shift(&mut model, positive, -offset)?;
        }
        Ok(model)
    }
}

/// What to add to the positive class's lead, so that it wins just where its probability reaches `threshold`.
fn offset_for(model: &Model, positive: usize, threshold: f64) -> f64 {
    let log_odds = libm::log(threshold / (1.0 - threshold));
    let Some(exponent) = model.body.exponent() else { return -log_odds };
    let unit = libm::ldexp(1.0, exponent.into());
    let least_lead = match model.output.link() {
        // Less a hair, so that 11 votes in 20 reach 0.55, which no f64 is.
        Some(Link::Share) => {
            (2.0 * threshold - 1.0 - 1e-12) * model.body.ensemble().map_or(0.0, Ensemble::total_vote)
        }
        _ => log_odds / unit,
    };
    // Class 0 wins a tie, so class 1 needs one unit more.
    (positive as f64 - least_lead.ceil()) * unit
}

/// Adds `offset` to the positive class's lead over the other.
fn shift(model: &mut Model, positive: usize, offset: f64) -> Result<()> {
    let (score, offset) = match (model.output.link(), positive) {
        (Some(Link::Sigmoid), 0) => (0, -offset),
        (Some(Link::Sigmoid), _) => (0, offset),
        _ => (positive, offset),
    };
    let shares = model.output.link() == Some(Link::Share);
    match &mut model.body {
        Body::Linear(linear) => linear.bias[score] += offset as f32,
        Body::Network(network) => {
            let units = libm::round(libm::ldexp(offset, -i32::from(network.exponent))) as i32;
            network
                .layers
                .last_mut()
                .into_iter()
                .for_each(|layer| layer.bias[score] = layer.bias[score].saturating_add(units));
        }
        Body::Empty => {}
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

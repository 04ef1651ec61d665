//! The bodies that are tried on a window. Each is fitted once, with settings that are known to carry over to new wearers and
//! machines, since validation on a few groups would tune them to chance.

use super::sizing::{Rows, Sizing};
use super::tuning::{LEARNING_RATES, Scale, Tuning};
use super::{Family, OpenConvolution, OpenNetwork, Search};
use crate::learn::{Fit, Learner, Run, Sketch};
use crate::model::{Budget, Layout};
use crate::{Dataset, Model, Result};

/// The bytes of blob that regular trees get where no learner is named. More gained nothing on held-out groups.
const BYTES_OF_BOOSTING: usize = 4 << 10;
/// How hard a network's weights are pulled towards zero.
const WEIGHT_DECAY: f64 = 0.2;
/// The usual place in [`LEARNING_RATES`], and the least that the rates of all rounds of boosting should add up to.
const USUAL_RATE: usize = 4;
const WHOLE_STEPS: f64 = 2.0;

/// One family of a search, with nothing left to choose but how much of it the limits have room for.
pub(super) struct Settled {
    search: Search,
    family: Family,
}

impl Settled {
    /// The sketch's own family, if the search has it. Otherwise one that it has stands in, such as a named learner.
    pub fn new(search: &Search, sketch: Sketch) -> Option<Self> {
        let is_own = |family: &&Family| {
            matches!(
                (family, sketch),
                (Family::Forest(_), Sketch::Forest)
                    | (Family::Boosting { .. }, Sketch::Boosting)
                    | (Family::Network(_), Sketch::Network { .. })
            )
        };
        let mut family = match sketch {
            Sketch::Convolution { channels, units, positions } => {
                let network = OpenNetwork { most_units: Some(units), ..search.convolution()? };
                Family::Convolution(OpenConvolution { network, channels, positions })
            }
            _ => {
                let families = search.families(false, false);
                families.iter().find(is_own).or(families.first())?.clone()
            }
        };
        if let Family::Network(open) = &mut family {
            let Sketch::Network { units } = sketch else { return None };
            open.most_units = Some(units);
            open.weight_decay.get_or_insert(WEIGHT_DECAY);
        }
        Some(Self { search: search.clone(), family })
    }

    /// More inputs repeat each other more, so a network on them learns with more noise.
    fn family_for(&self, data: &Dataset) -> Family {
        let mut family = self.family.clone();
        if let Family::Network(open) = &mut family {
            open.noise = Some((0.075 * (data.columns.len() as f64).sqrt()).clamp(0.3, 0.9));
        }
        family
    }

    fn tuning(&self, rate: usize) -> Tuning {
        match self.family {
            Family::Network(_) => Tuning::of([(Scale::Size, 1)]),
            Family::Forest(_) => Tuning::of([(Scale::Size, 3)]),
            _ => Tuning::of([(Scale::Size, 2), (Scale::LearningRate, rate), (Scale::Restraint, 2)]),
        }
    }

    /// Where there is room for only a few rounds of boosting, usual steps would not get far from the classes' shares.
    fn bolder_rate(&self, model: &Model) -> Option<usize> {
        let boosted = model.body.ensemble().filter(|_| matches!(self.family, Family::Boosting { .. }))?;
        let rounds = boosted.trees.len().div_ceil(model.scores()) as f64;
        let enough = LEARNING_RATES.iter().position(|rate| rate * rounds >= WHOLE_STEPS);
        Some(enough.unwrap_or(LEARNING_RATES.len() - 1)).filter(|&rate| rate > USUAL_RATE)
    }
}

impl Learner for Settled {
    fn name(&self) -> &'static str {
        self.family.learner().name()
    }

    fn budget(&self) -> Budget {
        self.search.budget
    }

    fn layout_for(&self, model: &Model) -> Result<Option<Layout>> {
        self.search.layout_for(model)
    }

    fn check_limits(&self, data: &Dataset, run: Run<'_>) -> Result<()> {
        self.search.smallest(vec![self.family.clone()], data, run).map(drop)
    }

    fn fit(&self, data: &Dataset, run: Run<'_>) -> Result<Fit> {
        crate::learn::check::data(data)?;
        let rows = Rows::new(data.clone());
        let whole = Sizing { is_final: run.effort >= 1.0, ..self.search.sizing(&rows, run) };
        let mut sizing = self.search.at_the_top(whole);
        match (&self.search.family, &self.family) {
            (None, Family::Boosting { regular: true, .. }) => {
                sizing = sizing.beside_a_stump(BYTES_OF_BOOSTING)?
            }
            // Packed trees would take ten times the cycles of all features, at every hop.
            (None, Family::Boosting { .. } | Family::Forest(_)) => {
                sizing.layout = sizing.layout.or(Some(Layout::Fixed))
            }
            _ => {}
        }
        let fit = |rate| sizing.fit(&self.family_for(data), self.tuning(rate));
        let usual = fit(USUAL_RATE)?;
        let model = self.bolder_rate(&usual).map_or(Ok(usual), fit)?;
        let needs = whole.needs(&model)?;
        if needs.fits() { Ok(self.search.finish(model)) } else { Err(self.search.refusal(needs)) }
    }
}

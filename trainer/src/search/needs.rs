//! The one test of whether a model fits a budget, and the one choice of the layout that it ships in.

use crate::export::cost::Cost;
use crate::export::kernels::Build;
use crate::export::{Layout, blob};
use crate::model::{Body, Budget, Model, Tradeoff};
use crate::support::error::{Setting, Training};
use crate::{Error, Result};

/// What a finished model needs, in one layout.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    /// That layout.
    pub layout: Layout,
    /// The size of the blob.
    pub bytes: usize,
    /// The most comparisons in a prediction.
    pub comparisons: usize,
    /// What it costs in the budget's form. It is only worked out where a limit needs it.
    pub(crate) cost: Cost,
    /// RAM with the stack, in the form's build that takes most.
    memory: usize,
    /// The cycles of a hop that the budget's share of the core allows, where that is known.
    cycles_a_hop: Option<usize>,
    /// The greatest share of any limit that it takes. Up to 1, it fits.
    pub fill: f64,
}

/// Reads what a model needs of one limit.
type Need = fn(&Needs) -> usize;
/// One of a budget's limits.
type Limit = (Setting, usize, Need);

impl Needs {
    /// Each limit that the budget sets for this model.
    pub(super) fn limits(&self, budget: &Budget) -> impl Iterator<Item = Limit> + use<> {
        let limits: [(_, _, Need); _] = [
            ("flash", budget.flash, |needs| needs.cost.flash),
            ("blob", budget.blob, |needs| needs.bytes),
            ("max_comparisons", budget.comparisons, |needs| needs.comparisons),
            ("cycles", budget.cycles, |needs| needs.cost.cycles),
            ("cpu", self.cycles_a_hop, |needs| needs.cost.cycles),
            ("ram", budget.ram, |needs| needs.memory),
        ];
        limits.into_iter().filter_map(|(field, limit, need)| Some((Setting(field), limit?, need)))
    }

    /// The error that `problem` is, with each limit that the model passes and the least that would do.
    pub fn refusal(&self, budget: &Budget, problem: &str) -> Error {
        let mut problem = problem.to_owned();
        let unmet = self.limits(budget).filter(|(_, limit, need)| need(self) > *limit);
        let least = unmet.map(|(setting, limit, need)| {
            if setting != Setting("cpu") {
                return (setting, need(self) as f64);
            }
            // The limit was rounded down to whole cycles, so this share is never too small.
            let allowed = budget.cpu.unwrap_or(1.0);
            let share = allowed * need(self) as f64 / limit.max(1) as f64;
            if share <= 1.0 && limit > 0 {
                return (setting, share);
            }
            problem += &format!(
                ", which needs {:.0}% of the core to keep up with its samples",
                (100.0 * share).ceil()
            );
            (Setting("clock"), budget.clock.unwrap_or(0.0) * share / allowed)
        });
        let least = Training::MeetableLimits(least.collect());
        Error::settings(problem).advise(least)
    }

    /// What the user is shown of a candidate, with these figures.
    pub(crate) fn of(&self, candidate: Tradeoff) -> Tradeoff {
        let (&Self { bytes, comparisons, .. }, Cost { flash, cycles, .. }) = (self, self.cost);
        Tradeoff { bytes, comparisons, flash, cycles, ..candidate }
    }

    /// Whether it keeps every limit.
    pub fn fits(&self) -> bool {
        self.fill <= 1.0
    }
}

impl Budget {
    /// What a model needs in the first layout that keeps the limits or, failing that, in the one that comes nearest.
    /// Trees are `regular` where they can be, if that is allowed.
    pub fn needs(&self, model: &Model, regular: bool) -> Result<Needs> {
        let mut nearest = None::<Needs>;
        for layout in self.layouts(model, regular) {
            let needs = self.needs_in(model, layout)?;
            if needs.fits() {
                return Ok(needs);
            }
            nearest = nearest.filter(|nearest| nearest.fill <= needs.fill).or(Some(needs));
        }
        Ok(nearest.expect("every body has a layout"))
    }

    /// What a model needs in this layout.
    pub fn needs_in(&self, model: &Model, layout: Layout) -> Result<Needs> {
        let cycles_a_hop = model.window.as_ref().and_then(|window| self.cycles_a_hop(window));
        let is_priced = self.flash.or(self.cycles).or(self.ram).or(cycles_a_hop).is_some();
        let mut needs = self.measure(model, layout, is_priced)?;
        needs.cycles_a_hop = cycles_a_hop;
        // A trace more on both sides gives a limit of 0 a ratio too.
        let share = |(_, limit, need): Limit| (need(&needs) as f64 + 1e-3) / (limit as f64 + 1e-3);
        needs.fill = needs.limits(self).map(share).fold(0.0, f64::max);
        if self.format.is_some_and(|format| blob::version(model, layout) > format) {
            needs.fill = f64::INFINITY;
        }
        Ok(needs)
    }

    /// A model's figures, without a look at the limits.
    pub(crate) fn measure(&self, model: &Model, layout: Layout, is_priced: bool) -> Result<Needs> {
        let (bytes, mut cost, mut memory) = (layout.blob_bytes(model)?, Cost::default(), 0);
        for &build in Build::of(self.form).iter().filter(|_| is_priced) {
            let own = layout.cost(model, build, self)?;
            (cost, memory) = (cost.max(own), memory.max(own.memory()));
        }
        Ok(Needs {
            layout,
            bytes,
            comparisons: model.comparisons(),
            cost,
            memory,
            cycles_a_hop: None,
            fill: 0.0,
        })
    }

    /// Whether the format allows regular trees and networks.
    pub fn allows_format_2(&self) -> bool {
        self.format.is_none_or(|format| format >= 2)
    }

    /// Whether it allows frames, a convolution and residuals.
    pub fn allows_format_3(&self) -> bool {
        self.format.is_none_or(|format| format >= 3)
    }

    /// The layouts to try. Flash is saved only where it is limited, and not before time in a model that decides every hop.
    pub(super) fn layouts(&self, model: &Model, regular: bool) -> Vec<Layout> {
        let saves_flash = self.limits_size() && self.comparisons.is_none();
        let in_order = |fast, small| match (saves_flash, model.window.is_some()) {
            (false, _) => vec![fast],
            (true, false) => vec![small, fast],
            (true, true) => vec![fast, small],
        };
        match &model.body {
            Body::Ensemble(_) => {
                let is_regular = regular && self.allows_format_2() && Layout::Regular.holds(model);
                is_regular
                    .then_some(Layout::Regular)
                    .into_iter()
                    .chain(in_order(Layout::Fixed, Layout::Packed))
                    .collect()
            }
            Body::Linear(_) => in_order(Layout::Sums, Layout::Terms),
            Body::Network(_) | Body::Empty => Layout::holding(model).collect(),
        }
    }
}

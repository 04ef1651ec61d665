//! The one test of whether a model fits a budget, and the one choice of the layout that it ships in.

use crate::Result;
use crate::export::cost::{Cost, Form};
use crate::export::{Layout, blob};
use crate::model::{Body, Budget, Model};
use crate::support::error::Setting;

/// What a finished model needs, in one layout.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    /// That layout.
    pub layout: Layout,
    /// The size of the blob.
    pub bytes: usize,
    /// The most comparisons in a prediction.
    pub comparisons: usize,
    /// What its header costs. It is only worked out where a limit needs it.
    cost: Cost,
    /// The greatest share of any limit that it takes. Up to 1, it fits.
    pub fill: f64,
}

impl Needs {
    /// Each limit of the budget that is given, with what the model needs of it.
    fn against(&self, budget: &Budget) -> impl Iterator<Item = (Setting, usize, usize)> + use<> {
        let limits = [
            ("flash", budget.flash, self.bytes),
            ("max_comparisons", budget.comparisons, self.comparisons),
            ("cycles", budget.cycles, self.cost.cycles),
            ("ram", budget.ram, self.cost.memory()),
        ];
        limits.into_iter().filter_map(|(field, limit, need)| Some((Setting(field), limit?, need)))
    }

    /// The limits that it passes, each with the least that would do.
    pub fn unmet(&self, budget: &Budget) -> Vec<(Setting, usize)> {
        self.against(budget)
            .filter(|&(_, limit, need)| need > limit)
            .map(|(setting, _, need)| (setting, need))
            .collect()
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
        let cost = if self.cycles.or(self.ram).is_some() {
            layout.cost(model, self.core, Form::Header)?
        } else {
            Cost::default()
        };
        let mut needs = Needs {
            layout,
            bytes: layout.blob_bytes(model)?,
            comparisons: model.comparisons(),
            cost,
            fill: 0.0,
        };
        // A trace more on both sides gives a limit of 0 a ratio too.
        needs.fill = needs
            .against(self)
            .map(|(_, limit, need)| (need as f64 + 1e-3) / (limit as f64 + 1e-3))
            .fold(0.0, f64::max);
        if self.format.is_some_and(|format| blob::version(model, layout) > format) {
            needs.fill = f64::INFINITY;
        }
        Ok(needs)
    }

    /// Whether the format allows regular trees and networks.
    pub fn allows_format_2(&self) -> bool {
        self.format.is_none_or(|format| format >= 2)
    }

    /// The layouts to try. Flash is saved only where it is limited, and not before time in a model that decides every hop.
    fn layouts(&self, model: &Model, regular: bool) -> Vec<Layout> {
        let saves_flash = self.flash.is_some() && self.comparisons.is_none();
        match &model.body {
            Body::Ensemble(_) => {
                let irregular: &[_] = match (saves_flash, model.window.is_some()) {
                    (false, _) => &[Layout::Fixed],
                    (true, false) => &[Layout::Packed, Layout::Fixed],
                    (true, true) => &[Layout::Fixed, Layout::Packed],
                };
                let is_regular = regular && self.allows_format_2() && Layout::Regular.holds(model);
                is_regular.then_some(Layout::Regular).into_iter().chain(irregular.iter().copied()).collect()
            }
            Body::Linear(_) => {
                vec![if saves_flash && model.window.is_none() { Layout::Terms } else { Layout::Sums }]
            }
            Body::Network(_) => vec![Layout::Network],
            Body::Empty => vec![Layout::Empty],
        }
    }
}

//! What a model costs on its core, in each form.

use std::fmt::{self, Display};

use serde::Serialize;

use super::text::write_table;
use crate::Result;
use crate::export::Layout;
use crate::export::cost::{Cost, Form};
use crate::model::{Core, Model};

/// The costs of a model's exports.
#[derive(Clone, Debug, Serialize)]
pub struct Costs {
    /// The core that they are for.
    pub core: Core,
    /// Its cycles a second, if they are known.
    pub clock: Option<f64>,
    /// One for each layout, starting with the one that is exported by default.
    pub layouts: Vec<LayoutCosts>,
}

/// The costs of one layout.
#[derive(Clone, Debug, Serialize)]
pub struct LayoutCosts {
    /// What the manual calls it.
    pub layout: &'static str,
    /// Of `model.h`.
    pub header: Cost,
    /// Of `model.bin` with the runtime.
    pub blob: Cost,
    /// The runtime's narrowest type that loads that blob.
    pub runtime_type: String,
}

impl Costs {
    /// The costs in these layouts, on the core of the model's budget.
    pub fn of(model: &Model, layouts: impl IntoIterator<Item = Layout>) -> Result<Self> {
        let core = model.budget.core;
        let of_layout = |layout: Layout| {
            let (header, blob) = rayon::join(
                || layout.cost(model, core, Form::Header),
                || layout.cost(model, core, Form::Blob),
            );
            let name = if layout == Layout::Sums { "linear, as code" } else { layout.name() };
            Ok(LayoutCosts {
                layout: name,
                header: header?,
                blob: blob?,
                runtime_type: layout.runtime_type(model.region.is_some()),
            })
        };
        Ok(Self {
            core,
            clock: model.budget.clock,
            layouts: layouts.into_iter().map(of_layout).collect::<Result<_>>()?,
        })
    }

    /// The costs in every layout that holds the model.
    pub fn of_all(model: &Model) -> Result<Self> {
        let shipped = Layout::shipped(model);
        Self::of(
            model,
            [shipped].into_iter().chain(Layout::holding(model).filter(|&layout| layout != shipped)),
        )
    }

    fn is_per_hop(&self) -> bool {
        self.layouts.iter().any(|layout| layout.header.longest_push.is_some())
    }

    /// What the figures are and assume.
    pub fn caption(&self) -> String {
        let clock = self.clock.map_or(String::new(), |clock| format!(" at {} MHz", clock / 1e6));
        let kind = if self.core == Core::M0 { "Worst-case cost" } else { "Estimated worst-case cost" };
        let what = if self.is_per_hop() { "a hop, features included," } else { "a prediction" };
        format!("{kind} of {what} on {}{clock}, with no flash wait states", self.core)
    }

    /// A heading, and a row for each form.
    pub fn table(&self) -> Vec<Vec<String>> {
        let cycles = |cycles: usize| {
            cycles.to_string()
                + &self.clock.map_or(String::new(), |clock| {
                    format!(" ({:.0} us)", (cycles as f64 / clock * 1e6).ceil())
                })
        };
        let row = |form: String, cost: Cost| {
            let cells = [
                form,
                format!("{} B", cost.flash),
                format!("{} B", cost.ram),
                format!("{} B", cost.stack),
                cycles(cost.cycles),
            ];
            cells.into_iter().chain(cost.longest_push.map(cycles)).collect()
        };
        let heading = ["form", "whole flash", "RAM", "stack", "cycles"]
            .into_iter()
            .chain(self.is_per_hop().then_some("longest push"));
        let forms = self.layouts.iter().flat_map(|LayoutCosts { layout, header, blob, runtime_type }| {
            [
                row(format!("model.h, {layout}"), *header),
                row(format!("model.bin in Rust, as {runtime_type}"), *blob),
            ]
        });
        [heading.map(str::to_owned).collect()].into_iter().chain(forms).collect()
    }
}

impl Display for Costs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}:", self.caption())?;
        write_table(f, self.table())
    }
}

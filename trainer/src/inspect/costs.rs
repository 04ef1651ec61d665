//! What a model costs on its core, in each build.

use std::fmt::{self, Display};

use rayon::prelude::*;
use serde::Serialize;

use super::text::write_table;
use crate::Result;
use crate::export::Layout;
use crate::export::cost::{self, Cost};
use crate::export::kernels::Build;
use crate::model::{Core, Form, Input, Model};
use crate::support::phrases::rounded_up;

/// The costs of a model's exports.
#[derive(Clone, Debug, Serialize)]
pub struct Costs {
    /// The core that they are for.
    pub core: Core,
    /// Its cycles a second, if they are known.
    pub clock: Option<f64>,
    /// The form that the model's limits are for.
    pub form: Form,
    /// The types of value that they hold for.
    pub inputs: &'static [Input],
    /// For a window model whose sample rate is known, the cycles a second that keep up with it in that form.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub needed_clock: Option<f64>,
    /// One for each layout, starting with the one that is exported by default.
    pub layouts: Vec<LayoutCosts>,
    /// For a model with a familiar region, what it adds to learn a baseline and to judge by it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub learning: Option<Builds>,
}

/// The costs of one layout.
#[derive(Clone, Debug, Serialize)]
pub struct LayoutCosts {
    /// What the manual calls it.
    pub layout: &'static str,
    /// In each build.
    #[serde(flatten)]
    pub builds: Builds,
    /// The runtime's narrowest type that loads its blob.
    pub runtime_type: String,
}

/// A cost in each build.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Builds {
    /// Of `model.h`.
    pub header: Cost,
    /// Of `model.bin` with the C library.
    pub library: Cost,
    /// Of `model.rs`.
    pub module: Cost,
    /// Of `model.bin` with the Rust runtime.
    pub blob: Cost,
}

impl Builds {
    fn new(costs: &[Cost]) -> Option<Self> {
        let &[header, library, module, blob] = costs else { return None };
        Some(Self { header, library, module, blob })
    }

    /// The most that any build of a form takes.
    fn of(self, form: Form) -> Cost {
        let all = [self.header, self.library, self.module, self.blob];
        Build::of(form).iter().fold(Cost::default(), |most, &build| most.max(all[build as usize]))
    }
}

impl Costs {
    /// The costs in these layouts, on the core of the model's budget.
    pub fn of(model: &Model, layouts: impl IntoIterator<Item = Layout>) -> Result<Self> {
        let budget = &model.budget;
        let of_layout = |layout: Layout| {
            let costs: Vec<_> = Build::ALL
                .par_iter()
                .map(|&build| layout.cost(model, build, budget))
                .collect::<Result<_>>()?;
            Ok(LayoutCosts {
                layout: if layout == Layout::Sums { "linear, as code" } else { layout.name() },
                builds: Builds::new(&costs).expect("each build has a cost"),
                runtime_type: layout.runtime_type(model)?.to_string(),
            })
        };
        let layouts: Vec<_> = layouts.into_iter().map(of_layout).collect::<Result<_>>()?;
        let hops = model.window.as_ref().and_then(|window| window.hops_a_second());
        let learning: Vec<_> =
            Build::ALL.into_iter().filter_map(|build| cost::of_learning(model, build, budget)).collect();
        Ok(Self {
            core: budget.core,
            clock: budget.clock,
            form: budget.form,
            inputs: model.input_types(budget.input),
            needed_clock: hops
                .zip(layouts.first())
                .map(|(hops, first)| hops * first.builds.of(budget.form).cycles as f64),
            layouts,
            learning: Builds::new(&learning),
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
        self.layouts.iter().any(|layout| layout.builds.header.longest_push.is_some())
    }

    /// What the figures are and assume.
    pub fn caption(&self) -> String {
        let clock = self.clock.map_or(String::new(), |clock| format!(" at {} MHz", clock / 1e6));
        let kind = if self.core == Core::M0 { "Worst-case cost" } else { "Estimated worst-case cost" };
        let what = if self.is_per_hop() { "a hop, features included," } else { "a prediction" };
        let input = if self.inputs == [Input::I16] { " from i16" } else { "" };
        format!("{kind} of {what}{input} on {}{clock}, with no flash wait states", self.core)
    }

    /// A heading, and a row for each build.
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
        let forms = self.layouts.iter().flat_map(|LayoutCosts { layout, builds, runtime_type }| {
            [
                row(format!("model.h, {layout}"), builds.header),
                row("model.bin with the C library".into(), builds.library),
                row("model.rs".into(), builds.module),
                row(format!("model.bin in Rust, as {runtime_type}"), builds.blob),
            ]
        });
        [heading.map(str::to_owned).collect()].into_iter().chain(forms).collect()
    }

    /// Sentences on the share of the core and on learning in place, for the form that the limits are for.
    pub fn remarks(&self) -> Vec<String> {
        let form = match self.form {
            Form::Header => "model.h",
            Form::Library => "the C library",
            Form::Rust => "Rust",
        };
        let share = self.needed_clock.map(|needed| match self.clock {
            None => {
                format!("With {form} it needs {} MHz to keep up with its samples.", rounded_up(needed / 1e6))
            }
            Some(clock) if needed > clock => {
                format!(
                    "Warning: with {form} it needs {}% of the core, and cannot keep up.",
                    rounded_up(100.0 * needed / clock)
                )
            }
            Some(clock) => {
                format!("With {form} it takes {}% of the core.", rounded_up(100.0 * needed / clock))
            }
        });
        let learning = self.learning.map(|builds| {
            let (Cost { flash, ram, stack, cycles, .. }, each) = (builds.of(self.form), if self.is_per_hop() { "hop" } else { "row" });
            format!("With {form}, learning in place adds {flash} B of flash, {ram} B of RAM, {stack} B of stack and {cycles} cycles a {each}.")
        });
        share.into_iter().chain(learning).collect()
    }
}

impl Display for Costs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}:", self.caption())?;
        write_table(f, self.table())?;
        self.remarks().iter().try_for_each(|remark| writeln!(f, "{remark}"))
    }
}

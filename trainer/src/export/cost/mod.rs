//! What a model costs on a core, worked out from its list of kernel calls with no compiler and no emulator.

mod price;
#[rustfmt::skip]
#[allow(clippy::approx_constant, reason = "a price may happen to be 3.14")]
pub(super) mod prices;

use std::collections::BTreeMap;

use serde::Serialize;

use super::Layout;
use super::kernels::{Build, Call, Program};
use crate::Result;
use crate::model::{Budget, Core, Input, Model};
pub use price::{Figure, Price};

/// What it takes to get a class or a value from a model, or from a window model once a hop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Cost {
    /// The bytes of model and code, soft float included, in a program that is built for size.
    pub flash: usize,
    /// The bytes that are kept between calls.
    pub ram: usize,
    /// The most bytes of stack.
    pub stack: usize,
    /// The most cycles, with no flash wait states.
    pub cycles: usize,
    /// For a window model, the cycles of the push that ends a hop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub longest_push: Option<usize>,
}

impl Cost {
    /// One of the figures.
    pub fn of(self, figure: Figure) -> usize {
        match figure {
            Figure::Flash => self.flash,
            Figure::Ram => self.ram,
            Figure::Stack => self.stack,
            Figure::Cycles => self.cycles,
        }
    }

    /// RAM and stack together.
    pub fn memory(self) -> usize {
        self.ram + self.stack
    }

    /// The greater of each figure.
    #[must_use]
    pub fn max(self, other: Self) -> Self {
        Self {
            flash: self.flash.max(other.flash),
            ram: self.ram.max(other.ram),
            stack: self.stack.max(other.stack),
            cycles: self.cycles.max(other.cycles),
            longest_push: self.longest_push.max(other.longest_push),
        }
    }
}

/// One figure of some calls, as a formula.
#[derive(Clone, Debug, Default)]
pub struct Bill {
    /// What needs no price.
    pub known: usize,
    /// How often each price is paid, for values of each type.
    pub terms: BTreeMap<(&'static Price, Input), usize>,
}

impl Bill {
    /// Cycles are paid for each call. Anything else is paid once, however often its kernel is called.
    pub fn new<'c>(calls: impl IntoIterator<Item = &'c Call>, figure: Figure) -> Self {
        let (mut terms, mut known) = (BTreeMap::new(), BTreeMap::new());
        for call in calls {
            for &(price, times) in call.terms.iter().filter(|(price, _)| price.figure == figure) {
                let paid = terms.entry((price, call.input)).or_insert(0);
                *paid = if figure == Figure::Cycles { *paid + times } else { times.max(*paid) };
            }
            let own = match figure {
                Figure::Flash => call.stored,
                Figure::Ram => call.kept,
                Figure::Stack => call.scratch,
                Figure::Cycles => 0,
            };
            known
                .entry(std::ptr::from_ref(call.kernel))
                .and_modify(|most| *most = own.max(*most))
                .or_insert(own);
        }
        Self { known: known.values().sum(), terms }
    }

    /// What it comes to.
    pub fn total(&self, build: Build, core: Core) -> usize {
        let paid =
            self.terms.iter().map(|(&(price, input), &times)| price.of(build, core, input) * times as f64);
        self.known + paid.sum::<f64>().ceil() as usize
    }
}

impl Program {
    /// What its calls come to on a core.
    pub fn cost(&self, core: Core) -> Cost {
        let total = |figure| Bill::new(&self.calls, figure).total(self.build, core);
        Cost {
            flash: total(Figure::Flash),
            ram: total(Figure::Ram),
            stack: self.stack(core),
            cycles: self.cycles(core),
            longest_push: None,
        }
    }

    /// The cycles alone.
    pub fn cycles(&self, core: Core) -> usize {
        let of_call = |call: &Call| {
            let terms = call.terms.iter().filter(|(price, _)| price.figure == Figure::Cycles);
            terms.map(|&(price, times)| price.of(self.build, core, call.input) * times as f64).sum::<f64>()
        };
        self.calls.iter().map(of_call).sum::<f64>().ceil() as usize
    }

    /// That of the deepest chain of calls. The frame of a kernel that is inlined is part of its caller's.
    fn stack(&self, core: Core) -> usize {
        let (mut chain, mut most) = (Vec::new(), 0);
        for call in self.calls.iter().filter(|call| !call.kernel.is_routine) {
            let together = self.calls.iter().filter(|other| other.kernel.name() == call.kernel.name());
            let is_inlined = |caller: &(&str, usize)| caller.0 == call.kernel.name();
            chain.truncate(call.depth);
            let frame = if chain.iter().any(is_inlined) {
                0
            } else {
                Bill::new(together, Figure::Stack).total(self.build, core)
            };
            chain.push((call.kernel.name(), frame));
            most = most.max(chain.iter().map(|&(_, frame)| frame).sum());
        }
        most
    }
}

impl Layout {
    /// What the model costs in this layout, on the budget's core and for each type that it lets firmware pass.
    pub fn cost(self, model: &Model, build: Build, budget: &Budget) -> Result<Cost> {
        model.input_types(budget.input).iter().try_fold(Cost::default(), |most, &input| {
            let mut program = Program::new(model, self, build, input)?;
            let cost = program.cost(budget.core);
            let longest_push = model.window.as_ref().map(|_| {
                program.keep_last_push();
                program.cycles(budget.core)
            });
            Ok(most.max(Cost { longest_push, ..cost }))
        })
    }
}

/// What it adds to a model's cost to judge each row or window by a baseline, and to learn from it.
pub fn of_learning(model: &Model, build: Build, budget: &Budget) -> Option<Cost> {
    let cost = |&input| Some(Program::learning(model, build, input)?.cost(budget.core));
    model.input_types(budget.input).iter().filter_map(cost).reduce(Cost::max)
}

//! Works out each kernel's prices from what that kernel alone took.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Context, Result};
use microlp::{ComparisonOp, OptimizationDirection, Problem};
use rayon::prelude::*;
use spinney_tests::generated::specimens;
use spinney_trainer::Model;
use spinney_trainer::export::Layout;
use spinney_trainer::export::cost::{Bill, Figure, Price};
use spinney_trainer::export::kernels::Build;
use spinney_trainer::model::{Core, Input};
use spinney_trainer::support::phrases::rounded_up;

use crate::firmware::Firmware;
use crate::measure::Share;

/// The seeds of the specimens that prices are measured on.
pub const SEEDS: std::ops::Range<u64> = 0..150;

/// Each price, for a type of input, in each column.
type Prices = BTreeMap<(&'static Price, Input), [f64; 12]>;

/// A kernel's calls in some firmware.
pub struct Sample {
    /// That firmware's build.
    pub build: Build,
    /// Its core.
    pub core: Core,
    /// The calls, and what they took.
    pub share: Share,
}

/// Every firmware of a model.
pub fn firmwares(model: &Model, layout: Layout) -> Vec<Firmware<'_>> {
    let targets = Build::ALL.into_iter().flat_map(|build| Core::ALL.map(|core| (build, core)));
    let inputs = model.input_types(model.budget.input);
    targets
        .flat_map(|(build, core)| {
            inputs.iter().map(move |&input| Firmware::new(model, layout, build, core, input))
        })
        .collect()
}

/// What each kernel takes in this firmware, learning in place included.
pub fn samples(firmware: &Firmware<'_>) -> Result<Vec<Sample>> {
    let measured = firmware.measure()?;
    let learning = firmware.measure_learning(&measured)?;
    let shares = measured.shares.into_iter().chain(learning);
    Ok(shares.map(|share| Sample { build: firmware.build, core: firmware.core, share }).collect())
}

/// The text of `prices.rs`, from the specimens.
pub fn measure_all() -> Result<String> {
    let models = specimens(SEEDS);
    let all: Vec<_> = models.iter().flat_map(|(model, layout)| firmwares(model, *layout)).collect();
    let found: Vec<_> = all.par_iter().map(samples).collect::<Result<_>>()?;
    let mut by_kernel = BTreeMap::<_, Vec<_>>::new();
    for Sample { build, core, share } in found.iter().flatten() {
        by_kernel.entry((share.kernel().name(), Price::column(*build, *core))).or_default().push(share);
    }
    let mut prices = Prices::new();
    for ((kernel, column), shares) in by_kernel {
        for figure in Figure::ALL {
            let least = least_prices(&shares, figure).with_context(|| format!("{figure:?} of {kernel}"))?;
            least.into_iter().for_each(|(price, amount)| prices.entry(price).or_default()[column] = amount);
        }
    }
    Ok(text(&prices))
}

/// What a price must cover: what was taken, with room for the models and the inputs that were not tried.
fn with_margin(share: &Share, figure: Figure, known: usize) -> f64 {
    let (taken, is_unsteady) = (
        share.taken.of(figure).saturating_sub(known) as f64,
        share.calls.iter().any(|call| call.kernel.is_unsteady),
    );
    match figure {
        Figure::Cycles if is_unsteady => taken * 1.25,
        Figure::Flash if share.kernel().is_routine => taken,
        Figure::Cycles | Figure::Flash => taken * 1.02,
        Figure::Stack | Figure::Ram => taken,
    }
}

/// The few prices of one kernel's formula that cover every sample, and are over by the least.
fn least_prices(shares: &[&Share], figure: Figure) -> Result<BTreeMap<(&'static Price, Input), f64>> {
    let bills: Vec<Bill> = shares.iter().map(|share| share.bill(figure)).collect();
    let mut weights = BTreeMap::<_, f64>::new();
    for (bill, share) in bills.iter().zip(shares) {
        let scale = (share.taken.of(figure) as f64).max(50.0);
        bill.terms
            .iter()
            .for_each(|(&price, &times)| *weights.entry(price).or_default() += times as f64 / scale);
    }
    let mut problem = Problem::new(OptimizationDirection::Minimize);
    // A trace of weight makes a price that is never paid zero.
    let unknowns: BTreeMap<_, _> = weights
        .iter()
        .map(|(&price, weight)| (price, problem.add_var(weight + 1e-6, (0.0, f64::INFINITY))))
        .collect();
    for (bill, share) in bills.iter().zip(shares).filter(|(bill, _)| !bill.terms.is_empty()) {
        let terms: Vec<_> =
            bill.terms.iter().map(|(price, &times)| (unknowns[price], times as f64)).collect();
        problem.add_constraint(terms, ComparisonOp::Ge, with_margin(share, figure, bill.known));
    }
    if unknowns.is_empty() {
        return Ok(BTreeMap::new());
    }
    let solution = problem.solve()?.into_solution().ok().context("there is no solution")?;
    let rounded = |amount: f64| if amount < 0.005 { 0.0 } else { rounded_up(amount - 1e-6) };
    Ok(unknowns.into_iter().map(|(price, unknown)| (price, rounded(solution.var_value(unknown)))).collect())
}

fn text(prices: &Prices) -> String {
    let mut text = String::from(
        "//! Every price, as `cargo xtask prices` measured it. To add one, give it a row of zeros and run that.\n\
         //!\n\
         //! A price with two rows has the first for `f32` values and the second for `i16`.\n\n\
         super::price::prices! {\n",
    );
    for figure in Figure::ALL {
        let heading = |names: &[&str], width: usize| {
            names.iter().map(|name| format!("{name:>width$}")).collect::<String>()
        };
        let _ = writeln!(text, "    {}: {figure:?} {{", format!("{figure:?}").to_lowercase());
        let _ = writeln!(
            text,
            "        //{:26}{}",
            "",
            heading(&["model.h", "C library", "model.rs", "blob in Rust"], 21)
        );
        let _ = writeln!(
            text,
            "        //{:26}{}",
            "",
            heading(&["m0", "m4f", "rv32"], 7).repeat(Build::ALL.len())
        );
        let mut last = "";
        for ((price, _), row) in prices.iter().filter(|((price, _), _)| price.figure == figure) {
            let (name, row) =
                (if price.name == last { "" } else { price.name }, row.map(|amount| format!(" {amount:>6}")));
            let _ = writeln!(text, "        {name:27}[{}]", row.concat());
            last = price.name;
        }
        text += "    }\n";
    }
    text + "}\n"
}

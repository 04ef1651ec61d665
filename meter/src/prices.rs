//! Measures the specimens, and writes each kernel's prices.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Context, Result};
use rayon::prelude::*;
use spinney_tests::generated::{rare_specimens, specimens};
use spinney_trainer::Model;
use spinney_trainer::export::Layout;
use spinney_trainer::export::cost::{Figure, Price};
use spinney_trainer::export::kernels::Build;
use spinney_trainer::model::{Core, Input};

use crate::firmware::Firmware;
use crate::measure::Share;
use crate::solve::{self, Known};

/// The seeds of the specimens that prices are measured on.
pub const SEEDS: std::ops::Range<u64> = 0..450;

/// The size of a body that is code varies more than a kernel's, so those among these specimens are measured too.
const SEEDS_OF_CODE: std::ops::Range<u64> = 1000..1600;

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
    let (models, more) = ([rare_specimens(), specimens(SEEDS)].concat(), specimens(SEEDS_OF_CODE));
    let [all, more] = [&models, &more].map(|models| {
        models.iter().flat_map(|(model, layout)| firmwares(model, *layout)).collect::<Vec<_>>()
    });
    let of_code =
        more.into_iter().filter(|firmware| firmware.layout.is_code() && firmware.build.is_compiled());
    let all: Vec<_> = all.into_iter().chain(of_code).collect();
    let found: Vec<_> = all.par_iter().map(samples).collect::<Result<_>>()?;
    // Code that is inlined into a kernel comes after that kernel alone, and pays what its prices leave.
    let mut by_kernel = BTreeMap::<_, Vec<_>>::new();
    for Sample { build, core, share } in found.iter().flatten() {
        by_kernel
            .entry((share.inlined() > 0, share.kernel().name(), Price::column(*build, *core)))
            .or_default()
            .push(share);
    }
    let mut known: [Known; 12] = Default::default();
    for ((_, kernel, column), shares) in by_kernel {
        for figure in Figure::ALL {
            let found = solve::prices(&shares, figure, &known[column])
                .with_context(|| format!("{figure:?} of {kernel}"))?;
            known[column].extend(found);
        }
    }
    let mut prices = Prices::new();
    for price in found
        .iter()
        .flatten()
        .flat_map(|sample| Figure::ALL.map(|figure| sample.share.bill(figure)))
        .flat_map(|bill| bill.terms.into_keys())
    {
        prices
            .entry(price)
            .or_insert_with(|| known.each_ref().map(|column| column.get(&price).copied().unwrap_or(0.0)));
    }
    Ok(text(&prices))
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

//! Rust beside C on a Cortex-M0, with both built for size.

use spinney_meter::firmware::Firmware;
use spinney_trainer::export::Layout;
use spinney_trainer::export::cost::Cost;
use spinney_trainer::export::kernels::Build;
use spinney_trainer::model::Core;

use crate::{Case, assert_none, cases};

/// Each case of this build, with what its twin in C takes.
fn beside(rust: Build, c: Build) -> impl Iterator<Item = (&'static Case, Cost)> {
    let own =
        cases().iter().filter(move |case| (case.firmware.build, case.firmware.core) == (rust, Core::M0));
    own.map(move |case| (case, Firmware { build: c, ..case.firmware }.measure_once().unwrap().total))
}

fn over(case: &Case, what: &str, [rust, c]: [usize; 2], most: usize) -> Option<String> {
    (rust > most).then(|| case.describe(format_args!("{what} is {rust}, and {c} in C")))
}

/// The aim is 600 bytes more for a model of rows and 15% for a window model, and 1.15 times the RAM and cycles. The
/// wider bounds keep those that miss it from growing. `docs/benchmarks.md` says why they do.
#[test]
fn a_module_costs_about_what_a_header_does() {
    assert_none(beside(Build::Module, Build::Header).flat_map(|(case, header)| {
        let (Case { firmware, measured, .. }, has_window) = (case, case.firmware.model.window.is_some());
        let flash = match firmware.layout {
            _ if has_window => header.flash * 115 / 100,
            Layout::Fixed => (header.flash + 600).max(header.flash * 125 / 100),
            _ => header.flash + 600,
        };
        let cycles = match firmware.layout {
            Layout::Fixed if !has_window => header.cycles * 170 / 100 + 50,
            Layout::Packed => header.cycles * 145 / 100,
            Layout::Sums | Layout::Terms => header.cycles * 135 / 100,
            _ => header.cycles * 120 / 100,
        };
        [
            over(case, "flash", [measured.flash, header.flash], flash),
            over(case, "RAM", [measured.ram, header.ram], header.ram * 115 / 100),
            over(case, "cycles", [measured.cycles, header.cycles], cycles),
        ]
        .into_iter()
        .flatten()
    }));
}

/// The aim is 15% more. Fixed-width trees have fast walks that C lacks, and windows with a region or sentinels just miss it.
#[test]
fn the_narrowest_type_has_about_the_code_of_the_library() {
    assert_none(beside(Build::Blob, Build::Library).filter_map(|(case, library)| {
        let Firmware { model, layout, .. } = case.firmware;
        let percent = match layout {
            Layout::Fixed => 140,
            _ if model.window.is_some() && (model.region.is_some() || !model.sentinels().is_empty()) => 118,
            _ => 115,
        };
        let [rust, c] =
            [case.measured.flash, library.flash].map(|flash| flash - layout.blob_bytes(model).unwrap());
        over(case, "code", [rust, c], c * percent / 100)
    }));
}

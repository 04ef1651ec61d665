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

fn over(case: &Case, what: &str, rust: usize, c: usize, most: f64) -> Option<String> {
    println!(
        "RATIO {what} {} {:?} {} {} {c} {rust}",
        case.name.replace(' ', "_"),
        case.firmware.layout,
        case.firmware.input,
        case.firmware.model.window.is_some()
    );
    (rust as f64 > most).then(|| case.describe(format_args!("{what} is {rust}, and {c} in C")))
}

#[test]
fn a_module_costs_about_what_a_header_does() {
    assert_none(beside(Build::Module, Build::Header).flat_map(
        |(case @ Case { firmware, measured, .. }, header)| {
            let [flash, ram, cycles] = [header.flash, header.ram, header.cycles].map(|figure| figure as f64);
            let most_flash = if firmware.model.window.is_some() { 1.15 * flash } else { flash + 600.0 };
            let _ = Layout::Fixed;
            [
                over(case, "flash", measured.flash, header.flash, most_flash),
                over(case, "RAM", measured.ram, header.ram, 1.15 * ram),
                over(case, "cycles", measured.cycles, header.cycles, 1.15 * cycles),
            ]
            .into_iter()
            .flatten()
        },
    ));
}

#[test]
fn the_narrowest_type_has_about_the_code_of_the_library() {
    assert_none(beside(Build::Blob, Build::Library).filter_map(|(case @ Case { firmware, .. }, library)| {
        let blob = firmware.layout.blob_bytes(firmware.model).unwrap();
        let (rust, c) = (case.measured.flash - blob, library.flash - blob);
        over(case, "code", rust, c, 1.15 * c as f64)
    }));
}

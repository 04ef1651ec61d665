//! What the trainer states, against firmware that is linked and run. No price was measured on any of these models.

mod rust;
mod stated;
mod trained;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use rayon::prelude::*;
use spinney_meter::drift;
use spinney_meter::firmware::Firmware;
use spinney_meter::prices::{SEEDS, firmwares};
use spinney_tests::generated::specimens;
use spinney_tests::learned;
use spinney_trainer::Model;
use spinney_trainer::export::Layout;
use spinney_trainer::export::cost::Cost;

/// These have every layout, for rows and for windows.
const UNSEEN: std::ops::Range<u64> = SEEDS.end..SEEDS.end + 40;

static MODELS: LazyLock<Vec<(String, Model, Layout)>> = LazyLock::new(|| {
    let generated = UNSEEN.flat_map(|seed| {
        specimens(seed..seed + 1)
            .into_iter()
            .map(move |(model, layout)| (format!("seed {seed}"), model, layout))
    });
    let learned = learned::all().iter().map(|learned| (learned.name, learned.model.clone()));
    let trained =
        learned.chain(trained::models()).map(|(name, model)| (name.into(), Layout::shipped(&model), model));
    generated.chain(trained.map(|(name, layout, model)| (name, model, layout))).collect()
});

struct Case {
    name: &'static str,
    firmware: Firmware<'static>,
    stated: Cost,
    measured: Cost,
}

impl Case {
    fn describe(&self, fault: std::fmt::Arguments<'_>) -> String {
        let Firmware { layout, build, core, input, .. } = self.firmware;
        format!("{}, {layout:?} as {build:?} on {core} from {input}: {fault}", self.name)
    }
}

/// Every build of every model, on each core and from each type of value.
fn cases() -> &'static [Case] {
    static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
        let all = MODELS.iter().flat_map(|(name, model, layout)| {
            firmwares(model, *layout).into_iter().map(move |firmware| (name, firmware))
        });
        let case = |(name, firmware): (&'static String, Firmware<'static>)| Case {
            name,
            firmware,
            stated: firmware.program().unwrap().cost(firmware.core),
            measured: firmware.measure().unwrap_or_else(|error| panic!("{name}: {error:#}")).total,
        };
        // A pool of its own, since a thread of the common one may be waiting for this very value.
        let pool = rayon::ThreadPoolBuilder::new().build().unwrap();
        let all: Vec<_> = all.collect();
        // One case at a time, or one thread would be left with all the builds of the largest model.
        pool.install(|| all.into_par_iter().with_max_len(1).map(case).collect())
    });
    &CASES
}

fn assert_none(faults: impl Iterator<Item = String>) {
    let faults: Vec<_> = faults.collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_prices_have_not_drifted_from_the_code() {
    let (kept, today) = (
        std::fs::read_to_string(spinney_boards::root().join(drift::PATH)).unwrap(),
        drift::record().unwrap(),
    );
    assert_eq!(drift::differences(&kept, &today), [""; 0], "run `cargo xtask prices`");
}

/// Prices are fitted by name, so a kernel that takes another's name by chance pays what was fitted to that other.
#[test]
fn each_price_belongs_to_the_kernels_of_one_file() {
    let mut owners = BTreeMap::<String, BTreeSet<_>>::new();
    for file in std::fs::read_dir(spinney_boards::root().join("trainer/src/export/kernels")).unwrap() {
        let file = file.unwrap();
        let source = std::fs::read_to_string(file.path()).unwrap();
        for path in source.split(|letter: char| !letter.is_alphanumeric() && !"_:".contains(letter)) {
            if let Some(("cycles" | "flash" | "stack" | "ram", _)) = path.split_once("::") {
                owners.entry(path.into()).or_default().insert(file.file_name());
            }
        }
    }
    assert!(owners.len() > 100);
    let shared = owners.iter().filter(|(_, files)| files.len() > 1);
    assert_none(shared.map(|(price, files)| format!("{price} is paid in {files:?}")));
}

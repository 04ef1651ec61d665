//! The `meter` command, for `cargo xtask prices` and the benchmarks.

use std::fs;
use std::io::{Read, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde_json::json;
use spinney_meter::emulator::Emulator;
use spinney_meter::firmware::Firmware;
use spinney_meter::image::Image;
use spinney_meter::{drift, prices, toolchain};
use spinney_trainer::Model;
use spinney_trainer::export::kernels::Build;
use spinney_trainer::export::{Optimize, Options};
use spinney_trainer::model::{Core, Input};

/// Links models as firmware does, and measures them on emulated cores.
#[derive(Parser)]
enum Task {
    /// Measure every kernel, and write the trainer's prices
    Prices,
    /// Link a model into the smallest firmware, and write the ELF file to standard output
    Firmware {
        model: PathBuf,
        build: Build,
        core: Core,
        input: Input,
        #[arg(long)]
        optimize: Option<Optimize>,
        /// The compiler's level of optimisation
        #[arg(long, default_value = "s")]
        level: String,
        /// The runtime's type [default: the narrowest]
        #[arg(long)]
        runtime_type: Option<String>,
    },
    /// The same for C source on standard input that defines `void predict(const void *row, void *answer)`
    Link {
        core: Core,
        level: String,
        /// Further flags for GCC
        #[arg(allow_hyphen_values = true)]
        flags: Vec<String>,
    },
    /// Pass rows or hops of so many bytes from standard input to an ELF file's `predict` or `hop`, and print JSON
    Run { elf: PathBuf, core: Core, bytes: usize },
}

fn main() -> Result<()> {
    let standard_input = || {
        let mut bytes = Vec::new();
        std::io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    };
    let output = match Task::parse() {
        Task::Prices => {
            let path = spinney_boards::root().join("trainer/src/export/cost/prices.rs");
            fs::write(&path, prices::measure_all()?)?;
            fs::write(spinney_boards::root().join(drift::PATH), drift::record()?)?;
            format!("Wrote {}.\n", path.display()).into_bytes()
        }
        Task::Firmware { model, build, core, input, optimize, level, runtime_type } => {
            let model = Model::load(model)?;
            let firmware = Firmware::new(
                &model,
                Options { optimize, ..Options::default() }.layout(&model),
                build,
                core,
                input,
            );
            Firmware { level: &level, runtime_type: runtime_type.as_deref(), ..firmware }.elf()?
        }
        Task::Link { core, level, flags } => {
            let object = toolchain::c(core, &level, &flags, &[("main.c", &standard_input()?)])?;
            let elf = toolchain::link(core, "predict", &[&object])?;
            // It may include files that change.
            fs::remove_file(object)?;
            elf
        }
        Task::Run { elf, core, bytes } => {
            run(&Image::read(&fs::read(elf)?, core)?, standard_input()?.chunks(bytes))?
        }
    };
    Ok(std::io::stdout().write_all(&output)?)
}

fn run<'r>(image: &Image, rows: impl Iterator<Item = &'r [u8]>) -> Result<Vec<u8>> {
    let mut emulator = Emulator::whole(image)?;
    let setup =
        image.function("setup").map(|setup| emulator.call(setup, &[])).transpose()?.unwrap_or_default();
    let entry = image.function("predict").or(image.function("hop")).context("the firmware has no entry")?;
    let calls: Vec<_> = rows.map(|row| emulator.call(entry, row)).collect::<Result<_>>()?;
    ensure!(setup.answer == 0 || calls.is_empty(), "the firmware refused its model");
    Ok(serde_json::to_vec(&json!({
        "flash": image.flash,
        "ram": image.ram,
        "stack": calls.iter().map(|call| call.stack).fold(setup.stack, usize::max),
        "setup_instructions": setup.instructions,
        "answers": calls.iter().map(|call| call.answer).collect::<Vec<_>>(),
        "instructions": calls.iter().map(|call| call.instructions).collect::<Vec<_>>(),
        "cycles": calls.iter().map(|call| call.cycles).collect::<Vec<_>>(),
    }))?)
}

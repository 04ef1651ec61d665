//! The examples of `docs/code.md` and `docs/firmware.md`, built as they stand there.

use std::fs;

use spinney_boards::{output_of, root};
use spinney_tests::generated::{stump, vote};
use spinney_tests::manual::{block_with, blocks};
use spinney_trainer::Model;
use spinney_trainer::export::{self, Options};
use spinney_trainer::model::{Feature, Link, Output};

use crate::avr::{self, BOARD};
use crate::c::Batch;
use crate::rust::Crate;

/// The manual's block of code whose first line is a comment that names this file.
fn example(file: &str) -> String {
    block_with("docs/code.md", &format!(" {file}\n"))
}

/// A fan has stalled under 1,000 rpm.
fn fan() -> Model {
    Model {
        features: ["temperature", "rpm"].map(Feature::numeric).into(),
        output: Output::Classes { labels: vec!["running".into(), "stalled".into()], link: Link::Share },
        ..vote(2, 2, vec![stump(1, 1000.0).map(|leaf| 1 - leaf)])
    }
}

fn folder_with(files: &[&str]) -> Batch {
    let folder = Batch::new([]);
    export::to_file(&fan(), folder.path("fan.h"), &Options::default()).unwrap();
    files.iter().for_each(|file| folder.write(file, &example(file)));
    folder
}

#[test]
fn a_cmake_project() {
    let folder = folder_with(&["CMakeLists.txt", "main.c"]);
    // This stands in for the trainer, whose own command is tested elsewhere.
    fs::rename(folder.path("fan.h"), folder.path("exported")).unwrap();
    folder.write("model.json", "");
    folder.write("trainer", "#!/bin/sh\n[ \"$1 $3\" = 'export --from' ] && cp \"${4%/*}/exported\" \"$2\"\n");
    folder.run("chmod +x trainer");
    folder.run(&format!("cmake -B build -DTRAINER={}", folder.path("trainer").display()));
    folder.run("cmake --build build");
    assert_eq!(folder.run("build/firmware"), "stalled, with probability 1.00\n");
}

#[test]
fn an_arduino_sketch() {
    let folder = folder_with(&["fan.ino"]);
    let core = "
        #include <avr/pgmspace.h>
        class __FlashStringHelper;
        enum { A0 = 14, A1 };
        int analogRead(int) { return 900; }
        struct {
            void begin(long) {}
            void println(const __FlashStringHelper *text) {
                for (const char *c = (const char *)text; pgm_read_byte(c); c++) put(pgm_read_byte(c));
                put('\\n');
            }
        } Serial;
        #include \"fan.ino\"
        int main() { setup(); loop(); stop(); }\n";
    folder.write("main.cpp", &format!("{BOARD}{core}"));
    let printed = avr::simulate(&folder, "avr-g++ -std=gnu++11 -Wall -Werror main.cpp");
    assert!(printed.contains("stalled"), "{printed}");
}

#[test]
fn a_build_script() {
    let trainer = "spinney-trainer = { path = '../../../../trainer', default-features = false }";
    let user = Crate::new("fan", &format!("[build-dependencies]\n{trainer}\n"));
    fan().save(user.0.join("model.json")).unwrap();
    user.write("build.rs", example("build.rs"));
    user.write("src/main.rs", example("src/main.rs"));
    // The tests of installation compile the trainer's dependencies into this folder too.
    let mut cargo = spinney_boards::cargo(&user.0);
    cargo.env("CARGO_TARGET_DIR", root().join("target/installed")).env("CARGO_INCREMENTAL", "0");
    assert_eq!(output_of(cargo.arg("run")).unwrap(), "stalled, with probability 1.00\n");
}

/// Each is the body of a function, in which `model` is loaded and `update_partition` holds some bytes.
#[test]
fn the_snippets_for_firmware_compile() {
    let snippets = blocks("docs/firmware.md").into_iter().filter(|(language, _)| language == "rust");
    let functions: Vec<_> = (0..)
        .zip(snippets)
        .map(|(number, (_, code))| {
            let inputs = "model: Model<'static>, update_partition: &'static [u8]";
            format!("fn snippet_{number}({inputs}) -> Result<(), Error> {{\n{code}Ok(())\n}}\n")
        })
        .collect();
    assert!(functions.len() >= 3);
    let user = Crate::new("snippets", "critical-section = '1'\n");
    ["model.bin", "model.vectors"].iter().for_each(|file| user.write(file, ""));
    user.write(
        "src/lib.rs",
        format!("#![no_std]\n#![allow(unused)]\nuse spinney_runtime::*;\n{}", functions.concat()),
    );
    user.cargo("check");
}

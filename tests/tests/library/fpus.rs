//! Where floats do not follow IEEE 754 to the letter, a sound model passes its vectors and a wrong one fails.

use spinney_boards::{Board, Program};
use spinney_tests::{generated, hard_rows, learned};
use spinney_trainer::Model;
use spinney_trainer::export::code::c_header;
use spinney_trainer::export::vectors::{self, Rows};
use spinney_trainer::export::{self, Layout, blob};
use spinney_trainer::model::Body;

use crate::agreement::released;
use crate::{Named, Project, joined};

const MISMATCH: &str = "17";

const FIRMWARE: &str = r#"
#![no_std]
#![no_main]
unsafe extern "C" {
    fn update(bytes: *const u8, length: usize) -> i32;
}
spinney_device::entry!(main);
fn main() {
    #[cfg(target_abi = "eabihf")]
    spinney_device::flush_subnormals();
    for part in spinney_device::parts() {
        spinney_device::println!("{}", unsafe { update(part.as_ptr(), part.len()) });
    }
}
"#;

/// The learned models, and random linear ones.
fn models() -> Vec<(String, Model)> {
    let random = (0..60).map(|seed| (format!("seed_{seed}"), generated::any_model(seed)));
    let learned = learned::all().iter().map(|one| (one.name.to_owned(), one.model.clone()));
    learned.chain(random.filter(|(_, model)| is_linear(model))).collect()
}

fn is_linear(model: &Model) -> bool {
    matches!(model.body, Body::Linear(_))
}

/// What `trainer export --with-vectors` writes.
fn update((name, model): &(String, Model)) -> Named {
    (name.clone(), export::update(model, &export::Options::default()).unwrap())
}

/// Compiles `source` for a Cortex-M0, with the float routines of an RP2040.
fn compile_for_an_rp2040(project: &Project, source: &str, out: &str) {
    project.write("rp2040.c", include_str!("rp2040.c"));
    project.cross_compile(Board::M0, "-Os -c rp2040.c");
    project.cross_compile(Board::M0, &format!("-Os -fno-jump-tables -c {source} -o {out}"));
    let renames =
        ["fadd", "fsub", "fmul", "fdiv"].map(|op| format!("--redefine-sym __aeabi_{op}=rp2040_{op}"));
    project.run(&format!("arm-none-eabi-objcopy {} {out}", renames.join(" ")));
}

/// The code that `spinney_update` gives for each update, on an RP2040 or on a Cortex-M4F that flushes subnormals.
fn codes(board: Board, updates: &[Named]) -> Vec<(String, String)> {
    let (project, mut objects) = (Project::new(), vec!["update.o", "spinney.o"]);
    project.write("update.c", include_str!("update.c"));
    project.cross_compile(board, "-Os -c update.c");
    if board.target == Board::M0.target {
        compile_for_an_rp2040(&project, "spinney.c", "spinney.o");
        objects.push("rp2040.o");
    } else {
        project.cross_compile(board, "-O2 -c spinney.c");
    }
    let link = |program: Program, object| program.link(project.0.path().join(object));
    let elf = objects.into_iter().fold(Program::new("c-update", FIRMWARE), link).build(board).unwrap();
    let printed = board.run(&elf, &joined(updates)).unwrap();
    assert_eq!(printed.lines().count(), updates.len());
    updates.iter().zip(printed.lines()).map(|((name, _), code)| (name.clone(), code.to_owned())).collect()
}

#[test]
fn an_update_passes_only_if_it_is_sound() {
    let models = models();
    let mut updates: Vec<_> = models.iter().map(update).collect();
    updates.extend(
        released().into_iter().filter(|(name, _)| name.contains("network") && name.contains("update")),
    );
    let sound = updates.len();
    for (name, model) in &models {
        let (mut changed, vectors) = (model.clone(), vectors::encode(model, &default_rows(model)).unwrap());
        let Body::Network(network) = &mut changed.body else { continue };
        network.layers[0].weights[0].fill(0);
        let blob = blob::encode(&changed, Layout::shipped(model)).unwrap();
        updates.push((format!("changed {name}"), [&blob[..], &vectors[..]].concat()));
    }
    assert!(updates.len() > sound + 2);
    for board in [Board::M4F, Board::M0] {
        for (place, (name, code)) in codes(board, &updates).into_iter().enumerate() {
            assert_eq!(code, if place < sound { "0" } else { MISMATCH }, "{name} on {board}");
        }
    }
}

fn default_rows(model: &Model) -> Rows {
    Rows::choose(model, &vectors::Options::default()).unwrap()
}

#[test]
fn a_linear_header_passes_its_self_test_on_an_rp2040() {
    let (project, mut source, mut calls) = (Project::new(), String::new(), [String::new(), String::new()]);
    for (name, model) in models().iter().filter(|(_, model)| is_linear(model)) {
        // The hard rows make NaNs, and so show that the RP2040's rules are in force.
        for (calls, (rows, kind)) in
            calls.iter_mut().zip([(default_rows(model), "plain"), (hard_rows(model, 0), "hard")])
        {
            let name = format!("{name}_{kind}");
            source += &c_header(model, &name, Layout::shipped(model), &rows).unwrap();
            *calls += &format!(" + {name}_self_test()");
        }
    }
    let [plain, hard] = calls;
    project.write(
        "all.c",
        format!("{source}int32_t failures(int hard) {{ return hard ? 0{hard} : 0{plain}; }}\n"),
    );
    compile_for_an_rp2040(&project, "all.c", "all.o");
    let main = r#"#![no_std]
        #![no_main]
        unsafe extern "C" { safe fn failures(hard: i32) -> i32; }
        spinney_device::entry!(main);
        fn main() { spinney_device::println!("{} {}", failures(0), failures(1) > 0); }"#;
    let [all, routines] = ["all.o", "rp2040.o"].map(|object| project.0.path().join(object));
    let elf = Program::new("rp2040", main).link(all).link(routines).build(Board::M0).unwrap();
    assert_eq!(Board::M0.run(&elf, &[]).unwrap(), "0 true\n");
}

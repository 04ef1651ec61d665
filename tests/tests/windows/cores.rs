//! Streams match the host bit for bit: from a blob, a Rust module and a C header.

use std::fs;
use std::path::Path;
use std::process::Command;

use spinney_boards::{Board, Footprint, Program, cargo, join, output_of, root};
use spinney_trainer::Model;
use spinney_trainer::export::code::{c_header, rust_module};
use spinney_trainer::export::vectors::{self, Rows};
use spinney_trainer::export::{Optimize, blob};

use crate::models;
use crate::stream::peak_detector;

pub const WARNINGS: &str =
    "-Wall -Wextra -Wconversion -Wsign-conversion -Wshadow -Wdouble-promotion -pedantic -Werror";

/// Each model with its rows and streams, and in turns with each form.
fn subjects() -> Vec<(Model, Rows, Optimize)> {
    let forms = [Optimize::Speed, Optimize::Size].into_iter().cycle();
    let subject = |(model, form): (Model, _)| {
        let rows =
            Rows::choose(&model, &vectors::Options { count: Some(160), ..Default::default() }).unwrap();
        (model, rows, form)
    };
    models().into_iter().chain([peak_detector(3, 2)]).zip(forms).map(subject).collect()
}

fn takes_counts(model: &Model) -> bool {
    model.window.as_ref().unwrap().takes_counts()
}

#[test]
fn blobs_on_the_four_cores() {
    let export = |(model, rows, form): &(Model, Rows, _)| {
        [blob::encode(model, *form), vectors::encode(model, rows)].map(Result::unwrap)
    };
    let subjects = subjects();
    let files: Vec<_> = subjects.iter().map(export).collect();
    let pairs: Vec<_> = files.iter().map(|[blob, vectors]| [&**blob, &**vectors]).collect();
    for (board, checked) in Board::ALL.map(|board| (board, false)).into_iter().chain([(Board::M0, true)]) {
        for (run, (model, ..)) in board.stream(checked, &pairs).unwrap().iter().zip(&subjects) {
            let took_counts = !run.integers.is_empty();
            assert!(run.result.starts_with("Ok(") && took_counts == takes_counts(model), "{board}: {run:?}");
        }
    }
}

#[test]
fn rust_modules_on_the_four_cores() {
    let (subjects, mut source) = (subjects(), include_str!("modules.rs.in").to_owned());
    let answer = |model: &Model| {
        if model.output.labels().is_empty() { "f32::to_bits" } else { "|class| class as u32" }
    };
    let entries = subjects.iter().enumerate().map(|(index, (model, ..))| {
        format!("m{index} ({}) Floats {},", answer(model), if takes_counts(model) { "Integers" } else { "" })
    });
    source += &format!("modules!({});", entries.collect::<String>());
    let mut program = Program::new("stream-modules", &source);
    let mut files = Vec::new();
    for (index, (model, rows, form)) in subjects.iter().enumerate() {
        program = program.file(&format!("m{index}.rs"), rust_module(model, *form).unwrap());
        files.push(vectors::encode(model, rows).unwrap());
    }
    let input = join(&files.iter().map(|file| &**file).collect::<Vec<_>>());
    for board in Board::ALL {
        assert_eq!(
            board.run(&program.build(board).unwrap(), &input).unwrap(),
            "true\n".repeat(subjects.len()),
            "{board}"
        );
    }
}

/// Writes the headers, and `all.c`, whose `failures` sums their self-tests.
fn write_headers(folder: &Path, edit: fn(String) -> String) {
    let (mut includes, mut calls) = (String::new(), String::new());
    for (index, (model, rows, form)) in subjects().iter().enumerate() {
        let header = c_header(model, &format!("m{index}"), *form, rows).unwrap();
        fs::write(folder.join(format!("m{index}.h")), edit(header)).unwrap();
        includes += &format!("#include \"m{index}.h\"\n");
        calls += &format!("    test = m{index}_self_test;\n    total += test();\n");
    }
    let body = format!("    int32_t (*volatile test)(void), total = 0;\n{calls}    return total;");
    fs::write(folder.join("all.c"), format!("{includes}int32_t failures(void) {{\n{body}\n}}\n")).unwrap();
    fs::write(folder.join("main.c"), "#include \"all.c\"\nint main(void) { return failures() != 0; }\n")
        .unwrap();
}

fn compile(mut compiler: Command, flags: &str, folder: &Path) {
    output_of(compiler.args(flags.split(' ').chain(WARNINGS.split(' '))).current_dir(folder)).unwrap();
}

#[test]
fn c_headers_on_the_four_cores_and_with_no_undefined_behaviour() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    write_headers(folder, |header| header);
    compile(
        Command::new("clang"),
        "-std=c99 -fsanitize=undefined -fsanitize-trap=undefined main.c -o main",
        folder,
    );
    output_of(&mut Command::new(folder.join("main"))).unwrap();
    compile(Command::new("g++"), "-std=c++11 -fsyntax-only all.c", folder);
    compile(Command::new("avr-gcc"), "-std=c99 -mmcu=atmega2560 -fsyntax-only all.c", folder);

    let source = r#"#![no_std]
        #![no_main]
        unsafe extern "C" { safe fn failures() -> i32; }
        spinney_device::entry!(main);
        fn main() { spinney_device::println!("{}", failures()); }"#;
    // A jump table on a Cortex-M0 calls libgcc, which a Rust program does not link.
    for (board, level) in Board::ALL.into_iter().zip(["-Os", "-O0", "-O2", "-O1"]) {
        compile(board.gcc(), &format!("{level} -fno-jump-tables -c all.c"), folder);
        let elf = Program::new("stream-headers", source).link(folder.join("all.o")).build(board).unwrap();
        assert_eq!(board.run(&elf, &[]).unwrap(), "0\n", "{board}");
    }
}

#[test]
fn a_self_test_notices_a_changed_feature() {
    let folder = tempfile::tempdir().unwrap();
    write_headers(folder.path(), |header| header.replace("* 1000 /", "* 999 /"));
    compile(Command::new("gcc"), "main.c -o main", folder.path());
    assert_eq!(Command::new(folder.path().join("main")).status().unwrap().code(), Some(1));
}

#[test]
fn a_stream_cannot_panic_and_classifies_with_no_soft_float() {
    for board in [Board::M0, Board::RV32] {
        Program::calling(
            &["Model"],
            &["push", "push_regress", "push_block", "replay_streams"],
            &["f32", "i16"],
        )
        .build(board)
        .unwrap();
        let elf =
            Program::calling(&["Trees", "Convolution"], &["push"], &["f32", "i16"]).build(board).unwrap();
        let symbols = Footprint::of(&elf).unwrap().symbols;
        let is_soft_float =
            |name: &String| name.starts_with("__") && (name.contains("sf") || name.contains("aeabi_f"));
        assert!(
            ["4band", "relate_frames"].iter().all(|part| symbols.iter().any(|name| name.contains(part)))
                && !symbols.iter().any(is_soft_float),
            "{symbols:?}"
        );
    }
}

#[test]
fn the_firmware_example_hears_the_bearing() {
    let mut command = cargo(&root().join("firmware-example"));
    let log = output_of(command.args(["run", "--bin", "stream", "--target", Board::M0.target])).unwrap();
    let states: Vec<_> = log.lines().filter_map(|line| Some(line.split_once("the fan is ")?.1)).collect();
    assert_eq!(states, ["healthy", "worn"], "{log}");
}

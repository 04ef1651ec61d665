//! Headers give the host's answers, whatever compiles them and wherever they run.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use spinney_boards::{Board, Program, output_of};
use spinney_tests::generated;
use spinney_trainer::export::blob;
use spinney_trainer::export::code::c_header;
use spinney_trainer::model::tree::Tree;
use spinney_trainer::model::{Body, Ensemble, Leaves, Member};
use tempfile::TempDir;

use crate::subjects::{self, Subject};

pub const WARNINGS: &str =
    "-Wall -Wextra -Wconversion -Wsign-conversion -Wshadow -Wdouble-promotion -pedantic -Werror";

/// A folder with a header for each subject, and `all.c`, whose `failures(index)` runs one's self-test.
pub struct Batch {
    pub folder: TempDir,
    names: Vec<String>,
}

impl Batch {
    pub fn new<'s>(subjects: impl IntoIterator<Item = &'s Subject>) -> Self {
        let mut batch = Self { folder: tempfile::tempdir().unwrap(), names: Vec::new() };
        let (mut includes, mut calls) = (String::new(), String::new());
        for (index, Subject { name, model, form, rows }) in subjects.into_iter().enumerate() {
            batch.write(&format!("{name}.h"), &c_header(model, name, *form, rows).unwrap());
            includes += &format!("#include \"{name}.h\"\n");
            calls += &format!("    if (index == {index}) test = {name}_self_test;\n");
            batch.names.push(name.clone());
        }
        let head = "int32_t failures(int32_t index) {\n    int32_t (*volatile test)(void) = 0;";
        batch.write("all.c", &format!("{includes}{head}\n{calls}    return test ? test() : -1;\n}}\n"));
        batch
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Runs a command in the folder.
    pub fn run(&self, words: &str) -> String {
        let mut words = words.split(' ');
        output_of(Command::new(words.next().unwrap()).args(words).current_dir(&self.folder)).unwrap()
    }

    pub fn assert_passes_on_host(&self, compiler: &str) {
        let each = "for (int32_t i = 0, n; (n = failures(i)) >= 0; i++) printf(\"%d\\n\", (int)n);";
        self.write(
            "main.c",
            &format!("#include <stdio.h>\n#include \"all.c\"\nint main(void) {{ {each} }}\n"),
        );
        self.run(&format!("{compiler} {WARNINGS} main.c -o main"));
        self.assert_all_zero(compiler, &self.run("./main"));
    }

    fn assert_passes_on(&self, board: Board, flags: &str) {
        let flags = format!("{flags} {WARNINGS} -c all.c");
        output_of(board.gcc().args(flags.split(' ')).current_dir(&self.folder)).unwrap();
        let name = format!("headers-{}", self.names.len());
        let elf = Program::new(&name, FIRMWARE).link(self.path("all.o")).build(board).unwrap();
        self.assert_all_zero(&format!("{board} {flags}"), &board.run(&elf, &[]).unwrap());
    }

    /// `printed` has each self-test's result on a line.
    pub fn assert_all_zero(&self, how: &str, printed: &str) {
        assert_eq!(printed.lines().count(), self.names.len(), "{how} printed {printed}");
        let failed: Vec<_> =
            self.names.iter().zip(printed.lines()).filter(|(_, line)| *line != "0").collect();
        assert!(failed.is_empty(), "{how}: {failed:?}");
    }
}

const FIRMWARE: &str = r#"
#![no_std]
#![no_main]
unsafe extern "C" {
    safe fn failures(index: i32) -> i32;
}
spinney_device::entry!(main);
fn main() {
    (0..).map(|index| failures(index)).take_while(|&n| n >= 0).for_each(|n| spinney_device::println!("{n}"));
}
"#;

#[test]
fn every_kind_of_model_on_the_host_with_no_undefined_behaviour() {
    let subjects = [
        subjects::learned(),
        subjects::shortcuts(),
        subjects::edges(),
        subjects::wide(),
        subjects::random(0..48),
    ]
    .concat();
    let batch = Batch::new(&subjects);
    batch.assert_passes_on_host("clang -std=c99 -O0 -fsanitize=undefined -fsanitize-trap=undefined");
    for compiler in ["gcc -std=c99", "g++ -std=c++11", "clang++ -std=c++20 -x c++"] {
        batch.run(&format!("{compiler} {WARNINGS} -fsyntax-only all.c"));
    }
}

/// Without an FPU a header turns a score into a float by itself. Sums of up to 31 bits make it round.
#[test]
fn values_are_rounded_as_the_host_rounds_them_with_no_fpu() {
    let of_score = |score: i32| {
        let trees = vec![Member { weight: 1, score: 0, tree: Tree::leaf(0) }];
        let ensemble = Ensemble { exponent: -3, bias: vec![score], leaves: Leaves::Numbers, trees };
        generated::model(1, None, Body::Ensemble(ensemble))
    };
    let scores = [
        1,
        -1,
        255,
        (1 << 24) + 1,
        (1 << 24) + 3,
        -(1 << 25) - 2,
        (1 << 25) + 3,
        (1 << 25) - 1,
        i32::MAX - 99,
    ];
    let subjects = (0..)
        .zip(scores)
        .flat_map(|(index, score)| subjects::every_form(&format!("score_{index}"), &of_score(score), &[]));
    Batch::new(&subjects.collect::<Vec<_>>())
        .assert_passes_on_host(&format!("gcc -std=c99 -D__SOFTFP__ {WARNINGS}"));
}

#[test]
fn awkward_sizes_on_the_host() {
    Batch::new(&subjects::awkward()).assert_passes_on_host("clang -std=c99 -O0");
}

/// Each core takes another level. GCC fuses multiply-add on the Cortex-M4F.
#[test]
fn every_learner_on_the_four_cores() {
    let batch = Batch::new(&[subjects::learned(), subjects::wide()].concat());
    for (board, flags) in Board::ALL.into_iter().zip(["-Os", "-O0", "-O2 -ffp-contract=fast", "-O1"]) {
        batch.assert_passes_on(board, flags);
    }
}

#[test]
fn a_self_test_notices_a_changed_model() {
    let batch = Batch::new(&subjects::shortcuts()[..1]);
    let header = fs::read_to_string(batch.path("decimal_speed.h")).unwrap();
    batch.write("decimal_speed.h", &header.replace("sum[0] += 1;", ""));
    batch.write("main.c", "#include \"all.c\"\nint main(void) { return failures(0) == 0; }\n");
    batch.run("gcc main.c -o main");
    batch.run("./main");
}

#[test]
fn two_models_link_into_one_program_and_one_model_into_two_files() {
    let subjects = subjects::learned();
    let batch = Batch::new(subjects.iter().filter(|subject| subject.name.starts_with("forest_classes")));
    let call = "forest_classes_speed_self_test() + forest_classes_size_self_test()";
    let includes = "#include \"forest_classes_speed.h\"\n#include \"forest_classes_size.h\"\n".repeat(2);
    let main =
        format!("extern \"C\" int32_t failures(int32_t);\nint main() {{ return failures(0) + {call}; }}");
    batch.write("main.cpp", &format!("{includes}{main}\n"));
    batch.run("gcc main.cpp all.c -o main");
    batch.run("./main");
}

#[test]
fn classifying_with_trees_links_no_library_and_no_self_test() {
    let classifies = |subject: &Subject| subject.has_trees() && !subject.model.output.labels().is_empty();
    let subjects: Vec<_> = subjects::learned().into_iter().filter(classifies).collect();
    let batch = Batch::new(&subjects);
    let source = subjects.iter().map(|Subject { name, .. }| {
        format!(
            "#include \"{name}.h\"\nint32_t {name}(const float *row) {{ return {name}_classify(row); }}\n"
        )
    });
    batch.write("calls.c", &source.collect::<String>());
    output_of(Board::M0.gcc().args(["-Os", "-c", "calls.c"]).current_dir(&batch.folder)).unwrap();
    let symbols = batch.run("arm-none-eabi-nm calls.o");
    assert!(
        symbols.contains("forest_classes_size") && !symbols.contains(" U ") && !symbols.contains("cases"),
        "{symbols}"
    );
}

#[test]
fn the_tables_of_the_size_form_are_no_larger_than_the_blob() {
    let subjects: Vec<_> = subjects::learned().into_iter().filter(|one| !one.form.is_code()).collect();
    let batch = Batch::new(&subjects);
    for Subject { name, model, form, .. } in &subjects {
        let call = if model.output.labels().is_empty() { "regress" } else { "classify" };
        batch.write(
            "one.c",
            &format!("#include \"{name}.h\"\nfloat f(float *x) {{ return {name}_{call}(x); }}\n"),
        );
        output_of(Board::M4F.gcc().args(["-Os", "-c", "one.c"]).current_dir(&batch.folder)).unwrap();
        let sections = batch.run("arm-none-eabi-size -A one.o");
        let tables =
            sections.lines().find_map(|line| line.strip_prefix(".rodata")?.split_whitespace().next());
        let bytes: usize = tables.unwrap().parse().unwrap();
        assert!(bytes <= blob::encode(model, *form).unwrap().len(), "{name} has {bytes} bytes");
    }
}

#[test]
fn fused_multiply_add_changes_no_linear_model() {
    let subjects = [subjects::learned(), subjects::random(0..24)].concat();
    let batch = Batch::new(subjects.iter().filter(|subject| !subject.has_trees()));
    batch.assert_passes_on_host("clang -O3 -march=native -ffp-contract=fast");
}

#[test]
fn fast_math_changes_no_tree() {
    let subjects = [subjects::shortcuts(), subjects::edges(), subjects::random(0..16)].concat();
    let batch = Batch::new(subjects.iter().filter(|subject| subject.has_trees()));
    batch.assert_passes_on_host("clang -O2 -ffast-math");
    batch.assert_passes_on(Board::M4F, "-O3 -ffast-math");
}

//! Rust modules give the blob's very bits, probabilities included.

use std::fs;
use std::process::Command;

use spinney_boards::{Board, Program, join, output_of};
use spinney_trainer::export::code::rust_module;
use spinney_trainer::export::vectors;

use crate::subjects::{self, Subject};

/// `replay` takes a file of vectors for each module, and reports how many rows of each differ.
const REPLAY: &str = r#"
use spinney_runtime::{Case, Row, Vectors};

macro_rules! regress {
    ($model:ident, $row:ident, $case:ident) => {
        $model.regress($row).to_bits() == $case.answer
    };
}

macro_rules! classify {
    ($model:ident, $row:ident, $case:ident) => {{
        let (class, found) = $model.probabilities($row);
        let same = found.iter().map(|p| p.to_bits()).eq($case.probabilities.iter().map(|p| p.to_bits()));
        same && class as u32 == $case.answer && $model.classify($row) == class
    }};
}

macro_rules! modules {
    ($($name:ident $check:ident,)*) => {
        $(mod $name;)*
        const FAILURES: &[fn(Vectors) -> usize] = &[$(|vectors| {
            let model = $name::Model::load().unwrap();
            let passes = |case: &Case| match case.row {
                Row::Floats(row) => row.first_chunk().is_some_and(|row| $check!(model, row, case)),
                Row::Integers(row) => row.first_chunk().is_some_and(|row| $check!(model, row, case)),
            };
            vectors.filter(|case| !passes(case)).count()
        },)*];
    };
}

fn replay<'a>(files: impl Iterator<Item = &'a [u8]>, report: fn(usize)) {
    FAILURES.iter().zip(files).for_each(|(failures, file)| report(failures(Vectors::from_bytes(file).unwrap())));
}
"#;

fn replay_source(subjects: &[Subject]) -> String {
    let entry = |Subject { name, model, .. }: &Subject| {
        format!("{name} {},", if model.output.labels().is_empty() { "regress" } else { "classify" })
    };
    format!("{REPLAY}\nmodules!({});\n", subjects.iter().map(entry).collect::<String>())
}

fn module(subject: &Subject) -> (String, String) {
    (format!("{}.rs", subject.name), rust_module(&subject.model, subject.form).unwrap())
}

fn vectors_of(subject: &Subject) -> Vec<u8> {
    vectors::encode(&subject.model, &subject.rows).unwrap().to_vec()
}

fn assert_all_zero(subjects: &[Subject], how: &str, printed: &str) {
    assert_eq!(printed.lines().count(), subjects.len(), "{how} printed {printed}");
    let results = subjects.iter().map(|subject| &subject.name).zip(printed.lines());
    let failed: Vec<_> = results.filter(|(_, line)| *line != "0").collect();
    assert!(failed.is_empty(), "{how}: {failed:?}");
}

/// A crate for the host that depends on the runtime. Its folder lasts, and with it the built dependencies.
pub struct Crate(pub std::path::PathBuf);

impl Crate {
    pub fn new(name: &str, more_manifest: &str) -> Self {
        let root = spinney_boards::root();
        let this = Self(root.join("target/boards/programs").join(name));
        fs::create_dir_all(this.0.join("src")).unwrap();
        fs::copy(root.join("Cargo.lock"), this.0.join("Cargo.lock")).unwrap();
        let manifest = format!(
            "package = {{ name = '{name}', edition = '2024' }}\nprofile.dev.debug = false\nworkspace = {{}}\n\
            [dependencies]\nspinney-runtime.path = '../../../../runtime'\n{more_manifest}"
        );
        this.write("Cargo.toml", manifest);
        this
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.join(name), contents).unwrap();
    }

    pub fn cargo(&self, words: &str) -> String {
        let mut cargo: Command = spinney_boards::cargo(&self.0);
        output_of(cargo.arg("--quiet").args(words.split(' '))).unwrap()
    }
}

/// The build is a debug one, in which any overflow would panic.
#[test]
fn every_kind_of_model_on_the_host() {
    let subjects = [
        subjects::learned(),
        subjects::shortcuts(),
        subjects::edges(),
        subjects::random(0..36),
        subjects::wide(),
        subjects::awkward(),
    ]
    .concat();
    let host = Crate::new("modules", "");
    let mut files = String::new();
    for subject in &subjects {
        let (name, source) = module(subject);
        host.write(&format!("src/{name}"), source);
        host.write(&format!("src/{}.vectors", subject.name), vectors_of(subject));
        files += &format!("spinney_runtime::include_model!(\"{}.vectors\"),", subject.name);
    }
    let main = format!("fn main() {{ replay([{files}].into_iter(), |n| println!(\"{{n}}\")); }}");
    host.write(
        "src/main.rs",
        format!("#![forbid(unsafe_code)]\n#![deny(warnings)]{}{main}", replay_source(&subjects)),
    );
    assert_all_zero(&subjects, "the host", &host.cargo("run"));
}

#[test]
fn every_learner_on_the_four_cores() {
    assert_pass_on_the_four_cores("modules", &[subjects::learned(), subjects::wide()].concat());
}

#[test]
fn awkward_values_on_the_four_cores() {
    assert_pass_on_the_four_cores("edges", &subjects::edges());
}

fn assert_pass_on_the_four_cores(name: &str, subjects: &[Subject]) {
    let main = "spinney_device::entry!(main);\n\
        fn main() { replay(spinney_device::parts(), |n| spinney_device::println!(\"{n}\")); }";
    let program = Program::new(name, &format!("#![no_std]\n#![no_main]{}{main}", replay_source(subjects)));
    let program =
        subjects.iter().map(module).fold(program, |program, (name, source)| program.file(&name, source));
    let files: Vec<_> = subjects.iter().map(vectors_of).collect();
    let input = join(&files.iter().map(Vec::as_slice).collect::<Vec<_>>());
    for board in Board::ALL {
        assert_all_zero(subjects, board.core, &board.run(&program.build(board).unwrap(), &input).unwrap());
    }
}

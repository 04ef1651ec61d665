//! The C library does what the Rust runtime does, with good files and with bad ones, wherever it is compiled.

mod agreement;
mod damage;
mod fpus;
mod interface;
mod probe;

use std::fs::{self, File};
use std::process::Command;

use spinney_boards::{Board, join, output_of};
use spinney_tests::{generated, windowed};
use spinney_trainer::Model;
use spinney_trainer::export::Layout;
use spinney_trainer::export::blob::{self, Aligned};
use spinney_trainer::export::code::c_library;
use spinney_trainer::export::vectors;
use tempfile::TempDir;

const WARNINGS: &str =
    "-Wall -Wextra -Wconversion -Wsign-conversion -Wshadow -Wdouble-promotion -pedantic -Werror";

/// Bytes to probe, and what they are.
type Named = (String, Vec<u8>);

/// A folder with the library as users get it, and the programs that test it.
struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        c_library().iter().for_each(|(name, text)| project.write(name, text));
        project.write("probe.c", include_str!("probe.c"));
        project.write("host.c", include_str!("host.c"));
        project
    }

    /// With the probe built for the host.
    fn compiled_by(compiler: &str) -> Self {
        let project = Self::new();
        project.run(&format!("{compiler} {WARNINGS} host.c spinney.c -o host"));
        project
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn run(&self, words: &str) -> String {
        let (program, arguments) = words.split_once(' ').unwrap_or((words, ""));
        self.run_with(Command::new(program), arguments)
    }

    fn run_with(&self, mut command: Command, arguments: &str) -> String {
        let command = command.args(arguments.split_whitespace()).current_dir(&self.0);
        output_of(command).unwrap_or_else(|error| panic!("{error:#}"))
    }

    fn cross_compile(&self, board: Board, arguments: &str) {
        self.run_with(board.gcc(), &format!("-std=c99 {WARNINGS} {arguments}"));
    }

    /// The C probe's line for each file.
    fn probe(&self, files: &[Named]) -> String {
        let mut input = tempfile::NamedTempFile::new_in(&self.0).unwrap();
        std::io::Write::write_all(&mut input, &joined(files)).unwrap();
        let mut host = Command::new(self.0.path().join("host"));
        // The library has no heap, and the search for leaks needs rights that a container may lack.
        host.stdin(File::open(&input).unwrap()).env("ASAN_OPTIONS", "detect_leaks=0");
        self.run_with(host, "")
    }
}

fn joined(files: &[Named]) -> Vec<u8> {
    join(&files.iter().map(|(_, bytes)| &bytes[..]).collect::<Vec<_>>())
}

/// Compares the lines that the C probe printed with what the Rust runtime does, and gives that.
fn assert_same_as_rust(how: &str, files: &[Named], printed: &str) -> Vec<[u32; 3]> {
    assert_eq!(printed.lines().count(), files.len(), "{how}");
    let compare = |((name, bytes), line): (&Named, &str)| {
        let expected = probe::probe(&Aligned::from(&bytes[..]));
        assert_eq!(line, format!("{expected:?}"), "{how}: {name}");
        expected
    };
    files.iter().zip(printed.lines()).map(compare).collect()
}

/// Random models of every kind, and models of windows.
fn models(seeds: u64) -> Vec<(String, Model)> {
    let random = (0..seeds).map(|seed| (format!("seed {seed}"), generated::any_model(seed)));
    random
        .chain(windowed::models().into_iter().zip(0..).map(|(model, n)| (format!("window {n}"), model)))
        .collect()
}

/// The model's blob in each layout that holds it.
fn blobs((name, model): &(String, Model)) -> Vec<Named> {
    let layouts = Layout::holding(model).filter(|&layout| layout != Layout::Sums);
    layouts
        .map(|layout| (format!("{name}, {layout:?}"), blob::encode(model, layout).unwrap().to_vec()))
        .collect()
}

fn vectors_of(model: &Model, count: usize) -> Aligned {
    vectors::encode(model, &spinney_tests::hard_rows(model, count)).unwrap()
}

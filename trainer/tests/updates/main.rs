//! Updating devices that are in the field: `library`, `train --like`, and the firmware that uses them.

mod build_systems;
mod comparison;
mod firmware;
mod like;

use std::fs;
use std::path::PathBuf;
use std::process::Output;

use spinney_trainer::Model;
use tempfile::TempDir;

const TRAINER: &str = env!("CARGO_BIN_EXE_trainer");

/// A folder that commands run in.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn model(&self, name: &str) -> Model {
        Model::load(self.path(name)).unwrap()
    }

    /// Whether a command succeeds, and all that it prints.
    fn attempt<'w>(&self, program: &str, words: impl IntoIterator<Item = &'w str>) -> (bool, String) {
        let Output { status, stdout, stderr } =
            spinney_boards::command(program).args(words).current_dir(&self.0).output().unwrap();
        (status.success(), String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned())
    }

    fn run<'w>(&self, program: &str, words: impl IntoIterator<Item = &'w str>) -> String {
        let (succeeded, printed) = self.attempt(program, words);
        assert!(succeeded, "{printed}");
        printed
    }

    fn trainer(&self, line: &str) -> String {
        self.run(TRAINER, line.split(' '))
    }

    fn refusal(&self, line: &str) -> String {
        let (succeeded, printed) = self.attempt(TRAINER, line.split(' '));
        assert!(!succeeded, "{printed}");
        printed
    }
}

/// A path in the repository.
fn checkout(path: &str) -> String {
    format!("{}/../{path}", env!("CARGO_MANIFEST_DIR"))
}

//! Spinney as a user gets it: the demo and the example after a clone, and the crates from git or from their packages.

mod targets;
mod wheel;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use spinney_boards::{Board, cargo, copy_example, output_of, root, search_path};
use spinney_tests::manual::block_with;

fn run(command: &mut Command) -> String {
    output_of(command).unwrap_or_else(|error| panic!("{error:#}"))
}

/// Where these tests keep what they build, so that the trainer's dependencies are compiled once.
fn builds() -> PathBuf {
    root().join("target/installed")
}

/// Cargo for the host, set to build as quickly as it can.
fn quick_cargo(folder: &Path) -> Command {
    let mut command = Command::new("cargo");
    command.current_dir(folder).env("CARGO_TARGET_DIR", builds());
    command.envs(
        ["CARGO_PROFILE_DEV_OPT_LEVEL", "CARGO_PROFILE_DEV_DEBUG", "CARGO_INCREMENTAL"].map(|key| (key, "0")),
    );
    // Cargo's default, so that builds inside and outside the workspace share their dependencies.
    command.env("CARGO_PROFILE_DEV_LTO", "false");
    command
}

/// Holds off the other tests, since they would overwrite the programs in the folders that all share.
fn take_turn() -> impl Drop {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Commits the working tree to a repository of its own, and gives its URL.
fn snapshot() -> String {
    let repository = builds().join("snapshot.git");
    if repository.exists() {
        fs::remove_dir_all(&repository).unwrap();
    }
    fs::create_dir_all(&repository).unwrap();
    let git = |arguments: &[&str]| {
        // With nothing of the user's and a fixed date, the same files make the same commit, which cargo has built.
        let mut git = Command::new("git");
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_DIR", &repository);
        for role in ["AUTHOR", "COMMITTER"] {
            for (key, value) in
                [("NAME", "test"), ("EMAIL", "test@example.com"), ("DATE", "2000-01-01T00:00Z")]
            {
                git.env(format!("GIT_{role}_{key}"), value);
            }
        }
        run(git.current_dir(root()).args(arguments));
    };
    git(&["init", "--bare"]);
    git(&["--work-tree=.", "add", "--all"]);
    git(&["--work-tree=.", "commit", "--message=Snapshot"]);
    format!("file://{}", repository.display())
}

const DIGIT: &str = "INFO 48 test vectors match the host\nINFO the digit is 4\n";

fn assert_reads_the_digit(firmware: &Path, board: Board) {
    assert_eq!(run(cargo(firmware).args(["run", "--target", board.target])), DIGIT, "{board}");
}

/// Uses the trainer that is installed in `home`, and leaves its exports in `firmware`.
fn assert_trains_exports_and_predicts(home: &Path, firmware: &Path) {
    fs::copy(root().join("data/pendigits/test.csv"), firmware.join("digits.csv")).unwrap();
    let program = home.join("bin/trainer");
    let trainer = |line: &str| run(Command::new(&program).current_dir(firmware).args(line.split(' ')));
    trainer("train digits.csv --target target --model forest --trees 10");
    trainer("export model.bin");
    trainer("export model.vectors");
    let (predictions, digits) =
        (trainer("predict model.json digits.csv"), fs::read_to_string(firmware.join("digits.csv")).unwrap());
    let pairs = predictions.lines().zip(digits.lines());
    let right = pairs.filter(|(found, row)| found.split(',').next() == row.rsplit(',').next()).count();
    assert!(right > 2700, "{right} of 2748 training rows came back right");
}

fn readme(text: &str) -> String {
    block_with("README.md", text)
}

/// If the format has changed, make the example's model again as its README says.
#[test]
fn the_example_runs_on_every_core() {
    let _turn = take_turn();
    for board in Board::ALL {
        assert_reads_the_digit(&root().join("firmware-example"), board);
    }
}

#[test]
fn the_demo_prints_what_the_readme_shows() {
    let _turn = take_turn();
    let shown = readme("cargo xtask demo");
    let (command, log) = shown.strip_prefix("$ ").unwrap().split_once('\n').unwrap();
    // In a folder of its own, or its trainer would take the place of the one that other tests run.
    let cargo = quick_cargo(root());
    let quickly = cargo.get_envs().filter_map(|(key, value)| Some((key, value?)));
    let printed = run(Command::new("sh").args(["-c", command]).envs(quickly).current_dir(root()));
    assert!(printed.contains(log), "{printed}");
    assert_eq!(printed.matches(" match  ").count(), Board::ALL.len(), "{printed}");
}

#[test]
fn the_readme_leads_from_git_to_new_firmware_in_rust_and_in_c() {
    let _turn = take_turn();
    let (home, url) = (tempfile::tempdir().unwrap(), snapshot());
    let path = format!("{}/bin:{}", home.path().display(), search_path().display());
    let shell = |like: Command, script: &str| {
        let mut shell = Command::new("sh");
        shell.current_dir(like.get_current_dir().unwrap()).args(["-ec", script]);
        for (key, value) in like.get_envs() {
            match value {
                Some(value) => shell.env(key, value),
                None => shell.env_remove(key),
            };
        }
        run(shell.env("SPINNEY", &url).env("CARGO_INSTALL_ROOT", home.path()).env("PATH", &path))
    };
    // An optimised build would take minutes.
    shell(quick_cargo(home.path()), &readme("cargo install").replace("install", "install --debug"));

    let firmware = home.path().join("my-firmware");
    let read = |file: &str| fs::read_to_string(firmware.join(file)).unwrap();
    let manifest = read("Cargo.toml");
    let old = manifest.split_inclusive('\n').find(|line| line.starts_with("spinney-runtime")).unwrap();
    let new = readme("spinney-runtime =").replace("$SPINNEY", &url);
    fs::write(firmware.join("Cargo.toml"), manifest.replace(old, &new)).unwrap();
    assert!(read("src/main.rs").contains(&readme("fn run()")));
    assert_eq!(shell(cargo(&firmware), &readme("cargo run --target")), DIGIT);

    let main = "#include <stdio.h>
        int main(void) { puts(read_digit((int16_t[]){25, 100, 11, 86, 0, 60, 51, 57, 100, 71, 92, 51, 72, 26, 57, 0})); }";
    fs::write(firmware.join("main.c"), readme("#include") + main).unwrap();
    let build = readme("trainer export model.h") + "gcc -Wall -Werror main.c -o main && ./main";
    assert_eq!(shell(cargo(&firmware), &build).lines().last(), Some("4"));

    assert_trains_exports_and_predicts(home.path(), &firmware);
}

#[test]
fn from_their_packages_the_trainer_makes_a_model_that_new_firmware_runs() {
    let _turn = take_turn();
    let home = tempfile::tempdir().unwrap();
    // Installing builds the packages, so cargo need not.
    let package = "package --allow-dirty --no-verify --package spinney-runtime --package spinney-trainer";
    run(quick_cargo(root()).args(package.split(' ')));
    let [runtime, trainer] = ["spinney-runtime", "spinney-trainer"].map(|name| {
        let stem = format!("{name}-{}", env!("CARGO_PKG_VERSION"));
        run(Command::new("tar")
            .current_dir(&home)
            .arg("-xzmf")
            .arg(builds().join(format!("package/{stem}.crate"))));
        assert!(home.path().join(&stem).join("LICENSE-MIT").is_file());
        home.path().join(stem).display().to_string()
    });
    let source = format!("path = '{runtime}'");
    let patch = format!("patch.crates-io.spinney-runtime.{source}");
    // The package's lock names the runtime in the registry. All else stays at the versions that are built already.
    run(quick_cargo(trainer.as_ref()).args(["update", "--workspace", "--config", &patch]));
    let install = ["install", "--locked", "--debug", "--root", ".", "--path", &trainer, "--config", &patch];
    run(quick_cargo(home.path()).args(install));

    let firmware = home.path().join("my-firmware");
    copy_example(&firmware, &source).unwrap();
    assert_trains_exports_and_predicts(home.path(), &firmware);
    assert_reads_the_digit(&firmware, Board::M0);
}

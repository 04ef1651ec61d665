//! `cargo xtask test`. The tests for the boards mostly wait for one compiler at a time, so the rest run beside them.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use spinney_boards::root;

use crate::{shell, tools};

/// `installed` and `windows` build the example into the same files, so they must not run at once.
const FOR_BOARDS: [&str; 5] = ["code", "cores", "installed", "library", "windows"];

pub fn run() -> Result<()> {
    tools::install(tools::FOR_TESTS)?;
    tools::install_qemu()?;
    tools::install_other_arm_targets()?;
    shell::run(cargo_test().arg("--no-run"))?;

    let (mut for_boards, mut others) = (cargo_test(), cargo_test());
    // Not every binary: that would start the fuzzers.
    others.args(["--lib", "--bin", "xtask"]);
    for name in test_names()? {
        let command = if FOR_BOARDS.contains(&name.as_str()) { &mut for_boards } else { &mut others };
        command.args(["--test", &name]);
    }
    let beside = std::thread::spawn(move || for_boards.output());
    let results = [shell::run(&mut others), shell::run(cargo_test().arg("--doc"))];
    eprintln!("Waiting for the tests {}.", FOR_BOARDS.join(", "));
    let output = beside.join().ok().context("the tests for the boards were lost")??;
    print!("{}{}", String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    ensure!(output.status.success(), "the tests for the boards failed");
    results.into_iter().collect()
}

fn cargo_test() -> Command {
    let mut command = shell::command("cargo test --workspace --no-fail-fast");
    command.current_dir(root());
    command
}

/// The integration tests of every package, as cargo finds them.
fn test_names() -> Result<Vec<String>> {
    let folders =
        fs::read_dir(root())?.flatten().filter(|package| package.path().join("Cargo.toml").exists());
    let tests =
        folders.filter_map(|package| fs::read_dir(package.path().join("tests")).ok()).flatten().flatten();
    let tests = tests
        .map(|entry| entry.path())
        .filter(|path| path.extension() == Some("rs".as_ref()) || path.join("main.rs").exists());
    Ok(tests.filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned())).collect())
}

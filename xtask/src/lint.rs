//! `cargo xtask lint`. It runs every check, and lists those that failed.

use std::process::Command;

use anyhow::{Result, ensure};
use spinney_boards::{Board, output_of, root};

use crate::{shell, tools};

/// Each workspace's folder.
const WORKSPACES: [&str; 3] = [".", "boards/device", "firmware-example"];
const VENV: &str = "target/lint-venv";
/// The checkers are pinned, so that a new release cannot fail an old commit. The rest give mypy types.
const PYTHON_PACKAGES: &str = "ruff==0.17.8 mypy==2.5.0 numpy pandas-stubs";

pub fn run() -> Result<()> {
    if !tools::succeeds("cargo fmt --version && cargo clippy --version") {
        tools::rustup("component", "rustfmt clippy")?;
    }
    if output_of(&mut python("pip --version")).is_err() {
        shell::run(&mut on_host(&format!("python3 -m venv --clear {VENV}")))?;
    }
    eprintln!("Installing any of {PYTHON_PACKAGES} that {VENV} lacks.");
    shell::run(&mut python(&format!("pip install --quiet --disable-pip-version-check {PYTHON_PACKAGES}")))?;

    let failed = checks().into_iter().filter_map(|mut check| {
        let error = shell::run(&mut check).err()?;
        Some(format!("\n  in {}: {error}", check.get_current_dir()?.display()))
    });
    let failed: String = failed.collect();
    ensure!(failed.is_empty(), "some checks failed:{failed}");
    Ok(())
}

fn checks() -> Vec<Command> {
    let mut checks: Vec<_> = WORKSPACES.map(|folder| for_boards(folder, "fmt --all --check")).into();
    // Fails if a lock file is behind its manifests.
    checks.extend(WORKSPACES.map(|folder| for_boards(folder, "update --workspace --locked")));
    checks.push(on_host("cargo clippy --workspace --all-targets -- -D warnings"));
    checks.push(on_host("cargo clippy --package spinney-trainer --no-default-features -- -D warnings"));
    checks.push(for_boards("firmware-example", "clippy --package qemu-runner -- -D warnings"));
    // The runtime has code for Arm alone, which the host's check does not see.
    for (folder, clippy) in [
        (".", "clippy --package spinney-runtime --features defmt"),
        ("boards/device", "clippy"),
        ("firmware-example", "clippy"),
    ] {
        // One target at a time, since cargo would merge the features that each needs.
        let check =
            |board: Board| for_boards(folder, &format!("{clippy} --target {} -- -D warnings", board.target));
        checks.extend(Board::ALL.map(check));
    }
    for mut doc in [
        on_host("cargo doc --workspace --no-deps"),
        for_boards("boards/device", &format!("doc --no-deps --target {}", Board::M4F.target)),
    ] {
        doc.env("RUSTDOCFLAGS", "-D warnings");
        checks.push(doc);
    }
    checks.push(python("ruff check ."));
    checks.push(python("mypy ."));
    checks
}

fn on_host(line: &str) -> Command {
    let mut command = shell::command(line);
    command.current_dir(root());
    command
}

fn for_boards(folder: &str, arguments: &str) -> Command {
    let mut command = spinney_boards::cargo(&root().join(folder));
    command.args(arguments.split(' '));
    command
}

fn python(module_and_arguments: &str) -> Command {
    let mut command = Command::new(root().join(VENV).join("bin/python"));
    command.current_dir(root()).arg("-m").args(module_and_arguments.split(' '));
    command
}

//! Builds for hardware that no test runs on: Arm cores that lack the M profile, and a real board.

use super::*;

/// Names the generic calls, since no code is made for one that nothing uses.
const CALLS: &str = "#![no_std]
pub fn replay(blob: &[u8], vectors: &[u8]) -> Result<usize, spinney_runtime::Error> {
    spinney_runtime::Model::from_bytes(blob)?.replay(vectors)
}";

#[test]
fn the_runtime_assembles_for_a_raspberry_pi_and_a_cortex_r() {
    let folder = builds().join("other-arm");
    fs::create_dir_all(folder.join("src")).unwrap();
    fs::copy(root().join("boards/device/Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let manifest = "package = { name = 'other-arm', edition = '2024' }\nworkspace = {}\n\
        dependencies.spinney-runtime.path = '../../../runtime'\n";
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::write(folder.join("src/lib.rs"), CALLS).unwrap();
    run(quick_cargo(&folder).args(["build", "--target", "armv7-unknown-linux-gnueabihf"]));
    // Not every mirror has this target's library, so it is built from source.
    let from_source = ["build", "--target", "armv7r-none-eabihf", "-Zbuild-std=core"];
    run(quick_cargo(&folder).env("RUSTC_BOOTSTRAP", "1").args(from_source));
}

#[test]
fn both_programs_of_the_example_link_for_a_real_board() {
    let _turn = take_turn();
    for board in [Board::M0, Board::RV32] {
        run(cargo(&root().join("firmware-example")).args([
            "build",
            "--features=real-board",
            "--target",
            board.target,
        ]));
        for program in ["firmware-example", "stream"] {
            let elf = root().join("target/boards").join(board.target).join("debug").join(program);
            let symbols = spinney_boards::Footprint::of(&elf).unwrap().symbols;
            let has = |name| symbols.iter().any(|symbol| symbol.contains(name));
            // Semihosting would fault with no debugger attached.
            assert!(has("_SEGGER_RTT") && !has("semihosting"), "{program} on {board}");
        }
    }
}

#[test]
fn a_build_script_compiles_little_beside_the_exporter() {
    let tree =
        "tree --package spinney-trainer --no-default-features --edges normal --prefix none --format {lib}";
    let listed = run(quick_cargo(root()).args(tree.split(' ')));
    let crates: std::collections::BTreeSet<_> =
        listed.lines().filter_map(|line| line.split(' ').next()).collect();
    assert!(crates.contains("spinney_runtime") && crates.len() <= 58, "{} crates: {crates:?}", crates.len());
    assert!(
        ["clap", "csv", "maud", "plotters", "prost"].iter().all(|name| !crates.contains(name)),
        "{crates:?}"
    );
}

//! Builds for hardware that no test runs on: Arm cores that lack the M profile, and a real board.

use super::*;

/// Names the generic calls, since no code is made for one that nothing uses.
const CALLS: &str = "#![no_std]
pub fn replay(blob: &[u8], vectors: &[u8]) -> Result<usize, spinney_runtime::Error> {
    spinney_runtime::Model::from_bytes(blob)?.replay(vectors)
}";

/// A library with those calls.
fn other_arm(name: &str) -> PathBuf {
    let folder = builds().join(name);
    fs::create_dir_all(folder.join("src")).unwrap();
    fs::copy(root().join("boards/device/Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let manifest = "package = { name = 'other-arm', edition = '2024' }\nworkspace = {}\n\
        dependencies.spinney-runtime.path = '../../../runtime'\n";
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::write(folder.join("src/lib.rs"), CALLS).unwrap();
    folder
}

#[test]
fn the_runtime_assembles_for_a_raspberry_pi_and_a_cortex_r() {
    let folder = other_arm("other-arm");
    run(quick_cargo(&folder).args(["build", "--target", "armv7-unknown-linux-gnueabihf"]));
    // Not every mirror has this target's library, so it is built from source.
    let from_source = ["build", "--target", "armv7r-none-eabihf", "-Zbuild-std=core"];
    // Build scripts watch this variable, so in the shared folder it would have everything built again.
    run(quick_cargo(&folder).env("RUSTC_BOOTSTRAP", "1").env("CARGO_TARGET_DIR", "target").args(from_source));
}

#[test]
fn a_cortex_m33_gets_the_dsp_extension_when_the_flags_name_it() {
    const TARGET: &str = "thumbv8m.main-none-eabihf";
    let folder = other_arm("cortex-m33");
    let main =
        "#![no_std]\n#![no_main]\n#[panic_handler] fn halt(_: &core::panic::PanicInfo) -> ! { loop {} }
        #[unsafe(no_mangle)] fn _start(blob: &[u8]) -> bool { other_arm::replay(blob, blob).is_ok() }";
    fs::write(folder.join("src/main.rs"), main).unwrap();
    for (flags, has_dsp) in [("", false), ("-C target-cpu=cortex-m33", true)] {
        let mut build = quick_cargo(&folder);
        build.env("RUSTFLAGS", flags).env("CARGO_TARGET_DIR", "target");
        run(build.args(["build", "--target", TARGET, "--config", "profile.dev.lto=true"]));
        let elf = folder.join("target").join(TARGET).join("debug/other-arm");
        let code = run(Command::new("arm-none-eabi-objdump").arg("-d").arg(elf));
        assert_eq!(code.contains("smlad"), has_dsp, "{flags}");
    }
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

//! The tools that the tasks need, and how they are installed.

use anyhow::{Context, Result, bail};
use spinney_boards::{Board, command, output_of};

use crate::{qemu, shell};

/// A shell command that succeeds if the tool is there, then its packages for apt and for Homebrew.
pub type Tool = (&'static str, &'static str, &'static str);

const PYTHON: Tool = ("python3 -c 'import ensurepip'", "python3-venv", "python");

// Building the meter's emulator takes these.
const CLANG: Tool = ("command -v clang", "clang", "llvm");
const CMAKE: Tool = ("command -v cmake", "cmake", "cmake");
const MAKE: Tool = ("command -v make", "make", "make");
const PKG_CONFIG: Tool = ("command -v pkg-config", "pkg-config", "pkgconf");

/// Homebrew has no Chromium, and puts Chrome on no path.
const FIND_BROWSER: &str = if cfg!(target_os = "macos") {
    "test -d '/Applications/Google Chrome.app'"
} else {
    "command -v chromium"
};

const EMULATORS: [&str; 2] = ["qemu-system-arm", "qemu-system-riscv32"];
const QEMU: Tool = (
    "qemu-system-arm --version && qemu-system-riscv32 --version",
    "qemu-system-arm qemu-system-misc",
    "qemu",
);

/// With `-y` alone, apt would settle a conflict by removing the user's packages.
const APT_INSTALL: &str = "apt-get install -y --no-remove --no-install-recommends";

#[rustfmt::skip]
pub const FOR_TESTS: &[Tool] = &[
    ("arm-none-eabi-gcc -E -include math.h -", "gcc-arm-none-eabi libnewlib-arm-none-eabi", "gcc-arm-embedded"),
    ("command -v riscv64-unknown-elf-gcc", "gcc-riscv64-unknown-elf", "riscv-software-src/riscv/riscv-tools"),
    ("avr-gcc -E -include math.h -", "gcc-avr avr-libc", "osx-cross/avr/avr-gcc"),
    ("command -v simavr", "simavr", "osx-cross/avr/simavr"),
    ("command -v arduino-builder", "arduino-builder arduino-core-avr", "arduino-cli"),
    CLANG,
    ("echo 'int main(void) {}' | clang -fsanitize=address -x c - -o /dev/null", "libclang-rt-dev", "llvm"),
    ("command -v g++", "g++", "gcc"),
    CMAKE,
    MAKE,
    PKG_CONFIG,
    ("command -v git", "git", "git"),
    PYTHON,
    (FIND_BROWSER, "chromium", "google-chrome"),
];

pub const FOR_LINTS: &[Tool] = &[PYTHON, ("command -v g++", "g++", "gcc"), CLANG, CMAKE, MAKE, PKG_CONFIG];

/// Installs the boards' Rust targets and these tools, where they are missing.
pub fn install(tools: &[Tool]) -> Result<()> {
    install_targets(&Board::ALL.map(|board| board.target))?;

    let missing: Vec<_> = tools.iter().filter(|(probe, ..)| !succeeds(probe)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let apt = missing.iter().map(|tool| tool.1).collect::<Vec<_>>().join(" ");
    let install = format!("{APT_INSTALL} {apt}");
    if cfg!(target_os = "macos") {
        let mut brew: Vec<_> = missing.iter().map(|tool| tool.2).collect();
        brew.dedup();
        bail!("some tools are missing. Run this, then try again:\n  brew install {}", brew.join(" "));
    }
    if !has_apt() {
        bail!(
            "some tools are missing. Install what your system has in place of this, then try again:\n  {install}"
        );
    }
    if !is_root() {
        bail!("some tools are missing. Run this, then try again:\n  sudo apt-get update && sudo {install}");
    }
    eprintln!("Installing {apt}.");
    shell::run(&mut shell::command("apt-get update"))?;
    shell::run(shell::command(&install).env("DEBIAN_FRONTEND", "noninteractive"))
}

/// Installs the boards' Rust targets and QEMU, where they are missing. If apt may not install QEMU, it is unpacked.
pub fn install_qemu() -> Result<()> {
    let (probe, packages, _) = QEMU;
    let can_install =
        || is_root() && succeeds(&format!("apt-get update && {APT_INSTALL} --simulate {packages}"));
    if !succeeds(probe) && has_apt() && !can_install() {
        qemu::unpack(packages, &EMULATORS)?;
        output_of(command("sh").args(["-c", probe])).context("the unpacked QEMU does not start")?;
    }
    install(&[QEMU])
}

fn has_apt() -> bool {
    succeeds("command -v apt-get")
}

fn is_root() -> bool {
    succeeds(r#"test "$(id -u)" = 0"#)
}

/// Installs what the tests need to build the runtime for Arm cores that they do not run.
pub fn install_other_arm_targets() -> Result<()> {
    install_targets(&["armv7-unknown-linux-gnueabihf", "thumbv8m.main-none-eabihf"])?;
    if succeeds(r#"test -d "$(rustc --print sysroot)/lib/rustlib/src""#) {
        Ok(())
    } else {
        rustup("component", "rust-src")
    }
}

fn install_targets(targets: &[&str]) -> Result<()> {
    let is_missing =
        |target: &&str| !succeeds(&format!(r#"test -d "$(rustc --print target-libdir --target {target})""#));
    let missing: Vec<_> = targets.iter().copied().filter(is_missing).collect();
    if missing.is_empty() { Ok(()) } else { rustup("target", &missing.join(" ")) }
}

/// Installs Rust's targets or components.
pub fn rustup(kind: &str, names: &str) -> Result<()> {
    eprintln!("Installing {names}.");
    let line = format!("rustup {kind} add {names}");
    shell::run(&mut shell::command(&line)).with_context(|| format!("run `{line}`, then try again"))
}

/// Whether a shell command succeeds. Nothing is shown.
pub fn succeeds(script: &str) -> bool {
    output_of(command("sh").args(["-c", script])).is_ok()
}

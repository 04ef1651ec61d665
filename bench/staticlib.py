"""Builds `no_std` Rust as a static library that `mcu.link` can take."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TARGETS = {"m0": "thumbv6m-none-eabi", "m4f": "thumbv7em-none-eabihf", "rv32": "riscv32imc-unknown-none-elf"}
BLOB = '.section .rodata\n.balign 4\n.global blob, blob_length\nblob_length: .word %d\nblob: .incbin "%s"\n'
CRATE = ROOT / "target" / "bench-staticlib"
MANIFEST = f"""[package]
name = "measured"
edition = "2024"

[lib]
crate-type = ["staticlib"]
path = "lib.rs"

[dependencies]
libm = "0.2"
spinney-runtime = {{ path = '{ROOT / "runtime"}' }}

[profile.release]
codegen-units = 1
lto = true
panic = "abort"

[workspace]
"""
PRELUDE = "#![no_std]\n#[panic_handler]\nfn halt(_: &core::panic::PanicInfo) -> ! { loop {} }\n"


def build(source: str, cpu: str, level: str = "s") -> Path:
    """The library for a crate root that defines `predict`. The next call overwrites it."""
    CRATE.mkdir(parents=True, exist_ok=True)
    (CRATE / "Cargo.toml").write_text(MANIFEST)
    (CRATE / "lib.rs").write_text(PRELUDE + source)
    opt_level = level if level.isdigit() else f'"{level}"'
    command = ["cargo", "build", "--quiet", "--release", "--target", TARGETS[cpu], "--target-dir", "target"]
    subprocess.run([*command, "--config", f"profile.release.opt-level={opt_level}"], cwd=CRATE, check=True)
    return CRATE / "target" / TARGETS[cpu] / "release" / "libmeasured.a"


def embedded(blob: Path) -> Path:
    """Assembly that gives firmware the file as `blob` and `blob_length`."""
    assembly = blob.with_suffix(".s")
    assembly.write_text(BLOB % (blob.stat().st_size, blob))
    return assembly

//! Gives the linker its scripts, and this architecture's `memory.x`.

use std::{env, fs};

fn main() {
    let folder = match env::var("CARGO_CFG_TARGET_ARCH").as_deref() {
        Ok("arm") => "arm",
        Ok("riscv32") => "riscv",
        _ => return println!("cargo::error=name a core, as in `cargo run --target thumbv6m-none-eabi`"),
    };
    // A copy, since cargo would remember this folder's path after it has moved.
    let out = env::var("OUT_DIR").expect("cargo sets it");
    fs::copy(format!("memory/{folder}/memory.x"), format!("{out}/memory.x")).expect("memory.x can be copied");
    println!("cargo::rustc-link-search={out}");
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rustc-link-arg=-Tdefmt.x");
    println!("cargo::rerun-if-changed=memory");
}

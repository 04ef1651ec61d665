//! Gives the linker its scripts, and the folder that has this architecture's `memory.x`.

use std::env;

fn main() {
    let folder = match env::var("CARGO_CFG_TARGET_ARCH").as_deref() {
        Ok("arm") => "arm",
        Ok("riscv32") => "riscv",
        _ => return println!("cargo::error=name a core, as in `cargo run --target thumbv6m-none-eabi`"),
    };
    println!("cargo::rustc-link-search={}/memory/{folder}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rustc-link-arg=-Tdefmt.x");
    println!("cargo::rerun-if-changed=memory");
}

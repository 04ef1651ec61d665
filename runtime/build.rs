//! Tells the M-profile cores from other Arm cores, and finds their DSP extension, which no stable `cfg` does.

use std::env;

/// The Armv8-M cores whose `target-cpu` has the extension.
const DSP_CORES: [&str; 5] = ["cortex-m33", "cortex-m35p", "cortex-m52", "cortex-m55", "cortex-m85"];

fn main() {
    let target = env::var("TARGET").unwrap_or_default();
    let is_any = |cores: &[&str]| cores.iter().any(|core| target.starts_with(core));
    let thumb2 = is_any(&["thumbv7m-", "thumbv7em-", "thumbv8m.main-"]);
    let by_flags = is_any(&["thumbv8m.main-"]) && flags_ask_for_dsp();
    let dsp = is_any(&["thumbv7em-"]) || by_flags;
    for (option, holds) in
        [("thumb2", thumb2), ("dsp", dsp), ("cortex_m", thumb2 || is_any(&["thumbv6m-", "thumbv8m.base-"]))]
    {
        println!("cargo::rustc-check-cfg=cfg({option})");
        if holds {
            println!("cargo::rustc-cfg={option}");
        }
    }
    println!("cargo::rustc-env=SPINNEY_ASSEMBLY={}", if dsp { "dsp" } else { "thumb" });
    // The assembler knows only the target, and not the flags.
    println!("cargo::rustc-env=SPINNEY_DIRECTIVE={}", if by_flags { ".cpu cortex-m33" } else { "" });
    println!("cargo::rerun-if-changed=build.rs");
}

/// On Armv8-M the extension is optional, so the target alone does not promise it.
fn flags_ask_for_dsp() -> bool {
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let words = || flags.split(['\x1f', '=', ',']);
    let stated = words().rfind(|word| ["+dsp", "-dsp"].contains(word));
    stated.map_or(words().any(|word| DSP_CORES.contains(&word)), |word| word == "+dsp")
}

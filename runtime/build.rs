//! Tells the M-profile cores from other Arm cores, which no stable `cfg` does.

fn main() {
    let target = std::env::var("TARGET").unwrap_or_default();
    let is_any = |cores: &[&str]| cores.iter().any(|core| target.starts_with(core));
    let thumb2 = is_any(&["thumbv7m-", "thumbv7em-", "thumbv8m.main-"]);
    for (option, holds) in [
        ("thumb2", thumb2),
        ("dsp", is_any(&["thumbv7em-"])),
        ("cortex_m", thumb2 || is_any(&["thumbv6m-", "thumbv8m.base-"])),
    ] {
        println!("cargo::rustc-check-cfg=cfg({option})");
        if holds {
            println!("cargo::rustc-cfg={option}");
        }
    }
    println!("cargo::rerun-if-changed=build.rs");
}

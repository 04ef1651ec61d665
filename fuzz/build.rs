//! Compiles the C library and its probe. `CC` and `CFLAGS` add coverage and sanitizers.

fn main() {
    let sources = ["../trainer/c/src/spinney.c", "../tests/tests/library/probe.c"];
    cc::Build::new().files(sources).include("../trainer/c/src").compile("probe");
    println!("cargo::rerun-if-changed=../trainer/c/src");
    println!("cargo::rerun-if-changed={}", sources[1]);
}

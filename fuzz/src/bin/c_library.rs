//! The C library takes the blobs that the Rust runtime takes, refuses the rest with its error, and gives its answers.
//! To instrument the C too, build with `CC=clang CFLAGS=-fsanitize=fuzzer-no-link,address` and the default sanitizer.
#![no_main]

#[path = "../../../tests/tests/library/probe.rs"]
mod rust;

unsafe extern "C" {
    fn probe(bytes: *const u8, length: usize, outcome: &mut [u32; 3]);
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (blob, mut outcome) = (spinney_fuzz::reframed(bytes), [0; 3]);
    // SAFETY: the bytes are there, and the fuzzer has one thread for the probe's statics.
    unsafe { probe(blob.as_ptr(), blob.len(), &mut outcome) };
    assert_eq!(outcome, rust::probe(&blob));
});

//! Any log, WAV, CBOR, `.npy` or workbook is refused, or gives whole recordings at its own rate and at another.
#![no_main]

use spinney_trainer::data::table::{Files, Format, Sampling};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let format = Format { skip_bad_lines: bytes.len().is_multiple_of(2), ..Format::default() };
    let read = |rate| {
        Files::from_bytes("log", bytes, &format)?.recordings(&Sampling { rate, ..Sampling::default() })
    };
    let Ok(table) = read(None) else { return };
    spinney_fuzz::assert_whole(&table);
    read(table.rate().map(|rate| rate * 0.7)).iter().for_each(spinney_fuzz::assert_whole);
});

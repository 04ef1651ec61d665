//! Any file of intervals, or index of an export, is refused, or labels a recording.
#![no_main]

use std::fs;

use spinney_trainer::data::table::{Files, Format, Sampling};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let is_an_index = bytes.starts_with(b"{");
    let [run, labels] =
        ["run.csv", if is_an_index { "info.labels" } else { "run.txt" }].map(|name| folder.path().join(name));
    let rows: String = (0..50).map(|row| format!("{},{}\n", row * 100, row % 7)).collect();
    fs::write(&run, format!("time_ms,x\n{rows}")).unwrap();
    fs::write(&labels, bytes).unwrap();
    let sampling =
        Sampling { intervals: Vec::from_iter((!is_an_index).then_some(labels)), ..Sampling::default() };
    if let Ok(table) = Files::read(&[run], &Format::default()).and_then(|files| files.recordings(&sampling)) {
        spinney_fuzz::assert_whole(&table);
    }
});

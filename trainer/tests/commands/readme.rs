//! The README's tour of the commands. The tests of installation run its other blocks.

use std::fs;
use std::path::Path;

use crate::{Folder, assert_mentions};

#[test]
fn the_tour_runs_as_it_stands() {
    let read = |file: &str| fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).unwrap();
    let folder = Folder::with_readings();
    let readings = String::from_utf8(folder.read("data.csv")).unwrap();
    folder.write("readings.csv", &readings);
    folder.write("test.csv", &readings);
    folder.write("xgboost.json", &read("../tests/fixtures/import/xgboost_values.json"));
    let sample = |at: i32| {
        let (state, swing) = if at / 1024 % 2 == 0 { ("idle", 1) } else { ("busy", 5) };
        format!("{},{state}\n", (at * 37 % 101 - 50) * swing)
    };
    folder.write("samples.csv", &("x,state\n".to_owned() + &(0..8192).map(sample).collect::<String>()));

    let readme = read("../README.md");
    let tour = readme.split("```").find(|block| block.starts_with("sh\ntrainer train readings.csv")).unwrap();
    let commands = tour.lines().skip(1).map(|line| line.split_once('#').unwrap().0.trim());
    let printed: String = commands.map(|line| folder.run(line.strip_prefix("trainer ").unwrap())).collect();
    assert_mentions(
        &printed,
        &["<- chosen", "precision", "prediction", "shrunk.json", "Window: 128 samples"],
    );
    assert!(folder.read("report.html").starts_with(b"<!DOCTYPE html>"));
    assert_mentions(&String::from_utf8(folder.read("model.rs")).unwrap(), &["Busy", "Idle"]);
}

//! The report in headless Chromium, which is the program in `CHROMIUM`, or else the one that `cargo xtask` installs.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use spinney_trainer::Dataset;
use spinney_trainer::data::Target;
use spinney_trainer::learn::Run;
use spinney_trainer::learn::trees::Forest;
use spinney_trainer::report::Report;
use spinney_trainer::train::{Options, train};

const BROWSER: &str = if cfg!(target_os = "macos") {
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
} else {
    "chromium"
};

const HOSTILE: &str = "</svg></pre></title><script>x()</script><img src=x onerror=\"x()\">&amp;";

/// A report in which every name that a user can choose is hostile.
fn page(target: Target) -> String {
    let mut data = Dataset::from_columns(vec![(0..60).map(|row| row as f32).collect()], target);
    data.features[0].name = format!("feature{HOSTILE}");
    data.target_name = HOSTILE.to_owned();
    let mut model = train(&data, &Forest::default(), &Options::default(), Run::quiet(0)).unwrap();
    let findings = &mut model.training.findings;
    findings.record(HOSTILE, HOSTILE);
    findings.notes.push(HOSTILE.into());
    (findings.curves[0].name, findings.curves[0].x) = (HOSTILE.to_owned(), format!("axis{HOSTILE}"));
    let data_notes = &[HOSTILE.into()];
    Report {
        is_held_out: false,
        model: &model,
        model_path: Path::new(HOSTILE),
        export_from: HOSTILE,
        scored: &spinney_trainer::data::Scored::of(&model, data).unwrap(),
        data_name: HOSTILE,
        data_notes,
    }
    .html()
    .unwrap()
}

/// What `probe.html` finds at each of its widths.
fn render(page: &str) -> [Value; 2] {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("report.html"), page).unwrap();
    fs::write(folder.path().join("probe.html"), include_str!("probe.html")).unwrap();
    let mut chromium = Command::new(std::env::var_os("CHROMIUM").unwrap_or(BROWSER.into()));
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    chromium.args(["--disable-background-networking", "--disable-component-update"]);
    chromium.args(["--allow-file-access-from-files", "--dump-dom"]);
    chromium.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
    if folder.path().metadata().unwrap().uid() == 0 {
        // Chromium does not start as root otherwise.
        chromium.arg("--no-sandbox");
    }
    let output = chromium.arg(folder.path().join("probe.html")).output();
    let output = output.expect("install the package chromium, or set CHROMIUM to the browser's path");
    let dom = String::from_utf8_lossy(&output.stdout);
    let found = dom.split_once("<pre id=\"found\">").and_then(|(_, rest)| rest.split_once("</pre>"));
    let (found, _) = found.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    serde_json::from_str(found).unwrap()
}

fn check(target: Target, own_sections: &[&str], charts: usize, own_names: &[&str]) {
    let sections =
        [&["scores"], own_sections, &["importance", "choices", "costs", "flash", "bytes", "firmware"]]
            .concat();
    let expected = json!({
        "sections": sections, "charts": charts, "drawn": charts,
        "foreign": 0, "fetched": 0, "overflows": false, "styled": true,
    });
    for mut found in render(&page(target)) {
        let texts = found.as_object_mut().unwrap().remove("texts").unwrap();
        assert_eq!(found, expected);
        for name in ["feature", "axis"].iter().chain(own_names) {
            assert!(
                texts.as_array().unwrap().contains(&json!(format!("{name}{HOSTILE}"))),
                "{name} in {texts}"
            );
        }
    }
}

#[test]
fn a_report_on_two_classes_is_drawn_whole_and_names_stay_text() {
    let labels = vec![format!("a{HOSTILE}"), format!("b{HOSTILE}")];
    let indices = (0..60).map(|row| u16::from(row > 40 || row % 9 == 0)).collect();
    check(Target::Classes { labels, indices }, &["classes", "confusion", "threshold"], 3, &["a", "b"]);
}

#[test]
fn a_report_on_values_is_drawn_whole_and_names_stay_text() {
    check(Target::Values((0..60).map(|row| f64::from(row * row % 47)).collect()), &["predicted"], 4, &[]);
}

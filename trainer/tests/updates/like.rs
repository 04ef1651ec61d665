//! `train --like` makes a model that the deployed firmware accepts, or says why there is none.

use std::fs;

use spinney_runtime::format::Header;
use spinney_trainer::export::blob::Aligned;

use crate::{Folder, checkout};

/// What firmware can see of a blob: its header, its version, its size and its stream's storage.
fn seen(blob: &[u8]) -> (Header, u8, usize, usize) {
    let blob = Aligned::from(blob);
    let model = spinney_runtime::Model::from_bytes(&blob).unwrap();
    (*model.header(), blob[3], blob.len(), model.plan().map_or(0, |plan| plan.storage()))
}

impl Folder {
    fn blob(&self, model: &str) -> Vec<u8> {
        self.trainer(&format!("export out.bin --from {model}"));
        fs::read(self.path("out.bin")).unwrap()
    }

    /// Trains `new.json` like `old.json`, whose blob the devices have, and gives what that prints.
    fn retrain(&self, data: &str, deployed: &[u8]) -> String {
        let printed = self.trainer(&format!("train {data} --like old.json -o new.json"));
        let ((old, version, bytes, storage), new) = (seen(deployed), seen(&self.blob("new.json")));
        assert_eq!(
            (new.0.fingerprint, new.0.layout, new.0.classes()),
            (old.fingerprint, old.layout, old.classes())
        );
        let flash = self.model("old.json").budget.blob.unwrap_or(bytes);
        assert!(new.1 <= version && new.2 <= flash && new.3 <= storage, "{new:?} after {:?}", seen(deployed));
        printed
    }
}

/// Rows whose class depends on a level and a colour. `shift` moves the boundary, and -999 is a missing level.
fn rows(count: usize, shift: usize, colours: &[&str]) -> String {
    let row = |index: usize| {
        let (level, colour) = (index * 37 % 100, colours[index % colours.len()]);
        let state = if colour == "blue" {
            "off"
        } else if level < 40 + shift {
            "low"
        } else {
            "high"
        };
        format!(
            "{},{colour},{},{state}\n",
            if index % 29 == 7 { "-999".into() } else { level.to_string() },
            index * 7 % 11
        )
    };
    format!("level,colour,noise,state\n{}", (0..count).map(row).collect::<String>())
}

/// Recordings of two channels, whose tone depends on the class.
fn recordings(gain: f64, states: &[&str]) -> String {
    let sample = |index: usize| {
        let (run, time) = (index / 160, index as f64);
        let x = gain * (time * [0.3, 1.1, 2.2][run % states.len()]).sin() * (1.0 + (run % 5) as f64 / 9.0);
        format!("{run},{x:.3},{:.3},{}\n", (time * 0.77).cos(), states[run % states.len()])
    };
    format!("run,x,y,state\n{}", (0..160 * 12).map(sample).collect::<String>())
}

#[test]
fn rows_keep_their_order_codes_labels_sentinels_and_kind() {
    let folder = Folder::new();
    folder.write("old.csv", rows(200, 0, &["blue", "green", "red"]));
    // Other columns in another order, with a category and a class fewer.
    let reordered = |line: &str| line.split(',').rev().chain(["1"]).collect::<Vec<_>>().join(",") + "\n";
    folder.write("new.csv", rows(200, 25, &["red", "green"]).lines().map(reordered).collect::<String>());
    for flags in [
        "--model forest --trees 3 --format 1",
        "--blob 600 --missing -999",
        "--model network --blob 600",
        "--model logistic",
        "--model gbdt --blob 600 --cycles 9000",
        "--blob 900 --unknown --false-alarms 0.02",
    ] {
        folder.trainer(&format!("train old.csv --target state -o old.json --no-score {flags}"));
        let printed = folder.retrain("new.csv", &folder.blob("old.json"));
        let (old, new) = (folder.model("old.json"), folder.model("new.json"));
        assert_eq!((&new.features, &new.missing), (&old.features, &old.missing), "{flags}");
        assert_eq!(
            new.training.findings.facts.get("false_alarms"),
            old.training.findings.facts.get("false_alarms")
        );
        assert!(printed.contains("no `off`") && printed.contains("for the deployed one"), "{printed}");
    }
}

#[test]
fn windows_keep_their_stated_scales_events_and_storage() {
    let folder = Folder::new();
    folder.write("old.csv", recordings(1.0, &["idle", "run", "shake"]));
    folder.write("new.csv", recordings(0.2, &["idle", "shake", "run"]));
    // Firmware never sees a picked scale, so that one follows the signal to a fifth of its size.
    for (flags, gain) in [
        ("--target state --blob 600 --format 1 --vote 3", 1.0),
        ("--target state --blob 1K --background idle --scale x=1000,y=4096", 1.0),
        ("--anomaly --drop state --blob 2K", 4.0),
    ] {
        folder.trainer(&format!(
            "train old.csv --window 32 --recording run --rate 50 -o old.json --no-score {flags}"
        ));
        folder.retrain("new.csv", &folder.blob("old.json"));
        let [mut old, new] = ["old.json", "new.json"].map(|name| folder.model(name).window.unwrap());
        old.channels[0].scale *= gain;
        assert_eq!((new.channels, new.rate), (old.channels, old.rate), "{flags}");
    }
    assert!(folder.refusal("train new.csv --like old.json --rate 200").contains("200"));
}

#[test]
fn models_of_the_first_release_get_updates_in_its_format() {
    let folder = Folder::new();
    for name in RELEASED {
        let file = |extension| checkout(&format!("tests/fixtures/v1/{name}.{extension}"));
        fs::copy(file("json"), folder.path("old.json")).unwrap();
        let old = folder.model("old.json");
        let columns: Vec<_> = match &old.window {
            Some(window) => window.channels.iter().map(|channel| channel.name.clone()).collect(),
            None => old.features.iter().map(|feature| feature.name.clone()).collect(),
        };
        let row = |index: usize| {
            let (labels, phase) = (old.output.labels(), index / if old.window.is_some() { 200 } else { 1 });
            let cell =
                |column: usize| match old.features.get(column).map_or(&[][..], |feature| &feature.categories)
                {
                    [] => format!("{},", (index * 13 + column) % 7 * (1 + phase % labels.len().max(2))),
                    categories => format!("{},", categories[index % categories.len()]),
                };
            let answer =
                labels.get(phase % labels.len().max(1)).cloned().unwrap_or(format!("{}.5", phase % 2));
            format!("{}{answer}\n", (0..columns.len()).map(cell).collect::<String>())
        };
        let body: String = (0..if old.window.is_some() { 2400 } else { 120 }).map(row).collect();
        folder.write("new.csv", format!("{},{}\n{body}", columns.join(","), old.target));
        folder.retrain("new.csv", &fs::read(file("bin")).unwrap());
    }
}

const RELEASED: [&str; 7] = [
    "forest_votes",
    "budget",
    "gbdt_values",
    "logistic_sigmoid",
    "import_xgboost",
    "window_budget",
    "window_values",
];

#[test]
fn what_cannot_fit_is_named_and_nothing_is_saved() {
    let folder = Folder::new();
    folder.write("old.csv", rows(100, 0, &["red", "green"]));
    folder.trainer("train old.csv --target state --model tree -o old.json");
    folder.write("class.csv", rows(100, 0, &["red", "green"]) + "5,red,1,broken\n");
    folder.write("column.csv", rows(100, 0, &["red", "green"]).replace("level", "depth"));
    for (arguments, cause) in [
        ("class.csv", "`broken`"),
        ("column.csv", "`level`"),
        ("old.csv --missing -999", "sentinel"),
        ("old.csv --window 8", "--window"),
        ("old.csv --unknown", "--unknown"),
        ("old.csv --model logistic", "kind"),
        ("old.csv -o old.json", "reads it"),
    ] {
        let printed = folder.refusal(&format!("train {arguments} --like old.json"));
        assert!(printed.contains(cause) && !folder.path("model.json").exists(), "{printed}");
    }
}

//! What the search chooses: the cheapest model that is not clearly worse than the best, and the window for it.

use std::f64::consts::PI;

use crate::cases::table;
use crate::recorder::{HEALTHY, Recorder, channel};
use crate::{Folder, assert_mentions};

impl Folder {
    fn window_length(&self) -> u16 {
        self.model("model.json").window.unwrap().length
    }

    pub fn accuracy_on(&self, data: &str) -> f64 {
        self.json(&format!("evaluate model.json {data} --json"))["accuracy"].as_f64().unwrap()
    }
}

#[test]
fn the_readmes_fans_get_a_small_model_that_hears_the_whine() {
    let folder = Folder::with("");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/record_fan.py");
    assert!(
        std::process::Command::new("python3").arg(script).current_dir(&folder.0).status().unwrap().success()
    );
    folder.run("train recordings/ --window auto --flash 12K");
    let facts = folder.json("inspect --json");
    let (flash, accuracy) = (&facts["costs"]["layouts"][0]["header"]["flash"], &folder.score()["accuracy"]);
    assert!(
        flash.as_u64().unwrap() <= 6 << 10 && accuracy.as_f64().unwrap() >= 0.98,
        "{accuracy} in {flash} bytes"
    );
}

#[test]
fn no_length_drops_most_of_a_class() {
    let (folder, mut recorder) = (Folder::with(""), Recorder::new(0));
    for take in 0..12 {
        for (label, count, pace) in
            [("walk", 1500, 0.02), ("run", 1500, 0.022), ("sit", if take < 3 { 600 } else { 150 }, 0.005)]
        {
            let size = if label == "sit" { 60.0 } else { recorder.between(20.0, 60.0) };
            folder
                .write(&format!("logs/{label}/{take}.csv"), &channel("x", recorder.tone(count, pace, size)));
        }
    }
    let notes = folder.notes_of("train logs --window auto --flash 6K --no-score");
    // Walking and running differ so little that the longest window in question wins.
    assert_eq!(folder.window_length(), 128, "{notes}");
    assert!(!notes.contains("Skipped") && !notes.contains("256: "), "{notes}");
}

/// One log of double knocks and shakes, with rests between them.
fn knocks(seed: u64) -> String {
    let (mut recorder, mut rows) = (Recorder::new(seed), Vec::new());
    for label in ["double", "shake"].repeat(12) {
        let (rest, size) = (recorder.between(150.0, 300.0) as usize, recorder.between(1600.0, 2400.0));
        let knock = |time: f64, at: f64| (-((time - at) / 0.05).powi(2)).exp();
        let gesture = (0..64).map(|sample| f64::from(sample) / 63.0).map(|time| match label {
            "double" => (knock(time, 0.15) + knock(time, 0.85), 0.0, label),
            _ => (0.0, (PI * time).sin() * (10.0 * PI * time).sin(), label),
        });
        for (x, y, label) in vec![(0.0, 0.0, "idle"); rest].into_iter().chain(gesture) {
            rows.push(format!(
                "{:.0},{:.0},{label}",
                size * x + recorder.noise(20.0),
                size * y + recorder.noise(20.0)
            ));
        }
    }
    table("ax,ay,label", rows.into_iter().chain(vec!["0,0,idle".into(); 200]))
}

#[test]
fn a_double_knock_is_one_event() {
    let folder = Folder::with(&knocks(0));
    folder.write("later.csv", &knocks(1));
    assert_mentions(
        &folder.run("train data.csv --target label --window auto --background idle"),
        &["Events: "],
    );
    let events = &folder.json("evaluate model.json later.csv --json")["events"];
    assert_eq!(events["f1"], 1.0, "{events} with a window of {}", folder.window_length());
}

#[test]
fn recordings_that_a_logger_cut_to_one_length_get_a_shorter_window() {
    let (folder, mut recorder) = (Folder::with(""), Recorder::new(0));
    for take in 0..30 {
        for (label, pace) in [("rough", 0.2), ("smooth", 0.05)] {
            folder.write(&format!("logs/{label}/{take}.csv"), &channel("x", recorder.tone(256, pace, 500.0)));
        }
    }
    folder.run("train logs --window auto");
    assert!(folder.window_length() <= 32 && folder.score()["accuracy"] == 1.0, "{}", folder.window_length());
}

#[test]
fn clips_keep_their_length_where_it_takes_all_of_it() {
    let (folder, mut recorder) = (Folder::with(""), Recorder::new(0));
    for take in 0..30 {
        // Neither end says anything without the other.
        for (label, last) in [("same", 1.0), ("opposite", -1.0)] {
            let first = if take % 2 == 0 { 900.0 } else { -900.0 };
            let level = |time| {
                first
                    * if time < 6 {
                        1.0
                    } else if time >= 34 {
                        last
                    } else {
                        0.0
                    }
                    + recorder.noise(40.0)
            };
            folder.write(&format!("clips/{label}/{take}.csv"), &channel("x", (0..40).map(level)));
        }
    }
    folder.run("train clips --window auto");
    assert_eq!((folder.window_length(), &folder.score()["accuracy"]), (40, &1.0.into()));
}

#[test]
fn a_network_reads_a_number_that_spans_six_decades() {
    let readings = |seed| {
        let mut recorder = Recorder::new(seed);
        let row = |_| {
            let ohms = 10_f64.powf(recorder.between(2.0, 8.0));
            format!("{ohms:.1},{}", ["a", "b", "c"][usize::from(ohms > 1e3) + usize::from(ohms > 1e4)])
        };
        table("ohms,y", (0..400).map(row))
    };
    let folder = Folder::with(&readings(0));
    folder.write("later.csv", &readings(1));
    folder.run("train data.csv --target y --model network --hidden 16 --no-score");
    assert!(folder.accuracy_on("later.csv") >= 0.98, "{}", folder.accuracy_on("later.csv"));
}

#[test]
fn a_detector_keeps_every_statistic_that_was_named() {
    let (folder, mut recorder) = (Folder::with(""), Recorder::new(0));
    (0..6).for_each(|take| {
        folder.write(&format!("healthy/{take}.csv"), &table("x,z", recorder.fan(2000, HEALTHY)))
    });
    folder.run("train healthy --anomaly --window 128 --statistics mean,deviation,minimum,maximum --no-score");
    let names: Vec<_> = folder.model("model.json").features.into_iter().map(|feature| feature.name).collect();
    assert_eq!(
        names.join(" "),
        "x.mean x.deviation x.minimum x.maximum z.mean z.deviation z.minimum z.maximum"
    );
}

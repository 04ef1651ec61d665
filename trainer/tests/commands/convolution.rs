//! A convolution does all that other window models do.

use std::f64::consts::TAU;

use crate::cases::table;
use crate::recorder::Recorder;
use crate::{Folder, assert_mentions};

const LENGTH: usize = 48;
const TRAIN: &str =
    "train data.csv --target state --window 48 --recording clip --model convolution --hidden 8 --epochs 12";

/// Clips of any strength, or one recording of them. Left is right backwards, so only the order of events tells them apart.
fn gestures(seed: u64, are_apart: bool) -> String {
    let (mut recorder, mut rows) = (Recorder::new(seed), Vec::new());
    for clip in 0..80 {
        let (label, sign) = [("idle", 0.0), ("left", -1.0), ("idle", 0.0), ("right", 1.0)][clip % 4];
        let size = sign * recorder.between(300.0, 1500.0);
        for turn in (0..LENGTH).map(|time| TAU * time as f64 / LENGTH as f64) {
            let [x, y] = [size * turn.sin(), size.abs() * (2.0 * turn).sin()]
                .map(|value| value + recorder.noise(10.0));
            rows.push(format!("{},{x:.0},{y:.0},{label}", if are_apart { clip } else { 0 }));
        }
    }
    table("clip,x,y,state", rows)
}

fn with_gestures() -> Folder {
    let folder = Folder::with(&gestures(0, true));
    folder.write("clips.csv", &gestures(1, true));
    folder.write("stream.csv", &gestures(2, false));
    folder
}

#[test]
fn it_tells_directions_apart_and_is_reported_exported_updated_and_shrunk() {
    let folder = with_gestures();
    assert_mentions(
        &folder.run(&format!("{TRAIN} --vote 3 --report held_out.html")),
        &["Model: convolution", "in frames of"],
    );
    assert_eq!(folder.accuracy_on("clips.csv"), 1.0);
    assert_mentions(
        &String::from_utf8(folder.read("held_out.html")).unwrap(),
        &["with convolution", "before the vote"],
    );
    for command in ["report model.json clips.csv", "export model.h", "export model.rs", "export model.bin"] {
        folder.run(command);
    }
    let old = folder.model("model.json");
    folder.run("train clips.csv --like model.json -o new.json");
    let new = folder.model("new.json");
    assert_eq!((new.fingerprint(), new.layout), (old.fingerprint(), old.layout));

    let fewer = folder.read("model.bin").len() - 60;
    folder.run(&format!("shrink model.json clips.csv --blob {fewer} -o small.json"));
    folder.run("export small.bin --from small.json");
    assert!(folder.read("small.bin").len() <= fewer);
    assert_eq!(folder.json("evaluate small.json data.csv --json")["accuracy"], 1.0);
}

#[test]
fn it_gives_one_event_for_each_gesture() {
    let folder = with_gestures();
    folder.run(&format!("{TRAIN} --background idle --no-score"));
    let events = &folder.json("evaluate model.json stream.csv --json")["events"];
    assert!(
        events["hits"].as_u64().unwrap() >= 39 && events["false_events"].as_u64().unwrap() <= 1,
        "{events}"
    );
}

#[test]
fn it_knows_a_dead_channel_for_unknown_and_so_does_its_successor() {
    let folder = with_gestures();
    let dead =
        (0..10 * LENGTH).map(|time| format!("{:.0},3000", 900.0 * (TAU * time as f64 / LENGTH as f64).sin()));
    folder.write("dead.csv", &table("x,y", dead));
    folder.run(&format!("{TRAIN} --unknown --no-score"));
    assert!(folder.accuracy_on("clips.csv") >= 0.95);
    folder.run("train clips.csv --like model.json -o new.json");
    assert_eq!(folder.model("new.json").features, folder.model("model.json").features);
    for model in ["model.json", "new.json"] {
        let answers = folder.run(&format!("predict {model} dead.csv"));
        assert_eq!(
            answers.lines().skip(1).filter(|line| line.starts_with("unknown,")).count(),
            19,
            "{answers}"
        );
    }
}

#[test]
fn it_reads_a_value_from_a_shape() {
    let pulses = |seed| {
        let (mut recorder, mut rows) = (Recorder::new(seed), Vec::new());
        for clip in 0..150 {
            let (at, size) = (recorder.between(10.0, 54.0), recorder.between(300.0, 1500.0));
            let pulse = |time: f64| size * (-((time - at) / 5.0).powi(2)).exp() + recorder.noise(10.0);
            rows.extend((0..64).map(f64::from).map(pulse).map(|x| format!("{clip},{x:.0},{at:.2}")));
        }
        table("clip,x,at", rows)
    };
    let folder = Folder::with(&pulses(0));
    folder.write("later.csv", &pulses(1));
    folder.run("train data.csv --target at --window 64 --recording clip --model convolution --hidden 8 --epochs 12 --no-score");
    let r2 = &folder.json("evaluate model.json later.csv --json")["r2"];
    assert!(r2.as_f64().unwrap() > 0.95, "{r2}");
}

#[test]
fn what_it_cannot_read_is_named() {
    let folder = with_gestures();
    folder.assert_fails(
        "train data.csv --target state --model convolution",
        2,
        &["not the rows of a table", "--window"],
    );
    let train = "train data.csv --target state --model convolution --window";
    folder.assert_fails(&format!("{train} 7"), 2, &["8 samples or more"]);
    folder.assert_fails(&format!("{train} 48 --statistics mean"), 2, &["--statistics"]);
    folder.assert_fails(&format!("{train} 48 --format 2"), 2, &["--format must be 3"]);
    folder.assert_fails(&format!("{train} 48 --hidden 8,8"), 2, &["--hidden takes one number"]);
    folder.assert_fails(&format!("{train} 48 --hidden 100"), 2, &["--hidden", "up to 64"]);
    folder.assert_fails(&format!("{train} 48 --flash 500"), 2, &["too small for convolution", "--flash"]);
}

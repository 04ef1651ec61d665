//! A baseline keeps the asked share of false alarms on a new machine, and still sees its faults.

use crate::cases::table;
use crate::recorder::{Fan, HEALTHY, Recorder, without_z};
use crate::{Folder, assert_mentions};

const NO_HOLES: usize = usize::MAX;
const BY_IT: &str = "--baseline model.baseline";

/// A detector of a room at 25 degrees.
fn room(recorder: &mut Recorder) -> Folder {
    let folder = Folder::with(&recorder.room(2000, 25.0, NO_HOLES));
    folder.write("hot.csv", &recorder.room(300, 36.0, NO_HOLES));
    folder.write("later.csv", &recorder.room(3000, 28.0, NO_HOLES));
    folder.run("train data.csv --anomaly --no-score");
    folder
}

fn assert_suits_the_warmer_room(folder: &Folder, name: &str) {
    let [later, hot] =
        ["later", "hot"].map(|file| folder.share_of("anomaly", &format!("model.json {file}.csv {BY_IT}")));
    assert!(later <= 0.02 && hot >= 0.95, "{name}: {later} and {hot}");
}

#[test]
fn neither_missing_readings_nor_a_glitch_spoil_a_baseline() {
    let mut recorder = Recorder::new(0);
    let folder = room(&mut recorder);
    folder.write("moved.csv", &recorder.room(1000, 28.0, 50));
    assert_mentions(
        &folder.run("baseline model.json moved.csv"),
        &["passed over 20 rows", "It has seen enough"],
    );
    assert_suits_the_warmer_room(&folder, "holes");

    let clean = recorder.room(600, 28.0, NO_HOLES);
    for line in [1, 2, 10, 17, 300, 600] {
        let mut lines: Vec<_> = clean.lines().collect();
        lines[line] = "9999,0";
        folder.write("moved.csv", &lines.join("\n"));
        folder.run("baseline model.json moved.csv");
        assert_suits_the_warmer_room(&folder, &format!("a glitch in line {line}"));
    }
}

#[test]
fn a_baseline_says_how_many_more_rows_it_wants() {
    let mut recorder = Recorder::new(0);
    let folder = room(&mut recorder);
    folder.write("moved.csv", &recorder.room(100, 28.0, NO_HOLES));
    assert_mentions(&folder.run("baseline model.json moved.csv"), &["not seen enough", "200 rows more"]);
    folder.write("moved.csv", &recorder.room(50, 28.0, 1));
    folder.assert_fails("baseline model.json moved.csv", 3, &["every row lacks a reading of `temp`"]);
}

const OTHER: Fan = Fan { hum: 400.0, hertz: 130.0, whine: 0.0, tilt: 3000.0 };
const ON_FANS: &str = "train fans --anomaly --window 128 --no-score";

fn fans(recorder: &mut Recorder) -> Folder {
    let folder = Folder::with("");
    (0..6).for_each(|take| {
        folder.write(&format!("fans/{take}.csv"), &table("x,z", recorder.fan(2000, HEALTHY)))
    });
    folder
}

#[test]
fn a_gap_in_a_baselines_recording_hides_no_dead_sensor() {
    let mut recorder = Recorder::new(0);
    let folder = fans(&mut recorder);
    folder.write("other.csv", &without_z(recorder.fan(22_000, OTHER), 5000..7000));
    folder.write("dead.csv", &without_z(recorder.fan(3000, OTHER), 1..3000));
    folder.run(ON_FANS);
    assert_mentions(&folder.notes_of("baseline model.json other.csv"), &["with a gap"]);
    assert_eq!(folder.share_of("anomaly", &format!("model.json dead.csv {BY_IT}")), 1.0);
}

#[test]
fn on_another_fan_a_baseline_keeps_the_share_that_was_asked_for_and_prints_it() {
    let mut recorder = Recorder::new(0);
    let folder = fans(&mut recorder);
    let samples = recorder.fan(60_000, OTHER);
    folder.write("other.csv", &table("x,z", samples[..20_000].to_vec()));
    folder.write("later.csv", &table("x,z", samples[20_000..].to_vec()));
    folder.write("worn.csv", &table("x,z", recorder.fan(3000, Fan { whine: 600.0, ..OTHER })));
    // Of the 624 later windows, a share under 1% may well be none.
    for (asked, least) in [(0.01, 0.0), (0.1, 0.025)] {
        folder.run(&format!("{ON_FANS} --false-alarms {asked}"));
        let printed = folder.run("baseline model.json other.csv");
        let [learned, later, worn] = ["other", "later", "worn"]
            .map(|file| folder.share_of("anomaly", &format!("model.json {file}.csv {BY_IT}")));
        assert_mentions(&printed, &[&format!("learned from: {learned:.4}"), "Without it, 1.0000"]);
        assert!(
            learned.max(later) <= 2.0 * asked && later >= least && worn == 1.0,
            "{learned} {later} {worn}"
        );
    }
}

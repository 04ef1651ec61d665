//! Labels that are kept apart from the recordings, as intervals.

use crate::recorder::{Recorder, channel, lines, wav};
use crate::{Folder, assert_mentions};

const TRAIN: &str = "train logs --window 32 --model tree --no-score";

/// 200 slow samples, and then 300 fast ones.
fn run(seed: u64) -> Vec<f64> {
    let mut recorder = Recorder::new(seed);
    [recorder.tone(200, 0.02, 500.0), recorder.tone(300, 0.06, 500.0)].concat()
}

/// Two such runs at 10 Hz, whose clock starts at this second, with these intervals beside them.
fn runs(start: usize, intervals: &str) -> Folder {
    let folder = Folder::with("");
    for seed in [1, 2] {
        let line = |row: usize, x| format!("{},{x}", start * 1000 + row * 100);
        folder.write(&format!("logs/run{seed}.csv"), &lines("time_ms,x", run(seed), line));
    }
    folder.write("logs/labels.csv", intervals);
    folder
}

#[test]
fn a_table_counts_samples_unless_its_names_have_a_unit() {
    for (start, header, [first, middle, last]) in [
        (7, "start,end", [0, 200, 500]),
        (7, "start_s,end_s", [0, 20, 50]),
        (7, "Start (ms),End (ms)", [0, 20_000, 50_000]),
        (1000, "start_s,end_s", [1000, 1020, 1050]),
    ] {
        let rows = ["run1.csv", "run2"]
            .map(|run| format!("{run},slow,{first},{middle}\n{run},fast,{middle},{last}\n"));
        let folder = runs(start, &format!("recording,label,{header}\n{}", rows.concat()));
        folder.assert_fails(TRAIN, 2, &["--intervals logs/labels.csv"]);
        for rate in ["", " --rate 5"] {
            let notes = folder.notes_of(&format!("{TRAIN}{rate} --intervals logs/labels.csv"));
            assert_mentions(
                &notes,
                &["`slow` (2 recordings, 0.67 minutes", "`fast` (2 recordings, 1.00 minutes"],
            );
        }
        folder.assert_fails("evaluate model.json logs", 2, &["--intervals logs/labels.csv"]);
        let scores = folder.json("evaluate model.json logs/run2.csv --intervals logs/labels.csv --json");
        assert!(scores["accuracy"].as_f64().unwrap() > 0.9);
    }
}

#[test]
fn the_end_is_left_out_and_other_samples_have_no_label_or_the_background_s() {
    let folder = Folder::with("recording,label,start,end\nrun.txt,slow,0,150\nrun.txt,fast,250,411\n");
    folder.write("logs/run.txt", &channel("x", run(0)));
    let train = format!("{TRAIN} --intervals data.csv");
    assert_mentions(
        &folder.notes_of(&train),
        &["`slow` (1 recording, 150 samples", "`fast` (1 recording, 161 samples"],
    );
    assert_mentions(
        &folder.notes_of(&format!("{train} --background quiet")),
        &["`quiet` (1 recording, 189 samples"],
    );
    folder.write("data.csv", "recording,label,start_s,end_s\nrun.txt,slow,0,15\nrun.txt,fast,25,41\n");
    folder.assert_fails(&train, 3, &["line 2", "--rate"]);
}

#[test]
fn audacity_s_tracks_go_with_the_sounds_of_their_names() {
    let (folder, track) = (
        Folder::with(""),
        "0.000000\t20.000000\tslow\n\\\t100.000000\t200.000000\n20.000000\t50.000000\tvery fast\n3.000000\t3.000000\tclick\n",
    );
    folder.write("logs/one.wav", &wav(10, &run(1)));
    folder.write("Label Track.txt", track);
    assert_mentions(
        &folder.notes_of(&format!("{TRAIN} --intervals Label~Track.txt")),
        &["`very fast` (1 recording, 0.50 minutes", "1 interval with no sample"],
    );
    folder.write("logs/two.wav", &wav(10, &run(2)));
    folder.write("logs/one.txt", track);
    folder.write("logs/two_labels.txt", &track.replace('.', ","));
    folder.assert_fails(TRAIN, 2, &["--intervals logs/,"]);
    for flags in ["logs", "logs/one.txt --intervals logs/two_labels.txt"] {
        assert_mentions(
            &folder.notes_of(&format!("{TRAIN} --intervals {flags}")),
            &["`very fast` (2 recordings, 1.00 minutes"],
        );
    }
    folder.write("logs/one.txt", "0\t20\tslow\n20\t50\tvery fast\n");
    assert_mentions(&folder.notes_of(&format!("{TRAIN} --intervals logs")), &["`very fast` (2 recordings"]);
}

#[test]
fn intervals_that_cannot_be_meant_are_refused() {
    for (rows, code, causes) in [
        ("run1,slow,0,300\nrun1,fast,200,500", 3, ["line 3 overlaps", "line 2"]),
        ("run1,slow,0,200\nrun1,fast,200,5000", 3, ["line 3", "ends at 500"]),
        ("run1,slow,0,2.5\nrun1,fast,2.5,5", 3, ["line 2", "`start_s`"]),
        ("run1,slow,200,0\nrun1,fast,200,500", 3, ["line 2", "no stretch"]),
        (
            "run1,slow,0,200\nrun1,fast,200,the end",
            3,
            ["line 3, column `end`", "`the end` is no plain number"],
        ),
        ("run1,slow,0,200\nrun1,fast,200,\"1,000\"", 3, ["`1,000`", "--decimal"]),
        ("run3,slow,0,200\nrun3,fast,200,500", 2, ["none of the recordings", "`run3`"]),
    ] {
        let folder = runs(0, &format!("recording,label,start,end\n{rows}\n"));
        folder.assert_fails(&format!("{TRAIN} --intervals logs/labels.csv"), code, &causes);
    }
}

//! With `--unknown`, a model of values declines inputs outside what training saw.

use crate::cases::table;
use crate::recorder::Recorder;
use crate::{Folder, assert_mentions};

/// `y` is ten times `a`, which lies within these bounds.
fn line(recorder: &mut Recorder, count: usize, least: f64, most: f64) -> String {
    let row = |_| {
        let a = recorder.between(least, most);
        format!("{a:.3},{:.3},{:.3}", recorder.noise(1.0), 10.0 * a + recorder.noise(0.5))
    };
    table("a,b,y", (0..count).map(row))
}

fn lines() -> Folder {
    let mut recorder = Recorder::new(0);
    let folder = Folder::with(&line(&mut recorder, 600, 0.0, 10.0));
    folder.write("within.csv", &line(&mut recorder, 1000, 0.0, 10.0));
    folder.write("beyond.csv", &line(&mut recorder, 100, 15.0, 25.0));
    folder
}

fn assert_declines_only_what_is_beyond(folder: &Folder, model: &str, name: &str) {
    let [within, beyond] =
        ["within", "beyond"].map(|file| folder.share_of("unknown", &format!("{model} {file}.csv")));
    assert!(within <= 0.03 && beyond == 1.0, "{name}: {within} and {beyond}");
}

#[test]
fn every_kind_of_model_declines_a_row_beyond_its_range() {
    let folder = lines();
    for flags in ["--model network --hidden 8", "--model ridge", "--model tree", "--blob 600"] {
        folder.run(&format!("train data.csv --target y --unknown --no-score {flags}"));
        assert_declines_only_what_is_beyond(&folder, "model.json", flags);
    }
    assert!(
        folder
            .run_on_threads("2", "train data.csv --target y --unknown --format 2")
            .err
            .contains("--format 2 cannot hold")
    );
}

#[test]
fn scores_leave_out_and_count_the_rows_with_no_value() {
    let folder = lines();
    folder.run("train data.csv --target y --unknown --model ridge");
    let declined = 100 + (1000.0 * folder.share_of("unknown", "model.json within.csv")).round() as u64;
    let metrics = folder.json("evaluate model.json within.csv beyond.csv --json");
    assert_eq!(
        (metrics["unknown"].as_u64(), metrics["rows"].as_u64()),
        (Some(declined), Some(1100 - declined)),
        "{metrics}"
    );
    assert!(metrics["rmse"].as_f64().unwrap() < 0.6);
    folder.assert_fails("evaluate model.json beyond.csv", 3, &["unknown for all 100"]);
    folder.run("report model.json within.csv beyond.csv -o report.html");
    assert_mentions(&String::from_utf8(folder.read("report.html")).unwrap(), &["rows that got no value"]);
}

#[test]
fn a_successor_and_a_smaller_copy_decline_the_same() {
    let folder = lines();
    folder.run("train data.csv --target y --unknown --no-score --model tree");
    for command in ["train data.csv --like model.json", "shrink model.json data.csv --blob 600"] {
        folder.run(&format!("{command} -o new.json"));
        assert_declines_only_what_is_beyond(&folder, "new.json", command);
    }
}

#[test]
fn a_window_that_is_stronger_than_any_in_training_gets_no_value() {
    let (folder, mut recorder) = (Folder::with(""), Recorder::new(0));
    let mut runs = |count: usize, least, most| {
        let run = |run| {
            let size = recorder.between(least, most);
            recorder.tone(320, 0.05, size).into_iter().map(move |x| format!("{run},{x},{size:.1}"))
        };
        table("run,x,y", (0..count).flat_map(run))
    };
    folder.write("data.csv", &runs(60, 500.0, 1000.0));
    folder.write("within.csv", &runs(40, 520.0, 980.0));
    folder.write("beyond.csv", &runs(5, 2000.0, 3000.0));
    folder.run("train data.csv --target y --recording run --window 64 --unknown --no-score --model ridge");
    assert_declines_only_what_is_beyond(&folder, "model.json", "windows");
}

//! What `train` says to do next, on data whose faults are known from how it is made.

use crate::cases::{coins, table};
use crate::recorder::{Recorder, channel};
use crate::{Folder, assert_mentions};

/// The lines of a terminal.
const SCREEN: usize = 40;

/// The findings that `train` ends with.
fn findings(folder: &Folder, flags: &str) -> Vec<String> {
    let printed = folder.run(&format!("train {flags}"));
    let (_, last) = printed.split_once("Next: trainer export model.bin\n").unwrap();
    last.lines().map(|line| line.strip_prefix("- ").unwrap().to_owned()).collect()
}

/// Eight wearers, with a reading for each of so many rows of the classes `a` to `d`.
fn wearers(mut reading: impl FnMut(&mut Recorder, usize, usize) -> String) -> Folder {
    let mut recorder = Recorder::new(0);
    let row = |row: usize| {
        format!(
            "w{},{},{}",
            row % 8,
            reading(&mut recorder, row % 8, row / 8 % 4),
            ["a", "b", "c", "d"][row / 8 % 4]
        )
    };
    Folder::with(&table("wearer,x,z,y", (0..1600).map(row)))
}

const BY_WEARER: &str = "data.csv --target y --group wearer --model forest --trees 10 --min-leaf 20";

#[test]
fn a_perfect_model_needs_no_advice() {
    let folder = wearers(|recorder, _, class| {
        format!("{:.2},{:.2}", class as f64 + recorder.noise(0.05), class as f64 + recorder.noise(0.05))
    });
    assert_eq!(findings(&folder, BY_WEARER), [""; 0]);
}

#[test]
fn the_classes_that_are_the_same_are_named() {
    let folder = wearers(|recorder, _, class| {
        [(); 2].map(|()| format!("{:.2}", class.min(2) as f64 + recorder.noise(0.05))).join(",")
    });
    assert_mentions(&findings(&folder, BY_WEARER)[0], &["`c`", "`d`", "100% of the errors"]);
}

#[test]
fn the_wearer_whose_labels_are_wrong_is_named() {
    let folder = wearers(|recorder, wearer, class| {
        let level = if wearer == 5 { (class + 1) % 4 } else { class };
        [(); 2].map(|()| format!("{:.2}", level as f64 + recorder.noise(0.05))).join(",")
    });
    assert_mentions(
        &findings(&folder, BY_WEARER)[0],
        &["The accuracy is 0.00 in `w5`, and 1.00 in the usual group"],
    );
}

#[test]
fn wearers_that_each_have_their_own_ways_are_too_few() {
    let folder = wearers(|recorder, wearer, class| {
        let level = class as f64 + [0.0, 0.7, -0.6, 0.1, 0.9, -0.1, -0.8, 0.5][wearer];
        format!("{:.2},{:.2}", level + recorder.noise(0.05), wearer as f64 + recorder.noise(0.05))
    });
    let found = findings(&folder, "data.csv --target y --group wearer --model forest --trees 10");
    assert!(found.len() <= 3);
    assert_mentions(&found.concat(), &["on the 8 values of `wearer` that it learned from", "more wearers"]);
}

#[test]
fn the_gain_of_a_vote_is_the_one_that_firmware_gets() {
    let (folder, mut recorder) = (Folder::with(""), Recorder::new(0));
    for (place, (label, level)) in [("low", 0.0), ("high", 50.0)].repeat(16).into_iter().enumerate() {
        let name = format!("{}/{label}/{place}.csv", if place < 16 { "logs" } else { "later" });
        folder.write(&name, &channel("x", (0..3200).map(|_| (level + recorder.noise(100.0)).round())));
    }
    let train = "logs --window 16 --hop 16 --statistics mean --model logistic";
    let found =
        findings(&folder, train).into_iter().find(|finding| finding.contains("add --vote 5")).unwrap();
    // One window is right with Φ(1) = 0.841, and so three of five are with 0.969.
    let figures: Vec<f64> =
        found.split([' ', ',']).filter(|word| word.starts_with("0.")).flat_map(str::parse).collect();
    assert!((figures[0] - 0.841).abs() < 0.02 && (figures[1] - 0.969).abs() < 0.02, "{found}");
    folder.run(&format!("train {train} --vote 5 --no-score"));
    assert!((folder.accuracy_on("later") - figures[1]).abs() < 0.02);
}

#[test]
fn a_guess_is_called_that_with_its_likely_cause() {
    let found = findings(&Folder::with(&coins(1)), "data.csv --target y --model tree");
    assert_mentions(&found.concat(), &["no better than guessing", "Check that the labels belong"]);

    let mut recorder = Recorder::new(0);
    let row = |_| {
        let x = recorder.between(0.0, 10.0);
        format!(
            "{x:.2},{:.2}",
            if recorder.between(0.0, 1.0) < 0.15 { -200.0 } else { x + recorder.noise(0.3) }
        )
    };
    let folder = Folder::with(&table("x,y", (0..1000).map(row)));
    let found = findings(&folder, "data.csv --target y --model ridge");
    assert_eq!(found[0], "The model is no better than guessing.");
    assert_mentions(&found[1], &["-200 looks like a sentinel", "of `y`", "add --missing=-200"]);
    assert_eq!(findings(&folder, "data.csv --target y --model ridge --missing=-200"), [""; 0]);
}

#[test]
fn a_log_is_also_scored_on_its_last_stretch() {
    let mut recorder = Recorder::new(0);
    // In the last fifth the sensor is off by one deviation of the target, which leaves an R² of 0.
    let row = |row: usize| {
        let x = 2_f64.sqrt() * (row as f64 * std::f64::consts::TAU / 100.0).sin();
        format!("{:.3},{:.3}", x + f64::from(row >= 1600), x + recorder.noise(0.01))
    };
    let folder = Folder::with(&table("x,y", (0..2000).map(row)));
    assert_mentions(
        &folder.run("train data.csv --target y --model ridge"),
        &["On the last stretch of the log"],
    );
    let score = folder.model("model.json").training.score.unwrap();
    assert!(score.last_stretch.unwrap().abs() < 0.02 && score.metrics.score() > 0.5, "{score:?}");
}

#[test]
fn the_report_of_train_shows_the_held_out_score_and_loses_no_file() {
    let folder = Folder::with(&coins(1));
    let page = |name| String::from_utf8(folder.read(name)).unwrap();
    let train = "train data.csv --target y --model forest --trees 20";
    folder.run(&format!("{train} --report held_out.html"));
    let accuracy = folder.score()["accuracy"].as_f64().unwrap();
    assert!(accuracy < 0.65 && folder.accuracy_on("data.csv") > 0.95);
    assert_mentions(
        &page("held_out.html"),
        &[&format!("<strong>{accuracy:.4}</strong>"), "80 held-out rows", "no better than guessing"],
    );

    folder.write("test.csv", &coins(1));
    folder.run(&format!("{train} --validation test.csv --report held_out.html"));
    assert_mentions(&page("held_out.html"), &["400 rows of test.csv"]);
    folder.assert_fails(&format!("{train} --report data.csv"), 2, &["this command reads it"]);
    folder.assert_fails(&format!("{train} --report test.csv"), 2, &["is not a report"]);
    folder.assert_fails(&format!("{train} -o new.json --report ./new.json"), 2, &["that the model goes to"]);
    folder.assert_fails(&format!("{train} --no-score --report new.html"), 2, &["--no-score"]);
}

#[test]
fn train_and_its_short_help_fit_on_a_screen() {
    let (folder, mut recorder) = (Folder::with(""), Recorder::new(0));
    for (class, take) in (0..26).flat_map(|class| (0..4).map(move |take| (class, take))) {
        folder.write(
            &format!("logs/c{class}/{take}.csv"),
            &channel("x", recorder.tone(96, 0.02 + 0.01 * f64::from(class), 200.0)),
        );
    }
    let ended = folder.succeed("train logs --window 32 --flash 3K");
    let help = folder.run("train -h");
    for text in [ended.err + &ended.out, help.clone()] {
        assert!(
            text.lines().map(|line| line.chars().count().div_ceil(120).max(1)).sum::<usize>() <= SCREEN,
            "{text}"
        );
    }
    assert!(help.contains("--flash") && !help.contains("--weight-decay"));
    assert_mentions(&folder.run("train --help"), &["--flash", "--weight-decay"]);
}

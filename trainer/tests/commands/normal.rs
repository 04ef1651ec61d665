//! A detector never learns labelled faults as normal.

use crate::cases::table;
use crate::recorder::{Fan, HEALTHY, Recorder, WORN};
use crate::{Folder, assert_mentions};

const DETECTOR: &str = "--anomaly --window 128 --blob 1K";

/// Six recordings of a healthy fan and six of a worn one. `{}` in the names stands for the take.
fn fans(healthy: &str, worn: &str) -> Folder {
    let (folder, mut recorder) = (Folder::with(""), Recorder::new(0));
    for take in 0..6 {
        for (name, fan) in [(healthy, HEALTHY), (worn, WORN)] {
            let name = format!("fans/{}.csv", name.replace("{}", &take.to_string()));
            folder.write(&name, &table("x,z", recorder.fan(1500, fan)));
        }
    }
    folder.write("worn.csv", &table("x,z", recorder.fan(1500, WORN)));
    folder
}

fn assert_all_are_anomalies(folder: &Folder, arguments: &str) {
    let answers = folder.predictions(arguments);
    assert!(answers.len() > 10 && answers.iter().all(|cells| cells[0] == "anomaly"), "{answers:?}");
}

#[test]
fn labels_in_paths_are_asked_about_and_then_left_out() {
    for (healthy, worn, normal) in [
        ("healthy/{}", "worn/{}", "healthy"),
        ("ok_{}", "bearing_fault_{}", "ok"),
        ("site/normal/{}", "site/rubbing/{}", "normal"),
        ("balanced_{}", "wobble_{}", "balanced"),
        ("gut/{}", "defekt/{}", "gut"),
    ] {
        let folder = fans(healthy, worn);
        folder.assert_fails(
            &format!("train fans {DETECTOR}"),
            3,
            &["labelled as faults", normal, "--normal"],
        );
        let printed = folder.run(&format!("train fans {DETECTOR} --normal {normal}"));
        assert_mentions(&printed, &["the model detects 1.0000"]);
        assert_all_are_anomalies(&folder, "model.json worn.csv");
    }
}

#[test]
fn neither_a_baseline_nor_a_successor_blinds_a_detector() {
    let folder = fans("healthy/{}", "worn/{}");
    // This one has seen no labels, so it has to ask. The other remembers.
    folder.write("one.csv", &table("x,z", Recorder::new(1).fan(9000, HEALTHY)));
    folder.run(&format!("train one.csv {DETECTOR} -o plain.json"));
    folder.run(&format!("train fans {DETECTOR} --normal healthy -o told.json"));
    for (model, flag) in [("plain.json", " --normal healthy"), ("told.json", "")] {
        let commands =
            [format!("baseline {model} fans -o site.baseline"), format!("train fans --like {model}")];
        for command in commands {
            if !flag.is_empty() {
                folder.assert_fails(&command, 3, &["`worn`", "--normal healthy"]);
            }
            assert_mentions(&folder.notes_of(&format!("{command}{flag}")), &["Left out 9000 rows"]);
        }
        assert_all_are_anomalies(&folder, &format!("{model} worn.csv --baseline site.baseline"));
        assert_all_are_anomalies(&folder, "model.json worn.csv");
    }
    folder.assert_fails("baseline told.json fans/worn -o site.baseline", 3, &["`worn`"]);
}

#[test]
fn a_column_of_labels_is_no_feature_whatever_it_is_called() {
    for (column, [sound, failed]) in [
        ("Machine failure", ["0", "1"]),
        ("state", ["ok", "hot"]),
        ("is_ok", ["true", "false"]),
        ("y", ["0", "1"]),
        ("error_code", ["0", "17"]),
        ("remark", ["no fault", "bearing fault"]),
    ] {
        let mut recorder = Recorder::new(0);
        let row = |row: usize| {
            let (level, label) = if row % 7 == 3 { (9.0, failed) } else { (0.0, sound) };
            format!("{:.3},{:.3},{label}", level + recorder.noise(1.0), recorder.noise(1.0))
        };
        let folder = Folder::with(&table(&format!("a,b,{column}"), (0..490).map(row)));
        folder.assert_fails("train data.csv --anomaly", 3, &[&format!("column `{column}`"), "--normal"]);
        let printed = folder.run(&format!("train data.csv --anomaly --normal {}", sound.replace(' ', "~")));
        assert_mentions(&printed, &["Of the 70 rows of", "detects 1.0000"]);
        assert_eq!(folder.model("model.json").features.len(), 2, "{column}");
    }
}

#[test]
fn the_speeds_of_a_sound_machine_are_all_normal() {
    let (folder, mut recorder) = (Folder::with(""), Recorder::new(0));
    for (name, hertz) in [("low", 20.0), ("mid", 50.0), ("high", 80.0)] {
        let lines = recorder.fan(3000, Fan { hertz, ..HEALTHY });
        folder.write(&format!("fans/{name}/0.csv"), &table("x,z", lines));
    }
    assert!(!folder.notes_of(&format!("train fans {DETECTOR}")).contains("Left out"));
    folder.assert_fails(&format!("train fans {DETECTOR} --normal good"), 2, &["`good`, which labels no row"]);
}

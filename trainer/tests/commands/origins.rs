//! What came from one file, or from one wearer, stays on one side of every split.

use crate::cases::table;
use crate::recorder::{PACES, Recorder, WORN, channel};
use crate::{Folder, assert_mentions};

/// Machines whose labels have nothing to do with their signals. `file` makes a machine's file from its lines.
fn machines(count: usize, file: impl Fn(usize, Vec<String>) -> String) -> Folder {
    let (folder, mut recorder) = (Folder::with(""), Recorder::new(0));
    for machine in 0..count {
        let fan = recorder.any_fan();
        let name = format!("logs/{}/{machine}.csv", ["a", "b"][machine % 2]);
        folder.write(&name, &file(machine, recorder.fan(1500, fan)));
    }
    folder
}

fn with_clock(lines: Vec<String>, clock: fn(usize) -> usize) -> String {
    table("time_ms,x,z", lines.iter().enumerate().map(|(row, line)| format!("{},{line}", clock(row))))
}

fn with_status_lines(_: usize, lines: Vec<String>) -> String {
    table("x,z", [lines.chunks(300).map(|piece| piece.join("\n")).collect::<Vec<_>>().join("\nbattery ok\n")])
}

fn assert_no_better_than_chance(folder: &Folder, flags: &str, held_out: &str) {
    let printed = folder.run(&format!("train logs {flags}"));
    let metrics = &folder.score();
    let [accuracy, least] = [&metrics["accuracy"], &metrics["range"][0]].map(|value| value.as_f64().unwrap());
    assert!(accuracy < 0.8 && least < 0.5, "{printed}");
    assert_mentions(&printed, &[held_out]);
    assert!(!printed.contains("same run"), "{printed}");
}

#[test]
fn gaps_restarts_and_status_lines_do_not_divide_a_file() {
    for folder in [
        machines(12, |_, lines| with_clock(lines, |row| row + row / 300 * 20)),
        machines(12, |_, lines| with_clock(lines, |row| row % 300)),
        machines(12, with_status_lines),
    ] {
        assert_no_better_than_chance(&folder, "--window 64 --blob 2K", "12 files");
    }
}

#[test]
fn the_rows_of_a_file_stay_together_too() {
    assert_no_better_than_chance(&machines(12, with_status_lines), "--model tree", "12 files");
}

#[test]
fn a_column_overrules_the_file() {
    // Each machine's pieces are in three files, which also hold those of others.
    let (folder, mut recorder) = (Folder::with(""), Recorder::new(0));
    let fans: Vec<_> = (0..12).map(|_| recorder.any_fan()).collect();
    for day in 0..3 {
        let lines = fans.iter().enumerate().flat_map(|(machine, &fan)| {
            let line = move |line| format!("m{machine},{line},{}", ["a", "b"][machine % 2]);
            recorder.fan(400, fan).into_iter().map(line)
        });
        folder.write(&format!("logs/{day}.csv"), &table("machine,x,z,label", lines));
    }
    for flag in ["--recording", "--group"] {
        assert_no_better_than_chance(
            &folder,
            &format!("--target label --window 64 --model tree {flag} machine"),
            "12 ",
        );
    }
}

#[test]
fn with_too_few_files_the_score_is_said_to_be_for_the_same_run() {
    let folder = machines(2, with_status_lines);
    assert_mentions(&folder.run("train logs --window 64 --model tree"), &["for more of the same run"]);

    let folder = machines(6, with_status_lines);
    folder.write("logs/c/0.csv", &with_status_lines(0, Recorder::new(1).fan(1500, WORN)));
    let printed = folder.run("train logs --window 64 --model tree");
    assert_mentions(&printed, &["files and ", "too few separate runs of `c`"]);
}

#[test]
fn a_pattern_finds_the_wearers_or_shows_both_readings() {
    let (folder, mut recorder) = (Folder::with(""), Recorder::new(0));
    for ((label, pace), take) in PACES.into_iter().flat_map(|class| (0..12).map(move |take| (class, take))) {
        let name = format!("logs/log-{take:02}-{label}-p{}.csv", take % 3);
        folder.write(&name, &channel("x", recorder.tone(128, pace, 500.0)));
    }
    let train = "train logs --window 32 --model tree";
    for groups in ["*-{}", "**-{}", "*-*-*-{}"] {
        let printed = folder.run(&format!("{train} --label-from *-*-{{}}-* --group-from {groups}"));
        assert_mentions(&printed, &["3 values of"]);
    }
    let causes = ["may stand for `p0`, `p1`", "or for `fast-p0`", "'*-**-{}'"];
    folder.assert_fails(&format!("{train} --label-from *-*-{{}}"), 2, &causes);
}

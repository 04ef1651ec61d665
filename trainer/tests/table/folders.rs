//! Folders of recordings, with labels and subjects in their paths.

use std::fs;
use std::path::Path;

use spinney_trainer::model::PathPart;
use tempfile::TempDir;

use super::command::run;
use super::*;

fn write(folder: &Path, path: &str, text: &str) {
    let path = folder.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// A folder with a row of numbers in each of these files.
fn folder(paths: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    paths.split('|').for_each(|path| write(folder.path(), &format!("{path}.csv"), "x,y\n0.5,1.5\n"));
    folder
}

fn open(folder: &TempDir) -> Table {
    Table::read(&[folder.path().to_owned()], &Format::default()).unwrap()
}

/// Each file's label, in the order of their paths, or the error's message.
fn labels(paths: &str, part: Option<&str>) -> String {
    let mut table = open(&folder(paths));
    match table.label_by_path(part.map(|part| part.parse().unwrap()).as_ref(), None) {
        Ok(name) => table.text(&name).unwrap().join("|"),
        Err(error) => sentence(&error.note),
    }
}

#[test]
fn the_label_is_the_sub_folder_s_name_or_else_the_file_s() {
    for (paths, expected) in [
        ("alpha.7f3a|punch_1|wave_03|wave_04", "alpha|punch|wave|wave"),
        ("0/a|1/b", "0|1"),
        ("run/ann_1|run/bo_1|walk/cy_1|walk/di_1", "run|run|walk|walk"),
        ("run/a|run/b|walk/a|walk/b", "run|run|walk|walk"),
        ("p_a/run_1|p_a/walk_1|p_b/run_1|p_b/walk_1", "run|walk|run|walk"),
        ("left_turn_1|left_turn_2|right_turn_1|stop_1", "left_turn|left_turn|right_turn|stop"),
        ("idle|wave", "idle|wave"),
        ("fault_1/data|fault_2/data|ok/data", "fault_1|fault_2|ok"),
        ("run/first/Raw Data|run/second/Raw Data|walk/third/Raw Data", "run|run|walk"),
        ("run-2024-01-31_10-15-00/Accelerometer|walk-2024-01-31_10-20-00/Accelerometer", "run|walk"),
        ("s1/run/1|s1/walk/1|s2/run/1|s2/walk/1", "run|walk|run|walk"),
        ("subject1/run|subject1/walk|subject2/run|subject2/walk", "run|walk|run|walk"),
        ("testing/wave.2|training/tap.1|training/wave.1", "wave|tap|wave"),
        ("idle|wave/1|wave/2", "idle|wave|wave"),
        ("run/01/data|run/02/data|walk/01/data|walk/02/data", "run|run|walk|walk"),
        ("run/run_01|run/run_02|walk/walk_01|walk/walk_02", "run|run|walk|walk"),
        ("sub-01/sub-01_run|sub-01/sub-01_walk|sub-02/sub-02_run|sub-02/sub-02_walk", "run|walk|run|walk"),
    ] {
        assert_eq!(labels(paths, None), expected, "{paths}");
    }
}

#[test]
fn where_the_paths_leave_a_doubt_the_flag_settles_it() {
    for (paths, hint, part, expected) in [
        ("class1|class2", "only one class", "file", "class1|class2"),
        ("1|2", "only a number", "file", "1|2"),
        ("idle_1|speed_1_1|speed_2_1", "gives `idle`, `speed_1`, `speed_2`", "file", "idle|speed_1|speed_2"),
        ("idle_1|speed_1_1|speed_2_1", "'{}_*'", "{}_*", "idle|speed|speed"),
        ("ann/run/1|ann/walk/1|bo/run/1|bo/walk/1", "--label-from folder", "folder", "run|walk|run|walk"),
        ("ann/run/1|ann/walk/1|bo/run/1|bo/walk/1", "'{}/*/*'", "{}/*/*", "ann|ann|bo|bo"),
        ("run/ann_1|run/bo_1|walk/ann_1|walk/bo_1", "gives `ann`, `bo`", "folder", "run|run|walk|walk"),
        ("ann/ann_run|ann/ann_walk|bo/bo_run|bo/bo_walk", "gives `run`, `walk`", "*_{}", "run|walk|run|walk"),
        ("co|co2|no2", "'{}'  gives `co`, `co2`, `no2`", "{}", "co|co2|no2"),
        (
            "ann-run_1|ann-walk_1|bo-run_1|bo-walk_1",
            "'*-{}_*'  gives `run`, `walk`",
            "*-{}_*",
            "run|walk|run|walk",
        ),
        (
            "run_1/a|run_2/a|walk_1/a|walk_2/a",
            "'{}_**/*'  gives `run`, `walk`",
            "{}_**/*",
            "run|run|walk|walk",
        ),
        ("old/walk_2|run_1|walk_1", "no sub-folder", "file", "walk|run|walk"),
    ] {
        assert_says(&labels(paths, None), &[hint, "--label-from"]);
        assert_eq!(labels(paths, Some(part)), expected, "{paths}");
    }
    assert_eq!(labels("ann/run|ann/walk|bo/run", Some("file")), "run|walk|run");
    assert_says(&labels("a_1|b", Some("{}_*")), &["does not match", "b.csv"]);
}

#[test]
fn files_with_a_column_of_labels_are_asked_about() {
    for (column, cells) in [("state", ["1.5", "2.5"]), ("what", ["sit", "run"]), ("occupied", ["0", "1"])] {
        let folder = tempfile::tempdir().unwrap();
        for day in ["monday.csv", "tuesday.csv"] {
            write(
                folder.path(),
                day,
                &rows(&format!("x,{column}"), 40, |row| format!("{row}.5,{}", cells[row / 20])),
            );
        }
        let error = open(&folder).label_by_path(None, None).unwrap_err();
        assert_says(&sentence(&error.note), &[&format!("--target {column}"), "--label-from"]);
        assert!(open(&folder).label_by_path(Some(&PathPart::File), None).is_ok());
    }
}

#[test]
fn a_name_that_looks_missing_or_like_a_number_is_a_class() {
    let mut table = open(&folder("1000/a|2000/a|null/a"));
    let target = table.label_by_path(None, None).unwrap();
    let data = table.dataset(&Roles { target, ..roles() }).unwrap().value;
    assert_eq!(
        (data.target.labels().unwrap(), used(&data)),
        (&*strings(&["1000", "2000", "null"]), vec!["x", "y"])
    );
}

#[test]
fn the_subject_comes_from_the_path() {
    for (paths, part, expected) in [
        ("s1/run|s1/walk|s2/run|s2/walk", "folder", "s1|s1|s2|s2"),
        ("run/s1/1|run/s2/1|walk/s1/1|walk/s2/1", "folder", "s1|s2|s1|s2"),
        ("run/ann_1|run/ann_2|walk/bo_1", "file", "ann|ann|bo"),
        ("run/ann_1|run/bo_1|walk/ann_1|walk/bo_1", "file", "ann|bo|ann|bo"),
        ("ann/run_1|ann/walk_1|bo/run_1|bo/walk_1", "folder", "ann|ann|bo|bo"),
        ("run/subject_1|run/subject_2|walk/subject_1", "file", "subject_1|subject_2|subject_1"),
        ("run_s1_1|run_s2_1|walk_s1_2", "file", "s1|s2|s1"),
        ("run/1_ann_x|walk/2_bo_y", "*_{}_*", "ann|bo"),
    ] {
        let mut table = open(&folder(paths));
        let part = part.parse().unwrap();
        table.label_by_path(None, Some(&part)).unwrap();
        let name = table.group_by_path(&part).unwrap();
        assert_eq!(table.text(&name).unwrap().join("|"), expected, "{paths}");
    }
}

#[test]
fn what_is_no_recording_is_passed_over_and_a_damaged_one_is_not() {
    let folder = tempfile::tempdir().unwrap();
    let samples = rows("x,y", 40, |row| format!("{row},1"));
    let others = [
        (".DS_Store", "\0\0\0\0"),
        ("README.txt", "Recorded on Monday, at 100 Hz.\nSee the notes, too, for more.\n"),
        ("empty.csv", ""),
        ("labels.csv", "file,label\na,b\n"),
        ("meta/time.csv", "event,experiment time,system time\nSTART,0.0,1.7e9\n"),
        ("model.json", "{\n\"spinney\": [1, 2.25, 30000]\n}"),
        ("photo.jpg", "1,2\n"),
    ];
    others
        .into_iter()
        .chain([("a.csv", &*samples), ("b.txt", &samples)])
        .for_each(|(path, text)| write(folder.path(), path, text));
    let mut table = open(&folder);
    let target = table.label_by_path(None, None).unwrap();
    let read = table.dataset(&Roles { target, ..roles() }).unwrap();
    assert_eq!(read.value.rows(), 80);
    assert_says(&said(&read), &others.map(|(path, _)| path));

    let error = |path, text: &str| {
        write(folder.path(), path, text);
        let table = Table::read(&[folder.path().to_owned()], &Format::default());
        table.and_then(|table| table.numbers("x")).unwrap_err().to_string()
    };
    assert_says(&error("c.csv", &samples.replace("x,y", "p,q")), &["c.csv", "no column `x`"]);
    assert_says(&error("c.csv", &samples.replace("\n7,1", "\n7")), &["c.csv, line 9"]);
    write(folder.path(), "c.csv", &samples);
    write(folder.path(), "Gyroscope.csv", &samples);
    assert_says(&error("Accelerometer.csv", &samples), &["Accelerometer.csv", "different sensors"]);
    write(folder.path(), "gyro_8.csv", &samples);
    assert_says(&error("acc_7.csv", &samples), &["acc_7.csv", "gyro_8.csv", "no one take"]);
}

#[test]
fn every_command_takes_the_folder_and_it_gives_the_model_of_one_clean_file() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| run(folder.path(), arguments, "");
    let mut clean = "run,column1,column2,label\n".to_owned();
    for (take, label, size) in
        (0..12).map(|take| if take < 6 { (take, "calm", 1) } else { (take, "shaky", 9) })
    {
        let samples = |around: &dyn Fn(String) -> String| -> String {
            (0..64)
                .map(|row| around(format!("{},{}", (row * 7 + take) % 11 * size + 3, row * 5 % 13)))
                .collect()
        };
        clean += &samples(&|row| format!("{take},{row},{label}\n"));
        write(folder.path(), &format!("logs/{label}_{take:02}.txt"), &samples(&|row| row + "\r\n"));
        write(folder.path(), &format!("new/{label}/{take}.csv"), &samples(&|row| row + "\n"));
    }
    write(folder.path(), "clean.csv", &clean);
    let flags = "--window 16 --rate 50 --model forest --trees 5";
    run(&format!("train logs {flags} --validation new"));
    run(&format!("train clean.csv --target label --recording run {flags} -o clean.json"));
    let blob = |model: &str| {
        run(&format!("export {model}.bin --from {model}.json"));
        fs::read(folder.path().join(format!("{model}.bin"))).unwrap()
    };
    assert_eq!(blob("model"), blob("clean"));

    for data in ["logs", "new", "new/shaky", "logs/calm_01.txt"] {
        let scores: serde_json::Value =
            serde_json::from_str(&run(&format!("evaluate model.json {data} --json"))).unwrap();
        assert_eq!(scores["accuracy"], 1.0, "{data}");
    }
    assert_eq!(
        run("predict model.json new").lines().filter(|line| line.starts_with("shaky,new/shaky/")).count(),
        6 * 7
    );
    assert_says(&run("shrink model.json new --blob 200 -o small.json"), &["accuracy went from 1.0000"]);
    assert_says(&run("report model.json logs"), &["report.html"]);
}

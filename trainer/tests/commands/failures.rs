//! A command that fails names the cause, and changes nothing.

use std::process::{Command, Stdio};

use crate::Folder;

#[test]
fn bad_tables_are_named_and_the_old_model_stays() {
    let folder = Folder::with_readings();
    folder.run("train data.csv --target state --model tree");
    let before = folder.read("model.json");
    for (table, causes) in [
        ("x,y,state\n1,2,a\n3,4,b\n5,6,7,a\n8,9,b\n", &["bad.csv", "line 4"][..]),
        ("x,y,state\n1,2,a\n3,oops,b\n5,6,a\n8,9,b\n", &["line 3", "`y`", "oops"]),
        ("x,y,state\n1,2,a\n3,4,a\n", &["state", "one class"]),
        ("", &["bad.csv", "empty"]),
    ] {
        folder.write("bad.csv", table);
        folder.assert_fails("train bad.csv --target state", 3, causes);
    }
    folder.write("bad.csv", "x,state\n1,a\n");
    folder.assert_fails("predict model.json bad.csv", 3, &["`y`"]);
    assert_eq!(folder.read("model.json"), before);
}

#[test]
fn mistakes_in_the_command_are_named() {
    let folder = Folder::with_readings();
    for (arguments, code, cause) in [
        ("train data.csv --target state --modle tree", 2, "--model"),
        ("train data.csv --target state --trees 5", 2, "--trees does not apply to --model auto"),
        (
            "train data.csv --target state --model forest --lambda 1",
            2,
            "--lambda does not apply to --model forest",
        ),
        (
            "train data.csv --target state --model omp --max-depth 1",
            2,
            "--max-depth does not apply to --model omp",
        ),
        ("train data.csv --target state -o data.csv", 2, "reads it"),
        ("train data.csv --target state -o other.CSV", 2, "a table's name"),
        ("train data.csv --target state -o model.h", 2, "`trainer export`"),
        ("train data.csv --target state --model ridge", 3, "--model logistic"),
        ("train data.csv --target state -o nowhere/model.json", 2, "no folder nowhere"),
        ("train absent.csv --target state", 5, "absent.csv"),
        ("export model.txt", 2, ".bin"),
        ("export model.bin", 5, "model.json"),
        ("predict data.csv data.csv", 4, "not a whole model.json"),
    ] {
        folder.assert_fails(arguments, code, &[cause]);
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::with_readings();
    folder.run("train data.csv --target state --model tree");
    for arguments in ["predict model.json data.csv", "inspect model.json --json", "completions bash"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut trainer = Command::new(env!("CARGO_BIN_EXE_trainer"));
        let output = trainer
            .current_dir(&folder.0)
            .args(arguments.split(' '))
            .stdout(Stdio::from(writer))
            .output()
            .unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    Folder::with_readings().assert_fails(
        "train data.csv --target state --model tree -o /dev/full",
        5,
        &["No space left"],
    );
}

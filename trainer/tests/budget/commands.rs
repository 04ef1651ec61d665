use std::fs;
use std::path::Path;

use assert_cmd::cargo::cargo_bin_cmd;

/// Runs the trainer, and gives its exit code and all that it printed.
fn trainer(folder: &Path, arguments: &str) -> (i32, String) {
    let output = cargo_bin_cmd!("trainer").current_dir(folder).args(arguments.split(' ')).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn folder_with_data() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let row = |row: u32| {
        let (x, y) = (row * 37 % 101, row * 59 % 103);
        format!("{x},{y},{}\n", if (x / 25 + y / 35) % 2 == 0 { "idle" } else { "busy" })
    };
    fs::write(
        folder.path().join("data.csv"),
        "x,y,state\n".to_owned() + &(0..400).map(row).collect::<String>(),
    )
    .unwrap();
    folder
}

#[test]
fn train_shows_what_flash_buys_and_export_keeps_to_the_budget() {
    let folder = folder_with_data();
    let (code, text) = trainer(folder.path(), "train data.csv --target state --flash 0.25K");
    assert_eq!(code, 0, "{text}");
    for expected in
        ["bytes  comparisons  validation score", "<- chosen", "held-out", "the runtime adds about"]
    {
        assert!(text.contains(expected), "{text}");
    }
    assert_eq!(trainer(folder.path(), "export model.bin").0, 0);
    assert!(fs::read(folder.path().join("model.bin")).unwrap().len() <= 256);

    let (code, text) = trainer(folder.path(), "train data.csv --target state --flash 10");
    assert!(code == 2 && text.contains("the least that would do is --flash"), "{text}");
    let (code, text) = trainer(folder.path(), "train data.csv --target state --trees 5");
    assert!(code == 2 && text.contains("--trees does not apply to --model auto"), "{text}");
}

#[test]
fn shrink_reports_its_cost_and_leaves_its_input_alone() {
    let folder = folder_with_data();
    assert_eq!(trainer(folder.path(), "train data.csv --target state --model forest --trees 20").0, 0);
    let before = fs::read(folder.path().join("model.json")).unwrap();
    let (code, text) = trainer(folder.path(), "shrink model.json data.csv --flash 300");
    assert!(
        code == 0 && text.contains("Cost: accuracy went from") && text.contains("--from shrunk.json"),
        "{text}"
    );
    assert_eq!(trainer(folder.path(), "shrink model.json data.csv --flash 300 -o model.json").0, 2);
    assert_eq!(fs::read(folder.path().join("model.json")).unwrap(), before);
    assert_eq!(trainer(folder.path(), "export model.bin --from shrunk.json").0, 0);
    assert!(fs::read(folder.path().join("model.bin")).unwrap().len() <= 300);
}

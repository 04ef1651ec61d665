//! `trainer import` as a user runs it.

use assert_cmd::Command;
use tempfile::TempDir;

use super::*;

/// The exit code, and all that was printed.
fn run(folder: &TempDir, file: &Path, flags: &[&str]) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_trainer"));
    let output = command.current_dir(folder).arg("import").arg(file).args(flags).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn the_format_is_told_by_content_and_flags_replace_the_names() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("misnamed.onnx");
    fs::copy(fixture("xgboost_two_classes.json"), &file).unwrap();
    assert_eq!(run(&folder, &file, &["--features", "a,b,c,d", "--labels", "-1,1", "--target", "y"]).0, 0);
    let model = Model::load(folder.path().join("model.json")).unwrap();
    assert_eq!((&*model.features[3].name, &*model.target, &*model.training.learner), ("d", "y", "xgboost"));
    assert_eq!(model.output.labels(), ["-1", "1"]);

    for (flags, cause) in [
        (["--features", "a,b"], "--features names 2 features, but the model has 4"),
        (["--labels", "on,on"], "two classes the name `on`"),
        (["-o", "misnamed.onnx"], "this command reads it"),
    ] {
        let (code, printed) = run(&folder, &file, &flags);
        assert!(code == 2 && printed.contains(cause), "{printed}");
    }
}

#[test]
fn check_reports_every_row_that_differs_and_then_saves_nothing() {
    let folder = TempDir::new().unwrap();
    let check = |name: &str, rows: &str| {
        fs::write(folder.path().join("rows.csv"), rows).unwrap();
        run(&folder, &fixture(name), &["--check", "rows.csv"])
    };
    let (code, printed) = check("onnx_f64.onnx", "x0,prediction\n0,51\n0,51.01\n2,204\n2,203\n");
    assert!(printed.starts_with(
        "row 2, prediction: source 51.01, imported 51\nrow 4, prediction: source 203, imported 204\n"
    ));
    assert!(code == 4 && printed.contains("2 of 4 rows differ"));

    let (_, printed) = check("onnx_average.onnx", "x0,prediction,p_1\n0,1,0.4\n0,0,0.4\n0,0,0.4001\n");
    assert!(printed.starts_with("row 1, prediction: source 1, imported 0\nrow 3, p_1: source 0.4001,"));
    assert!(check("onnx_average.onnx", "x0,target\n0,0\n").1.contains("column `prediction`"));
    assert!(!folder.path().join("model.json").exists());

    let (code, printed) = check("onnx_average.onnx", "x0,prediction,p_1\n0,0,0.4\n2,1,\n");
    assert!(code == 0 && printed.contains("All 2 rows agree") && folder.path().join("model.json").exists());
}

#[test]
fn an_oversized_file_is_refused_unread() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("huge.onnx");
    fs::File::create(&file).unwrap().set_len(spinney_trainer::import::MAX_FILE_BYTES + 1).unwrap();
    assert!(run(&folder, &file, &[]).1.contains("limit of 256 MiB"));
}

#[test]
fn a_sentinel_that_the_file_lacks_is_asked_for_found_by_the_check_and_stored() {
    let folder = TempDir::new().unwrap();
    let file = fixture("xgboost_values.json");
    assert!(run(&folder, &file, &[]).1.contains("(`missing=`)"));
    let rows = fs::read_to_string(fixture("xgboost_values.csv")).unwrap();
    for (sentinel, words) in [("-999", "holds -999,"), ("0", "holds a zero,"), ("9999", "holds 9999,")] {
        fs::write(folder.path().join("rows.csv"), rows.replace("NA", sentinel)).unwrap();
        let (code, printed) = run(&folder, &file, &["--check", "rows.csv"]);
        assert!(code == 4 && printed.contains(words), "{printed}");
        assert!(printed.contains(&format!("pass --missing {sentinel}.")));
        let (code, printed) = run(&folder, &file, &["--check", "rows.csv", "--missing", sentinel]);
        assert!(code == 0 && !printed.contains("missing="), "{printed}");
        let model = Model::load(folder.path().join("model.json")).unwrap();
        assert_eq!(answer(&model, &[sentinel.parse().unwrap(); 4]), answer(&model, &[f32::NAN; 4]));
    }

    fs::write(folder.path().join("rows.csv"), "x0,prediction\n0,51\nNA,7\n").unwrap();
    assert!(
        run(&folder, &fixture("onnx_f64.onnx"), &["--check", "rows.csv"]).1.contains("holds a missing value")
    );
}

#[test]
fn categories_whose_column_the_file_leaves_open_can_be_named() {
    let folder = TempDir::new().unwrap();
    let file = fixture("refused/lightgbm_ambiguous.txt");
    assert!(run(&folder, &file, &["--categories", "flag,level"]).1.contains("--categories names 2 columns"));
    assert_eq!(run(&folder, &file, &["--categories", "level"]).0, 0);
    let features = Model::load(folder.path().join("model.json")).unwrap().features;
    assert_eq!((features[0].categories.len(), &features[1].categories[1][..]), (0, "5"));
}

#[test]
fn a_zero_that_is_missing_in_the_features_is_still_an_answer() {
    let folder = TempDir::new().unwrap();
    let names = model("lightgbm_zero_as_missing.txt").features.into_iter().map(|feature| feature.name + ",");
    fs::write(folder.path().join("rows.csv"), names.collect::<String>() + "prediction\n1,2,3,4,5,6,0\n")
        .unwrap();
    let (_, printed) = run(&folder, &fixture("lightgbm_zero_as_missing.txt"), &["--check", "rows.csv"]);
    assert!(printed.contains("row 1, prediction: source 0,"), "{printed}");
}

#[test]
fn json_has_the_differences_and_the_error_and_nothing_else_is_printed_with_it() {
    let folder = TempDir::new().unwrap();
    let report = |rows: &str| {
        fs::write(folder.path().join("rows.csv"), rows).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_trainer"));
        command.current_dir(&folder).arg("import").arg(fixture("onnx_f64.onnx"));
        let output = command.args(["--check", "rows.csv", "--json"]).output().unwrap();
        (output.status.code(), serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap())
    };
    let (code, failed) = report("x0,prediction\n0,51\n2,203\n");
    let difference = serde_json::json!([{ "row": 2, "column": "prediction", "source": "203", "imported": "204", "tie": false }]);
    assert_eq!((code, &failed["differences"]), (Some(4), &difference));
    assert!(failed["error"]["message"].as_str().unwrap().contains("1 of 2 rows"), "{failed}");

    let (code, passed) = report("x0,prediction\n0,51\n");
    assert!(code == Some(0) && passed["error"].is_null() && folder.path().join("model.json").exists());
    fs::write(folder.path().join("model.json"), "mine").unwrap();
    assert_eq!(report("x0,prediction\n0,51\n").1["error"]["needs_force"], true);
}

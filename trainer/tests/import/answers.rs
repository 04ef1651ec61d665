//! Imported models give their sources' answers.

use spinney_trainer::cli::wording::sentence;
use spinney_trainer::data::table::{Format, Table};
use spinney_trainer::import::{Check, SAVE_ONNX};
use spinney_trainer::model::{Body, Leaves};

use super::*;

#[test]
fn every_fixture_agrees_with_its_source_on_thresholds_and_missing_values() {
    for path in models() {
        let model = Imported::read(&path).unwrap().round("target").unwrap();
        let table = Table::read(&[path.with_extension("csv")], &Format::default()).unwrap();
        let check = Check::run(&model, &table).unwrap().value;
        assert_eq!((check.rows, check.differences), (table.rows(), vec![]), "{}", path.display());
        let probabilities = table.names().iter().filter_map(|name| name.strip_prefix("p_"));
        assert!(probabilities.zip(model.output.labels()).all(|(theirs, ours)| theirs == ours));
    }
}

#[test]
fn an_f64_threshold_separates_the_floats_on_either_side() {
    // The first four stumps cut just above 1, and the others just under the next float. Of each
    // four, two give their bit to low values and two to high ones.
    let model = model("onnx_f64.onnx");
    assert_eq!(answer(&model, &[1.0]), Answer::Value(0b0011_0011 as f32));
    assert_eq!(answer(&model, &[1.0_f32.next_up()]), Answer::Value(0b1100_1100 as f32));
}

#[test]
fn a_forest_averages_and_votes_only_where_that_is_the_same() {
    let Answer::Class { index, probabilities } = answer(&model("onnx_average.onnx"), &[0.0]) else {
        panic!()
    };
    assert!(index == 0 && (probabilities[0] - 0.6).abs() < 1e-6);
    let Body::Ensemble(grown) = model("sklearn_forest_of_votes.onnx").body else { panic!() };
    assert_eq!(grown.leaves, Leaves::Votes);
}

#[test]
fn names_and_labels_come_from_the_file_or_are_numbered() {
    for name in ["sklearn_logistic.onnx", "xgboost_values.json", "lightgbm_values.txt"] {
        assert_eq!(model(name).features[1].name, "exhaust_vacuum");
    }
    assert_eq!(model("sklearn_float64_linear.onnx").features[1].name, "x1");
    assert_eq!(model("sklearn_logistic.onnx").output.labels(), ["-1", "1"]);
    assert_eq!(model("sklearn_extra_trees.onnx").output.labels(), ["off", "on"]);
    assert_eq!(model("lightgbm_forest.txt").output.labels(), ["0", "1", "2"]);
}

#[test]
fn what_the_user_might_not_expect_is_noted() {
    let notes = |name: &str| model(name).training.findings.notes.iter().map(sentence).collect::<String>();
    assert!(notes("xgboost_stopped_early.json").contains("6 of 12 trees"));
    assert!(notes("sklearn_margins.onnx").contains("not calibrated"));
    assert_eq!(notes("sklearn_forest.onnx"), "");
}

#[test]
fn older_xgboost_files_and_windows_line_ends_give_the_same_model() {
    let text = fs::read_to_string(fixture("xgboost_two_classes.json")).unwrap();
    let mut json: serde_json::Value = serde_json::from_str(&text).unwrap();
    let score = &mut json["learner"]["learner_model_param"]["base_score"];
    *score = score.as_str().unwrap().trim_matches(['[', ']']).into();
    for flag in
        json["learner"]["gradient_booster"]["model"]["trees"][0]["default_left"].as_array_mut().unwrap()
    {
        *flag = (*flag == 1).into();
    }
    assert_eq!(import(format!("{json:#}").as_bytes()).unwrap(), model("xgboost_two_classes.json"));

    let text = fs::read_to_string(fixture("lightgbm_forest.txt")).unwrap().replace('\n', "\r\n");
    assert_eq!(import(text.as_bytes()).unwrap(), model("lightgbm_forest.txt"));
}

#[test]
fn the_manual_gives_the_lines_that_made_the_fixtures() {
    assert!(fs::read_to_string(fixture("../../../docs/import.md")).unwrap().contains(SAVE_ONNX));
}

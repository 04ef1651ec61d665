//! Imported models give their sources' answers.

use spinney_trainer::cli::wording::sentence;
use spinney_trainer::data::table::{Format, Table};
use spinney_trainer::import::{Check, Probes};
use spinney_trainer::model::{Body, Leaves};

use super::*;

#[test]
fn every_fixture_agrees_with_its_source_on_thresholds_and_missing_values() {
    for path in models() {
        let model = Imported::read(&path).unwrap().round("target").unwrap();
        let table = Table::read(&[path.with_extension("csv")], &Format::default()).unwrap();
        let check = Check::run(&model, &table).unwrap().value;
        assert_eq!((check.rows, check.differences), (table.rows(), vec![]), "{}", path.display());
        let names = table.names();
        let probabilities = names.iter().filter_map(|name| name.strip_prefix("p_"));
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
    let Answer::Class { index, probabilities, .. } = answer(&model("onnx_average.onnx"), &[0.0]) else {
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

    let text = fs::read_to_string(fixture("lightgbm_forest.txt")).unwrap().replace('\n', " \r\n");
    assert_eq!(import(text.as_bytes()).unwrap(), model("lightgbm_forest.txt"));
}

#[test]
fn each_version_keeps_what_changes_its_answers() {
    assert_eq!(model("xgboost_1_5_forest.json").output.labels(), ["high", "low", "middle"]);
    let trees = |name: &str| match model(name).body {
        Body::Ensemble(ensemble) => ensemble.trees.len(),
        _ => 0,
    };
    assert_eq!((trees("xgboost_1_5_forest.json"), trees("xgboost_1_5_stopped_early.json")), (9, 2));
    for name in ["xgboost_1_5_sentinel.json", "xgboost_1_7_sentinel.ubj"] {
        assert_eq!(model(name).sentinels(), [-999.0]);
    }
    assert_eq!(model("lightgbm_zero_as_missing.txt").sentinels(), [0.0]);
    for name in ["xgboost_3_4_categories.ubj", "xgboost_3_5_categories.ubj", "lightgbm_2_1_categories.txt"] {
        let features = model(name).features;
        assert_eq!(features[1].categories, ["März", "autumn", "summer", "winter"]);
        assert_eq!(features[2].categories, ["30", "10", "20"]);
    }
}

#[test]
fn a_categorical_split_is_one_split() {
    for name in ["lightgbm_codes.txt", "lightgbm_categories.txt"] {
        let (model, text) = (model(name), fs::read_to_string(fixture(name)).unwrap());
        let splits = text
            .lines()
            .filter_map(|line| line.strip_prefix("split_feature="))
            .flat_map(|line| line.split(' '));
        assert!(model.sets.iter().any(|set| set.members.len() > 1));
        assert!(model.body.reads().len() <= splits.count());
    }
}

#[test]
fn probes_reach_both_sides_of_every_split() {
    for name in ["xgboost_values.json", "lightgbm_codes.txt", "sklearn_scaled_tree.onnx"] {
        let model = model(name);
        let Body::Ensemble(ensemble) = &model.body else { panic!() };
        let rows = Probes::new(&model, &vec![vec![1.0]; model.features.len()]).thresholds;
        let input = |row: &[f32], index: usize| match index.checked_sub(row.len()).map(|set| &model.sets[set])
        {
            Some(set) => set.members.contains(&(row[usize::from(set.feature)] as u16)).into(),
            None => row[index],
        };
        for tree in ensemble.trees.iter().map(|member| &member.tree) {
            let is_reached = |leaf: &i32| {
                rows.iter().any(|row| std::ptr::eq(tree.leaf_for(|index| input(row, index)), leaf))
            };
            assert!(tree.leaves().all(is_reached), "{name}");
        }
    }
}

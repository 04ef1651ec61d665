//! What the commands print and write when all goes well.

use serde_json::json;

use crate::{Folder, assert_mentions};

const LEARNERS: [&str; 7] =
    ["auto --blob 400", "tree", "forest", "bagging --trees 5", "adaboost", "gbdt", "logistic"];

#[test]
fn the_same_seed_gives_the_same_bytes_on_one_thread_and_on_two() {
    let folder = Folder::with_readings();
    for learner in LEARNERS.into_iter().chain(["omp"]) {
        let [one, two] = ["1", "2"].map(|threads| {
            assert_eq!(
                folder
                    .run_on_threads(
                        threads,
                        &format!("train data.csv --target state --seed 7 --model {learner}")
                    )
                    .code,
                0
            );
            folder.read("model.json")
        });
        assert_eq!(one, two, "{learner}");
    }
}

#[test]
fn the_order_of_the_columns_changes_no_prediction() {
    let folder = Folder::with_readings();
    let table = String::from_utf8(folder.read("data.csv")).unwrap();
    folder.write(
        "reversed.csv",
        &table.lines().map(|line| line.rsplit(',').collect::<Vec<_>>().join(",") + "\n").collect::<String>(),
    );
    for learner in &LEARNERS[..6] {
        let [plain, reversed] = ["data.csv", "reversed.csv"].map(|file| {
            folder.run(&format!("train {file} --target state --no-score --model {learner}"));
            folder.run("predict model.json data.csv --probabilities")
        });
        assert_eq!(plain, reversed, "{learner}");
    }
}

#[test]
fn labels_come_back_as_written_but_for_formulas() {
    for (labels, printed) in [
        (["3", "7"], "3\n7"),
        (["-1", "+1"], "-1\n+1"),
        (["01", "1a"], "01\n1a"),
        (["=1+1", "@x"], "'=1+1\n'@x"),
    ] {
        let folder = Folder::with(&format!("x,label\n0.25,{}\n0.75,{}\n", labels[0], labels[1]));
        folder.run("train data.csv --target label --model tree --prune 0");
        assert_eq!(folder.run("predict model.json data.csv"), format!("prediction\n{printed}\n"));
    }
}

#[test]
fn evaluate_and_inspect_describe_a_stump() {
    let folder =
        Folder::with("unused,x,label\n5,0.5,low\n5,1.5,low\n5,2.5,high\n6,0.5,low\n6,3.5,high\n6,2.5,high\n");
    assert_mentions(
        &folder.run("train data.csv --target label --model tree --prune 0"),
        &["Next: trainer export model.bin"],
    );
    folder.write("test.csv", "label,x,unused\nlow,1,0\nlow,3,0\nhigh,3,0\nhigh,4,0\n");
    let metrics = folder.json("evaluate model.json test.csv --json");
    assert_eq!((&metrics["accuracy"], &metrics["confusion"]), (&json!(0.75), &json!([[2, 0], [1, 1]])));
    assert_mentions(
        &folder.run("evaluate model.json test.csv"),
        &["Accuracy: 0.7500", "high   2     0.6667     1.0000"],
    );
    assert_mentions(
        &folder.run("inspect model.json"),
        &["Never read, so any value will do: unused", "if x < 2: low\nelse: high"],
    );

    folder.run("export model.bin");
    let [model, blob] =
        ["model.json", "model.bin"].map(|file| folder.json(&format!("inspect {file} --json")));
    assert_eq!((&model["features"], &model["max_comparisons"]), (&json!(["unused", "x"]), &json!(1)));
    assert_eq!(
        (&blob["bytes"], &blob["labels"]),
        (&json!(folder.read("model.bin").len()), &json!(["high", "low"]))
    );
    assert_eq!(model["fingerprint"], blob["fingerprint"]);
}

#[test]
fn a_validation_file_gives_the_score_and_changes_nothing_else() {
    let folder = Folder::with_readings();
    folder.write("other.csv", "x,y,state\n0,0,idle\n1,1,idle\n2,2,idle\n3,3,busy\n");
    let [scored, unscored] = ["--validation other.csv", "--no-score"].map(|flag| {
        let summary = folder.run(&format!("train data.csv --target state --model gbdt {flag}"));
        folder.run("export model.bin");
        (summary, folder.read("model.bin"))
    });
    assert_mentions(&scored.0, &["4 validation-file rows: accuracy 0.7500"]);
    assert_eq!(scored.1, unscored.1);
}

#[test]
fn a_group_is_held_out_whole() {
    // Each device has its own reading and its own state, so only a leak could predict a new one.
    let row = |row: u32| {
        format!(
            "d{},{},{}\n",
            row % 40,
            row % 40 * 7 + row % 3,
            if row.is_multiple_of(2) { "a" } else { "b" }
        )
    };
    let folder = Folder::with(&("device,x,state\n".to_owned() + &(0..400).map(row).collect::<String>()));
    for learner in ["forest", "tree --prune 0"] {
        let [leaky, honest] = ["--drop", "--group"].map(|flag| {
            folder.run(&format!("train data.csv --target state {flag} device --model {learner}"));
            folder.json("inspect --json")["training"]["score"]["metrics"]["accuracy"].as_f64().unwrap()
        });
        assert!(leaky > 0.95 && honest < 0.6, "{learner}: {leaky} and {honest}");
    }
}

#[test]
fn every_command_has_an_example_and_quiet_is_quiet() {
    let folder = Folder::with_readings();
    for command in
        ["train", "import", "shrink", "export", "predict", "evaluate", "inspect", "report", "completions"]
    {
        assert_mentions(
            &folder.run(&format!("{command} --help")),
            &["Example", &format!("\n  trainer {command} ")],
        );
    }
    assert_eq!(folder.run_on_threads("1", "train data.csv --target state --model tree --quiet").err, "");
}

//! The printed score holds on new data.

use rand::RngExt;
use serde_json::Value;
use spinney_trainer::support::random::stream;

use crate::{Folder, assert_mentions, cases};

/// Trains, and gives what was printed and the figures of the score.
fn scored(folder: &Folder, arguments: &str) -> (String, Value) {
    let printed = folder.run(&format!("train --target y {arguments}"));
    (printed, folder.score())
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn no_learner_finds_a_signal_in_drift() {
    let learners = [
        "auto --blob 200 --max-comparisons 30",
        "tree",
        "forest --trees 20",
        "adaboost",
        "gbdt",
        "network --hidden 8 --epochs 20",
        "logistic",
    ];
    for (seed, learner) in (0..).zip(learners) {
        let folder = Folder::with(&cases::drift(seed, seed % 2 == 0, true));
        let (printed, metrics) = scored(&folder, &format!("data.csv --model {learner}"));
        assert!(number(&metrics["accuracy"]) < number(&metrics["baseline"]) + 0.15, "{printed}");
        assert_mentions(&printed, &["Held out: ", "5 blocks of time"]);
    }
}

#[test]
fn one_random_walk_does_not_predict_another() {
    // Two walks can go together by chance, so it is the mean that must be low. By rows, each scores over 0.95.
    let r2 = |seed| {
        let folder = Folder::with(&cases::drift(seed, false, false));
        number(&scored(&folder, "data.csv --model forest --trees 10").1["r2"])
    };
    let all = [0, 1, 2, 3].map(r2);
    assert!(all.iter().sum::<f64>() / 4.0 < 0.3, "{all:?}");
}

#[test]
fn a_copy_of_a_row_is_no_test_of_it() {
    let folder = Folder::with(&cases::coins(4));
    folder.write("once.csv", &cases::coins(1));
    for data in ["data.csv", "once.csv once.csv"] {
        for learner in ["forest --trees 20", "tree --prune 0", "gbdt"] {
            let (printed, metrics) = scored(&folder, &format!("{data} --model {learner}"));
            assert!((0.35..0.65).contains(&number(&metrics["accuracy"])), "{data}: {printed}");
        }
    }
}

#[test]
fn independent_rows_are_held_out_one_by_one_in_any_order() {
    let mut random = stream(0, "independent", 0);
    let mut row = |_| {
        let class = random.random_range(0..2);
        let [a, b] = [2.0 * f64::from(class) + cases::noise(&mut random), cases::noise(&mut random)];
        (class, a, format!("{a:.3},{b:.3},c{class}"))
    };
    let shuffled: Vec<_> = (0..2000).map(&mut row).collect();
    let (mut by_class, mut by_feature) = (shuffled.clone(), shuffled.clone());
    by_class.sort_by_key(|row| row.0);
    by_feature.sort_by(|a, b| a.1.total_cmp(&b.1));
    for rows in [shuffled, by_class, by_feature] {
        let folder = Folder::with(&cases::table("a,b,y", rows.into_iter().map(|row| row.2)));
        let (printed, metrics) = scored(&folder, "data.csv --model logistic");
        // Means that are two deviations apart allow an accuracy of 0.841.
        assert!((number(&metrics["accuracy"]) - 0.841).abs() < 0.05, "{printed}");
        assert_mentions(&printed, &["Held out: a fifth of the 2000 rows."]);
    }
}

#[test]
fn classes_that_follow_one_another_are_each_cut_into_blocks() {
    let (mut random, mut walk) = (stream(0, "following", 0), 0.0);
    let row = |row: usize| {
        walk += cases::noise(&mut random);
        format!("{walk:.3},{:.3},c{}", (row / 300 * 10) as f64 + cases::noise(&mut random), row / 300)
    };
    let folder = Folder::with(&cases::table("walk,x,y", (0..900).map(row)));
    let (printed, metrics) = scored(&folder, "data.csv --model logistic");
    assert!(number(&metrics["accuracy"]) > 0.95, "{printed}");
    assert_mentions(&printed, &["5 blocks of time"]);
}

#[test]
fn a_clock_earns_no_score() {
    let mut random = stream(0, "clock", 0);
    let row = |row: usize| format!("{},{:.3},c{}", row * 20, cases::noise(&mut random), row / 200);
    let folder = Folder::with(&cases::table("ms,a,y", (0..600).map(row)));
    let (printed, metrics) = scored(&folder, "data.csv --model tree");
    assert!(number(&metrics["accuracy"]) < 0.48, "{printed}");
}

#[test]
fn a_perfect_score_on_eight_rows_comes_with_its_range() {
    let row = |row: usize| format!("{},c{}", (row % 2 * 100 + row * 17 % 41) as f64 + 0.5, row % 2);
    let folder = Folder::with(&cases::table("x,y", (0..40).map(row)));
    // Wilson's interval for 8 of 8.
    assert_mentions(&scored(&folder, "data.csv --model tree").0, &["accuracy 1.0000", "0.6756 to 1.0000"]);
}

/// The first interval on a report's page.
fn reported_interval(folder: &Folder) -> [f64; 2] {
    folder.run("report model.json data.csv");
    let page = String::from_utf8(folder.read("report.html")).unwrap();
    let words: Vec<_> = page.split(|c: char| !c.is_alphanumeric() && c != '.').collect();
    let interval = |words: &[&str]| Some([words[0].parse().ok()?, words[2].parse().ok()?]);
    words.windows(3).filter(|words| words[1] == "to").find_map(interval).unwrap()
}

#[test]
fn the_report_counts_groups_and_recordings_and_not_their_rows() {
    // Of eight units, two have the wrong label throughout. By rows the interval would be under 0.1 wide.
    let mut random = stream(0, "units", 0);
    let mut sample = |unit: usize| {
        let x = (100 * (unit % 2)) as f64 + cases::noise(&mut random);
        format!("{unit},{x:.3},c{}", (unit + usize::from(unit >= 6)) % 2)
    };
    let interleaved = cases::table("unit,x,y", (0..1600).map(|row| sample(row % 8)));
    let recorded = cases::table("unit,x,y", (0..6400).map(|row| sample(row / 800)));
    for (table, flags) in [(interleaved, "--group unit"), (recorded, "--window 8 --recording unit")] {
        let folder = Folder::with(&table);
        folder.run(&format!("train data.csv --target y --model tree --prune 0 --max-depth 1 {flags}"));
        let [least, most] = reported_interval(&folder);
        assert!(least < 0.5 && most > 0.9, "{flags}: {least} to {most}");
    }
}

#[test]
fn a_subject_of_several_recordings_is_pointed_out() {
    let mut rows = cases::shaking(400.0, 0);
    rows = cases::table(
        "subject,run,x,y",
        rows.lines().skip(1).enumerate().map(|(row, cells)| format!("s{},{cells}", row / 1024)),
    );
    let folder = Folder::with(&rows);
    let train = "train data.csv --target y --window 64 --recording run --model tree --no-score";
    assert_mentions(&folder.notes_of(train), &["--group subject"]);
    assert!(!folder.notes_of(&format!("{train} --group subject")).contains("--group"));
}

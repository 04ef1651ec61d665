//! `train --like` compares the two models only on rows that are new to both.

use std::fs;
use std::ops::Range;

use rand::RngExt;
use spinney_trainer::support::random::stream;

use crate::{Folder, checkout};

/// Writes a take of each class for each wearer. The classes mean nothing, so a model can only know those that it saw.
fn write_takes(folder: &Folder, name: &str, wearers: Range<u64>) {
    for wearer in wearers {
        let mut random = stream(wearer, "wearer", 0);
        for label in ["sit", "walk"] {
            let [x, y] = [(); 2].map(|()| random.random_range(-9000..9000));
            let mut line =
                |_| format!("{},{}\n", x + random.random_range(0..99), y + random.random_range(0..99));
            let lines: String = (0..160).map(&mut line).collect();
            folder.write(&format!("{name}/{label}/{wearer}.csv"), format!("x,y\n{lines}"));
        }
    }
}

/// The number of rows that were compared, and the scores of the new and the deployed model.
fn compared(printed: &str) -> (usize, [f64; 2]) {
    let line = printed.lines().find(|line| line.starts_with("On the same")).expect(printed);
    let numbers: Vec<f64> = line.split(' ').filter_map(|word| word.parse().ok()).collect();
    (numbers[0] as usize, [numbers[1], numbers[2]])
}

#[test]
fn old_data_beside_the_new_does_not_flatter_the_deployed_model() {
    let folder = Folder::new();
    write_takes(&folder, "old", 0..30);
    write_takes(&folder, "new", 30..45);
    for (flags, a_take) in
        [("--window 32 --hop 32 --model forest --trees 5", 5), ("--model forest --trees 5", 160)]
    {
        folder.trainer(&format!("train old {flags} -o old.json"));
        let printed = folder.trainer("train old new --like old.json");
        let (rows, [new, deployed]) = compared(&printed);
        // With the old wearers, the deployed model would score about 0.83.
        assert!((20 * a_take..=30 * a_take).contains(&rows) && new < 0.7 && deployed < 0.7, "{printed}");
        assert!(!printed.contains("is worse"), "{printed}");

        for arguments in ["old", "new --validation old"] {
            let printed = folder.trainer(&format!("train {arguments} --like old.json"));
            assert!(printed.contains("that the deployed model did not learn from"), "{printed}");
            assert!(!printed.contains("for the deployed one"), "{printed}");
        }
    }
}

#[test]
fn a_model_that_is_worse_on_new_rows_gets_a_warning() {
    let folder = Folder::new();
    let rows = |numbers: Range<usize>, edge: usize| {
        let row = |row: usize| {
            format!("{},{row},{}\n", row * 37 % 100, if row * 37 % 100 < edge { "low" } else { "high" })
        };
        format!("level,noise,state\n{}", numbers.map(row).collect::<String>())
    };
    folder.write("old.csv", rows(0..300, 40));
    folder.write("new.csv", rows(300..600, 70));
    folder.write("check.csv", rows(600..900, 40));
    folder.trainer("train old.csv --target state --features level,noise --model tree --blob 1K -o old.json");
    let printed = folder.trainer("train new.csv --like old.json");
    assert_eq!(compared(&printed).1.map(|score| (score * 10.0).round()), [10.0, 7.0]);
    assert!(!printed.contains("worse"), "{printed}");
    let printed = folder.trainer("train new.csv --like old.json --validation check.csv");
    let (rows, [new, deployed]) = compared(&printed);
    // The digest takes about one new row in a hundred for an old one.
    assert!(rows > 290 && (new - 0.7).abs() < 0.02 && deployed == 1.0, "{printed}");
    assert!(printed.contains("the new model is worse"), "{printed}");

    // With no digest every row counts, so the figures are those of `evaluate`.
    let mut old = folder.model("old.json");
    old.training.learned_from = None;
    old.save(folder.path("old.json")).unwrap();
    let printed = folder.trainer("train new.csv --like old.json --validation check.csv");
    let [new, deployed] = ["model.json", "old.json"].map(|model| {
        let metrics = folder.trainer(&format!("-q evaluate {model} check.csv --json"));
        serde_json::from_str::<serde_json::Value>(&metrics).unwrap()["accuracy"].as_f64().unwrap()
    });
    let both = format!("{new:.4} for the new model, and {deployed:.4} for the deployed one");
    assert!(printed.contains(&both) && printed.contains("the new model is worse"), "{printed}");
}

#[test]
fn a_released_model_has_no_record_of_its_rows_and_so_needs_a_table() {
    let folder = Folder::new();
    fs::copy(checkout("tests/fixtures/v2/forest.json"), folder.path("old.json")).unwrap();
    fs::copy(checkout("tests/fixtures/v1/rows.data"), folder.path("rows.csv")).unwrap();
    let printed = folder.trainer("train rows.csv --like old.json");
    assert!(printed.contains("does not record which rows") && printed.contains("--validation"), "{printed}");
    assert!(
        folder
            .trainer("train rows.csv --like old.json --validation rows.csv")
            .contains("for the deployed one")
    );
}

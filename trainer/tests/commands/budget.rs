use crate::{Folder, assert_mentions};

#[test]
fn train_shows_what_flash_buys_and_export_keeps_to_the_budget() {
    let folder = Folder::with_readings();
    let summary = folder.run("train data.csv --target state --blob 0.25K");
    assert_mentions(
        &summary,
        &["whole flash  cycles  validation score", "<- chosen", "held-out", "Held out: "],
    );
    folder.run("export model.bin");
    assert!(folder.read("model.bin").len() <= 256);
    folder.assert_fails("train data.csv --target state --blob 10", 2, &["the least that would do is --blob"]);
}

#[test]
fn shrink_reports_its_cost_and_leaves_its_input_alone() {
    let folder = Folder::with_readings();
    folder.run("train data.csv --target state --model forest --trees 20");
    let before = folder.read("model.json");
    assert_mentions(
        &folder.run("shrink model.json data.csv --blob 300"),
        &["Cost: accuracy went from", "--from shrunk.json"],
    );
    folder.assert_fails("shrink model.json data.csv --blob 300 -o model.json", 2, &["reads it"]);
    assert_eq!(folder.read("model.json"), before);
    folder.run("export model.bin --from shrunk.json");
    assert!(folder.read("model.bin").len() <= 300);
}

#[test]
fn shrink_refuses_rows_that_would_lose_a_class() {
    let folder = Folder::with_readings();
    folder.run("train data.csv --target state --model forest --trees 20");
    let rows = String::from_utf8(folder.read("data.csv")).unwrap();
    let idle: String = rows.split_inclusive('\n').filter(|row| !row.contains("busy")).take(20).collect();
    folder.write("idle.csv", &idle);
    folder.assert_fails("shrink model.json idle.csv --blob 300", 3, &["`busy`", "add rows of every class"]);
}

#[test]
fn the_chosen_row_has_the_size_of_the_export() {
    let folder = Folder::with_readings();
    for limit in ["--max-comparisons 12", "--blob 300", "--blob 400 --window 4"] {
        let summary = folder.run(&format!("train data.csv --target state --model gbdt --no-score {limit}"));
        let chosen = summary.lines().find(|row| row.contains("<- chosen")).unwrap().split_whitespace().next();
        folder.run("export model.bin");
        assert_eq!(chosen.unwrap(), folder.read("model.bin").len().to_string(), "{limit}");
    }
}

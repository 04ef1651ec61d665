use crate::{Folder, assert_mentions};

#[test]
fn train_shows_what_flash_buys_and_export_keeps_to_the_budget() {
    let folder = Folder::with_readings();
    let summary = folder.run("train data.csv --target state --flash 0.25K");
    assert_mentions(
        &summary,
        &["bytes  comparisons  validation score", "<- chosen", "held-out", "the runtime adds about"],
    );
    folder.run("export model.bin");
    assert!(folder.read("model.bin").len() <= 256);
    folder.assert_fails(
        "train data.csv --target state --flash 10",
        2,
        &["the least that would do is --flash"],
    );
}

#[test]
fn shrink_reports_its_cost_and_leaves_its_input_alone() {
    let folder = Folder::with_readings();
    folder.run("train data.csv --target state --model forest --trees 20");
    let before = folder.read("model.json");
    assert_mentions(
        &folder.run("shrink model.json data.csv --flash 300"),
        &["Cost: accuracy went from", "--from shrunk.json"],
    );
    folder.assert_fails("shrink model.json data.csv --flash 300 -o model.json", 2, &["reads it"]);
    assert_eq!(folder.read("model.json"), before);
    folder.run("export model.bin --from shrunk.json");
    assert!(folder.read("model.bin").len() <= 300);
}

//! `cargo xtask demo`: from a CSV file to a prediction on a chip, by the commands that a user types.

use anyhow::Result;
use spinney_boards::{Board, cargo, copy_example, root};

use crate::run::Run;
use crate::shell;

/// Where the demo leaves its model, in a firmware crate to start from.
const FOLDER: &str = "target/demo";

pub fn run() -> Result<()> {
    let folder = root().join(FOLDER);
    copy_example(&folder, r#"path = "../../runtime""#)?;
    let trainer = |arguments: &str| {
        shell::run(
            shell::command(&format!("cargo run --quiet --bin trainer -- {arguments}")).current_dir(root()),
        )
    };

    eprintln!("\nTraining a forest on handwritten digits, and exporting it.");
    let forest = "--target target --model forest --trees 20 --max-depth 8";
    trainer(&format!("train data/pendigits/train.csv {forest} -o {FOLDER}/model.json"))?;
    for file in ["model.bin", "model.vectors"] {
        trainer(&format!("export {FOLDER}/{file} --from {FOLDER}/model.json"))?;
    }

    eprintln!("\nRunning it in {FOLDER}, a copy of firmware-example, on a {}.", Board::M0);
    shell::run(cargo(&folder).args(["run", "--target", Board::M0.target]))?;

    eprintln!("\nChecking and measuring it on every core.");
    eprintln!("$ cargo xtask run {FOLDER}/model.json --rows data/pendigits/test.csv");
    let rows = Some(root().join("data/pendigits/test.csv"));
    Run { model: folder.join("model.json"), rows, optimize: None }.run()
}

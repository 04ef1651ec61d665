use std::path::PathBuf;

use crate::data::Target;
use crate::inspect::BlobFacts;
use crate::model::{Budget, Metrics};
use crate::search::Search;
use crate::train::shrink::{Shrunk, shrink};
use crate::{Model, Result};
use clap::{ArgGroup, Args};

use super::budget_flags::BudgetFlags;
use super::console::Console;
use super::outputs::{Overwrite, Written};
use super::table_flags::TableFlags;

/// Fit an existing model to a budget, and say what that cost
#[derive(Args)]
#[command(after_help = "Example:\n  trainer shrink large.json readings.csv --flash 8K")]
#[command(group = ArgGroup::new("limit").args(["flash", "blob", "cycles", "deadline", "cpu", "ram", "max_comparisons"]).required(true).multiple(true))]
pub struct Shrink {
    /// A model.json
    model: PathBuf,
    /// CSV files or folders of typical rows. With the target column, the report has both models' scores
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Where the smaller model goes [default: model.json, or shrunk.json if MODEL is that]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    overwrite: Overwrite,
    /// The column with the right answers [default: the one that the model learned, if it is there]
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    /// Decides every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    budget: BudgetFlags,
    #[command(flatten)]
    table: TableFlags,
}

impl Shrink {
    pub fn run(self, console: &Console) -> Result<()> {
        let check = |output: &PathBuf| {
            self.overwrite.check(
                output,
                Written::Model,
                self.data.iter().chain([&self.model]).map(PathBuf::as_path),
            )
        };
        let default = Some(PathBuf::from("model.json")).filter(|path| check(path).is_ok());
        let output = self.output.clone().or(default).unwrap_or_else(|| "shrunk.json".into());
        check(&output)?;

        let original = Model::load(&self.model)?;
        let mut table = self.table.read_grouped(&original, &self.data)?;
        table.take_testing();
        let target = self.target.as_ref().or(Some(&original.target).filter(|name| table.has_column(name)));
        let (columns, truth, groups) = match target {
            Some(target) => {
                let data = console.noted(original.answers_for(&table, target)?).data;
                (data.columns, Some(data.target), Some(data.groups))
            }
            None => (console.noted(original.columns_from(&table)?), None, None),
        };
        let group = |answers: &Target| groups.map_or_else(|| original.groups_from(&table, answers), Ok);
        let Budget { core, clock, format, form, input, .. } = original.budget;
        let search = Search {
            budget: self.budget.over(Budget { core, clock, format, form, input, ..Budget::default() })?,
            ..Search::default()
        };
        let shrunk = shrink(&original, columns, truth, group, &search, console.run(self.seed))?;
        console.print(cost(&original, &shrunk)?)?;
        super::train::save(&shrunk.model, &output, console)
    }
}

fn cost(original: &Model, shrunk: &Shrunk) -> Result<String> {
    let name = Metrics::score_name;
    let (before, after) = (BlobFacts::of(original)?.bytes, BlobFacts::of(&shrunk.model)?.bytes);
    let mut lines = vec![format!("From {before} to {after} bytes: {}.", shrunk.method)];
    lines.push(match &shrunk.agreement {
        Some(found) => format!(
            "Agreement with the old model on {} rows: {} {:.4}.",
            found.rows(),
            name(found),
            found.score()
        ),
        None => "There are too few rows to measure what that cost.".into(),
    });
    lines.extend(shrunk.before_and_after.as_ref().map(|[before, after]| {
        let caveat = "If the old model was trained on these rows, they flatter it";
        format!("Cost: {} went from {:.4} to {:.4}. {caveat}.", name(before), before.score(), after.score())
    }));
    if let Some([Metrics::Classification(before), Metrics::Classification(after)]) = &shrunk.before_and_after
    {
        let recalls = before.classes.iter().zip(&after.classes);
        let recalls = recalls.filter_map(|(old, new)| Some((&old.label, old.recall?, new.recall?)));
        let worst =
            recalls.max_by(|a, b| (a.1 - a.2).total_cmp(&(b.1 - b.2))).filter(|(_, old, new)| new < old);
        lines.extend(
            worst.map(|(label, old, new)| {
                format!("Recall fell most for {label:?}: from {old:.4} to {new:.4}.")
            }),
        );
    }
    Ok(lines.join("\n") + "\n")
}

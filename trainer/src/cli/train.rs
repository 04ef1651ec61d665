use std::path::{Path, PathBuf};

use crate::data::table::{PathPart, Roles, Table, Task};
use crate::data::window::{Settings, Windows};
use crate::inspect::Summary;
use crate::learn::{InNameOrder, Learner};
use crate::model::Score;
use crate::train::{Options, Scoring, train};
use crate::{Dataset, Model, Result};
use clap::Args;

use super::console::{Console, shell_word};
use super::learner_flags::LearnerFlags;
use super::operating_flags::OperatingFlags;
use super::outputs::{Overwrite, Written};
use super::table_flags::TableFlags;
use super::window_flags::WindowFlags;

/// Fit a model to a table, and save it as model.json
#[derive(Args)]
#[command(
    after_help = "Example:\n  trainer train readings.csv --target state --flash 4K\n  trainer train readings.csv --target state --model forest --trees 20 --max-depth 8\n  trainer train samples.csv --target state --window 128 --hop 64 --recording run\n  trainer train recordings/ --window 128"
)]
pub struct Train {
    /// CSV files with the same columns, folders of them, or - for standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Where the model goes
    #[arg(short, long, value_name = "FILE", default_value = "model.json")]
    output: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
    /// Decides every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Give each class the same total weight, however rare it is
    #[arg(long)]
    balance: bool,
    /// Score the model on this table instead of on rows held out
    #[arg(long, value_name = "FILE")]
    validation: Option<PathBuf>,
    /// Do not estimate how well the model does on new rows
    #[arg(long, conflicts_with = "validation")]
    no_score: bool,
    #[command(flatten)]
    columns: ColumnFlags,
    #[command(flatten)]
    window: WindowFlags,
    #[command(flatten)]
    learner: LearnerFlags,
    #[command(flatten)]
    operating_point: OperatingFlags,
    #[command(flatten)]
    table: TableFlags,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Columns")]
struct ColumnFlags {
    /// The column to predict [default: the labels are the names of the sub-folders, or else of the files]
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    /// [default: classification for text, or for up to 32 whole numbers that repeat]
    #[arg(long)]
    task: Option<Task>,
    /// The columns to learn from, in the order of a device's row [default: all that can serve]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    features: Option<Vec<String>>,
    /// Columns to leave out
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    drop: Vec<String>,
    /// Features whose values are categories, even if they are numbers
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    categories: Vec<String>,
    /// The column of row weights
    #[arg(long, value_name = "COLUMN")]
    weight: Option<String>,
    /// Keep rows that share this column's value, such as a subject, on one side of every split
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// As --group, where the subject is in the path: folder, file, or a pattern such as '*_{}_*'
    #[arg(long, value_name = "PART", conflicts_with = "group")]
    group_from: Option<PathPart>,
}

impl Train {
    pub fn run(self, console: &Console) -> Result<()> {
        let learner = self.learner.clone().into_learner(self.operating_point.is_given())?;
        self.overwrite.check(
            &self.output,
            Written::Model,
            self.data.iter().chain(&self.validation).map(PathBuf::as_path),
        )?;
        let ColumnFlags { target, task, features, drop, categories, weight, group, group_from } =
            self.columns.clone();
        let settings = self.window.settings();
        let mut table = self.table.read_new(
            &self.data,
            settings.as_ref().map(|settings| settings.length),
            target.as_deref(),
        )?;
        let target = self.table.target(&mut table, target)?;
        let group = group_from.map(|part| table.group_by_path(&part)).transpose()?.or(group);
        let task = task.or(learner.only_regresses().then_some(Task::Regression));
        let roles = Roles { target, task, features, drop, categories, weight, group };
        let model = match settings {
            Some(settings) => self.on_windows(table, &settings, &roles, &*learner, console)?,
            None => self.on_rows(table, &roles, &*learner, console)?,
        };
        save(&model, &self.output, console)
    }

    fn on_rows(
        &self,
        table: Table,
        roles: &Roles,
        learner: &dyn Learner,
        console: &Console,
    ) -> Result<Model> {
        let data = console.noted(table.dataset(roles)?);
        console.note(describe(&data, "rows"));

        let validation = self.validation.clone().map(|path| {
            self.table.read_like(&table, &data, &path)?.dataset_for(
                &data.features,
                &data.target_name,
                data.target.labels(),
                None,
            )
        });
        let validation = validation.transpose()?.map(|rows| console.noted(rows));
        drop(table);
        let scoring = match &validation {
            Some(rows) => Scoring::On(rows),
            None if self.no_score => Scoring::Skip,
            None => Scoring::Estimate,
        };
        let aimed = self.operating_point.aim(learner, &data)?;
        let learner = InNameOrder(aimed.as_ref().map_or(learner, |aimed| aimed));
        train(&data, &learner, Options { balance: self.balance, scoring }, console.run(self.seed))
    }

    fn on_windows(
        &self,
        table: Table,
        settings: &Settings,
        roles: &Roles,
        learner: &dyn Learner,
        console: &Console,
    ) -> Result<Model> {
        let windows = console.noted(Windows::cut(&table, roles, settings)?);
        console.note(describe(windows.answers(), "windows"));

        let validation = self
            .validation
            .clone()
            .map(|path| self.table.read_like(&table, windows.answers(), &path))
            .transpose()?;
        drop(table);
        let aimed = self.operating_point.aim(learner, windows.answers())?;
        let learner = aimed.as_ref().map_or(learner, |aimed| aimed);
        let held_out = !self.no_score && validation.is_none();
        let mut model = windows.train(learner, self.balance, held_out, console.run(self.seed))?;
        if let Some(table) = validation {
            let metrics = console.noted(model.evaluate(&table, &model.target)?);
            model.training.score = Some(Score { source: "validation-file".to_owned(), metrics });
        }
        Ok(model)
    }
}

fn describe(data: &Dataset, rows: &str) -> String {
    let task = match data.target.labels() {
        Some(labels) => format!("classification into {} classes", labels.len()),
        None => "regression".to_owned(),
    };
    format!("Learning {:?} from {} {rows}: {task} (--task chooses).", data.target_name, data.rows())
}

/// Saves a new model, sums it up, and says what to run next.
pub fn save(model: &Model, path: &Path, console: &Console) -> Result<()> {
    // First, since a model that cannot be encoded must not replace the old file.
    let summary = Summary::new(model)?;
    model.save(path)?;
    model.training.findings.notes.iter().for_each(|note| console.note(super::wording::sentence(note)));
    let from =
        if path == Path::new("model.json") { String::new() } else { format!(" --from {}", shell_word(path)) };
    console.print(format_args!("{summary}Saved {}. Next: trainer export model.bin{from}\n", path.display()))
}

use std::path::{Path, PathBuf};

use crate::data::Scored;
use crate::data::table::{Normal, Roles, Sampling, Sorted, Table, Task};
use crate::inspect::Summary;
use crate::model::PathPart;
use crate::support::phrases::counted;
use crate::train::like::Deployed;
use crate::train::{Examples, Options, Scoring, Trained, choose_length, train_with_answers};
use crate::{Error, Model, Result};
use clap::Args;

use super::console::{Console, shell_word};
use super::learner_flags::LearnerFlags;
use super::normal::{NormalFlag, print_detections};
use super::novelty_flags::NoveltyFlags;
use super::operating_flags::OperatingFlags;
use super::outputs::{Overwrite, Written};
use super::report::Page;
use super::table_flags::{TableFlags, second_target};
use super::window_flags::WindowFlags;
use super::wording::sentence;

/// The flags that `-h` shows, which fit on one screen.
const COMMON: [&str; 10] =
    ["data", "output", "report", "target", "group", "window", "background", "flash", "cycles", "anomaly"];

/// Fit a model to a table, and save it as model.json
#[derive(Args)]
#[command(
    mut_args = |flag| if COMMON.contains(&flag.get_id().as_str()) { flag } else { flag.hide_short_help(true) },
    after_help = "Example:\n  trainer train readings.csv --target state --flash 4K\n  trainer train recordings/ --window auto --flash 12K\n\n--help has every flag.",
    after_long_help = "Example:\n  trainer train readings.csv --target state --flash 4K\n  trainer train readings.csv --target state --model forest --trees 20 --max-depth 8\n  trainer train samples.csv --target state --window 128 --hop 64 --recording run\n  trainer train recordings/ --window auto --flash 12K\n  trainer train recordings/ --window 128 --flash 16K --ram 4K --core m4f --clock 64MHz --cpu 5%\n  trainer train healthy/ --anomaly --window 128 --flash 4K\n  trainer train new/ --like deployed.json"
)]
pub struct Train {
    /// Tables or recordings with the same columns, folders of them, or - for standard input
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
    /// Write a page of HTML on how the model did on rows that it never saw
    #[arg(long, value_name = "FILE", conflicts_with = "no_score")]
    report: Option<PathBuf>,
    /// Make an update that the firmware of this model accepts: the same row, labels, window, kind, format and limits
    #[arg(long, value_name = "OLD.json")]
    #[arg(conflicts_with_all = ["task", "features", "drop", "categories", "window", "format", "no_score"])]
    like: Option<PathBuf>,
    #[command(flatten)]
    columns: ColumnFlags,
    #[command(flatten)]
    window: WindowFlags,
    #[command(flatten)]
    learner: LearnerFlags,
    #[command(flatten)]
    operating_point: OperatingFlags,
    #[command(flatten)]
    novelty: NoveltyFlags,
    #[command(flatten)]
    normal: NormalFlag,
    #[command(flatten)]
    table: TableFlags,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Columns")]
struct ColumnFlags {
    /// The column to predict [default: the labels are the names of the sub-folders, or else of the files]
    #[arg(long, value_name = "COLUMN")]
    target: Vec<String>,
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
        let inputs = self.data.iter().chain(&self.validation).chain(&self.like);
        self.overwrite.check(&self.output, Written::Model, inputs.clone().map(PathBuf::as_path))?;
        if let Some(report) = &self.report {
            self.overwrite.check(report, Written::Report, inputs.map(PathBuf::as_path))?;
            if std::path::absolute(report).ok() == std::path::absolute(&self.output).ok() {
                return Err(Error::setting("report", "names the file that the model goes to".into()));
            }
        }
        if self.columns.target.len() > 1 {
            return Err(second_target(self.columns.target.iter().map(String::as_str)));
        }
        match &self.like {
            Some(path) => self.retrain(&Deployed(Model::load(path)?), console),
            None => self.train_new(console),
        }
    }

    fn train_new(&self, console: &Console) -> Result<()> {
        let (aim, novelty) = (self.operating_point.aim(), self.novelty.novelty());
        let learner = self.learner.clone().into_learner(aim.is_some(), None)?;
        let ColumnFlags { target, task, features, drop, categories, weight, group, group_from } =
            self.columns.clone();
        let sampling = self.window.sampling(Sampling {
            kept: target.iter().chain(&group).chain(&weight).cloned().collect(),
            features: features.clone().unwrap_or_default(),
            ..self.table.sampling()
        });
        let mut table = self.table.read_new(&self.data, sampling.as_ref())?;
        let (testing, read_as) = (table.take_testing(), self.table.read_as(&table, group_from.clone()));
        let mut settings = self.window.settings(learner.budget().format, table.rate())?;
        let is_detector = novelty.is_some_and(|novelty| novelty.alone);
        let mut roles = Roles {
            task: task.or(learner.only_regresses().then_some(Task::Regression)),
            features,
            drop,
            categories,
            weight,
            ..Roles::default()
        };
        let sorted = if is_detector {
            let not_labels = roles.drop.iter().chain(roles.features.iter().flatten()).cloned().collect();
            let known = Normal { not_labels, ..Normal::default() };
            Some(self.keep_normal(&mut table, known, &mut roles)?)
        } else {
            self.refuse_normal()?;
            roles.target = self.table.target(&mut table, target.first().cloned(), group_from.as_ref())?;
            None
        };
        roles.group = group_from.map(|part| table.group_by_path(&part)).transpose()?.or(group);
        let (options, run) =
            (Options { balance: self.balance, aim, novelty, ..Options::default() }, console.run(self.seed));
        if let Some(settings) = settings.as_mut().filter(|_| self.window.is_auto()) {
            settings.length =
                console.noted(choose_length(&table, &roles, settings, &*learner, &options, run)?);
        }
        let mut examples = console.noted(Examples::read(&table, &roles, settings.as_ref())?);
        console.note(describe(&examples, is_detector));
        if let Some(sorted) = &sorted {
            // Later tables may say in this column which rows are anomalies.
            examples.answers_mut().target_name =
                sorted.normal.column.as_deref().unwrap_or("target").to_owned();
        }
        let data_name = table.name();
        std::mem::drop(table);
        let mut validation = match self.validation.clone() {
            Some(path) => Some(self.table.read_like(path, &examples, sampling, read_as.clone())?),
            None => testing
                .filter(|_| !self.no_score)
                .map(|testing| self.table.labelled(testing, examples.answers()))
                .transpose()?,
        };
        let normal = sorted.as_ref().map(|sorted| &sorted.normal);
        if let Some((table, normal)) = validation.as_mut().zip(normal) {
            table.label_for_a_detector_as(&examples.answers().target_name, normal);
        }
        let options = Options { scoring: self.scoring(validation.as_ref()), normal, ..options };
        let Trained { mut model, scored } = train_with_answers(examples, &*learner, &options, run)?;
        model.training.read_as = read_as;
        save(&model, &self.output, console)?;
        sorted.iter().try_for_each(|sorted| print_detections(sorted, &[("the model", &model)], console))?;
        self.conclude(&model, scored.as_ref(), validation.as_ref(), data_name, console)
    }

    fn retrain(&self, deployed: &Deployed, console: &Console) -> Result<()> {
        let (old, aim) = (&deployed.0, self.operating_point.aim().or(deployed.aim()));
        let novelty = self.novelty.novelty().or(deployed.novelty());
        if novelty.map(|new| new.alone) != deployed.novelty().map(|old| old.alone) {
            return Err(Error::settings(
                "--anomaly and --unknown must be as they were for the model of --like".into(),
            ));
        }
        let learner = self.learner.clone().into_learner(aim.is_some(), Some(deployed))?;
        let ColumnFlags { target, weight, group, group_from, .. } = self.columns.clone();
        let is_grouped = group.is_some() || group_from.is_some();
        let read = if is_grouped { TableFlags::read_for } else { TableFlags::read_grouped };
        let mut table = read(&self.table, old, &self.data)?;
        let (testing, mut read_as) = (table.take_testing(), self.table.read_as(&table, group_from.clone()));
        read_as.group_from.take_if(|_| group.is_some());
        let mut roles = Roles { weight, ..Roles::default() };
        let sorted = if old.is_detector() {
            Some(self.keep_normal(&mut table, Normal::of(old), &mut roles)?)
        } else {
            self.refuse_normal()?;
            roles.target = target.first().unwrap_or(&old.target).clone();
            None
        };
        let as_before = old.group_column_in(&table).map(str::to_owned);
        roles.group = group_from.map(|part| table.group_by_path(&part)).transpose()?.or(group).or(as_before);
        let examples = console.noted(deployed.examples(&table, &roles)?);
        let data_name = table.name();
        std::mem::drop(table);
        let mut validation = self
            .validation
            .as_ref()
            .map(|path| self.table.read_for(old, std::slice::from_ref(path)))
            .transpose()?
            .or(testing);
        let normal = sorted.as_ref().map(|sorted| sorted.normal.after(&Normal::of(old)));
        let normal = normal.as_ref();
        if let Some((table, normal)) = validation.as_mut().zip(normal) {
            table.label_for_a_detector_as(&old.target, normal);
        }
        let scoring = self.scoring(validation.as_ref());
        let options = Options { balance: self.balance, scoring, aim, novelty, normal, ..Options::default() };
        let mut successor = deployed.retrain(examples, &*learner, &options, console.run(self.seed))?;
        successor.model.training.read_as = read_as;
        save(&successor.model, &self.output, console)?;
        console.print(format_args!("{}", super::like::comparison(&successor)))?;
        let both = [("the new model", &successor.model), ("the deployed one", old)];
        sorted.iter().try_for_each(|sorted| print_detections(sorted, &both, console))?;
        self.conclude(&successor.model, successor.scored.as_ref(), validation.as_ref(), data_name, console)
    }

    fn scoring<'a>(&self, validation: Option<&'a Table>) -> Scoring<'a> {
        match validation {
            Some(table) => Scoring::On(table),
            None if self.no_score => Scoring::Skip,
            None if self.report.is_some() => Scoring::HoldOut,
            None => Scoring::Estimate,
        }
    }

    /// Writes any report, and ends with the findings.
    fn conclude(
        &self,
        model: &Model,
        scored: Option<&Scored>,
        validation: Option<&Table>,
        data_name: String,
        console: &Console,
    ) -> Result<()> {
        if let Some(path) = &self.report {
            let scored = scored.ok_or_else(|| {
                Error::data("the model was saved, but with no score there is no report".into())
            })?;
            let (data_name, is_held_out) = (&validation.map_or(data_name, Table::name), validation.is_none());
            Page { model_path: &self.output, data_name, data_notes: &[], is_held_out }
                .save(model, scored, path)?;
            console.print(format_args!("Saved {}.\n", path.display()))?;
        }
        model
            .training
            .findings
            .advice
            .iter()
            .try_for_each(|finding| console.print(format_args!("- {}\n", sentence(finding))))
    }

    /// Leaves a detector only its normal rows, and gives them one target.
    fn keep_normal(&self, table: &mut Table, known: Normal, roles: &mut Roles) -> Result<Sorted> {
        let sorted =
            self.normal.sort(table, known, self.columns.target.first().map(String::as_str), &self.table)?;
        roles.drop.extend(sorted.columns.iter().cloned());
        (roles.target, roles.task, roles.all_normal) = (table.label_all("0"), Some(Task::Regression), true);
        Ok(sorted)
    }

    fn refuse_normal(&self) -> Result<()> {
        if self.normal.is_given() {
            Err(Error::setting("normal", "is for a detector, and needs --anomaly".into()))
        } else {
            Ok(())
        }
    }
}

fn describe(examples: &Examples, is_detector: bool) -> String {
    let (data, rows) = (examples.answers(), counted(examples.answers().rows(), examples.noun()));
    let task = match data.target.labels() {
        _ if is_detector => return format!("Learning what is normal from {rows}."),
        Some(labels) => format!("classification into {} classes", labels.len()),
        None => "regression".to_owned(),
    };
    format!("Learning {:?} from {rows}: {task} (--task chooses).", data.target_name)
}

/// Saves a new model, sums it up, and says what to run next.
pub fn save(model: &Model, path: &Path, console: &Console) -> Result<()> {
    // First, since a model that cannot be encoded must not replace the old file.
    let summary = Summary::new(model)?;
    model.save(path)?;
    model.training.findings.notes.iter().for_each(|note| console.note(sentence(note)));
    let from =
        if path == Path::new("model.json") { String::new() } else { format!(" --from {}", shell_word(path)) };
    console.print(format_args!("{summary}Saved {}. Next: trainer export model.bin{from}\n", path.display()))
}

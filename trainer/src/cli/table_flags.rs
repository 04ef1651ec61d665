//! The flags that say how a table is written.

use std::path::PathBuf;

use crate::data::table::{DecimalMark, Files, Format, Normal, Sampling, Table};
use crate::model::{EachRow, PathPart, ReadAs, TimeColumn, TimeUnit};
use crate::support::phrases::listed;
use crate::train::Examples;
use crate::{Dataset, Error, Model, Result};
use clap::Args;
use clap::builder::BoolishValueParser;
use encoding_rs::Encoding;

#[derive(Args)]
#[command(next_help_heading = "Reading tables")]
pub struct TableFlags {
    /// Where in its path a file's label is: file, folder, or a pattern such as '{}_*' [default: with no
    /// target column, the sub-folder's name or else the file's]
    #[arg(long, value_name = "PART")]
    label_from: Option<PathPart>,
    /// Labels for stretches of the recordings: Audacity's label tracks, or a table of recording, label, start and end
    #[arg(long, value_name = "FILE", conflicts_with = "label_from")]
    intervals: Vec<PathBuf>,
    /// The encoding of the text, such as windows-1252 or shift_jis [default: UTF-8, or UTF-16 with its mark]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// The sheet of a workbook [default: the one with numbers]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Take nothing off the lines, whatever text they repeat around their numbers
    #[arg(long)]
    no_wrapping: bool,
    /// The first row is data. The columns are called column1, column2 and so on, or just 1, 2
    #[arg(long)]
    no_header: bool,
    /// Names for the columns of a file with no header
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    columns: Option<Vec<String>>,
    /// The line that holds the column names [default: found below any title or comments]
    #[arg(long, value_name = "N", conflicts_with_all = ["no_header", "columns"])]
    header_line: Option<std::num::NonZeroUsize>,
    /// What stands between cells: one character, tab or space [default: found from the file]
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<u8>,
    /// The decimal mark [default: found from the file]
    #[arg(long, value_name = "MARK")]
    decimal: Option<DecimalMark>,
    /// What means a missing value, such as -999, which the model remembers [default: NA, ?, NaN, null and the like]
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    missing: Option<Vec<String>>,
    /// Skip lines that lost bytes or ran together. In a recording they are missing samples
    #[arg(long)]
    skip_bad_lines: bool,
    /// The clock of a recording, whose gaps end it, or none [default: found by its name or form]
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
    /// What the clock counts [default: found from its name or form]
    #[arg(long, value_name = "UNIT")]
    time_unit: Option<TimeUnit>,
    /// Resample every recording to so many samples a second, or state that of files with no clock [default: as measured]
    #[arg(long, value_name = "HZ", value_parser = hertz)]
    rate: Option<f64>,
    /// Whether empty rows and lines end takes [default: if the takes are of about one length]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    takes: Option<bool>,
    /// What a row of a recording's file holds [default: found from its names and values]
    #[arg(long, value_name = "WHAT")]
    each_row: Option<EachRow>,
}

impl TableFlags {
    /// Reads rows or samples, whichever the model takes, with any labels that are in their paths.
    pub fn read_for(&self, model: &Model, paths: &[PathBuf]) -> Result<Table> {
        let mut table = self.files_for(model, paths)?.for_model(model, self.sampling())?;
        table.label_by_path_as(&model.target, model.output.labels(), self.label_part())?;
        Ok(table)
    }

    /// As [`Self::read_for`], with the groups that the paths have where those of the model's files had them.
    pub fn read_grouped(&self, model: &Model, paths: &[PathBuf]) -> Result<Table> {
        let mut table = self.read_for(model, paths)?;
        if let Some(part) = &model.training.read_as.group_from {
            // Paths of another form name no groups, and are then grouped by file.
            table.group_by_path(part).ok();
        }
        Ok(table)
    }

    /// Reads rows or samples to score a model on, and gives the column of their answers. A detector's rows that have
    /// none, in a column or in their paths, count as normal.
    pub fn read_scored(
        &self,
        model: &Model,
        paths: &[PathBuf],
        target: Option<&str>,
    ) -> Result<(Table, String)> {
        let mut table = self.read_grouped(model, paths)?;
        let mut column = target.unwrap_or(&model.target).to_owned();
        if model.is_detector() && target.is_none() && !table.has_column(&column) {
            column = table.label_for_a_detector(&Normal::of(model));
        }
        Ok((table, column))
    }

    /// Reads rows or samples, whichever the model takes, where each row is to get an answer.
    pub fn read_every_row(&self, model: &Model, paths: &[PathBuf]) -> Result<Table> {
        let files = self.files_for(model, paths)?;
        if model.window.is_some() { files.for_model(model, self.sampling()) } else { files.every_row() }
    }

    fn files_for(&self, model: &Model, paths: &[PathBuf]) -> Result<Files> {
        if model.window.is_none() && !self.intervals.is_empty() {
            return Err(Error::setting("intervals", "is for recordings, and this model takes rows".into()));
        }
        Files::read(paths, &self.format().for_model(model))
    }

    /// Reads rows to learn from, or with a `sampling` recordings.
    pub fn read_new(&self, paths: &[PathBuf], sampling: Option<&Sampling>) -> Result<Table> {
        if sampling.is_none() && self.sampling() != Sampling::default() {
            let flags = "--rate, --time, --time-unit, --takes, --each-row and --intervals";
            return Err(Error::settings(format!("{flags} are for recordings, and need --window")));
        }
        let files = Files::read(paths, &self.format())?;
        match sampling {
            Some(sampling) => files.recordings(sampling),
            None => files.rows(),
        }
    }

    /// The name of the column to learn, which is added from the paths if the user names none.
    pub fn target(
        &self,
        table: &mut Table,
        target: Option<String>,
        groups: Option<&PathPart>,
    ) -> Result<String> {
        let Some(target) = target else { return table.label_by_path(self.label_part(), groups) };
        if self.label_from.is_some() || !self.intervals.is_empty() {
            let other = if self.intervals.is_empty() { "--label-from" } else { "--intervals" };
            return Err(Error::settings(format!(
                "--target and {other} both say where the labels are; pass one"
            )));
        } else if !table.has_column(&target) && target.split(',').all(|name| table.has_column(name)) {
            return Err(second_target(target.split(',')));
        }
        Ok(target)
    }

    /// Reads a file or folder to score on, as the files of these examples were read.
    pub fn read_like(
        &self,
        path: PathBuf,
        examples: &Examples,
        sampling: Option<Sampling>,
        read_as: ReadAs,
    ) -> Result<Table> {
        let files = Files::read(&[path], &Format { remembered: read_as, ..self.format() })?;
        let table = match sampling.zip(examples.window()) {
            Some((sampling, window)) => files.recordings(&sampling.for_window(window))?,
            None => files.rows()?,
        };
        self.labelled(table, examples.answers())
    }

    /// A table to score on, with any labels that its paths have for these answers.
    pub fn labelled(&self, mut table: Table, data: &Dataset) -> Result<Table> {
        table.label_by_path_as(
            &data.target_name,
            data.target.labels().unwrap_or_default(),
            self.label_part(),
        )?;
        Ok(table)
    }

    /// What a model of this table is to remember, whose groups are in this part of the paths.
    pub fn read_as(&self, table: &Table, group_from: Option<PathPart>) -> ReadAs {
        let known = table.read_as(&self.sampling());
        ReadAs {
            label_from: self.label_from.clone().or(known.label_from),
            group_from: group_from.or(known.group_from),
            ..known
        }
    }

    /// Where in the paths the labels are, if the user says.
    pub fn label_part(&self) -> Option<&PathPart> {
        self.label_from.as_ref()
    }

    pub fn format(&self) -> Format {
        Format {
            encoding: self.encoding,
            sheet: self.sheet.clone(),
            no_wrapping: self.no_wrapping,
            no_header: self.no_header,
            columns: self.columns.clone(),
            header_line: self.header_line.map(usize::from),
            delimiter: self.delimiter,
            decimal: self.decimal,
            missing: self.missing.clone(),
            skip_bad_lines: self.skip_bad_lines,
            ..Format::default()
        }
    }

    pub fn sampling(&self) -> Sampling {
        let time = match self.time.as_deref() {
            None => TimeColumn::Found,
            Some("none") => TimeColumn::Ignored,
            Some(name) => TimeColumn::Named(name.to_owned()),
        };
        let Self { each_row, takes, time_unit, rate, .. } = *self;
        Sampling {
            each_row,
            takes,
            time,
            time_unit,
            rate,
            intervals: self.intervals.clone(),
            ..Sampling::default()
        }
    }
}

/// Refuses more targets than one.
pub fn second_target<'a>(names: impl Iterator<Item = &'a str>) -> Error {
    let way_on = "train a model for each, and name the others in --drop";
    Error::settings(format!("--target names {}, and a model has no second target; {way_on}", listed(names)))
}

fn encoding(name: &str) -> std::result::Result<&'static Encoding, &'static str> {
    // Python and Windows have other names for these than the web has.
    let label = match &*name.to_lowercase() {
        "latin-1" | "latin_1" | "ansi" => "latin1".to_owned(),
        "cp932" => "shift_jis".to_owned(),
        "cp936" => "gbk".to_owned(),
        "cp949" => "euc-kr".to_owned(),
        "cp950" => "big5".to_owned(),
        other => other.replace("utf-16-", "utf-16"),
    };
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("give a name such as utf-8, utf-16le, windows-1252, gbk or shift_jis")
}

fn hertz(text: &str) -> std::result::Result<f64, &'static str> {
    let rate = super::budget_flags::quantity(text, &[("", 1.0), ("hz", 1.0), ("k", 1e3), ("khz", 1e3)]);
    rate.ok_or("give a rate above 0, such as 100 or 16kHz")
}

fn delimiter(text: &str) -> std::result::Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] => Ok(byte),
        _ => Err("give one ASCII character, tab or space"),
    }
}

//! The target and the weights, which between them say what rows count.

use std::collections::BTreeSet;

use super::Column;
use super::levels::Levels;
use crate::Result;
use crate::data::Target;
use crate::data::table::Task;
use crate::data::table::sheet::{Origin, number, words};
use crate::model::MAX_CLASSES;
use crate::support::error::{Note, Reading};
use crate::support::phrases::{counted, listed, quoted};

/// A target of whole numbers is taken for classes up to this many distinct ones.
const FEW_CLASSES: usize = 32;

/// So few rows with a word for a missing target are slips, and no class.
const SLIPS: usize = 2;

/// What kind of target to read.
#[derive(Clone, Copy)]
pub(super) enum Wanted<'a> {
    /// One to learn from.
    New(Option<Task>),
    /// One to score a model on, with its labels if it has any.
    Known(Option<&'a [String]>),
}

/// A target's cells in every row.
enum Cells {
    Values(Vec<f64>),
    Labels(Levels),
}

pub(super) struct Answers {
    /// For each of the table's rows, whether it has a target and a weight above zero.
    pub usable: Vec<bool>,
    /// The answers of the usable rows.
    pub target: Target,
    /// The weights of the usable rows.
    pub weights: Option<Vec<f64>>,
}

impl Answers {
    pub fn read(
        column: &Column,
        weight: Option<&Column>,
        wanted: Wanted,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let known = if let Wanted::Known(Some(labels)) = wanted { labels } else { &[] };
        let labels = || Cells::Labels(Levels::keeping(column, known));
        let cells = match wanted {
            Wanted::New(Some(Task::Classification)) | Wanted::Known(Some(_)) => labels(),
            Wanted::New(Some(Task::Regression)) => Cells::Values(
                column.try_numbers()?.map_err(|word| word.not_a_number(Reading::TakeClassifier))?,
            ),
            Wanted::Known(None) => Cells::Values(column.answers()?),
            Wanted::New(None) if column.first().origin == Origin::Added => labels(),
            Wanted::New(None) => values_unless_classes(column)?,
        };
        let mut usable: Vec<_> = match &cells {
            Cells::Values(values) => values.iter().map(|value| !value.is_nan()).collect(),
            Cells::Labels(levels) => levels.rows.iter().map(Option::is_some).collect(),
        };
        column.check_text(&[])?;
        if !usable.contains(&true) {
            return Err(column.error("the target is missing in every row"));
        }
        if usable.contains(&false) {
            notes.push(unlabelled(column, &usable, &cells, wanted)?);
        }
        let weights = weight.map(|weight| weights(weight, &mut usable, notes)).transpose()?;

        let column = column.only(&usable);
        let target = match cells {
            Cells::Values(values) => {
                let kept =
                    values.into_iter().zip(&usable).filter_map(|(value, &usable)| usable.then_some(value));
                finite(&column, kept.collect())?
            }
            Cells::Labels(all) => {
                // A label may have only rows of weight 0.
                let levels = if usable.contains(&false) { Levels::keeping(&column, known) } else { all };
                column.check_text(&levels.values)?;
                match wanted {
                    Wanted::New(_) => new_classes(&column, levels, notes)?,
                    Wanted::Known(_) => known_classes(&column, &levels, known, notes)?,
                }
            }
        };
        Ok(Self { usable, target, weights })
    }

    /// Gives the other rows an answer of 0 and a weight of 1, so that every row keeps its place.
    pub fn fill_gaps(&mut self) {
        fn spread<T: Copy>(values: &mut Vec<T>, usable: &[bool], filler: T) {
            let mut given = std::mem::take(values).into_iter();
            values.extend(
                usable.iter().map(|&usable| usable.then(|| given.next()).flatten().unwrap_or(filler)),
            );
        }
        match &mut self.target {
            Target::Classes { indices, .. } => spread(indices, &self.usable, 0),
            Target::Values(values) => spread(values, &self.usable, 0.0),
        }
        if let Some(weights) = &mut self.weights {
            spread(weights, &self.usable, 1.0);
        }
    }
}

/// The target's numbers, unless it is text or a few whole numbers.
fn values_unless_classes(column: &Column) -> Result<Cells> {
    match column.try_numbers::<f64>()? {
        Ok(values) if are_classes(&values) => Ok(Cells::Labels(Levels::of(column))),
        Ok(values) => Ok(Cells::Values(values)),
        Err(word) => {
            let levels = Levels::of(column);
            let mostly_numbers = levels.numbers().count() * 2 > levels.values.len();
            if number::is_number(word.text) || (mostly_numbers && few_and_whole(levels.numbers()).is_none()) {
                return Err(word.not_a_number(Reading::TaskClassification));
            }
            Ok(Cells::Labels(levels))
        }
    }
}

/// The distinct values, if they are few and whole.
fn few_and_whole(values: impl Iterator<Item = f64>) -> Option<Vec<f64>> {
    let mut seen = Vec::new();
    for value in values.filter(|value| !value.is_nan()) {
        if !seen.contains(&value) {
            (value.fract() == 0.0 && seen.len() < FEW_CLASSES).then(|| seen.push(value))?;
        }
    }
    Some(seen)
}

/// Whether numbers are labels. Those of a short table of measurements are few and whole too, but seldom repeat.
fn are_classes(values: &[f64]) -> bool {
    let Some(distinct) = few_and_whole(values.iter().copied()) else { return false };
    let rows = values.iter().filter(|value| !value.is_nan()).count();
    let span =
        distinct.iter().fold(f64::MIN, |a, &b| a.max(b)) - distinct.iter().fold(f64::MAX, |a, &b| a.min(b));
    let are_codes = span < 2.0 * distinct.len() as f64;
    let rows_a_class = match (distinct.len(), are_codes) {
        (..=4, _) | (..=10, true) => 1,
        (..=10, false) | (_, true) => 2,
        (_, false) => 5,
    };
    rows >= rows_a_class * distinct.len()
}

/// Counts the rows with no target, and shows any text that was taken to mean that. It is an error if
/// that text is as common as a class, since `N/A` may well mean that there is no fault.
fn unlabelled(column: &Column, labelled: &[bool], cells: &Cells, wanted: Wanted) -> Result<Note> {
    let others: Vec<_> = labelled.iter().map(|labelled| !labelled).collect();
    let others = column.only(&others);
    let written = || others.cells().map(|cell| cell.text).filter(|text| !text.is_empty());
    let spellings: BTreeSet<_> = written().collect();
    let skipped = format!("Skipped {} with no target", counted(others.cells().count(), "row"));
    if spellings.is_empty() {
        return Ok(format!("{skipped}.").into());
    }
    let skipped = format!("{skipped} ({}).", listed(&spellings));
    let (Cells::Labels(levels), false) = (cells, column.missing().is_given()) else {
        return Ok(skipped.into());
    };
    // Among numbers, these are what R and pandas write for an empty cell.
    let are_numbers = levels.numbers().count() == levels.values.len();
    let words = written().filter(|text| !(are_numbers && words::is_empty_number(text))).count();
    let rarest = levels.counts().into_iter().min().unwrap_or(0);
    if matches!(wanted, Wanted::New(_))
        && words > SLIPS
        && (words * 20 >= labelled.len() || words * 2 >= rarest)
    {
        let problem =
            format!("{} in {} may be a class or a missing label", listed(&spellings), counted(words, "row"));
        let spellings = spellings.into_iter().map(str::to_owned).collect();
        return Err(column.error(&problem).advise(Reading::LabelOrMissing(spellings)));
    }
    Ok(Note::advising(skipped, Reading::KeepAsLabel))
}

/// The weights above zero. Rows of weight zero stop being usable.
fn weights(column: &Column, usable: &mut [bool], notes: &mut Vec<Note>) -> Result<Vec<f64>> {
    let labelled = usable.to_vec();
    let mut weights: Vec<f64> = column.only(&labelled).numbers()?;
    let is_bad = |weight: f64| !(0.0..f64::INFINITY).contains(&weight);
    if let Some((cell, _)) = column.only(&labelled).cells().zip(&weights).find(|(_, weight)| is_bad(**weight))
    {
        return Err(cell.error("is no weight; a weight is a finite number of 0 or more"));
    }
    usable
        .iter_mut()
        .filter(|usable| **usable)
        .zip(&weights)
        .for_each(|(usable, &weight)| *usable = weight > 0.0);
    let before = weights.len();
    weights.retain(|&weight| weight > 0.0);
    if weights.is_empty() {
        return Err(column.error("every weight is 0"));
    }
    if weights.len() < before {
        notes.push(format!("Skipped {} of weight 0.", counted(before - weights.len(), "row")).into());
    }
    Ok(weights)
}

fn finite(column: &Column, values: Vec<f64>) -> Result<Target> {
    match values.iter().position(|value| value.is_infinite()).and_then(|row| column.cells().nth(row)) {
        Some(cell) => Err(cell.error("cannot be a target, which must be finite")),
        None => Ok(Target::Values(values)),
    }
}

fn new_classes(column: &Column, levels: Levels, notes: &mut Vec<Note>) -> Result<Target> {
    let labels = &levels.values;
    if labels.len() < 2 {
        return Err(column.error(&format!(
            "the target has only one class, {}; a classifier needs rows of two or more, and an empty cell is no class",
            listed(labels)
        )).advise(Reading::Anomaly));
    }
    if labels.len() > MAX_CLASSES {
        let problem = format!("the target has {} classes, and the limit is {MAX_CLASSES}", labels.len());
        return Err(column.error(&problem).advise(Reading::TaskRegression));
    }
    notes.extend(levels.remarks(column.name()).into_iter().map(Note::from));
    // Words among numbers, and words such as `None`, are classes, but may be slips.
    let numbers = levels.numbers().count();
    let is_odd =
        |label: &&String| numbers >= (labels.len() - numbers).max(2) || words::is_missing_number(label);
    let odd: Vec<_> = labels[numbers..].iter().filter(is_odd).collect();
    if !odd.is_empty() {
        notes.push(
            format!("Column {}: {} taken as a class of its own.", quoted(column.name()), listed(odd)).into(),
        );
    }
    let indices = levels.rows.iter().flatten().map(|&level| level as u16).collect();
    Ok(Target::Classes { labels: levels.values, indices })
}

fn known_classes(
    column: &Column,
    levels: &Levels,
    known: &[String],
    notes: &mut Vec<Note>,
) -> Result<Target> {
    let mut labels = known.to_vec();
    let index = |(found, value): (Option<usize>, &String)| {
        found.unwrap_or_else(|| {
            labels.push(value.clone());
            labels.len() - 1
        })
    };
    let index_of: Vec<_> = levels.find_in(known).into_iter().zip(&levels.values).map(index).collect();
    let unseen = &labels[known.len()..];
    if unseen.len() > MAX_CLASSES {
        let problem = format!("the model knows none of {}; its labels are {}", listed(unseen), listed(known));
        return Err(column.error(&problem));
    }
    if !unseen.is_empty() {
        notes.push(
            format!("The model never saw the label {}, so those rows count as wrong.", listed(unseen)).into(),
        );
    }
    let indices = levels.rows.iter().flatten().map(|&level| index_of[level as usize] as u16).collect();
    Ok(Target::Classes { labels, indices })
}

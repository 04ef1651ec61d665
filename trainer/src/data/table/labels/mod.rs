//! Labels and groups that are in the names of files and folders, and which rows they call normal.

mod health;
mod normal;
mod pattern;
mod readings;
mod stem;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub use normal::{Normal, Sorted};

use super::Table;
use super::columns::Column;
use super::sheet::names::{names_a_subject, names_labels, words};
use super::sheet::words::is_date;
use super::sheet::{LABEL, clock, left_out, number};
use crate::model::PathPart;
use crate::support::error::{Choice, Note, Reading};
use crate::support::phrases::{counted, listed, quoted};
use crate::{Error, Result};
use pattern::Purpose;
use readings::Labels;

/// A column with more words, or more numbers, than these holds no labels unless it is named so.
const FEW_WORDS: usize = 64;
const FEW_NUMBERS: usize = 12;
/// A label lasts at least so many samples, and has so many rows of a table.
const ROWS_A_LABEL: usize = 8;

/// One part of the files' paths, which may label them.
pub(super) struct PathLabels {
    /// What messages call it.
    pub name: &'static str,
    /// Each file's, which is empty where it has none.
    pub of_files: Vec<String>,
    /// Whether they look like classes, and not like ways in which one sound machine runs.
    pub may_be_classes: bool,
}

/// Where a file is.
struct Place {
    /// What messages call it.
    name: String,
    /// Its whole path, with `/` between the names.
    path: String,
    /// The name of the innermost folder that holds all of the table's files.
    root: String,
    /// The folders between that and the file.
    folders: Vec<String>,
    stem: String,
}

impl Table {
    /// Gives the name of a column with the labels that came with the files or else are in their paths. With no `part`,
    /// it is an error if a column may hold them, or if the paths allow several readings beside those of the `groups`.
    pub fn label_by_path(&mut self, part: Option<&PathPart>, groups: Option<&PathPart>) -> Result<String> {
        if part.is_none() && self.has_given_labels() {
            return Ok(LABEL.to_owned());
        }
        let mut readings = match part {
            Some(part) => vec![self.labels_in(part)?],
            None => self.refuse_other_labels().and_then(|()| readings::found(&self.places()?, groups))?,
        };
        if readings.len() > 1 {
            let choice = |(part, labels): &Labels| {
                Choice::new("label_from", &part.to_string(), listed(BTreeSet::from_iter(labels)))
            };
            let problem = "the paths give the labels in more than one way".to_owned();
            return Err(
                Error::settings(problem).advise(Reading::Choose(readings.iter().map(choice).collect()))
            );
        }
        let (part, labels) = readings.remove(0);
        if let Some(file) = labels.iter().position(|label| label.contains(char::REPLACEMENT_CHARACTER)) {
            let name = &self.sheets[file].about.name;
            return Err(Error::data(format!("the path {name} is not valid UTF-8; rename it")));
        } else if labels.iter().all(|label| *label == labels[0]) {
            let problem = format!("{} give only one class, {}", source(&part), quoted(&labels[0]));
            return Err(Error::settings(problem).advise(Reading::OtherLabelsOrAnomaly));
        }
        Ok(self.add_labels(&self.free_name(LABEL), &labels, source(&part)))
    }

    /// Refuses to look for labels in the paths where they are more likely elsewhere.
    fn refuse_other_labels(&self) -> Result<()> {
        self.refuse_intervals()?;
        let columns = self.sheets[0].names().filter_map(|name| self.column(name).ok());
        if let Some(column) = columns
            .filter(|column| self.looks_like_labels(column))
            .max_by_key(|column| names_labels(column.name()))
        {
            let problem = format!(
                "no target is given, and column {} of {} looks like one",
                quoted(column.name()),
                self.name()
            );
            return Err(Error::settings(problem).advise(Reading::TargetOrLabelFrom(column.name().to_owned())));
        } else if self.sheets.len() == 1 {
            let problem = format!("no target is given; {} has {}", self.name(), listed(self.names()));
            return Err(Error::settings(problem).advise(Reading::Target));
        }
        Ok(())
    }

    /// Has a column `target` hold the labels, for a model that has the `known` ones. With no `part`, they are the files'
    /// own, or else those that its paths have where the model's did, or else any of the model's that they name.
    pub fn label_by_path_as(
        &mut self,
        target: &str,
        known: &[String],
        part: Option<&PathPart>,
    ) -> Result<()> {
        let found = match part {
            Some(part) => Some(self.labels_in(part)?.1),
            None if self.sheets.iter().any(|sheet| sheet.has(target)) => None,
            None if self.has_given_labels() => {
                self.rename(LABEL, target);
                None
            }
            None if self.sheets.iter().any(|sheet| sheet.about.path.is_none()) => None,
            None => {
                let as_before = self.labels_as_before().map(|(_, labels)| labels);
                let fits =
                    |label: &String| known.contains(label) || known.is_empty() && number::is_number(label);
                let sure = as_before.clone().filter(|labels| labels.iter().all(fits));
                sure.or(readings::known(&self.places()?, known))
                    .or(as_before.filter(|labels| labels.iter().any(fits)))
            }
        };
        found.iter().for_each(|labels| _ = self.add_labels(target, labels, "the paths"));
        Ok(())
    }

    /// What the paths have where those of a model's files had their labels, if they are of that form.
    fn labels_as_before(&self) -> Option<Labels> {
        self.labels_in(self.format.remembered.label_from.as_ref()?).ok()
    }

    fn has_given_labels(&self) -> bool {
        self.sheets[0].about.labelled_by.is_some()
    }

    /// Where only some files came with labels, gives the others the one in their names, or with `intervals` none.
    pub(super) fn complete_given_labels(&mut self, intervals: bool) {
        let Some(source) = self.sheets.iter().find_map(|sheet| sheet.about.labelled_by) else { return };
        for sheet in self.sheets.iter_mut().filter(|sheet| sheet.about.labelled_by.is_none()) {
            let stem = Path::new(&sheet.about.name).file_stem().unwrap_or_default().to_string_lossy();
            let label = if intervals { String::new() } else { stem::label(&stem) };
            sheet.note(format!(
                "has no label in {source}{}",
                if intervals { "" } else { ", and gets that of its name" }
            ));
            sheet.add(LABEL, std::iter::repeat_n(label.as_str(), sheet.rows()));
            sheet.about.labelled_by = Some(source);
        }
        self.label_note = Some(format!("The labels come from {source}.").into());
    }

    /// Each part of the paths that may say which files are faults: `part`, or else the folders and the files' names.
    pub(super) fn path_labels(&self, part: Option<&PathPart>) -> Result<Vec<PathLabels>> {
        if let Some((_, of_files)) =
            part.map(|part| self.labels_in(part)).transpose()?.or(self.labels_as_before())
        {
            return Ok(vec![PathLabels { name: "the path", of_files, may_be_classes: true }]);
        } else if self.has_given_labels() || self.sheets.iter().any(|sheet| sheet.about.path.is_none()) {
            return Ok(Vec::new());
        }
        self.refuse_intervals()?;
        let places = self.places()?;
        let each = |label: &dyn Fn(&Place) -> String| places.iter().map(label).collect::<Vec<_>>();
        let root = &places[0].root;
        // The folder that the user happens to be in says nothing.
        let is_typed = Path::new(&places[0].name).iter().any(|name| name == root.as_str());
        let mut found = Vec::new();
        if is_typed {
            let of_files = each(&|_| stem::without_date(root));
            found.push(PathLabels { name: "the folder's name", of_files, may_be_classes: false });
        }
        let mut is_vouched_for = health::Health::of(root) == Some(health::Health::Normal);
        for depth in 0..places.iter().map(|place| place.folders.len()).max().unwrap_or(0) {
            let of_files = each(&|place| {
                place.folders.get(depth).map_or(String::new(), |name| stem::without_date(name))
            });
            let may_be_classes = !is_vouched_for && !are_regimes(&of_files);
            is_vouched_for |=
                of_files.iter().all(|name| health::Health::of(name) == Some(health::Health::Normal));
            found.push(PathLabels { name: "the folders' names", of_files, may_be_classes });
        }
        let of_files = each(&|place| stem::label(&place.stem));
        // A class has several takes, where a name that only one file has may be any note of the user's.
        let mut takes = BTreeMap::<_, usize>::new();
        of_files.iter().for_each(|label| *takes.entry(label).or_default() += 1);
        let may_be_classes =
            !is_vouched_for && takes.values().all(|&count| count > 1) && !are_regimes(&of_files);
        found.push(PathLabels { name: "the files' names", of_files, may_be_classes });
        Ok(found)
    }

    /// The column that says which rows are anomalies: one that holds labels, or else one that is added from the paths
    /// if any of those says "normal". With neither, every row counts as normal.
    pub fn label_for_a_detector(&mut self, known: &Normal) -> String {
        if let Some(name) = self.label_columns(known).into_iter().next() {
            return name;
        }
        let found = self.places().and_then(|places| readings::found(&places, None)).unwrap_or_default();
        let mut readings = self.labels_as_before().into_iter().chain(found);
        if let Some((part, labels)) =
            readings.find(|(_, labels)| labels.iter().any(|label| known.includes(label)))
        {
            return self.add_labels(&self.free_name(LABEL), &labels, source(&part));
        }
        self.notes.push("The rows have no labels, so all count as normal.".into());
        self.label_all("normal")
    }

    /// Has a column `target` hold [those labels](Self::label_for_a_detector), unless there is one.
    pub fn label_for_a_detector_as(&mut self, target: &str, known: &Normal) {
        if !self.has_column(target) {
            let found = self.label_for_a_detector(known);
            self.rename(&found, target);
        }
    }

    fn rename(&mut self, column: &str, name: &str) {
        let fields = self.sheets.iter_mut().filter_map(|sheet| {
            let place = sheet.find(column).ok()?;
            sheet.fields_mut().get_mut(place)
        });
        fields.for_each(|field| field.name = name.to_owned());
    }

    /// Adds a column that has the same text in every row, and gives its name.
    pub fn label_all(&mut self, label: &str) -> String {
        self.add_by_file(&self.free_name(LABEL), &vec![label.to_owned(); self.sheets.len()])
    }

    /// Adds a column with each file's subject or machine, and gives its name. That is the outermost folder, or
    /// what the file's name has, beside any label that was taken from the path.
    pub fn group_by_path(&mut self, part: &PathPart) -> Result<String> {
        let places = self.places()?;
        let labels = self.sheets.iter().map(|sheet| sheet.added().map_or("", |labels| labels.cells().get(0)));
        let labelled = places.iter().zip(labels);
        let groups: Vec<String> = match part {
            PathPart::Pattern(pattern) => pattern::parts(pattern, &places, Purpose::Groups)?,
            PathPart::Folder => {
                let folder = |(place, label): (&Place, &str)| {
                    let other = place
                        .folders
                        .iter()
                        .find(|name| stem::without_date(name) != label && !stem::is_split(name));
                    let problem = || format!("{} is in no sub-folder that could name its group", place.name);
                    other.cloned().ok_or_else(|| Error::settings(problem()))
                };
                labelled.map(folder).collect::<Result<_>>()?
            }
            PathPart::File => {
                let rest = |(place, label): (&Place, &str)| {
                    let rest = place.stem.replacen(label, "", 1);
                    Some(stem::trimmed(rest.trim_matches('.')))
                        .filter(|rest| !rest.is_empty())
                        .unwrap_or(&place.stem)
                        .to_owned()
                };
                let whole: Vec<_> = labelled.map(rest).collect();
                let short: Vec<_> =
                    whole.iter().map(|name| stem::without_number(name).unwrap_or(name).to_owned()).collect();
                // In `subject_1` the number is no take's.
                if short.iter().all(|name| *name == short[0]) { whole } else { short }
            }
        };
        self.notes.push(format!("The groups are {}.", listed(groups.iter().collect::<BTreeSet<_>>())).into());
        Ok(self.add_by_file(&self.free_name("group"), &groups))
    }

    fn labels_in(&self, part: &PathPart) -> Result<Labels> {
        let labels = match (part, self.places()?) {
            (PathPart::File, places) => readings::of_files(&places),
            (PathPart::Folder, places) => readings::of_folders(&places, true)?,
            (PathPart::Pattern(pattern), places) => pattern::parts(pattern, &places, Purpose::Labels)?,
        };
        Ok((part.clone(), labels))
    }

    fn add_labels(&mut self, name: &str, labels: &[String], source: &str) -> String {
        let mut files = BTreeMap::<_, usize>::new();
        labels.iter().for_each(|label| *files.entry(label).or_default() += 1);
        let files: Vec<_> = files
            .into_iter()
            .map(|(label, files)| format!("{} ({})", quoted(label), counted(files, "file")))
            .collect();
        self.label_note = Some(Note::from(format!("The labels come from {source}: {}.", files.join(", "))));
        self.add_by_file(name, labels)
    }

    /// Adds a column with one value for each file, and gives its name.
    fn add_by_file(&mut self, name: &str, values: &[String]) -> String {
        for (sheet, value) in self.sheets.iter_mut().zip(values) {
            sheet.add(name, std::iter::repeat_n(value.as_str(), sheet.rows()));
        }
        name.to_owned()
    }

    /// This name for a column from the paths, or another if the files use it.
    fn free_name(&self, name: &str) -> String {
        if self.sheets.iter().any(|sheet| sheet.has(name)) {
            format!("{name} from path")
        } else {
            name.to_owned()
        }
    }

    fn places(&self) -> Result<Vec<Place>> {
        let mut places = Vec::new();
        for about in self.sheets.iter().map(|sheet| &sheet.about) {
            let no_path =
                || Error::settings(format!("{} has no name to take a label or a group from", about.name));
            let path = about.path.as_deref().ok_or_else(|| no_path().advise(Reading::Target))?;
            // The folder's real name, where the path has only `.` or `..` for it.
            let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
            let is_relative = folder.components().any(|part| part == std::path::Component::ParentDir);
            let folder = if is_relative { folder.canonicalize() } else { std::path::absolute(folder) }
                .map_err(Error::io(path))?;
            let folders: Vec<_> = folder.iter().map(|name| name.to_string_lossy().into_owned()).collect();
            let whole =
                format!("{}/{}", folders.join("/"), path.file_name().unwrap_or_default().to_string_lossy());
            // The sensor's name is no part of its take's.
            let take =
                about.sensor.as_ref().and_then(|(_, rest)| rest.file_name().filter(|_| !rest.is_dir()));
            let stem = take.or(path.file_stem()).unwrap_or_default().to_string_lossy().into_owned();
            places.push(Place { name: about.name.clone(), path: whole, root: String::new(), folders, stem });
        }
        let shared =
            |place: &Place| place.folders.iter().zip(&places[0].folders).take_while(|(a, b)| a == b).count();
        let depth = places.iter().map(shared).min().unwrap_or(0);
        for place in &mut places {
            place.root = place.folders.drain(..depth).next_back().unwrap_or_default();
        }
        Ok(places)
    }

    /// Whether a column's values last, as labels do.
    fn lasts(&self, column: &Column) -> bool {
        let mut cells: Vec<_> = column
            .cells()
            .map(|cell| cell.text)
            .filter(|cell| !column.missing().among_numbers(cell))
            .collect();
        cells.dedup();
        cells.len() * ROWS_A_LABEL <= self.rows()
    }

    /// Whether a column that is named as a logger's status is one, and no label. It flickers, or never changes.
    fn is_status_byte(&self, column: &Column) -> bool {
        column.no_channel() == Some(left_out::STATUS)
            && (column.few_values(1).is_some()
                || column.few_values(FEW_NUMBERS).is_none()
                || !self.lasts(column))
    }

    /// Whether a column is named like labels, or holds a few words, or a few whole numbers that are no signal.
    fn looks_like_labels(&self, column: &Column) -> bool {
        let name = column.name();
        if names_labels(name)
            || names_a_subject(name)
            || clock::Name::of(name).is_some()
            || column.no_channel().is_some()
        {
            return names_labels(name)
                && !self.is_status_byte(column)
                && column.cells().any(|cell| !cell.text.is_empty());
        }
        let Some(mut values) = column.few_values(FEW_WORDS) else { return false };
        values.retain(|value| !column.missing().among_numbers(value));
        let are_whole = values
            .iter()
            .all(|value| number::parse_either(value).is_some_and(|value: f64| value.fract() == 0.0));
        let is_last =
            !self.has_samples() && self.sheets[0].names().next_back().is_some_and(|last| last == name);
        let lasts = || if is_last { values.len() * ROWS_A_LABEL <= self.rows() } else { self.lasts(column) };
        let are_words = values.iter().all(|value| !number::starts_as_number(value) && !is_date(value));
        values.len() > 1 && (are_words || are_whole && values.len() <= FEW_NUMBERS && lasts())
    }
}

/// What messages call a part of the paths.
fn source(part: &PathPart) -> &'static str {
    match part {
        PathPart::File => "the files' names",
        PathPart::Folder => "the folders' names",
        PathPart::Pattern(_) => "the paths",
    }
}

/// Whether these names differ only in how, where or when a machine ran.
fn are_regimes(names: &[String]) -> bool {
    let named: Vec<_> = BTreeSet::from_iter(names)
        .into_iter()
        .filter(|name| !stem::is_no_class(name))
        .map(|name| words(name))
        .collect();
    let is_shared = |word: &String| named.len() > 1 && named.iter().all(|words| words.contains(word));
    named.iter().flatten().all(|word| is_shared(word) || health::names_a_regime(word))
}

//! Labels and groups that are in the names of files and folders.

mod labels;
mod pattern;
mod stem;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::str::FromStr;

use super::column::Column;
use super::names::{among, words};
use super::words::is_date;
use super::{Normal, Table, clock, giveaway, health, number};
use crate::support::error::{Note, Reading};
use crate::support::phrases::{counted, listed, quoted};
use crate::{Error, Result};
use pattern::Purpose;

/// What a column of labels from paths is called: the first name that the files do not use.
pub(super) const LABEL_NAMES: [&str; 2] = ["label", "label from path"];
const GROUP_NAMES: [&str; 2] = ["group", "group from path"];
/// Words that end the name of a column of labels.
const LABEL_WORDS: &str = "label labels class classes target category activity gesture state status condition fault \
    annotation outcome klasse zustand";

/// A part of a file's path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PathPart {
    /// The file's name, without its number or identifier.
    File,
    /// A sub-folder's name.
    Folder,
    /// What stands for `{}` at the end of the path, where `*` stands for any other text within a name.
    Pattern(String),
}

impl FromStr for PathPart {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        match text {
            "file" => Ok(Self::File),
            "folder" => Ok(Self::Folder),
            _ if pattern::MARKS.iter().flat_map(|mark| text.matches(mark)).count() == 1 => {
                Ok(Self::Pattern(text.replace('\\', "/")))
            }
            _ => Err("give file, folder, or a pattern with one {} in it, such as '{}_*'"),
        }
    }
}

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
    /// Adds a column with each file's label, and gives its name. With no `part`, the label is the sub-folder's
    /// name or else the file's, and it is an error if the files seem to have labels of their own.
    pub fn label_by_path(&mut self, part: Option<&PathPart>) -> Result<String> {
        if part.is_none() {
            let columns = self.names().iter().filter_map(|name| self.column(name).ok());
            let labelled = columns.filter(|column| self.looks_like_labels(column));
            if let Some(column) = labelled.max_by_key(|column| names_labels(column.name())) {
                let problem = format!(
                    "no target is given, and column {} of {} looks like one",
                    quoted(column.name()),
                    self.name()
                );
                return Err(
                    Error::settings(problem).advise(Reading::TargetOrLabelFrom(column.name().to_owned()))
                );
            }
            if self.sheets.len() == 1 {
                let problem = format!("no target is given; {} has {}", self.name(), listed(self.names()));
                return Err(Error::settings(problem).advise(Reading::Target));
            }
        }
        let (labels, source) = self.labels_in(part)?;
        if labels.iter().all(|label| *label == labels[0]) {
            let problem = format!("{} give only one class, {}", source.text, quoted(&labels[0]));
            return Err(Error::settings(problem).advise(Reading::OtherLabelsOrAnomaly));
        }
        let name = self.free_name(LABEL_NAMES);
        self.add_labels(name, &labels, source);
        Ok(name.to_owned())
    }

    /// Adds a column `target` with each file's label, for a model that has the `known` ones. With no `part`, that
    /// happens only if the files have no such column and their paths name the model's labels.
    pub fn label_by_path_as(
        &mut self,
        target: &str,
        known: &[String],
        part: Option<&PathPart>,
    ) -> Result<()> {
        let found = match part {
            Some(_) => Some(self.labels_in(part)?),
            None if self
                .sheets
                .iter()
                .any(|sheet| sheet.path.is_none() || !sheet.matches(target).is_empty()) =>
            {
                None
            }
            None => labels::known(&self.places()?, known),
        };
        if let Some((labels, source)) = found {
            self.add_labels(target, &labels, source);
        }
        Ok(())
    }

    /// Each part of the paths that may say which files are faults: `part`, or else the folders and the files' names.
    pub(super) fn path_labels(&self, part: Option<&PathPart>) -> Result<Vec<PathLabels>> {
        if part.is_some() {
            return Ok(vec![PathLabels {
                name: "the path",
                of_files: self.labels_in(part)?.0,
                may_be_classes: true,
            }]);
        }
        let places =
            self.sheets.iter().all(|sheet| sheet.path.is_some()).then(|| self.places()).transpose()?;
        let Some(places) = places else { return Ok(Vec::new()) };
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
        let is_normal = |label: &String| known.includes(label);
        match self.labels_in(None).ok().filter(|(labels, _)| labels.iter().any(is_normal)) {
            Some((labels, source)) => {
                let name = self.free_name(LABEL_NAMES);
                self.add_labels(name, &labels, source);
                name.to_owned()
            }
            None => {
                self.path_notes.push("The rows have no labels, so all count as normal.".into());
                self.label_all("normal")
            }
        }
    }

    /// Adds a column that has the same text in every row, and gives its name.
    pub fn label_all(&mut self, label: &str) -> String {
        let name = self.free_name(LABEL_NAMES);
        self.sheets.iter_mut().for_each(|sheet| sheet.add_column(name, label));
        name.to_owned()
    }

    /// Adds a column with each file's subject or machine, and gives its name. That is the outermost folder, or
    /// what the file's name has, beside any label that was taken from the path.
    pub fn group_by_path(&mut self, part: &PathPart) -> Result<String> {
        let places = self.places()?;
        let labels = self
            .sheets
            .iter()
            .map(|sheet| sheet.columns.last().filter(|_| sheet.added > 0).map_or("", |labels| labels.get(0)));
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
        let name = self.free_name(GROUP_NAMES);
        self.sheets.iter_mut().zip(&groups).for_each(|(sheet, group)| sheet.add_column(name, group));
        self.path_notes
            .push(format!("The groups are {}.", listed(groups.iter().collect::<BTreeSet<_>>())).into());
        Ok(name.to_owned())
    }

    fn labels_in(&self, part: Option<&PathPart>) -> Result<labels::Labels> {
        let places = self.places()?;
        match part {
            None => labels::found(&places),
            Some(PathPart::File) => labels::of_files(&places, true),
            // The files of one class are all in its folder.
            Some(PathPart::Folder) if places.iter().all(|place| place.folders.is_empty()) => Ok((
                places.iter().map(|place| stem::without_date(&place.root)).collect(),
                "the folders' names".into(),
            )),
            Some(PathPart::Folder) => labels::of_folders(&places, true),
            Some(PathPart::Pattern(pattern)) => {
                Ok((pattern::parts(pattern, &places, Purpose::Labels)?, "the paths".into()))
            }
        }
    }

    fn add_labels(&mut self, name: &str, labels: &[String], source: Note) {
        let mut files = BTreeMap::<_, usize>::new();
        for (sheet, label) in self.sheets.iter_mut().zip(labels) {
            sheet.add_column(name, label);
            *files.entry(label).or_default() += 1;
        }
        let files: Vec<_> = files
            .into_iter()
            .map(|(label, files)| format!("{} ({})", quoted(label), counted(files, "file")))
            .collect();
        let text = format!("The labels come from {}: {}.", source.text, files.join(", "));
        self.label_note = Some(Note { text, ..source });
    }

    fn free_name(&self, [plain, other]: [&'static str; 2]) -> &'static str {
        if self.sheets.iter().all(|sheet| sheet.matches(plain).is_empty()) { plain } else { other }
    }

    fn places(&self) -> Result<Vec<Place>> {
        let mut places = Vec::new();
        for sheet in &self.sheets {
            let no_path =
                || Error::settings(format!("{} has no name to take a label or a group from", sheet.name));
            let path = sheet.path.as_deref().ok_or_else(|| no_path().advise(Reading::Target))?;
            // The folder's real name, where the path has only `.` or `..` for it.
            let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
            let is_relative = folder.components().any(|part| part == std::path::Component::ParentDir);
            let folder = if is_relative { folder.canonicalize() } else { std::path::absolute(folder) }
                .map_err(Error::io(path))?;
            let folders: Vec<_> = folder.iter().map(|name| name.to_string_lossy().into_owned()).collect();
            let whole =
                format!("{}/{}", folders.join("/"), path.file_name().unwrap_or_default().to_string_lossy());
            places.push(Place {
                name: sheet.name.clone(),
                path: whole,
                root: String::new(),
                folders,
                stem: stem::of(path),
            });
        }
        let shared =
            |place: &Place| place.folders.iter().zip(&places[0].folders).take_while(|(a, b)| a == b).count();
        let depth = places.iter().map(shared).min().unwrap_or(0);
        for place in &mut places {
            place.root = place.folders.drain(..depth).next_back().unwrap_or_default();
        }
        Ok(places)
    }

    /// Whether a column is named like labels, or holds a few words, or a few whole numbers that are no signal.
    fn looks_like_labels(&self, column: &Column) -> bool {
        const FEW_WORDS: usize = 64;
        const FEW_NUMBERS: usize = 12;
        /// A label lasts at least so many samples, and has so many rows of a table.
        const ROWS_A_LABEL: usize = 8;
        let name = column.name();
        if names_labels(name) || giveaway::names_a_subject(name) || clock::Name::of(name).is_some() {
            return names_labels(name) && column.cells().any(|cell| !cell.text.is_empty());
        }
        let (mut values, mut changes, mut previous) = (BTreeSet::new(), 0, "");
        for cell in column.cells().filter(|cell| !column.missing().among_numbers(cell.text)) {
            if std::mem::replace(&mut previous, cell.text) != cell.text {
                changes += 1;
                values.insert(cell.text);
            }
            if values.len() > FEW_WORDS {
                return false;
            }
        }
        let are_whole = values
            .iter()
            .all(|value| number::parse_either(value).is_some_and(|value: f64| value.fract() == 0.0));
        let is_last = !self.format.samples && self.names().last().is_some_and(|last| last == name);
        let lasts = if is_last { values.len() } else { changes } * ROWS_A_LABEL <= self.rows();
        let are_words = values.iter().all(|value| !number::starts_as_number(value) && !is_date(value));
        values.len() > 1 && (are_words || are_whole && values.len() <= FEW_NUMBERS && lasts)
    }
}

/// Whether a name is such as `label`, `Activity` or `class_id`.
pub(super) fn names_labels(name: &str) -> bool {
    let mut words = words(name);
    words.retain(|word| !among("id name code no", word));
    words.last().is_some_and(|word| among(LABEL_WORDS, word))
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

//! LightGBM saves the lists of a frame's categories in order, but not which columns they belong to.

use crate::import::json::Spelled;
use crate::import::{Categories, Known, damaged};
use crate::support::error::Importing;
use crate::support::phrases::{counted, listed, quoted};
use crate::{Error, Result};

/// The categories of each column that has some. `infos` are the words of `feature_infos`.
pub fn categories(json: Option<&str>, names: &[String], infos: &[&str], known: &Known) -> Result<Categories> {
    let lists: Option<Vec<Vec<Spelled>>> = serde_json::from_str(json.unwrap_or("null")).map_err(damaged)?;
    let spell = |list: Vec<Spelled>| list.into_iter().map(|category| category.0).collect::<Vec<_>>();
    let lists: Vec<_> = lists.unwrap_or_default().into_iter().map(spell).collect();
    let columns = match (&known.categories, known.category_names) {
        (Some(given), _) if given.len() == lists.len() => given.keys().copied().collect(),
        (Some(given), _) => {
            return Err(Error::data(format!(
                "the model was trained on {} of pandas categories, and the rows have {}",
                counted(lists.len(), "column"),
                given.len()
            )));
        }
        (None, Some(given)) => named(given, names, lists.len())?,
        (None, None) => deduce(&lists, infos).ok_or_else(|| {
            let examples = listed(lists.iter().filter_map(|list| list.first()));
            Error::model(format!(
                "the file does not show which columns its pandas categories belong to, such as {examples}"
            ))
            .advise(Importing::NameCategories)
        })?,
    };
    Ok(columns.into_iter().zip(lists).filter(|(_, list)| !list.is_empty()).collect())
}

fn named(given: &[String], names: &[String], lists: usize) -> Result<Vec<usize>> {
    let refuse = |problem: String| Error::setting("categories", problem);
    // LightGBM puts an underscore for each space in a name.
    let place = |name: &String| {
        (names.iter().position(|own| *own == name.replace(' ', "_")))
            .ok_or_else(|| refuse(format!("names {}, which is not one of {}", quoted(name), listed(names))))
    };
    let mut columns = given.iter().map(place).collect::<Result<Vec<_>>>()?;
    columns.sort_unstable();
    columns.dedup();
    if columns.len() != lists {
        return Err(refuse(format!(
            "names {}, but the file has categories for {lists}",
            counted(columns.len(), "column")
        )));
    }
    Ok(columns)
}

/// What training saw in a column.
#[derive(Clone, Copy, PartialEq)]
enum Seen {
    /// Too little to split on.
    Nothing,
    /// Codes up to this one, which were declared categorical.
    Categories(usize),
    /// A range of whole numbers from zero or more up to this one, as an ordered category gives.
    Counts(usize),
    Other,
}

impl Seen {
    fn of(info: &str) -> Self {
        let codes = info.trim_matches(['[', ']']).split(':').map(|code| code.parse::<usize>().ok());
        match (info, info.starts_with('[')) {
            ("none", _) => Self::Nothing,
            (_, false) => Self::Categories(codes.flatten().max().unwrap_or(0)),
            (_, true) => {
                codes.reduce(|least, most| least.and(most)).flatten().map_or(Self::Other, Self::Counts)
            }
        }
    }

    fn fits(self, categories: usize) -> bool {
        match self {
            Self::Nothing => true,
            Self::Categories(most) | Self::Counts(most) => most < categories,
            Self::Other => false,
        }
    }
}

/// The column of each list, unless the file leaves that open.
fn deduce(lists: &[Vec<String>], infos: &[&str]) -> Option<Vec<usize>> {
    let seen: Vec<_> = infos.iter().map(|info| Seen::of(info)).collect();
    let sizes = || lists.iter().map(Vec::len);
    // The usual case: the lists are those of the categorical columns, and none suits another column better.
    let declared: Vec<_> =
        (0..seen.len()).filter(|&column| matches!(seen[column], Seen::Categories(_))).collect();
    let suits = |(&column, size): (&usize, usize)| {
        let last = size.saturating_sub(1);
        seen[column] == Seen::Categories(last)
            || seen[column].fits(size) && !seen.contains(&Seen::Counts(last))
    };
    if declared.len() == lists.len() && declared.iter().zip(sizes()).all(suits) {
        return Some(declared);
    }
    // Otherwise the earliest columns that fit must also be the latest.
    let (mut rising, mut falling) = (0..seen.len(), (0..seen.len()).rev());
    let earliest: Vec<_> =
        sizes().map(|size| rising.find(|&column| seen[column].fits(size))).collect::<Option<_>>()?;
    let latest = sizes().rev().map(|size| falling.find(|&column| seen[column].fits(size)));
    latest.eq(earliest.iter().rev().copied().map(Some)).then_some(earliest)
}

//! LightGBM's text model.

mod pandas;
mod text;
mod trees;

use self::text::File;
use self::trees::{Nodes, Use};
use super::column::{Column, Step, Values};
use super::inputs::Inputs;
use super::splits::{MAX_SPLITS, Splits, ensemble, too_many};
use super::{Imported, Known, Shape, damaged, other_objective, unknown, unsupported};
use crate::Result;
use crate::model::Link;
use crate::model::fitted::FittedTrees;
use crate::support::phrases::listed;

/// LightGBM reads any value this close to zero as zero.
pub const ZERO: f32 = 1e-35;

#[rustfmt::skip]
const HEADER_KEYS: [&str; 12] = [
    "version", "num_tree_per_iteration", "max_feature_idx", "objective", "average_output", "feature_names",
    "feature_infos", "tree_sizes",
    // These change no answer.
    "num_class", "label_index", "monotone_constraints", "boost_from_average",
];

pub fn read(bytes: &[u8], known: Known) -> Result<Imported> {
    let file = File::parse(std::str::from_utf8(bytes).map_err(damaged)?)?;
    let header = file.header;
    header.only(&HEADER_KEYS, "LightGBM's header")?;
    let version = header.version();
    if !["v2", "v3", "v4"].contains(&version) {
        return Err(unknown("version", version, "LightGBM's header"));
    }
    let features = header.number::<usize>("max_feature_idx")?.saturating_add(1);
    let shape = Shape::new(features, header.number("num_tree_per_iteration")?)?;
    let (link, mut factor) = objective(header.get("objective").unwrap_or("custom"))?;
    let count = file.trees().count();
    let is_declared = [0, count].contains(&header.words("tree_sizes").count());
    if (link == Some(Link::Softmax)) != (shape.scores > 1) || count % shape.scores != 0 || !is_declared {
        return Err(damaged(format!(
            "{count} trees, {} to an iteration, do not fit its header",
            shape.scores
        )));
    }
    if header.get("average_output").is_some() {
        if version == "v2" && link.is_some() {
            return Err(unsupported(
                "a forest of classes from LightGBM 2, whose releases differ on what it means",
            ));
        }
        factor /= (count / shape.scores) as f64;
    }

    let leaves = file.trees().map(|tree| tree.number::<usize>("num_leaves").unwrap_or(0));
    if leaves.fold(0, usize::saturating_add).saturating_sub(count) > MAX_SPLITS {
        return Err(too_many("splits"));
    }
    let (mut splits, mut uses) = (Splits::new(count)?, vec![Use::default(); features]);
    let trees = file.trees().map(|tree| Nodes::read(tree, &mut uses)).collect::<Result<Vec<_>>>()?;
    let mut names: Vec<String> = header.list("feature_names", features)?;
    let infos: Vec<_> = header.words("feature_infos").take(features).collect();
    let categories = pandas::categories(file.categories, &names, &infos, &known)?;
    let (width, mut columns) = known.columns(shape, &categories)?;
    read_zeros(&mut columns, &uses)?;

    let mut inputs = Inputs::new(width, columns)?;
    let trees = trees.iter().enumerate();
    let trees =
        trees.map(|(index, nodes)| Ok((index % shape.scores, nodes.tree(factor, &mut inputs, &mut splits)?)));
    let fitted =
        ensemble(link, vec![0.0; shape.scores], FittedTrees::Numbers(trees.collect::<Result<_>>()?))?;
    let mut imported = Imported::new("lightgbm", inputs, fitted);
    imported.unknowns.push("LightGBM's file would not hold an `init_score`, so none is added.".into());
    if !categories.is_empty() && known.category_names.is_none() {
        imported.unknowns.push(
            format!(
                "The file does not say which columns were pandas categories. By their values they are {}.",
                listed(categories.keys().map(|&column| &names[column]))
            )
            .into(),
        );
    }
    // These are what LightGBM makes up for columns with no names.
    if known.front.is_some()
        || names.iter().enumerate().all(|(index, name)| *name == format!("Column_{index}"))
    {
        names.clear();
    }
    imported.name_from_file(&names, &[]).map(|()| imported)
}

/// Adds what LightGBM makes of zero, and of values near it.
fn read_zeros(columns: &mut [Column], uses: &[Use]) -> Result<()> {
    let has_sentinel = uses.iter().any(|own| own.zero_is_missing);
    for (column, own) in columns.iter_mut().zip(uses) {
        if own.zero_is_missing && own.only_nan_is_missing {
            return Err(unsupported("trees of which only some were trained with zero_as_missing"));
        }
        // Category 0 is not missing, and a sentinel spares only the features that are categories.
        if let (true, Some(last), Values::Numbers(_)) = (has_sentinel, own.last_category, &column.values) {
            column.number(&(0..=last).map(|code| code.to_string()).collect::<Vec<_>>())?;
        }
        if own.zero_is_missing {
            column.then(Step::Missing(0.0))?;
        }
        column.then(Step::Flush(ZERO.into()))?;
    }
    Ok(())
}

/// The objective's link, and what it multiplies the scores by.
fn objective(line: &str) -> Result<(Option<Link>, f64)> {
    let (name, option) = line.split_once(' ').unwrap_or((line, ""));
    let setting = |key: &str| option.strip_prefix(key).and_then(|number| number.parse::<f64>().ok());
    match (name, option, setting("sigmoid:")) {
        ("regression" | "regression_l1" | "huber" | "fair" | "quantile" | "mape", "", _) => Ok((None, 1.0)),
        ("binary", _, Some(steepness)) => Ok((Some(Link::Sigmoid), steepness)),
        ("cross_entropy" | "xentropy", "", _) => Ok((Some(Link::Sigmoid), 1.0)),
        ("multiclass", ..) if setting("num_class:").is_some() => Ok((Some(Link::Softmax), 1.0)),
        _ => Err(other_objective(line)),
    }
}

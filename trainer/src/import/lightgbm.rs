//! LightGBM's text model: a header and then each tree, as lines of `key=value`.

use std::str::FromStr;

use super::splits::{Low, MAX_SPLITS, Split, Splits, Visits, categorical, check_lengths, ensemble, too_many};
use super::{Imported, Shape, damaged, unsupported};
use crate::Result;
use crate::model::Link;
use crate::model::fitted::FittedTrees;
use crate::model::tree::{Branch, Tree};

/// LightGBM reads any value this close to zero as zero.
const ZERO: f64 = 1e-35_f32 as f64;

/// The bits of `decision_type`.
const CATEGORICAL: u8 = 1;
const DEFAULT_LEFT: u8 = 2;
const ZERO_IS_MISSING: u8 = 4;
const NAN_IS_MISSING: u8 = 8;

pub fn read(bytes: &[u8]) -> Result<Imported> {
    let text = std::str::from_utf8(bytes).map_err(damaged)?;
    let (text, _) =
        (text.split_once("\nend of trees").filter(|(_, rest)| rest.contains("\nend of parameters")))
            .ok_or_else(|| damaged("the lines `end of trees` and `end of parameters` are not both there"))?;
    let mut sections = text.split("\nTree=").map(Section);
    let header = sections.next().unwrap_or(Section(""));
    let features = header.number::<usize>("max_feature_idx")?.saturating_add(1);
    let shape = Shape::new(features, header.number("num_tree_per_iteration")?)?;
    let (link, mut factor) = objective(header.get("objective").unwrap_or("custom"))?;
    let count = sections.clone().count();
    if (link == Some(Link::Softmax)) != (shape.scores > 1) || count % shape.scores != 0 {
        return Err(damaged(format!(
            "{count} trees, {} to an iteration, do not fit the objective",
            shape.scores
        )));
    }
    if header.0.lines().any(|line| line == "average_output") {
        factor /= (count / shape.scores) as f64;
    }

    let mut splits = Splits::new(shape, count)?;
    let trees =
        sections.enumerate().map(|(index, tree)| Ok((index % shape.scores, tree.tree(factor, &mut splits)?)));
    let fitted =
        ensemble(link, vec![0.0; shape.scores], FittedTrees::Numbers(trees.collect::<Result<_>>()?))?;
    let mut names: Vec<String> = header.list("feature_names", features)?;
    // These are what LightGBM makes up for columns with no names.
    if names.iter().enumerate().all(|(index, name)| *name == format!("Column_{index}")) {
        names.clear();
    }
    Imported::new("lightgbm", shape, &names, &[], fitted)
}

/// The objective's link, and what it multiplies the scores by.
fn objective(line: &str) -> Result<(Option<Link>, f64)> {
    match line.trim().split_once(' ').unwrap_or((line.trim(), "")) {
        ("regression" | "regression_l1" | "huber" | "fair" | "quantile" | "mape", "") => Ok((None, 1.0)),
        ("binary", option) => {
            let steepness = option.strip_prefix("sigmoid:").and_then(|number| number.parse().ok());
            Ok((Some(Link::Sigmoid), steepness.ok_or_else(|| damaged("the objective has no `sigmoid:`"))?))
        }
        ("cross_entropy", "") => Ok((Some(Link::Sigmoid), 1.0)),
        ("multiclass", _) => Ok((Some(Link::Softmax), 1.0)),
        _ => Err(unsupported(format!("the objective `{line:.60}`"))),
    }
}

/// `x <= threshold`, once values near zero have become zero.
fn comparison(threshold: f64) -> Low {
    if (-ZERO..0.0).contains(&threshold) {
        Low::Under(-ZERO)
    } else if (0.0..ZERO).contains(&threshold) {
        Low::UpTo(ZERO)
    } else {
        Low::UpTo(threshold)
    }
}

/// The lines of the header or of one tree.
#[derive(Clone, Copy)]
struct Section<'a>(&'a str);

impl<'a> Section<'a> {
    fn get(self, key: &str) -> Option<&'a str> {
        self.0.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='))
    }

    /// The `count` values of a key.
    fn list<T: FromStr>(self, key: &str, count: usize) -> Result<Vec<T>> {
        let line = self.get(key).ok_or_else(|| damaged(format!("`{key}` is missing")))?;
        let words = line.trim_end_matches('\r').split(' ').filter(|word| !word.is_empty());
        check_lengths(count, &[words.clone().count()])?;
        words.map(|word| word.parse().map_err(|_| damaged(format!("`{key}` holds `{word:.40}`")))).collect()
    }

    fn number<T: FromStr>(self, key: &str) -> Result<T> {
        Ok(self.list(key, 1)?.remove(0))
    }

    fn tree(self, factor: f64, splits: &mut Splits) -> Result<Tree<f64>> {
        if self.get("is_linear").is_some_and(|flag| flag.trim() != "0") {
            return Err(unsupported("linear leaves; train without linear_tree"));
        }
        let count = self.number::<usize>("num_leaves")?.saturating_sub(1);
        if count > MAX_SPLITS {
            return Err(too_many("splits"));
        }
        let leaves: Vec<f64> = self.list("leaf_value", count + 1)?;
        let (features, thresholds) =
            (self.list::<i32>("split_feature", count)?, self.list("threshold", count)?);
        let (left, right) = (self.list::<i32>("left_child", count)?, self.list::<i32>("right_child", count)?);
        let decisions: Vec<u8> = self.list("decision_type", count)?;

        let (mut split_visits, mut leaf_visits) = (Visits::new(count), Visits::new(leaves.len()));
        // A leaf is written as the complement of its index.
        Tree::try_build(if count == 0 { !0 } else { 0 }, |node: i32| {
            if node < 0 {
                return Ok(Branch::Leaf(factor * leaves[leaf_visits.enter((!node).into())?]));
            }
            let node = split_visits.enter(node.into())?;
            let (test, has) = (comparison(thresholds[node]), |bit: u8| decisions[node] & bit != 0);
            if has(CATEGORICAL) {
                return Err(categorical());
            }
            if has(ZERO_IS_MISSING) {
                return Err(unsupported("zero_as_missing; train without it, with NaN for missing values"));
            }
            // A split that saw no NaN in training reads it as zero.
            let missing_goes_low = if has(NAN_IS_MISSING) { has(DEFAULT_LEFT) } else { test.holds(0.0) };
            let (low, high) = (left[node], right[node]);
            splits.convert(Split { feature: features[node].into(), test, missing_goes_low, low, high })
        })
    }
}

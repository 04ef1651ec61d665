//! XGBoost's JSON model, as its `save_model` writes it.

use std::str::FromStr;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::splits::{Low, Split, Splits, Visits, categorical, check_lengths, ensemble};
use super::{Imported, Shape, damaged, names_from_json, unsupported};
use crate::model::Link;
use crate::model::fitted::FittedTrees;
use crate::model::tree::{Branch, Tree};
use crate::{Error, Result};

#[derive(Deserialize)]
struct File {
    learner: Option<Learner>,
}

#[derive(Deserialize)]
struct Learner {
    #[serde(default)]
    attributes: Attributes,
    feature_names: Option<Box<RawValue>>,
    gradient_booster: Booster,
    learner_model_param: Parameters,
    objective: Objective,
}

#[derive(Default, Deserialize)]
struct Attributes {
    best_iteration: Option<String>,
}

/// XGBoost writes its parameters as strings.
#[derive(Deserialize)]
struct Parameters {
    base_score: String,
    num_class: String,
    num_feature: String,
    num_target: Option<String>,
}

#[derive(Deserialize)]
struct Objective {
    name: String,
}

#[derive(Deserialize)]
struct Booster {
    name: String,
    #[serde(default)]
    model: Forest,
    #[serde(default)]
    weight_drop: Vec<f32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Forest {
    gbtree_model_param: ForestParameters,
    /// The score that each tree adds to.
    tree_info: Vec<u16>,
    trees: Vec<Nodes>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ForestParameters {
    num_trees: String,
    num_parallel_tree: Option<String>,
}

#[derive(Deserialize)]
struct Nodes {
    left_children: Vec<i32>,
    right_children: Vec<i32>,
    split_indices: Vec<u32>,
    /// A split's threshold, or a leaf's value.
    split_conditions: Vec<f32>,
    default_left: Vec<Flag>,
    #[serde(default)]
    split_type: Vec<u8>,
    tree_param: TreeParameters,
}

#[derive(Deserialize)]
struct TreeParameters {
    size_leaf_vector: String,
}

/// Older versions wrote booleans, and newer ones write 0 and 1.
#[derive(Clone, Copy)]
struct Flag(bool);

impl<'de> Deserialize<'de> for Flag {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        match <&RawValue>::deserialize(deserializer)?.get() {
            "0" | "false" => Ok(Self(false)),
            "1" | "true" => Ok(Self(true)),
            _ => Err(serde::de::Error::custom("`default_left` holds something other than 0 or 1")),
        }
    }
}

pub fn read(text: &[u8]) -> Result<Imported> {
    let Learner { attributes, feature_names, gradient_booster, learner_model_param: parameters, objective } =
        parse(text)?;
    let Booster { name, model: forest, weight_drop } = gradient_booster;
    if name != "gbtree" || !weight_drop.is_empty() {
        let name = if weight_drop.is_empty() { &name } else { "dart" };
        return Err(unsupported(format!("the booster `{name}`; only gbtree is read")));
    }
    if number::<usize>("num_target", parameters.num_target.as_deref().unwrap_or("1"))? > 1 {
        return Err(unsupported("a model with several targets"));
    }
    let classes: usize = number("num_class", &parameters.num_class)?;
    let shape = Shape::new(number("num_feature", &parameters.num_feature)?, classes.max(1))?;
    let link = link(&objective.name)?;
    if (link == Some(Link::Softmax)) != (shape.scores > 1) {
        return Err(damaged(format!("`{}` does not go with {classes} classes", objective.name)));
    }

    let declared = number("num_trees", &forest.gbtree_model_param.num_trees)?;
    check_lengths(declared, &[forest.trees.len(), forest.tree_info.len()])?;
    let kept = forest.kept(attributes.best_iteration.as_deref(), shape)?;
    let mut splits = Splits::new(shape, kept)?;
    let trees = forest.trees.iter().zip(&forest.tree_info).take(kept).map(|(nodes, &score)| {
        if usize::from(score) >= shape.scores {
            return Err(damaged(format!("a tree adds to class {score} of {}", shape.scores)));
        }
        Ok((usize::from(score), nodes.tree(&mut splits)?))
    });
    let trees = FittedTrees::Numbers(trees.collect::<Result<_>>()?);
    let fitted = ensemble(link, base_margins(&parameters.base_score, link, shape)?, trees)?;
    let names = names_from_json(feature_names.as_deref().map_or("[]", RawValue::get))?;
    let mut imported = Imported::new("xgboost", shape, &names, &[], fitted)?;
    if kept < forest.trees.len() {
        imported.notes.push(format!(
            "Training stopped early: {kept} of {} trees are kept, up to the best iteration, \
             as in XGBoost's scikit-learn interface.",
            forest.trees.len()
        ));
    }
    Ok(imported)
}

fn parse(text: &[u8]) -> Result<Learner> {
    let file: File = serde_json::from_slice(text).map_err(|error| {
        // XGBoost writes a bare NaN, which is not JSON, as the threshold of a categorical split.
        if text.windows(4).any(|bytes| matches!(bytes, b"[NaN" | b",NaN")) {
            unsupported("categorical splits, or leaves that are NaN")
        } else {
            damaged(error)
        }
    })?;
    file.learner.ok_or_else(|| {
        Error::model(
            "this JSON is not from XGBoost's `save_model`. \
             XGBoost's and LightGBM's `dump_model` are not read: call `save_model` instead"
                .to_owned(),
        )
    })
}

fn number<T: FromStr>(name: &str, text: &str) -> Result<T> {
    text.trim().parse().map_err(|_| damaged(format!("`{name}` is `{text:.40}`")))
}

fn link(objective: &str) -> Result<Option<Link>> {
    match objective {
        "reg:squarederror" | "reg:linear" | "reg:squaredlogerror" | "reg:pseudohubererror" => Ok(None),
        "reg:absoluteerror" | "reg:quantileerror" => Ok(None),
        "binary:logistic" => Ok(Some(Link::Sigmoid)),
        "multi:softprob" | "multi:softmax" => Ok(Some(Link::Softmax)),
        _ => Err(unsupported(format!("the objective `{objective}`"))),
    }
}

/// Where each score starts. `base_score` is one number or a list, and for two classes a probability.
fn base_margins(base_score: &str, link: Option<Link>, shape: Shape) -> Result<Vec<f64>> {
    let entries = base_score.trim_matches(['[', ']']).split(',').take(shape.scores + 1);
    let margins = entries.map(|entry| {
        let score: f32 = number("base_score", entry)?;
        // In `f32` and clamped, as XGBoost does it, which shows near 0 and 1.
        let logit = || -libm::logf(1.0 / score.clamp(1e-6, 1.0 - 1e-6) - 1.0);
        Ok(f64::from(if link == Some(Link::Sigmoid) { logit() } else { score }))
    });
    let margins = margins.collect::<Result<Vec<f64>>>()?;
    let margins = if margins.len() == 1 { margins.repeat(shape.scores) } else { margins };
    check_lengths(shape.scores, &[margins.len()])?;
    Ok(margins)
}

impl Forest {
    /// The number of trees up to the end of the best iteration.
    fn kept(&self, best_iteration: Option<&str>, shape: Shape) -> Result<usize> {
        let Some(best) = best_iteration else { return Ok(self.trees.len()) };
        let parallel = self.gbtree_model_param.num_parallel_tree.as_deref().unwrap_or("1");
        let rounds = number::<usize>("best_iteration", best)?.saturating_add(1);
        let trees =
            rounds.saturating_mul(number("num_parallel_tree", parallel)?).saturating_mul(shape.scores);
        Ok(trees.min(self.trees.len()))
    }
}

impl Nodes {
    fn tree(&self, splits: &mut Splits) -> Result<Tree<f64>> {
        if number::<usize>("size_leaf_vector", &self.tree_param.size_leaf_vector)? > 1 {
            return Err(unsupported("vector leaves; train without multi_strategy=\"multi_output_tree\""));
        }
        let count = self.left_children.len();
        check_lengths(count, &[self.right_children.len(), self.split_indices.len()])?;
        check_lengths(count, &[self.split_conditions.len(), self.default_left.len()])?;
        let mut visits = Visits::new(count);
        Tree::try_build(0, |node: i32| {
            let node = visits.enter(node.into())?;
            let condition = f64::from(self.split_conditions[node]);
            if self.left_children[node] == -1 {
                return Ok(Branch::Leaf(condition));
            }
            if self.split_type.get(node).is_some_and(|&kind| kind != 0) {
                return Err(categorical());
            }
            splits.convert(Split {
                feature: self.split_indices[node].into(),
                test: Low::Under(condition),
                missing_goes_low: self.default_left[node].0,
                low: self.left_children[node],
                high: self.right_children[node],
            })
        })
    }
}

//! XGBoost's model, as its `save_model` writes it.

mod categories;
mod trees;
pub mod ubjson;

use serde_json::value::RawValue;

use super::column::Step;
use super::inputs::Inputs;
use super::json::{Fields, Float, Spelled, with_floats_quoted};
use super::splits::{MAX_SPLITS, Splits, check_lengths, ensemble, too_many};
use super::{
    Imported, Known, Shape, damaged, names_from_json, other_objective, several_targets, unsupported,
};
use crate::model::Link;
use crate::model::fitted::FittedTrees;
use crate::support::error::{Importing, Note};
use crate::support::phrases::{listed, quoted};
use crate::{Error, Result};

/// The first version that counts the bytes of a category's name, and not its characters.
const WHOLE_NAMES_SINCE: [u32; 2] = [3, 4];

pub fn read(text: &[u8], known: Known) -> Result<Imported> {
    let text = with_floats_quoted(text);
    let mut file = Fields::parse(&text)?;
    let mut learner: Fields =
        (file.optional("learner")?.filter(|learner: &Fields| !learner.has("generic_param")))
            .ok_or_else(|| Error::model("this JSON is not from XGBoost's `save_model`".to_owned()))?;
    let version: Vec<u32> = file.or_empty("version")?;
    file.finish("XGBoost's file", &[])?;
    let (objective, link) = objective(learner.take("objective")?)?;
    let (shape, bias) = parameters(learner.take("learner_model_param")?, link)?;
    if (link == Some(Link::Softmax)) != (shape.scores > 1) {
        return Err(damaged(format!("`{objective}` does not go with {} outputs", shape.scores)));
    }
    let forest = Forest::read(learner.take("gradient_booster")?)?;
    let attributes = Attributes::read(learner.or_empty("attributes")?)?;
    let names =
        names_from_json(learner.optional("feature_names")?.map_or("[]", |list: &RawValue| list.get()))?;
    check_lengths(
        shape.features,
        &[learner.length("feature_types")].map(|n| if n == 0 { shape.features } else { n }),
    )?;
    let kinds: Vec<String> = learner.or_empty("feature_types")?;
    learner.finish("XGBoost's `learner`", &[])?;

    let (all, kept) = (forest.trees.len(), forest.kept(&attributes, shape));
    let Forest { trees, scores, weights, cats, .. } = forest;
    let whole_names = |saved: &super::Categories| {
        version[..] >= WHOLE_NAMES_SINCE[..] || saved.values().flatten().all(|name| name.is_ascii())
    };
    let saved = categories::read(cats)
        .and_then(|saved| if whole_names(&saved) { Ok(saved) } else { Err(categories::garbled()) });
    let categories = match (saved, &known.categories) {
        (Ok(saved), None) => saved,
        (Ok(saved), Some(_)) if !saved.is_empty() => saved,
        (_, Some(given)) => given.clone(),
        (Err(error), None) => return Err(error),
    };
    let sentinel = known.missing.or(attributes.missing);
    let (width, mut columns) = known.columns(shape, &categories)?;
    for column in &mut columns {
        column.then(Step::Narrow)?;
        let sentinels = sentinel.into_iter().chain(known.sparse.then_some(0.0)).filter(|x| !x.is_nan());
        sentinels.into_iter().try_for_each(|sentinel| column.then(Step::Missing(sentinel)))?;
    }

    let (mut inputs, mut splits) = (Inputs::new(width, columns)?, Splits::new(kept)?);
    let trees = trees.into_iter().zip(scores).zip(weights).take(kept).map(|((nodes, score), weight)| {
        if score >= shape.scores {
            return Err(damaged(format!("a tree adds to class {score} of {}", shape.scores)));
        }
        let nodes = Fields::parse(nodes.get().as_bytes())?;
        Ok((score, trees::read(nodes, weight, &mut inputs, &mut splits)?))
    });
    let fitted = ensemble(link, bias, FittedTrees::Numbers(trees.collect::<Result<_>>()?))?;
    let mut imported = Imported::new("xgboost", inputs, fitted);
    imported.name_from_file(if known.front.is_some() { &[] } else { &names }, &attributes.labels)?;
    if kept < all {
        imported.notes.push(format!(
            "Training stopped early: {kept} of {all} trees are kept, up to the best iteration, \
             as in XGBoost's scikit-learn interface."
        ));
    }
    if objective == "reg:logistic" {
        imported
            .notes
            .push("The value that `reg:logistic` predicts is the second class's probability.".to_owned());
    }
    if sentinel.is_none() {
        let text = "XGBoost's file does not say whether a number stood for a missing value (`missing=`), \
            or whether the rows were sparse, which makes zero missing.";
        imported.unknowns.push(Note::advising(text.to_owned(), Importing::NameSentinel(None)));
    }
    imported.unknowns.push("The file would not hold a `base_margin`, so none is added.".into());
    let coded = (0..kinds.len()).filter(|column| kinds[*column] == "c" && !categories.contains_key(column));
    let coded: Vec<_> =
        coded.map(|column| names.get(column).cloned().unwrap_or(format!("x{column}"))).collect();
    if !coded.is_empty() && known.front.is_none() {
        imported.notes.push(format!(
            "The file does not hold the categories of {}, so rows must hold their codes, counted from 0.",
            listed(coded)
        ));
    }
    Ok(imported)
}

/// The objective's name and its link.
fn objective(mut objective: Fields) -> Result<(String, Option<Link>)> {
    let name: String = objective.take("name")?;
    let link = match name.as_str() {
        "reg:squarederror" | "reg:linear" | "reg:squaredlogerror" | "reg:pseudohubererror" => None,
        "reg:absoluteerror" | "reg:quantileerror" => None,
        "binary:logistic" | "reg:logistic" => Some(Link::Sigmoid),
        "multi:softprob" | "multi:softmax" => Some(Link::Softmax),
        _ => return Err(other_objective(&name)),
    };
    let harmless = ["scale_pos_weight", "num_class", "huber_slope", "quantile_alpha"];
    for group in ["reg_loss_param", "softmax_multiclass_param", "pseudo_huber_param", "quantile_loss_param"] {
        objective.or_empty::<Fields>(group)?.finish("XGBoost's `objective`", &harmless)?;
    }
    objective.finish("XGBoost's `objective`", &[])?;
    Ok((name, link))
}

/// The model's shape, and where each score starts. XGBoost writes its parameters as strings.
fn parameters(mut parameters: Fields, link: Option<Link>) -> Result<(Shape, Vec<f64>)> {
    if let Some(Float(targets @ 2..)) = parameters.optional("num_target")? {
        return Err(several_targets(targets));
    }
    let (Float(features), Float::<usize>(classes)) =
        (parameters.take("num_feature")?, parameters.take("num_class")?);
    let shape = Shape::new(features, classes.max(1))?;
    // One number or a list, and for two classes a probability.
    let base_score: String = parameters.take("base_score")?;
    parameters.finish("XGBoost's `learner_model_param`", &["boost_from_average"])?;
    let entries = base_score.trim_matches(['[', ']']).split(',').take(shape.scores + 1);
    let margins = entries.map(|entry| {
        let score: f32 =
            entry.trim().parse().map_err(|_| damaged(format!("`base_score` is {}", quoted(entry))))?;
        // In `f32` and clamped, as XGBoost does it, which shows near 0 and 1.
        let logit = || -libm::logf(1.0 / score.clamp(1e-6, 1.0 - 1e-6) - 1.0);
        Ok(f64::from(if link == Some(Link::Sigmoid) { logit() } else { score }))
    });
    let margins = margins.collect::<Result<Vec<f64>>>()?;
    let margins = if margins.len() == 1 { margins.repeat(shape.scores) } else { margins };
    check_lengths(shape.scores, &[margins.len()])?;
    Ok((shape, margins))
}

/// What Python's side of XGBoost reads back. Any other attribute is the user's own remark.
struct Attributes {
    best_iteration: Option<usize>,
    /// The trees of each class up to the best iteration.
    best_ntree_limit: Option<usize>,
    missing: Option<f32>,
    labels: Vec<String>,
}

impl Attributes {
    fn read(mut attributes: Fields) -> Result<Self> {
        // Version 1 keeps its scikit-learn interface's settings here.
        let settings = attributes.optional("scikit_learn")?.unwrap_or("{}".to_owned());
        let settings = with_floats_quoted(settings.as_bytes());
        let mut settings = Fields::parse(&settings)?;
        let mut count = |name: &str| {
            let count = attributes.optional(name)?.or(settings.optional(name)?);
            Result::Ok(count.map(|Float(count)| count))
        };
        Ok(Self {
            best_iteration: count("best_iteration")?,
            best_ntree_limit: count("best_ntree_limit")?,
            missing: settings.optional("missing")?.map(|Float(missing)| missing),
            labels: settings.or_empty::<Vec<Spelled>>("classes_")?.into_iter().map(|label| label.0).collect(),
        })
    }
}

struct Forest<'a> {
    trees: Vec<&'a RawValue>,
    /// For each tree, the score that it adds to, and what DART multiplies it by.
    scores: Vec<usize>,
    weights: Vec<f64>,
    /// The trees of each class in one round.
    parallel: Option<usize>,
    /// The first tree of each round.
    rounds: Vec<usize>,
    cats: Fields<'a>,
}

impl<'a> Forest<'a> {
    fn read(mut booster: Fields<'a>) -> Result<Self> {
        const PLACE: &str = "XGBoost's `gradient_booster`";
        let name: String = booster.take("name")?;
        if name != "gbtree" && name != "dart" {
            return Err(unsupported(format!("the booster {}; train with `gbtree`", quoted(&name))));
        }
        let mut weights: Vec<Float<f32>> = booster.or_empty("weight_drop")?;
        // DART once wrapped a booster of the usual kind.
        if let Some(inner) = booster.optional("gbtree")? {
            std::mem::replace(&mut booster, inner).finish(PLACE, &[])?;
        }
        let mut model: Fields = booster.take("model")?;
        booster.finish(PLACE, &["name"])?;
        weights.extend(model.or_empty::<Vec<Float<f32>>>("weight_drop")?);

        let mut parameters: Fields = model.take("gbtree_model_param")?;
        let Float(count) = parameters.take("num_trees")?;
        let parallel = parameters.optional("num_parallel_tree")?.map(|Float(parallel)| parallel);
        parameters.finish("XGBoost's `gbtree_model_param`", &["size_leaf_vector"])?;
        if count > MAX_SPLITS {
            return Err(too_many("trees"));
        }
        check_lengths(count, &[model.length("tree_info")])?;
        if weights.is_empty() {
            weights = vec![Float(1.0); count];
        }
        let forest = Self {
            trees: model.take("trees")?,
            scores: model.take("tree_info")?,
            weights: weights.into_iter().map(|weight| weight.0.into()).collect(),
            parallel,
            rounds: model.or_empty("iteration_indptr")?,
            cats: model.or_empty("cats")?,
        };
        check_lengths(count, &[forest.trees.len(), forest.weights.len()])?;
        model.finish("XGBoost's `model`", &[]).map(|()| forest)
    }

    /// The number of trees up to the end of the best iteration.
    fn kept(&self, attributes: &Attributes, shape: Shape) -> usize {
        let all = self.trees.len();
        let Some(rounds) = attributes.best_iteration.map(|best| best.saturating_add(1)) else { return all };
        if let Some(&end) = self.rounds.get(rounds) {
            return end.min(all);
        }
        // A round starts with all its trees for the first class.
        let parallel = self.parallel.or(self.scores.iter().position(|&score| score != 0));
        let of_each_class =
            parallel.map(|parallel| parallel.saturating_mul(rounds)).or(attributes.best_ntree_limit);
        of_each_class.map_or(all, |trees| trees.saturating_mul(shape.scores).min(all))
    }
}

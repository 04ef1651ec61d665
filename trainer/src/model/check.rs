//! The rules that every model keeps, wherever it came from. Exports rely on them.

use std::collections::HashSet;

use rayon::prelude::*;
use spinney_runtime::format::{MAX_FILTERS, MAX_HIDDEN, MAX_LEVELS, MAX_POOLING, MAX_UNITS};

use super::{
    Body, Convolution, EXPONENTS, Ensemble, Leaves, Linear, Link, MAX_CLASSES, MAX_FEATURES, MAX_NODES,
    MAX_SENTINELS, Member, Model, Network, Output, Quantiser, Region, Source,
};
use crate::{Error, Result};

macro_rules! require {
    ($holds:expr, $($problem:tt)+) => {
        if !$holds {
            return Err(Error::model(format!($($problem)+)));
        }
    };
}

impl Model {
    /// Checks the limits, that every index is in range, and that no sum can overflow.
    pub fn check(&self) -> Result<()> {
        let features = self.features.len();
        require!(
            (1..=MAX_FEATURES).contains(&features),
            "a model takes 1 to {MAX_FEATURES} features, not {features}"
        );
        distinct("feature", self.features.iter().map(|feature| &feature.name))?;
        for feature in &self.features {
            require!(
                feature.categories.len() <= 1 << 15,
                "feature {:?} has too many categories",
                feature.name
            );
            distinct("category", feature.categories.iter())?;
        }
        if let Output::Classes { labels, link } = &self.output {
            let classes = labels.len();
            require!(
                (2..=MAX_CLASSES).contains(&classes),
                "a model takes 2 to {MAX_CLASSES} classes, not {classes}"
            );
            let classes = self.scored_classes();
            require!(*link != Link::Sigmoid || classes == 2, "a sigmoid serves two classes, not {classes}");
            distinct("label", labels.iter())?;
        }
        self.window.iter().try_for_each(|window| window.check(self))?;
        let sentinels = self.sentinels().len();
        require!(
            sentinels <= MAX_SENTINELS,
            "up to {MAX_SENTINELS} numbers can stand for a missing value, not {sentinels}"
        );
        let inputs = self.inputs();
        require!(
            inputs <= MAX_FEATURES,
            "the features and sets of categories are {inputs}, and the limit is {MAX_FEATURES}"
        );
        require!(self.sets.is_empty() || self.window.is_none(), "a window's features have no categories");
        for set in &self.sets {
            let in_range =
                usize::from(set.feature) < features && set.members.iter().all(|&code| code < i16::MAX as u16);
            require!(in_range, "a set of categories of feature {} is out of range", set.feature);
        }
        let has_two_classes = self.scored_classes() == 2;
        require!(
            self.operating_point.is_none_or(|point| has_two_classes && point.positive < 2),
            "an operating point belongs to one of two classes"
        );
        self.region.iter().try_for_each(|region| region.check(inputs, self))?;
        require!(
            self.window
                .as_ref()
                .is_none_or(|window| window.has_motion() == self.body.convolution().is_some()),
            "a convolution reads frames of motion, and nothing else does"
        );
        require!(
            self.body.convolution().is_none() || !self.has_row_rules(),
            "a convolution's row has no sentinels or categories"
        );
        match &self.body {
            Body::Network(network) => network.check(inputs, self),
            Body::Empty => {
                require!(
                    self.region.is_some() && self.scored_classes() == 1,
                    "a model with no body needs a region, and two classes"
                );
                Ok(())
            }
            Body::Ensemble(ensemble) => ensemble.check(inputs, self),
            Body::Linear(linear) => linear.check(features, self),
        }
    }
}

fn distinct<'a>(what: &str, names: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut seen = HashSet::new();
    for name in names {
        require!(seen.insert(name), "the {what} {name:?} occurs twice");
    }
    Ok(())
}

fn one_for_each_score(what: &str, found: usize, model: &Model) -> Result<()> {
    require!(
        found == model.scores(),
        "{what} has {found} numbers, but the model has {} scores",
        model.scores()
    );
    Ok(())
}

fn shares(model: &Model) -> bool {
    matches!(model.output, Output::Classes { link: Link::Share, .. })
}

impl Ensemble {
    fn check(&self, features: usize, model: &Model) -> Result<()> {
        let scores = model.scores();
        one_for_each_score("the bias", self.bias.len(), model)?;
        require!(
            EXPONENTS.contains(&self.exponent),
            "the exponent {} is not in {EXPONENTS:?}",
            self.exponent
        );
        let nodes: usize = self.trees.iter().map(|member| member.tree.nodes().len()).sum();
        require!(
            nodes <= MAX_NODES,
            "the model has {nodes} nodes, and the limit is {MAX_NODES}; limit its depth or trees"
        );
        let indices = match &self.leaves {
            Leaves::Numbers => None,
            Leaves::Votes => {
                require!(scores > 1, "votes need a score for each class");
                Some(scores)
            }
            Leaves::Vectors(table) => {
                table.iter().try_for_each(|vector| one_for_each_score("a vector", vector.len(), model))?;
                Some(table.len())
            }
        };
        let check_tree = |(number, member): (usize, &Member)| {
            let own_scores = if indices.is_none() { scores } else { 1 };
            require!(
                usize::from(member.score) < own_scores,
                "tree {number} adds to a score that does not exist"
            );
            for cut in member.tree.cuts() {
                require!(
                    usize::from(cut.feature) < features,
                    "tree {number} reads feature {} of {features}",
                    cut.feature
                );
                require!(!cut.threshold.is_nan(), "tree {number} has a threshold that is not a number");
            }
            for &leaf in member.tree.leaves() {
                let exists = |count| usize::try_from(leaf).is_ok_and(|index| index < count);
                require!(
                    indices.is_none_or(exists),
                    "tree {number} has the leaf {leaf}, which is out of range"
                );
            }
            Ok(())
        };
        self.trees.par_iter().enumerate().map(check_tree).find_first(Result::is_err).unwrap_or(Ok(()))?;
        let least = if shares(model) { 0 } else { -i64::from(i32::MAX) };
        for range in self.score_ranges() {
            let fits = least <= *range.start() && *range.end() <= i32::MAX.into();
            require!(fits, "a score can reach {range:?}, outside {least}..={}", i32::MAX);
        }
        Ok(())
    }
}

impl Linear {
    fn check(&self, features: usize, model: &Model) -> Result<()> {
        require!(!shares(model), "a linear model's scores cannot be shares of a vote");
        one_for_each_score("the bias", self.bias.len(), model)?;
        require!(self.bias.iter().all(|bias| bias.is_finite()), "the bias does not fit a 32-bit float");
        require!(self.terms.is_sorted_by_key(|term| term.feature), "the terms are not in feature order");
        for term in &self.terms {
            let feature = term.feature;
            require!(usize::from(feature) < features, "a term reads feature {feature} of {features}");
            require!(
                term.category.is_none_or(|code| code < 1 << 15),
                "a category of feature {feature} is out of range"
            );
            one_for_each_score("a term", term.weights.len(), model)?;
            let finite = term.mean.is_finite() && term.weights.iter().all(|weight| weight.is_finite());
            require!(
                finite,
                "the term for feature {feature} does not fit 32-bit floats; rescale that column"
            );
        }
        Ok(())
    }
}

fn check_quantisers(quantisers: &[Quantiser], inputs: usize) -> Result<()> {
    let count = quantisers.len();
    require!(
        (1..=MAX_LEVELS).contains(&count),
        "a network or a region takes 1 to {MAX_LEVELS} inputs, not {count}"
    );
    require!(
        quantisers.iter().all(|quantiser| quantiser.is_valid(inputs)),
        "an input's feature, exponent or offset is out of range"
    );
    Ok(())
}

impl Network {
    fn check(&self, inputs: usize, model: &Model) -> Result<()> {
        require!(!shares(model), "a network's scores cannot be shares of a vote");
        require!(
            EXPONENTS.contains(&self.exponent),
            "the exponent {} is not in {EXPONENTS:?}",
            self.exponent
        );
        require!(
            (1..=MAX_HIDDEN as usize + 1).contains(&self.layers.len()),
            "a network has up to {MAX_HIDDEN} hidden layers, and one of scores"
        );
        check_quantisers(&self.inputs, inputs)?;
        self.convolution.iter().try_for_each(|shape| shape.check(self, inputs))?;
        let mut width = self.inputs.len() + self.convolution.map_or(0, |shape| shape.span.into());
        for (number, layer) in self.layers.iter().enumerate() {
            let is_whole = layer.weights.len() == layer.bias.len()
                && layer.weights.iter().all(|weights| weights.len() == width);
            require!(is_whole, "layer {number} needs a bias for each unit, and {width} weights");
            require!(
                layer.reach() <= i32::MAX.into() && layer.shift < 32,
                "a sum of layer {number} can overflow"
            );
            width = layer.bias.len();
            let is_hidden = number + 1 < self.layers.len();
            require!(
                !is_hidden || (2..=MAX_UNITS).contains(&width) && width.is_multiple_of(2),
                "a hidden layer has an even number of units up to {MAX_UNITS}, not {width}"
            );
            width *= self.convolution.filter(|_| is_hidden).map_or(1, Convolution::pooled_of_a_unit);
        }
        one_for_each_score("the last layer", width, model)
    }
}

impl Convolution {
    fn check(self, network: &Network, features: usize) -> Result<()> {
        let units = network.layers[0].bias.len();
        require!(
            network.layers.len() == 2 && units <= MAX_FILTERS && units.is_multiple_of(4),
            "a convolution has one hidden layer, whose units are a multiple of four up to {MAX_FILTERS}"
        );
        require!(
            (network.inputs.iter().zip(0..))
                .all(|(input, place)| (input.feature, input.source) == (place, Source::Number)),
            "a convolution's inputs are the row's first numbers, in their order"
        );
        require!(
            (1..=MAX_LEVELS).contains(&self.span.into()) && self.positions > 0 && self.reach() <= features,
            "a convolution reads 1 to {MAX_LEVELS} features at each of its positions, within the row"
        );
        require!(
            u32::from(self.pooling) <= MAX_POOLING && units * self.pooled_of_a_unit() <= MAX_LEVELS,
            "a convolution has up to {MAX_LEVELS} pooled activations, from parts of up to {} positions",
            1 << MAX_POOLING
        );
        Ok(())
    }
}

impl Region {
    fn check(&self, inputs: usize, model: &Model) -> Result<()> {
        require!(
            model.output != Output::Value || !self.adds_class && self.least_lead == 0,
            "the region of a model of values adds no class, and has no least lead"
        );
        check_quantisers(&self.inputs, inputs)?;
        let mut terms = self.residuals.iter().flat_map(|residual| residual.inputs);
        require!(
            self.levels() <= MAX_LEVELS && terms.all(|input| usize::from(input) < self.inputs.len()),
            "a region has up to {MAX_LEVELS} inputs and residuals, and each residual is of its inputs"
        );
        let is_whole = self
            .centres
            .iter()
            .all(|centre| [&centre.means, &centre.gains].iter().all(|part| part.len() == self.levels()));
        require!(
            is_whole && !self.centres.is_empty() && self.unit > 0,
            "a region needs a unit, and centres with a mean and a gain for each level"
        );
        require!(
            self.least_lead == 0 || model.body.exponent().is_some(),
            "a linear model's scores have no least lead"
        );
        Ok(())
    }
}

//! What a caller sees of a model, in one language's names. The templates know it as `model`.

use serde::Serialize;
use spinney_runtime::format::float_key;

use super::Language;
use super::names::{Style, identifiers};
use crate::model::{Input, Layout, Link, Model, Region};

#[derive(Serialize)]
pub struct Interface {
    target: String,
    fingerprint: String,
    features: Vec<Name>,
    /// The features that are categories.
    categories: Vec<Category>,
    /// None for a model of values.
    classes: Vec<Name>,
    link: Option<Link>,
    scores: usize,
    /// Whether scores are the bits of floats.
    linear: bool,
    /// The power of two that one unit of an ensemble's score stands for.
    exponent: i8,
    /// The length of a baseline in words, or 0 for a model with no familiar region.
    region: usize,
    /// `prepared` where rows need their rules applied before code reads them, and else `scores`.
    scorer: &'static str,
    inputs: usize,
    /// As float keys.
    sentinels: Vec<i32>,
    /// The features that are categories.
    coded: Vec<usize>,
    /// Each set's feature, and a bit for each code.
    sets: Vec<(u16, Vec<u32>)>,
    /// The types of row that firmware may pass.
    samples: &'static [Input],
    /// The types that the body is called with.
    scored: &'static [Input],
    /// Whether the module calls the runtime.
    needs_runtime: bool,
}

#[derive(Serialize)]
struct Name {
    identifier: String,
    string: String,
    /// For comments.
    quoted: String,
}

#[derive(Serialize)]
struct Category {
    feature: Name,
    codes: Vec<Name>,
}

impl Interface {
    pub(super) fn new(model: &Model, layout: Layout, language: Language) -> Self {
        let (field, variant) = match language {
            Language::C => (Style::Constant, Style::Constant),
            Language::Rust => (Style::Field, Style::Variant),
        };
        let features: Vec<_> = model.features.iter().map(|feature| feature.name.clone()).collect();
        Self {
            target: language.quoted(&model.target),
            fingerprint: format!("{:#010x}", model.fingerprint()),
            features: names(&features, field, language),
            categories: categories(model, variant, language),
            classes: names(model.output.labels(), variant, language),
            link: model.output.link(),
            scores: model.scores(),
            linear: model.body.exponent().is_none(),
            exponent: model.body.exponent().unwrap_or(0),
            region: model.region.as_ref().map_or(0, Region::baseline_words),
            scorer: if layout.is_code() && model.has_row_rules() { "prepared" } else { "scores" },
            inputs: model.inputs(),
            sentinels: model.sentinels().into_iter().map(float_key).collect(),
            coded: (0..features.len())
                .filter(|&feature| !model.features[feature].categories.is_empty())
                .collect(),
            sets: model.sets.iter().map(|set| (set.feature, set.words())).collect(),
            samples: model.budget.input.allowed(),
            scored: scored_types(model, layout),
            needs_runtime: !layout.is_code() || model.window.is_some() || model.region.is_some(),
        }
    }
}

/// Code that has rules to keep reads a copy of the row in floats.
pub(super) fn scored_types(model: &Model, layout: Layout) -> &'static [Input] {
    if layout.is_code() && model.has_row_rules() { &[Input::F32] } else { model.budget.input.allowed() }
}

fn names(texts: &[String], style: Style, language: Language) -> Vec<Name> {
    let name = |(identifier, text): (String, &String)| Name {
        identifier,
        string: language.string(text),
        quoted: language.quoted(text),
    };
    identifiers(texts, style).into_iter().zip(texts).map(name).collect()
}

fn categories(model: &Model, style: Style, language: Language) -> Vec<Category> {
    let features = || model.features.iter().filter(|feature| !feature.categories.is_empty());
    let texts: Vec<_> = features().map(|feature| feature.name.clone()).collect();
    let mut categories: Vec<_> = (names(&texts, style, language).into_iter().zip(features()))
        .map(|(feature, source)| Category { feature, codes: names(&source.categories, style, language) })
        .collect();
    if language == Language::C {
        // All features' codes share one namespace, where A_B's C meets A's B_C.
        let joined = categories.iter().flat_map(|Category { feature, codes }| {
            codes.iter().map(|code| format!("{} {}", feature.identifier, code.identifier))
        });
        let distinct = identifiers(joined, style);
        let codes = categories.iter_mut().flat_map(|category| &mut category.codes);
        codes.zip(distinct).for_each(|(code, identifier)| code.identifier = identifier);
    }
    categories
}

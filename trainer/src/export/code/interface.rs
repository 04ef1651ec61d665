//! What a caller sees of a model, in one language's names. The templates know it as `model`.

use serde::Serialize;

use super::Language;
use super::names::{Style, identifiers};
use crate::model::{Body, Link, Model, Output};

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
    pub(super) fn new(model: &Model, language: Language) -> Self {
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
            link: match model.output {
                Output::Value => None,
                Output::Classes { link, .. } => Some(link),
            },
            scores: model.output.scores(),
            linear: matches!(model.body, Body::Linear(_)),
            exponent: match &model.body {
                Body::Ensemble(ensemble) => ensemble.exponent,
                Body::Linear(_) => 0,
            },
        }
    }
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

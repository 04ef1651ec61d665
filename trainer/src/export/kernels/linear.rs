//! A linear model, as a table of terms or as a statement for each weight.

use super::answer::{self, lower_reads};
use super::call::rust;
use super::routines::{FLOAT_ARITHMETIC, TO_FLOAT, UNSIGNED_TO_FLOAT};
use super::{Build, Kernel, Kind, Program};
use crate::export::blob;
use crate::export::cost::prices::{cycles, flash, stack};
use crate::model::{Input, Linear, Model, Term};

static TERMS: Kernel = Kernel {
    parts: &["terms"],
    rust: rust!("terms"),
    kind: Some(Kind::Linear),
    ..Kernel::entered_by(&["terms"])
};
static SUMS: Kernel = Kernel { rust: rust!("sums"), ..Kernel::entered_by(answer::FUNCTIONS) };

/// The code of more weights than these is out of reach of short jumps and offsets.
const NEAR_WEIGHTS: usize = 128;

/// A weight of zero is passed over.
fn weights(term: &Term) -> usize {
    term.weights.iter().filter(|&&weight| weight != 0.0).count()
}

pub(super) fn lower_terms(program: &mut Program, linear: &Linear, model: &Model) {
    let (terms, scores) = (&linear.terms, linear.bias.len());
    let categories = terms.iter().filter(|term| term.category.is_some()).count();
    let is_ruled = program.checks_rules(model);
    program
        .reading(&TERMS)
        .table("arrays", &blob::terms(linear))
        .number("members", terms.len())
        .number("categories", categories > 0)
        .pay_once(&[&flash::TERMS, &cycles::TERMS, &stack::TERMS])
        .pay(&flash::CATEGORIES, categories > 0)
        .pay(&flash::LOOP_OF_TERMS, terms.len() > 1)
        .pay(&flash::TERMS_OF_CLASSES, scores > 1)
        .pay(&stack::TERMS_OF_CLASSES, scores > 1)
        .pay(&cycles::TERM, terms.len())
        .pay(&flash::RULED_TERMS, is_ruled)
        .pay(&stack::RULED_TERMS, is_ruled)
        .pay(&cycles::RULED_TERM, if is_ruled { terms.len() } else { 0 })
        .pay(&cycles::CATEGORY, categories)
        .pay(&cycles::WEIGHT, terms.iter().map(weights).sum::<usize>())
        .pay(&cycles::PLACE_OF_A_WEIGHT, terms.len() * scores)
        .pay(&cycles::SCORE_OF_TERMS, scores);
    lower_reads(program, model, terms.iter().map(|term| term.feature));
    program.link(&[&FLOAT_ARITHMETIC]);
    // Rust makes a category's 0 or 1 with the unsigned conversion.
    let is_rust = matches!(program.build, Build::Module | Build::Blob);
    program.link_if(categories > 0 && is_rust, &UNSIGNED_TO_FLOAT);
    program.link_if(program.input == Input::I16 || categories > 0 && !is_rust, &TO_FLOAT);
}

pub(super) fn lower_sums(program: &mut Program, linear: &Linear) {
    let terms: Vec<_> = linear.terms.iter().filter(|term| weights(term) > 0).collect();
    let (count, scores) = (terms.iter().copied().map(weights).sum::<usize>(), linear.bias.len());
    let categories = terms.iter().filter(|term| term.category.is_some()).count();
    program
        .reading(&SUMS)
        .pay_once(&[&flash::SUMS, &stack::SUMS])
        .pay(&flash::SUMMED_FEATURE, terms.chunk_by(|a, b| a.feature == b.feature).count())
        .pay(&flash::SUMMED_TERM, terms.len())
        .pay(&flash::SUMMED_CATEGORY, categories)
        .pay(&flash::SUMMED_WEIGHT, count)
        .pay(&flash::FAR_WEIGHT, count.saturating_sub(NEAR_WEIGHTS))
        .pay(&flash::SUM, scores)
        .pay(&cycles::SUMMED_NUMBER, terms.len() - categories)
        .pay(&cycles::SUMMED_CATEGORY, categories)
        .pay(&cycles::SUMMED_WEIGHT, count)
        .pay(&cycles::SUM, scores)
        .pay(&stack::SUMS_OF_CLASSES, scores > 1)
        .pay(&stack::SUM, scores)
        .pay(&stack::SUMMED_WEIGHT, count)
        .pay(&stack::SUMMED_TERM, terms.len());
    program.link_if(count > 0, &FLOAT_ARITHMETIC);
    program.link_if(program.input == Input::I16 && terms.len() > categories, &TO_FLOAT);
}

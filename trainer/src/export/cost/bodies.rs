//! What each layout of a body, and a familiar region, puts on the bill.

use std::collections::BTreeSet;

use super::{Bill, Form};
use crate::Result;
use crate::export::Layout;
use crate::export::blob::packed::Packed;
use crate::export::blob::regular::Regular;
use crate::export::blob::{self, sections};
use crate::export::code::statements;
use crate::model::{Body, Ensemble, Leaves, Linear, Model, Network, Quantiser, Region};

pub(super) fn add(bill: &mut Bill, model: &Model, layout: Layout) -> Result<()> {
    let (scores, bias) = (model.scores(), blob::bias(&model.body));
    bill.part_if(model.output.labels().is_empty() && model.body.exponent().is_some(), "value");
    bill.part_if(scores > 1, "winner");
    bill.step("score", scores);
    bill.array(4 * scores);
    if !layout.is_code() && bias.iter().any(|&start| start != bias[0]) {
        bill.table(4 * scores);
    }
    // Code reads a copy of the row, in which sentinels are NaN.
    let is_prepared = layout.is_code() && model.has_row_rules() && bill.form == Form::Header;
    if is_prepared {
        bill.part(&bill.typed("copy"));
        bill.step(&bill.typed("copied input"), model.inputs());
        bill.array(4 * model.inputs());
        bill.floats = true;
    }
    let reads = match (&model.body, layout) {
        (Body::Ensemble(ensemble), Layout::Regular) => {
            regular(bill, ensemble, &Regular::new(ensemble).ok_or_else(|| layout.refusal())?)
        }
        (Body::Ensemble(ensemble), Layout::Packed) => packed(bill, ensemble, model.inputs())?,
        (Body::Ensemble(ensemble), _) if bill.form == Form::Header => branches(bill, ensemble, model),
        (Body::Ensemble(ensemble), _) => fixed(bill, ensemble, model.features.len()),
        (Body::Linear(linear), _) => terms(bill, linear, layout.is_code() && bill.form == Form::Header),
        (Body::Network(network), _) => layers(bill, network),
        (Body::Empty, _) => 0,
    };
    let reads = if is_prepared { model.inputs() } else { reads }
        + model.region.as_ref().map_or(0, |found| region(bill, found, model.is_detector()));
    if model.has_row_rules() {
        bill.part("rules");
        bill.part_if(!model.sets.is_empty(), "sets");
        bill.step(if model.sets.is_empty() { "read by rules" } else { "read of a set" }, reads);
        bill.step("sentinel", reads * model.sentinels().len());
    }
    Ok(())
}

/// Each of these gives the most inputs that a prediction reads.
fn regular(bill: &mut Bill, ensemble: &Ensemble, trees: &Regular) -> usize {
    let (count, shape) = (ensemble.trees.len(), if trees.oblivious { "oblivious" } else { "complete" });
    bill.part(&bill.typed("regular"));
    bill.table(trees.bytes.len());
    bill.array(trees.cuts);
    bill.code("level of code", trees.depth);
    bill.step(&bill.typed("run"), trees.runs);
    bill.step("cut", trees.cuts);
    bill.step("regular score", ensemble.bias.len());
    bill.step("regular tree", count);
    bill.step(&format!("{shape} level"), count * trees.depth);
    trees.runs
}

fn layers(bill: &mut Bill, network: &Network) -> usize {
    bill.part(&bill.typed("network"));
    bill.part_if(network.layers.len() > 1, "hidden layers");
    bill.part_if(!network.reads_in_order(), "sources");
    network.tables().iter().for_each(|table| bill.table(table.len()));
    bill.array(2 * network.room().iter().sum::<usize>());
    levels(bill, &network.inputs);
    bill.step("source", if network.reads_in_order() { 0 } else { network.inputs.len() });
    let mut width = network.inputs.len();
    for layer in &network.layers {
        let pairs = layer.bias.len().div_ceil(2);
        bill.step("layer", 1);
        bill.step("activation", width.next_multiple_of(4));
        bill.step("pair of units", pairs);
        bill.step("eight weights", pairs * width.div_ceil(4));
        width = layer.bias.len();
    }
    network.inputs.len()
}

fn levels(bill: &mut Bill, inputs: &[Quantiser]) {
    bill.step(&bill.typed("level"), inputs.len());
    // Only these can pass 2^23 in a row of `i16`.
    bill.step("fine level", inputs.iter().filter(|input| !bill.floats && input.exponent > 8).count());
}

fn region(bill: &mut Bill, region: &Region, is_alone: bool) -> usize {
    bill.part(&bill.typed(if is_alone { "region" } else { "region beside a body" }));
    bill.table(4 * sections::region(region).len());
    bill.array(2 * region.inputs.len());
    bill.step(&bill.typed("region level"), region.inputs.len());
    bill.step("centre", region.centres.len());
    bill.step("deviation", region.centres.len() * region.inputs.len());
    region.inputs.len()
}

/// The scores that a leaf adds to.
fn addends(ensemble: &Ensemble) -> usize {
    if matches!(ensemble.leaves, Leaves::Vectors(_)) { ensemble.bias.len() } else { 1 }
}

fn keys(ensemble: &Ensemble) -> &'static str {
    if ensemble.has_whole_thresholds() { "whole keys" } else { "float keys" }
}

fn comparisons(ensemble: &Ensemble) -> usize {
    ensemble.trees.iter().map(|member| member.tree.depth()).sum()
}

fn packed(bill: &mut Bill, ensemble: &Ensemble, inputs: usize) -> Result<usize> {
    let (Packed { widths, stream, .. }, trees) = (Packed::new(ensemble, inputs)?, &ensemble.trees);
    let (splits, comparisons) = (|| trees.iter().map(|member| member.tree.splits()), comparisons(ensemble));
    let is_large = splits().any(|splits| splits > 255);
    bill.part(&bill.typed(&format!("packed {}", keys(ensemble))));
    bill.part_if(is_large, "large packed trees");
    bill.part_if(addends(ensemble) > 1, "packed vectors");
    bill.part_if(splits().min() != splits().max(), "packed sizes");
    bill.table(stream.len() + 4);
    bill.step("packed tree", trees.len());
    bill.step("packed number", trees.len() * addends(ensemble));
    bill.step(&bill.typed(&format!("packed split {}", keys(ensemble))), comparisons);
    bill.step("long cut", if widths.feature + widths.threshold > 25 { comparisons } else { 0 });
    let bits = 2 * splits().sum::<usize>();
    if is_large {
        bill.step("shape bit by bytes", bits);
        bill.step("shape bit", (7 * comparisons).min(bits));
    } else {
        bill.step("shape bit", bits);
    }
    Ok(comparisons)
}

/// With a missing value the runtime takes its slow walk, perhaps after most of the fast one.
fn fixed(bill: &mut Bill, ensemble: &Ensemble, features: usize) -> usize {
    let (trees, comparisons) = (ensemble.trees.len(), comparisons(ensemble));
    bill.part(&bill.typed("fixed"));
    bill.step(&bill.typed("fixed key"), features.min(104));
    bill.step("fixed tree", trees);
    bill.step("fixed number", trees * addends(ensemble));
    bill.step(&bill.typed(&format!("fixed split {}", keys(ensemble))), comparisons);
    comparisons + features
}

fn branches(bill: &mut Bill, ensemble: &Ensemble, model: &Model) -> usize {
    let (trees, comparisons) = (ensemble.trees.len(), comparisons(ensemble));
    let features = ensemble.cuts().map(|cut| cut.feature).collect::<BTreeSet<_>>().len();
    bill.part(&bill.typed("branches"));
    for (term, count) in statements(ensemble, &model.output, bill.floats) {
        bill.code(term, count);
    }
    // The keys and the sums, and as much again for what an optimiser spills.
    bill.array(8 * (features + ensemble.bias.len()));
    bill.step(&bill.typed("key"), features);
    bill.step("tree of branches", trees);
    bill.step("addition", trees * addends(ensemble));
    bill.step("check of a lead", trees * ensemble.bias.len());
    bill.step("branch", comparisons);
    comparisons
}

fn terms(bill: &mut Bill, linear: &Linear, is_code: bool) -> usize {
    let (terms, scores) = (linear.terms.len(), linear.bias.len());
    let weights = linear.terms.iter().flat_map(|term| &term.weights).filter(|&&weight| weight != 0.0).count();
    if is_code {
        bill.part(&bill.typed("sums"));
        bill.code(&bill.typed("term of code"), terms);
        bill.code("weight of code", weights);
        bill.code("score of code", scores);
        bill.array(4 * (scores + terms + 2 * weights));
    } else {
        bill.part(&bill.typed("terms"));

        bill.table(terms * (8 + 4 * scores));
    }
    bill.step(&bill.typed("term"), terms);
    bill.step("category", linear.terms.iter().filter(|term| term.category.is_some()).count());
    bill.step("weight", weights);
    bill.step("place of a weight", terms * scores);
    bill.step("float score", scores);
    terms
}

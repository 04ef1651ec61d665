//! The models that are exported, each with the rows that it is tried on.

use spinney_tests::generated::{self, any_model, awkward_sizes, large_tree, stump, vote};
use spinney_tests::learned;
use spinney_trainer::Model;
use spinney_trainer::export::Layout;
use spinney_trainer::export::vectors::Rows;
use spinney_trainer::model::tree::{Branch, Cut, Side, Tree};
use spinney_trainer::model::{Body, Ensemble, Leaves, Link, Member};

/// A model in one form.
#[derive(Clone)]
pub struct Subject {
    /// Unique, and an identifier.
    pub name: String,
    pub model: Model,
    pub form: Layout,
    pub rows: Rows,
}

impl Subject {
    pub fn has_trees(&self) -> bool {
        matches!(self.model.body, Body::Ensemble(_))
    }
}

pub fn every_form(name: &str, model: &Model, rows: &[Vec<f32>]) -> Vec<Subject> {
    let mut all_rows = spinney_tests::hard_rows(model, 48);
    all_rows.add(rows);
    let suffix = |form: Layout| match form {
        Layout::Regular => "regular",
        _ if form.is_code() => "speed",
        _ => "size",
    };
    let subject = |form: Layout| Subject {
        name: format!("{name}_{}", suffix(form)),
        model: model.clone(),
        form,
        rows: all_rows.clone(),
    };
    Layout::holding(model).map(subject).collect()
}

/// Every learner's model, with some real rows.
pub fn learned() -> Vec<Subject> {
    learned::all()
        .iter()
        .flat_map(|one| every_form(one.name, &one.model, &one.test_rows[..one.test_rows.len().min(60)]))
        .collect()
}

/// Random models of every kind, with thresholds and sums at the ends of their ranges.
pub fn random(seeds: std::ops::Range<u64>) -> Vec<Subject> {
    seeds.flat_map(|seed| every_form(&format!("random_{seed}"), &any_model(seed), &[])).collect()
}

/// Models of awkward sizes. As branches the largest take minutes to compile, so one that is just
/// large enough to be cut into functions stands in for them.
pub fn awkward() -> Vec<Subject> {
    let mut models = awkward_sizes();
    models.push(("cut_into_functions", large_tree(7600)));
    let subjects = models.iter().flat_map(|(name, model)| every_form(name, model, &[]));
    subjects.filter(|subject| !subject.form.is_code() || !subject.name.starts_with("nodes")).collect()
}

/// Networks whose weights have another order in compiled code, and a third on a core with the DSP extension.
pub fn wide() -> Vec<Subject> {
    let networks = generated::wide_networks().into_iter().enumerate();
    networks.flat_map(|(index, model)| every_form(&format!("wide_{index}"), &model, &[])).collect()
}

/// Branches with keys and without, at every awkward value. One is large enough for Rust to hide its limits from LLVM.
pub fn edges() -> Vec<Subject> {
    let edges = generated::edges().into_iter().filter(|(name, ..)| !name.ends_with("long_leaves"));
    let forms = edges.flat_map(|(name, model, rows)| every_form(&name, &model, &rows.floats));
    let large = every_form("large_in_place", &large_tree(450), &[]);
    forms.chain(large).filter(|subject| subject.form.is_code()).collect()
}

/// Models for the shortcuts of the speed form, with every row that matters to them.
pub fn shortcuts() -> Vec<Subject> {
    let around = |x: f32| [x.next_down(), x, x.next_up()].map(|x| vec![x]);
    let thresholds = [0.671, -2.0, 1e-42, -0.0, 32767.5, f32::INFINITY];
    let stumps = vote(1, 2, thresholds.iter().map(|&threshold| stump(0, threshold)).collect());
    [
        every_form("decimal", &vote(1, 2, vec![stump(0, 0.671)]), &around(0.671)),
        every_form("stumps", &stumps, &thresholds.map(around).concat()),
        every_form("every_vote_of_2", &voters(2, 6), &every_row(2, 6)),
        every_form("every_vote_of_3", &voters(3, 4), &every_row(3, 4)),
        every_form("every_vote_of_3_odd", &voters(3, 5), &every_row(3, 5)),
        every_form("adaboost_stumps", &weighted_stumps(), &every_row(2, 3)),
        every_form("bushy", &bushy(), &[]),
        every_form("full_swing", &full_swing(), &every_row(2, 1)),
    ]
    .concat()
}

/// As AdaBoost makes them: so heavy that each of three classes needs a word of its own.
fn weighted_stumps() -> Model {
    let member = |(feature, weight): (u16, _)| Member {
        weight,
        score: 0,
        tree: stump(feature, 1.0).map(|leaf| (leaf + i32::from(feature)) % 3),
    };
    let trees = (0..).zip([64_973, 55_861, 44_940]).map(member).collect();
    let ensemble = Ensemble { exponent: -15, bias: vec![0; 3], leaves: Leaves::Votes, trees };
    generated::model(3, Some(Link::Softmax), Body::Ensemble(ensemble))
}

/// Enough equal leaves, deep enough, that they share their code in C.
fn bushy() -> Model {
    let Body::Ensemble(ensemble) = large_tree(400).body else { unreachable!("it has a tree") };
    let tree = &ensemble.trees[0].tree;
    vote(20, 5, (0..3).map(|turn| tree.map(|leaf| (leaf + turn * leaf) % 5)).collect())
}

/// Trees that each vote for the class that their own feature names, after several comparisons.
fn voters(classes: i32, trees: u16) -> Model {
    let voter = |feature| {
        Tree::build((-3, false), |(step, is_leaf): (i32, bool)| {
            let cut = Cut { feature, threshold: (step + 1) as f32, missing: Side::Right };
            if is_leaf || step == classes - 1 {
                Branch::Leaf(step.rem_euclid(classes))
            } else {
                Branch::Split(cut, (step, true), (step + 1, false))
            }
        })
    };
    vote(trees.into(), classes as usize, (0..trees).map(voter).collect())
}

fn every_row(values: u32, features: u32) -> Vec<Vec<f32>> {
    let row = |number: u32| (0..features).map(|place| (number / values.pow(place) % values) as f32).collect();
    (0..values.pow(features)).map(row).collect()
}

/// One leaf takes the score from the bottom of its range to the top.
fn full_swing() -> Model {
    let trees = vec![Member { weight: 2, score: 0, tree: stump(0, 1.0).map(|leaf| leaf * i32::MAX) }];
    let ensemble = Ensemble { exponent: -30, bias: vec![-i32::MAX], leaves: Leaves::Numbers, trees };
    generated::model(1, Some(Link::Sigmoid), Body::Ensemble(ensemble))
}

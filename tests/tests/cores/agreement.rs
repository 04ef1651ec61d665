//! No bit differs between a core and the host.

use spinney_boards::{Board, Trial};
use spinney_tests::generated::{any_model, awkward_sizes};
use spinney_tests::{fpu_rows, hard_rows, learned};

use crate::{assert_replays, export};

#[test]
fn for_every_learner_on_the_vectors_and_the_test_rows() {
    let models = learned::all().iter().flat_map(|one| {
        let mut rows = one.rows();
        rows.add(&fpu_rows(&one.model));
        export(one.name, &one.model, &rows)
    });
    assert_replays(&Board::ALL, Trial::Plain, &models.collect::<Vec<_>>());
}

#[test]
fn on_generated_models() {
    let models = (0..200).flat_map(|seed| {
        let model = any_model(seed);
        export(&format!("seed {seed}"), &model, &hard_rows(&model, 80))
    });
    assert_replays(&Board::ALL, Trial::Plain, &models.collect::<Vec<_>>());
}

#[test]
fn at_awkward_sizes() {
    let models = awkward_sizes();
    let models = models.iter().flat_map(|(name, model)| export(name, model, &hard_rows(model, 200)));
    assert_replays(&Board::ALL, Trial::Plain, &models.collect::<Vec<_>>());
}

#[test]
fn for_every_learner_while_the_fpu_flushes_subnormals() {
    let models = learned::all().iter().flat_map(|one| export(one.name, &one.model, &one.rows()));
    assert_replays(&[Board::M4F], Trial::FlushToZero, &models.collect::<Vec<_>>());
}

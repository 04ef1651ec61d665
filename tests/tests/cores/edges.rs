//! Tiny trees with known answers, at the thresholds and missing values that exporters get wrong.

use spinney_boards::{Board, Trial};
use spinney_tests::generated::edges;
use spinney_trainer::Dataset;
use spinney_trainer::data::Target;
use spinney_trainer::export::vectors::Rows;
use spinney_trainer::export::{Answer, Predictor};
use spinney_trainer::learn::Run;
use spinney_trainer::learn::trees::SingleTree;
use spinney_trainer::train::{Options, train};

use crate::{Exported, assert_replays, export};

const A: u16 = 0;
const B: u16 = 1;
/// Quiet and signalling, of both signs, with the least and the greatest payload.
const NANS: [u32; 6] = [0x7FC0_0000, 0xFFC0_0000, 0x7F80_0001, 0xFF80_0001, 0x7FFF_FFFF, 0xFFFF_FFFF];

/// A whole tree on `training`, with vectors that are checked to give the right class for those rows and for `further`.
fn case(name: &str, training: &[(f32, u16)], further: &[(f32, u16)]) -> Vec<Exported> {
    let (column, indices) = training.iter().copied().unzip();
    let data = Dataset::from_columns(
        vec![column],
        Target::Classes { labels: vec!["a".into(), "b".into()], indices },
    );
    let tree = SingleTree { prune: Some(0.0), ..SingleTree::default() };
    let model = train(&data, &tree, &Options::default(), Run::quiet(0)).unwrap();

    let (predictor, mut rows) = (Predictor::new(&model).unwrap(), Rows::default());
    for &(x, class) in training.iter().chain(further) {
        let mut row = Rows::default();
        row.add(&[vec![x]]);
        let answers = [predictor.answers(&row.floats).unwrap(), predictor.answers(&row.integers).unwrap()];
        assert!(
            answers.concat().iter().map(Answer::number).all(|found| found == f64::from(class)),
            "{name}: {x:e}"
        );
        rows.add(&row.floats);
    }
    export(name, &model, &rows)
}

fn assert_right_everywhere(cases: impl IntoIterator<Item = Vec<Exported>>) {
    let models: Vec<_> = cases.into_iter().flatten().collect();
    assert_replays(&Board::ALL, Trial::Plain, &models);
    assert_replays(&[Board::M4F], Trial::FlushToZero, &models);
}

#[test]
fn a_threshold_separates_its_two_values() {
    let pair = |name, low, high| case(name, &[(low, A), (high, B)], &[]);
    assert_right_everywhere([
        pair("fractions", 0.25, 0.75),
        pair("adjacent floats", 1.0, 1.0_f32.next_up()),
        pair("negative integers", -3.0, -2.0),
        pair("the ends of i16", -32768.0, 32767.0),
        pair("the ends of f32", -3e38, 3e38),
        pair("subnormals", 1e-42, 2e-42),
        case("negative zero", &[(-1.0, A), (0.0, B)], &[(-0.0, B)]),
    ]);
}

#[test]
fn a_missing_value_goes_the_way_it_learned_or_else_to_the_larger_child() {
    let nans = |class| NANS.map(|bits| (f32::from_bits(bits), class));
    let learned = [(1.0, A), (2.0, A), (f32::NAN, B), (f32::NAN, B)];
    assert_right_everywhere([
        case("learned", &learned, &[&nans(B)[..], &[(3e38, A)]].concat()),
        case("larger left", &[(1.0, A), (2.0, A), (3.0, B)], &nans(A)),
        case("larger right", &[(1.0, A), (2.0, B), (3.0, B)], &nans(B)),
    ]);
}

#[test]
fn every_awkward_value_takes_its_side_with_keys_and_without() {
    assert_right_everywhere(edges().iter().map(|(name, model, rows)| export(name, model, rows)));
}

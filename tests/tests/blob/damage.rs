//! Damaged blobs are refused, and forged ones do no harm. Debug builds check every unchecked read.

use proptest::prelude::*;
use spinney_runtime::format::layout;
use spinney_runtime::{Detector, Error, Model, Vectors};
use spinney_tests::generated::any_model;
use spinney_tests::windowed::framed_models;
use spinney_tests::{seeded, with_right_checksum};
use spinney_trainer::export::blob::{self, Aligned};
use spinney_trainer::export::vectors::{self, Rows};

use crate::LAYOUTS;

fn blobs_of(seed: u64) -> Vec<Aligned> {
    let model = any_model(seed);
    spinney_trainer::export::Layout::holding(&model)
        .map(|layout| blob::encode(&model, layout).unwrap())
        .collect()
}

fn blobs(seeds: std::ops::Range<u64>) -> impl Iterator<Item = Aligned> {
    seeds.flat_map(blobs_of)
}

fn flips(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    (0..bytes.len() * 8).map(|bit| {
        let mut flipped = bytes.to_vec();
        flipped[bit / 8] ^= 1 << (bit % 8);
        flipped
    })
}

/// Makes every call, and says whether the blob loaded. If it did, it must answer: firmware falls back on its
/// built-in model only where an update does not load.
fn exercise(bytes: &[u8]) -> bool {
    let Ok(model) = Model::from_bytes(bytes) else { return false };
    for value in [f32::NAN, f32::NEG_INFINITY, -7.5, 0.0, 90.0, f32::INFINITY] {
        let row: Vec<f32> =
            (0..model.features()).map(|index| if index % 3 == 2 { -value } else { value }).collect();
        let integers: Vec<i16> = row.iter().map(|&x| x as i16).collect();
        if model.classes() == 0 {
            model.regress(&row).and(model.regress(&integers)).unwrap();
            continue;
        }
        for class in [
            model.classify_in(&row, &mut [0; 256]),
            model.classify_in(&integers, &mut [0; 256]),
            model.probabilities(&row, &mut [0.0; 256]),
        ] {
            assert!(class.unwrap() < model.classes());
            let _ = model.label(class.unwrap());
        }
    }
    if let Ok(plan) = model.plan() {
        let mut storage = vec![0; plan.storage()];
        let mut stream = model.stream_in(&mut storage).unwrap();
        for tick in 0..plan.length {
            let sample = vec![f32::from(tick % 7); plan.exponents.len()];
            match model.classes() {
                0 => stream.push_regress(&sample).map(drop).unwrap(),
                _ => stream.push(&sample).map(drop).unwrap(),
            }
        }
    }
    true
}

#[test]
fn every_flipped_bit_and_every_truncation_is_refused() {
    for bytes in blobs(0..12) {
        assert!(Model::from_bytes(&bytes).is_ok());
        for flipped in flips(&bytes) {
            assert!(Model::from_bytes(&Aligned::from(flipped.as_slice())).is_err());
        }
        for length in 0..bytes.len() {
            assert_eq!(Model::from_bytes(&bytes[..length]).err(), Some(Error::Truncated));
        }
    }
}

#[test]
fn with_the_checksum_mended_a_flipped_bit_is_refused_or_predicts() {
    let (mut loaded, mut refused) = (0, 0);
    for bytes in blobs(0..24) {
        for flipped in flips(&bytes) {
            *if exercise(&with_right_checksum(flipped)) { &mut loaded } else { &mut refused } += 1;
        }
    }
    assert!(loaded > 1000 && refused > 1000, "{loaded} loaded and {refused} were refused");
}

/// `Detector` links no code that chooses among scores.
#[test]
fn a_blob_with_no_body_is_refused_unless_it_scores_one_class() {
    let mut taken = [0, 0];
    for seed in 0..200 {
        let model = any_model(seed);
        let Some(bytes) = blobs_of(seed).pop().filter(|_| model.region.is_some()) else { continue };
        let header = std::ptr::from_ref(Model::from_bytes(&bytes).unwrap().header());
        let mut forged = bytes.to_vec();
        forged[header.addr() - bytes.as_ptr().addr()] = layout::EMPTY;
        let error = Detector::from_bytes(&with_right_checksum(forged)).err();
        assert_eq!(error, (!model.is_detector()).then_some(Error::Malformed), "{seed}");
        taken[usize::from(error.is_none())] += 1;
    }
    assert!(taken[0] > 0 && taken[1] > 0, "{taken:?}");
}

#[test]
fn a_forged_window_is_refused_at_loading_or_streams() {
    for name in ["whole", "band", "correlation"] {
        let path = spinney_boards::root().join(format!("tests/fixtures/v1/window_{name}.json"));
        // A sentinel takes version 2, where the window is a section.
        for missing in [None, Some(vec!["-999".to_owned()])] {
            let model = spinney_trainer::Model { missing, ..spinney_trainer::Model::load(&path).unwrap() };
            let bytes = blob::encode(&model, LAYOUTS[1]).unwrap();
            let loaded =
                flips(&bytes).filter(|flipped| exercise(&with_right_checksum(flipped.clone()))).count();
            assert!((100..bytes.len() * 8 - 100).contains(&loaded), "{name}: {loaded} loaded");
        }
    }
}

#[test]
fn forged_frames_and_convolutions_are_refused_at_loading_or_stream() {
    let encode = |model: &_| blob::encode(model, spinney_trainer::export::Optimize::Size).unwrap();
    let small: Vec<_> = framed_models().iter().map(encode).filter(|bytes| bytes.len() < 1500).collect();
    assert!(small.len() >= 3);
    for bytes in small {
        assert!(flips(&bytes).all(|flipped| Model::from_bytes(&Aligned::from(flipped.as_slice())).is_err()));
        let loaded = flips(&bytes).filter(|flipped| exercise(&with_right_checksum(flipped.clone()))).count();
        assert!((100..bytes.len() * 8 - 100).contains(&loaded), "{loaded} loaded");
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn with_the_checksum_mended_any_damage_is_refused_or_predicts(
        seed: u64,
        layout: prop::sample::Index,
        edits in prop::collection::vec((prop_oneof![8..80_usize, 8..5000_usize], prop_oneof![Just(0), Just(255), any::<u8>()]), 1..6),
    ) {
        let mut bytes = layout.get(&blobs_of(seed)).to_vec();
        let length = bytes.len();
        edits.into_iter().for_each(|(at, byte)| bytes[at % length] = byte);
        exercise(&with_right_checksum(bytes));
    }
}

#[test]
fn damaged_vectors_are_refused_and_a_wrong_answer_is_found() {
    for seed in 0..12 {
        let model = any_model(seed);
        let bytes = blob::encode(&model, LAYOUTS[0]).unwrap();
        let loaded = Model::from_bytes(&bytes).unwrap();
        let rows = Rows::choose(&model, &vectors::Options { count: Some(4), rows: vec![] }).unwrap();
        let vectors = vectors::encode(&model, &rows).unwrap();
        for flipped in flips(&vectors) {
            assert!(Vectors::from_bytes(&Aligned::from(flipped.as_slice())).is_err());
            assert!(matches!(loaded.replay(&with_right_checksum(flipped)), Ok(4) | Err(_)));
        }
        let mut wrong = vectors.to_vec();
        wrong[vectors.len() - 8] ^= 1;
        assert_eq!(loaded.replay(&with_right_checksum(wrong)), Err(Error::Mismatch { case: 3 }));
    }
}

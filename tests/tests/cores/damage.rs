//! Wrong answers are found, and bad blobs do no harm, on a core as on the host.

use rand::RngExt;
use spinney_boards::{Board, Trial};
use spinney_runtime::Model;
use spinney_tests::generated::any_model;
use spinney_tests::{generated_rows, learned, with_right_checksum};
use spinney_trainer::support::random::stream;

use crate::{Exported, export};

fn learned_model(name: &str) -> Exported {
    let model = &learned::all().iter().find(|one| one.name == name).unwrap().model;
    let Ok([fast, _]) = <[_; 2]>::try_from(export(name, model, &generated_rows(model, 8))) else {
        panic!("{name} does not have two layouts")
    };
    fast
}

#[test]
fn one_wrong_bit_in_a_class_a_probability_or_a_value_is_found() {
    // The file ends in the last row's answer, any probabilities, and the checksum: a word each.
    let wrong = [("gbdt_two_classes", 4), ("gbdt_two_classes", 2), ("gbdt_values", 2)].map(
        |(name, words_from_end)| {
            let Exported { blob, vectors, .. } = learned_model(name);
            let mut wrong = vectors.to_vec();
            wrong[vectors.len() - 4 * words_from_end] ^= 1;
            [blob, with_right_checksum(wrong)]
        },
    );
    let pairs = wrong.each_ref().map(|[blob, vectors]| [&**blob, &**vectors]);
    let trials = Board::ALL.map(|board| (board, Trial::Plain));
    for (board, trial) in trials.into_iter().chain([(Board::M4F, Trial::FlushToZero)]) {
        assert_eq!(board.replay(trial, &pairs).unwrap(), ["Err(Mismatch { case: 7 })"; 3], "{board}");
    }
}

#[test]
fn a_misaligned_blob_is_an_error_on_the_core_that_would_trap() {
    let Exported { blob, vectors, .. } = learned_model("forest_classes");
    let shifted = [1, 2, 3, 4].map(|bytes| [&vec![0; bytes][..], &blob].concat());
    for (offset, blob) in (1..).zip(shifted) {
        let result = Board::M0.replay(Trial::Offset(offset), &[[&blob, &vectors]]).unwrap();
        assert_eq!(result, [if offset == 4 { "Ok(8)" } else { "Err(Misaligned)" }]);
    }
}

#[test]
fn a_forged_blob_neither_faults_nor_hangs() {
    let models: Vec<_> =
        (0..100).map(any_model).flat_map(|model| export("", &model, &generated_rows(&model, 8))).collect();
    let mut random = stream(0, "forgeries", 0);
    let mut forged = Vec::new();
    for model in models.iter().cycle().take(8000) {
        let mut bytes = model.blob.to_vec();
        // Half of the damage is to the header, where a large count could wrap a 32-bit size.
        let end = if random.random() { bytes.len().min(64) } else { bytes.len() };
        let at = random.random_range(8..end);
        match random.random_range(0..3_u8) {
            0 => bytes[at] ^= 1 << random.random_range(0..8_u8),
            1 => bytes[at] = random.random(),
            _ => bytes[at..].iter_mut().take(4).for_each(|byte| *byte = 0xFF),
        }
        forged.push((with_right_checksum(bytes), &model.vectors));
    }

    let pairs: Vec<_> = forged.iter().map(|(blob, vectors)| [&**blob, &***vectors]).collect();
    let on_host: Vec<_> = forged.iter().map(|(blob, _)| Model::from_bytes(blob).map(|_| 8)).collect();
    let loaded = on_host.iter().flatten().count();
    assert!((1000..7000).contains(&loaded), "{loaded} loaded");
    // Each has its own walker: in Thumb, in Thumb-2, and portable.
    for board in [Board::M0, Board::M4F, Board::RV32] {
        for (number, result) in board.replay(Trial::Forged, &pairs).unwrap().into_iter().enumerate() {
            assert_eq!(result, format!("{:?}", on_host[number]), "forgery {number} on {board}");
        }
    }
}

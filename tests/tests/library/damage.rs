//! Bad files get the Rust runtime's verdict, and no sanitizer objects to what is done with them.

use std::sync::LazyLock;

use rand::RngExt;
use spinney_tests::with_right_checksum;
use spinney_trainer::support::random::stream;

use crate::{Named, Project, assert_same_as_rust, blobs, models, vectors_of};

static SANITIZED: LazyLock<Project> = LazyLock::new(|| {
    Project::compiled_by("clang -std=c99 -O1 -fsanitize=address,undefined -fno-sanitize-recover=all")
});

/// Every truncation and every flipped bit, with and without a checksum that hides it, and random forgeries.
fn variants(file: &[u8], bits: bool) -> impl Iterator<Item = Named> {
    let hidden = |mut bytes: Vec<u8>| {
        let length = (bytes.len() as u32).to_le_bytes();
        bytes[4..8].copy_from_slice(&length);
        with_right_checksum(bytes).to_vec()
    };
    let cut = (0..file.len()).map(|length| (format!("cut to {length}"), file[..length].to_vec()));
    // Of a long file, one bit of each byte.
    let flips = (0..8 * file.len()).filter(move |bit| bits || bit % 8 == bit / 8 % 8);
    let flipped = flips.map(|bit| {
        let mut bytes = file.to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        (format!("bit {bit} flipped"), bytes)
    });
    let mut random = stream(0, "forgeries", file.len());
    let forged = (0..300).map(move |round| {
        let mut bytes = file.to_vec();
        for _ in 0..random.random_range(2..6_u32) {
            bytes[random.random_range(8..file.len())] =
                [0, 1, 255, random.random()][random.random_range(0..4)];
        }
        (format!("forgery {round}"), bytes)
    });
    cut.chain(flipped).chain(forged).flat_map(move |(name, bytes)| {
        let sealed = (bytes.len() >= 12).then(|| (format!("{name} and sealed"), hidden(bytes.clone())));
        [(name, bytes)].into_iter().chain(sealed)
    })
}

#[test]
fn good_files_have_no_undefined_behaviour() {
    crate::agreement::assert_all_pass("sanitizers", |updates| SANITIZED.probe(updates));
}

#[test]
fn both_loaders_take_and_refuse_the_same_blobs() {
    // The smallest blob of each layout, with and without a window, a region and rules.
    let mut smallest = std::collections::BTreeMap::new();
    for named @ (_, model) in &models(150) {
        for (name, blob) in blobs(named) {
            let header =
                *spinney_runtime::Model::from_bytes(&spinney_trainer::export::blob::Aligned::from(&blob[..]))
                    .unwrap()
                    .header();
            let window = model.window.as_ref().map(|window| (window.events.is_some(), blob[3]));
            let kind = (
                header.layout,
                if window.is_some() { 0 } else { header.flags & 23 },
                model.has_row_rules(),
                window,
            );
            let kept = smallest.entry(kind).or_insert((name.clone(), blob.clone()));
            if blob.len() < kept.1.len() {
                *kept = (name, blob);
            }
        }
    }
    let (mut taken, mut refused) = (0, 0);
    for (name, blob) in smallest.into_values().chain([crate::agreement::released_window()]) {
        let files: Vec<_> = variants(&blob, blob.len() <= 600).collect();
        for [error, ..] in assert_same_as_rust(&name, &files, &SANITIZED.probe(&files)) {
            *if error == 0 { &mut taken } else { &mut refused } += 1;
        }
    }
    assert!(taken > 10_000 && refused > 10_000, "{taken} and {refused}");
}

#[test]
fn both_take_and_refuse_the_same_vectors() {
    let is_small = |(_, model): &(String, spinney_trainer::Model)| {
        model.window.as_ref().map_or(model.features.len() <= 3, |window| window.length == 8)
    };
    let mut errors = std::collections::BTreeSet::new();
    for named @ (name, model) in &models(12).into_iter().filter(is_small).collect::<Vec<_>>() {
        let ((_, blob), vectors) = (blobs(named).remove(0), vectors_of(model, 2));
        let every = 1 + vectors.len() / 500;
        let files = variants(&vectors, false)
            .step_by(every | 1)
            .map(|(name, bytes)| (name, [&blob[..], &bytes].concat()));
        let files: Vec<_> = files.collect();
        errors.extend(
            assert_same_as_rust(name, &files, &SANITIZED.probe(&files)).iter().map(|outcome| outcome[1]),
        );
    }
    // Magic, truncation, checksum, contradiction, fingerprint and mismatch.
    assert!([2, 4, 5, 6, 8, 17].iter().all(|error| errors.contains(error)), "{errors:?}");
}

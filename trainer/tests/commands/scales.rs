//! A picked scale keeps the signal.

use crate::recorder::{Recorder, channel};
use crate::{Folder, assert_mentions};

/// Takes of a noisy level within this range, of which those of `door` have a small wave on top.
fn barometer(levels: [f64; 2], size: f64) -> Folder {
    let (folder, mut recorder) = (Folder::with(""), Recorder::new(0));
    for take in 0..10 {
        for (label, wave) in [("calm", 0.0), ("door", size)] {
            let level = recorder.between(levels[0], levels[1]);
            let sample = |time| level + wave * (f64::from(time) / 5.0).sin() + recorder.noise(size / 8.0);
            folder.write(&format!("logs/{label}/{take}.csv"), &channel("pa", (0..600).map(sample)));
        }
    }
    folder
}

#[test]
fn a_small_wave_survives_on_a_large_level() {
    for (levels, size) in [([100_000.0, 102_500.0], 1.5), ([-5001.0, -5000.0], 0.02)] {
        let folder = barometer(levels, size);
        folder.run("train logs --window 64 --blob 2K");
        assert_eq!(folder.score()["accuracy"], 1.0, "{levels:?}");
        assert_mentions(&folder.notes_of("export model.bin"), &["newer runtime than 0.2: it is format 3"]);
        folder.assert_fails("train logs --window 64 --blob 2K --format 2", 3, &["channel `pa`", "format 3"]);
    }
}

#[test]
fn a_wave_that_16_bits_cannot_hold_is_an_error_that_names_the_channel() {
    let folder = barometer([0.0, 200_000.0], 0.4);
    folder.assert_fails("train logs --window 64 --blob 2K", 3, &["channel `pa`", "16 bits cannot"]);
}

#[test]
fn rare_peaks_that_tell_the_classes_apart_are_not_clipped() {
    for (level, sizes) in [(0.0, [2.0, 8.0]), (1.0, [-30.0, -60.0])] {
        let (folder, mut recorder) = (Folder::with(""), Recorder::new(0));
        for take in 0..20 {
            for (label, size) in ["soft", "hard"].into_iter().zip(sizes) {
                let mut values: Vec<_> = (0..2048).map(|_| level + recorder.noise(0.01)).collect();
                values[recorder.between(200.0, 1800.0) as usize] = size * recorder.between(0.9, 1.1);
                folder.write(&format!("logs/{label}/{take}.csv"), &channel("ax", values));
            }
        }
        folder.run("train logs --window 2048 --model tree");
        assert_eq!(folder.score()["accuracy"], 1.0, "{sizes:?}");
    }
}

#[test]
fn a_successor_picks_its_own_scale_which_firmware_never_sees() {
    let (folder, mut recorder) = (Folder::with(""), Recorder::new(0));
    for (name, gain) in [("gentle", 1e-4), ("strong", 2e-3)] {
        for (take, (label, size)) in [("low", 1000.0), ("high", 2000.0)].repeat(5).into_iter().enumerate() {
            let values = recorder.tone(1000, 0.05, size).into_iter().map(|value| value * gain);
            folder.write(&format!("{name}/{label}/{take}.csv"), &channel("ax", values));
        }
    }
    folder.run("train gentle --window 64 --model tree -o old.json");
    assert_mentions(&folder.run("train strong --like old.json"), &["1.0000 for the new model, and 0.5000"]);
    let [old, new] = ["old.json", "model.json"].map(|name| folder.model(name));
    assert_eq!(old.fingerprint(), new.fingerprint());
    // The peaks are about 0.21 and 4.3, and each has to stay within half of the range.
    assert_eq!([old, new].map(|model| model.window.unwrap().channels[0].scale), [65536.0, 2048.0]);
}

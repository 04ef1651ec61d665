//! What firmware sees of a stream, and of its mistakes.

use spinney_runtime::format::crc32;
use spinney_runtime::{Error, Storage};
use spinney_tests::generated::{stump, vote};
use spinney_trainer::Model;
use spinney_trainer::export::blob::{self, Aligned};
use spinney_trainer::export::vectors::{self, Rows};
use spinney_trainer::export::{Optimize, Streamer};
use spinney_trainer::inspect::BlobFacts;
use spinney_trainer::model::window::{Channel, Measure, Statistic, Window};

use crate::{forest, full_window, model_of, models};

/// Says class 1 where the greatest of four samples is at least 10 counts, which are halves.
pub fn peak_detector(hop: u16, votes: u8) -> Model {
    let mut model = vote(1, 2, vec![stump(0, 10.0)]);
    let window = Window {
        length: 4,
        hop,
        vote: votes,
        recording: Some("run".into()),
        rate: None,
        events: None,
        frames: None,
        channels: vec![Channel::new("x", 2.0)],
        measures: vec![Measure { channel: 0, statistic: Statistic::Maximum, fraction: 0 }],
    };
    window.attach_to(&mut model);
    model
}

fn encode(model: &Model) -> Aligned {
    blob::encode(model, Optimize::Speed).unwrap()
}

#[test]
fn floats_are_scaled_saturated_and_held() {
    let samples =
        [f32::NAN, -3.0, -3.0, -3.0, 4.75, 0.0, 0.0, 1.0, f32::NAN, -9.0, -9.0, -9.0, 1e30, 0.0, 0.0, 0.0];
    let decisions = Streamer::new(&peak_detector(4, 1)).unwrap().decide(&samples).unwrap();
    let found: Vec<_> =
        decisions.iter().map(|one| (one.start, one.features[0], one.answer.number())).collect();
    assert_eq!(found, [(0, 0, 0.0), (4, 10, 1.0), (8, 2, 0.0), (12, 32767, 1.0)]);
}

#[test]
fn a_vote_hides_one_odd_window_and_a_reset_forgets_it() {
    let blob = encode(&peak_detector(4, 3));
    let mut storage = Storage::<16>::new();
    let mut stream = spinney_runtime::Model::from_bytes(&blob).unwrap().stream(&mut storage).unwrap();
    let mut window = |peak: i16| [0, peak, 0, 0].map(|count| stream.push(&[count]).unwrap());
    assert_eq!(
        [0, 0, 50, 0, 50, 50].map(&mut window),
        [0, 0, 0, 0, 1, 1].map(|class| [None, None, None, Some(class)])
    );
    stream.push(&[50_i16]).unwrap();
    stream.reset();
    assert_eq!([0_i16; 4].map(|count| stream.push(&[count]).unwrap()), [None, None, None, Some(0)]);
}

#[test]
fn the_storage_that_inspect_gives_is_the_least_that_loads_at_any_alignment() {
    for model in models() {
        let (blob, rows) = (encode(&model), Rows::choose(&model, &Default::default()).unwrap());
        let needed = BlobFacts::new(&blob).unwrap().window.unwrap().storage;
        let (loaded, mut storage) =
            (spinney_runtime::Model::from_bytes(&blob).unwrap(), vec![-1; needed + 1]);
        assert_eq!(loaded.stream_in(&mut storage[..needed - 1]).unwrap_err(), Error::Storage);
        for start in [0, 1] {
            let mut stream = loaded.stream_in(&mut storage[start..][..needed]).unwrap();
            assert!(stream.replay(&vectors::encode(&model, &rows).unwrap()).unwrap() > 48);
        }
    }
}

#[test]
fn mistakes_are_errors() {
    let [table, window] = [vote(1, 2, vec![stump(0, 1.0)]), peak_detector(1, 1)].map(|model| encode(&model));
    let [table, window] = [&table, &window].map(|blob| spinney_runtime::Model::from_bytes(blob).unwrap());
    let mut storage = Storage::<16>::new();
    assert_eq!(table.stream(&mut storage).unwrap_err(), Error::NoWindow);
    let mut stream = window.stream(&mut storage).unwrap();
    assert_eq!(stream.push(&[1_i16, 2]), Err(Error::RowLength));
    assert_eq!([0_i16; 4].map(|count| stream.push_regress(&[count]))[3], Err(Error::NotARegressor));
}

#[test]
fn the_vectors_notice_another_feature_and_another_window() {
    let model = peak_detector(2, 1);
    let vectors = vectors::encode(&model, &Rows::choose(&model, &Default::default()).unwrap()).unwrap();
    let replay = |change: fn(&mut Window)| {
        let (mut other, mut window) = (model.clone(), model.window.clone().unwrap());
        change(&mut window);
        window.attach_to(&mut other);
        spinney_runtime::Model::from_bytes(&encode(&other))?.stream_in(&mut [0; 16])?.replay(&vectors)
    };
    assert_eq!(replay(|_| {}), Ok(60));
    assert!(matches!(
        replay(|window| window.measures[0].statistic = Statistic::Minimum),
        Err(Error::Mismatch { .. })
    ));
    assert_eq!(replay(|window| window.hop = 3), Err(Error::Fingerprint));
    assert_eq!(replay(|window| window.channels[0].scale = 4.0), Err(Error::Fingerprint));
}

#[test]
fn the_section_has_the_bytes_that_the_manual_gives() {
    let section = [1, 1, 3, 4, 0, 2, 0, 1, 1, 0, 0, 0, 0];
    assert!(encode(&peak_detector(2, 3)).windows(section.len()).any(|bytes| bytes == section));
}

#[test]
fn no_forged_section_makes_a_stream_panic() {
    let blob = encode(&model_of(full_window(16, 8, 2), 3, &forest()));
    let (mut refused, mut ran, mut storage) = (0, 0, vec![0; 1 << 14]);
    for at in 8..220 {
        for byte in [0, 1, 2, 5, 8, 9, 32, 127, 128, 255] {
            let mut bytes = blob[..blob.len() - 4].to_vec();
            bytes[at] = byte;
            bytes.extend(crc32(&bytes).to_le_bytes());
            let forged = Aligned::from(&bytes[..]);
            match spinney_runtime::Model::from_bytes(&forged).and_then(|model| model.stream_in(&mut storage))
            {
                Ok(mut stream) => {
                    let mut answers = (0..300).map(|time| stream.push(&[(time % 3 - 1) as f32 * 1e9; 3]));
                    assert!(answers.all(|answer| !matches!(answer, Ok(Some(3..)))));
                    ran += 1;
                }
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > 500 && ran > 500, "{refused} {ran}");
}

#[test]
fn a_window_survives_json_and_one_that_does_not_fit_is_refused() {
    let model = models().remove(1);
    let mut json = Vec::new();
    model.write_json(&mut json).unwrap();
    assert_eq!(Model::from_json(&json).unwrap(), model);
    for (from, to) in
        [("\"length\": 37", "\"length\": 8"), ("\"with\": 2", "\"with\": 3"), ("\"mean\"", "\"rms\"")]
    {
        let damaged = String::from_utf8(json.clone()).unwrap().replacen(from, to, 1);
        assert!(Model::from_json(damaged.as_bytes()).unwrap_err().to_string().contains("window"), "{to}");
    }
}

//! A stream that owns its storage answers as one that borrows it.

use std::sync::Mutex;

use rand::RngExt;
use spinney_runtime::{Error, Model, OwnedStream, Storage};
use spinney_trainer::export::{Layout, blob};
use spinney_trainer::support::random;

use crate::models;

static STREAM: Mutex<OwnedStream<Model<'static>, 4096, 512>> = Mutex::new(OwnedStream::new());

pub fn loaded(model: &spinney_trainer::Model) -> Model<'static> {
    Model::from_bytes(Box::leak(Box::new(blob::encode(model, Layout::shipped(model)).unwrap()))).unwrap()
}

fn samples(size: f32) -> Vec<[f32; 3]> {
    let mut random = random::stream(0, "owned", 0);
    (0..900).map(|_| [(); 3].map(|()| random.random_range(-size..size))).collect()
}

#[test]
fn one_static_takes_each_model_and_baseline_in_turn() {
    let (mut owned, mut storage) = (STREAM.lock().unwrap(), Storage::<4096>::new());
    assert_eq!(owned.push(&[0_i16; 3]), Err(Error::NotStarted));
    let mut baselines = 0;
    for model in models().iter().map(loaded) {
        owned.start(model).unwrap();
        let (mut borrowed, mut baseline) = (model.stream(&mut storage).unwrap(), [0; 512]);
        let learns = model.start_baseline(&mut baseline).is_ok();
        for sample in samples(9.0) {
            if model.classes() == 0 {
                let values =
                    [owned.push_regress(&sample), borrowed.push_regress(&sample)].map(Result::unwrap);
                assert_eq!(values[0].map(f32::to_bits), values[1].map(f32::to_bits));
                if values[0].is_some() && learns {
                    model.learn(owned.features(), &mut baseline).unwrap();
                }
            } else if (owned.push(&sample).unwrap(), borrowed.push(&sample).unwrap()) != (None, None)
                && learns
            {
                model.learn(owned.features(), &mut baseline).unwrap();
            }
            assert_eq!(owned.features(), borrowed.features());
        }
        if learns {
            let before = owned.examine().unwrap();
            owned.use_baseline(&baseline).unwrap();
            let mut borrowed = model.with_baseline(&baseline).unwrap().stream(&mut storage).unwrap();
            assert_ne!(owned.examine().unwrap(), before);
            owned.reset();
            for sample in samples(9.0) {
                if model.classes() == 0 {
                    let values =
                        [owned.push_regress(&sample), borrowed.push_regress(&sample)].map(Result::unwrap);
                    assert_eq!(values[0].map(f32::to_bits), values[1].map(f32::to_bits));
                } else {
                    assert_eq!(owned.push(&sample), borrowed.push(&sample));
                }
            }
            let judged = borrowed.examine();
            baseline[4] ^= 1;
            assert_eq!((owned.use_baseline(&baseline), owned.examine()), (Err(Error::Checksum), judged));
            baselines += 1;
        }
    }
    assert!(baselines > 0);
    owned.stop();
    assert_eq!(owned.model().err(), Some(Error::NotStarted));
}

#[test]
fn a_model_that_is_refused_leaves_the_old_one_running() {
    let (small, large) = (loaded(&crate::stream::peak_detector(4, 1)), loaded(&models()[0]));
    let mut owned = OwnedStream::<Model<'static>, 16>::new();
    owned.start(small).unwrap();
    owned.push(&[50_i16]).unwrap();
    assert_eq!(owned.start(large), Err(Error::Storage));
    assert_eq!([0_i16; 3].map(|count| owned.push(&[count]).unwrap()), [None, None, Some(1)]);
}

//! Gestures as clips, and as events in a stream.

use std::f64::consts::TAU;

use rand::RngExt;
use spinney_trainer::data::window::Settings;
use spinney_trainer::learn::network::Network;
use spinney_trainer::model::Metrics;
use spinney_trainer::support::random;
use spinney_trainer::train::Scoring;

use crate::{cut, fit, settings, table};

const LENGTH: usize = 48;

/// Clips of any strength. Left is right backwards, so no statistic that ignores order tells them apart.
/// Unless they are `apart`, they are one recording.
fn clips(seed: u64, apart: bool) -> String {
    let (mut random, mut csv) = (random::stream(seed, "gestures", 0), "clip,x,state\n".to_owned());
    for clip in 0..120 {
        let (label, sign) = [("idle", 0.0), ("left", -1.0), ("idle", 0.0), ("right", 1.0)][clip % 4];
        let size = sign * random.random_range(300.0..1500.0);
        for time in 0..LENGTH {
            let x = size * (TAU * time as f64 / LENGTH as f64).sin() + random.random_range(-10.0..10.0);
            csv += &format!("{},{x:.0},{label}\n", if apart { clip } else { 0 });
        }
    }
    csv
}

fn by_clip(hop: usize) -> Settings {
    Settings { recording: Some("clip".into()), ..settings(LENGTH, hop) }
}

fn network() -> Network {
    Network { epochs: Some(40), ..Network::default() }
}

#[test]
fn gestures_that_differ_only_in_direction_are_told_apart() {
    let model = fit(cut(&clips(1, true), &by_clip(LENGTH)).value, &network(), Scoring::Skip);
    assert_eq!(model.evaluate(&table(&clips(2, true)), "state").unwrap().value.score(), 1.0);
}

#[test]
fn a_stream_gives_one_event_for_each_gesture() {
    let settings = Settings { background: vec!["idle".into()], ..by_clip(8) };
    let model = fit(cut(&clips(1, true), &settings).value, &network(), Scoring::Skip);
    let Metrics::Classification(metrics) = model.evaluate(&table(&clips(2, false)), "state").unwrap().value
    else {
        panic!()
    };
    let events = metrics.events.unwrap();
    assert!(events.hits + events.misses == 60 && events.hits >= 58 && events.false_events <= 1, "{events:?}");
}

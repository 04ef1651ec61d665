//! Models that take raw samples. Every signal here is generated.

mod anomalies;
mod bits;
mod blocks;
mod cores;
mod features;
mod frames;
mod gestures;
mod owned;
mod rules;
mod stream;
mod sweep;
mod training;

use std::f64::consts::TAU;

use rand::RngExt;
use spinney_tests::windowed::{forest, full_window, model_of, models};
use spinney_trainer::Model;
use spinney_trainer::data::table::{Files, Format, Noted, Roles, Sampling, Table};
use spinney_trainer::data::window::{Settings, Windows};
use spinney_trainer::learn::{Learner, Run};
use spinney_trainer::support::random;
use spinney_trainer::train::{Options, Scoring, train};

fn table(csv: &str) -> Table {
    Files::from_bytes("log.csv", csv.as_bytes(), &Format::default())
        .unwrap()
        .recordings(&Sampling::default())
        .unwrap()
}

fn roles() -> Roles {
    Roles { target: "state".into(), ..Roles::default() }
}

fn settings(length: usize, hop: usize) -> Settings {
    Settings { length, hop: Some(hop), ..Settings::default() }
}

fn cut(csv: &str, settings: &Settings) -> Noted<Windows> {
    Windows::cut(&table(csv), &roles(), settings).unwrap()
}

fn fit(windows: Windows, learner: &dyn Learner, scoring: Scoring<'_>) -> Model {
    train(windows, learner, &Options { scoring, ..Options::default() }, Run::quiet(0)).unwrap()
}

/// Recordings of a loud hum and noise, with a faint tone whose cycles a sample depend on the class.
fn vibration(seed: u64, tones: [f64; 2]) -> String {
    let (mut random, mut csv) = (random::stream(seed, "vibration", 0), "run,x,state\n".to_owned());
    for run in 0..12 {
        let (hum, phase) = (random.random_range(1.0..2.0), random.random_range(0.0..TAU));
        for time in (0..1024).map(f64::from) {
            let tone = 0.3 * (TAU * tones[run % 2] * time + phase).sin();
            let x = hum * (TAU * 0.031 * time).sin() + tone + random.random_range(-0.5..0.5);
            csv += &format!("{run},{x:.4},{}\n", ["healthy", "worn"][run % 2]);
        }
    }
    csv
}

//! Generated recordings whose right results are known from how they are made.

use std::f64::consts::TAU;

use rand::RngExt;
use spinney_trainer::support::random::{Random, stream};

use crate::cases::{noise, table};

/// Two classes, with the cycles a sample of each one's tone.
pub const PACES: [(&str, f64); 2] = [("slow", 0.02), ("fast", 0.06)];

pub struct Recorder(Random);

/// A fan that is sampled 1,000 times a second.
#[derive(Clone, Copy)]
pub struct Fan {
    pub hum: f64,
    pub hertz: f64,
    pub whine: f64,
    pub tilt: f64,
}

pub const HEALTHY: Fan = Fan { hum: 1000.0, hertz: 50.0, whine: 0.0, tilt: 4096.0 };
pub const WORN: Fan = Fan { whine: 600.0, ..HEALTHY };

impl Recorder {
    pub fn new(seed: u64) -> Self {
        Self(stream(seed, "recorder", 0))
    }

    pub fn between(&mut self, least: f64, most: f64) -> f64 {
        self.0.random_range(least..most)
    }

    pub fn noise(&mut self, deviation: f64) -> f64 {
        deviation * noise(&mut self.0)
    }

    /// Whole numbers: a sine of this size, with noise of 40.
    pub fn tone(&mut self, count: usize, pace: f64, size: f64) -> Vec<f64> {
        let phase = self.between(0.0, TAU);
        let sample = |time| (size * (TAU * pace * time as f64 + phase).sin() + self.noise(40.0)).round();
        (0..count).map(sample).collect()
    }

    /// The lines of `x,z`, with no header.
    pub fn fan(&mut self, count: usize, Fan { hum, hertz, whine, tilt }: Fan) -> Vec<String> {
        let (speed, phase) = (self.between(0.98, 1.02), self.between(0.0, TAU));
        let line = |time| {
            let turn = TAU * speed * time as f64 / 1000.0 + phase;
            let x = hum * (hertz * turn).sin() + whine * (180.0 * turn).sin() + self.noise(150.0);
            format!("{x:.0},{:.0}", tilt + hum / 3.0 * (hertz * turn).cos() + self.noise(150.0))
        };
        (0..count).map(line).collect()
    }

    /// A fan that is unlike any other.
    pub fn any_fan(&mut self) -> Fan {
        let (hum, hertz) = (self.between(300.0, 3000.0), self.between(30.0, 200.0));
        Fan { hum, hertz, whine: 0.0, tilt: self.between(3000.0, 5000.0) }
    }
}

/// A file of one channel.
pub fn channel(name: &str, values: impl IntoIterator<Item = f64>) -> String {
    table(name, values.into_iter().map(|value| format!("{value:.4}")))
}

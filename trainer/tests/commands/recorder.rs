//! Generated recordings whose right results are known from how they are made.

use std::f64::consts::TAU;
use std::ops::Range;

use rand::RngExt;
use spinney_trainer::support::random::{Random, stream};

use crate::Folder;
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

    /// A room's `temp` around this mean, with every so many readings missing, and its supply's `volts`.
    pub fn room(&mut self, count: usize, mean: f64, holes_every: usize) -> String {
        let line = |row: usize| {
            let temp = format!("{:.3}", mean + self.noise(1.0));
            format!(
                "{},{:.4}",
                if (row + 1).is_multiple_of(holes_every) { "" } else { &temp },
                3.3 + self.noise(0.01)
            )
        };
        table("temp,volts", (0..count).map(line))
    }

    /// A fan that is unlike any other.
    pub fn any_fan(&mut self) -> Fan {
        let (hum, hertz) = (self.between(300.0, 3000.0), self.between(30.0, 200.0));
        Fan { hum, hertz, whine: 0.0, tilt: self.between(3000.0, 5000.0) }
    }
}

/// A fan's file, in which these lines lack their `z`.
pub fn without_z(mut lines: Vec<String>, gap: Range<usize>) -> String {
    lines[gap].iter_mut().for_each(|line| line.truncate(line.find(',').unwrap() + 1));
    table("x,z", lines)
}

/// A file of one channel.
pub fn channel(name: &str, values: impl IntoIterator<Item = f64>) -> String {
    table(name, values.into_iter().map(|value| format!("{value:.4}")))
}

/// So many takes of a slow and of a fast tone, each written by `write` from its label, its number and its pace.
pub fn takes(count: usize, write: impl Fn(&Folder, &mut Recorder, &str, usize, f64)) -> Folder {
    let (folder, mut recorder) = (Folder(tempfile::tempdir().unwrap()), Recorder::new(0));
    for (label, pace) in PACES {
        (1..=count).for_each(|take| write(&folder, &mut recorder, label, take, pace));
    }
    folder
}

/// A table with a line for each value, which `line` makes from its row and from it.
pub fn lines(header: &str, values: Vec<f64>, line: impl Fn(usize, f64) -> String) -> String {
    table(header, values.into_iter().enumerate().map(|(row, value)| line(row, value)))
}

/// A WAV file of one channel of 16 bits.
pub fn wav(rate: u32, samples: &[f64]) -> Vec<u8> {
    let size = 2 * samples.len() as u32;
    let [riff, fmt, data] = [&[size + 36][..], &[16, 0x0001_0001, rate, 2 * rate, 0x0010_0002], &[size]]
        .map(|words| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
    let samples: Vec<_> = samples.iter().flat_map(|&sample| (sample as i16).to_le_bytes()).collect();
    [b"RIFF", &riff[..], b"WAVEfmt ", &fmt, b"data", &data, &samples].concat()
}

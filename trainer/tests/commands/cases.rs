//! Generated tables whose right results are known from how they are made. The target is always `y`.

use std::f64::consts::TAU;

use rand::RngExt;
use rand::seq::SliceRandom;
use spinney_trainer::support::random::{Random, stream};

/// A draw from the standard normal.
pub fn noise(random: &mut Random) -> f64 {
    (-2.0 * (1.0 - random.random::<f64>()).ln()).sqrt() * (TAU * random.random::<f64>()).cos()
}

pub fn table(header: &str, rows: impl IntoIterator<Item = String>) -> String {
    rows.into_iter().fold(format!("{header}\n"), |text, row| text + &row + "\n")
}

/// Three random walks. The target has nothing to do with them: a fourth walk, or a label that is drawn every 25 rows.
pub fn drift(seed: u64, has_clock: bool, has_classes: bool) -> String {
    let (mut random, mut walks, mut label) = (stream(seed, "drift", 0), [0.0; 4], "a");
    let row = |tick: usize| {
        walks = walks.map(|x| x + noise(&mut random));
        if tick.is_multiple_of(25) {
            label = if random.random() { "a" } else { "b" };
        }
        let [a, b, c, value] = walks;
        let clock = if has_clock { format!("{},", tick * 10) } else { String::new() };
        format!(
            "{clock}{a:.3},{b:.3},{c:.3},{}",
            if has_classes { label.into() } else { format!("{value:.3}") }
        )
    };
    table(if has_clock { "timestamp,a,b,c,y" } else { "a,b,c,y" }, (0..1500).map(row))
}

/// 400 rows of noise with a coin's flip, each so many times, shuffled.
pub fn coins(copies: usize) -> String {
    let mut random = stream(0, "coins", 0);
    let mut row = |_| {
        let [a, b, c] = [(); 3].map(|()| noise(&mut random));
        vec![format!("{a:.3},{b:.3},{c:.3},{}", if random.random() { "a" } else { "b" }); copies]
    };
    let mut rows: Vec<_> = (0..400).flat_map(&mut row).collect();
    rows.shuffle(&mut random);
    table("a,b,c,y", rows)
}

/// Twelve runs of a tone, of which every other is twice as strong, with so many digits after the point.
pub fn shaking(amplitude: f64, digits: usize) -> String {
    let mut random = stream(0, "shaking", 0);
    let row = |row: usize| {
        let (run, tick) = (row / 256, (row % 256) as f64);
        let x = amplitude * ((1 + run % 2) as f64 * (tick * 0.7).sin() + 0.1 * noise(&mut random));
        format!("{run},{x:.digits$},{}", ["calm", "shaky"][run % 2])
    };
    table("run,x,y", (0..12 * 256).map(row))
}

//! What a column's name and values say of a clock, and how fast a clock's samples come.

use super::names::words;
use super::words::among;
use crate::model::TimeUnit::{self, Hours, Microseconds, Milliseconds, Minutes, Nanoseconds, Seconds};
use crate::support::statistics::median;

/// Words for time itself.
const TIME: &str = "time timestamp stamp date datetime epoch unix uptime runtime elapsed millis micros nanos tick ticks \
    systick clock ts utc rtc zeit zeitstempel uhrzeit laufzeit messzeit datum temps horodatage heure tiempo fecha hora \
    tempo tijd tid aika czas čas zaman время 时间 时间戳 時間 時刻 시간";
/// Words that say which clock it is. Any other, as in `rise_time`, makes the time a measurement.
const WHICH: &str = "sample sampling record recording frame packet event log logging logger data since from start boot \
    reboot in of day system sys device host pc mcu board arduino sensor imu acc accel accelerometer gyro gyroscope gps \
    local relative rel absolute abs total current now real wall test run experiment fine coarse header field txt iso \
    server received rx measurement acquisition count counter seit de";
const UNITS: [(&str, TimeUnit); 6] = [
    ("s sec secs second seconds sek sekunden secondes segundos с 秒", Seconds),
    ("ms msec msecs milli millis millisec millisecond milliseconds millisekunden мс 毫秒", Milliseconds),
    ("us µs μs usec usecs micro micros microsec microsecond microseconds", Microseconds),
    ("ns nsec nano nanos nanosec nanosecond nanoseconds", Nanoseconds),
    ("min mins minute minutes minuten", Minutes),
    ("h hr hrs hour hours stunden", Hours),
];

/// How fast a file's samples come.
#[derive(Clone, Debug)]
pub struct Pace {
    /// What messages call the clock.
    pub clock: String,
    /// From one sample to the next, in the clock's unit.
    pub step: f64,
    pub unit: Option<TimeUnit>,
    /// The share by which that step may be off.
    pub doubt: f64,
    /// Whether the samples themselves came unevenly, and not just their stamps.
    pub is_uneven: bool,
}

impl Pace {
    /// That of a file which says how many seconds lie between its samples.
    pub fn stated(step: f64) -> Self {
        Self { clock: "its header".to_owned(), step, unit: Some(Seconds), doubt: 0.0, is_uneven: false }
    }

    pub fn hertz(&self) -> Option<f64> {
        Some(1.0 / (self.step * self.unit?.seconds()))
    }
}

/// The changes from each value to the next that is present.
pub fn steps<T: Copy + Into<f64>>(values: &[T]) -> impl Iterator<Item = f64> + Clone {
    let present = values.iter().map(|&value| value.into()).filter(|value: &f64| !value.is_nan());
    present.clone().zip(present.skip(1)).map(|(before, after)| after - before)
}

/// How many of those go up, and how many down.
pub fn rises_and_falls(values: &[f64]) -> (usize, usize) {
    steps(values).fold((0, 0), |(rises, falls), step| {
        (rises + usize::from(step > 0.0), falls + usize::from(step < 0.0))
    })
}

/// The middle one of some steps. The first many of a long file show it as well as all do.
pub fn usual(steps: impl Iterator<Item = f64>) -> Option<f64> {
    median(steps.take(1 << 16))
}

/// Whether values go up by about the same from row to row, but for some gaps and restarts.
pub fn rises_steadily<T: Copy + Into<f64>>(values: &[T]) -> bool {
    // A few values may do so by chance. Counting stops early, since nearly every column is a sensor's.
    if values.len() < 8 || steps(values).filter(|&step| step <= 0.0).nth(values.len() / 10).is_some() {
        return false;
    }
    let Some(usual) = usual(steps(values)).filter(|&usual| usual > 0.0) else { return false };
    steps(values).filter(|step| (step - usual).abs() <= usual / 2.0).count() * 10 >= values.len() * 7
}

/// A name that a clock might have.
#[derive(Clone, Copy, Debug)]
pub struct Name {
    /// It has a word for time. A mere `t` or `ms` might be a sensor's.
    is_plain: bool,
    pub unit: Option<TimeUnit>,
}

impl Name {
    pub fn of(name: &str) -> Option<Self> {
        let written = words(name);
        let split: Option<Vec<_>> = written.iter().map(|word| known_words(word)).collect();
        let Some(words) = split.map(|words| words.concat()) else {
            let is_stamp = written.concat().contains("timestamp");
            return is_stamp
                .then(|| Self { is_plain: true, unit: written.iter().rev().find_map(|word| unit(word)) });
        };
        let unit = words.iter().rev().find_map(|word| unit(word));
        let is_plain = words.iter().any(|word| among(TIME, word));
        // `T` and `t1` are thermometers, `h` is a height, and `min` a least value.
        let is_short = match words[..] {
            _ if name.contains(|c: char| c.is_ascii_digit()) => false,
            ["t"] => !name.contains('T'),
            ["s"] => !name.contains('S'),
            ["h" | "hr" | "min"] => false,
            [_] => unit.is_some(),
            // `run_ms` and `frame_us` may be durations, and `sensor_t` a temperature.
            _ => {
                unit.is_some() && words.iter().any(|word| among("t since from sample sys system boot", word))
            }
        };
        (is_plain || is_short).then_some(Self { is_plain, unit })
    }

    /// Whether these values rise as a clock's do, which may stand still for a while or start again.
    pub fn fits(&self, times: &[f64]) -> bool {
        let (rises, falls) = rises_and_falls(times);
        // An export may put the newest row first. A mere `t` that falls is a thermometer's.
        if self.is_plain {
            falls * 10 <= times.len() || rises >= falls * 3 || rises == 0
        } else {
            rises > 1 && rises >= falls * 6 || rises == 0 && falls >= 8 && self.unit.is_some()
        }
    }
}

pub fn unit(word: &str) -> Option<TimeUnit> {
    UNITS.iter().find(|(list, _)| among(list, word)).map(|&(_, unit)| unit)
}

/// The word, or the two or three that are run together in it, as in `timems`, if a clock's name may have them.
fn known_words(word: &str) -> Option<Vec<&str>> {
    let is_known =
        |word: &str| word == "t" || among(TIME, word) || among(WHICH, word) || unit(word).is_some();
    if is_known(word) {
        return Some(vec![word]);
    }
    if ["times", "timestamps"].contains(&word) {
        return Some(vec!["time"]);
    }
    TIME.split_ascii_whitespace().filter(|time| (4..word.len()).contains(&time.len())).find_map(|time| {
        let (before, after) = word.split_once(time)?;
        let parts: Vec<_> = [before, time, after].into_iter().filter(|part| !part.is_empty()).collect();
        parts.iter().all(|part| is_known(part)).then_some(parts)
    })
}

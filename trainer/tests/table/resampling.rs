//! Resampling and joining, against the closed form of a sine.

use std::f64::consts::TAU;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use spinney_trainer::model::EachRow;

use super::*;

const SIZE: f64 = 1000.0;

fn sine(hertz: f64, seconds: f64) -> f64 {
    SIZE * (TAU * hertz * seconds + 1.0).sin()
}

/// So many rows at this rate, under `time_s` and these names.
fn log(names: &str, rate: f64, count: usize, cells: impl Fn(f64) -> String) -> String {
    rows(&format!("time_s,{names}"), count, |row| {
        format!("{:.9},{}", row as f64 / rate, cells(row as f64 / rate))
    })
}

fn at_rate(text: &str, rate: f64) -> Table {
    recordings_by(text, Sampling { rate: Some(rate), ..Sampling::default() })
}

/// The largest error of a column at this rate, away from its ends.
fn error(values: &[f64], rate: f64, margin: usize, truth: impl Fn(f64) -> f64) -> f64 {
    assert!(values.len() > 2 * margin + 20);
    (margin..values.len() - margin)
        .map(|row| (values[row] - truth(row as f64 / rate)).abs())
        .fold(0.0, f64::max)
}

proptest! {
    #![proptest_config(Config { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_tone_under_the_lower_nyquist_frequency_is_kept(from in 50.0..1000.0_f64, to in 50.0..1000.0_f64, share in 0.02..0.8_f64) {
        prop_assume!((from / to - 1.0).abs() > 0.01);
        let hertz = share * from.min(to) / 2.0;
        let table = at_rate(&log("x", from, 4 * from as usize, |time| sine(hertz, time).to_string()), to);
        prop_assert!(error(&table.numbers("x")?, to, (0.8 * to) as usize, |time| sine(hertz, time)) < SIZE * 1e-3);
        prop_assert_eq!(table.rate(), Some(to));
    }

    #[test]
    fn a_tone_above_it_does_not_alias(to in 50.0..200.0_f64, factor in 1.2..12.0_f64, share in 0.0..0.99_f64) {
        let (from, hertz) = (to * factor, to / 2.0 * (1.0 + share * (factor - 1.0)));
        let table = at_rate(&log("x", from, 4 * from as usize, |time| sine(hertz, time).to_string()), to);
        // That is 70 dB.
        prop_assert!(error(&table.numbers("x")?, to, 40, |_| 0.0) < SIZE * 3.2e-4);
    }
}

#[test]
fn the_ends_keep_their_level_and_a_clip_keeps_its_length() {
    for rate in [25.0, 400.0] {
        let text = log("x", 100.0, 100, |time| (101_325.0 + sine(1.0, time) / 1e4).to_string());
        let values = at_rate(&text, rate).numbers("x").unwrap();
        assert_eq!(values.len(), rate as usize);
        assert!(error(&values, rate, 0, |time| 101_325.0 + sine(1.0, time) / 1e4) < 0.02);
    }
}

#[test]
fn whole_numbers_stay_within_16_bits_and_labels_and_counters_are_not_filtered() {
    let cells = |time: f64| {
        let row = (time * 200.0).round() as usize;
        format!("{},{},{},{}", [32767, -32768][row / 5 % 2], [0, 7][row / 100 % 2], row % 256, row / 150)
    };
    let table = at_rate(&log("x,t,seq,who", 200.0, 600, cells), 130.0);
    let x = table.numbers("x").unwrap();
    assert!(
        x.iter().all(|&value| value == f64::from(value as i16))
            && x.iter().any(|value| value.abs() < 30_000.0)
    );
    assert_eq!(table.levels("t").unwrap().values, ["0", "7"]);
    assert_eq!(table.levels("who").unwrap().values, ["0", "1", "2", "3"]);
    assert_says(
        &said(&table.samples(&roles()).unwrap()),
        &["`seq` (a row counter)", "from 200 Hz to 130 Hz", "device"],
    );
}

#[test]
fn no_filter_reaches_across_a_gap_and_nothing_hides_a_stray_word() {
    let text =
        rows("time_ms,x", 400, |row| format!("{},{}", row * 5 + row / 200 * 900, row / 200 * 5000 + row % 2));
    let (table, expected) = (at_rate(&text, 50.0), |row: usize| (row / 50 * 5000) as f64 + 0.5);
    assert_eq!(breaks(&table), [50]);
    assert!(
        table
            .numbers("x")
            .unwrap()
            .into_iter()
            .zip(0..)
            .all(|(value, row)| (value - expected(row)).abs() <= 0.5)
    );
    let spoilt = at_rate(&text.replace("\n505,1", "\n505,oops"), 50.0).numbers("x").unwrap_err();
    assert_says(&spoilt.to_string(), &["line 103", "`oops`"]);
}

#[test]
fn a_rate_that_is_out_of_reach_is_refused() {
    for rate in [1e9, 1e-9] {
        let sampling = Sampling { rate: Some(rate), ..Sampling::default() };
        let refused =
            try_recordings(log("x", 100.0, 50, |time| time.to_string()), &Format::default(), &sampling);
        assert_says(&refused.unwrap_err(), &["--rate", "limits"]);
    }
}

/// A log of a slow sine at these milliseconds.
fn stamped(times: impl Iterator<Item = usize>) -> String {
    times.fold("time_ms,x\n".to_owned(), |text, time| {
        text + &format!("{time},{:.0}\n", sine(0.5, time as f64 / 1e3))
    })
}

fn after_steps(steps: &[usize]) -> impl Iterator<Item = usize> {
    let step = |row: usize| steps[row * row / 7 % steps.len()];
    (0..600).scan(0, move |time, row| Some(std::mem::replace(time, *time + step(row))))
}

#[test]
fn uneven_steps_are_put_on_an_even_grid() {
    let (lossy, changing) = (
        after_steps(&[10, 10, 20, 10, 50, 10, 80]),
        (0..600).map(|row: usize| row * 10 + row.saturating_sub(300) * 10),
    );
    for table in [recordings(&stamped(lossy)), recordings(&stamped(changing))] {
        let x = table.numbers("x").unwrap();
        assert_eq!(table.rate(), Some(100.0));
        // A chord of 80 ms is at most 8 off, and both its ends and the result are rounded.
        assert!(
            error(&x, 100.0, 0, |time| sine(0.5, time)) < 9.0 && x.iter().all(|value| value.fract() == 0.0)
        );
        assert_says(&notes_on(&table), &["uneven", "--time none"]);
    }
    let lower = at_rate(&stamped(after_steps(&[10, 10, 20, 10, 50, 10, 80])), 20.0);
    assert!(error(&lower.numbers("x").unwrap(), 20.0, 40, |time| sine(0.5, time)) < 9.0);
}

#[test]
fn a_grid_is_never_much_finer_than_the_samples() {
    let bursts = (0..600).map(|row| row / 5 * 30_000 + [0, 1, 2, 10_000, 20_000][row % 5]);
    assert!(recordings(&stamped(bursts)).rows() < 610);
    // A step is lost in a stamp that is so large.
    let damaged = stamped(after_steps(&[10, 10, 20, 10, 50, 10, 80])) + "20240305101502403051015580000,1\n";
    assert!(recordings(&damaged).rows() < 6000);
}

#[test]
fn an_uneven_file_serves_a_model_within_a_tenth_of_the_rate_that_it_reached() {
    let times = || after_steps(&[10, 10, 20, 10, 50, 10, 80]);
    let reached = 599e3 / times().last().unwrap() as f64;
    let for_model = |hertz| {
        let trained = Sampling { trained_rate: Some(hertz), ..Sampling::default() };
        try_recordings(stamped(times()), &Format::default(), &trained)
    };
    assert_eq!(for_model(reached / 1.08).unwrap().rate(), Some(reached / 1.08));
    assert_says(&for_model(reached / 1.12).unwrap_err(), &["the model takes", "--rate"]);
}

#[test]
fn jitter_a_coarse_clock_and_a_few_lost_samples_leave_the_samples_alone() {
    let texts = [
        stamped(after_steps(&[7, 10, 13])),
        stamped((0..600).map(|row| row * 10 + row * row % 7)),
        stamped((0..600).map(|row| row * 4 / 3)),
        stamped((0..600).map(|row| row / 3 * 33)),
        stamped((0..600).map(|row| (row + row / 50) * 10)),
    ];
    for text in texts {
        assert_eq!(recordings(&text).numbers("x").unwrap(), table(&text).numbers("x").unwrap());
    }
}

/// The lines of a sensor at 100 Hz, and of one at 40 Hz that starts later, in the order of their times.
fn two_sensors(first: impl Fn(f64, f64) -> String, second: impl Fn(f64, f64) -> String) -> String {
    let fast = (0..600).map(|row| f64::from(row) / 100.0).map(|time| (time, first(time, sine(3.0, time))));
    let slow =
        (0..220).map(|row| 0.503 + f64::from(row) / 40.0).map(|time| (time, second(time, sine(5.0, time))));
    let mut lines: Vec<_> = fast.chain(slow).collect();
    lines.sort_by(|a, b| a.0.total_cmp(&b.0));
    lines.into_iter().map(|(_, line)| line + "\n").collect()
}

#[test]
fn sensors_in_rows_of_their_own_are_joined_by_their_clocks() {
    let keyed =
        two_sensors(|time, x| format!("{time:.3},ACC,{x:.2}"), |time, x| format!("{time:.3},MAG,{x:.2}"));
    let sparse = two_sensors(|time, x| format!("{time:.3},{x:.2},"), |time, x| format!("{time:.3},,{x:.2}"));
    let tagged = two_sensors(
        |time, x| format!("[{time:.3}] a: {x:.2} b: 1"),
        |time, x| format!("[{time:.3}] m: {x:.2} n: 1"),
    );
    let ragged = two_sensors(
        |time, x| format!("{time:.3},ACC,{x:.2},0,1"),
        |time, x| format!("{time:.3},BARO,{x:.2}"),
    );
    let keyed = format!("time_s,sensor,x\n{keyed}");
    for (text, [fast, slow]) in [
        (&keyed, ["ACC_x", "MAG_x"]),
        (&format!("time_s,a,m\n{sparse}"), ["a", "m"]),
        (&tagged, ["a", "m"]),
        (&format!("time_s,sensor,x,y,z\n{ragged}"), ["ACC_x", "BARO_x"]),
    ] {
        let table = recordings(text);
        assert_eq!((table.rate(), table.rows(), breaks(&table)), (Some(100.0), 549, vec![]));
        assert!(error(&table.numbers(fast).unwrap(), 100.0, 0, |time| sine(3.0, time + 0.5)) < 0.01);
        assert!(error(&table.numbers(slow).unwrap(), 100.0, 80, |time| sine(5.0, time + 0.5)) < 1.0);
    }
    let apart = recordings_by(&keyed, Sampling { each_row: Some(EachRow::Sample), ..Sampling::default() });
    assert_eq!(apart.names(), ["time_s", "sensor", "x"]);
}

#[test]
fn a_joined_recording_ends_where_a_sensor_stops_or_the_clock_starts_again() {
    let line = |row: usize| match (row % 2, row / 2 % 200) {
        (1, 80..120) => "# lost".to_owned(),
        (sensor, tick) => {
            format!("{},{},{}", tick * 10, ["left", "right"][sensor], row / 400 * 1000 + tick * tick % 17)
        }
    };
    let table = recordings(&rows("time_ms,source,x", 800, line).replace("# lost\n", ""));
    assert_eq!(table.numbers("left_x").unwrap().len(), 320);
    assert_eq!(breaks(&table), [80, 160, 240]);
    assert_eq!(table.numbers("left_x").unwrap(), table.numbers("right_x").unwrap());
}

#[test]
fn a_column_that_goes_round_names_sensors_only_where_no_other_reading_fits() {
    let names = |name: &str, keys: &[&str], level: f64, sampling: &Sampling| {
        let x = |row: usize| sine(1.0, row as f64 / 200.0) + level * (row % 2) as f64;
        let text = rows(&format!("time_ms,{name},x"), 400, |row| {
            format!("{},{},{:.1}", row * 5, keys[row % keys.len()], x(row))
        });
        try_recordings(text, &Format::default(), sampling)
            .map_or_else(|error| error, |table| table.names().join(","))
    };
    let none = &Sampling::default();
    assert_eq!(names("id", &["0", "1"], 500.0, none), "time_ms,0_x,1_x");
    assert_eq!(names("side", &["L", "R"], 500.0, none), "time_ms,L_x,R_x");
    assert_eq!(names("bit", &["0", "1"], 0.0, none), "time_ms,bit,x");
    assert_eq!(names("level", &["INFO", "INFO", "INFO", "INFO", "WARN"], 0.0, none), "time_ms,level,x");
    for (name, level) in [("gate", 500.0), ("channel", 0.0)] {
        let read = |sampling| names(name, &["0", "1"], level, &sampling);
        assert_says(
            &read(none.clone()),
            &["--each-row sample  gives one", "--each-row sensor  gives the sensors `0`, `1`"],
        );
        assert_eq!(read(Sampling { each_row: Some(EachRow::Sensor), ..none.clone() }), "time_ms,0_x,1_x");
        assert_eq!(read(Sampling { features: strings(&["x"]), ..none.clone() }), format!("time_ms,{name},x"));
    }
    let older = Sampling { channels: strings(&["x"]), ..none.clone() };
    assert_eq!(names("id", &["0", "1"], 500.0, &older), "time_ms,id,x");
}

#[test]
fn a_state_that_flickers_names_no_sensor() {
    let text = rows("time_ms,x,door,sensor", 300, |row| {
        format!("{},{row},{},{}", row * 10, ["open", "shut"][row * row / 11 % 2], row * row / 13 % 2)
    });
    assert_eq!((recordings(&text).rows(), recordings(&text).names().len()), (300, 4));
}

//! Clocks: no feature, the end of a recording, and the sample rate.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use spinney_trainer::data::window::{Settings, Windows};
use spinney_trainer::model::{TimeColumn, TimeUnit};

use super::*;

fn features(name: &str, cell: impl Fn(usize) -> String) -> Noted<Dataset> {
    let text = rows(&format!("{name},a,y"), 60, |row| format!("{},{}.5,{}", cell(row), row % 7, row / 30));
    attempt(text, &Format::default(), &Roles { target: "y".into(), ..roles() }).unwrap()
}

fn log(name: &str, count: usize, time: impl Fn(usize) -> String) -> String {
    rows(&format!("{name},x"), count, |row| format!("{},{}", time(row), row * 7 % 11))
}

#[test]
fn a_rising_column_with_a_clock_s_name_is_left_out() {
    let names = "t|ms|us|sec|seconds_elapsed|elapsed (s)|TimeUS|sample_time|Zeit|Zeit [s]|t_ms|T (s)|millis()|timems|\
        SampleTimeFine|Time since start in ms|unixtime|accelerometerTimestamp_sinceReboot(s)|時間|uptime_h";
    for name in names.split('|') {
        for time in [
            |row| row as f64 * 0.02,
            |row| (row % 20 * 20) as f64,
            |row| (row / 4) as f64,
            |row| 1.7e12 + row as f64,
        ] {
            let read = features(name, |row| time(row).to_string());
            assert_eq!(used(&read.value), ["a"], "{name}");
            assert_says(&said(&read), &["Left out", "times", "--features"]);
        }
    }
}

#[test]
fn a_short_log_loses_its_clock_too() {
    assert_eq!(
        used(&read(&rows("ms,a,t", 8, |row| format!("{},{},{}", row * 50, row % 3, row % 2))).value),
        ["a"]
    );
}

#[test]
fn a_sweep_and_a_duration_stay() {
    for name in
        ["T (°C)", "T", "t1", "t_amb", "pulse_ms", "rise_time", "h", "min", "rms", "lifetime", "wind m/s"]
    {
        assert_eq!(used(&features(name, |row| (row * 3).to_string()).value), [name, "a"]);
    }
    for name in ["t", "ms", "time"] {
        assert_eq!(used(&features(name, |row| (row * row * 7 % 23).to_string()).value), [name, "a"]);
    }
}

#[test]
fn with_no_header_a_column_that_rises_steadily_is_named() {
    for start in [1000, 1_700_000_000_000] {
        let text = rows("", 60, |row| format!("{},{},{}", start + row * 20 + row % 3, row % 7, row / 30));
        let read = attempt(
            text,
            &Format { no_header: true, ..Format::default() },
            &Roles { target: "3".into(), ..roles() },
        );
        assert_says(&said(&read.unwrap()), &["`column1` rises steadily", "--drop"]);
    }
}

#[test]
fn a_gap_or_a_restart_ends_a_recording() {
    let found = |time: &dyn Fn(usize) -> String| breaks(&recordings(&log("time", 90, time)));
    // Ten steps are no gap yet.
    assert_eq!(found(&|row| (row * 10 + row / 30 * 90).to_string()), [0; 0]);
    assert_eq!(found(&|row| (row * 10 + row / 30 * 100).to_string()), [30, 60]);
    assert_eq!(found(&|row| (row % 30 * 10).to_string()), [30, 60]);
    assert_eq!(found(&|row| (row / 15 + row / 60 * 100).to_string()), [60]);
    assert_eq!(found(&|row| (row % 45 / 15).to_string()), [45]);
    assert_eq!(found(&|row| ((65_000 + row * 10) % 65_536).to_string()), [0; 0]);
    assert_eq!(found(&|row| if (20..50).contains(&row) { String::new() } else { row.to_string() }), [0; 0]);
    let ignored = Sampling { time: TimeColumn::Ignored, ..Sampling::default() };
    assert_eq!(breaks(&recordings_by(&log("time", 90, |row| (row % 30).to_string()), ignored)), [0; 0]);
}

#[test]
fn text_stamps_run_through_midnight_and_show_gaps() {
    for (before, after) in [
        ("2024-02-29T23:59:S.000Z", "2024-03-01T00:00:S.000Z"),
        ("31/01/2024 23:59:S", "01/02/2024 00:00:S"),
        ("1/2/2024 11:59:S PM", "1/3/2024 12:00:S AM"),
        ("31 Dec 2023 23:59:S", "1 Jan 2024 00:00:S"),
        ("2024-01-31 23-59-S_000", "2024-02-01 00-00-S_000"),
        ("23:59:S:000", "00:00:S:000"),
    ] {
        let stamp = |row: usize| {
            let second = row + row / 70 * 20;
            [before, after][second / 60].replace('S', &format!("{:02}", second % 60))
        };
        let table = recordings(&log("when", 90, stamp));
        assert_eq!((breaks(&table), table.rate()), (vec![70], Some(1.0)), "{before}");
    }
}

#[test]
fn no_window_spans_a_gap() {
    let text = rows("timestamp,x,t", 1200, |row| {
        format!(
            "{},{},{}",
            1_700_000_000_000 + row / 100 * 3_600_000 + row % 100 * 10,
            row * row % 1201,
            row / 100 % 2
        )
    });
    let cut =
        |length| Windows::cut(&recordings(&text), &roles(), &Settings { length, ..Settings::default() });
    let windows = cut(64).unwrap();
    assert_eq!(
        windows.value.starts(),
        (0..12).flat_map(|burst| [burst * 100, burst * 100 + 32]).collect::<Vec<_>>()
    );
    assert_says(&said(&windows), &["11 gaps from line 102", "100 Hz", "6 recordings, 0.10 minutes"]);
    assert_says(&sentence(&cut(128).unwrap_err().note), &["within 100 samples", "--time none"]);
}

#[test]
fn the_unit_comes_from_the_name_or_the_form_or_is_asked_for() {
    for (name, start, step) in [
        ("time_ms", 0.0, 20.0),
        ("TimeUS", 5.0, 20_000.0),
        ("Time (s)", 0.0, 0.02),
        ("time", 0.0, 0.02),
        ("timestamp", 1.7e9, 0.02),
        ("timestamp", 1.7e12, 20.0),
        ("time", 1.7e18, 2e7),
    ] {
        let text = log(name, 200, |row| format!("{:.3}", start + row as f64 * step));
        assert_eq!(recordings(&text).rate(), Some(50.0), "{name} {start}");
    }
    let text = log("time", 200, |row| (row * 20).to_string());
    assert_eq!(recordings(&text).rate(), None);
    assert_says(&notes_on(&recordings(&text)), &["`time`", "--time-unit", "--rate"]);
    for sampling in [
        Sampling { time_unit: Some(TimeUnit::Milliseconds), ..Sampling::default() },
        Sampling { rate: Some(50.0), ..Sampling::default() },
    ] {
        assert_eq!(recordings_by(&text, sampling).rate(), Some(50.0));
    }
}

#[test]
fn a_clock_with_text_or_doubtful_marks_in_its_cells_is_not_passed_over() {
    for (name, unit) in [("time", " ms"), ("time_ms", "ms"), ("time_ms", " ticks")] {
        assert_eq!(recordings(&log(name, 200, |row| format!("{}{unit}", row * 20))).rate(), Some(50.0));
    }
    let text = rows("time_s;x", 200, |row| format!("{:.3};{}", 1.0 + row as f64 / 50.0, row * 7 % 11));
    let refusal = try_recordings(text, &Format::default(), &Sampling::default()).unwrap_err();
    assert_says(&refusal, &["`time_s`", "--decimal"]);
}

#[test]
fn a_row_of_units_gives_the_clock_s_unit() {
    for (units, rate) in [("ms,g", 2000.0), ("(s),(V)", 2.0), ("[us],[g]\nSmp,Avg", 2e6)] {
        let text = rows(&format!("Time,x\n{units}"), 200, |row| format!("{},{}", row as f64 / 2.0, row % 7));
        assert_eq!((recordings(&text).rate(), recordings(&text).rows()), (Some(rate), 200), "{units}");
    }
}

#[test]
fn a_clock_in_any_of_these_forms_is_even_through_a_new_minute_and_hour() {
    type Form = fn([usize; 4]) -> String;
    let forms: [(_, Form); 7] = [
        ("time", |[h, m, s, ms]| format!("{h}:{m:02}:{s:02}.{ms}")),
        ("time", |[h, m, s, ms]| format!("{h}:{m:02}:{s:02}.{}", ms / 10)),
        ("UTC time", |[h, m, s, ms]| format!("{h}{m:02}{s:02}.{ms:03}")),
        ("hour,min,sec", |[h, m, s, ms]| format!("{h},{m},{s}.{ms:03}")),
        ("time,ms", |[h, m, s, ms]| format!("{h}:{m:02}:{s:02},{ms}")),
        ("unixtime,millis", |[h, m, s, ms]| format!("{},{ms}", 1_700_000_000 + h * 3600 + m * 60 + s)),
        ("time_s", |[h, m, s, ms]| if ms == 0 { (h * 3600 + m * 60 + s).to_string() } else { String::new() }),
    ];
    for (name, form) in forms {
        let table = recordings(&log(name, 1500, |row| {
            let ms = 39_535_000 + row * 50;
            form([ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000])
        }));
        assert_eq!((table.rate(), table.rows(), breaks(&table)), (Some(20.0), 1500, vec![]), "{name}");
    }
}

#[test]
fn a_log_with_its_newest_row_first_is_read_from_the_end() {
    let clean = recordings(&log("time_ms", 90, |row| (row * 10).to_string()));
    for header in ["time_ms,x", "t_ms,x"] {
        let table =
            recordings(&rows(header, 90, |row| format!("{},{}", (89 - row) * 10, (89 - row) * 7 % 11)));
        assert_eq!((table.numbers("x").unwrap(), table.rate()), (clean.numbers("x").unwrap(), Some(100.0)));
        assert_says(&notes_on(&table), &["newest row is first", "--time none"]);
    }
}

#[test]
fn a_model_remembers_the_step_of_a_clock_with_no_unit() {
    let ticks = |step: f64| log("ticks", 200, |row| format!("{:.0}", row as f64 * step));
    let stated = Sampling { rate: Some(100.0), ..Sampling::default() };
    let remembered = recordings_by(&ticks(327.68), stated.clone()).read_as(&stated);
    let format = Format { remembered, ..Format::default() };
    let trained = Sampling { trained_rate: Some(100.0), ..Sampling::default() };
    assert_eq!(try_recordings(ticks(327.68), &format, &trained).unwrap().rate(), Some(100.0));
    assert_says(&try_recordings(ticks(655.36), &format, &trained).unwrap_err(), &["steps by 655"]);
}

#[test]
fn a_file_at_another_rate_than_the_model_s_is_refused() {
    for name in ["ms", "time"] {
        let at = |step: f64| {
            let trained = Sampling { trained_rate: Some(100.0), ..Sampling::default() };
            try_recordings(
                log(name, 200, |row| format!("{:.0}", row as f64 * step)),
                &Format::default(),
                &trained,
            )
        };
        assert!(at(10.0).is_ok() && at(10.9).is_ok());
        for step in [20.0, 11.3, 9.0] {
            assert_says(&at(step).unwrap_err(), &["in.csv", "100 Hz", "the model"]);
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_coarse_clock_has_no_gaps_and_gives_the_rate(hertz in 5.0..900.0_f64, tick in prop::sample::select(&[1.0, 10.0, 100.0][..]), start in 0.0..1e6_f64) {
        let time = |row: usize| (((start + row as f64 * 1000.0 / hertz) / tick).floor() * tick).to_string();
        let table = recordings(&log("millis", 3000, time));
        prop_assert_eq!(breaks(&table), [0; 0]);
        prop_assert!((table.rate().unwrap() / hertz - 1.0).abs() < 0.01);
    }
}

#[test]
fn with_no_header_a_recording_s_clock_is_found_by_its_values() {
    let text = rows("", 90, |row| {
        format!("{},{},{}", 1_700_000_000_000 + row * 10 + row / 45 * 900, row * 7 % 11, row / 45)
    });
    let table = recordings(&text);
    assert_eq!((breaks(&table), table.rate()), (vec![45], Some(100.0)));
    assert_eq!(
        used(&table.samples(&Roles { target: "3".into(), ..roles() }).unwrap().value.data),
        ["column2"]
    );
}

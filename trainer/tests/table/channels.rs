//! Which columns of a recording are channels: not a logger's own books, and each sample once.

use spinney_trainer::data::table::Task;
use spinney_trainer::data::window::{Settings, Windows};
use spinney_trainer::model::EachRow;
use spinney_trainer::train::Examples;

use super::*;

fn noise(row: usize) -> usize {
    (row * row * 31 + row * 7) % 101
}

/// The channels of a log with a clock, a sensor `x`, and these columns.
fn channels(names: &str, cells: impl Fn(usize) -> String, is_detector: bool) -> String {
    let time = |row: usize| row * 10 + row % 3;
    let mut table = recordings(&rows(&format!("time_ms,x,{names}"), 400, |row| {
        format!("{},{},{}", time(row), noise(row), cells(row))
    }));
    let roles = Roles {
        target: table.label_all("0"),
        task: Some(Task::Regression),
        all_normal: is_detector,
        ..roles()
    };
    let windows = Examples::from(
        Windows::cut(&table, &roles, &Settings { length: 16, ..Settings::default() }).unwrap().value,
    );
    windows.window().unwrap().channels.iter().map(|channel| &*channel.name).collect::<Vec<_>>().join(",")
}

#[test]
fn a_clock_s_step_its_parts_and_a_status_byte_are_no_channels() {
    let step = |row: usize| [8, 11, 11][row % 3];
    for is_detector in [false, true] {
        for name in ["delta_ms", "dt", "interval", "loop_time"] {
            assert_eq!(channels(name, |row| step(row).to_string(), is_detector), "x", "{name}");
        }
        assert_eq!(channels("period_us", |row| (step(row) * 1000).to_string(), is_detector), "x");
        assert_eq!(channels("output_Hz", |row| (1000 / step(row)).to_string(), is_detector), "x");
        assert_eq!(channels("crc16", |row| format!("{:04X}", noise(row) * 601), is_detector), "x");
        assert_eq!(
            channels("week,tow", |row| format!("2304,{}", 209_758.0 + row as f64 / 100.0), is_detector),
            "x"
        );
        assert_eq!(channels("h,m,s", |row| format!("9,{},{}", row / 240, row / 4 % 60), is_detector), "x");
        assert_eq!(channels("Year,Month,Day", |_| "2024,1,31".into(), is_detector), "x");
        assert_eq!(
            channels(
                "status,crc",
                |row| format!("{},{}", [15, 255][noise(row) % 2], noise(row + 1)),
                is_detector
            ),
            "x"
        );
    }
}

#[test]
fn a_sensor_under_such_a_name_stays() {
    for name in ["delta", "period_us", "rr_interval_ms", "dT", "delta_T", "h", "m", "output_Hz"] {
        assert_eq!(channels(name, |row| (noise(row + 5) / 2).to_string(), false), format!("x,{name}"));
    }
    assert_eq!(channels("status", |row| format!("{}.5", noise(row)), false), "x,status");
    assert_eq!(channels("h,m", |row| format!("{},{}", noise(row) % 20, noise(row + 1) % 50), false), "x,h,m");
}

#[test]
fn with_no_header_the_clock_s_step_is_told_by_its_jitter() {
    let features = |jitter: usize| {
        let time = |row: usize| row * 10 + row % 3 * jitter;
        let mut table = recordings(&rows("", 400, |row| {
            format!("{},{},{}", time(row + 1), time(row + 1) - time(row), noise(row))
        }));
        let roles = Roles { target: table.label_all("0"), task: Some(Task::Regression), ..roles() };
        used(&table.samples(&roles).unwrap().value.data).join(",")
    };
    assert_eq!([features(1), features(0)], ["column3", "column2,column3"]);
}

#[test]
fn a_detector_keeps_a_slow_sensor_where_a_classifier_leaves_out_a_whole_number() {
    let stairs = |row: usize| (40 + row / 100).to_string();
    assert_eq!([channels("temp", stairs, true), channels("temp", stairs, false)], ["x,temp", "x"]);
    assert_eq!(channels("temp", |row| (40.0 + row as f64 / 999.0).to_string(), true), "x,temp");
    assert_eq!([channels("pump_id", stairs, true), channels("cnt", |row| row.to_string(), true)], ["x", "x"]);
}

#[test]
fn the_parts_of_a_clock_make_one() {
    let text = rows("h,m,s,ms,x", 300, |row| {
        format!("9,{},{},{},{}", 14 + row / 200, (58 + row / 100) % 60, row % 100 * 10, noise(row))
    });
    assert_eq!((recordings(&text).rate(), breaks(&recordings(&text))), (Some(100.0), vec![]));
}

fn wave(sample: usize, channel: usize) -> f64 {
    (500.0 * (sample as f64 / (7.0 + channel as f64) + channel as f64).sin()).round()
        + noise(sample + channel) as f64 / 4.0
}

/// Eight buffers of 64 samples.
fn buffers(channels: usize, value: impl Fn(usize, usize) -> f64) -> String {
    rows("", 8, |row| {
        (0..64 * channels)
            .map(|cell| format!("{} ", value(row * 77 + cell / channels, cell % channels)))
            .collect()
    })
}

#[test]
fn the_values_of_buffers_tell_their_channels_or_each_reading_is_shown() {
    for channels in [1, 2, 3, 6] {
        for level in [0.0, 900.0] {
            let table = recordings(&buffers(channels, |sample, channel| {
                wave(sample, channel) + level * channel as f64
            }));
            assert_eq!((table.names().len(), table.rows(), breaks(&table).len()), (channels, 512, 7));
        }
    }
    let white = buffers(3, |sample, channel| {
        f64::from(((sample * 3 + channel) as u32).pow(2).wrapping_mul(2_654_435_761) >> 24)
    });
    let refused = try_recordings(white, &Format::default(), &Sampling::default()).unwrap_err();
    assert_says(&refused, &["192 numbers", "--columns c1,c2,c3  ", "3 channels of 64 samples"]);
}

#[test]
fn numbered_columns_are_samples_unless_they_are_channels() {
    let flat = |name: fn(&str, usize) -> String, length: usize| {
        let cells = |cell: &dyn Fn(usize, usize) -> String| {
            (0..2 * length).map(|place| cell(place % length, place / length) + ",").collect::<String>()
        };
        rows(&(cells(&|sample, channel| name(["ax", "ay"][channel], sample)) + "t"), 20, |row| {
            cells(&|sample, channel| wave(row * 33 + sample, channel).to_string()) + ["a", "b"][row % 2]
        })
    };
    let names: [fn(&str, usize) -> String; 5] = [
        |axis, n| format!("{axis}{n}"),
        |axis, n| format!("{axis}_{}", n + 1),
        |axis, n| format!("{axis}[{n}]"),
        |axis, n| format!("{n}_{axis}"),
        |axis, n| if n == 0 { axis.to_owned() } else { format!("{axis}.{n}") },
    ];
    for name in names {
        let table = recordings(&flat(name, 20));
        assert_eq!((table.names(), breaks(&table).len()), (strings(&["ax", "ay", "t"]), 19));
        assert_eq!((table.numbers("ay").unwrap()[21], table.text("t").unwrap()[21]), (wave(34, 1), "b"));
    }
    let short = flat(names[0], 10);
    let refused = try_recordings(&short, &Format::default(), &Sampling::default()).unwrap_err();
    assert_says(
        &refused,
        &["--each-row recording  gives 2 channels of 10 samples", "--each-row sample     gives 20 channels"],
    );
    assert_eq!(
        recordings_by(&short, Sampling { each_row: Some(EachRow::Recording), ..Sampling::default() }).rows(),
        200
    );

    let header: Vec<_> = (1..=40).map(|channel| format!("emg{channel}")).collect();
    let emg = rows(&header.join(","), 50, |row| {
        (0..40).map(|channel| wave(row, channel).to_string() + ",").collect()
    });
    assert_eq!(recordings(&emg).names(), header);
}

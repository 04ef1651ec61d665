//! Logs that are not yet tables: each gives the samples of the clean file.

use super::*;

const X: [f64; 6] = [0.5, -1.25, 2.0, 3.5, -4.0, 5.75];

/// 60 samples, each written by filling in `X`, `Y`, and `T` for its milliseconds.
fn capture(header: &str, line: &str) -> String {
    let fill = |line: &str, row: usize| {
        let line = line.replace("<X>", &X[row % 6].to_string()).replace("<Y>", &(row % 7).to_string());
        line.replace("<T>", &format!("{:03}", 100 + row * 10)) + "\n"
    };
    (0..60).fold(fill(header, 0).trim_start().to_owned(), |text, row| text + &fill(line, row))
}

#[track_caller]
fn assert_samples(table: &Table, [x, y]: [&str; 2]) {
    assert_eq!(table.names(), [x, y]);
    assert_eq!(table.numbers(x).unwrap(), X.repeat(10));
    assert_eq!(table.numbers(y).unwrap(), (0..60).map(|row| f64::from(row % 7)).collect::<Vec<_>>());
    assert_eq!(breaks(table), [0; 0]);
}

#[test]
fn a_time_before_each_line_is_a_clock() {
    for prefix in [
        "10:15:01.<T> -> ",
        "10:15:01.<T> > ",
        "[10:15:01:<T>] ",
        "[2024-01-31 10:15:01.<T>] ",
        "[Wed Jan 31 10:15:01.<T> 2024] ",
        "2024-01-31 10:15:01.<T>\t",
        "[    7.<T>000] ",
        "[00:00:07.<T>,000] <inf> main: ",
        "\x1b[0;32mI (7<T>) imu: ",
        "00> 7.<T> INFO  ",
    ] {
        for (header, line) in [(&*format!("{prefix}x,y"), "<X>,<Y>.0"), ("", "x=<X> y=<Y>")] {
            for end in ["\n", "\r\n"] {
                let table = recordings(&capture(header, &format!("{prefix}{line}")).replace('\n', end));
                assert_samples(&table, ["x", "y"]);
                assert_eq!(table.rate(), Some(100.0), "{prefix}");
            }
        }
    }
}

#[test]
fn names_beside_the_values_name_the_columns() {
    for line in [
        "x:<X>,y:<Y>",
        "x: <X>, y: <Y>",
        "x:<X>\ty:<Y>",
        "x: <X> g y: <Y> g",
        "x = <X>; y = <Y>;",
        "x: <X> m/s^2  y: <Y> m/s^2",
        "{\"x\": <X>, \"y\": <Y>}",
        "{'x': <X>, 'y': <Y>}",
        ">x:<X>\n>y:<Y>",
    ] {
        assert_samples(&recordings(&capture("", line)), ["x", "y"]);
        let rough = capture("boot v1.2\nload:0x3000,len:1200\nready", line);
        assert_samples(&recordings(&rough), ["x", "y"]);
    }
    let cut = format!("5,y:3\n{}x:0.", capture("", "x:<X>,y:<Y>"));
    assert_samples(&recordings(&cut), ["x", "y"]);
    assert_says(
        &refusal(&capture("", "x:<X>,t:<Y>").replacen("2,t", "2t", 1)),
        &["line 3", "--skip-bad-lines"],
    );
}

#[test]
fn brackets_a_tag_and_a_closing_semicolon_are_no_part_of_a_row() {
    for line in ["[<X>, <Y>]", "(<X>, <Y>)", "imu: <X>,<Y>", "<X>,<Y>.0;", "<X> <Y>;", "<X>,<Y>", "<X>\t<Y>"]
    {
        for banner in ["", "sensor demo, v2, at 100 Hz\n\nready"] {
            assert_samples(&recordings(&capture(banner, line)), ["column1", "column2"]);
        }
    }
    assert_samples(&recordings(&capture("x,y;", "<X>,<Y>.0;")), ["x", "y"]);
    assert_eq!(table("x;\n1,5;\n2,5;\n3,5;\n").numbers("x").unwrap(), [1.5, 2.5, 3.5]);
}

#[test]
fn an_edge_impulse_sample_has_its_sensors_and_its_rate() {
    let values = capture("", "[<X>, <Y>],");
    let sample = |values: &str| {
        let sensors = r#"[{"name": "x", "units": "g"}, {"name": "y", "units": "g"}]"#;
        format!(
            r#"{{"protected": {{}}, "payload": {{"interval_ms": 16, "sensors": {sensors}, "values": [{values}]}}}}"#
        )
    };
    let table = recordings(&sample(values.trim_end_matches([',', '\n'])));
    assert_samples(&table, ["x", "y"]);
    assert_eq!(table.rate(), Some(62.5));
    assert_says(&refusal(&sample("[1, 2], [3]")), &["Edge Impulse", "entry 2"]);

    let csv = rows("timestamp,accX", 9, |row| format!("{},1", row * 16));
    assert_eq!(recordings(&csv).rate(), Some(62.5));
}

#[test]
fn other_formats_are_refused_by_name() {
    assert_says(&refusal("% a set\n@RELATION demo\n@attribute x numeric\n@data\n1\n"), &["in.csv", "ARFF"]);
    assert_says(&refusal("@problemName demo\n@data\n1,2,3:1\n"), &["in.csv", ".ts"]);
    assert_says(&refusal("[\n{\"x\": 1},\n{\"x\": 2}\n]"), &["in.csv", "JSON"]);
}

#[test]
fn a_buffer_in_each_row_is_a_recording() {
    let buffers = |width: usize| {
        rows("", 3, |row| (0..width).map(|cell| format!("{} ", row * width + cell + 5)).collect())
    };
    let named = Format { columns: Some(strings(&["x", "y", "z"])), ..Format::default() };
    let table = try_recordings(buffers(192), &named, &Sampling::default()).unwrap();
    assert_eq!(
        table.numbers("y").unwrap(),
        (0..192).map(|sample| f64::from(sample * 3 + 6)).collect::<Vec<_>>()
    );
    assert_eq!((table.names().len(), breaks(&table)), (3, vec![64, 128]));
    assert_eq!(recordings(&buffers(64)).rows(), 192);
}

#[test]
fn the_lines_of_two_sensors_make_one_sample() {
    for line in
        ["a: <X>,1,2 g: <Y>,3,4", "a: <X>,1,2\ng: <Y>,3,4", "I (7<T>) a: <X> 1 2\nI (7<T>) g: <Y> 3 4"]
    {
        let table = recordings(&capture("", line));
        assert_eq!((table.names().len(), table.numbers("a").unwrap()), (6, X.repeat(10)), "{line}");
        assert_eq!((table.numbers("g").unwrap()[6], table.numbers("6").unwrap()[0]), (6.0, 4.0));
    }
}

#[test]
fn a_table_with_such_marks_in_its_cells_stays_a_table() {
    let data = read(&rows("x,gear,mode,t", 20, |row| {
        format!("{row}.5,gear={},mode={},{}", row % 3, row % 2, row % 2)
    }))
    .value;
    assert_eq!(data.features[1].categories, ["gear=0", "gear=1", "gear=2"]);
    assert_eq!(
        table(&rows("when,x", 20, |row| format!("Jan 31 10:15:{row:02},{row}.5"))).names(),
        ["when", "x"]
    );
}

#[test]
fn noise_before_the_boot_text_is_skipped() {
    let bytes = [b"\0\0\xff\0\x80x\0\xf8\r\n", capture("ready", "<X>,<Y>").as_bytes()].concat();
    assert_samples(
        &try_recordings(bytes, &Format::default(), &Sampling::default()).unwrap(),
        ["column1", "column2"],
    );
}

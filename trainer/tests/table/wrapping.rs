//! Text that every line repeats around its numbers is wrapping, whichever logger wrote it.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use spinney_trainer::data::window::{Settings, Windows};
use spinney_trainer::export::{Layout, blob};
use spinney_trainer::learn::Run;
use spinney_trainer::learn::trees::SingleTree;
use spinney_trainer::train::{Options, Scoring, train};

use super::*;

const ROWS: usize = 256;

fn value(row: usize, channel: usize) -> f64 {
    ((row * row * (channel + 3) + row * 7) % 41) as f64 / 4.0 * (1 + row / 128) as f64 - 5.0
}

/// Lines with `<X>`, `<Y>` and `<Z>` for the readings, and `<S>`, `<MS>` and `<HMS>` for a clock at 100 Hz.
fn capture(line: &str) -> String {
    let fill = |row: usize| {
        let (seconds, millis) = (1.0 + row as f64 / 100.0, 1000 + row * 10);
        let line = line.replace("<S>", &format!("{seconds:.6}")).replace("<MS>", &millis.to_string());
        let line = line
            .replace("<HMS>", &format!("10:15:{seconds:06.3}"))
            .replace("<SUM>", &format!("{:02X}", row * 37 % 256));
        ["<X>", "<Y>", "<Z>"]
            .iter()
            .zip(0..)
            .fold(line, |line, (mark, channel)| line.replace(mark, &value(row, channel).to_string()))
    };
    (0..ROWS).map(|row| fill(row) + "\r\n").collect()
}

/// The names and the values of the channels.
fn channels(text: &str) -> (Vec<String>, Vec<Vec<f32>>, Option<f64>) {
    let mut table = recordings(text);
    let target = table.label_all("0");
    let roles = Roles { target, task: Some(spinney_trainer::data::table::Task::Regression), ..roles() };
    let data = table.samples(&roles).unwrap().value.data;
    (used(&data).into_iter().map(str::to_owned).collect(), data.columns, table.rate())
}

#[test]
fn any_logger_s_lines_give_the_three_channels() {
    let clean: Vec<Vec<_>> =
        (0..3).map(|channel| (0..ROWS).map(|row| value(row, channel) as f32).collect()).collect();
    let timed = [
        "<S> [INFO ] <X>,<Y>,<Z> (app src/main.rs:42)",
        "<S> INFO  <X>,<Y>,<Z>\n└─ app::main @ src/main.rs:42",
        "<S> [INFO ] x=<X> y=<Y> z=<Z> (app src/main.rs:42)",
        "I (<MS>) app::imu: <X>,<Y>,<Z>",
        "[INFO] [170000000<S>] [imu_node]: <X>,<Y>,<Z>",
        "01-31 <HMS>  1234  1250 D IMU     : <X> <Y> <Z>",
        "<6>[    <S>] mpu6050 1-0068: <X>, <Y>, <Z>",
        "Jan 31 <HMS> pi imu[812]: <X>;<Y>;<Z>",
        "[2024-01-31T<HMS>Z INFO  app::imu] <X> <Y> <Z>",
        "<MS> ms: <X>, <Y>, <Z>",
        "[ts=<MS>000us] x=<X> y=<Y> z=<Z>",
        ">ax:170000000<MS>:<X>\n>ay:170000000<MS>:<Y>\n>az:170000000<MS>:<Z>",
        r#"sensors/imu {"t_ms":<MS>,"acc":{"x":<X>,"y":<Y>,"z":<Z>}}"#,
    ];
    let untimed = [
        "00> <info> app: <X>,<Y>,<Z>",
        "[000<MS>] <inf> imu: <X>,<Y>,<Z>",
        "ax:<X>,ay:<Y>\taz:<Z>",
        "$IMU,<X>,<Y>,<Z>*<SUM>",
        "DATA,<X>,<Y>,<Z>,END",
        r"b'<X>,<Y>,<Z>\r\n'",
        "Sample { x: <X>, y: <Y>, z: <Z> }",
        "ax=<X>g ay=<Y>g az=<Z>g",
        "X<X> Y<Y> Z<Z>",
        "x <X>, y <Y>, z <Z>",
        "#<X>/<Y>/<Z>#",
        "\x02<X>;<Y>;<Z>\x03",
        "<X>,<Y>,<Z>\0",
        "Scaled. Acc (mg) [ <X>, <Y> ], Gyr (DPS) [ <Z> ]",
        "((<X>, <Y>), <Z>)",
        "Größe → <X>, <Y>, <Z> °/s",
    ];
    for (lines, rate) in [(&timed[..], Some(100.0)), (&untimed, None)] {
        for (line, banner) in
            lines.iter().flat_map(|line| ["", "boot v1.2 (build 77)\nready\n"].map(|banner| (line, banner)))
        {
            let (_, columns, found) = channels(&(banner.to_owned() + &capture(line)));
            assert!(columns == clean && found == rate, "{banner}{line}");
        }
    }
}

#[test]
fn quotes_around_cells_and_spaces_after_the_last_are_no_part_of_a_row() {
    let text =
        rows(r#""x","firmware","t""#, 40, |row| format!(r#""{row}.5","1.{}.2 (a)","{}""#, row % 3, row % 2));
    assert_eq!(read(&text).value.features[1].categories, ["1.0.2 (a)", "1.1.2 (a)", "1.2.2 (a)"]);
    let details = table("\"property\",\"value\"\n\"version\",\"1.1.16\"\n\"build\",\"1011602\"\n");
    assert_eq!(details.text("value").unwrap(), ["1.1.16", "1011602"]);
    let padded = recordings(&rows("", 40, |row| format!("[{:<6} {:<5}]", value(row, 0), value(row, 1))));
    assert_eq!((padded.names().len(), padded.numbers("2").unwrap()[3]), (2, value(3, 1)));
}

#[test]
fn labels_and_categories_keep_the_text_around_their_numbers() {
    for labels in [["1200rpm", "1500rpm"], ["class 1", "class 2"], ["0.5mm", "1.5mm"], ["<=50K", ">50K"]] {
        let first = table(&rows("", 60, |row| format!("{},{}", labels[row / 30], value(row, 0))));
        let last = table(&rows("", 60, |row| format!("{},{}", value(row, 0), labels[row % 2])));
        assert_eq!([first.levels("1").unwrap().values, last.levels("2").unwrap().values], [labels; 2]);
    }
    for codes in [["fw 1.1", "fw 1.10"], ["M2.5", "M3.5"], ["2024-W01", "2024-W02"]] {
        let text = rows("code,t", 60, |row| format!("{},{}", codes[row % 2], row / 30));
        assert_eq!(read(&text).value.features[0].categories, codes);
    }
    let ended = table(&rows("x,t", 60, |row| format!("{row},{};", ["run", "walk"][row % 2])));
    assert_eq!(ended.levels("t").unwrap().values, ["run", "walk"]);
}

#[test]
fn a_channel_that_never_moves_is_no_wrapping() {
    assert_eq!(recordings(&capture("imu0> 0,<Y>,0 ok")).numbers("2").unwrap()[1], value(1, 1));
    assert_eq!(recordings(&capture("imu0> 0,<Y>,0 ok")).names().len(), 3);
    assert_eq!(recordings(&capture("ax:0,ay:<Y>,az:0")).names(), ["ax", "ay", "az"]);
    assert_eq!(recordings(&capture("<HMS> -> walk,<X>,<Y>,left")).names().len(), 4);
    assert_eq!(recordings("imu: 1,2,3\n").numbers("3").unwrap(), [3.0]);
}

#[test]
fn a_row_that_lacks_the_wrapping_is_not_lost_in_silence() {
    for line in ["I (<MS>) imu: <X>,<Y>,<Z>", "I (<MS>) imu: x=<X> y=<Y> z=<Z>"] {
        let damaged = capture(line).replace("I (1500) imu", "I (150mu");
        let refused = try_recordings(&damaged, &Format::default(), &Sampling::default())
            .and_then(|table| table.numbers(&table.names()[0]).map_err(|error| sentence(&error.note)));
        assert_says(&refused.unwrap_err(), &["line 51", "--skip-bad-lines"]);
        let said =
            recordings(&capture(line).replace("I (1500)", "W (1495) power: battery 3700 mV\nI (1500)"));
        assert_eq!((said.rows(), breaks(&said)), (ROWS, vec![]));
        assert_says(&notes_on(&said), &["1 line of text"]);
    }
}

#[test]
fn commas_among_named_values_are_asked_about_unless_they_tell() {
    let text = |fraction: fn(usize) -> usize| {
        rows("", 40, |row| format!("x:{row},{:02} y:{},{:02}", fraction(row), row % 3, fraction(row + 1)))
    };
    assert_eq!(table(&text(|row| row)).numbers("x").unwrap()[..2], [0.0, 1.01]);
    assert_says(
        &refusal(&text(|row| row + 10)),
        &["--decimal comma  gives 2 columns", "--decimal point  gives 4"],
    );
}

#[test]
fn a_number_within_repeated_text_is_taken_or_asked_about() {
    let file = |cell: fn(usize) -> String| {
        rows("x,y,t", 100, |row| format!("{},{},{}", cell(row), row % 7, row % 2))
    };
    let taken = read(&file(|row| format!("T={}.5 °C", row * 7 % 90)));
    assert_eq!((taken.value.columns[0][2], used(&taken.value)), (14.5, vec!["x", "y"]));
    assert_says(&said(&taken), &["`T=0.5 °C`", "--categories"]);
    assert_says(&refusal(&file(|row| format!("img_{row}.png"))), &["`img_0.png`", "--drop", "--features"]);
    assert_says(&refusal(&file(|row| format!("\"[{row}, {row}.5]\""))), &["holds several", "--drop"]);
    assert_eq!(read(&file(|row| format!("zone{}", row % 12))).value.features[0].categories.len(), 12);

    let kept = Format { no_wrapping: true, no_header: true, ..Format::default() };
    assert_eq!(
        Table::from_bytes("in.csv", b"1,5hp\n2,7hp\n", &kept).unwrap().text("2").unwrap(),
        ["5hp", "7hp"]
    );
}

/// The blob of a tree that tells the recording's halves apart.
fn model_of(text: &str) -> Result<Vec<u8>, String> {
    let table =
        try_recordings(text, &Format::default(), &Sampling { rate: Some(100.0), ..Sampling::default() })?;
    let target =
        table.names().into_iter().rfind(|name| table.text(name).is_ok_and(|cells| cells[0] == "calm"));
    let roles = Roles { target: target.ok_or("the labels are lost")?, ..roles() };
    let settings =
        Settings { length: 16, statistics: Some(strings(&["range", "mean"])), ..Settings::default() };
    let model = Windows::cut(&table, &roles, &settings).and_then(|windows| {
        let options = Options { scoring: Scoring::Skip, ..Options::default() };
        train(windows.value, &SingleTree::default(), &options, Run::quiet(0))
    });
    model
        .and_then(|model| blob::encode(&model, Layout::shipped(&model)))
        .map(|blob| blob.to_vec())
        .map_err(|error| error.to_string())
}

/// Words, constant numbers, clocks and marks. A space or a mark that no row has sets them off from the row, since
/// `x-` before `1` is `x` before `-1`, and `DATA,` is a column.
fn wrapping() -> impl Strategy<Value = (String, &'static str)> {
    let piece = prop_oneof!["[a-zA-Z]{1,6}[0-9]{0,2}", " [0-9]{1,4} ", r"[ -/:-@\[-`{-~→]{1,2}", " "];
    (
        prop::collection::vec(piece, 0..5).prop_map(|pieces| pieces.concat()),
        select(&[": ", "> ", "] ", "=", "(", " [", "'", " @ "][..]),
    )
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_recording_in_any_prefix_and_suffix_gives_the_same_model(
        clock in select(&["", "", "<S> ", "[<HMS>] ", "<HMS> -> ", "I (<MS>) "][..]),
        (prefix, before) in wrapping(),
        (suffix, after) in wrapping(),
        delimiter in select(&[",", ", ", ";", "\t"][..]),
        header in select(&["none", "bare", "wrapped"][..]),
    ) {
        let text = |wrap: &dyn Fn(&str) -> String| {
            let names = ["x", "y", "z", "state"].join(delimiter);
            let first = match header { "none" => String::new(), "bare" => names + "\n", _ => capture(&wrap(&names)).lines().next().unwrap().to_owned() + "\n" };
            let body = capture(&wrap(&["<X>", "<Y>", "<Z>", "calm"].join(delimiter)));
            let (calm, rough) = body.split_at(body.match_indices('\n').nth(ROWS / 2 - 1).unwrap().0);
            first + calm + &rough.replace("calm", "rough")
        };
        let wrapped = text(&|row| format!("{clock}{prefix}{before}{row}{after}{suffix}"));
        let (found, clean) = (model_of(&wrapped), model_of(&text(&str::to_owned)).unwrap());
        prop_assert!(found.as_ref() == Ok(&clean), "{:?}: {:?}", wrapped.lines().nth(3), found.err());
    }
}

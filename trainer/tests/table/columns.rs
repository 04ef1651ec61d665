//! What becomes of each column in training.

use super::*;
use spinney_trainer::cli::wording::sentence;

/// 40 rows of a column under test, beside a sensor and a target.
fn file(name: &str, cell: impl Fn(usize) -> String) -> String {
    let rows: String = (0..40).map(|row| format!("{},{}.5,{}\n", cell(row), row % 7, row % 2)).collect();
    format!("{name},sensor,t\n{rows}")
}

#[test]
fn a_feature_is_rounded_once() {
    // Just above the middle of two floats, and exactly in the middle once it is an f64.
    let data = read("x,t\n1.00000005960464477539062500001,a\n1e-42,b\n-inf,a\n3e38,b\n").value;
    assert_eq!(data.columns, [[1.0_f32.next_up(), 1e-42, f32::NEG_INFINITY, 3e38]]);
}

#[test]
fn the_usual_spellings_of_missing() {
    for cell in ["", "NA", "?", "n/a", "NaN", "-nan", "NULL", "None", "#N/A", "-", " "] {
        let data = read(&format!("x,t\n{cell},a\n2,b\n")).value;
        assert_eq!(known(&data.columns[0]), [None, Some(2.0)], "{cell:?}");
    }
}

#[test]
fn the_usual_spellings_of_booleans() {
    for (yes, no) in [("t", "f"), ("Y", "n"), ("TRUE", "False"), ("yes", "no"), ("on", "off"), ("true", "0")]
    {
        let data = read(&format!("x,t\n{yes},a\n{no},b\n?,a\n")).value;
        assert_eq!(known(&data.columns[0]), [Some(1.0), Some(0.0), None]);
        assert!(data.features[0].categories.is_empty());
    }
    assert_eq!(read("x,t\nN,a\nF,b\n").value.features[0].categories, ["F", "N"]);
}

#[test]
fn text_with_few_values_becomes_sorted_codes() {
    let data = read("x,t\nred,a\nNone,b\nNA,a\nblue,b\ngreen,\n").value;
    assert_eq!(data.features[0].categories, ["None", "blue", "red"]);
    assert_eq!(known(&data.columns[0]), [Some(2.0), Some(0.0), None, Some(1.0)]);
}

#[test]
fn numbers_are_categories_on_request() {
    let roles = Roles { categories: strings(&["gear"]), ..roles() };
    let data = attempt("gear,t\n10,a\n2,b\nR,a\n", &Format::default(), &roles).unwrap().value;
    assert_eq!(data.features[0].categories, ["2", "10", "R"]);
}

#[test]
fn dates_free_text_and_counters_are_left_out_with_the_reason() {
    let leaves_out = |name, reason, cell: &dyn Fn(usize) -> String| {
        let read = read(&file(name, cell));
        assert_eq!(used(&read.value), ["sensor"], "{name}: {}", cell(0));
        assert_says(&sentence(&read.notes[0]), &["Left out", reason]);
    };
    for date in ["2024-01-D", "D/01/2024", "D.01.24", "D Jan 2024", "12:D:00", "2024-01-DT10:00:00Z"] {
        leaves_out("when", "dates", &|row| date.replace('D', &(10 + row / 10).to_string()));
    }
    leaves_out("Date", "dates", &|row| (45_000 + row % 3).to_string());
    leaves_out("time_ms", "times", &|row| (row * 20).to_string());
    for name in ["", "Unnamed: 0", "ID", "index"] {
        leaves_out(name, "row counter", &|row| (row * 17 % 40).to_string());
    }
    leaves_out("Sample Number", "row counter", &|row| (row % 15 + 1).to_string());
    leaves_out("tag", "too many", &|row| format!("N{}A", char::from(b'A' + row as u8 % 26)));
    leaves_out("log", "free text", &|row| {
        format!("the lid of the {} was left open", ["box", "bin", "pot"][row % 3])
    });
    leaves_out("site", "same text", &|_| "north".into());
    leaves_out("spare", "empty", &|_| String::new());
}

#[test]
fn a_sensor_is_never_taken_for_a_counter() {
    for name in ["x", "adc", "rise time", "uv index", "pulse count", "column1"] {
        for step in [1, 3] {
            assert_eq!(used(&read(&file(name, |row| (row * step).to_string())).value), [name, "sensor"]);
        }
    }
    assert_eq!(used(&read(&file("count", |row| (row * row).to_string())).value), ["count", "sensor"]);
    assert_eq!(used(&read("n,time,t\n1,1,a\n2,2,a\n3,3,b\n4,4,b\n").value), ["n", "time"]);
}

#[test]
fn features_and_drop_overrule_the_choice() {
    let text = file("id", |row| row.to_string());
    let with = |roles| attempt(&text, &Format::default(), &roles).unwrap().value;
    let features = Some(strings(&["SENSOR", "id"]));
    assert_eq!(used(&with(Roles { features: features.clone(), ..roles() })), ["sensor", "id"]);
    assert_eq!(used(&with(Roles { features, drop: strings(&["sensor"]), ..roles() })), ["id"]);
}

#[test]
fn a_column_that_names_the_subject_is_pointed_out() {
    let notes = |name: &str, cell: &dyn Fn(usize) -> String| {
        said(&read(&rows(&format!("{name},x,t"), 120, |row| {
            format!("{},{}.5,{}", cell(row / 10), row % 7, row / 10 % 2)
        })))
    };
    for name in ["subject", "RunNo", "pump_id", "who"] {
        assert_says(
            &notes(name, &|run| run.to_string()),
            &["gives the label away", &format!("--group {name}")],
        );
        assert_says(
            &notes(name, &|run| format!("p{run}")),
            &["gives the label away", &format!("--group {name}")],
        );
    }
    assert!(!notes("subject", &|run| (run / 2).to_string()).contains("gives the label away"));
    assert_eq!(notes("switch", &|run| (run % 2).to_string()), "");
    let threshold = rows("adc,t", 400, |row| format!("{},{}", row * 7 % 20, row * 7 % 20 / 10));
    assert_eq!(said(&read(&threshold)), "");
}

#[test]
fn a_signal_that_a_float_would_lose_is_refused_with_its_offset() {
    let file = |cell: &dyn Fn(usize) -> String| {
        rows("hz,t", 300, |row| format!("{},{}", cell(row * 37 % 100), row % 2))
    };
    assert_says(
        &refusal(&file(&|n| (2_400_000_000 + n).to_string())),
        &["`hz`", "32-bit", "offset 2400000000 "],
    );
    assert_says(&refusal(&file(&|n| format!("-48.123400{n:02}"))), &["offset -48.1234"]);
    assert_says(
        &refusal(&rows("hz,t", 100, |row| format!("{},{}", 2_400_000_000 + row, row / 50))),
        &["offset"],
    );
    // A dropout does not hide it.
    assert_says(&refusal(&file(&|n| if n == 0 { 0 } else { 2_400_000_000 + n }.to_string())), &["offset"]);
    for harmless in [
        &(|n: usize| (2_400_000_000 + n * 100_000).to_string()) as &dyn Fn(usize) -> String,
        &|n| (16_000_000 + n).to_string(),
        &|n| ["0.3", "0.30000000000000004"][n % 2].into(),
    ] {
        assert!(!said(&read(&file(harmless))).contains("offset"));
    }
}

#[test]
fn bare_hex_is_named_and_codes_are_categories() {
    let with = |cells: [&'static str; 4]| file("gyro", move |row| cells[row % 4].to_owned());
    for cells in
        [["001A", "000C", "001D", "000F"], ["FFEA", "0012", "fff3", "0100"], ["1F", "20", "2A", "1C"]]
    {
        assert_says(&refusal(&with(cells)), &["`gyro`", "looks like hex", "0x"]);
    }
    assert_eq!(read(&with(["A1", "B2", "C3", "A2"])).value.features[0].categories.len(), 4);
}

#[test]
fn the_row_names_that_r_writes_are_left_out() {
    for names in [["\"1\"", "\"2\"", "\"3\""], ["1", "2", "3"], ["\"fan\"", "\"pump\"", "\"mill\""]] {
        let data = read(&rows("\"x\",\"t\"", 3, |row| format!("{},{row}.5,{}", names[row], row % 2))).value;
        assert_eq!((used(&data), &*data.columns[0]), (vec!["x"], &[0.5, 1.5, 2.5][..]));
    }
}

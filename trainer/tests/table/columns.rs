//! What becomes of each column in training.

use super::*;
use spinney_trainer::cli::wording::sentence;

/// 40 rows of a column under test, beside a sensor and a target.
fn file(name: &str, cell: impl Fn(usize) -> String) -> String {
    let rows: String = (0..40).map(|row| format!("{},{}.5,{}\n", cell(row), row % 7, row % 2)).collect();
    format!("{name},sensor,t\n{rows}")
}

fn used(data: &Dataset) -> Vec<&str> {
    data.features.iter().map(|feature| feature.name.as_str()).collect()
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
    leaves_out("tag", "too many", &|row| format!("N{row}A"));
    leaves_out("log", "free text", &|row| format!("the lid of box {} was left open", row % 3));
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

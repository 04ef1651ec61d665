//! What holds for any file.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const PIECES: [&str; 24] = [
    ",", ";", "\t", " ", "\n", "\n", "\r", "\"", "#", "t", "x", "1", "2.5", "0,5", "1.234", "NA", "é", "\0",
    "sep=", "\u{feff}", "Total", "yes", "1e99", "x,t\n",
];

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_gives_whole_columns_or_an_error_that_names_the_file(
        pieces in vec(select(&PIECES[..]), 0..40),
        no_header: bool,
    ) {
        let roles = Roles { target: if no_header { "1" } else { "t" }.into(), ..roles() };
        match attempt(pieces.concat(), &Format { no_header, ..Format::default() }, &roles) {
            Ok(read) => prop_assert!(read.value.columns.iter().all(|column| column.len() == read.value.rows())),
            Err(message) => prop_assert!(message.contains("in.csv"), "{message}"),
        }
    }

    #[test]
    fn what_a_csv_writer_saves_is_read_back(
        rows in vec((prop::option::weighted(0.8, -1e4_f32..1e4), -99_i16..99, "[a-c#][a-c,;|\"\t\n ]{0,3}[a-c]"), 1..8),
        (delimiter, mark) in select(&[(b',', "."), (b';', ","), (b'\t', "."), (b'\t', ",")][..]),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
        writer.write_record(["x", "y", "t"])?;
        for (x, y, t) in &rows {
            writer.write_record([&x.map_or(String::new(), |x| format!("{x:.12}").replace('.', mark)), &y.to_string(), t])?;
        }
        let table = Table::from_bytes("in.csv", &writer.into_inner()?, &Format::default())?;
        let read: Vec<_> = table.numbers("x")?.into_iter().map(|x| x as f32).collect();
        prop_assert_eq!(known(&read), rows.iter().map(|row| row.0).collect::<Vec<_>>());
        prop_assert_eq!(table.text("t")?, rows.iter().map(|row| row.2.as_str()).collect::<Vec<_>>());
    }
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn numbers_have_the_bits_that_rust_gives_them(cells in vec("-?(0|[0-9]{1,9}|1677721[4-8]|[0-9]{0,5}\\.[0-9]{1,6}|0?\\.0{0,6}[0-9]{1,4})", 50)) {
        for (delimiter, mark) in [(",", "."), (";", ",")] {
            let text = rows(&format!("x{delimiter}y"), cells.len(), |row| format!("{}{delimiter}0{mark}5", cells[row].replace('.', mark)));
            let table = table(&text);
            let narrow = table.columns_for(&[spinney_trainer::model::Feature::numeric("x")])?.value.remove(0);
            for ((cell, narrow), wide) in cells.iter().zip(narrow).zip(table.numbers("x")?) {
                prop_assert_eq!((narrow.to_bits(), wide.to_bits()), (cell.parse::<f32>()?.to_bits(), cell.parse::<f64>()?.to_bits()));
            }
        }
    }
}

const MARKS: [&str; 22] = [
    ",",
    " ",
    "\n",
    "\n",
    "\r",
    "\"",
    ":",
    "=",
    ";",
    "[",
    "]",
    "{",
    "}",
    "é",
    "x",
    "ms",
    "1",
    "2.5",
    "10:15:01",
    " -> ",
    "I (5) a: ",
    "x:1,y:2\n",
];

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_capture_gives_whole_columns_and_ordered_breaks_or_names_the_file(
        lines in vec((vec(select(&MARKS[..]), 0..7), 1..5_usize), 0..6),
        skip_bad_lines: bool,
    ) {
        let text: String = lines.iter().map(|(marks, times)| (marks.concat() + "\n").repeat(*times)).collect();
        match try_recordings(text, &Format { skip_bad_lines, ..Format::default() }, &Sampling::default()) {
            Ok(table) => {
                prop_assert!(table.names().iter().filter_map(|name| table.text(name).ok()).all(|cells| cells.len() == table.rows()));
                prop_assert!([vec![0], breaks(&table), vec![table.rows()]].concat().is_sorted_by(|a, b| a < b));
            }
            Err(error) => prop_assert!(error.contains("in.csv"), "{error}"),
        }
    }
}

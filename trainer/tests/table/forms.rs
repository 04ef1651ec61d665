//! One table, saved in many ways.

use encoding_rs::{SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
use spinney_trainer::data::Target;
use spinney_trainer::data::table::DecimalMark;
use spinney_trainer::model::Feature;

use super::*;

const CLEAN: &str = "x,y,t\n1.5,-2,a\n2.25,3000,b\n0.5,4,a\n";

fn clean() -> Dataset {
    let target = Target::Classes { labels: strings(&["a", "b"]), indices: vec![0, 1, 0] };
    Dataset {
        features: vec![Feature::numeric("x"), Feature::numeric("y")],
        target_name: "t".into(),
        ..Dataset::from_columns(vec![vec![1.5, 2.25, 0.5], vec![-2.0, 3000.0, 4.0]], target)
    }
}

#[track_caller]
fn assert_clean(text: &str) {
    assert_eq!(attempt(text, &Format::default(), &roles()).map(|read| read.value), Ok(clean()), "{text:?}");
}

#[test]
fn a_clean_file_needs_no_notes() {
    assert_eq!(read(CLEAN), Noted { value: clean(), notes: vec![] });
}

#[test]
fn any_delimiter_line_end_and_surroundings_give_the_same_data() {
    let above = [
        "",
        "\u{feff}",
        "\n\n",
        "Bench run 4\n",
        "Bench run, Tuesday\n\n",
        "Bench run,,\n,,\n",
        "# made by logger, v2, at noon\n#\n",
        "Device:,X1\nRate,100\nExported,2024-01-31 12:00\n",
        "Device,X1,\nRate,100,\n,,\n",
        "sep=,\n",
        "Inputs,,Output\n",
        "```csv\n",
    ];
    let below = ["", "\n\n", ",,\n,,\n", "  \n", "# end, of, log\n", "```\n", "\u{1a}", "Total,3002,\n"];
    for delimiter in [",", ";", "\t", "|", ", ", " ; "] {
        for end in ["\n", "\r\n", "\r", "\r\r\n"] {
            let surroundings = above.iter().map(|above| (*above, "")).chain(below.map(|below| ("", below)));
            for (above, below) in surroundings {
                let text = format!("{above}{CLEAN}{below}").replace(',', delimiter).replace("sep= ", "sep=");
                assert_clean(&text.replace('\n', end));
                if delimiter.contains([';', '\t']) {
                    assert_clean(&text.replace('.', ",").replace('\n', end));
                }
            }
        }
    }
}

#[test]
fn comments_may_start_with_a_semicolon() {
    for header in [";Headers, ", "; ", ";", ""] {
        assert_clean(&format!(";Title, logger, X16\n;Rate, 100\n{header}{CLEAN}; the end, at last, here\n"));
    }
    assert_eq!(table(&rows("op,x", 40, |row| format!("{},{row}", ["a", ";b"][row % 2]))).rows(), 40);
}

#[test]
fn other_ways_to_write_the_rows_give_the_same_data() {
    for text in [
        CLEAN.trim_end(),
        "x,y,t,\n1.5,-2,a,\n2.25,3000,b,\n0.5,4,a,\n",
        "x,y,t\n1.5,-2,a,\n2.25,3000,b,,\n0.5,4,a\n",
        "x,y,t,,\n1.5,-2,a\n2.25,3000,b\n0.5,4,a\n",
        "x,y,t\n\n1.5,-2,a\n,,\n# pause\n2.25,3000,b\nx,y,t\n0.5,4,a\n",
        "\"x\", \"y\", \"t\"\n\"1.5\", \"-2\", \"a\"\n\"2.25\", \"3,000\", \"b\"\n\"0.5\", \"4\", \"a\"",
        " x ,y\u{a0},t\n+1.5,−2.0, a\n225e-2,0xBB8,b \n.5,4.,a\0\n",
        "x;y;t\n1,5;-2;a\n2,25;3.000;b\n0,5;4;a\n",
        "x;y;t\n1,5;-2;a\n2,25;3\u{a0}000,0;b\n0,5;4;a\n",
        "x,y,t\n\"1,5\",-2,a\n\"2,25\",3000,b\n\"0,5\",4,a\n",
        "   x     y  t\n 1.5    -2  a\n2.25  3000  b \n 0.5     4  a\n",
        "x,y,t\n-,-,-\n1.5,-2,a\n2.25,3000,b\n0.5,4,a\n",
        "x,y,t\n[mm],,\n1.5,-2,a\n2.25,3000,b\n0.5,4,a\n",
        "x,y,t\nmm,kg,\n1.5,-2,a\n2.25,3000,b\n0.5,4,a\n",
        ",x,y,t\n7,1.5,-2,a\n2,2.25,3000,b\n5,0.5,4,a\n",
        "#,x,y,t\n1,1.5,-2,a\n2,2.25,3000,b\n3,0.5,4,a\n",
        "# x,y,t\n1.5,-2,a\n2.25,3000,b\n0.5,4,a\n",
        "# x y t\n1.5 -2 a\n2.25 3000 b\n0.5 4 a\n",
        "t,x,y\na,1.5,-2\nb,2.25,3000\na,0.5,4\n",
    ] {
        assert_clean(text);
    }
}

#[test]
fn text_survives_its_encoding() {
    for (encoding, name) in [
        (WINDOWS_1252, "Température °C"),
        (WINDOWS_1251, "Температура воздуха"),
        (SHIFT_JIS, "センサーの温度"),
    ] {
        let text = format!("{name},t\r\n1,a\r\n2,b\r\n");
        let utf16 =
            |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
        let (legacy, named) =
            (encoding.encode(&text).0.to_vec(), Format { encoding: Some(encoding), ..Format::default() });
        assert_says(
            &attempt(&legacy, &Format::default(), &roles()).unwrap_err(),
            &["not valid text", "--encoding"],
        );
        for (bytes, format) in [
            (legacy, &named),
            (utf16(u16::to_le_bytes), &Format::default()),
            (utf16(u16::to_be_bytes), &named),
        ] {
            let data = attempt(bytes, format, &roles()).unwrap().value;
            assert_eq!((&*data.features[0].name, &*data.columns[0]), (name, &[1.0, 2.0][..]));
        }
    }
}

#[test]
fn quotes_hold_delimiters_quotes_and_line_breaks() {
    let data = read("x,t\n1,\"a, \"\"b\"\"\"\n2,\"c\nd\"\n3,5\" disk\n").value;
    assert_eq!(data.target.labels().unwrap(), ["5\" disk", "a, \"b\"", "c\nd"]);
}

#[test]
fn a_row_may_start_with_a_hash() {
    let data = read("t,x\n#1,1\n#2,2\n#N/A,3\n").value;
    assert_eq!(
        (data.target.labels().unwrap(), &*data.columns[0]),
        (&*strings(&["#1", "#2"]), &[1.0, 2.0][..])
    );
}

#[test]
fn numbers_can_be_names() {
    assert_eq!(table("400,410,t\n1,2,a\n3,4,b\n").names(), ["400", "410", "t"]);
    assert_eq!(table("0,1,2\n5,6,7\n").names(), ["0", "1", "2"]);
}

#[test]
fn one_column_keeps_its_missing_values_and_decimal_commas() {
    let column = |text| known(&table(text).columns_for(&[Feature::numeric("x")]).unwrap().value[0]);
    assert_eq!(column("x\n1\n\"\"\nNA\n2\n"), [Some(1.0), None, None, Some(2.0)]);
    assert_eq!(column("x\n1,5\n2,25\n"), [Some(1.5), Some(2.25)]);
    assert_eq!(column("x y\n512 498\n503 511\n"), [Some(512.0), Some(503.0)]);
    assert_eq!(table("room name\nliving room\nbed room\n").names(), ["room name"]);
}

#[test]
fn an_unsettled_mark_is_refused_until_a_flag_settles_it() {
    for (text, point, comma) in
        [("x;t\n1.234;a\n5;b\n", 1.234, 1234.0), ("x\tt\n1,234\ta\n5\tb\n", 1234.0, 1.234)]
    {
        assert_says(&refusal(text), &["line 2", "`x`", "--decimal"]);
        for (mark, value) in [(DecimalMark::Point, point), (DecimalMark::Comma, comma)] {
            let format = Format { decimal: Some(mark), ..Format::default() };
            assert_eq!(attempt(text, &format, &roles()).unwrap().value.columns, [[value, 5.0]]);
        }
    }
}

#[test]
fn a_bare_log_needs_a_flag_and_loses_no_row() {
    let text = "1.5,-2,a\n2.25,3000,b\n0.5,4,a\n";
    assert_says(&refusal(text), &["line 1", "--no-header"]);
    for target in ["3", "column3"] {
        let format = Format { no_header: true, ..Format::default() };
        let data = attempt(format!("booting\n{text}"), &format, &Roles { target: target.into(), ..roles() });
        assert_eq!(data.unwrap().value.columns, clean().columns);
    }
    let format = Format { columns: Some(strings(&["x", "y", "t"])), ..Format::default() };
    assert_eq!(attempt(text, &format, &roles()).unwrap().value, clean());
}

#[test]
fn flags_overrule_the_layout() {
    let format = Format { header_line: Some(3), delimiter: Some(b':'), ..Format::default() };
    let text = format!("\"open\np:q:r\n{}", CLEAN.replace(',', ":"));
    assert_eq!(attempt(text, &format, &roles()).unwrap().value, clean());
}

#[test]
fn several_files_are_matched_by_name_and_each_has_its_own_form() {
    let folder = tempfile::tempdir().unwrap();
    let write = |(name, text)| {
        let path = folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        path
    };
    let [a, b, c] =
        [("a.csv", "x,y,t\n1.5,-2,a\n"), ("b.csv", "T;Y;X\nb;3000;2,25\na;4;0,5\n"), ("c.csv", "x,t\n1,b\n")]
            .map(write);
    let both = Table::read(&[a.clone(), b], &Format::default()).unwrap();
    assert_eq!(both.dataset(&roles()).unwrap().value, clean());
    assert_eq!(both.files().map(|(_, rows)| rows).collect::<Vec<_>>(), [0..1, 1..3]);

    let error = Table::read(&[a, c], &Format::default()).unwrap().dataset(&roles()).unwrap_err();
    assert_says(&error.to_string(), &["c.csv", "no column `y`"]);
}

//! WAV, `.npy`, CBOR and workbooks as other programs write them, and the files that are refused by name.

use std::io::{Cursor, Write};

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use spinney_trainer::model::EachRow;

use super::*;

/// What `samples/write_samples.py` writes.
const CHANNELS: [[f64; 5]; 2] =
    [[0.0, 256.0, -256.0, 32512.0, 768.0], [-32768.0, 512.0, 1024.0, -2048.0, 0.0]];

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/table/samples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn open(bytes: &[u8]) -> Result<Table, String> {
    try_recordings(bytes, &Format::default(), &Sampling::default())
}

#[track_caller]
fn assert_holds(table: &Table, names: [&str; 2], times: usize) {
    assert_eq!(names.map(|name| table.numbers(name).unwrap()), CHANNELS.map(|channel| channel.repeat(times)));
}

/// The bytes with the first `old` among them replaced.
fn patched(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let at = bytes.windows(old.len()).position(|part| part == old).unwrap();
    [&bytes[..at], new, &bytes[at + old.len()..]].concat()
}

#[test]
fn a_sound_has_the_same_counts_at_every_depth() {
    for depth in ["pcm_u8", "pcm_16", "pcm_24", "pcm_32", "float", "double"] {
        let table = open(&sample(&format!("{depth}.wav"))).unwrap();
        assert_holds(&table, ["audio1", "audio2"], 1);
        assert_eq!(table.rate(), Some(22_050.0));
    }
    let six = open(&sample("extensible.wav")).unwrap();
    assert_holds(&six, ["audio5", "audio6"], 1);
    assert_eq!((six.names().len(), six.rate()), (6, Some(96_000.0)));
    assert_says(&open(&sample("adpcm.wav")).unwrap_err(), &["compressed WAV"]);
    assert_says(
        &attempt(sample("pcm_16.wav"), &Format::default(), &roles()).unwrap_err(),
        &["sound", "--window"],
    );
}

#[test]
fn an_array_is_read_in_any_type_and_order() {
    for name in ["i16", "big_endian", "f16", "f32", "f64", "fortran"] {
        assert_holds(&open(&sample(&format!("{name}.npy"))).unwrap(), ["column1", "column2"], 1);
    }
    assert_holds(&open(&sample("records.npy")).unwrap(), ["x", "y"], 1);
    for name in ["clips.npy", "clips_by_channel.npy"] {
        let table = open(&sample(name)).unwrap();
        assert_holds(&table, ["column1", "column2"], 2);
        assert_eq!(breaks(&table), [5]);
    }
    assert_says(&open(&sample("words.npy")).unwrap_err(), &["more than numbers"]);
}

#[test]
fn a_few_long_rows_of_an_array_are_asked_about() {
    let mut bytes = patched(&sample("i16.npy"), b"(5, 2), } ", b"(2, 40), }");
    bytes.extend([1; 140]);
    assert_says(
        &open(&bytes).unwrap_err(),
        &["--each-row channel    gives 2 channels", "--each-row recording"],
    );
    let by_channel = Sampling { each_row: Some(EachRow::Channel), ..Sampling::default() };
    let table = try_recordings(bytes, &Format::default(), &by_channel).unwrap();
    assert_eq!((table.rows(), &table.numbers("1").unwrap()[..3]), (40, &[0.0, -32768.0, 256.0][..]));
}

#[test]
fn a_cbor_sample_has_its_sensors_and_its_rate() {
    let table = open(&sample("sample.cbor")).unwrap();
    assert_holds(&table, ["x", "y"], 1);
    assert_eq!(table.rate(), Some(62.5));
}

#[test]
fn a_workbook_is_read_as_its_sheet_of_numbers() {
    let table = open(&sample("one_sheet.xlsx")).unwrap();
    assert_holds(&table, ["x", "y"], 1);
    assert_eq!((table.rate(), table.levels("t").unwrap().values), (Some(1.0), strings(&["a \"b\"", "über"])));
    assert_says(&notes_on(&table), &["above the table at line 3"]);

    let two = sample("two_sheets.xlsx");
    assert_says(&open(&two).unwrap_err(), &["--sheet run    gives 5 rows", "--sheet spare"]);
    let sheet = |name: &str| {
        try_recordings(&two, &Format { sheet: Some(name.into()), ..Format::default() }, &Sampling::default())
    };
    assert_holds(&sheet("spare").unwrap(), ["x", "y"], 1);
    assert_says(&sheet("rnu").unwrap_err(), &["no sheet `rnu`", "`run`"]);
}

#[test]
fn a_few_rows_beside_a_long_sheet_are_its_details() {
    let row = |row| format!(r#"<row r="{row}"><c r="A{row}"><v>{row}.5</v></c></row>"#);
    let book = workbook("two_sheets.xlsx", &(1..=100).map(row).collect::<String>());
    assert_eq!(open(&book).unwrap().rows(), 100);
}

/// A sample workbook whose first sheet of numbers has these rows.
fn workbook(name: &str, rows: &str) -> Vec<u8> {
    let mut source = zip::ZipArchive::new(Cursor::new(sample(name))).unwrap();
    let mut out = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..source.len() {
        let file = source.by_index_raw(index).unwrap();
        if !file.name_raw().ends_with(b"sheet2.xml") {
            out.raw_copy_file(file).unwrap();
        }
    }
    out.start_file("xl/worksheets/sheet2.xml", zip::write::SimpleFileOptions::default()).unwrap();
    write!(out, "<worksheet><sheetData>{rows}</sheetData></worksheet>").unwrap();
    out.finish().unwrap().into_inner()
}

#[test]
fn a_file_that_claims_more_than_it_holds_is_refused() {
    let far_apart =
        r#"<row r="1"><c r="A1"><v>1</v></c></row><row r="1048576"><c r="XFD1048576"><v>1</v></c></row>"#;
    for (bytes, cause) in [
        (
            patched(&sample("pcm_16.wav"), b"data\x14\0\0\0", b"data\xf0\xff\xff\x7f"),
            "claims 2147483632 bytes",
        ),
        (
            patched(&sample("f64.npy"), b"(5, 2), }           ", b"(500000000000, 2), }"),
            "claims 1000000000000 values",
        ),
        (
            patched(&sample("sample.cbor"), b"values\x85", b"values\x9b\x0f\xff\xff\xff\xff\xff\xff\xff"),
            "damaged",
        ),
        (workbook("one_sheet.xlsx", far_apart), "limit"),
        (patched(&sample("pcm_16.wav"), b"data\x14", b"data\0"), "claims 0 bytes of samples, and holds 20"),
        (patched(&sample("pcm_16.wav"), b"RIFF", b"RIFX"), "big-endian"),
    ] {
        assert_says(&open(&bytes).unwrap_err(), &["in.csv", cause]);
    }
}

#[test]
fn another_binary_file_is_refused_by_its_own_name() {
    let noise: Vec<_> = (0..4000_u32).map(|place| (place.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
    for (start, causes) in [
        (&b"MATLAB 5.0 MAT-file, Platform: GLNXA64"[..], ["MATLAB .mat", "CSV"]),
        (b"PAR1\x15\x04", ["Parquet", "CSV"]),
        (b"PK\x03\x04\x14\0", ["ZIP", "unpack"]),
        (b"\x1f\x8b\x08\0", ["gzip", "unpack"]),
        (b"\x1c\0\0\0TFL3", [".tflite", "recordings"]),
        (b"\x89HDF\r\n\x1a\n", ["HDF5", "CSV"]),
        (b"fLaC\0\0\0\x22", ["Lossless", "WAV"]),
        (b"", ["not a text file", "--encoding"]),
    ] {
        assert_says(&open(&[start, &noise].concat()).unwrap_err(), &causes);
    }
    for (start, name) in [(&b"PAR1"[..], "Parquet"), (b"\x1c\0\0\0TFL3", ".tflite"), (b"MATLAB 5.0", ".mat")]
    {
        for rest in [&[0; 200][..], b"\x01 and then mostly names, as a short file has"] {
            assert_says(&open(&[start, rest].concat()).unwrap_err(), &[name]);
        }
    }
    assert_eq!(table("PAR1,PAR2\n1,2\n").names(), ["PAR1", "PAR2"]);
}

const WHOLE: [&str; 6] =
    ["pcm_24.wav", "extensible.wav", "records.npy", "clips.npy", "sample.cbor", "one_sheet.xlsx"];

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_file_gives_whole_columns_or_an_error_that_names_it(name in select(&WHOLE[..]), changes: [(Index, u8); 2], end: Option<Index>) {
        let mut bytes = sample(name);
        changes.iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
        bytes.truncate(end.map_or(usize::MAX, |end| end.index(bytes.len())));
        match open(&bytes) {
            Ok(table) => prop_assert!(table.names().iter().filter_map(|name| table.text(name).ok()).all(|cells| cells.len() == table.rows())),
            Err(message) => prop_assert!(message.contains("in.csv"), "{message}"),
        }
    }
}

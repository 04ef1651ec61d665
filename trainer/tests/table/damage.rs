//! Captures with boot text, cut lines and lost bytes, and takes between empty rows.

use super::*;

const ROWS: &str = "1.5,2,a\n2.5,3,b\n3.5,4,a\n4.5,5,b\n";

fn skipping(format: Format) -> Format {
    Format { skip_bad_lines: true, ..format }
}

#[test]
fn boot_text_and_a_cut_first_or_last_line_are_skipped_with_a_note() {
    let clean = read(&format!("x,y,t\n{ROWS}")).value;
    let named = Format { columns: Some(strings(&["x", "y", "t"])), ..Format::default() };
    let boot = "boot v1.2\nreset:0x1 (POWER),mode:0x13 (FLASH)\na:0x00,b:0x00,c:0x00\nload:0x3000,len:1200\n";
    for (text, format, note) in [
        (format!("{boot}{ROWS}"), &named, "skipped 4 lines"),
        (format!("7,b\n{ROWS}"), &named, "skipped 1 line"),
        (format!("x,y,t\n{ROWS}0.4"), &Format::default(), "line 6, which is cut short"),
        (format!("x,y,t\n{ROWS}").replace("3.5", "sensor ready\n3.5"), &Format::default(), "1 line of text"),
    ] {
        let read = attempt(&text, format, &roles()).unwrap();
        assert_eq!(read.value, clean, "{text}");
        assert_says(&said(&read), &[note]);
    }
    let text = rows("x,t", 12, |row| format!("{row},{}", ["wave", "tap"][row % 2])) + "12,wa";
    assert_eq!(read(&text).value.target.labels().unwrap(), ["tap", "wave"]);
}

#[test]
fn every_damaged_line_is_named_with_the_flag_that_skips_them() {
    let text = format!("x,y,t\n{ROWS}0.31-0.52,a\n{ROWS}1,2,b-1,3,a\n0.2.5,1,a\n{ROWS}");
    assert_says(&refusal(&text), &["line 6", "lines 6, 11 and 12", "--skip-bad-lines"]);
    let skipped = attempt(&text, &skipping(Format::default()), &roles()).unwrap();
    assert_eq!(skipped.value, read(&format!("x,y,t\n{}", ROWS.repeat(3))).value);
    assert_says(&said(&skipped), &["lines 6, 11 and 12"]);

    let x = try_recordings(&text, &skipping(Format::default()), &Sampling::default())
        .unwrap()
        .numbers("x")
        .unwrap();
    assert_eq!((0..x.len()).filter(|&row| x[row].is_nan()).collect::<Vec<_>>(), [4, 9, 10, 11]);
    assert_says(
        &refusal(&format!("x,y,t\n{ROWS}1-2,1,a\n{ROWS}3..1,1,a\n")),
        &["line 6", "line 11", "--skip-bad-lines"],
    );
}

#[test]
fn breaks_between_rows_end_takes_of_about_one_length() {
    let takes = |lengths: &[usize], separator: &str, takes| {
        let pieces: Vec<_> = lengths.iter().map(|&length| "1,2\n".repeat(length) + separator).collect();
        let table =
            recordings_by(&format!("x,y\n{}", pieces.concat()), Sampling { takes, ..Sampling::default() });
        (breaks(&table), table.rows())
    };
    for separator in ["\n", ",\n", "\n\n,\n", "x,y\n", "# next\n", "done\n"] {
        assert_eq!(takes(&[32, 36, 32], separator, None), (vec![32, 68], 100), "{separator:?}");
        assert_eq!(takes(&[8, 9, 8], separator, Some(true)), (vec![8, 17], 25), "{separator:?}");
    }
    assert_eq!(takes(&[16, 18, 16], "\n", None), (vec![16, 34], 50));
    assert_eq!(takes(&[16, 18, 16], "# alive\n", None), (vec![], 50));
    assert_eq!(takes(&[16, 18, 16], ",\n", Some(false)), (vec![], 52));
    assert_eq!(takes(&[15, 15, 15], ",\n", None), (vec![], 47));
    assert_eq!(takes(&[16, 60, 18], "\n", None), (vec![], 94));
    assert_eq!(takes(&[16, 60, 18], "\n", Some(true)), (vec![16, 76], 94));
    assert_eq!(takes(&[20, 20, 20, 6], "\n", None), (vec![20, 40, 60], 66));
}

#[test]
fn a_file_that_is_read_in_pieces_keeps_its_rows_and_line_numbers() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
    for end in ["\n", "\r\n", "\r\r\n"] {
        let text = rows("x,t", 30_000, |row| format!("{row},{}", row % 2));
        let x = pool.install(|| table(&text.replace('\n', end))).numbers("x").unwrap();
        assert!(x.into_iter().eq((0..30_000).map(f64::from)));
        let damaged = text.replace("\n29000,0", "\n29000").replace('\n', end);
        let line = if end.len() == 3 { "line 58003:" } else { "line 29002:" };
        assert_says(&pool.install(|| refusal(&damaged)), &[line]);
    }
}

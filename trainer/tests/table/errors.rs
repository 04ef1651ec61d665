//! Each refusal names its cause and its place.

use spinney_trainer::data::table::{MAX_CELL_BYTES, MAX_COLUMNS, MAX_ROWS, Task};

use super::*;

#[test]
fn a_row_of_the_wrong_length() {
    assert_says(&refusal("x,y,t\n1,2,a\n3,4\n5,6,b\n"), &["in.csv, line 3", "2 cells", "has 3", "`t`"]);
    assert_says(&refusal("x,y,t\n1,2,a\n3,4,b,9\n5,6,b\n"), &["line 3", "4 cells"]);
    assert_says(&refusal("x,y,t\n1,2\n3,4,a\n5,6,b\n"), &["line 2", "2 cells"]);
    assert_says(&refusal("x,y,t\n1,a\n3,b\n"), &["line 2", "2 cells"]);
    assert_says(&refusal("x,t\n1,2,a\n3,4,b\n"), &["line 2", "3 cells"]);
}

#[test]
fn lines_are_counted_as_an_editor_counts_them() {
    for end in ["\n", "\r\n", "\r"] {
        let text = "# log\n\nx,t\n1,\"a\nb\"\n\n2,c\noops,c\n3,c\n".replace('\n', end);
        assert_says(&refusal(&text), &["line 8"]);
    }
}

#[test]
fn a_missing_column_gets_a_suggestion() {
    let wanted = Roles { target: "tempreature".into(), ..roles() };
    let message = attempt("x,Temperature\n1,2\n", &Format::default(), &wanted).unwrap_err();
    assert_says(&message, &["in.csv", "no column `tempreature`", "did you mean `Temperature`?"]);
}

#[test]
fn a_title_that_passes_for_the_header_gets_the_flag_that_settles_it() {
    assert_says(&refusal("Run 4, bench B, Tuesday\nx,y,t\n1,2,a\n2,3,b\n"), &["`Run 4`", "--header-line"]);
    assert_says(&refusal("Device,X1\nRate,100\nx,t\n1,a\n2,b\n"), &["`Device`", "--header-line"]);
}

#[test]
fn a_stray_word_never_turns_numbers_into_categories() {
    assert_says(&refusal("x,t\n1,a\noops,b\n"), &["in.csv, line 3, column `x`", "`oops`"]);
    assert_says(&refusal("x,t\noops,a\n1,b\n"), &["line 2, column `x`"]);
    assert_says(&refusal("x,y,t\n1,oops,a\n1,2,b\n0,2,b\n"), &["line 2, column `y`"]);
    assert_says(&refusal("x,t\n1.5,a\nERR,b\nERR,a\nERR,b\n2.5,a\n"), &["line 3", "`ERR`"]);
    assert_says(&refusal("x,t\n7,a\nyes,b\n9,a\n"), &["line 3", "`yes`"]);
    assert_says(&refusal("x,t\n1,1.5\n2,#DIV/0!\n3,2.5\n"), &["line 3, column `t`", "--task classification"]);
    assert_says(&refusal("x,t\n1.5 mm,a\n2 mm,b\n3 cm,a\n"), &["line 2", "not the same in every cell"]);
    let signs = rows("x,t", 99, |row| format!("{row}.5{},{}", ["", "-", "-"][row % 3], row % 2));
    assert_says(&refusal(&signs), &["line 3", "`1.5-` is not a number"]);
}

#[test]
fn a_number_too_large_for_a_float() {
    assert_says(&refusal("x,t\n1,a\n3.5e38,b\n"), &["line 3", "too large"]);
    assert_says(&refusal("x,t\n1,0.5\n2,-1e300\n"), &["line 3", "too large"]);
    assert_says(&refusal("x,t\n1,0.5\n2,inf\n"), &["line 3", "finite"]);
}

#[test]
fn nothing_to_learn() {
    assert_says(&refusal("x,t\n1,a\n2,a\n"), &["in.csv, column `t`", "one class", "`a`"]);
    assert_says(&refusal("x,t\n1,\n2,NA\n"), &["`t`", "missing in every row"]);
    assert_says(&refusal("t\na\nb\n"), &["no column to learn from"]);
    assert_says(&refusal("x,t\n"), &["in.csv", "no rows"]);
    for text in ["", "\u{feff}", "\n \n", "# nothing\n"] {
        assert_says(&refusal(text), &["in.csv is empty"]);
    }
}

#[test]
fn an_open_quote_does_not_swallow_rows() {
    assert_says(&refusal("x,t\n1,a\n2,\"b\n3,a\n4,b\n"), &["line 3, column 2", "not closed"]);
    assert_says(&refusal("x,t\n1,a\n2,\"b\n3,\"a\"\n4,b\n"), &["line 3, column 2", "not closed"]);
}

#[test]
fn two_columns_of_one_name() {
    assert_says(&refusal("x,x,t\n1,2,a\n3,4,b\n"), &["columns 1 and 2", "`x`"]);
}

#[test]
fn the_target_is_no_feature() {
    let roles = Roles { features: Some(strings(&["x", "T"])), ..roles() };
    assert_says(&attempt("x,t\n1,0\n2,1\n", &Format::default(), &roles).unwrap_err(), &["`t`", "target"]);
}

#[test]
fn a_workbook_is_not_text() {
    assert_says(&refusal("PK\x03\x04\x14\0\x06\0\x08\0\0\0!\0"), &["not a text file", "CSV"]);
}

#[test]
fn a_message_cannot_drive_the_terminal() {
    assert_says(&refusal("x,t\n1,a\n\x1b[2J,b\n"), &["`\\u{1b}[2J`"]);
}

#[test]
fn each_limit_is_named() {
    let cell = |bytes| format!("x,t\n1,a\n2,{}\n", "b".repeat(bytes));
    assert_eq!(read(&cell(MAX_CELL_BYTES)).value.rows(), 2);
    assert_says(&refusal(&cell(MAX_CELL_BYTES + 1)), &["line 3, column 2", "131072"]);
    assert_says(&refusal(&"x;".repeat(MAX_COLUMNS + 1)), &["line 1", "16384 columns"]);
    assert_says(&refusal(&"1\n".repeat(MAX_ROWS + 2)), &["10000000 rows"]);

    let rows: String = (0..257).map(|row| format!("1,{row}\n")).collect();
    let classes = Roles { task: Some(Task::Classification), ..roles() };
    assert_says(&attempt(format!("x,t\n{rows}"), &Format::default(), &classes).unwrap_err(), &["257", "256"]);

    let names: String = (0..4097).map(|column| format!("x{column},")).collect();
    let ones = "1,".repeat(4097);
    assert_says(&refusal(&format!("{names}t\n{ones}a\n{ones}b\n")), &["4097 features", "4096"]);
}

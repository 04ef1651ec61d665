//! Reading a file for a model that is already trained.

use spinney_trainer::cli::wording::sentence;
use spinney_trainer::data::Target;
use spinney_trainer::model::Feature;

use super::*;

fn numeric<const N: usize>(names: [&str; N]) -> [Feature; N] {
    names.map(Feature::numeric)
}

#[test]
fn columns_are_matched_by_name_and_others_may_hold_anything() {
    let table = table("junk,FLOW RATE ,junk,X,x\n1,1,,2,3\noops,4,,5,6\n");
    let columns = table.columns_for(&numeric(["x", "X", "flow_rate"])).unwrap().value;
    assert_eq!(columns, [[3.0, 6.0], [2.0, 5.0], [1.0, 4.0]]);
}

#[test]
fn letter_case_is_ignored_beyond_ascii() {
    assert_eq!(table("GRÖSSE,y\n1,2\n").columns_for(&numeric(["Größe"])).unwrap().value, [[1.0]]);
}

#[test]
fn one_column_does_not_serve_two_features() {
    let error = table("x,y\n1,2\n").columns_for(&numeric(["x", "X"])).unwrap_err();
    assert_says(&error.to_string(), &["no column `X`"]);
}

#[test]
fn a_word_where_the_model_takes_a_number_is_an_error() {
    let error = table("x,y\nred,1\n").columns_for(&numeric(["x"])).unwrap_err();
    assert_says(&error.to_string(), &["line 2, column `x`", "`red`"]);
}

#[test]
fn an_unseen_category_is_missing_and_reported() {
    let colour = Feature { name: "c".into(), categories: strings(&["NA", "blue", "red"]) };
    let read = table("c,x\nred,1\nmauve,1\nBLUE,1\n?,1\nNA,1\n").columns_for(&[colour]).unwrap();
    assert_eq!(known(&read.value[0]), [Some(2.0), None, Some(1.0), None, Some(0.0)]);
    assert_says(&sentence(&read.notes[0]), &["`c`", "`mauve`", "1 row"]);
}

#[test]
fn labels_are_matched_by_value_and_unseen_ones_come_last() {
    let indices = |text, labels: &[&str]| {
        let roles = Roles { target: "t".into(), ..Roles::default() };
        let read = table(text).dataset_for(&numeric(["x"]), &roles, Some(&strings(labels))).unwrap();
        let Target::Classes { labels, indices } = read.value.0.target else { panic!("not classes") };
        (labels.join(" "), indices, read.notes.len())
    };
    assert_eq!(indices("x,t\n0,2.0\n0,0\n0,1.0\n", &["1", "2"]), ("1 2 0".into(), vec![1, 2, 0], 1));
    assert_eq!(indices("x,t\n0,1\n", &["00", "01"]), ("00 01".into(), vec![1], 0));
    assert_eq!(indices("x,t\n0,TRUE\n0,0\n", &["False", "True"]), ("False True".into(), vec![1, 0], 0));
    assert_eq!(indices("x,t\n0,None\n0,1\n", &["1", "None", "x"]), ("1 None x".into(), vec![1, 0], 0));
}

#[test]
fn a_bare_log_is_read_in_the_model_s_order_only_if_it_has_just_its_columns() {
    let bare = |text: &str| {
        let table =
            Table::from_bytes("in.csv", text.as_bytes(), &Format { no_header: true, ..Format::default() });
        table.unwrap().columns_for(&numeric(["y", "x"]))
    };
    assert_eq!(bare("1,2\n3,4\n").unwrap().value, [[1.0, 3.0], [2.0, 4.0]]);
    assert_says(&sentence(&bare("1,2,3\n").unwrap_err().note), &["3 columns", "--columns"]);
}

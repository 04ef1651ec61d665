//! The target: its task, its labels, and the rows that have none.

use spinney_trainer::cli::wording::sentence;
use spinney_trainer::data::Target;
use spinney_trainer::data::table::Task;

use super::*;

fn file(cells: &[&str]) -> String {
    cells.iter().fold("x,t\n".to_owned(), |text, cell| format!("{text}0,{cell}\n"))
}

fn classes(labels: &[&str], indices: &[u16]) -> Target {
    Target::Classes { labels: strings(labels), indices: indices.to_vec() }
}

#[test]
fn labels_come_back_as_written_with_numbers_in_order_of_value() {
    for (cells, labels, indices) in [
        (&["7", "3"][..], &["3", "7"][..], &[1, 0][..]),
        (&["1", "-1"], &["-1", "1"], &[1, 0]),
        (&["1a", "01"], &["01", "1a"], &[1, 0]),
        (&["10", "2", "9"], &["2", "9", "10"], &[2, 0, 1]),
        (&["b", "a", "B"], &["B", "a", "b"], &[2, 1, 0]),
        (&["01", "1", "001"], &["001", "01", "1"], &[1, 2, 0]),
        (&["True", "False"], &["False", "True"], &[1, 0]),
        (&["None", "-", "Na"], &["-", "Na", "None"], &[2, 0, 1]),
        (&["9007199254740993", "9007199254740992"], &["9007199254740992", "9007199254740993"], &[1, 0]),
    ] {
        assert_eq!(read(&file(cells)).value.target, classes(labels, indices));
    }
}

#[test]
fn spellings_of_one_value_are_one_class() {
    let numbers = read(&file(&["1", "1.0", "2", "1"]));
    assert_eq!(numbers.value.target, classes(&["1", "2"], &[0, 0, 1, 0]));
    assert_says(&sentence(&numbers.notes[0]), &["`1.0` is read as `1`"]);
    let text = read(&file(&[" a", "a", "é", "e\u{301}", "é"]));
    assert_eq!(text.value.target, classes(&["a", "é"], &[0, 0, 1, 1, 1]));
}

#[test]
fn labels_that_only_look_alike_stay_apart_with_a_note() {
    let read = read(&file(&["walk", "Walk", "run"]));
    assert_eq!(read.value.target, classes(&["Walk", "run", "walk"], &[2, 0, 1]));
    assert_says(&sentence(&read.notes[0]), &["`Walk`, `walk` look alike"]);
}

#[test]
fn up_to_32_whole_numbers_that_repeat_are_classes_unless_the_task_is_given() {
    let is_classes = |count: usize, step: usize, repeats: usize, task| {
        let text = rows("x,t", count * repeats, |row| format!("0,{}", row % count * step));
        attempt(text, &Format::default(), &Roles { task, ..roles() }).unwrap().value.target.labels().is_some()
    };
    assert!(is_classes(32, 1, 2, None) && !is_classes(33, 1, 9, None));
    assert!(is_classes(33, 1, 1, Some(Task::Classification)) && !is_classes(2, 1, 9, Some(Task::Regression)));
    // Speeds from a short sweep, and codes that are far apart.
    assert!(!is_classes(30, 111, 1, None) && !is_classes(6, 111, 1, None) && !is_classes(20, 111, 3, None));
    assert!(is_classes(20, 100, 10, None) && is_classes(10, 1, 1, None));
}

#[test]
fn a_common_word_for_missing_may_be_a_class_and_is_asked_about() {
    for (word, others) in [("N/A", ["belt", "gear"]), ("null", ["belt", "gear"]), ("None", ["1", "2"])] {
        let text = rows("x,t", 30, |row| format!("0,{}", [word, others[0], others[1]][row % 3]));
        assert_says(&refusal(&text), &["`t`", word, "10 rows", "--missing ''", &format!("--missing {word}")]);
        let with = |missing| {
            attempt(&text, &Format { missing: Some(strings(&[missing])), ..Format::default() }, &roles())
        };
        assert_eq!((with("").unwrap().value.rows(), with(word).unwrap().value.rows()), (30, 20));
    }
    assert_eq!(read(&rows("x,t", 30, |row| format!("0,{}", ["NaN", "1", "2"][row % 3]))).value.rows(), 20);
}

#[test]
fn a_target_keeps_all_its_digits() {
    assert_eq!(read(&file(&["16777217", "0.1"])).value.target, Target::Values(vec![16_777_217.0, 0.1]));
}

#[test]
fn rows_with_no_target_are_skipped_and_counted() {
    let text = "x,t\n1,a\n2,\n3,NA\n4,b\n";
    let read = read(text);
    assert_eq!(
        (read.value.columns, read.value.target),
        (vec![vec![1.0, 4.0]], classes(&["a", "b"], &[0, 1]))
    );
    assert_says(&sentence(&read.notes[0]), &["2 rows with no target", "`NA`", "--missing"]);

    let samples = table(text).samples(&roles()).unwrap().value;
    assert_eq!(samples.labelled, [true, false, false, true]);
    assert_eq!(samples.data.columns, [[1.0, 2.0, 3.0, 4.0]]);
    assert_eq!(samples.data.target, classes(&["a", "b"], &[0, 0, 0, 1]));
}

#[test]
fn the_spellings_of_missing_can_be_replaced() {
    let format = Format { missing: Some(strings(&["-999"])), ..Format::default() };
    let data = attempt("x,t\n-999,NA\n1,EU\n", &format, &roles()).unwrap().value;
    assert_eq!(
        (known(&data.columns[0]), data.target),
        (vec![None, Some(1.0)], classes(&["EU", "NA"], &[1, 0]))
    );
}

#[test]
fn weights_and_groups_are_no_features_and_weight_zero_skips_a_row() {
    let roles = Roles { weight: Some("w".into()), group: Some("g".into()), ..roles() };
    let with = |text| attempt(text, &Format::default(), &roles);
    let read = with("x,w,g,t\n1,2,q,a\n2,0,r,c\n3,0.5,p,b\n4,,,\n5,1,q,b\n").unwrap();
    assert_eq!(read.value.columns, [[1.0, 3.0, 5.0]]);
    assert_eq!((read.value.weights, read.value.groups), (Some(vec![2.0, 0.5, 1.0]), Some(vec![1, 0, 1])));
    assert_eq!(read.value.target, classes(&["a", "b"], &[0, 1, 1]));
    assert_eq!(
        read.notes.iter().map(sentence).collect::<Vec<_>>(),
        ["Skipped 1 row with no target.", "Skipped 1 row of weight 0."]
    );

    assert_says(&with("x,w,g,t\n1,1,p,a\n2,-1,q,b\n").unwrap_err(), &["line 3, column `w`", "`-1`"]);
    assert_says(&with("x,w,g,t\n1,1,p,a\n2,1,,b\n").unwrap_err(), &["line 3, column `g`"]);
}

//! Numbers that stand for a missing value, and rows of nothing.

use super::command::run;
use super::*;

fn naming(missing: &[&str]) -> Format {
    Format { missing: Some(strings(missing)), ..Format::default() }
}

#[test]
fn a_sentinel_is_matched_by_its_value_and_nan_is_missing_too() {
    for text in [
        "x;t\n-999,0;a\n-999;b\n-9,99e2;a\nNaN;b\nNA;a\n1,5;b\n",
        "x,t\n-999.0,a\n-999,b\n-999.00001,a\nnan,b\n,a\n1.5,b\n",
    ] {
        let data = attempt(text, &naming(&["-999"]), &roles()).unwrap().value;
        assert_eq!(known(&data.columns[0]), [None, None, None, None, None, Some(1.5)]);
    }
    let data = attempt(
        "x,c,t\n65535,red,1\n2,65535.0,2\n3,blue,0xFFFF\n",
        &naming(&["0xFFFF"]),
        &Roles { categories: strings(&["c"]), ..roles() },
    );
    let data = data.unwrap().value;
    assert_eq!(
        (known(&data.columns[0]), known(&data.columns[1])),
        (vec![None, Some(2.0)], vec![Some(0.0), None])
    );
    assert_eq!(data.missing, Some(strings(&["65535"])));
}

#[test]
fn a_model_remembers_what_is_missing_and_takes_more() {
    let folder = tempfile::tempdir().unwrap();
    let train = "train - --target t --missing -999,ERR --model tree --prune 0 --no-score";
    run(folder.path(), train, "x,t\n1,low\n2,low\n8,high\n9,high\n-999.0,lost\nERR,lost\n");
    let answers =
        |flags: &str| run(folder.path(), &format!("predict model.json -{flags}"), "x\n-999\nERR\n-5\n9\n");
    assert_eq!(answers(""), "prediction\nlost\nlost\nlow\nhigh\n");
    assert_eq!(answers(" --missing -5"), "prediction\nlost\nlost\nlost\nhigh\n");
}

#[test]
fn predict_answers_every_row() {
    let folder = tempfile::tempdir().unwrap();
    let train = "train - --target t --model tree --prune 0 --no-score";
    run(folder.path(), train, "x,t\n1,low\n2,low\n8,high\n9,high\n,lost\n,lost\n");
    let answers = |flags: &str, text| {
        run(folder.path(), &format!("predict model.json -{flags}"), text).replace('\n', " ")
    };
    assert_eq!(answers("", "x,y\n,\n1,1\n\n,\n9,1\n,\n\n"), "prediction lost low lost high lost ");
    assert_eq!(answers("", "x\n\n1\n\n9\n1\n\n"), "prediction lost low lost high low ");
    assert_eq!(answers("", "x\r\r\n1\r\r\n9\r\r\n"), "prediction low high ");
    assert_eq!(answers(" --skip-bad-lines", "x,y\n1,1\n9,19,1\n9,1\n"), "prediction low lost high ");
}

#[test]
fn a_shrunk_model_remembers_what_is_missing() {
    let folder = tempfile::tempdir().unwrap();
    let text =
        rows("x,t", 200, |row| if row % 4 == 0 { "-999,900".into() } else { format!("{row},{row}.5") });
    // Far too large to be merely packed.
    run(folder.path(), "train - --target t --missing -999 --model forest -o large.json", &text);
    run(folder.path(), "shrink large.json - --blob 400", &text);
    let answers = run(folder.path(), "predict model.json -", "x\n-999.0\n-5\n");
    let are_high: Vec<_> =
        answers.lines().skip(1).map(|value| value.parse::<f32>().unwrap() > 500.0).collect();
    assert_eq!(are_high, [true, false]);
}

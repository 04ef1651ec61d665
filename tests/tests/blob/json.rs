//! `model.json` holds a model exactly, and one that was edited into nonsense is refused by name.

use proptest::prelude::*;
use spinney_tests::generated::{any_model, stump, vote};
use spinney_tests::seeded;
use spinney_trainer::Model;

fn text(model: &Model) -> String {
    let mut text = Vec::new();
    model.write_json(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_model_comes_back_unchanged(seed: u64) {
        let model = any_model(seed);
        prop_assert_eq!(Model::from_json(text(&model).as_bytes()).unwrap(), model);
    }
}

#[test]
fn a_threshold_that_f64_would_round_twice_comes_back() {
    let model = vote(1, 2, vec![stump(0, 7.038_531e-26)]);
    assert_eq!(Model::from_json(text(&model).as_bytes()).unwrap(), model);
}

#[test]
fn faults_are_named() {
    let good = text(&vote(2, 2, vec![stump(1, 2.5)]));
    let deep = format!("\"facts\": {{\"a\": {}{}}}", "[".repeat(100_000), "]".repeat(100_000));
    for (from, to, cause) in [
        ("\"spinney\": 2", "\"spinney\": 4", "version 4"),
        ("\"spinney\": 2,", "", "not a Spinney model"),
        ("\"right\":2", "\"right\":0", "not one tree"),
        ("\"feature\":1", "\"feature\":2", "reads feature 2"),
        ("\"threshold\":2.5", "\"threshold\":\"NaN\"", "not a number"),
        ("\"threshold\":2.5,", "", "a node needs"),
        ("{\"leaf\":1}", "{\"leaf\":2}", "leaf 2"),
        ("\"exponent\": 0", "\"exponent\": 120", "exponent 120"),
        ("\"bias\": [\n\t\t\t\t0", "\"bias\": [2147483647", "a score can reach"),
        ("\"c1\"", "\"c0\"", "occurs twice"),
        ("\"facts\": {}", &deep, "recursion limit"),
        ("\n}\n", "", "not a whole model.json"),
    ] {
        assert!(good.contains(from), "{from}");
        let message = Model::from_json(good.replace(from, to).as_bytes()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

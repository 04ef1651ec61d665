//! What cannot be reproduced is refused by name, and a damaged file never panics or hangs.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use spinney_trainer::cli::wording::sentence;

use super::*;

#[track_caller]
fn assert_refused(bytes: &[u8], cause: &str) {
    let message = sentence(&import(bytes).map(drop).expect_err(cause).note);
    assert!(message.contains(cause), "`{message}` lacks `{cause}`");
}

#[test]
fn each_unsupported_model_is_refused_by_name() {
    for (name, cause) in [
        ("lightgbm_ambiguous.txt", "--categories"),
        ("lightgbm_dump.json", "LightGBM's JSON, from `dump_model`"),
        ("lightgbm_linear.txt", "linear leaves"),
        ("lightgbm_sqrt.txt", "objective `regression sqrt`"),
        ("onnx_cycle.onnx", "cycle"),
        ("onnx_equality.onnx", "categorical splits"),
        ("onnx_probit.onnx", "PROBIT"),
        ("sklearn_adaboost_values.onnx", "spinney.convert"),
        ("sklearn_isolation.onnx", "--anomaly"),
        ("sklearn_many_targets.onnx", "several targets (257)"),
        ("sklearn_pickle.pkl", "spinney.convert"),
        ("sklearn_svm.onnx", "SVMRegressor"),
        ("sklearn_two_targets.onnx", "several targets (2)"),
        ("xgboost_dump.json", "XGBoost's `dump_model`"),
        ("xgboost_dump.txt", "XGBoost's `dump_model`"),
        ("xgboost_garbled.json", "outside ASCII"),
        ("xgboost_linear.json", "`gblinear`"),
        ("xgboost_old_binary.model", "old binary format"),
        ("xgboost_poisson.json", "`count:poisson`; its value is an exponential"),
        ("xgboost_vectors.json", "vector leaves"),
    ] {
        assert_refused(&fs::read(fixture("refused").join(name)).unwrap(), cause);
    }
    assert_refused(b"", "not an ONNX model");
    assert_refused(b"a,b\n1,2\n", "not an ONNX model");
    assert_refused(br#"{"name": "tree", "tree_info": []}"#, "dump_model");
}

#[test]
fn whatever_is_new_in_a_place_that_matters_is_refused_by_name() {
    for object in [
        "learner",
        "gradient_booster",
        "model",
        "cats",
        "gbtree_model_param",
        "tree_param",
        "learner_model_param",
        "objective",
        "reg_loss_param",
    ] {
        let start = format!("\"{object}\":{{");
        assert_refused(
            &edited("xgboost_values.json", &start, &format!("{start}\"gain\":2,")),
            "field `gain`",
        );
    }
    for start in ["{", "\"trees\":[{"] {
        assert_refused(&edited("xgboost_values.json", start, &format!("{start}\"gain\":2,")), "field `gain`");
    }
    assert_refused(
        &edited("xgboost_values.json", "\"split_type\":[0", "\"split_type\":[2"),
        "`split_type` 2",
    );
    let remark = edited("xgboost_values.json", "\"attributes\":{", "\"attributes\":{\"owner\":\"NaN\",");
    assert_eq!(import(&remark).unwrap(), model("xgboost_values.json"));

    for (old, new, cause) in [
        ("label_index=", "gain=2\nlabel_index=", "field `gain`"),
        ("shrinkage=", "leaf_gain=2\nshrinkage=", "field `leaf_gain`"),
        ("shrinkage=", "leaf_value=2\nshrinkage=", "twice"),
        ("version=v4", "version=v5", "version `v5`"),
        ("objective=regression", "objective=regression log", "`regression log`"),
        ("end of parameters", "end of parameters\nparser:\n{}\nend of parser", "section `parser:`"),
        ("pandas_categorical:", "gain=2\npandas_categorical:", "section `gain=2`"),
    ] {
        assert_refused(&edited("lightgbm_values.txt", old, new), cause);
    }
    assert_refused(&with_list("decision_type", "2 2 2 18"), "`decision_type` 18");

    let mut onnx = fs::read(fixture("sklearn_tree.onnx")).unwrap();
    let place = onnx.windows(14).position(|bytes| bytes == b"nodes_hitrates").unwrap();
    onnx[place..][..14].copy_from_slice(b"nodes_newfield");
    assert_refused(&onnx, "attribute `nodes_newfield`");
}

/// A LightGBM model with other values for a key of its first tree.
fn with_list(key: &str, values: &str) -> Vec<u8> {
    let text = fs::read_to_string(fixture("lightgbm_values.txt")).unwrap();
    let line = text.lines().find(|line| line.starts_with(&format!("{key}="))).unwrap();
    edited("lightgbm_values.txt", line, &format!("{key}={values}"))
}

#[test]
fn cycles_stray_indices_and_huge_counts_are_refused() {
    for (old, new, cause) in [
        ("\"left_children\":[1,", "\"left_children\":[0,", "cycle"),
        ("\"left_children\":[1,", "\"left_children\":[2,", "twice"),
        ("\"left_children\":[1,", "\"left_children\":[99,", "node 99"),
        ("\"left_children\":[1,", "\"left_children\":[", "entries"),
        ("\"split_indices\":[0,", "\"split_indices\":[4,", "feature 4 of 4"),
        ("\"feature_names\":[", &format!("\"feature_names\":[{}", "\"\",".repeat(9996)), "10000 features"),
        ("\"tree_info\":[0,", "\"tree_info\":[1,", "class 1 of 1"),
        ("\"num_class\":\"0\"", "\"num_class\":\"99999999999\"", "99999999999 classes"),
    ] {
        assert_refused(&edited("xgboost_values.json", old, new), cause);
    }
    for (key, values, cause) in [
        ("left_child", "0 0 0 0", "cycle"),
        ("left_child", "-9 -9 -9 -9", "node 8"),
        ("threshold", "nan 1 1 1", "NaN"),
        ("leaf_value", "1e300 1 1 1 1", "finite"),
        ("num_leaves", "99999999999", "limit"),
        ("max_feature_idx", "99999999999", "features"),
    ] {
        assert_refused(&with_list(key, values), cause);
    }
}

#[test]
fn deep_nesting_and_a_flood_of_empty_messages_are_refused() {
    assert_refused("{\"a\":".repeat(1_000_000).as_bytes(), "damaged");
    assert_refused(&[b"{i\x01a".to_vec(), vec![b'['; 1_000_000]].concat(), "deeper");
    assert_refused(&[vec![0x08, 1], vec![0x7B; 1_000_000]].concat(), "damaged");
    // A graph of 2 MiB that is nothing but empty nodes.
    assert_refused(&[vec![0x08, 1, 0x3A, 0x80, 0x80, 0x80, 1], [0x0A, 0].repeat(1 << 20)].concat(), "limit");
}

#[test]
fn a_tree_a_hundred_thousand_deep_is_read() {
    let splits = 100_000;
    let list =
        |count: i32, entry: fn(i32) -> i32| (0..count).map(|i| format!("{} ", entry(i))).collect::<String>();
    let text = format!(
        "tree\nmax_feature_idx=0\nnum_tree_per_iteration=1\nobjective=regression\nfeature_names=x\n\
         Tree=0\nnum_leaves={}\nleaf_value={}\nthreshold={}\nsplit_feature={zeros}\ndecision_type={zeros}\n\
         left_child={}\nright_child={}{}\nend of trees\nparameters:\nend of parameters\n",
        splits + 1,
        list(splits + 1, |i| i),
        list(splits, |i| i),
        list(splits, |i| !i),
        list(splits - 1, |i| i + 1),
        !splits,
        zeros = list(splits, |_| 0),
    );
    assert_eq!(answer(&import(text.as_bytes()).unwrap(), &[99_998.5]), Answer::Value(99_999.0));
}

#[test]
fn a_file_that_is_cut_short_is_refused_unless_the_whole_model_is_left() {
    for name in ["sklearn_forest.onnx", "xgboost_values.json", "xgboost_ubjson.ubj", "lightgbm_values.txt"] {
        let (bytes, whole) = (fs::read(fixture(name)).unwrap(), model(name));
        for length in 0..bytes.len() {
            if let Ok(model) = import(&bytes[..length]) {
                assert!(model.body == whole.body && length > bytes.len() * 9 / 10, "{name} cut at {length}");
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(0), cases: 5000, failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_is_refused_or_predicts(
        path in select(models()),
        damage in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), b'0'..=b'9', 0..4_u8]), 1..4),
    ) {
        let mut bytes = fs::read(path).unwrap();
        for (place, byte) in damage {
            *place.get_mut(&mut bytes) = byte;
        }
        if let Ok(model) = import(&bytes) {
            prop_assert!(Predictor::new(&model)?.answers(&[vec![1.0_f32; model.features.len()]]).is_ok());
        }
    }
}

//! What cannot be reproduced is refused by name, and a damaged file never panics or hangs.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;

#[track_caller]
fn assert_refused(bytes: &[u8], cause: &str) {
    let message = import(bytes).map(drop).expect_err(cause).to_string();
    assert!(message.contains(cause), "`{message}` lacks `{cause}`");
}

#[test]
fn each_unsupported_model_is_refused_by_name() {
    for (name, cause) in [
        ("lightgbm_categorical.txt", "categorical splits"),
        ("lightgbm_linear.txt", "linear leaves"),
        ("lightgbm_sqrt.txt", "objective `regression sqrt`"),
        ("lightgbm_zero_as_missing.txt", "zero_as_missing"),
        ("onnx_cycle.onnx", "cycle"),
        ("onnx_equality.onnx", "categorical splits"),
        ("onnx_probit.onnx", "PROBIT"),
        ("sklearn_pickle.pkl", "skl2onnx.to_onnx"),
        ("sklearn_scaled_tree.onnx", "scaler in front of trees"),
        ("sklearn_svm.onnx", "SVMRegressor"),
        ("sklearn_two_targets.onnx", "several targets"),
        ("xgboost_binary.ubj", "save_model(\"xgboost.json\")"),
        ("xgboost_categorical.json", "categorical splits"),
        ("xgboost_dart.json", "`dart`"),
        ("xgboost_linear.json", "`gblinear`"),
        ("xgboost_poisson.json", "`count:poisson`"),
        ("xgboost_vectors.json", "vector leaves"),
    ] {
        assert_refused(&fs::read(fixture("refused").join(name)).unwrap(), cause);
    }
    assert_refused(b"", "not an ONNX model");
    assert_refused(b"a,b\n1,2\n", "not an ONNX model");
    assert_refused(br#"{"name": "tree", "tree_info": []}"#, "dump_model");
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
        ("\"num_class\":\"0\"", "\"num_class\":\"99999999999\"", "99999999999 outputs"),
    ] {
        assert_refused(&edited("xgboost_values.json", old, new), cause);
    }
    for (old, new, cause) in [
        ("left_child=", "left_child=0 0 0 0\nold=", "cycle"),
        ("left_child=", "left_child=-9 -9 -9 -9\nold=", "node 8"),
        ("threshold=", "threshold=nan 1 1 1\nold=", "NaN"),
        ("leaf_value=", "leaf_value=1e300 1 1 1 1\nold=", "finite"),
        ("num_leaves=5", "num_leaves=99999999999", "limit"),
        ("max_feature_idx=3", "max_feature_idx=99999999999", "features"),
    ] {
        assert_refused(&edited("lightgbm_values.txt", old, new), cause);
    }
}

#[test]
fn deep_nesting_and_a_flood_of_empty_messages_are_refused() {
    assert_refused("{\"a\":".repeat(1_000_000).as_bytes(), "damaged");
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
         left_child={}\nright_child={}{}\nend of trees\nend of parameters\n",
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
    for name in ["sklearn_forest.onnx", "xgboost_values.json", "lightgbm_values.txt"] {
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

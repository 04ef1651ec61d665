//! The attributes that each operator is known to have. Any other could change an answer.

use super::proto::Node;
use crate::Result;
use crate::import::unknown;

/// Those of both of the older tree operators.
const NODES: &str = "nodes_treeids nodes_nodeids nodes_featureids nodes_modes nodes_values nodes_values_as_tensor \
    nodes_truenodeids nodes_falsenodeids nodes_missing_value_tracks_true nodes_hitrates nodes_hitrates_as_tensor \
    base_values base_values_as_tensor post_transform";

pub fn check(node: &Node) -> Result<()> {
    let known: &[&str] = match node.operator.as_str() {
        "TreeEnsembleClassifier" => &[
            NODES,
            "class_treeids class_nodeids class_ids class_weights class_weights_as_tensor",
            "classlabels_int64s classlabels_strings",
        ],
        "TreeEnsembleRegressor" => &[
            NODES,
            "target_treeids target_nodeids target_ids target_weights target_weights_as_tensor",
            "n_targets aggregate_function",
        ],
        "TreeEnsemble" => &[
            "tree_roots nodes_featureids nodes_modes nodes_splits nodes_missing_value_tracks_true nodes_hitrates",
            "nodes_truenodeids nodes_trueleafs nodes_falsenodeids nodes_falseleafs membership_values",
            "leaf_targetids leaf_weights n_targets aggregate_function post_transform",
        ],
        // onnxruntime ignores `multi_class`.
        "LinearClassifier" => {
            &["coefficients intercepts post_transform classlabels_ints classlabels_strings multi_class"]
        }
        "LinearRegressor" => &["coefficients intercepts post_transform targets"],
        "Scaler" => &["offset scale"],
        "Imputer" => &["imputed_value_floats replaced_value_float"],
        "Normalizer" => &["norm"],
        "ZipMap" => &["classlabels_int64s classlabels_strings"],
        "LabelEncoder" => {
            &["keys_int64s values_int64s values_strings default_int64 default_string default_float"]
        }
        // `saturate` and `round_mode` are for 8-bit floats.
        "Cast" => &["to saturate round_mode"],
        "ArgMax" => &["axis keepdims select_last_index"],
        "ConstantOfShape" => &["value"],
        "ReduceSum" | "ReduceMean" => &["axes keepdims noop_with_empty_axes"],
        "Reshape" => &["allowzero"],
        "Concat" | "Gather" | "Softmax" => &["axis"],
        _ => &[],
    };
    let is_known = |name: &&str| known.iter().flat_map(|names| names.split(' ')).any(|known| known == *name);
    let stranger = node.attribute_names().find(|name| !is_known(name));
    stranger
        .map_or(Ok(()), |name| Err(unknown("attribute", name, &format!("the operator {}", node.operator))))
}

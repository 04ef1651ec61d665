import json
from pathlib import Path
from typing import Any

import numpy as np
import skl2onnx


def save_onnx(model: Any, path: str) -> None:
    """Writes a scikit-learn model, and puts back what skl2onnx leaves out."""
    onnx = skl2onnx.to_onnx(model, np.zeros((1, model.n_features_in_), np.float32))
    if hasattr(model, "feature_names_in_"):
        onnx.metadata_props.add(key="feature_names", value=json.dumps(list(model.feature_names_in_)))
    last = model[-1] if hasattr(model, "steps") else model
    if getattr(last, "loss", "") in ("poisson", "gamma"):
        raise ValueError("skl2onnx drops this loss's link function")
    if np.any(getattr(last, "is_categorical_", None)):
        raise ValueError("skl2onnx writes categorical splits as numeric ones")
    ensembles = [node for node in onnx.graph.node if node.op_type.startswith("TreeEnsemble")]
    if len(ensembles) == 1:
        field = {attribute.name: attribute for attribute in ensembles[0].attribute}
        ids = list(zip(field["nodes_treeids"].ints, field["nodes_nodeids"].ints, strict=True))
        if hasattr(last, "_predictors"):  # Histogram boosting: round each threshold down.
            trees = [tree.nodes for stage in last._predictors for tree in stage]
            exact = np.array([trees[t]["num_threshold"][n] for t, n in ids])
            near = exact.astype(np.float32)
            field["nodes_values"].floats[:] = np.where(near > exact, np.nextafter(near, -np.inf), near)
        else:  # Other trees: send missing values the way that they learned.
            trees = [tree.tree_ for tree in getattr(last, "estimators_", [last]) if hasattr(tree, "tree_")]
            if trees:
                left = [int(trees[t].missing_go_to_left[n]) for t, n in ids]
                field["nodes_missing_value_tracks_true"].ints[:] = left
    Path(path).write_bytes(onnx.SerializeToString())

"""Models from scikit-learn, XGBoost and LightGBM as files to import, with hard rows and their own answers."""

import json
import runpy
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import xgboost

from common import ROOT

# The very lines that the manual gives.
save_onnx = runpy.run_path(str(ROOT / "trainer" / "src" / "import" / "save_onnx.py"))["save_onnx"]


def save(model: Any, stem: Path) -> Path:
    """Writes the model as its library's users are told to, and gives the file."""
    if isinstance(model, xgboost.XGBModel):
        model.save_model(path := stem.with_suffix(".json"))
    elif isinstance(model, lightgbm.LGBMModel):
        model.booster_.save_model(path := stem.with_suffix(".txt"))
    else:
        save_onnx(model, str(path := stem.with_suffix(".onnx")))
    return path


def splits(model: Any) -> Iterator[tuple[int, float]]:
    """The feature and the threshold of every split, as the library holds them."""
    if isinstance(model, xgboost.XGBModel):
        for tree in json.loads(model.get_booster().save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]:
            nodes = zip(tree["left_children"], tree["split_indices"], tree["split_conditions"], strict=True)
            yield from ((feature, threshold) for left, feature, threshold in nodes if left >= 0)
    elif isinstance(model, lightgbm.LGBMModel):
        pending = [tree["tree_structure"] for tree in model.booster_.dump_model()["tree_info"]]
        while pending:
            if "threshold" in (node := pending.pop()):
                pending += node["left_child"], node["right_child"]
                yield node["split_feature"], node["threshold"]
    elif hasattr(model, "_predictors"):
        for nodes in (tree.nodes for stage in model._predictors for tree in stage):
            yield from nodes[nodes["is_leaf"] == 0][["feature_idx", "num_threshold"]].tolist()
    else:
        members = np.ravel(np.array(list(getattr(model, "estimators_", [model])), object))
        for tree in (member.tree_ for member in members if hasattr(member, "tree_")):
            yield from zip(tree.feature[tree.feature >= 0], tree.threshold[tree.feature >= 0], strict=True)


def on_thresholds(model: Any, rows: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The rows with each cell moved to a threshold, mostly the next one up, or to a float32 on either side of it."""
    rows, found = rows.copy(), np.array(list(splits(model))).reshape(-1, 2)
    found = found[np.abs(found[:, 1]) < 1e38]
    for feature in np.unique(found[:, 0]).astype(int):
        thresholds = np.unique(found[found[:, 0] == feature, 1]).astype(np.float32)
        above = np.searchsorted(thresholds, rows[:, feature]).clip(max=len(thresholds) - 1)
        on = thresholds[np.where(random.random(len(rows)) < 0.7, above, random.integers(0, len(thresholds), len(rows)))]
        rows[:, feature] = np.nextafter(on, on + random.choice(np.array([-np.inf, 0, np.inf], np.float32), len(rows)))
    return rows


def with_gaps(rows: np.ndarray, random: np.random.Generator, share: float = 0.1) -> np.ndarray:
    return np.where(random.random(rows.shape) < share, np.float32("nan"), rows)


def accepts_nan(model: Any) -> bool:
    return bool(model.__sklearn_tags__().input_tags.allow_nan)


def answers(model: Any, rows: pd.DataFrame | np.ndarray) -> pd.DataFrame:
    """The library's predictions, under the column names that `trainer import --check` reads."""
    table = pd.DataFrame({"prediction": model.predict(rows)})
    if hasattr(model, "predict_proba"):
        table[[f"p_{label}" for label in model.classes_]] = model.predict_proba(rows)
    return table

"""Models from scikit-learn, XGBoost and LightGBM: their files, hard rows for them, and their own answers."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import xgboost


def save(model: Any, stem: Path, ending: str = ".json") -> Path:
    """Writes a booster as its library's users do, and gives the file. `ending` is for XGBoost."""
    if isinstance(model, xgboost.XGBModel):
        model.save_model(path := stem.with_suffix(ending))
    else:
        model.booster_.save_model(path := stem.with_suffix(".txt"))
    return path


def splits(model: Any) -> Iterator[tuple[int, float]]:
    """The feature and the threshold of every numeric split, as the library holds them."""
    if hasattr(model, "steps"):
        # A threshold is taken back through the scalers. After any other step its feature is not known.
        if all(type(step).__name__.endswith(("Scaler", "Imputer")) for step in model[:-1]):
            found = np.array(list(splits(model[-1]))).reshape(-1, 2)
            features, thresholds = found[np.abs(found[:, 1]) < 1e38].T
            rows = thresholds[:, None].repeat(model.n_features_in_, axis=1)
            for step in reversed(model[:-1]):
                rows = step.inverse_transform(rows) if len(rows) and hasattr(step, "scale_") else rows
            yield from zip(features, rows[np.arange(len(rows)), features.astype(int)], strict=True)
    elif hasattr(model, "best_threshold_"):
        yield from splits(model.estimator_)
    elif isinstance(model, xgboost.XGBModel):
        booster = json.loads(model.get_booster().save_raw("json"))["learner"]["gradient_booster"]
        for tree in booster.get("gbtree", booster)["model"]["trees"]:
            lists = (tree[name] for name in ("left_children", "split_type", "split_indices", "split_conditions"))
            yield from (
                (index, bound) for left, kind, index, bound in zip(*lists, strict=True) if left >= 0 and not kind
            )
    elif isinstance(model, lightgbm.LGBMModel):
        pending = [tree["tree_structure"] for tree in model.booster_.dump_model()["tree_info"]]
        while pending:
            if "threshold" in (node := pending.pop()):
                pending += node["left_child"], node["right_child"]
                if node["decision_type"] == "<=":
                    yield node["split_feature"], node["threshold"]
    elif hasattr(model, "_predictors"):
        # With categories, those columns are moved to the front.
        order = np.argsort(~model.is_categorical_, kind="stable") if np.any(model.is_categorical_) else None
        for nodes in (tree.nodes for stage in model._predictors for tree in stage):
            numeric = nodes[(nodes["is_leaf"] == 0) & (nodes["is_categorical"] == 0)]
            features = numeric["feature_idx"] if order is None else order[numeric["feature_idx"]]
            yield from zip(features, numeric["num_threshold"], strict=True)
    else:
        members = np.ravel(np.array(list(getattr(model, "estimators_", [model])), object))
        for index, member in enumerate(members):
            if tree := getattr(member, "tree_", None):
                own = tree.feature[tree.feature >= 0]
                features = model.estimators_features_[index][own] if hasattr(model, "estimators_features_") else own
                yield from zip(features, tree.threshold[tree.feature >= 0], strict=True)


def on_thresholds(model: Any, rows: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """The rows with each number moved to a threshold, mostly the next one up, or to a float32 on either side of it."""
    rows, found = rows.copy(), np.array(list(splits(model))).reshape(-1, 2)
    found = found[np.abs(found[:, 1]) < 1e38]
    if getattr(model, "zero_as_missing", False):
        # Its thresholds at ±1e-35 lie among the values that it rounds to zero, and a device does not.
        found = found[np.abs(found[:, 1]) > 2e-35]
    for feature in np.unique(found[:, 0]).astype(int):
        if rows.dtypes.iloc[feature] != np.float32:
            continue
        thresholds = np.unique(found[found[:, 0] == feature, 1]).astype(np.float32)
        above = np.searchsorted(thresholds, rows.iloc[:, feature]).clip(max=len(thresholds) - 1)
        on = thresholds[np.where(random.random(len(rows)) < 0.7, above, random.integers(0, len(thresholds), len(rows)))]
        steps = random.choice(np.array([-np.inf, 0, np.inf], np.float32), len(rows))
        rows[rows.columns[feature]] = np.nextafter(on, on + steps)
    return rows


def with_gaps(rows: pd.DataFrame, random: np.random.Generator, share: float = 0.1) -> pd.DataFrame:
    # A copy is stored by column. scikit-learn's trees fail on NaN in a frame that is stored by row.
    return pd.DataFrame(dict(rows.mask(random.random(rows.shape) < share).items()))


def accepts_nan(model: Any, rows: pd.DataFrame) -> bool:
    try:
        model.predict(with_gaps(rows[:1], np.random.default_rng(0), share=1))
    except ValueError:
        return False
    return True


def answers(model: Any, rows: pd.DataFrame | np.ndarray) -> pd.DataFrame:
    """The library's predictions, under the column names that `trainer import --check` reads."""
    table = pd.DataFrame({"prediction": model.predict(rows)})
    # A tuned threshold moves the imported model's probabilities.
    if hasattr(model, "predict_proba") and not hasattr(model, "best_threshold_"):
        table[[f"p_{label}" for label in model.classes_]] = model.predict_proba(rows)
    return table

"""Writes down an estimator's fitted numbers, as trainer/src/import/gathered reads them. That decides what they mean."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from ._rows import dense, is_category, is_frame, spell
from ._steps import Stage, encoder, in_turn, is_a, selection, stages

Json = dict[str, Any]


def library(estimator: Any) -> str:
    """`xgboost` or `lightgbm` for a class of theirs or one that derives from it, and else `sklearn`."""
    packages = {kind.__module__.partition(".")[0] for kind in type(estimator).__mro__}
    return next(iter(packages & {"xgboost", "lightgbm"}), "sklearn")


def gather(estimator: Any, x: Any, missing: float) -> Json:
    """Looks inside pipelines, searches and thresholds. `x` is a few rows, and `missing` is for a bare booster."""
    steps: list[Stage] = []
    threshold = None
    while True:
        own: list[Stage] = []
        if is_a(estimator, "Pipeline"):
            own, x = in_turn([step for _, step in estimator.steps[:-1]], x)
            estimator = estimator.steps[-1][1]
        elif hasattr(estimator, "best_estimator_"):
            estimator = estimator.best_estimator_
        elif is_a(estimator, "FrozenEstimator"):
            estimator = estimator.estimator
        elif is_a(estimator, "RFE"):
            own, x, estimator = [selection(estimator)], stages(estimator, x)[1], estimator.estimator_
        elif is_a(estimator, "BaseThresholdClassifier"):
            threshold = threshold or _threshold(estimator)
            estimator = getattr(estimator, "estimator_", estimator.estimator)
        else:
            break
        steps += own
    if is_a(estimator, "BaseHistGradientBoosting") and np.any(getattr(estimator, "is_categorical_", None)):
        steps.append(_categories_first(estimator))
    return {"steps": steps, "estimator": _fitted(estimator, x, missing), "threshold": threshold}


def _threshold(wrapper: Any) -> Json | None:
    if hasattr(wrapper, "best_threshold_"):
        value, label = wrapper.best_threshold_, wrapper._curve_scorer._get_pos_label()
    else:
        value, label = wrapper.threshold, wrapper.pos_label
    on_margin = wrapper.response_method == "decision_function" or not hasattr(wrapper, "predict_proba")
    return {
        "positive": 1 if label is None else list(wrapper.classes_).index(label),
        "value": (0.0 if on_margin else 0.5) if value == "auto" else float(value),
        "on_margin": on_margin,
    }


def _categories_first(boosting: Any) -> Stage:
    """Histogram boosting numbers its categories itself, and puts those columns in front."""
    if not hasattr(boosting, "_preprocessor"):
        return {"other": "categorical_features, before scikit-learn 1.4"}
    coded, others = (np.flatnonzero(mask).tolist() for mask in (boosting.is_categorical_, ~boosting.is_categorical_))
    numbering = encoder(boosting._preprocessor.named_transformers_["encoder"])
    return {"beside": [[{"select": coded}, numbering], [{"select": others}]]}


def _fitted(model: Any, x: Any, missing: float) -> Json:
    name = type(model).__name__
    if library(model) != "sklearn":
        return _booster(model, x, missing)
    if getattr(model, "n_outputs_", 1) > 1:
        return {"other": name}
    if is_a(model, "BaseDecisionTree"):
        return {"average": [_tree(model)]}
    if is_a(model, "ForestClassifier", "ForestRegressor"):
        return {"average": list(map(_tree, model.estimators_))}
    if is_a(model, "BaggingClassifier", "BaggingRegressor", "AdaBoostClassifier"):
        if not is_a(member := model.estimators_[0], "BaseDecisionTree"):
            return {"other": f"{name} over {type(member).__name__}"}
        return _adaboost(model) if is_a(model, "AdaBoostClassifier") else _bagging(model)
    if is_a(model, "BaseGradientBoosting"):
        return _boosting(model)
    if is_a(model, "BaseHistGradientBoosting"):
        trees = [_histogram_tree(tree, score) for stage in model._predictors for score, tree in enumerate(stage)]
        start = np.ravel(model._baseline_prediction).tolist()
        return {"boosting": {"trees": trees, "start": start, "rate": 1, "loss": str(model.loss), "histogram": True}}
    if hasattr(model, "coef_") and hasattr(model, "intercept_") and not is_a(model, "OneClassSVM"):
        weights = np.atleast_2d(dense(model.coef_))
        intercepts = np.broadcast_to(np.ravel(model.intercept_), len(weights))
        return {"linear": {"weights": weights.tolist(), "intercepts": intercepts.tolist(), "loss": _loss(model)}}
    return {"other": name}


def _booster(model: Any, x: Any, missing: float) -> Json:
    dtypes = enumerate(x.dtypes) if is_frame(x) else []
    categories = {index: list(map(spell, dtype.categories)) for index, dtype in dtypes if is_category(dtype)}
    if library(model) == "lightgbm":
        return {"lightgbm": {"model": getattr(model, "booster_", model).model_to_string(), "categories": categories}}
    if hasattr(model, "get_booster"):
        booster, missing = model.get_booster(), np.nan if model.missing is None else model.missing
    else:  # A bare booster predicts with all its trees.
        booster = model.copy()
        booster.set_attr(best_iteration=None, scikit_learn=None)
    with tempfile.TemporaryDirectory() as folder:
        booster.save_model(str(path := Path(folder, "xgboost.json")))
        text = path.read_text("utf-8")
    sparse = hasattr(x, "toarray")
    return {"xgboost": {"model": text, "categories": categories, "missing": float(missing), "sparse": sparse}}


def _tree(model: Any, features: Any = None, outputs: Any = None) -> Json:
    """Where the tree knows only some of its ensemble's `features` and `outputs`, these say which."""
    tree = model.tree_
    values = np.where(tree.children_left[:, None] < 0, tree.value[:, 0], 0)
    nodes, places = np.nonzero(values)
    scores = places if outputs is None else np.asarray(outputs, int)[places]
    return {
        "left": tree.children_left.tolist(),
        "right": tree.children_right.tolist(),
        "feature": (tree.feature if features is None else features[tree.feature.clip(0)]).tolist(),
        "threshold": tree.threshold.tolist(),
        "missing_goes_left": np.asarray(getattr(tree, "missing_go_to_left", np.zeros(tree.node_count)), bool).tolist(),
        "categories": {},
        "values": list(zip(nodes.tolist(), scores.tolist(), values[nodes, places].tolist(), strict=True)),
    }


def _histogram_tree(tree: Any, score: int) -> Json:
    nodes = tree.nodes
    is_leaf = nodes["is_leaf"].astype(bool)
    coded = np.flatnonzero(nodes["is_categorical"].astype(bool) & ~is_leaf).tolist()
    return {
        "left": np.where(is_leaf, -1, nodes["left"].astype(int)).tolist(),
        "right": nodes["right"].tolist(),
        "feature": nodes["feature_idx"].tolist(),
        "threshold": nodes["num_threshold"].tolist(),
        "missing_goes_left": nodes["missing_go_to_left"].astype(bool).tolist(),
        "categories": {node: tree.raw_left_cat_bitsets[nodes["bitset_idx"][node]].tolist() for node in coded},
        "values": [(node, score, float(nodes["value"][node])) for node in np.flatnonzero(is_leaf).tolist()],
    }


def _bagging(model: Any) -> Json:
    members = zip(model.estimators_, model.estimators_features_, strict=True)
    return {"average": [_tree(tree, features, getattr(tree, "classes_", None)) for tree, features in members]}


def _adaboost(model: Any) -> Json:
    trees = list(map(_tree, model.estimators_))
    algorithm = "SAMME.R" if getattr(model, "algorithm", None) == "SAMME.R" else "SAMME"
    weights = model.estimator_weights_[: len(trees)].tolist()
    return {"adaboost": {"trees": trees, "weights": weights, "algorithm": algorithm}}


def _boosting(model: Any) -> Json:
    if model.init_ != "zero" and not is_a(model.init_, "DummyClassifier", "DummyRegressor"):
        return {"other": f"{type(model).__name__} that starts from {type(model.init_).__name__}"}
    trees = [_tree(tree, outputs=[score]) for stage in model.estimators_ for score, tree in enumerate(stage)]
    start = model._raw_predict_init(np.zeros((1, model.n_features_in_), np.float32))[0].tolist()
    return {
        "boosting": {
            "trees": trees,
            "start": start,
            "rate": float(model.learning_rate),
            "loss": model.loss,
            "histogram": False,
        }
    }


def _loss(model: Any) -> str:
    """A linear model's name for what it does with its scores."""
    if not hasattr(model, "classes_"):
        if is_a(model, "TweedieRegressor"):
            return "identity" if model.link == "identity" or model.link == "auto" and model.power <= 0 else "tweedie"
        return (
            "poisson" if is_a(model, "PoissonRegressor") else "gamma" if is_a(model, "GammaRegressor") else "identity"
        )
    if is_a(model, "LogisticRegression", "LinearDiscriminantAnalysis"):
        scheme = getattr(model, "multi_class", None)
        is_one_vs_rest = scheme == "ovr" or model.solver == "liblinear" or len(model.classes_) == 2
        return "log_loss" if is_one_vs_rest and scheme != "multinomial" else "softmax"
    loss = str(getattr(model, "loss", type(model).__name__))
    return "log_loss" if loss == "log" else loss

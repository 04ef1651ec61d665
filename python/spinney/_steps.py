"""Writes down what a pipeline's transformers hold, as the stages that trainer/src/import/gathered/steps.rs reads."""

from typing import Any

import numpy as np

from ._rows import dense, is_frame, is_missing, spell

Stage = Any

#: An encoder is asked about each category, so a column of serial numbers must be refused first.
MAX_CATEGORIES = 4096
OPERATIONS = {"add": np.add, "subtract": np.subtract, "multiply": np.multiply, "divide": np.divide}


def is_a(thing: Any, *names: str) -> bool:
    """`isinstance` by name, so that no library has to be imported."""
    return any(kind.__name__ in names for kind in type(thing).__mro__)


def stages(step: Any, x: Any) -> tuple[list[Stage], Any]:
    """What a transformer does, and what it makes of the rows `x`."""
    if step is None or step == "passthrough" or hasattr(step, "fit_resample"):
        return [], x
    if is_a(step, "FrozenEstimator"):
        return stages(step.estimator, x)
    if is_a(step, "Pipeline"):
        return in_turn([inner for _, inner in step.steps], x)
    result = step.transform(x)
    return _own_stages(step, x, narrow=np.asarray(dense(result)).dtype == np.float32), result


def in_turn(steps: list[Any], x: Any) -> tuple[list[Stage], Any]:
    found = []
    for step in steps:
        own, x = stages(step, x)
        found += own
    return found, x


def _own_stages(step: Any, x: Any, narrow: bool) -> list[Stage]:
    """`narrow` says whether the step gives float32."""
    rounding = ["narrow"] if narrow else []
    if is_a(step, "StandardScaler", "RobustScaler", "MinMaxScaler", "MaxAbsScaler"):
        return _scaler(step, narrow)
    if is_a(step, "SimpleImputer"):
        return _imputer(step) + rounding
    if is_a(step, "MissingIndicator"):
        return _sentinel(step) + _indicator(step)
    if is_a(step, "OneHotEncoder", "OrdinalEncoder", "TargetEncoder") and hasattr(step, "categories_"):
        return [encoder(step)]
    if is_a(step, "ColumnTransformer"):
        places = step._transformer_to_input_indices
        parts = [(name, inner, list(map(int, places[name]))) for name, inner, _ in step.transformers_]
        return [_beside(step, parts, x)]
    if is_a(step, "FeatureUnion"):
        return [_beside(step, [(name, inner, list(range(x.shape[1]))) for name, inner in step.transformer_list], x)]
    if hasattr(step, "get_support"):
        return [selection(step)]
    if is_a(step, "FunctionTransformer") and step.func is None:
        return []
    return [{"other": type(step).__name__}]


def selection(selector: Any) -> Stage:
    return {"select": selector.get_support(indices=True).tolist()}


def _beside(union: Any, parts: list[tuple[str, Any, list[int]]], x: Any) -> Stage:
    branches = []
    for name, inner, places in parts:
        if places and inner != "drop":
            own, result = stages(inner, x.iloc[:, places] if is_frame(x) else x[:, places])
            if name in (union.transformer_weights or {}):
                own.append({"multiply": [union.transformer_weights[name]] * result.shape[1]})
                own += ["narrow"] if np.asarray(dense(result)).dtype == np.float32 else []
            branches.append([{"select": places}, *own])
    return {"beside": branches}


def _scaler(scaler: Any, narrow: bool) -> list[Stage]:
    if is_a(scaler, "MinMaxScaler"):
        sums = [("multiply", scaler.scale_), ("add", scaler.min_)]
    else:
        centre = scaler.mean_ if getattr(scaler, "with_mean", False) else getattr(scaler, "center_", None)
        sums = [(name, by) for name, by in [("subtract", centre), ("divide", scaler.scale_)] if by is not None]
    ends = getattr(scaler, "feature_range", (-1, 1)) if getattr(scaler, "clip", False) else None
    if narrow and sums and not _keeps_its_digits(scaler, sums, ends):
        sums = [(name, by.astype(np.float32)) for name, by in sums]
    found = [{name: by.tolist()} for name, by in sums] + ([{"clip": list(map(float, ends))}] if ends else [])
    return [stage for own in found for stage in ([own, "narrow"] if narrow else [own])]


def _keeps_its_digits(scaler: Any, sums: list[tuple[str, np.ndarray]], ends: Any) -> bool:
    """Whether it works on float32 rows with its numbers as they are. Some versions round them first."""
    trial = np.random.default_rng(0).normal(size=(256, len(sums[0][1])))
    rows = expected = np.asarray(scaler.inverse_transform(trial), np.float32)
    for name, by in sums:
        expected = OPERATIONS[name](expected, by).astype(np.float32)
    return np.array_equal(np.clip(expected, *ends) if ends else expected, scaler.transform(rows.copy()))


def _sentinel(step: Any) -> list[Stage]:
    """A word that means missing needs no stage, since it is none of the categories."""
    marker = step.missing_values
    return [] if is_missing(marker) or isinstance(marker, str) else [{"missing": float(marker)}]


def _indicator(indicator: Any) -> list[Stage]:
    return [{"select": indicator.features_.tolist()}, "is_missing"]


def _imputer(imputer: Any) -> list[Stage]:
    # It drops a column that training saw no value in.
    kept = {index: value for index, value in enumerate(imputer.statistics_) if not is_missing(value)}
    fillings = [spell(value) if isinstance(value, str | bool) else float(value) for value in kept.values()]
    filled = [{"select": list(kept)}, {"fill": fillings}]
    return _sentinel(imputer) + (
        [{"beside": [filled, _indicator(imputer.indicator_)]}] if imputer.add_indicator else filled
    )


def encoder(step: Any) -> Stage:
    """Asks the encoder about each category, which covers those that it drops or lumps together."""
    if max(map(len, step.categories_)) > MAX_CATEGORIES:
        return {"other": f"{type(step).__name__}, with over {MAX_CATEGORIES} categories"}

    def outputs_for(column: int, values: list[Any]) -> np.ndarray:
        rows = np.array([[own[0] for own in step.categories_]] * len(values), object)
        rows[:, column] = values
        is_numeric = all(own.dtype.kind in "biuf" for own in step.categories_)
        return np.asarray(dense(step.transform(rows.astype(float) if is_numeric else rows)), float)

    encodings, done = [], 0
    for column, own in enumerate(step.categories_):
        known = [value for value in own if not is_missing(value)]
        try:
            table = answered = outputs_for(column, [*known, next(filter(is_missing, own), np.nan)])
        except (ValueError, TypeError):  # It refuses missing values.
            answered = outputs_for(column, known)
            table = np.vstack([answered, np.full(answered.shape[1], np.nan)])
        # A column's outputs end with the last that it changes. Any that nothing changes go with the next.
        changed = np.flatnonzero(~np.isclose(answered, answered[0], 0, 0, equal_nan=True).all(axis=0))
        end = table.shape[1] if column == len(step.categories_) - 1 else int(max(changed + 1, default=done))
        outputs = [
            table[:, place] if place in changed else table[:1, place].repeat(len(table)) for place in range(done, end)
        ]
        encodings.append({"categories": list(map(spell, known)), "outputs": [output.tolist() for output in outputs]})
        done = end
    return {"encode": encodings}

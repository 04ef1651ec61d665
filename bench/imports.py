#!/usr/bin/env python3
"""Imported models beside the libraries that trained them.

results/imports.csv has each kind of model on each set: on the test rows, on rows at and next to its thresholds, and
on rows with NaN. A model that accepts NaN is also trained with a tenth of its cells missing.
results/imports_forest.csv has one scikit-learn forest through Spinney, emlearn and m2cgen, in the emulator.
"""

import io
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from sklearn import ensemble, linear_model, tree
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import mcu
import peers
import sources
from common import Data, Row, parser, tabular_sets, trainer, write_results

TOLERANCE = 1e-5
TREES: dict[str, tuple[Any, str, dict[str, Any]]] = {
    "sklearn tree": (tree, "DecisionTree", {}),
    "sklearn forest": (ensemble, "RandomForest", {"n_estimators": 20}),
    "sklearn extra trees": (ensemble, "ExtraTrees", {"n_estimators": 20, "max_depth": 10}),
    "sklearn boosting": (ensemble, "GradientBoosting", {"n_estimators": 30}),
    "sklearn histogram boosting": (ensemble, "HistGradientBoosting", {"max_iter": 50}),
    "xgboost": (xgboost, "XGB", {"n_jobs": 1}),
    "xgboost forest": (xgboost, "XGBRF", {"n_estimators": 20, "n_jobs": 1}),
    "lightgbm": (lightgbm, "LGBM", {"n_jobs": 1, "verbose": -1}),
    "lightgbm forest": (
        lightgbm,
        "LGBM",
        {"boosting_type": "rf", "n_estimators": 20, "subsample": 0.6, "subsample_freq": 1, "n_jobs": 1, "verbose": -1},
    ),
}


def models(data: Data, random: np.random.Generator) -> Iterator[tuple[str, Any]]:
    for name, (family, kind, options) in TREES.items():
        yield name, (model := data.estimator(family, kind, **options))
        if sources.accepts_nan(model):
            yield f"{name}, trained with NaN", clone(model).fit(sources.with_gaps(data.x, random), data.y)
    linear = (
        {
            "sklearn linear": linear_model.LinearRegression(),
            "sklearn scaled lasso": make_pipeline(MinMaxScaler(), linear_model.Lasso(0.001)),
            "sklearn scaled OMP": make_pipeline(
                StandardScaler(), linear_model.OrthogonalMatchingPursuit(n_nonzero_coefs=3)
            ),
        }
        if data.regression
        else {
            "sklearn ridge classifier": linear_model.RidgeClassifier(),
            "sklearn scaled logistic": make_pipeline(StandardScaler(), linear_model.LogisticRegression(max_iter=1000)),
        }
    )
    yield from ((name, model.fit(data.x, data.y)) for name, model in linear.items())


def row_sets(model: Any, data: Data, random: np.random.Generator) -> dict[str, np.ndarray]:
    sets = {"test": data.test_x}
    if any(True for _ in sources.splits(model)):
        sets["thresholds"] = sources.on_thresholds(model, data.test_x, random)
    if sources.accepts_nan(model):
        sets["nan"] = sources.with_gaps(data.test_x, random)
    return sets


def is_tie(source: pd.DataFrame) -> np.ndarray:
    """For each row, whether the source's own top two probabilities are within the tolerance."""
    probabilities = np.sort(source.filter(like="p_").to_numpy(float))
    if not probabilities.size:
        return np.zeros(len(source), bool)
    return np.asarray(probabilities[:, -1] - probabilities[:, -2] <= TOLERANCE)


def compare(source: pd.DataFrame, imported: pd.DataFrame, regression: bool) -> Row:
    differs = np.zeros(len(source), bool) if regression else (source.prediction != imported.prediction).to_numpy()
    outputs = source if regression else source.filter(like="p_")
    theirs, ours = outputs.to_numpy(float), imported[outputs.columns].to_numpy(float)
    error = float(np.abs(theirs - ours).max() / np.ptp(theirs)) if theirs.size else 0.0
    wrong = int((differs & ~is_tie(source)).sum())
    return {
        "count": len(source),
        "classes_differ": wrong,
        "ties_differ": int(differs.sum()) - wrong,
        "error_over_range": f"{error:.1e}",
        "met": wrong == 0 and error <= TOLERANCE,
    }


def agreement(data: Data, folder: Path) -> Iterator[Row]:
    random, saved, table = np.random.default_rng(0), folder / "model.json", folder / "rows.csv"
    for name, model in models(data, random):
        trainer("import", sources.save(model, folder / "source"), "-o", saved)
        for kind, rows in row_sets(model, data, random).items():
            pd.DataFrame(rows).add_prefix("x").to_csv(table, index=False, na_rep="NA")
            output = trainer("predict", saved, table, *([] if data.regression else ["--probabilities"]))
            outcome = compare(sources.answers(model, rows), pd.read_csv(io.StringIO(output)), data.regression)
            yield {"set": data.name, "model": name, "rows": kind, **outcome}


def spinney_source(model: Any, data: Data, folder: Path, form: str) -> str:
    trainer("import", sources.save(model, folder / "source"), "-o", folder / "model.json")
    trainer("export", folder / "m.h", "--from", folder / "model.json", "--optimize", form)
    call = "*(float *)y = m_regress(x)" if data.regression else "*(int32_t *)y = m_classify(x)"
    return f"{(folder / 'm.h').read_text()}\nvoid predict(const void *x, void *y) {{ {call}; }}\n"


def disagreements(image: mcu.Image, model: Any, data: Data, rows: np.ndarray) -> int:
    source, found = sources.answers(model, rows), mcu.run(image, rows, data.regression, count=False).answers
    expected = source.prediction.to_numpy()
    if data.regression:
        return int((~(np.abs(found - expected) <= TOLERANCE * np.ptp(expected))).sum())
    return int(((found != expected) & ~is_tie(source)).sum())


def side_by_side(data: Data, folder: Path) -> Iterator[Row]:
    """20 trees of depth 8, from float rows. Flash and instructions are each the better of -Os and -O2."""
    model = data.estimator(ensemble, "RandomForest", n_estimators=20, max_depth=8)
    hard = {kind: rows[:1000] for kind, rows in row_sets(model, data, np.random.default_rng(0)).items()}
    tools = {
        "spinney speed": spinney_source(model, data, folder, "speed"),
        "spinney size": spinney_source(model, data, folder, "size"),
        "emlearn": peers.emlearn_source(model, data, "inline", "float"),
        "m2cgen": peers.m2cgen_source(model, data),
    }
    for tool, source in tools.items():
        row: dict[str, object] = {"set": data.name, "tool": tool, "rows": len(hard["test"])}
        images = {cpu: [peers.build(source, cpu, level) for level in ("-Os", "-O2")] for cpu in mcu.CPUS}
        row |= {f"{kind}_differ": disagreements(images["m4f"][0], model, data, rows) for kind, rows in hard.items()}
        for cpu, builds in images.items():
            runs = (mcu.run(image, data.timed_rows(), data.regression) for image in builds)
            row[f"{cpu}_flash"] = min(image.flash for image in builds)
            row[f"{cpu}_instructions"] = round(min(run.instructions.mean() for run in runs))
        yield row


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--only", choices=["agreement", "forest"], help="one of the two tables")
    arguments = options.parse_args()
    sets = tabular_sets(arguments)
    # Importing emlearn makes NumPy raise on every floating-point event, even a subnormal next to a threshold.
    np.seterr(all="warn", under="ignore")
    with tempfile.TemporaryDirectory() as tmp:
        if arguments.only != "agreement":
            write_results("imports_forest", (row for data in sets for row in side_by_side(data, Path(tmp))))
        if arguments.only != "forest":
            table = write_results("imports", (row for data in sets for row in agreement(data, Path(tmp))))
            if not table["met"].all():
                sys.exit("some answers differ")


if __name__ == "__main__":
    main()

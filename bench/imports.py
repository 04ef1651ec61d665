#!/usr/bin/env python3
"""Imported models beside the libraries that trained them.

results/imports.csv has each kind of model on each set: on the test rows, on rows at and next to its thresholds, and
on rows with NaN. A model that accepts NaN is also trained with a tenth of its cells missing. A booster alone is
imported from its file, and any other model through `spinney.convert`.
results/imports_forest.csv has one scikit-learn forest through Spinney, emlearn and m2cgen, in the emulator.
"""

import io
import sys
import tempfile
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from sklearn import ensemble, feature_selection, linear_model, tree
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, OrdinalEncoder, StandardScaler

import mcu
import peers
import sources
from common import ROOT, Data, Row, parser, tabular_sets, trainer, trainer_path, write_results

sys.path.insert(0, str(ROOT / "python"))
import spinney  # noqa: E402

TOLERANCE = 1e-5
FEW_LIGHT: dict[str, Any] = {"n_estimators": 30, "n_jobs": 1, "verbose": -1}
TREES: dict[str, tuple[Any, str, dict[str, Any]]] = {
    "sklearn tree": (tree, "DecisionTree", {}),
    "sklearn forest": (ensemble, "RandomForest", {"n_estimators": 20}),
    "sklearn extra trees": (ensemble, "ExtraTrees", {"n_estimators": 20, "max_depth": 10}),
    "sklearn bagging": (ensemble, "Bagging", {"n_estimators": 5, "max_features": 0.7}),
    "sklearn boosting": (ensemble, "GradientBoosting", {"n_estimators": 30}),
    "sklearn histogram boosting": (ensemble, "HistGradientBoosting", {"max_iter": 50}),
    "xgboost": (xgboost, "XGB", {"n_jobs": 1}),
    "xgboost forest": (xgboost, "XGBRF", {"n_estimators": 20, "n_jobs": 1}),
    "xgboost DART": (xgboost, "XGB", {"booster": "dart", "rate_drop": 0.3, "n_estimators": 15, "n_jobs": 1}),
    "lightgbm": (lightgbm, "LGBM", {"n_jobs": 1, "verbose": -1}),
    "lightgbm forest": (
        lightgbm,
        "LGBM",
        {"boosting_type": "rf", "n_estimators": 20, "subsample": 0.6, "subsample_freq": 1, "n_jobs": 1, "verbose": -1},
    ),
}


SENTINEL = -999
CODED = ["x0", "x1"]


@dataclass
class Case:
    name: str
    model: Any
    #: The test rows, in the form that the model takes.
    rows: pd.DataFrame


def frame(x: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(x).add_prefix("x")


def with_categories(data: Data, x: np.ndarray) -> pd.DataFrame:
    """The first two columns become up to twelve words each, whose order says nothing."""
    table, words = frame(x), np.array(list("gbkeiachldjf"))
    for index, name in enumerate(CODED):
        edges = np.quantile(data.x[:, index], np.arange(1, 12) / 12)
        known = np.unique(words[np.digitize(data.x[:, index], edges)])
        table[name] = pd.Categorical(words[np.digitize(x[:, index], edges)], known)
    return table


def plain_models(data: Data, random: np.random.Generator) -> Iterator[Case]:
    x, rows = frame(data.x), frame(data.test_x)
    for name, (family, kind, options) in TREES.items():
        yield Case(name, model := unfitted(data, family, kind, **options).fit(x, data.y), rows)
        if sources.accepts_nan(model, x):
            yield Case(f"{name}, trained with NaN", clone(model).fit(sources.with_gaps(x, random), data.y), rows)
    forest = unfitted(data, ensemble, "RandomForest", n_estimators=10, max_depth=10)
    score = feature_selection.f_regression if data.regression else feature_selection.f_classif
    models = {
        "sklearn scaled forest": make_pipeline(StandardScaler(), forest),
        "sklearn selected forest": make_pipeline(feature_selection.SelectKBest(score, k=3), forest),
    } | (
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
            "sklearn scaled logistic": make_pipeline(StandardScaler(), linear(data)),
            "sklearn adaboost": ensemble.AdaBoostClassifier(n_estimators=30, random_state=0),
        }
    )
    yield from (Case(name, clone(model).fit(x, data.y), rows) for name, model in models.items())
    for name, last in ("forest", forest), ("linear", linear(data)):
        imputed = make_pipeline(SimpleImputer(), StandardScaler(), clone(last))
        yield Case(f"sklearn imputed {name}", imputed.fit(sources.with_gaps(x, random), data.y), rows)


def models_of_two_classes(data: Data) -> Iterator[Case]:
    x, rows, y = frame(data.x), frame(data.test_x), (data.y > np.quantile(data.y, 0.4)).astype(int)
    models = {
        "sklearn SGD": make_pipeline(StandardScaler(), linear_model.SGDClassifier(random_state=0)),
        "sklearn boosting from zero": ensemble.GradientBoostingClassifier(init="zero", n_estimators=10, random_state=0),
        "sklearn tuned threshold": TunedThresholdClassifierCV(
            ensemble.RandomForestClassifier(10, random_state=0), cv=2
        ),
        "xgboost reg:logistic": xgboost.XGBClassifier(objective="reg:logistic", n_estimators=30, n_jobs=1),
    }
    yield from (Case(name, model.fit(x, y), rows) for name, model in models.items())


def models_with_sentinels(data: Data, random: np.random.Generator) -> Iterator[Case]:
    for name, model, sentinel in [
        ("xgboost sentinel", unfitted(data, xgboost, "XGB", missing=SENTINEL, n_estimators=30, n_jobs=1), SENTINEL),
        ("lightgbm zero as missing", unfitted(data, lightgbm, "LGBM", zero_as_missing=True, **FEW_LIGHT), 0),
    ]:
        x, rows = (sources.with_gaps(frame(part), random).fillna(sentinel) for part in (data.x, data.test_x))
        yield Case(name, model.fit(x, data.y), rows)


def models_with_categories(data: Data, random: np.random.Generator) -> Iterator[Case]:
    x, rows = sources.with_gaps(with_categories(data, data.x), random), with_categories(data, data.test_x)
    forest = unfitted(data, ensemble, "RandomForest", n_estimators=10, max_depth=10)

    def encoded(encoder: Any, last: Any) -> Any:
        numbers = make_pipeline(SimpleImputer(), StandardScaler())
        return make_pipeline(make_column_transformer((encoder, CODED), remainder=numbers), clone(last))

    models = {
        "sklearn one-hot forest": encoded(OneHotEncoder(sparse_output=False), forest),
        "sklearn one-hot linear": encoded(OneHotEncoder(), linear(data)),
        "sklearn ordinal forest": encoded(OrdinalEncoder(), forest),
        "sklearn histogram boosting with categories": unfitted(data, ensemble, "HistGradientBoosting", max_iter=20),
        "xgboost categories": unfitted(data, xgboost, "XGB", enable_categorical=True, n_estimators=30, n_jobs=1),
        "lightgbm categories": unfitted(data, lightgbm, "LGBM", **FEW_LIGHT),
    }
    yield from (Case(name, model.fit(x, data.y), rows) for name, model in models.items())


def unfitted(data: Data, family: Any, kind: str, **options: Any) -> Any:
    return getattr(family, kind + ("Regressor" if data.regression else "Classifier"))(random_state=0, **options)


def linear(data: Data) -> Any:
    return linear_model.Ridge() if data.regression else linear_model.LogisticRegression(max_iter=1000)


def bring(case: Case, folder: Path) -> Path:
    """Imports the model, and gives its model.json."""
    saved = folder / "model.json"
    if isinstance(case.model, xgboost.XGBModel | lightgbm.LGBMModel):
        flags = ["--missing", SENTINEL] if getattr(case.model, "missing", None) == SENTINEL else []
        ending = ".json" if "forest" in case.name else ".ubj"
        trainer("import", sources.save(case.model, folder / "source", ending), "-o", saved, *flags)
    else:
        spinney.convert(case.model, case.rows[:100], saved, trainer=trainer_path())
    return saved


def row_sets(case: Case, random: np.random.Generator) -> dict[str, pd.DataFrame]:
    sets = {"test": case.rows}
    if any(True for _ in sources.splits(case.model)):
        sets["thresholds"] = sources.on_thresholds(case.model, case.rows, random)
    if sources.accepts_nan(case.model, case.rows):
        sets["nan"] = sources.with_gaps(case.rows, random)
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
    random, table = np.random.default_rng(0), folder / "rows.csv"
    families = [plain_models(data, random), models_of_two_classes(data)]
    families += models_with_sentinels(data, random), models_with_categories(data, random)
    for case in chain(*families):
        saved, regression = bring(case, folder), not hasattr(case.model, "classes_")
        for kind, rows in row_sets(case, random).items():
            rows.to_csv(table, index=False, na_rep="NA")
            output = trainer("predict", saved, table, *([] if regression else ["--probabilities"]))
            outcome = compare(sources.answers(case.model, rows), pd.read_csv(io.StringIO(output)), regression)
            yield {"set": data.name, "model": case.name, "rows": kind, **outcome}


def spinney_source(case: Case, data: Data, folder: Path, form: str) -> str:
    bring(case, folder)
    trainer("export", folder / "m.h", "--from", folder / "model.json", "--optimize", form)
    call = "*(float *)y = m_regress(x)" if data.regression else "*(int32_t *)y = m_classify(x)"
    return f"{(folder / 'm.h').read_text()}\nvoid predict(const void *x, void *y) {{ {call}; }}\n"


def disagreements(image: mcu.Image, model: Any, data: Data, rows: np.ndarray) -> int:
    source, found = sources.answers(model, rows), mcu.run(image, rows, data.regression).answers
    expected = source.prediction.to_numpy()
    if data.regression:
        return int((~(np.abs(found - expected) <= TOLERANCE * np.ptp(expected))).sum())
    return int(((found != expected) & ~is_tie(source)).sum())


def side_by_side(data: Data, folder: Path) -> Iterator[Row]:
    """20 trees of depth 8, from float rows. Flash and instructions are each the better of -Os and -O2."""
    model = data.estimator(ensemble, "RandomForest", n_estimators=20, max_depth=8)
    case = Case("sklearn forest", model, frame(data.test_x))
    hard = {kind: rows[:1000].to_numpy() for kind, rows in row_sets(case, np.random.default_rng(0)).items()}
    tools = {
        "spinney speed": spinney_source(case, data, folder, "speed"),
        "spinney size": spinney_source(case, data, folder, "size"),
        "emlearn": peers.emlearn_source(model, data, "inline", "float"),
        "m2cgen": peers.m2cgen_source(model, data),
    }
    for tool, source in tools.items():
        row: dict[str, object] = {"set": data.name, "tool": tool, "rows": len(hard["test"])}
        images = {cpu: [peers.build(source, cpu, level) for level in ("s", "2")] for cpu in mcu.CPUS}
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
    # The notes of `convert` are for its users.
    warnings.filterwarnings("ignore", category=UserWarning)
    with tempfile.TemporaryDirectory() as tmp:
        if arguments.only != "agreement":
            write_results("imports_forest", (row for data in sets for row in side_by_side(data, Path(tmp))))
        if arguments.only != "forest":
            table = write_results("imports", (row for data in sets for row in agreement(data, Path(tmp))))
            if not table["met"].all():
                sys.exit("some answers differ")


if __name__ == "__main__":
    main()

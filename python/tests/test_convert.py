"""`spinney.convert` on live estimators. `trainer predict` must then give their answers on rows that it never saw."""

import io
import json
import subprocess
import warnings
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn import compose, decomposition, ensemble, feature_selection, impute, model_selection, tree
from sklearn import linear_model as linear
from sklearn import preprocessing as pre
from sklearn.pipeline import make_pipeline as pipe

import spinney

RANDOM = np.random.default_rng(0)
COUNT = 500
NUMBERS = pd.DataFrame(
    {
        "heat": RANDOM.normal(20, 5, COUNT),
        "air pressure": RANDOM.normal(1013, 4, COUNT),
        "load": RANDOM.integers(-2, 6, COUNT),
    }
).astype("float32")
MODES = np.array(["idle", "NA", "läuft", "warm up", "off", "7"])[RANDOM.integers(0, 6, COUNT)]
GEARS = np.array([3, 4, 6, 80, 500])[RANDOM.integers(0, 5, COUNT)]
VALUE = (
    NUMBERS.heat
    + NUMBERS["air pressure"]
    - 1013
    + 4 * (NUMBERS.load == 0)
    + 9 * np.isin(MODES, ["idle", "off"])
    + 8 * np.isin(GEARS, [4, 80])
).to_numpy(float)
THIRD = np.digitize(VALUE, np.quantile(VALUE, [0.3, 0.7]))
FAULT = np.where(THIRD == 2, "fault", "ok")
WIDE = NUMBERS.astype(float)
GAPS = NUMBERS.mask(RANDOM.random(NUMBERS.shape) < 0.1)
TEXT = GAPS.assign(mode=pd.Series(MODES).mask(RANDOM.random(COUNT) < 0.1), gear=GEARS)
CODED = TEXT.astype({"mode": "category", "gear": "category"})
ORDERED = CODED.assign(gear=CODED.gear.cat.as_ordered())
CODES = GAPS.assign(gear=np.unique(GEARS, return_inverse=True)[1]).to_numpy("float32")

FEW: dict[str, Any] = {"n_estimators": 6, "random_state": 0}
XGB: dict[str, Any] = FEW | {"max_depth": 3, "n_jobs": 1}
LGBM: dict[str, Any] = FEW | {"num_leaves": 7, "min_data_per_group": 5, "verbose": -1, "n_jobs": 1}


def forest() -> Any:
    return ensemble.RandomForestClassifier(max_depth=5, **FEW)


def by_column(for_numbers: Any, for_categories: Any, **options: Any) -> Any:
    return compose.make_column_transformer((for_categories, ["mode", "gear"]), (for_numbers, list(NUMBERS)), **options)


def filled() -> Any:
    return pipe(impute.SimpleImputer(), pre.StandardScaler())


def one_hot() -> Any:
    return pre.OneHotEncoder(handle_unknown="ignore")


CASES: dict[str, tuple[Any, Any, Any]] = {
    "tree": (tree.DecisionTreeRegressor(max_depth=6), GAPS, VALUE),
    "forest": (forest(), GAPS, THIRD),
    "adaboost": (ensemble.AdaBoostClassifier(**FEW), NUMBERS, FAULT),
    "adaboost of three classes": (
        ensemble.AdaBoostClassifier(tree.DecisionTreeClassifier(max_depth=2), **FEW),
        WIDE,
        THIRD,
    ),
    "bagging": (ensemble.BaggingClassifier(max_features=2, **FEW), NUMBERS, THIRD),
    "bagging of values": (ensemble.BaggingRegressor(bootstrap_features=True, **FEW), NUMBERS.to_numpy(), VALUE),
    "boosting from zero": (ensemble.GradientBoostingClassifier(init="zero", **FEW), NUMBERS, THIRD == 1),
    "exponential boosting": (ensemble.GradientBoostingClassifier(loss="exponential", **FEW), NUMBERS, FAULT),
    "histogram boosting with categories": (
        ensemble.HistGradientBoostingClassifier(max_iter=4, categorical_features=["mode", "gear"]),
        CODED,
        THIRD,
    ),
    "scaled forest": (pipe(pre.StandardScaler(), forest()), NUMBERS, FAULT),
    "scaled forest in float64": (pipe(pre.RobustScaler(), pre.MaxAbsScaler(), forest()), WIDE, FAULT),
    "clipped histogram boosting": (
        pipe(pre.MinMaxScaler(clip=True), ensemble.HistGradientBoostingRegressor(max_iter=4)),
        GAPS,
        VALUE,
    ),
    "imputed forest": (
        pipe(impute.SimpleImputer(strategy="constant", fill_value=-1, add_indicator=True), forest()),
        GAPS,
        THIRD,
    ),
    "imputed sentinel": (pipe(impute.SimpleImputer(missing_values=-999), linear.Ridge()), GAPS.fillna(-999), VALUE),
    "selection": (
        pipe(feature_selection.SelectKBest(k=2), pre.StandardScaler(), linear.LogisticRegression()),
        NUMBERS,
        THIRD,
    ),
    "elimination": (feature_selection.RFE(forest(), n_features_to_select=2), NUMBERS, THIRD),
    "one-hot logistic": (pipe(by_column(filled(), one_hot()), linear.LogisticRegression()), TEXT, THIRD),
    "one-hot that drops": (pipe(by_column(filled(), pre.OneHotEncoder(drop="first")), linear.Ridge()), TEXT, VALUE),
    "imputed one-hot forest": (
        pipe(by_column(filled(), pipe(impute.SimpleImputer(strategy="most_frequent"), one_hot())), forest()),
        TEXT.assign(serial=[f"no. {row}" for row in range(COUNT)]),
        FAULT,
    ),
    "ordinal forest": (pipe(by_column("passthrough", pre.OrdinalEncoder()), forest()), TEXT, THIRD),
    "hinge": (pipe(pre.StandardScaler(), linear.SGDClassifier(random_state=0)), NUMBERS, FAULT),
    "logistic by descent": (pipe(pre.StandardScaler(), linear.SGDClassifier("log_loss", alpha=0.1)), NUMBERS, FAULT),
    "search": (
        model_selection.GridSearchCV(pipe(pipe(pre.StandardScaler()), pipe(forest())), {"memory": [None]}, cv=2),
        GAPS,
        FAULT,
    ),
    "xgboost with a sentinel": (xgboost.XGBRegressor(missing=-999, **XGB), GAPS.fillna(-999), VALUE),
    "xgboost forest": (xgboost.XGBRFClassifier(**XGB), GAPS, THIRD),
    "xgboost dart": (xgboost.XGBClassifier(booster="dart", rate_drop=0.5, **XGB), GAPS, THIRD),
    "xgboost categories": (xgboost.XGBRegressor(enable_categorical=True, tree_method="hist", **XGB), CODED, VALUE),
    "xgboost scaled": (pipe(pre.StandardScaler(), xgboost.XGBRegressor(**XGB)), WIDE, VALUE),
    "xgboost sparse": (
        pipe(by_column("passthrough", one_hot(), sparse_threshold=1), xgboost.XGBRegressor(**XGB)),
        TEXT,
        VALUE,
    ),
    "lightgbm categories": (lightgbm.LGBMClassifier(**LGBM), CODED, FAULT),
    "lightgbm ordered": (lightgbm.LGBMRegressor(**LGBM), ORDERED, VALUE),
    "lightgbm zero": (lightgbm.LGBMRegressor(zero_as_missing=True, **LGBM), CODED, VALUE),
    "lightgbm zero with codes": (
        lightgbm.LGBMRegressor(zero_as_missing=True, categorical_column=[3], **LGBM),
        CODES,
        VALUE,
    ),
    "lightgbm codes": (lightgbm.LGBMRegressor(categorical_column=[3], **LGBM), CODES, VALUE),
}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    warnings.simplefilter("ignore")


def trainer(*words: str) -> str:
    return subprocess.run(["trainer", *words], check=True, capture_output=True, encoding="utf-8").stdout


def predicted(rows: Any, *flags: str) -> pd.DataFrame:
    table = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(rows).add_prefix("x")
    table.to_csv("rows.csv", index_label="row")
    return pd.read_csv(io.StringIO(trainer("predict", "model.json", "rows.csv", *flags)))


def refusal(estimator: Any, rows: Any = NUMBERS) -> str:
    with pytest.raises(spinney.ConversionError) as error:
        spinney.convert(estimator, rows, "model.json")
    assert not Path("model.json").exists()
    return str(error.value)


@pytest.mark.parametrize("name", CASES)
def test_the_model_gives_the_estimators_answers(name: str) -> None:
    model, x, y = CASES[name]
    spinney.convert(model.fit(x[:400], y[:400]), x[:50], "model.json")
    if hasattr(model, "predict_proba"):
        found = predicted(x, "--probabilities")
        assert found.columns[1:].tolist() == [f"p_{label}" for label in model.classes_]
        np.testing.assert_allclose(found.iloc[:, 1:], model.predict_proba(x), atol=1e-5)
    if hasattr(model, "classes_"):
        assert predicted(x).prediction.tolist() == model.predict(x).tolist()
    else:
        np.testing.assert_allclose(predicted(x).prediction, model.predict(x), atol=1e-5 * np.ptp(y))


@pytest.mark.parametrize("positive", ["fault", "ok"])
def test_a_threshold_is_kept_with_its_ties(positive: str) -> None:
    votes = ensemble.RandomForestClassifier(10, random_state=0)
    fixed = model_selection.FixedThresholdClassifier(votes, threshold=0.3, pos_label=positive)
    tuned = model_selection.TunedThresholdClassifierCV(pipe(pre.StandardScaler(), linear.LogisticRegression()), cv=2)
    margin = model_selection.FixedThresholdClassifier(linear.RidgeClassifier(), threshold=0.2, pos_label=positive)
    for model in fixed, tuned, margin:
        with pytest.warns(UserWarning, match="probabilities are moved"):
            spinney.convert(model.fit(NUMBERS[:200], FAULT[:200]), NUMBERS[:20], "model.json")
        assert predicted(NUMBERS).prediction.tolist() == model.predict(NUMBERS).tolist()
        assert (model.predict(NUMBERS) != model.estimator_.predict(NUMBERS)).any()


def test_bare_boosters_and_logistic_values_become_classes() -> None:
    rows = GAPS.fillna(-1).to_numpy()
    matrix = xgboost.DMatrix(rows, THIRD / 2, missing=-1)
    booster = xgboost.train({"objective": "reg:logistic"}, matrix, 3)
    booster.set_attr(best_iteration="0")
    spinney.convert(booster, rows, missing=-1, labels=["low", "high"])
    np.testing.assert_allclose(predicted(rows, "--probabilities").p_high, booster.predict(matrix), atol=1e-5)

    light = lightgbm.train({"objective": "multiclass", "num_class": 3, "verbose": -1}, lightgbm.Dataset(rows, THIRD), 2)
    spinney.convert(light, rows, features=list(GAPS.columns))
    np.testing.assert_allclose(
        predicted(GAPS.fillna(-1), "--probabilities").iloc[:, 1:], light.predict(rows), atol=1e-5
    )


def test_the_row_has_the_fitted_columns_less_any_text_that_nothing_reads() -> None:
    model, x, y = CASES["imputed one-hot forest"]
    spinney.convert(model.fit(x, y), x.assign(state=y).iloc[:, ::-1], "model.json", target="state")
    saved = json.loads(Path("model.json").read_text("utf-8"))
    assert [feature["name"] for feature in saved["features"]] == list(TEXT)
    assert (saved["target"], saved["features"][4]["categories"]) == ("state", ["3", "4", "6", "80", "500"])


def altered(change: Any) -> Any:
    """A tree that changes its rows first, as a version of the library that was never tested might."""

    class Altered(tree.DecisionTreeRegressor):
        def predict(self, x: Any) -> Any:
            return super().predict(change(x))

    return Altered(max_depth=4).fit(NUMBERS, VALUE)


def test_a_difference_is_found_and_named_even_where_the_given_rows_agree() -> None:
    rows = NUMBERS[NUMBERS.load > 0][:30]
    assert "at or beside a threshold" in refusal(altered(lambda x: np.nextafter(x, np.float32("inf"))), rows)
    assert "holds a missing value" in refusal(altered(lambda x: x.fillna(-1e6)), rows)
    assert "holds a zero" in refusal(altered(lambda x: x.mask(x == 0)), rows)
    assert "holds -999" in refusal(altered(lambda x: x.mask(x == -999)), GAPS.fillna(-999))
    assert "30 of your rows" in refusal(altered(lambda x: -x), rows[rows.heat > 0].assign(heat=40))


def test_rows_that_float32_cannot_hold_are_refused() -> None:
    rows = WIDE + 1.7e9
    assert "Subtract any large offset" in refusal(linear.LinearRegression().fit(rows, VALUE), rows)


def test_a_new_category_counts_as_missing_and_the_user_is_told() -> None:
    model, x, y = CASES["one-hot logistic"]
    with pytest.warns(UserWarning, match="category of `mode` that training never saw"):
        spinney.convert(model.fit(x, y), x[:9], "other.json")
    assert "`new` never seen in training" in refusal(model, x[:9].assign(mode="new"))


@pytest.mark.parametrize(
    ("model", "y", "words"),
    [
        (ensemble.IsolationForest(n_estimators=2), None, "--anomaly"),
        (ensemble.AdaBoostRegressor(**FEW), VALUE, "weighted median"),
        (ensemble.BaggingRegressor(linear.Ridge()), VALUE, "BaggingRegressor over Ridge"),
        (ensemble.RandomForestRegressor(**FEW), np.c_[VALUE, THIRD], "several targets (2)"),
        (linear.PoissonRegressor(), THIRD, "logarithm"),
        (ensemble.HistGradientBoostingRegressor(loss="poisson", max_iter=1), THIRD, "`poisson`"),
        (pipe(decomposition.PCA(2), linear.Ridge()), VALUE, "the step `PCA`"),
        (pipe(pre.MinMaxScaler(), xgboost.XGBRegressor(missing=0, **XGB)), VALUE, "missing after a scaler"),
        (linear.SGDClassifier("log_loss"), THIRD, "probabilities=False"),
    ],
)
def test_what_cannot_be_reproduced_is_named(model: Any, y: Any, words: str) -> None:
    assert words in refusal(model.fit(NUMBERS, y))


def test_classes_alone_can_be_kept() -> None:
    model = pipe(pre.StandardScaler(), linear.SGDClassifier("modified_huber", random_state=0)).fit(NUMBERS, THIRD)
    spinney.convert(model, NUMBERS, "model.json", probabilities=False)
    assert predicted(NUMBERS).prediction.tolist() == model.predict(NUMBERS).tolist()


def test_a_file_of_the_users_is_left_alone() -> None:
    Path("settings.json").write_text("{}")
    with pytest.raises(spinney.ConversionError, match="force=True"):
        spinney.convert(linear.Ridge().fit(NUMBERS, VALUE), NUMBERS, Path("settings.json"))
    assert Path("settings.json").read_text() == "{}"


def test_the_installed_command_trains_and_exports() -> None:
    TEXT.assign(target=THIRD).to_csv("table.csv", index=False)
    trainer("train", "table.csv", "--target", "target", "--model", "tree")
    trainer("export", "trained.h")
    model, x, y = CASES["xgboost categories"]
    spinney.convert(model.fit(x, y), x, "model.json")
    trainer("export", "converted.h")
    assert "trained_classify" in Path("trained.h").read_text("utf-8")
    assert "converted_regress" in Path("converted.h").read_text("utf-8")

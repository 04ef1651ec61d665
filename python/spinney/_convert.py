"""Gathers an estimator for `trainer import`, and has the result checked against the estimator's own answers."""

import json
import os
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ._estimators import gather, library
from ._rows import Rows, is_frame, spell, write_table
from ._source import Answers, Source, quietly
from ._trainer import ConversionError, Outcome, installed, run_import
from ._trial import Trial

#: So many rows show which types each step of a pipeline gives.
SAMPLE_ROWS = 20


def convert(
    estimator: Any,
    rows: Any,
    path: str | os.PathLike[str] = "model.json",
    *,
    features: Sequence[str] | None = None,
    labels: Sequence[Any] | None = None,
    target: str = "target",
    probabilities: bool = True,
    missing: float = float("nan"),
    force: bool = False,
    trainer: str | os.PathLike[str] | None = None,
) -> None:
    """Writes a fitted estimator as a Spinney model, once that has given the estimator's own answers.

    They are compared on `rows`, on rows at and beside the thresholds, and on rows with missing values.

    Args:
        estimator: A model from scikit-learn, XGBoost or LightGBM, which may be inside pipelines and searches.
        rows: Rows as its `predict` takes them: a pandas frame, an array or a sparse matrix.
        path: Where the model goes.
        features: The columns' names, in place of the frame's or the estimator's.
        labels: The classes' names, in the order of `classes_`, in place of those.
        target: The column in which the trainer's commands find the right answers.
        probabilities: Whether `predict_proba` must be reproduced too, and not only the classes.
        missing: What a bare `xgboost.Booster` was given as `DMatrix(missing=...)`.
        force: Whether to replace a file that is not a Spinney model.
        trainer: The command to run, in place of the one that was installed with this package.

    Raises:
        ConversionError: The model cannot be reproduced, or an answer differs. Nothing is written.
    """
    if not hasattr(estimator, "predict"):
        raise TypeError(f"`estimator` must be a fitted model, and {type(estimator).__name__} has no `predict`")
    source = Source(estimator, probabilities and hasattr(estimator, "predict_proba"), missing)
    given = Rows.of(rows, _fitted_names(estimator))
    names = _names(estimator, given, features)
    gathered = _gathered(source, given, names, labels)
    flags = [f"--target={target}", f"--output={os.fspath(path)}", *(["--force"] if force else [])]

    with tempfile.TemporaryDirectory() as folder:
        importer = Importer(Path(trainer) if trainer else installed(), Path(folder))
        trial = Trial(source, given, names, importer.probes(gathered, given, names, flags))
        answers = source.answers(trial.rows, len(trial.labels))
        if gathered["threshold"]:
            # The threshold moves the probabilities, so those are compared first, without it.
            if answers.probabilities.size:
                unmoved = Answers(answers.probabilities.argmax(axis=1), answers.probabilities)
                importer.check(gathered | {"threshold": None}, trial, unmoved, [f"--output={folder}/unmoved.json"])
            answers = Answers(answers.predictions, answers.probabilities[:, :0])
        trial.check_float32()
        trial.check_new_categories()
        for note in importer.check(gathered, trial, answers, flags):
            warnings.warn(note, stacklevel=2)


def _fitted_names(estimator: Any) -> list[str]:
    if library(estimator) == "lightgbm":
        names = getattr(estimator, "booster_", estimator).feature_name()
        return [] if names[0] == "Column_0" else list(names)
    if library(estimator) == "xgboost":
        return list((estimator.get_booster() if hasattr(estimator, "get_booster") else estimator).feature_names or [])
    return list(getattr(estimator, "feature_names_in_", []))


def _names(estimator: Any, rows: Rows, features: Sequence[str] | None) -> list[str]:
    count = len(rows.columns)
    if features is not None:
        if len(features) != count:
            raise ValueError(f"`features` names {len(features)} columns, but the rows have {count}")
        return list(features)
    if is_frame(rows.original) and all(isinstance(name, str) for name in rows.original.columns):
        return list(rows.original.columns)
    fitted = _fitted_names(estimator)
    return fitted if len(fitted) == count else [f"x{index}" for index in range(count)]


def _gathered(source: Source, rows: Rows, names: list[str], labels: Sequence[Any] | None) -> dict[str, Any]:
    sample = rows.take(slice(SAMPLE_ROWS))
    # An estimator that is not fitted, or that these rows do not suit, says so here in its own words.
    found = source.predict(sample.for_estimator()).reshape(len(sample), -1)
    with quietly():
        fitted = gather(source.estimator, sample.for_estimator(), source.missing)
    # A booster may have classes that it does not list, and give a column for each.
    is_booster = bool(fitted["estimator"].keys() & {"xgboost", "lightgbm"})
    classes = source.classes if found.shape[1] == 1 else []
    if labels is not None and len(labels) != len(classes) and not is_booster:
        raise ValueError(f"`labels` names {len(labels)} classes, but the estimator has {len(classes)}")
    return {
        "gathered_by": "spinney.convert",
        "columns": [{"name": name, "centre": rows.centre(index)} for index, name in enumerate(names)],
        "targets": 1 if is_booster else found.shape[1],
        "labels": list(map(spell, classes if labels is None else labels)),
        "probabilities": source.probabilities,
        **fitted,
    }


class Importer:
    """`trainer import`, with a folder for the files that it reads."""

    def __init__(self, trainer: Path, folder: Path) -> None:
        self._trainer, self._source, self._table = trainer, folder / "gathered.json", folder / "rows.csv"

    def _run(self, gathered: dict[str, Any], flags: list[str]) -> Outcome:
        self._source.write_text(json.dumps(gathered, separators=(",", ":")), "utf-8")
        return run_import(self._trainer, self._source, *flags)

    def probes(self, gathered: dict[str, Any], rows: Rows, names: list[str], flags: list[str]) -> dict[str, Any]:
        write_table(self._table, list(zip(names, rows.columns, strict=True)))
        done = self._run(gathered, [*flags, f"--probes={self._table}"])
        if done.failure:
            raise ConversionError(done.failure)
        return done.probes

    def check(self, gathered: dict[str, Any], trial: Trial, answers: Answers, flags: list[str]) -> list[str]:
        """Saves the model if it gives these answers, and gives the trainer's notes."""
        columns = [(feature.name, trial.rows.columns[feature.column]) for feature in trial.features]
        predictions = np.array(trial.labels)[answers.predictions] if trial.labels else answers.predictions
        shares = zip((f"p_{label}" for label in trial.labels), answers.probabilities.T, strict=False)
        theirs = [("prediction", predictions), *shares]
        if taken := dict(columns).keys() & {"prediction", *(f"p_{label}" for label in trial.labels)}:
            raise ConversionError(f"the answers are called `{min(taken)}`, so name that column otherwise in `features`")
        write_table(self._table, [*columns, *theirs])
        done = self._run(gathered, [*flags, f"--check={self._table}"])
        if not done.failure:
            return done.notes
        differences = [difference for difference in done.differences if not difference["tie"]]
        if not differences:
            raise ConversionError(done.failure)
        kinds, cause = trial.describe(sorted({difference["row"] - 1 for difference in differences}))
        first = differences[0]
        row = ", ".join(f"{name}={spell(column[first['row'] - 1]) or 'NaN'}" for name, column in columns[:12])
        answer = f"{first['column']}: source {first['source']}, imported {first['imported']}"
        lines = [done.failure, f"They are {kinds}. The first has {row}, and for {answer}."]
        raise ConversionError("\n".join(lines if done.explained else [*lines, f"Most likely {cause}."]))

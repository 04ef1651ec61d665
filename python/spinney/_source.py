"""Asks an estimator for its own answers."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._estimators import library
from ._rows import Rows
from ._steps import is_a


@contextmanager
def quietly() -> Iterator[None]:
    """The libraries warn about rows that this package made up, which is nothing to the user."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield


@dataclass(frozen=True)
class Answers:
    #: Values, or the indices of classes.
    predictions: np.ndarray
    #: A column for each class, or none.
    probabilities: np.ndarray

    def numbers(self) -> np.ndarray:
        """The finest figures that there are for each row."""
        return self.probabilities if self.probabilities.size else self.predictions[:, None]


@dataclass(frozen=True)
class Source:
    estimator: Any
    #: Whether its `predict_proba` is to be reproduced.
    probabilities: bool
    #: What a bare XGBoost booster takes for missing.
    missing: float

    @property
    def classes(self) -> list[Any]:
        return list(getattr(self.estimator, "classes_", []))

    def predict(self, x: Any) -> np.ndarray:
        if library(self.estimator) == "xgboost" and is_a(self.estimator, "Booster"):
            import xgboost

            x = xgboost.DMatrix(x, missing=self.missing, enable_categorical=True)
        with quietly():
            return np.asarray(self.estimator.predict(x))

    def accepts(self, rows: Rows) -> bool:
        try:
            self.predict(rows.for_estimator())
        except (ValueError, TypeError):
            return False
        return True

    def answers(self, rows: Rows, classes: int) -> Answers:
        """`classes` is the number that the converted model has."""
        x, none = rows.for_estimator(), np.zeros((len(rows), 0))
        found = self.predict(x).reshape(len(rows), -1)
        if self.classes:
            index = {label: place for place, label in enumerate(self.classes)}
            with quietly():
                probabilities = np.asarray(self.estimator.predict_proba(x), float) if self.probabilities else none
            return Answers(np.array([index[label] for label in found[:, 0]]), probabilities)
        # A booster or a regressor with a classifier's objective gives probabilities, or the index of a class.
        if classes == 2 and found.shape[1] == 1 and not np.isin(found, (0, 1)).all():
            found = np.hstack([1 - found.astype(float), found])
        if found.shape[1] > 1:
            return Answers(found.argmax(axis=1), found.astype(float))
        return Answers(found[:, 0].astype(int if classes else float), none)

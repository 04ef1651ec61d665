"""The rows on which a converted model is compared with its source."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ._rows import Rows
from ._source import Source
from ._trainer import ConversionError

#: What each kind of row is called in a message, and what it points to if it is the first kind that differs.
KINDS = {
    "given": (
        "of your rows",
        "the estimator does something that its fitted numbers do not show, as an untested version of it may",
    ),
    "thresholds": ("rows at or beside a threshold", "the estimator compares or rounds in a way that was not foreseen"),
    "missing": ("rows with a missing value", "the estimator treats missing values in a way that was not foreseen"),
    "special": ("rows with a zero, a sentinel or a certain category", "the estimator treats that value apart"),
}
#: How far rounding the rows to float32 may move the answers: on average, and as a share of their range.
MAX_DRIFT = 0.01
#: Less than this share of the range is no change.
TOLERANCE = 1e-5


@dataclass(frozen=True)
class Feature:
    name: str
    #: The index of its column in the user's rows.
    column: int
    #: What each code stands for, and last a missing value. None for a number.
    values: np.ndarray | None


class Trial:
    """The user's rows as a device holds them, and then those of the trainer's probes that the source accepts."""

    def __init__(self, source: Source, given: Rows, names: list[str], probes: dict[str, Any]) -> None:
        self.labels: list[str] = probes["labels"]
        self.features = [
            Feature(name, column, given.values(column, categories) if categories else None)
            for name, categories in probes["features"]
            for column in [names.index(name)]
        ]
        # Nothing in a linear model hangs on one rounding, and its own sums in float32 would only add noise.
        self._source, self._given = source, replace(given, wide=probes["linear"])
        numeric = [feature.column for feature in self.features if feature.values is None]
        with np.errstate(over="ignore"):
            narrowed = {
                column: given.numbers(column).astype("f4").astype(given.columns[column].dtype) for column in numeric
            }
        self._narrowed = self._given.with_columns(narrowed)

        made = {
            kind: np.array(rows, np.float32).reshape(-1, len(self.features)) for kind, rows in probes["rows"].items()
        }
        refused = self._refuses_missing()
        made = {kind: rows[~np.isnan(rows[:, refused]).any(axis=1)] for kind, rows in made.items()}
        self.rows = self._narrowed.joined([self._decoded(rows) for rows in made.values()])
        self.kinds = np.repeat(["given", *made], [len(given), *map(len, made.values())])

    def _decoded(self, probes: np.ndarray) -> Rows:
        """Any column that is no feature keeps the first row's value."""
        rows = self._narrowed.take(np.zeros(len(probes), int))
        return rows.with_columns(
            {
                feature.column: values.astype(float).astype(rows.columns[feature.column].dtype)
                if feature.values is None
                else feature.values[np.nan_to_num(values, nan=-1).astype(int)]
                for feature, values in zip(self.features, probes.T, strict=True)
            }
        )

    def _with(self, feature: Feature, value: Any, rows: int = 1) -> Rows:
        first = self._narrowed.take(slice(rows))
        return first.with_columns({feature.column: np.full(len(first), value, first.columns[feature.column].dtype)})

    def _refuses_missing(self) -> list[int]:
        """The features in which the source takes no missing value."""
        gaps = [
            self._with(feature, np.nan if feature.values is None else feature.values[-1]) for feature in self.features
        ]
        if self._source.accepts(gaps[0].joined(gaps[1:])):
            return []
        return [index for index, rows in enumerate(gaps) if not self._source.accepts(rows)]

    def _numbers(self, rows: Rows) -> np.ndarray:
        return self._source.answers(rows, len(self.labels)).numbers()

    def check_float32(self) -> None:
        """A device's rows are float32. That moves a value that lies on a threshold, and can lose a signal outright."""
        exact, narrowed = self._numbers(self._given), self._numbers(self._narrowed)
        change, span = np.abs(exact - narrowed).max(axis=1), 1 if self.labels else np.ptp(exact)
        moved = int((change > np.maximum(TOLERANCE * span, 1e-6 * np.abs(exact).max(axis=1))).sum())
        fact = f"On {moved} of {len(exact)} rows, rounding to a device's float32 changes the estimator's own answer"
        if moved > 1 and change.mean() > MAX_DRIFT * span:
            raise ConversionError(f"{fact}. Subtract any large offset from its column, or train on float32 rows.")
        if moved:
            warnings.warn(f"{fact}. The model gives its answers for float32 rows.", stacklevel=3)

    def check_new_categories(self) -> None:
        """A device has no code for a category that training never saw, so it counts as missing."""
        for feature in self.features:
            if feature.values is None:
                continue
            new = "\N{REPLACEMENT CHARACTER}" if isinstance(feature.values[0], str) else max(feature.values[:-1]) + 1
            both = [self._with(feature, value, rows=50) for value in (new, feature.values[-1])]
            if (
                all(map(self._source.accepts, both))
                and np.ptp(list(map(self._numbers, both)), axis=0).max() > TOLERANCE
            ):
                warnings.warn(
                    f"A category of `{feature.name}` that training never saw will count as missing, "
                    "where the estimator tells the two apart.",
                    stacklevel=3,
                )

    def describe(self, differing: list[int]) -> tuple[str, str]:
        """Which kinds of row these indices are, and the likely cause."""
        kinds = self.kinds[differing].tolist()
        found = [kind for kind in KINDS if kind in kinds]
        return ", ".join(f"{kinds.count(kind)} {KINDS[kind][0]}" for kind in found), KINDS[found[0]][1]

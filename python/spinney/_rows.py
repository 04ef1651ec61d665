"""The user's rows by column, and the way back to the form that the estimator takes."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np


def is_missing(value: Any) -> bool:
    """Whether it is None, NaN or one of pandas' own marks."""
    return value is None or (value == value) is not True and (value == value) is not np.True_


def spell(value: Any) -> str:
    """A label, a category or a number as a table holds it."""
    if is_missing(value):
        return ""
    if isinstance(value, float | np.floating):
        return repr(float(value)).removesuffix(".0")
    return str(value)


def dense(matrix: Any) -> Any:
    return matrix.toarray() if hasattr(matrix, "toarray") else matrix


def is_frame(rows: Any) -> bool:
    return hasattr(rows, "iloc")


def is_category(dtype: Any) -> bool:
    return str(dtype) == "category"


def _column(values: Any) -> np.ndarray:
    """Numbers as float64, and anything else as objects."""
    if is_frame(values):
        if values.dtype.kind in "biuf":
            return np.asarray(values.to_numpy(float, na_value=np.nan))
        values = values.astype(object)
    values = np.asarray(values)
    return values.astype(float if values.dtype.kind in "biuf" else object)


@dataclass(frozen=True)
class Rows:
    """Columns of one length, and the rows that they came from, whose form they take again."""

    columns: list[np.ndarray]
    original: Any
    #: Whether the estimator is given float64 where the original has float32.
    wide: bool = False

    @classmethod
    def of(cls, rows: Any, fitted_names: Sequence[str]) -> "Rows":
        """Of a frame that has all of `fitted_names`, only those columns are taken."""
        if is_frame(rows) and rows.ndim == 2:
            if len(fitted_names) and set(fitted_names) <= set(rows.columns):
                rows = rows[list(fitted_names)]
            columns = [_column(rows.iloc[:, index]) for index in range(rows.shape[1])]
        else:
            if not hasattr(rows, "toarray"):
                # NumPy would make text of the numbers in a list that also holds text.
                rows = np.asarray(rows, object) if np.asarray(rows).dtype.kind in "US" else np.asarray(rows)
            columns = [_column(column) for column in dense(rows).T] if rows.ndim == 2 else []
        if not columns or not len(columns[0]):
            raise ValueError("`rows` must be a table of one row or more, with a column for each feature")
        return cls(columns, rows)

    def __len__(self) -> int:
        return len(self.columns[0])

    def take(self, rows: Any) -> "Rows":
        return replace(self, columns=[column[rows] for column in self.columns])

    def with_columns(self, columns: dict[int, np.ndarray]) -> "Rows":
        return replace(self, columns=[columns.get(index, own) for index, own in enumerate(self.columns)])

    def joined(self, others: Sequence["Rows"]) -> "Rows":
        parts = zip(*(rows.columns for rows in (self, *others)), strict=True)
        return replace(self, columns=[np.concatenate(part) for part in parts])

    def numbers(self, index: int) -> np.ndarray:
        column = self.columns[index]
        return np.array([np.nan if is_missing(x) else x for x in column], float) if column.dtype == object else column

    def centre(self, index: int) -> float | None:
        """The usual value of a column, or None unless it holds numbers."""
        column = self.columns[index]
        if column.dtype == object:
            present = [value for value in column if not is_missing(value)]
            if is_frame(self.original) or not all(isinstance(value, int | float | np.number) for value in present):
                return None
        numbers = self.numbers(index)
        finite = numbers[np.isfinite(numbers)]
        # The median, since a sentinel would drag a mean away from the readings.
        return float(np.median(finite)) if len(finite) else 0.0

    def values(self, index: int, texts: Sequence[str]) -> np.ndarray:
        """What these categories are in a column, and then what it holds for a missing one."""
        column = self.columns[index]
        dtype = self.original.dtypes.iloc[index] if is_frame(self.original) else None
        known = [*column, *getattr(dtype, "categories", [])] if column.dtype == object else []
        by_text = {"True": True, "False": False} | {spell(value): value for value in known}
        parse = str if any(isinstance(value, str) for value in known) else float
        values = [by_text[text] if text in by_text else parse(text) for text in texts]
        return np.array([*values, next(filter(is_missing, known), np.nan)], column.dtype)

    def for_estimator(self) -> Any:
        """The rows in the original's form, with a type that holds fractions and NaN for each column of numbers."""
        if not is_frame(self.original):
            dtype = self.original.dtype
            narrow = dtype == np.float32 and not self.wide
            matrix = np.column_stack(self.columns).astype(object if dtype.kind == "O" else "f4" if narrow else "f8")
            return type(self.original)(matrix) if hasattr(self.original, "toarray") else matrix

        import pandas as pd

        dtypes = list(self.original.dtypes)
        numeric = [getattr(dtype, "numpy_dtype", dtype) for dtype in dtypes if dtype.kind in "biuf"]
        all_narrow = bool(numeric) and np.result_type(*numeric) == np.float32

        def series(column: np.ndarray, dtype: Any) -> Any:
            if is_category(dtype):
                known = set(dtype.categories)
                new = [value for value in dict.fromkeys(column) if not is_missing(value) and value not in known]
                return pd.Categorical(column, [*dtype.categories, *new] if new else dtype.categories, dtype.ordered)
            if column.dtype == object:
                return pd.Series(column, dtype=dtype)
            return column.astype("f4" if (all_narrow or dtype == np.float32) and not self.wide else "f8")

        frame = pd.DataFrame(dict(enumerate(map(series, self.columns, dtypes))))
        return frame.set_axis(self.original.columns, axis=1)


def write_table(path: Path, columns: Sequence[tuple[str, np.ndarray]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, quoting=csv.QUOTE_ALL)
        table.writerow(name for name, _ in columns)
        table.writerows(zip(*(map(spell, column.tolist()) for _, column in columns), strict=True))
    return path

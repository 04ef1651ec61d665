#!/usr/bin/env python3
"""The linear learners, from the command line, beside known answers.

Writes results/linear_boston.csv (the elastic net's slopes on DATA/textbook/boston.csv), results/linear.csv
(supports and coefficients beside scikit-learn's) and results/linear_search.csv (scores with every setting left open).
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import linear_model
from sklearn.preprocessing import StandardScaler

from common import Data, Row, parser, tabular_sets, trainer, write_results

TOLERANCE = 1e-4
# (alpha, lambda), and the slope of medv on lstat for two rows and for all rows.
SLOPES = {
    (0.3, 5): (-1.299, -0.5357),
    (0.7, 5): (-1.107, -0.3950),
    (0.3, 20): (-0.236, -0.0432),
    (0.7, 20): (0.0, 0.0),
}


def weights(model: Path, features: int) -> np.ndarray:
    """A model.json's weights, with a row for each score."""
    linear = json.loads(model.read_text())["body"]["linear"]
    found = np.zeros((len(linear["bias"]), features))
    for term in linear["terms"]:
        found[:, term["feature"]] = term["weights"]
    return found


def boston(path: Path, folder: Path) -> Iterator[Row]:
    two_rows, model = folder / "two.csv", folder / "model.json"
    two_rows.write_text("lstat,medv\n29.55,23.7\n36.98,7.0\n")
    for (ratio, strength), slopes in SLOPES.items():
        for rows, expected, digits in zip((two_rows, path), slopes, (3, 4), strict=True):
            flags = "--model", "elastic-net", "--l1-ratio", ratio, "--lambda", strength
            trainer("train", rows, "--target", "medv", *flags, "--no-score", "-o", model)
            slope = round(float(weights(model, 1)[0, 0]), digits)
            yield {
                "rows": len(rows.read_text().splitlines()) - 1,
                "l1_ratio": ratio,
                "lambda": strength,
                "expected": expected,
                "slope": slope,
                "met": slope == expected,
            }


def pairs(data: Data) -> Iterator[tuple[Data, tuple[object, ...], Any]]:
    """Our flags and scikit-learn's estimator for one objective. The regressors take a class's index as a value."""
    values = Data(data.name, data.x, data.y, data.test_x, data.test_y, regression=True)
    (rows, features), deviation = data.x.shape, float(data.y.std())
    for terms in sorted({2, features // 2, features - 1}):
        yield values, ("omp", "--sparsity", terms), linear_model.OrthogonalMatchingPursuit(n_nonzero_coefs=terms)
    for ratio, share in (1.0, 0.05), (0.5, 0.1), (0.5, 0.002), (0.1, 0.02):
        strength = float(f"{share * deviation:.3g}")
        l1, l2 = strength * ratio, strength * (1 - ratio) / deviation
        peer = linear_model.ElasticNet(l1 + l2, l1_ratio=l1 / (l1 + l2), tol=1e-12, max_iter=10**6, precompute=True)
        yield values, ("elastic-net", "--l1-ratio", ratio, "--lambda", strength), peer
    yield values, ("ridge", "--lambda", 0.1), linear_model.Ridge(0.1 * rows / deviation)
    if not data.regression:
        for ratio, solver in (0.0, "newton-cholesky"), (0.5, "saga"):
            peer = linear_model.LogisticRegression(
                C=1 / (0.01 * rows), l1_ratio=ratio, solver=solver, tol=1e-9, max_iter=10**4, random_state=0
            )
            yield data, ("logistic", "--l1-ratio", ratio, "--lambda", 0.01), peer


def coefficients(data: Data, folder: Path) -> Iterator[Row]:
    scaler = StandardScaler().fit(data.x.astype(float))
    for rows, flags, peer in pairs(data):
        ours = weights(rows.train(folder, "--model", *flags), data.x.shape[1]) * scaler.scale_
        theirs = np.atleast_2d(peer.fit(scaler.transform(data.x.astype(float)), data.y).coef_)
        same_support, gap = bool(((ours != 0) == (theirs != 0)).all()), np.abs(ours - theirs)
        # The tolerance holds for the weights of the standardised features and of the raw ones.
        largest = float(max(gap.max(), (gap / scaler.scale_).max()))
        yield {
            "set": data.name,
            "model": " ".join(map(str, flags)),
            "weights": np.count_nonzero(ours),
            "same_support": same_support,
            "largest_difference": f"{largest:.1e}",
            "met": same_support and largest <= TOLERANCE,
        }


def searches(data: Data, folder: Path) -> Iterator[Row]:
    scaler = StandardScaler().fit(data.x.astype(float))
    peers = (
        {"omp": linear_model.OrthogonalMatchingPursuitCV(max_iter=data.x.shape[1])}
        | {"elastic-net": linear_model.ElasticNetCV(l1_ratio=[0.1, 0.5, 1])}
        if data.regression
        else {"omp": linear_model.RidgeClassifierCV(), "logistic": linear_model.LogisticRegression(max_iter=10**4)}
    )
    for name, peer in peers.items():
        model = data.train(folder, "--model", name)
        ours = np.array(trainer("predict", model, folder / "test.csv").split()[1:], float)
        theirs = peer.fit(scaler.transform(data.x), data.y).predict(scaler.transform(data.test_x))
        yield {
            "set": data.name,
            "model": name,
            "score": data.score(ours),
            "peer": type(peer).__name__,
            "peer_score": data.score(theirs),
        }


def main() -> None:
    arguments = parser(__doc__).parse_args()
    sets, textbook = tabular_sets(arguments), arguments.data / "textbook" / "boston.csv"
    with tempfile.TemporaryDirectory() as tmp:
        checks = [write_results("linear", (row for data in sets for row in coefficients(data, Path(tmp))))]
        if textbook.exists():
            checks.append(write_results("linear_boston", boston(textbook, Path(tmp))))
        else:
            print(f"{textbook} is not there, so Boston's slopes are not checked", file=sys.stderr)
        write_results("linear_search", (row for data in sets for row in searches(data, Path(tmp))))
    if not all(table["met"].all() for table in checks):
        sys.exit("some answers differ")


if __name__ == "__main__":
    main()

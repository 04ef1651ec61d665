#!/usr/bin/env python3
"""Trains LightGBM or XGBoost on a Dask cluster, converts the model, and shrinks it to a flash budget as model.json.

It needs `trainer` on the PATH, and also writes sample.csv and imported.json in the current folder.
"""

import argparse
import subprocess
from typing import Any

import dask.dataframe as dd
from dask.distributed import Client, wait

import spinney

SAMPLE_ROWS = 100_000


def fit(client: Client, x: Any, y: Any, arguments: argparse.Namespace) -> Any:
    """Trains on the cluster, and gives a model that predicts on this machine."""
    kind = "Regressor" if arguments.regression else "Classifier"
    if arguments.library == "lightgbm":
        import lightgbm

        model = getattr(lightgbm, f"DaskLGBM{kind}")(client=client, n_estimators=arguments.trees, verbose=-1)
        return model.fit(x, y).to_local()
    import xgboost.dask

    return getattr(xgboost.dask, f"DaskXGB{kind}")(n_estimators=arguments.trees).fit(x, y).get_booster()


def train(client: Client, arguments: argparse.Namespace) -> None:
    """Writes imported.json, and sample.csv with the rows that it was checked on."""
    types = {} if arguments.regression else {arguments.target: str}
    table = dd.read_csv(arguments.data, dtype=types, assume_missing=True).dropna(subset=[arguments.target])
    # Every worker needs rows of every class, also from a file that is sorted by class.
    parts = max(table.npartitions, 4 * len(client.nthreads()))
    table = table.repartition(npartitions=parts).shuffle(on=list(table.columns), ignore_index=True).persist()
    wait(table)
    client.rebalance()
    # A device's rows are float32, so train and check on those.
    x, y = table.drop(columns=arguments.target).astype("float32"), table[arguments.target]

    labels = [] if arguments.regression else sorted(y.unique().compute())
    if labels:
        y = y.map({label: index for index, label in enumerate(labels)}, meta=(y.name, "int64")).astype("int64")
    model = fit(client, x, y, arguments)

    sample = table.sample(frac=min(1.0, SAMPLE_ROWS / len(table)), random_state=0).compute()
    sample.to_csv("sample.csv", index=False)
    rows = sample.drop(columns=arguments.target).astype("float32")
    spinney.convert(model, rows, "imported.json", labels=labels or None, target=arguments.target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="CSV files of numeric features, as a path or a pattern such as 'logs/*.csv'")
    parser.add_argument("--target", required=True, help="the column to predict")
    parser.add_argument("--regression", action="store_true", help="the target holds values, not classes")
    parser.add_argument("--library", choices=["lightgbm", "xgboost"], default="lightgbm")
    parser.add_argument("--trees", type=int, default=100, help="boosting rounds")
    parser.add_argument("--flash", default="16K", help="the most flash for the model and its code")
    parser.add_argument("--scheduler", help="a cluster's address; without it, two local workers start")
    arguments = parser.parse_args()

    if arguments.scheduler:
        client = Client(arguments.scheduler)
    else:
        client = Client(n_workers=2, threads_per_worker=1, dashboard_address=None)
    with client:
        train(client, arguments)
    subprocess.run(["trainer", "shrink", "imported.json", "sample.csv", "--flash", arguments.flash], check=True)


if __name__ == "__main__":
    main()

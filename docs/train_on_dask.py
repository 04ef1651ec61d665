#!/usr/bin/env python3
"""Trains LightGBM on a Dask cluster, imports the model, and shrinks it to a flash budget as model.json.

It needs `trainer` on the PATH, and also writes lightgbm.txt, sample.csv and imported.json in the current folder.
"""

import argparse
import subprocess

import dask.dataframe as dd
import lightgbm
from dask.distributed import Client, wait

SAMPLE_ROWS = 100_000


def train(client: Client, arguments: argparse.Namespace) -> list[str]:
    """Writes lightgbm.txt, and sample.csv with the model's predictions. Gives the flags that name the classes."""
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
    kind = lightgbm.DaskLGBMClassifier if labels else lightgbm.DaskLGBMRegressor
    model = kind(client=client, n_estimators=arguments.trees, verbose=-1).fit(x, y).to_local()
    model.booster_.save_model("lightgbm.txt")

    sample = table.sample(frac=min(1.0, SAMPLE_ROWS / len(table)), random_state=0).compute()
    found = model.predict(sample.drop(columns=arguments.target).astype("float32"))
    prediction = [labels[int(index)] for index in found] if labels else found
    sample.assign(prediction=prediction).to_csv("sample.csv", index=False)
    return [f"--labels={label}" for label in labels]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="CSV files of numeric features, as a path or a pattern such as 'logs/*.csv'")
    parser.add_argument("--target", required=True, help="the column to predict")
    parser.add_argument("--regression", action="store_true", help="the target holds values, not classes")
    parser.add_argument("--trees", type=int, default=100, help="boosting rounds")
    parser.add_argument("--flash", default="16K", help="the budget for model.bin")
    parser.add_argument("--scheduler", help="a cluster's address; without it, two local workers start")
    arguments = parser.parse_args()

    if arguments.scheduler:
        client = Client(arguments.scheduler)
    else:
        client = Client(n_workers=2, threads_per_worker=1, dashboard_address=None)
    with client:
        labels = train(client, arguments)
    checked = ["--target", arguments.target, *labels, "--check", "sample.csv"]
    subprocess.run(["trainer", "import", "lightgbm.txt", *checked, "-o", "imported.json"], check=True)
    subprocess.run(["trainer", "shrink", "imported.json", "sample.csv", "--flash", arguments.flash], check=True)


if __name__ == "__main__":
    main()

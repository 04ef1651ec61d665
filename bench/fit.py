"""Training with trees, beside scikit-learn and LightGBM: scores, CPU time, threads and scaling.

Our time is the whole `trainer train --no-score` command, and a peer's is its `fit` alone. Both have one
thread, and a time is the least over the seeds. The Hitters job needs textbook/hitters.csv in the data folder.
The job `shapes` is the job `peers` on generated tables.
"""

import json
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from sklearn import ensemble, tree
from threadpoolctl import threadpool_limits

import common
import shapes
from common import Cost, Data, Row

STUMP = tree.DecisionTreeClassifier(max_depth=1)
# Our flags, and the peer's module, class and options.
MATCHES: dict[str, tuple[str, Any, str, dict[str, Any]]] = {
    "forest": ("--trees 100", ensemble, "RandomForest", {"n_estimators": 100}),
    "gbdt": ("--trees 100 --max-leaves 31", lightgbm, "LGBM", {"n_jobs": 1, "verbose": -1}),
    "adaboost": ("--trees 200", ensemble, "AdaBoost", {"estimator": STUMP, "n_estimators": 200}),
}


def train(rows: Path, task: str, flags: str, threads: int = 1) -> Cost:
    """Trains into model.json beside `rows`."""
    command = ["train", rows, "--target", "target", "--task", task, "--no-score", *flags.split()]
    return common.timed(threads, *command, output=rows.with_name("model.json"))


def hitters(source: Path, folder: Path) -> Iterator[Row]:
    """ln Salary on Years and Hits, as in James, Witten, Hastie and Tibshirani's chapter on trees."""
    table, rows, model = pd.read_csv(source), folder / "train.csv", folder / "model.json"
    table[["Years", "Hits"]].assign(target=np.log(table["Salary"])).to_csv(rows, index=False)

    def predictions(flags: str) -> pd.Series:
        train(rows, "regression", f"--model tree {flags}")
        return pd.Series([float(line.split(",")[0]) for line in common.trainer("predict", model, rows).split()[1:]])

    def figure(name: str, expected: float, measured: float) -> Row:
        return {"figure": name, "expected": expected, "measured": round(measured, 4)}

    for flags, rss in (
        ("--prune inf", 207.1537),
        ("--prune 0 --max-leaves 2", 115.0585),
        ("--prune 0 --max-leaves 3", 91.3299),
    ):
        yield figure(f"RSS with {flags}", rss, ((predictions(flags) - np.log(table["Salary"])) ** 2).sum())
    found = predictions("--prune 0 --max-leaves 3")
    for region, mean, count in (
        ("Years < 4.5", 5.1068, 90),
        ("Years > 4.5 and Hits < 117.5", 5.9984, 90),
        ("Years > 4.5 and Hits > 117.5", 6.7397, 83),
    ):
        leaf = found.loc[table.query(region).index].mean()
        yield figure(f"leaf for {region}", mean, leaf)
        yield figure(f"rows in the leaf for {region}", count, np.isclose(found, leaf).sum())
    for alpha, same in ((10.31, False), (10.33, True), (23.72, True), (23.74, False)):
        is_same = np.allclose(predictions(f"--prune {alpha}"), found, atol=1e-3)
        yield figure(f"--prune {alpha} gives that tree", int(same), int(is_same))


def beside_peers(sets: list[Data], seeds: int, folder: Path) -> Iterator[Row]:
    for data in sets:
        rows, test_rows = data.write(folder)
        for learner, (flags, family, name, options) in MATCHES.items():
            if learner == "adaboost" and data.regression:
                continue
            runs = []
            for seed in range(seeds):
                cost = train(rows, data.task, f"--model {learner} {flags} --seed {seed}")
                metrics = json.loads(common.trainer("evaluate", folder / "model.json", test_rows, "--json"))
                with threadpool_limits(1):
                    start = time.process_time()
                    peer = data.estimator(family, name, seed, **options)
                    peer_seconds = time.process_time() - start
                    peer_score = data.score(peer.predict(data.test_x))
                runs.append(
                    (metrics["r2" if data.regression else "accuracy"], peer_score, cost.cpu_seconds, peer_seconds)
                )
            figures = [*np.mean(runs, 0)[:2], *np.min(runs, 0)[2:]]
            names = "score", "peer_score", "cpu_seconds", "peer_cpu_seconds"
            yield {"set": data.name, "learner": learner, **dict(zip(names, np.round(figures, 4), strict=True))}


def summary(table: pd.DataFrame) -> Iterator[Row]:
    for learner, rows in table.groupby("learner", sort=False):
        scored, ratios = rows[rows["set"] != common.UNSCORED], rows["peer_cpu_seconds"] / rows["cpu_seconds"]
        yield {
            "learner": learner,
            "mean_score": round(scored["score"].mean(), 4),
            "peer_mean_score": round(scored["peer_score"].mean(), 4),
            "times_faster": round(common.geometric_mean(ratios), 2),
            "on_the_worst_set": round(ratios.min(), 2),
        }


def two_threads(sets: list[Data], folder: Path) -> Iterator[Row]:
    """The least wall-clock time of nine, for a forest of 100 trees. It needs two idle cores."""
    for data in sets:
        rows, _ = data.write(folder)
        flags = "--model forest --trees 100"
        runs = [[train(rows, data.task, flags, threads).wall_seconds for threads in (1, 2)] for _ in range(9)]
        one, two = np.min(runs, 0)
        yield {
            "set": data.name,
            "one_thread": round(one, 3),
            "two_threads": round(two, 3),
            "speedup": round(one / two, 2),
        }


def scaling(folder: Path) -> Iterator[Row]:
    """Two classes from Friedman's first function of five features, with noise and 15 idle ones. Best of three."""
    rows, first = folder / "train.csv", dict[str, float]()
    for count in (100_000, 1_000_000):
        random = np.random.default_rng(0)
        x = random.random((count, 20))
        y = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3] + 5 * x[:, 4]
        table = np.column_stack([x, y + random.normal(size=count) > 14.4])
        header = ",".join([*(f"x{index}" for index in range(20)), "target"])
        np.savetxt(rows, table, fmt=["%.6f"] * 20 + ["%d"], delimiter=",", header=header, comments="")
        for flags in ("--model gbdt --trees 100", "--model forest --trees 20 --max-depth 12"):
            cost = min((train(rows, "classification", flags) for _ in range(3)), key=lambda cost: cost.cpu_seconds)
            yield {
                "flags": flags,
                "rows": count,
                "cpu_seconds": round(cost.cpu_seconds, 2),
                "time_ratio": round(cost.cpu_seconds / first.setdefault(flags, cost.cpu_seconds), 1),
                "peak_mib": round(cost.peak_mib),
            }


def main() -> None:
    jobs = ["hitters", "peers", "shapes", "threads", "scaling"]
    parser = common.parser(__doc__)
    parser.add_argument("--jobs", nargs="+", choices=jobs, default=jobs, help="only these jobs")
    parser.add_argument("--seeds", type=int, default=5, help="how many seeds the scores are averaged over")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "hitters" in arguments.jobs:
            common.write_results("fit_hitters", hitters(arguments.data / "textbook" / "hitters.csv", folder))
        if "peers" in arguments.jobs:
            table = common.write_results("fit", beside_peers(common.tabular_sets(arguments), arguments.seeds, folder))
            common.write_results("fit_summary", summary(table))
        if "shapes" in arguments.jobs:
            table = common.write_results("fit_shapes", beside_peers(shapes.usual_sets(), arguments.seeds, folder))
            common.write_results("fit_shapes_summary", summary(table))
        if "threads" in arguments.jobs:
            common.write_results("fit_threads", two_threads(common.tabular_sets(arguments), folder))
        if "scaling" in arguments.jobs:
            common.write_results("fit_scaling", scaling(folder))


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""What the usual detectors reach on the sets in DATA/anomaly, with no size limit, as means over three seeds.

Each threshold lets 1% of the held-out training rows raise the alarm. Of recordings, whole groups are held out.
The seconds are those of finding it, without reading the files or measuring the windows.
"""

import json
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import cluster, ensemble, metrics, mixture, model_selection, neighbors, preprocessing

import common
from common import Row
from peer_recordings import SEEDS, usual_features, windows

FALSE_ALARMS = 0.01
FOLDS = 5
# From the rows to fit on, the rows to score and a seed, to how strange each is.
Peer = Callable[[np.ndarray, np.ndarray, int], np.ndarray]


def gaussians(x: np.ndarray, rows: np.ndarray, seed: int) -> np.ndarray:
    count = min(8, len(x) // 20)
    fitted = mixture.GaussianMixture(count, covariance_type="diag", reg_covar=0.01, random_state=seed).fit(x)
    return np.asarray(-fitted.score_samples(rows))


PEERS: dict[str, Peer] = {
    "gaussians-8": gaussians,
    "isolation-forest": lambda x, rows, seed: -ensemble.IsolationForest(random_state=seed).fit(x).score_samples(rows),
    "k-means-32": lambda x, rows, seed: cluster.KMeans(32, n_init=1, random_state=seed).fit(x).transform(rows).min(1),
    "neighbours-5": lambda x, rows, _: neighbors.NearestNeighbors().fit(x).kneighbors(rows)[0].mean(1),
}


def figures(scores: np.ndarray, threshold: float, truth: np.ndarray) -> dict[str, float]:
    """`at_best` is what a threshold would detect that was set for 1% of false alarms on these very rows."""
    normal, faulty = scores[truth == 0], scores[truth == 1]
    return {
        "auc": metrics.roc_auc_score(truth, scores),
        "detected": (faulty > threshold).mean(),
        "false_alarms": (normal > threshold).mean(),
        "at_best": (faulty > np.quantile(normal, 1 - FALSE_ALARMS)).mean(),
    }


def score(peer: Peer, x: np.ndarray, rows: np.ndarray, seed: int) -> np.ndarray:
    scaler = preprocessing.StandardScaler().fit(x)
    return peer(scaler.transform(x).astype("f8"), scaler.transform(rows).astype("f8"), seed)


def measure(folder: Path) -> Iterator[Row]:
    about = json.loads((folder / "about.json").read_text())
    if "window" in about:
        (w, groups), (test_w, truth) = windows(folder, "train", about["group"]), windows(folder, "test")
        x, test_x = usual_features(w), usual_features(test_w)
    else:
        test = pd.read_csv(folder / "test.csv")
        x, truth = pd.read_csv(folder / "train.csv").to_numpy(), test.pop("target").to_numpy()
        test_x, groups = test.to_numpy(), np.arange(len(x))
    folds = list(model_selection.GroupKFold(min(FOLDS, len(set(groups)))).split(x, groups=groups))
    for name, peer in PEERS.items():
        runs = []
        for seed in SEEDS:
            start = time.perf_counter()
            held_out = np.concatenate([score(peer, x[fit], x[rest], seed) for fit, rest in folds])
            threshold, seconds = np.quantile(held_out, 1 - FALSE_ALARMS), time.perf_counter() - start
            runs.append({**figures(score(peer, x, test_x, seed), threshold, truth), "seconds": seconds})
        yield {"set": folder.name, "peer": name, **pd.DataFrame(runs).mean().round(4)}


def main() -> None:
    folders = sorted(common.parser(__doc__).parse_args().data.glob("anomaly/*"))
    warnings.simplefilter("ignore")
    common.write_results("peer_anomaly", (row for folder in folders for row in measure(folder)))


if __name__ == "__main__":
    main()

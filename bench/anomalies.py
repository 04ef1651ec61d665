#!/usr/bin/env python3
"""`--anomaly` on the sets in DATA/anomaly, beside results/peer_anomaly.csv, and `--unknown` on the sets of recordings.

With --hide, each class is hidden from training in turn, beside a threshold on a forest's confidence.
"""

import io
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import common
import peer_anomalies
import peer_recordings
import recordings
from common import Row
from recordings import Recordings

UNKNOWN = ("--target", "target", "--unknown", "--false-alarms", 0.05, "--no-score")


def detect(folder: Path, model: Path, seed: int) -> Row:
    has_windows, test = "recording" in pd.read_csv(folder / "train.csv", nrows=1), pd.read_csv(folder / "test.csv")
    start = time.perf_counter()
    if has_windows:
        Recordings(folder).train(model, "--anomaly", "--flash", "10K", "--seed", seed)
    else:
        common.trainer("train", folder / "train.csv", "--anomaly", "--flash", "4K", "--seed", seed, "-o", model)
    seconds = time.perf_counter() - start
    answers = recordings.predictions(model, test)
    truth = peer_recordings.windows(folder, "test")[1] if has_windows else test["target"].to_numpy()
    figures = peer_anomalies.figures(answers["score"].to_numpy(), 1, truth)
    return {"set": folder.name, "recordings": has_windows, **figures, "seconds": seconds}


def detectors(data: Path, model: Path) -> Iterator[Row]:
    for folder in sorted(data.glob("anomaly/*")):
        runs = pd.DataFrame([detect(folder, model, seed) for seed in recordings.SEEDS])
        means = runs.drop(columns=["set", "recordings"]).mean().round(4)
        yield {"set": folder.name, "recordings": runs["recordings"].all(), **means}


def share_unknown(model: Path, rows: pd.DataFrame) -> float:
    return round(float((recordings.predictions(model, rows)["prediction"] == "unknown").mean()), 4)


def broken(data: Recordings, model: Path) -> Row:
    data.train(model, *UNKNOWN, "--blob", "12K")
    channels, test = data.about["channels"], data.rows("test")
    shape = (20 * data.about["window"], len(channels))
    signals = {
        "stuck": np.full(shape, 32767),
        "noise": np.random.default_rng(0).integers(-32768, 32768, shape),
        "tone": np.round(20_000 * np.sin(0.9 * np.arange(shape[0])[:, None] + np.arange(shape[1]))),
    }
    caught = {name: share_unknown(model, pd.DataFrame(x, columns=channels)) for name, x in signals.items()}
    return {"set": data.folder.name, **caught, "lost": share_unknown(model, test[test["target"] != "unknown"])}


def hidden(data: Recordings, model: Path) -> Iterator[Row]:
    """Both are a small forest, so that only the way to say "unknown" differs. The peer loses as many known windows."""
    train, test, kept = data.rows("train"), data.rows("test"), model.with_name("kept.csv")
    forest = ("--model", "forest", "--trees", 20, "--max-depth", 8, "--each-row", "sample")

    def confidence(rows: pd.DataFrame) -> np.ndarray:
        rows.to_csv(model.with_name("rows.csv"), index=False)
        printed = common.trainer("predict", model, model.with_name("rows.csv"), "--probabilities")
        return pd.read_csv(io.StringIO(printed)).filter(like="p_").max(axis=1).to_numpy()

    for label in sorted(set(train["target"]) - {"unknown"}):
        train[train["target"] != label].to_csv(kept, index=False)
        strange, known = test[test["target"] == label], test[~test["target"].isin([label, "unknown"])]
        data.train(model, *UNKNOWN, *forest, rows=kept)
        caught, lost = share_unknown(model, strange), share_unknown(model, known)
        data.train(model, "--target", "target", *forest, rows=kept)
        by_confidence = round(float((confidence(strange) < np.quantile(confidence(known), lost)).mean()), 4)
        yield {"set": data.folder.name, "hidden": label, "caught": caught, "lost": lost, "by_confidence": by_confidence}


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--hide", action="store_true")
    parser.add_argument("--detectors", action="store_true", help="leave out --unknown")
    arguments = parser.parse_args()
    sets = recordings.find(arguments.data, arguments.sets)
    with tempfile.TemporaryDirectory() as tmp:
        model = Path(tmp, "model.json")
        if arguments.hide:
            common.write_results("unknown_hidden", (row for data in sets for row in hidden(data, model)))
            return
        common.write_results("anomaly", detectors(arguments.data, model))
        if not arguments.detectors:
            common.write_results("unknown", (broken(data, model) for data in sets))


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""`--anomaly` on the sets in DATA/anomaly, beside results/peer_anomaly.csv, and `--unknown` on the sets of recordings.

With --hide, each class is hidden from training in turn, beside a threshold on a forest's confidence.
"""

import io
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import common
import recordings
from common import Row
from recordings import Recordings

UNKNOWN = ("--target", "target", "--unknown", "--false-alarms", 0.05, "--no-score")


def detect(folder: Path, model: Path) -> Row:
    has_windows = "recording" in pd.read_csv(folder / "train.csv", nrows=1)
    if has_windows:
        Recordings(folder).train(model, "--anomaly", "--blob", "8K")
    else:
        common.trainer("train", folder / "train.csv", "--anomaly", "--blob", "4K", "--no-score", "-o", model)
    scores = common.report("evaluate", model, folder / "test.csv")
    passed, found = (scores["classes"][index]["recall"] for index in (0, 1))
    figures = {"auc": scores["auc"], "detected": found, "false_alarms": 1 - passed}
    return {"set": folder.name, "recordings": has_windows, **{name: round(x, 4) for name, x in figures.items()}}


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
    forest = ("--model", "forest", "--trees", 20, "--max-depth", 8)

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
    arguments = parser.parse_args()
    sets = recordings.find(arguments.data, arguments.sets)
    with tempfile.TemporaryDirectory() as tmp:
        model = Path(tmp, "model.json")
        if arguments.hide:
            common.write_results("unknown_hidden", (row for data in sets for row in hidden(data, model)))
            return
        common.write_results("anomaly", (detect(folder, model) for folder in sorted(arguments.data.glob("anomaly/*"))))
        common.write_results("unknown", (broken(data, model) for data in sets))


if __name__ == "__main__":
    main()

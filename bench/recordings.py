#!/usr/bin/env python3
"""From raw samples to decisions on twelve sets of recordings, beside results/peer_recordings.csv.

A set is a folder with train.csv, test.csv and an about.json that gives its window, hop, channels and group.
Flash, RAM and cycles are those of the C header on a Cortex-M0+, from `i16` samples. RAM includes the stack.
"""

import io
import json
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import common
import mcu
from common import Row

SEEDS = range(3)
EVENT_HOP = 25
WIDEST = "--flash 16K"
LIMITS = [WIDEST, "--flash 8K --cycles 80000", "--flash 4K --cycles 30000"]
# The counts in one unit of a channel that is logged as fractions.
SCALE = 1000


@dataclass
class Recordings:
    folder: Path

    @property
    def about(self) -> dict[str, Any]:
        return dict(json.loads((self.folder / "about.json").read_text()))

    def rows(self, part: str) -> pd.DataFrame:
        return pd.read_csv(self.folder / f"{part}.csv")

    def train(self, model: Path, *flags: object, hop: int | None = None, rows: Path | None = None) -> None:
        """With the set's own window and hop, unless the flags have a window."""
        about, rows = self.about, rows or self.folder / "train.csv"
        window = [] if "--window" in flags else ["--window", about["window"], "--hop", hop or about["hop"]]
        roles = ["--recording", "recording", "--group", about["group"]]
        common.trainer("train", rows, *window, *roles, "-o", model, *flags)

    def counts(self) -> tuple[np.ndarray, list[str]]:
        """The test samples as a sensor would give them, and the flags for firmware that pushes those."""
        samples = self.rows("test")[self.about["channels"]]
        if (samples == samples.round()).all(axis=None):
            return samples.to_numpy("<i2"), ["--input", "i16"]
        scales = ",".join(f"{channel}={SCALE}" for channel in samples)
        return (samples * SCALE).round().to_numpy("<i2"), ["--input", "i16", "--scale", scales]

    def cost(self, model: Path) -> Row:
        facts, image = common.report("inspect", model), mcu.firmware(model, "header", "m0", "i16")
        window, stated = facts["window"], facts["costs"]["layouts"][0]["header"]
        run = mcu.run(image, self.counts()[0][: 12 * window["hop"]].reshape(12, -1))
        chosen: Row = next((row for row in facts["training"]["findings"].get("tradeoffs", []) if row["chosen"]), {})
        shape = {"window": window["length"], "layout": facts["layout"], "reads": chosen.get("reads", "")}
        figures = {"flash": image.flash, "ram": run.ram + run.stack, "cycles": run.cycles.max()}
        return {**shape, **figures, "stated_cycles": stated["cycles"]}


def predictions(model: Path, rows: pd.DataFrame) -> pd.DataFrame:
    rows.to_csv(model.with_name("rows.csv"), index=False)
    return pd.read_csv(io.StringIO(common.trainer("predict", model, model.with_name("rows.csv"))))


def find(data: Path, names: list[str] | None) -> list[Recordings]:
    folders = [*sorted(data.glob("recordings/*")), *data.glob("watch_exercises")]
    sets = [Recordings(folder) for folder in folders if not names or folder.name in names]
    if not sets:
        sys.exit(f"no recordings in {data}")
    return sets


def score(data: Recordings, model: Path, limits: str, seed: int) -> Row:
    """The time is that of the whole command, with its own score."""
    start = time.perf_counter()
    data.train(model, "--target", "target", "--seed", seed, *data.counts()[1], *limits.split())
    seconds, scores = time.perf_counter() - start, common.report("evaluate", model, data.folder / "test.csv")
    task = "accuracy" if "accuracy" in scores else "r2"
    run = {"set": data.folder.name, "limits": limits, "seed": seed, "measure": task, "score": round(scores[task], 4)}
    return {**run, **data.cost(model), "seconds": round(seconds, 1)}


def events(data: Recordings, model: Path, seed: int) -> Row:
    """The test clips are shuffled and joined, with an idle clip after each."""
    background, length = ["idle", "unknown"], data.about["window"]
    flags = [*data.counts()[1], *WIDEST.split(), "--background", ",".join(background)]
    data.train(model, "--target", "target", "--seed", seed, *flags, hop=EVENT_HOP)
    clips = [clip for _, clip in data.rows("test").groupby("recording", sort=False)]
    idle, random = [clip for clip in clips if clip["target"].iloc[0] == "idle"], np.random.default_rng(seed)
    joined = [clip for at in random.permutation(len(clips)) for clip in (clips[at], idle[random.integers(len(idle))])]
    starts = np.cumsum([0, *map(len, joined)])
    gestures = {start: clip["target"].iloc[0] for start, clip in zip(starts, joined, strict=False)}
    gestures = {start: label for start, label in gestures.items() if label not in background}
    found = predictions(model, pd.concat(joined).assign(recording=0))
    hits = sum(
        ((found["prediction"] == label) & ((found["start"] - start).abs() <= length / 2)).any()
        for start, label in gestures.items()
    )
    counts = {"hits": hits, "misses": len(gestures) - hits, "false": len(found) - hits}
    return {"seed": seed, **counts, "f1": round(2 * hits / (len(gestures) + len(found)), 4), **data.cost(model)}


def main() -> None:
    arguments = common.parser(__doc__).parse_args()
    sets = {data.folder.name: data for data in find(arguments.data, arguments.sets)}
    runs = [(data, limits) for limits in [*LIMITS, f"{WIDEST} --window auto"] for data in sets.values()]
    values = [about.parent for about in sorted(arguments.data.glob("values/*/about.json"))]
    runs += [(Recordings(folder), WIDEST) for folder in values if not arguments.sets or folder.name in arguments.sets]
    with tempfile.TemporaryDirectory() as tmp:
        model = Path(tmp, "model.json")
        scores = (score(data, model, limits, seed) for data, limits in runs for seed in SEEDS)
        rows = common.write_results("recordings", scores)
        figures = ["score", "flash", "cycles", "seconds"]
        print(rows.groupby(["measure", "limits", "set"])[figures].mean().to_string())
        print(rows.groupby(["measure", "limits"]).agg({"score": "mean", "cycles": "median", "seconds": "max"}))
        if "wand_gestures" in sets:
            print(common.write_results("events", (events(sets["wand_gestures"], model, seed) for seed in SEEDS)))


if __name__ == "__main__":
    main()

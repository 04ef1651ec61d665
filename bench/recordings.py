#!/usr/bin/env python3
"""From raw samples to decisions on six sets of recordings, beside results/peer_recordings.csv.

A set is a folder with train.csv, test.csv and an about.json that gives its window, hop, channels and group.
Flash, RAM and cycles are those of the C header on a Cortex-M0+, from `f32` samples. RAM includes the stack.
"""

import io
import json
import sys
import tempfile
from collections.abc import Iterator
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


@dataclass
class Recordings:
    folder: Path

    @property
    def about(self) -> dict[str, Any]:
        return dict(json.loads((self.folder / "about.json").read_text()))

    def rows(self, part: str) -> pd.DataFrame:
        return pd.read_csv(self.folder / f"{part}.csv")

    def train(self, model: Path, *flags: object, hop: int | None = None, rows: Path | None = None) -> None:
        about = self.about
        window = ["--window", about["window"], "--hop", hop or about["hop"], "--recording", "recording"]
        rows = rows or self.folder / "train.csv"
        common.trainer("train", rows, *window, "--group", about["group"], "--no-score", "-o", model, *flags)

    def cost(self, model: Path) -> Row:
        facts, image = common.report("inspect", model), mcu.firmware(model, "header", "m0")
        samples = self.rows("test")[facts["channels"]].to_numpy("<f4")[: 12 * facts["window"]["hop"]]
        run, stated = mcu.run(image, samples.reshape(12, -1)), facts["costs"]["layouts"][0]["header"]
        figures = {"flash": image.flash, "ram": run.ram + run.stack, "cycles": run.cycles.max()}
        return {"layout": facts["layout"], **figures, "stated_cycles": stated["cycles"]}


def predictions(model: Path, rows: pd.DataFrame) -> pd.DataFrame:
    rows.to_csv(model.with_name("rows.csv"), index=False)
    return pd.read_csv(io.StringIO(common.trainer("predict", model, model.with_name("rows.csv"))))


def find(data: Path, names: list[str] | None) -> list[Recordings]:
    folders = [*sorted(data.glob("recordings/*")), *data.glob("watch_exercises")]
    sets = [Recordings(folder) for folder in folders if not names or folder.name in names]
    if not sets:
        sys.exit(f"no recordings in {data}")
    return sets


def accuracy(data: Recordings, model: Path, limits: str, seed: int) -> Row:
    used = common.child_seconds()
    data.train(model, "--target", "target", "--seed", seed, *limits.split())
    seconds, score = common.child_seconds() - used, common.report("evaluate", model, data.folder / "test.csv")
    run = {"set": data.folder.name, "limits": limits, "seed": seed, "score": round(score["accuracy"], 4)}
    return {**run, **data.cost(model), "cpu_seconds": round(seconds)}


def events(data: Recordings, model: Path) -> Iterator[Row]:
    """The test clips are shuffled and joined, with an idle clip after each."""
    background, length = ["idle", "unknown"], data.about["window"]
    data.train(model, "--target", "target", "--flash", "12K", "--background", ",".join(background), hop=EVENT_HOP)
    clips, cost = [clip for _, clip in data.rows("test").groupby("recording", sort=False)], data.cost(model)
    idle = [clip for clip in clips if clip["target"].iloc[0] == "idle"]
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        joined = [
            clip for at in random.permutation(len(clips)) for clip in (clips[at], idle[random.integers(len(idle))])
        ]
        starts = np.cumsum([0, *map(len, joined)])
        gestures = {start: clip["target"].iloc[0] for start, clip in zip(starts, joined, strict=False)}
        gestures = {start: label for start, label in gestures.items() if label not in background}
        found = predictions(model, pd.concat(joined).assign(recording=0))
        hits = sum(
            ((found["prediction"] == label) & ((found["start"] - start).abs() <= length / 2)).any()
            for start, label in gestures.items()
        )
        counts = {"hits": hits, "misses": len(gestures) - hits, "false": len(found) - hits}
        yield {"shuffle": seed, **counts, "f1": round(2 * hits / (len(gestures) + len(found)), 4), **cost}


def main() -> None:
    arguments = common.parser(__doc__).parse_args()
    sets = {data.folder.name: data for data in find(arguments.data, arguments.sets)}
    runs = [(data, "--flash 12K") for data in sets.values()]
    if "watch_exercises" in sets:
        runs.append((sets["watch_exercises"], "--flash 12K --cycles 50000 --ram 2K"))
    with tempfile.TemporaryDirectory() as tmp:
        model = Path(tmp, "model.json")
        rows = (accuracy(data, model, limits, seed) for seed in SEEDS for data, limits in runs)
        print(common.write_results("recordings", rows).groupby(["limits", "set"])["score"].agg(["mean", np.ptp]))
        if "wand_gestures" in sets:
            common.write_results("events", events(sets["wand_gestures"], model))


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""20 trees of depth 8 as C and as Rust, beside the peers in results/peer_speed.csv. Draws docs/speed.svg.

Each of our figures is the better of two optimisation levels, as the peers' are.
"""

import io
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt

import common
import mcu
from common import Data, Row

LEVELS = {"C": ("s", "2"), "Rust": ("s", "3")}
BUILDS = {"C": "header", "Rust": "module"}
CORES = {"m0": "Cortex-M0", "m4f": "Cortex-M4F"}
PEERS = {
    "i16": {"emlearn-inline-int16": "emlearn, inline", "emlearn-loadable-int16": "emlearn, loadable"},
    "f32": {"emlearn-inline-float": "emlearn, inline", "m2cgen": "m2cgen"},
}


def link(model: Path, language: str, data: Data, cpu: str, level: str) -> mcu.Image:
    """Firmware that predicts from rows of this data's type with the model's model.h or model.rs."""
    return mcu.firmware(model, BUILDS[language], cpu, mcu.sample_type(data), level, optimize="speed")


def measure(data: Data) -> Iterator[Row]:
    for rows, fed in (("i16", data.as_int16()), ("f32", data)):
        with tempfile.TemporaryDirectory() as tmp:
            model = fed.train(Path(tmp), "--model", "forest", "--trees", 20, "--max-depth", 8)
            for language, levels in LEVELS.items():
                for cpu in mcu.CPUS:
                    images = {level: link(model, language, fed, cpu, level) for level in levels}
                    runs = {level: mcu.run(image, fed.timed_rows(), data.regression) for level, image in images.items()}
                    _, fastest = min((run.instructions.mean(), level) for level, run in runs.items())
                    yield {
                        "set": data.name,
                        "task": data.task,
                        "rows": rows,
                        "language": language,
                        "cpu": cpu,
                        "flash": min(image.flash for image in images.values()),
                        "stack": runs[fastest].stack,
                        "level": fastest,
                        "mean": round(runs[fastest].instructions.mean()),
                        "max": runs[fastest].instructions.max(),
                        "mean_at_s": round(runs["s"].instructions.mean()),
                        "score": data.score(mcu.run(images[fastest], fed.test_x, data.regression).answers),
                    }


def compare(ours: pd.DataFrame, theirs: pd.DataFrame) -> Iterator[Row]:
    for (rows, cpu, language), group in ours.groupby(["rows", "cpu", "language"]):
        for peer in PEERS[str(rows)]:
            pair = group.merge(theirs[theirs["peer"] == peer], on=["set", "cpu"], suffixes=("", "_peer"))
            fewer, scored = pair["mean_peer"] / pair["mean"], pair[pair["set"] != common.UNSCORED]
            yield {
                "rows": rows,
                "cpu": cpu,
                "language": language,
                "peer": peer,
                **{name: round(common.geometric_mean(pair[name])) for name in ("mean", "mean_peer", "max", "max_peer")},
                "fewer": round(common.geometric_mean(fewer), 2),
                "fewer_for_classes": round(common.geometric_mean(fewer[pair["task"] == "classification"]), 2),
                "fewer_least": round(fewer.min(), 2),
                "flash_ratio": round(common.geometric_mean(pair["flash"] / pair["flash_peer"]), 2),
                "flash_ratio_most": round((pair["flash"] / pair["flash_peer"]).max(), 2),
                "score": round(scored["score"].mean(), 4),
                "score_peer": round(scored["score_peer"].mean(), 4),
            }


def draw(summary: pd.DataFrame, path: Path) -> None:
    plt.rcParams.update({"svg.hashsalt": "spinney", "svg.fonttype": "none", "font.size": 10})
    figure, grid = plt.subplots(2, 2, figsize=(9, 4.4), layout="constrained")
    for axes, (rows, cpu) in zip(grid.flat, [(rows, cpu) for rows in PEERS for cpu in CORES], strict=True):
        panel = summary[(summary["rows"] == rows) & (summary["cpu"] == cpu)]
        ours, theirs = panel.drop_duplicates("language"), panel.drop_duplicates("peer")
        names = [*("Spinney, " + ours["language"]), *theirs["peer"].map(PEERS[rows])]
        means, worst = [*ours["mean"], *theirs["mean_peer"]], [*ours["max"], *theirs["max_peer"]]
        colours = ["#2e7d46"] * len(ours) + ["#7d848c"] * len(theirs)
        bars = axes.barh(names, worst, color=colours, alpha=0.3)
        axes.barh(names, means, color=colours)
        axes.bar_label(bars, [f"{mean:,} ({most:,})" for mean, most in zip(means, worst, strict=True)], padding=4)
        axes.set_title(f"{CORES[cpu]}, {rows} rows", loc="left", fontweight="bold", fontsize=10)
        axes.set(xlim=(0, 1.55 * max(worst)), xticks=[])
        axes.invert_yaxis()
        axes.tick_params(length=0)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.suptitle("Instructions per prediction: mean (worst row). Fewer is better.")
    figure.supxlabel(
        "20 trees of depth 8; geometric means over the data sets. Instructions are not cycles.", fontsize=9
    )
    figure.savefig(path, metadata={"Date": None})


def compile_times() -> Iterator[Row]:
    """CPU seconds to compile a forest of over 100,000 splits, grown on noise, and whether it is right."""
    mcu.meter_path()
    # The meter keeps what it has compiled.
    shutil.rmtree(common.ROOT / "target" / "meter" / "objects", ignore_errors=True)
    random = np.random.default_rng(0)
    x, y = random.normal(size=(20_000, 20)).astype("<f4"), random.integers(5, size=20_000)
    data = Data("noise", x, y, x[:200], y[:200], regression=False)
    with tempfile.TemporaryDirectory() as tmp:
        model = data.train(Path(tmp), "--model", "forest", "--trees", 20)
        splits = model.read_text().count('"threshold"')
        expected = pd.read_csv(io.StringIO(common.trainer("predict", model, Path(tmp, "test.csv"))))["prediction"]
        for language, levels in LEVELS.items():
            for level in levels:
                before = common.child_seconds()
                image = link(model, language, data, "m4f", level)
                seconds = common.child_seconds() - before
                yield {
                    "language": language,
                    "level": level,
                    "splits": splits,
                    "cpu_seconds": round(seconds),
                    "flash": image.flash,
                    "agrees": (mcu.run(image, data.test_x).answers == expected).all(),
                }


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--compile-time", action="store_true", help="time the compilers on a large model instead")
    arguments = parser.parse_args()
    if arguments.compile_time:
        common.write_results("compile_time", compile_times())
        return
    ours = common.write_results("speed", (row for data in common.tabular_sets(arguments) for row in measure(data)))
    summary = common.write_results("speed_summary", compare(ours, pd.read_csv(common.RESULTS / "peer_speed.csv")))
    draw(summary, common.ROOT / "docs" / "speed.svg")


if __name__ == "__main__":
    main()

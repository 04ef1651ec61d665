#!/usr/bin/env python3
"""`--model auto` within limits on a Cortex-M0+, beside results/peer_budget.csv. Draws docs/budget.svg.

Flash is the whole linked size of the C header, code included. The test rows choose nothing.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from matplotlib import pyplot as plt

import common
import mcu
from common import Data, Row

# The whole flash, and the limit on cycles.
BUDGETS = [(1024, 5000), (4096, 10_000), (4096, 0), (16384, 0)]


def measure(data: Data, budget: int, cycles: int) -> Row:
    common.trainer_path()
    with tempfile.TemporaryDirectory() as tmp:
        used = common.child_seconds()
        model = data.train(Path(tmp), "--flash", budget, *(["--cycles", cycles] if cycles else []))
        seconds, facts = common.child_seconds() - used, common.report("inspect", model)
        image, in_rust = (mcu.firmware(model, build, "m0") for build in ("header", "blob"))
    rows, stated = data.timed_rows()[::4], facts["costs"]["layouts"][0]["header"]
    return {
        "set": data.name,
        "budget": budget,
        "limit": cycles,
        "flash": image.flash,
        "stated_flash": stated["flash"],
        "cycles": mcu.run(image, rows).cycles.max(),
        "stated_cycles": stated["cycles"],
        "blob_cycles": mcu.run(in_rust, rows).cycles.max(),
        "score": data.score(mcu.run(image, data.test_x, data.regression).answers),
        "layout": facts["layout"],
        "cpu_seconds": round(seconds),
    }


def summarise(ours: pd.DataFrame) -> Iterator[Row]:
    for _, rows in ours.groupby(["budget", "limit"], sort=False):
        yield {
            "budget": rows["budget"].iloc[0],
            "limit": rows["limit"].iloc[0],
            "score": round(rows["score"].mean(), 4),
            "cycles": round(common.geometric_mean(rows["cycles"])),
            "most_cycles": rows["cycles"].max(),
            "most_blob_to_header": round((rows["blob_cycles"] / rows["cycles"]).max(), 2),
        }


def draw(ours: pd.DataFrame, theirs: pd.DataFrame, path: Path) -> None:
    plt.rcParams.update({"svg.hashsalt": "spinney", "svg.fonttype": "none", "font.size": 10})
    figure, (by_flash, by_cycles) = plt.subplots(1, 2, figsize=(8, 3.6), layout="constrained", sharey=True)
    best = ours.groupby("budget")["score"].max()
    by_flash.plot(best.index / 1024, best, marker="o", color="#2e7d46", label="Spinney, code included")
    for peer, name, line in (("lightgbm-8B", "LightGBM at 8 bytes a split", ":"), ("emlearn", "emlearn", "-")):
        scores = theirs[theirs["peer"] == peer].groupby("budget")["score"].mean()
        by_flash.plot(scores.index / 1024, scores, line, marker="o", color="#7d848c", label=name)
    by_flash.set_xscale("log", base=2)
    by_flash.set_xticks([1, 4, 16, 64], ["1 KiB", "4 KiB", "16 KiB", "64 KiB"])
    by_flash.set(xlabel="Flash", ylabel="Mean test score (accuracy or R²)")
    by_flash.legend(frameon=False, loc="lower right")
    by_cycles.plot(ours["cycles"], ours["score"], marker="o", color="#2e7d46")
    for cycles, score, budget in zip(ours["cycles"], ours["score"], ours["budget"], strict=True):
        by_cycles.annotate(f"{budget // 1024} KiB", (cycles, score), xytext=(0, -14), textcoords="offset points")
    by_cycles.set(xlabel="Spinney's worst-case cycles on Cortex-M0+", xlim=(0, ours["cycles"].max() * 1.15))
    for axes in (by_flash, by_cycles):
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    sets = [data for data in common.tabular_sets(common.parser(__doc__).parse_args()) if data.name != common.UNSCORED]
    ours = common.write_results("budget", (measure(data, *budget) for budget in BUDGETS for data in sets))
    theirs = pd.read_csv(common.RESULTS / "peer_budget.csv")
    theirs = theirs[theirs["set"].isin(ours["set"])]
    draw(common.write_results("budget_summary", summarise(ours)), theirs, common.ROOT / "docs" / "budget.svg")


if __name__ == "__main__":
    main()

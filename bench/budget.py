#!/usr/bin/env python3
"""`--model auto` in 4 and 16 KiB of Cortex-M4F flash, beside results/peer_budget.csv. Draws docs/budget.svg.

Flash is the whole linked size of the C header, walker included. The test rows choose nothing.
"""

import json
import resource
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from matplotlib import pyplot as plt

import common
import mcu
import speed
from common import Data, Row

# For each of our budgets, the budget in which emlearn is to be matched.
BUDGETS = {4096: 16384, 16384: 65536}
# About what the walker adds, less the blob's frame, header and labels, which a C header does not link.
WALKER = 288


def child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(data: Data, budget: int) -> Row:
    common.trainer_path()
    flash = budget - WALKER
    with tempfile.TemporaryDirectory() as tmp:
        header = Path(tmp, "model.h")
        while True:
            started, used = time.perf_counter(), child_seconds()
            model = data.train(Path(tmp), "--flash", flash)
            seconds, cpu_seconds = time.perf_counter() - started, child_seconds() - used
            common.trainer("export", header, "--from", model)
            images = {cpu: speed.link(header, data, cpu, "s") for cpu in mcu.CPUS}
            if images["m4f"].flash <= budget:
                break
            flash -= images["m4f"].flash - budget + 16
        facts = json.loads(common.trainer("inspect", model, "--json"))
    runs = {cpu: mcu.run(image, data.timed_rows()[::5], data.regression) for cpu, image in images.items()}
    return {
        "set": data.name,
        "budget": budget,
        "blob": facts["bytes"],
        "flash": images["m4f"].flash,
        "score": data.score(mcu.run(images["m4f"], data.test_x, data.regression, count=False).answers),
        "winner": facts["training"]["findings"]["facts"]["winner"],
        "trees": facts["trees"],
        "comparisons": facts["max_comparisons"],
        **{f"instructions_{cpu}": round(run.instructions.mean()) for cpu, run in runs.items()},
        "seconds": round(seconds),
        "cpu_seconds": round(cpu_seconds),
    }


def compare(scores: pd.DataFrame) -> Iterator[Row]:
    for budget, roomier in BUDGETS.items():
        ours, emlearn = scores["Spinney", budget], scores["emlearn", roomier]
        yield {
            "budget": budget,
            "score": round(ours.mean(), 4),
            "emlearn_in_four_times": round(emlearn.mean(), 4),
            "lightgbm_8B": round(scores["lightgbm-8B", budget].mean(), 4),
            "worst_against_emlearn": round((ours - emlearn).min(), 4),
        }


def draw(means: "pd.Series[float]", path: Path) -> None:
    plt.rcParams.update({"svg.hashsalt": "spinney", "svg.fonttype": "none", "font.size": 10})
    figure, axes = plt.subplots(figsize=(7, 3.6), layout="constrained")
    for tool, name, colour, line in (
        ("Spinney", "Spinney, walker included", "#2e7d46", "-"),
        ("lightgbm-8B", "LightGBM at 8 bytes a split, leaves and code free", "#7d848c", ":"),
        ("emlearn", "emlearn", "#7d848c", "-"),
    ):
        scores = means.xs(tool)
        axes.plot(scores.index / 1024, scores, line, marker="o", color=colour, label=name)
    axes.set_xscale("log", base=2)
    axes.set_xticks([4, 16, 64], ["4 KiB", "16 KiB", "64 KiB"])
    axes.set(xlabel="Flash on Cortex-M4F", ylabel="Mean test score (accuracy or R²)")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    sets = common.tabular_sets(common.parser(__doc__).parse_args())
    ours = common.write_results("budget", (measure(data, budget) for budget in BUDGETS for data in sets))
    both = pd.concat([ours.assign(peer="Spinney"), pd.read_csv(common.RESULTS / "peer_budget.csv")])
    scores = (
        both[both["set"] != common.UNSCORED].pivot(index="set", columns=["peer", "budget"], values="score").dropna()
    )
    common.write_results("budget_summary", compare(scores))
    draw(scores.mean(), common.ROOT / "docs" / "budget.svg")


if __name__ == "__main__":
    main()

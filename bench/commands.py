"""The time of every command on generated tables, small and large, on one thread and on two.

Each figure is the least of some runs. The wall-clock times need two idle cores.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import lightgbm

import common
import shapes
from common import Data, Row

TABLES = {
    "small_classes": (shapes.two_rings, 600),
    "small_values": (shapes.houses, 2_000),
    "large_classes": (shapes.grains, 200_000),
    "large_values": (shapes.mixtures, 100_000),
}
# A command is run again until it has taken this long, or so many times.
ENOUGH_SECONDS = 10
MOST_RUNS = 9


def commands(data: Data, folder: Path) -> dict[str, tuple[list[object], Path | None]]:
    """Each command's arguments and output. Those that read a model take the forest, which is the largest."""
    rows, _ = data.write(folder)
    forest, foreign = folder / "forest.json", folder / "lightgbm.txt"
    data.estimator(lightgbm, "LGBM", n_jobs=1, verbose=-1).booster_.save_model(foreign)
    train = ["train", rows, "--target", "target"]
    return {
        "train": (train, folder / "model.json"),
        "train --model forest": ([*train, "--model", "forest", "--trees", 30], forest),
        "train --model gbdt": ([*train, "--model", "gbdt"], folder / "boosted.json"),
        "predict": (["predict", forest, rows], None),
        "evaluate": (["evaluate", forest, rows], None),
        "report": (["report", forest, rows], folder / "report.html"),
        "export model.bin": (["export", "--from", forest], folder / "model.bin"),
        "export model.h": (["export", "--from", forest], folder / "model.h"),
        "import": (["import", foreign], folder / "imported.json"),
        "shrink --flash 8K": (["shrink", forest, rows, "--flash", "8K"], folder / "shrunk.json"),
    }


def measure(tables: list[str], enough_seconds: float, folder: Path) -> Iterator[Row]:
    for table in tables:
        for name, (arguments, output) in commands(shapes.generate(*TABLES[table]), folder).items():
            ones, twos = list[common.Cost](), list[common.Cost]()
            while not ones or (len(ones) < MOST_RUNS and sum(cost.wall_seconds for cost in ones) < enough_seconds):
                ones.append(common.timed(1, *arguments, output=output))
                twos.append(common.timed(2, *arguments, output=output))
            one, two = (min(cost.wall_seconds for cost in costs) for costs in (ones, twos))
            yield {
                "table": table,
                "command": name,
                "cpu_seconds": round(min(cost.cpu_seconds for cost in ones), 3),
                "one_thread": round(one, 3),
                "two_threads": round(two, 3),
                "speedup": round(one / two, 2),
                "peak_mib": round(ones[0].peak_mib),
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES), help="only these tables")
    parser.add_argument("--seconds", type=float, default=ENOUGH_SECONDS, help="how long to repeat each command for")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        common.write_results("commands", measure(arguments.tables, arguments.seconds, Path(folder)))


if __name__ == "__main__":
    main()

"""What the benchmarks share: data sets, the trainer, and the files of results."""

import argparse
import csv
import functools
import json
import os
import resource
import subprocess
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import metrics

ROOT = Path(__file__).resolve().parent.parent
RESULTS = ROOT / "bench" / "results"
# Its test period drifts, so the seed alone moves a forest's accuracy by 0.03.
UNSCORED = "occupancy"
Row = Mapping[str, object]
# A child's peak memory starts at its parent's, so the trainer is started from a small process.
METER = """
import os, sys, time
start, quiet = time.perf_counter(), [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass
class Data:
    """A folder with train.csv, test.csv and task. Classes are indices into the sorted labels."""

    name: str
    x: np.ndarray
    y: np.ndarray
    test_x: np.ndarray
    test_y: np.ndarray
    regression: bool

    @staticmethod
    def load(folder: Path) -> "Data":
        train, test = (pd.read_csv(folder / f"{part}.csv") for part in ("train", "test"))
        y, test_y = train.pop("target").to_numpy(), test.pop("target").to_numpy()
        regression = (folder / "task").read_text().strip() == "regression"
        if not regression:
            labels = np.unique(np.concatenate([y, test_y]))
            y, test_y = np.searchsorted(labels, y), np.searchsorted(labels, test_y)
        return Data(folder.name, train.to_numpy("<f4"), y, test.to_numpy("<f4"), test_y, regression)

    @property
    def task(self) -> str:
        return "regression" if self.regression else "classification"

    def as_int16(self) -> "Data":
        """The rows as ADC counts: as they are if they are whole, and else spread over 0..32000."""
        low, span = self.x.min(0), np.maximum(np.ptp(self.x, axis=0), 1e-30)
        whole = (self.x == self.x.round()).all() and np.abs(self.x).max() < 2**15

        def scale(x: np.ndarray) -> np.ndarray:
            return np.clip(x if whole else (x - low) / span * 32000, -32768, 32767).round().astype("<i2")

        return Data(self.name, scale(self.x), self.y, scale(self.test_x), self.test_y, self.regression)

    def timed_rows(self) -> np.ndarray:
        """The 100 evenly spaced test rows over which instructions are counted."""
        return self.test_x[:: max(1, len(self.test_x) // 100)][:100]

    def score(self, answers: np.ndarray) -> float:
        """Accuracy or R² on the test rows."""
        measure = metrics.r2_score if self.regression else metrics.accuracy_score
        return round(float(measure(self.test_y, answers)), 4)

    def estimator(self, family: Any, name: str, seed: int = 0, **options: Any) -> Any:
        """A peer's fitted `<name>Classifier` or `<name>Regressor`."""
        kind = getattr(family, name + ("Regressor" if self.regression else "Classifier"))
        return kind(random_state=seed, **options).fit(self.x, self.y)

    def write(self, folder: Path) -> tuple[Path, Path]:
        """Writes the training and the test rows for the trainer, with features x0, x1 and so on."""
        paths = folder / "train.csv", folder / "test.csv"
        for path, x, y in zip(paths, (self.x, self.test_x), (self.y, self.test_y), strict=True):
            pd.DataFrame(x).add_prefix("x").assign(target=y).to_csv(path, index=False)
        return paths

    def train(self, folder: Path, *flags: object) -> Path:
        """Trains Spinney on the training rows, and gives the model.json in `folder`."""
        model = folder / "model.json"
        rows, _ = self.write(folder)
        trainer("train", rows, "--target", "target", "--task", self.task, "--no-score", "-o", model, *flags)
        return model


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("data", type=Path, help="a folder of data sets, each with train.csv, test.csv and task")
    arguments.add_argument("--sets", nargs="+", metavar="NAME", help="only these data sets")
    return arguments


def tabular_sets(arguments: argparse.Namespace) -> list[Data]:
    folders = [task.parent for task in sorted(arguments.data.glob("*/task"))]
    folders = [folder for folder in folders if not arguments.sets or folder.name in arguments.sets]
    if not folders:
        sys.exit(f"no data sets in {arguments.data}")
    return [Data.load(folder) for folder in folders]


@functools.cache
def trainer_path() -> Path:
    """The trainer that SPINNEY_TRAINER names, or else this checkout's."""
    if "SPINNEY_TRAINER" in os.environ:
        return Path(os.environ["SPINNEY_TRAINER"])
    subprocess.run(["cargo", "build", "--quiet", "--release", "-p", "spinney-trainer"], cwd=ROOT, check=True)
    return ROOT / "target" / "release" / "trainer"


def trainer(*arguments: object) -> str:
    """Runs the trainer, and gives its standard output."""
    command = [str(part) for part in (trainer_path(), "--quiet", *arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def report(*arguments: object) -> dict[str, Any]:
    """What a command of the trainer prints as JSON."""
    return dict(json.loads(trainer(*arguments, "--json")))


@dataclass
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_mib: float


def timed(threads: int, *arguments: object, output: Path | None = None) -> Cost:
    """Runs the trainer. Any `output` is deleted first, since replacing a file waits for the disk."""
    if output:
        output.unlink(missing_ok=True)
        arguments = (*arguments, *(() if arguments[0] == "export" else ("-o",)), output)
    command = [sys.executable, "-S", "-c", METER, *map(str, (trainer_path(), "--quiet", *arguments))]
    environment = os.environ | {"RAYON_NUM_THREADS": str(threads)}
    return Cost(*map(float, subprocess.check_output(command, env=environment).split()))


def child_seconds() -> float:
    """The CPU time of the commands that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def geometric_mean(values: Iterable[float]) -> float:
    return float(np.exp(np.log(list(values)).mean()))


def write_results(name: str, rows: Iterable[Row]) -> pd.DataFrame:
    """Prints the rows as they come, then writes them to results/<name>.csv."""
    out, kept = csv.writer(sys.stdout, lineterminator="\n"), list[Row]()
    for row in rows:
        out.writerows([row.values()] if kept else [row.keys(), row.values()])
        sys.stdout.flush()
        kept.append(row)
    RESULTS.mkdir(exist_ok=True)
    table = pd.DataFrame(kept)
    table.to_csv(RESULTS / f"{name}.csv", index=False)
    return table

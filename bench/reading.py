"""The time to read generated files, beside pandas and polars, and to resample beside SciPy.

Ours is the whole `trainer predict` command with a model of one split, so it includes starting and printing. The peers
only read, in a process that is already running. Each figure is the least of some runs, on two idle cores.
"""

import argparse
import tempfile
import timeit
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from scipy import signal
from scipy.io import wavfile

import common
from common import Row

RUNS = 7
# A decision is made so seldom that it takes no time.
WINDOW = ["--window", "16", "--hop", "4000"]
ESP_IDF = "I ({}) imu: {},{},{}"


@dataclass
class Form:
    """A kind of file: how to write so many rows of it, the flags that train on it, and how many are read."""

    name: str
    rows: int
    write: Callable[[Path, int], object]
    flags: list[str] = field(default_factory=list)
    suffix: str = "csv"
    files: int = 1


def readings(rows: int, columns: int) -> pd.DataFrame:
    return pd.DataFrame(np.random.default_rng(rows).normal(0, 300, (rows, columns))).add_prefix("x")


def clocked(rows: int) -> pd.DataFrame:
    return readings(rows, 6).astype(int).assign(time_ms=np.arange(rows) * 10)


def capture(line: str) -> Callable[[Path, int], object]:
    def write(path: Path, rows: int) -> None:
        samples = readings(rows, 3).round(2).to_numpy()
        path.write_text("".join(line.format(row * 10, *sample) + "\n" for row, sample in enumerate(samples)))

    return write


def recording(path: Path, rows: int) -> None:
    clocked(rows).to_csv(path, index=False)


def sound(path: Path, rows: int) -> None:
    wavfile.write(path, 44_100, readings(rows, 1).to_numpy("<i2"))


FORMS = [
    Form("small table", 600, lambda path, rows: readings(rows, 4).round(3).to_csv(path, index=False)),
    Form("short numbers", 1_000_000, lambda path, rows: readings(rows, 12).round(2).to_csv(path, index=False)),
    Form("long numbers", 400_000, lambda path, rows: readings(rows, 12).to_csv(path, index=False)),
    Form("wide table", 2_000, lambda path, rows: readings(rows, 2_000).round(2).to_csv(path, index=False)),
    Form("recording", 2_000_000, recording, WINDOW),
    Form("short recordings", 200, recording, WINDOW, files=3_000),
    Form("wrapped lines", 500_000, capture(ESP_IDF), WINDOW, "log"),
    Form("short wrapped logs", 200, capture(ESP_IDF), WINDOW, "log", files=3_000),
    Form("named values", 500_000, capture("ms:{},ax:{},ay:{},az:{}"), WINDOW, "log"),
    Form("sound", 10_000_000, sound, WINDOW, "wav"),
    Form("sound, resampled", 10_000_000, sound, [*WINDOW, "--rate", "8000"], "wav"),
]


def peers(form: Form, paths: list[Path]) -> dict[str, Callable[[], object]]:
    if form.suffix == "csv":
        return {"pandas": lambda: list(map(pd.read_csv, paths)), "polars": lambda: pl.scan_csv(paths).collect()}
    if "--rate" in form.flags:
        return {"scipy": lambda: [signal.resample_poly(wavfile.read(path)[1], 80, 441) for path in paths]}
    return {}


def measure(forms: list[Form], folder: Path) -> Iterator[Row]:
    for index, form in enumerate(forms):
        examples, model, data = (folder / f"{index}{end}" for end in ("-examples", ".json", "-data"))
        examples.mkdir()
        data.mkdir()
        for label, rows in (("a", 300), ("b", 301)):
            form.write(examples / f"{label}.{form.suffix}", rows)
        common.trainer("train", examples, "--model", "tree", "--max-depth", 1, "--no-score", "-o", model, *form.flags)
        paths = [data / f"{number}.{form.suffix}" for number in range(form.files)]
        for path in paths:
            form.write(path, form.rows)
        ours = min((common.timed(2, "predict", model, data) for _ in range(RUNS)), key=lambda cost: cost.wall_seconds)
        others = {name: min(timeit.repeat(read, number=1, repeat=RUNS)) for name, read in peers(form, paths).items()}
        yield {
            "form": form.name,
            "megabytes": round(sum(path.stat().st_size for path in paths) / 1e6, 2),
            "seconds": round(ours.wall_seconds, 4),
            "peak_mib": round(ours.peak_mib),
            **{name: round(others[name], 4) if name in others else "" for name in ("pandas", "polars", "scipy")},
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--forms", nargs="+", choices=[form.name for form in FORMS], help="only these forms")
    wanted = parser.parse_args().forms
    with tempfile.TemporaryDirectory() as folder:
        forms = [form for form in FORMS if not wanted or form.name in wanted]
        common.write_results("reading", measure(forms, Path(folder)))


if __name__ == "__main__":
    main()

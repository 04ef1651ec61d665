#!/usr/bin/env python3
"""The C library, with GCC: 20 trees of depth 8 beside emlearn, its code for each kind of model, and the winners of a
budget beside their own headers.

Speed is the better of -Os and -O2, as the peers' is. Code is at -Os.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import blob
import common
import mcu
import speed
import staticlib
from common import Data, Row

SOURCE = common.ROOT / "trainer" / "c" / "src"
FIRMWARE = """#include "spinney.h"
extern const uint32_t blob[], blob_length;
static spinney_model model;
void setup(void) { if (spinney_load(&model, blob, blob_length)) __builtin_trap(); }
void predict(const void *row, void *answer) { spinney_%s(&model, row, model.features, answer); }
"""
KINDS = ("FIXED", "PACKED", "REGULAR", "NETWORK", "LINEAR", "REGIONS")
BUDGETS = ("1K", "4K")


def link(model: Path, data: Data, cpu: str, level: str, kinds: str) -> mcu.Image:
    """Firmware that loads the blob `model` and predicts from rows of this data's type."""
    assembly, main = staticlib.embedded(model), model.with_name("main.c")
    main.write_text(FIRMWARE % (("regress" if data.regression else "classify") + "_i16" * (data.x.dtype == np.int16)))
    flags = [f"-O{level}", f"-I{SOURCE}", f"-DSPINNEY_KINDS={kinds}"]
    return mcu.link([assembly, main, SOURCE / "spinney.c"], cpu, flags)


def export(model: Path) -> tuple[Path, str]:
    """The model's blob, and the kinds that the library needs for it."""
    exported, names = model.with_suffix(".bin"), model.with_name("names.h")
    common.trainer("export", exported, "--from", model)
    common.trainer("export", names, "--from", model, "--names")
    return exported, names.read_text().split("_KINDS (")[1].split(")")[0]


def forests(data: Data) -> Iterator[Row]:
    for rows, fed in (("i16", data.as_int16()), ("f32", data)):
        with tempfile.TemporaryDirectory() as tmp:
            exported, kinds = export(fed.train(Path(tmp), "--model", "forest", "--trees", 20, "--max-depth", 8))
            for cpu in mcu.CPUS:
                images = {level: link(exported, fed, cpu, level, kinds) for level in "s2"}
                runs = {level: mcu.run(image, fed.timed_rows(), data.regression) for level, image in images.items()}
                _, fastest = min((run.instructions.mean(), level) for level, run in runs.items())
                yield {
                    "set": data.name,
                    "rows": rows,
                    "cpu": cpu,
                    "flash": images["s"].flash,
                    "code": images["s"].flash - exported.stat().st_size,
                    "stack": runs[fastest].stack,
                    "load": runs[fastest].setup_instructions,
                    "level": fastest,
                    "mean": round(runs[fastest].instructions.mean()),
                    "max": runs[fastest].instructions.max(),
                    "mean_at_s": round(runs["s"].instructions.mean()),
                    "score": data.score(mcu.run(images[fastest], fed.test_x, data.regression, count=False).answers),
                }


def footprints() -> Iterator[Row]:
    """The code that loads and classifies on a Cortex-M0, with the compiler's arithmetic that it needs."""
    with tempfile.TemporaryDirectory() as tmp:
        (empty := Path(tmp, "model.bin")).touch()
        for kinds in (*KINDS, "FIXED+SPINNEY_SENTINELS", "ALL_KINDS"):
            sizes = {}
            for rows, x in (("i16", np.zeros((1, 1), "<i2")), ("f32", np.zeros((1, 1), "<f4"))):
                sizes[rows] = link(empty, Data("", x, x, x, x, regression=False), "m0", "s", f"SPINNEY_{kinds}").flash
            yield {"kinds": f"SPINNEY_{kinds}", **sizes}


def most_cycles(image: mcu.Image, data: Data) -> tuple[int, np.ndarray]:
    run = mcu.run(image, data.timed_rows()[::4], data.regression)
    assert run.cycles is not None
    return int(run.cycles.max()), run.answers


def winners(data: Data) -> Iterator[Row]:
    """The most cycles on a Cortex-M0+ from f32 rows, with both at -Os."""
    for budget in BUDGETS:
        with tempfile.TemporaryDirectory() as tmp:
            model, header = data.train(Path(tmp), "--flash", budget), Path(tmp, "model.h")
            exported, kinds = export(model)
            common.trainer("export", header, "--from", model)
            ours, answers = most_cycles(link(exported, data, "m0", "s", kinds), data)
            own, expected = most_cycles(speed.link(header, data, "m0", "s"), data)
            yield {
                "set": data.name,
                "budget": budget,
                "kinds": kinds,
                "library": ours,
                "header": own,
                "ratio": round(ours / own, 2),
                "agrees": (answers == expected).all(),
            }


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--only", choices=("forests", "footprints", "winners"), help="run one of the three")
    arguments = parser.parse_args()
    sets = common.tabular_sets(arguments)
    if arguments.only in (None, "forests"):
        blob.compare(common.write_results("library", (row for data in sets for row in forests(data))))
    if arguments.only in (None, "footprints"):
        common.write_results("library_footprint", footprints())
    if arguments.only in (None, "winners"):
        common.write_results("library_winners", (row for data in sets for row in winners(data)))


if __name__ == "__main__":
    main()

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
from common import Data, Row

SOURCE = common.ROOT / "trainer" / "c" / "src"
LOADER = """#include "spinney.c"
static spinney_model model;
const void *blob;
size_t length;
void setup(void) { spinney_load(&model, blob, length); }
void predict(const void *row, void *answer) { spinney_classify%s(&model, row, model.features, answer); }
"""
KINDS = ("FIXED", "PACKED", "REGULAR", "NETWORK", "CONVOLUTION", "LINEAR", "REGIONS")
BUDGETS = ("1K", "4K")


def forests(data: Data) -> Iterator[Row]:
    for rows, fed in (("i16", data.as_int16()), ("f32", data)):
        with tempfile.TemporaryDirectory() as tmp:
            model = fed.train(Path(tmp), "--model", "forest", "--trees", 20, "--max-depth", 8)
            for cpu in mcu.CPUS:
                images = {level: mcu.firmware(model, "library", cpu, rows, level) for level in "s2"}
                runs = {level: mcu.run(image, fed.timed_rows(), data.regression) for level, image in images.items()}
                _, fastest = min((run.instructions.mean(), level) for level, run in runs.items())
                yield {
                    "set": data.name,
                    "rows": rows,
                    "cpu": cpu,
                    "flash": images["s"].flash,
                    "code": images["s"].flash - blob.blob_bytes(model),
                    "stack": runs[fastest].stack,
                    "load": runs[fastest].setup_instructions,
                    "level": fastest,
                    "mean": round(runs[fastest].instructions.mean()),
                    "max": runs[fastest].instructions.max(),
                    "mean_at_s": round(runs["s"].instructions.mean()),
                    "score": data.score(mcu.run(images[fastest], fed.test_x, data.regression).answers),
                }


def footprints() -> Iterator[Row]:
    """The code that loads and classifies on a Cortex-M0, with the compiler's arithmetic that it needs."""
    for kinds in (*KINDS, "FIXED+SPINNEY_SENTINELS", "ALL_KINDS"):
        flags = [f"-I{SOURCE}", f"-DSPINNEY_KINDS=SPINNEY_{kinds}"]
        sizes = {rows: mcu.link(LOADER % end, "m0", "s", flags).flash for rows, end in (("i16", "_i16"), ("f32", ""))}
        yield {"kinds": f"SPINNEY_{kinds}", **sizes}


def most_cycles(image: mcu.Image, data: Data) -> tuple[int, np.ndarray]:
    run = mcu.run(image, data.timed_rows()[::4], data.regression)
    return int(run.cycles.max()), run.answers


def winners(data: Data) -> Iterator[Row]:
    """The most cycles on a Cortex-M0+ from f32 rows, with both at -Os."""
    for budget in BUDGETS:
        with tempfile.TemporaryDirectory() as tmp:
            model = data.train(Path(tmp), "--blob", budget)
            ours, answers = most_cycles(mcu.firmware(model, "library", "m0"), data)
            own, expected = most_cycles(mcu.firmware(model, "header", "m0"), data)
            yield {
                "set": data.name,
                "budget": budget,
                "layout": common.report("inspect", model)["layout"],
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

#!/usr/bin/env python3
"""Our fixed-width blob of 20 trees of depth 8, through `Trees`, beside emlearn in results/peer_speed.csv.

Flash is the better of opt-levels s and z, as the peers' is of two levels; all else is at s.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import common
import firmware
import mcu
from common import Data, Row


def link(blob: Path, data: Data, cpu: str, loader: str = "Trees", level: str = "s") -> mcu.Image:
    """Firmware that loads the blob and predicts from rows of this data's type."""
    shape = firmware.Shape(loader, 0 if data.regression else 2, data.x.shape[1])
    return firmware.with_blob(blob, shape, "i16" if data.x.dtype == np.int16 else "f32", cpu, level)


def measure(data: Data) -> Iterator[Row]:
    for rows, fed in (("i16", data.as_int16()), ("f32", data)):
        with tempfile.TemporaryDirectory() as tmp:
            blob = Path(tmp, "model.bin")
            model = fed.train(Path(tmp), "--model", "forest", "--trees", 20, "--max-depth", 8)
            common.trainer("export", blob, "--from", model)
            for cpu in mcu.COMPILERS:
                image = link(blob, fed, cpu)
                run = mcu.run(image, fed.timed_rows(), data.regression)
                yield {
                    "set": data.name,
                    "rows": rows,
                    "cpu": cpu,
                    "flash": min(image.flash, link(blob, fed, cpu, level="z").flash),
                    "code": image.flash - blob.stat().st_size,
                    "stack": run.stack,
                    "load": run.setup_instructions,
                    "mean": round(run.instructions.mean()),
                    "max": run.instructions.max(),
                    "score": data.score(mcu.run(image, fed.test_x, data.regression, count=False).answers),
                }


def footprints() -> Iterator[Row]:
    """The code that each type links to load and classify."""
    x, y = np.zeros((1, 1), "<f4"), np.zeros(1)
    with tempfile.TemporaryDirectory() as tmp:
        (empty := Path(tmp, "model.bin")).touch()
        for loader in ("Trees", *firmware.BODIES, "Detector"):
            sizes = {cpu: link(empty, Data("", x, y, x, y, regression=False), cpu, loader).flash for cpu in mcu.CPUS}
            yield {"type": loader, **sizes}


def compare(ours: pd.DataFrame) -> None:
    theirs = pd.read_csv(common.RESULTS / "peer_speed.csv")
    for rows, peer in (("i16", "emlearn-loadable-int16"), ("f32", "emlearn-inline-float")):
        pairs = ours[ours["rows"] == rows].merge(
            theirs[theirs["peer"] == peer], on=["set", "cpu"], suffixes=("", "_peer")
        )
        for cpu, pair in pairs.groupby("cpu"):
            fewer, scored = pair["mean_peer"] / pair["mean"], pair[pair["set"] != common.UNSCORED]
            print(
                f"{rows} rows on {cpu}, against {peer}:",
                f"{common.geometric_mean(pair['mean']):.0f} instructions,",
                f"{common.geometric_mean(fewer):.2f}x fewer (least {fewer.min():.2f}x);",
                f"flash {common.geometric_mean(pair['flash']):.0f} B,",
                f"{common.geometric_mean(pair['flash'] / pair['flash_peer']):.2f} of theirs;",
                f"score {scored['score'].mean():.4f} against {scored['score_peer'].mean():.4f};",
                f"at most {pair['code'].max()} B of code and {pair['stack'].max()} B of stack",
            )


if __name__ == "__main__":
    sets = common.tabular_sets(common.parser(__doc__).parse_args())
    compare(common.write_results("blob", (row for data in sets for row in measure(data))))
    common.write_results("footprint", footprints())

#!/usr/bin/env python3
"""Our fixed-width blob of 20 trees of depth 8, through `Trees`, beside emlearn in results/peer_speed.csv.

Flash is the better of opt-levels s and z, as the peers' is of two levels; all else is at s.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import common
import mcu
from common import Data, Row

TYPES = ("Trees", "FixedTrees", "PackedTrees", "RegularTrees", "Network", "Convolution", "Linear", "Detector")


def link(model: Path, data: Data, cpu: str, runtime_type: str = "Trees", level: str = "s") -> mcu.Image:
    """Firmware that loads the model's blob and predicts from rows of this data's type."""
    return mcu.firmware(model, "blob", cpu, mcu.sample_type(data), level, runtime_type=runtime_type)


def blob_bytes(model: Path) -> int:
    return int(common.report("inspect", model)["bytes"])


def measure(data: Data) -> Iterator[Row]:
    for rows, fed in (("i16", data.as_int16()), ("f32", data)):
        with tempfile.TemporaryDirectory() as tmp:
            model = fed.train(Path(tmp), "--model", "forest", "--trees", 20, "--max-depth", 8)
            for cpu in mcu.ALL_CPUS:
                image = link(model, fed, cpu)
                run = mcu.run(image, fed.timed_rows(), data.regression)
                yield {
                    "set": data.name,
                    "rows": rows,
                    "cpu": cpu,
                    "flash": min(image.flash, link(model, fed, cpu, level="z").flash),
                    "code": image.flash - blob_bytes(model),
                    "stack": run.stack,
                    "load": run.setup_instructions,
                    "mean": round(run.instructions.mean()),
                    "max": run.instructions.max(),
                    "score": data.score(mcu.run(image, fed.test_x, data.regression).answers),
                }


def footprints(data: Data) -> Iterator[Row]:
    """The code that each type links to load and classify. It does not depend on the blob."""
    with tempfile.TemporaryDirectory() as tmp:
        model = data.train(Path(tmp), "--model", "tree")
        for name in (*TYPES, *(f"ForRows<{name}>" for name in TYPES[1:])):
            yield {"type": name, **{cpu: link(model, data, cpu, name).flash - blob_bytes(model) for cpu in mcu.CPUS}}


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
    common.write_results("footprint", footprints(next(data for data in sets if not data.regression)))

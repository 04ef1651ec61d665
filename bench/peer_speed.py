#!/usr/bin/env python3
"""One random forest (20 trees of depth 8) through emlearn and m2cgen: flash, instructions and score.

The int16 variants are handed rows that are already scaled, at no cost, and repaired thresholds.
Speed and size are each the better of -Os and -O2. blob.py and speed.py compare with these results.
"""

from collections.abc import Iterator

import numpy as np
from sklearn import ensemble

import common
import mcu
import peers
from common import Data, Row


def measure(data: Data) -> Iterator[Row]:
    ints = data.as_int16()
    forest, int_forest = (d.estimator(ensemble, "RandomForest", n_estimators=20, max_depth=8) for d in (data, ints))
    both = ("s", "2")
    variants = [
        ("emlearn-loadable-int16", ints, peers.emlearn_source(int_forest, ints, "loadable", "int16_t"), both),
        ("emlearn-inline-int16", ints, peers.emlearn_source(int_forest, ints, "inline", "int16_t"), both),
        ("emlearn-inline-float", data, peers.emlearn_source(forest, data, "inline", "float"), both),
        ("m2cgen", data, peers.m2cgen_source(forest, data), ("s",)),
    ]
    splits = sum(tree.tree_.node_count // 2 for tree in forest.estimators_)
    for peer, fed, source, levels in variants:
        for cpu in mcu.CPUS:
            images = [peers.build(source, cpu, level) for level in levels]
            best = min(
                (mcu.run(image, fed.timed_rows(), data.regression).instructions for image in images), key=np.mean
            )
            yield {
                "set": data.name,
                "peer": peer,
                "cpu": cpu,
                "splits": splits,
                "flash": min(image.flash for image in images),
                "mean": round(best.mean()),
                "max": best.max(),
                "score": data.score(mcu.run(images[0], fed.test_x, data.regression).answers),
            }


if __name__ == "__main__":
    sets = common.tabular_sets(common.parser(__doc__).parse_args())
    common.write_results("peer_speed", (row for data in sets for row in measure(data)))

#!/usr/bin/env python3
"""20 trees of depth 8 on generated tables of many features, from `f32` rows, beside emlearn's inline float code."""

import argparse
import tempfile
from pathlib import Path

from sklearn import datasets, ensemble

import blob
import common
import mcu
import peers
import speed
from common import Data, Row

WIDTHS = (40, 57, 120, 400)


def table(task: str, width: int) -> Data:
    """Features of either sign, of which a third tell something."""
    options = {"n_informative": width // 3, "random_state": 0}
    if task == "values":
        x, y = datasets.make_regression(4100, width, noise=5, **options)
    else:
        x, y = datasets.make_classification(4100, width, n_classes=3, **options)
    return Data(str(width), x[100:].astype("<f4"), y[100:], x[:100].astype("<f4"), y[:100], task == "values")


def measure(task: str, width: int) -> Row:
    data = table(task, width)
    forest = data.estimator(ensemble, "RandomForest", n_estimators=20, max_depth=8)
    source = peers.emlearn_source(forest, data, "inline", "float")

    def least(*images: mcu.Image) -> float:
        return min(float(mcu.run(image, data.timed_rows()).instructions.mean()) for image in images)

    theirs = {cpu: least(*(peers.build(source, cpu, level) for level in ("s", "2"))) for cpu in mcu.CPUS}
    with tempfile.TemporaryDirectory() as tmp:
        model = data.train(Path(tmp), "--model", "forest", "--trees", 20, "--max-depth", 8)
        fewer = {
            "blob_m0": theirs["m0"] / least(blob.link(model, data, "m0")),
            "library_m0": theirs["m0"] / least(*(mcu.firmware(model, "library", "m0", level=level) for level in "s2")),
        }
        for language, levels in speed.LEVELS.items():
            images = (speed.link(model, language, data, "m4f", level) for level in levels)
            fewer[f"{speed.BUILDS[language]}_m4f"] = theirs["m4f"] / least(*images)
    ratios = {f"{name}_times_fewer": round(ratio, 2) for name, ratio in fewer.items()}
    return {"task": task, "features": width, **ratios}


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    common.write_results("wide", (measure(task, width) for task in ("classes", "values") for width in WIDTHS))

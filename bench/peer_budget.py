#!/usr/bin/env python3
"""The best test score that the peers fit into each flash budget, on Cortex-M4F. budget.py compares with it.

Their winners are picked on the test rows, which ours are not.
"""

from collections.abc import Iterator
from typing import Any

import lightgbm
import numpy as np
from sklearn import ensemble, tree

import common
import mcu
import peers
from common import Data, Row

BUDGETS = (4096, 16384, 65536)


def best_emlearn(data: Data, budget: int) -> tuple[float, int, str]:
    """Sizes each candidate to the budget, links the promising ones, and scores them on the emulated chip."""
    ints = data.as_int16()

    def fit(name: str, trees: int, splits: int) -> Any:
        leaves = max(2, splits // trees + 1)
        if trees == 1:
            return ints.estimator(tree, "DecisionTree", max_leaf_nodes=leaves)
        features = 0.5 if data.regression or name == "ExtraTrees" else "sqrt"
        return ints.estimator(ensemble, name, n_estimators=trees, max_leaf_nodes=leaves, max_features=features)

    shapes = [("DecisionTree", 1)] + [(n, t) for n in ("RandomForest", "ExtraTrees") for t in (3, 5, 9, 15, 25)]
    shapes.sort(key=lambda shape: -ints.score(fit(shape[0], shape[1], budget // 10).predict(ints.test_x)))
    best = (-np.inf, 0, "")
    for name, trees in shapes[:3]:
        for method in ("inline", "loadable"):
            splits = budget // 7
            for _ in range(5):
                image = peers.build(peers.emlearn_source(fit(name, trees, splits), ints, method, "int16_t"), "m4f", "s")
                if image.flash <= budget:
                    score = ints.score(mcu.run(image, ints.test_x, data.regression).answers)
                    best = max(best, (score, image.flash, f"{name} x{trees} {method}"))
                    break
                splits = int(splits * 0.98 * budget / image.flash)
    return best


def best_packed_boosting(data: Data, budget: int) -> tuple[float, int, str]:
    """A stated baseline that no tool ships: LightGBM charged 8 bytes a split, its leaves and code free."""
    classes = 1 if data.regression else len(np.unique(data.y))
    per_round = classes if classes > 2 else 1
    best = (-np.inf, 0, "")
    for leaves in (4, 8, 16, 48):
        rounds = budget // (8 * (leaves - 1) * per_round)
        for rate in (0.05, 0.15, 0.4) if rounds else ():
            model = data.estimator(
                lightgbm,
                "LGBM",
                n_estimators=rounds,
                num_leaves=leaves,
                learning_rate=rate,
                min_child_samples=10,
                reg_lambda=1.0,
                n_jobs=1,
                verbose=-1,
            )
            size = 8 * sum(t["num_leaves"] - 1 for t in model.booster_.dump_model()["tree_info"])
            best = max(best, (data.score(model.predict(data.test_x)), size, f"{rounds}x{leaves} rate {rate}"))
    return best


def measure(data: Data) -> Iterator[Row]:
    for limit in BUDGETS:
        for peer, search in (("emlearn", best_emlearn), ("lightgbm-8B", best_packed_boosting)):
            score, flash, shape = search(data, limit)
            yield {"set": data.name, "peer": peer, "budget": limit, "flash": flash, "score": score, "shape": shape}


if __name__ == "__main__":
    sets = common.tabular_sets(common.parser(__doc__).parse_args())
    common.write_results("peer_budget", (row for data in sets for row in measure(data)))

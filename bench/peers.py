"""A scikit-learn forest as C, through emlearn and m2cgen, with every benefit of the doubt."""

import copy
from typing import Any

import emlearn
import m2cgen
import numpy as np

import mcu
from common import Data

Forest = tuple[list[Any], list[int], list[Any]]


def merge_equal_leaves(forest: Forest) -> Forest:
    """Stands in for emlearn's quadratic step of the same effect, which takes minutes on a regression forest."""
    nodes, roots, leaves = forest
    keys = [np.asarray(leaf).tobytes() for leaf in leaves]
    distinct = dict(zip(keys, leaves, strict=True))
    place = {key: index for index, key in enumerate(distinct)}
    for node in nodes:
        node[2:4] = [child if child >= 0 else -1 - place[keys[-1 - child]] for child in node[2:4]]
    return nodes, roots, list(distinct.values())


emlearn.trees.remove_duplicate_leaves = merge_equal_leaves


def with_whole_thresholds(model: Any) -> Any:
    """emlearn cuts `x <= 4.5` down to `x < 4`, which ruins whole-number features. Hand it `x < 5`."""
    model = copy.deepcopy(model)
    for member in getattr(model, "estimators_", [model]):
        member.tree_.threshold[:] = np.floor(member.tree_.threshold) + 1
    return model


def emlearn_source(model: Any, data: Data, method: str, dtype: str) -> str:
    model = model if dtype == "float" else with_whole_thresholds(model)
    code = emlearn.convert(model, method=method, dtype=dtype).save(name="m", include_proba=False)
    count, answer = data.x.shape[1], "float" if data.regression else "int32_t"
    return f"{code}\nvoid predict(const void *x, void *y) {{ *({answer} *)y = m_predict(x, {count}); }}\n"


def m2cgen_source(model: Any, data: Data) -> str:
    count, classes = data.x.shape[1], len(np.unique(data.y))
    finish = (
        "*(float *)y = score(d);"
        if data.regression
        else f"double p[{classes}]; score(d, p); int b = 0;"
        f"for (int i = 1; i < {classes}; i++) if (p[i] > p[b]) b = i; *(int *)y = b;"
    )
    return (
        f"{m2cgen.export_to_c(model)}\nvoid predict(const float *x, void *y) {{ double d[{count}];"
        f"for (int i = 0; i < {count}; i++) d[i] = x[i]; {finish} }}\n"
    )


def build(source: str, cpu: str, level: str) -> mcu.Image:
    return mcu.link(source, cpu, level, ["-w", f"-I{emlearn.includedir}"])

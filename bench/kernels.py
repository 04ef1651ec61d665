#!/usr/bin/env python3
"""Cycles a hop of given window networks in every build, and cycles a weight of a dense layer. All is built for size.

Each model.json is named after the set of recordings whose test rows it is given. A hop's figure is the most over the
hops after the first decision, which has no sums from the window before.
"""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import common
import mcu
import recordings
from common import Data, Row

BUILDS = ("header", "library", "module", "blob")
DECISIONS = 12
SHORT_HOP = 25
INPUTS, UNITS, CLASSES = 190, (48, 96), 8
KINDS = "SPINNEY_NETWORK+SPINNEY_WINDOWS"
BLOCKS = {
    "header": """static model_stream stream;
void predict(const int16_t *samples, int32_t *answer) {
    size_t count = MODEL_HOP;
    while (model_push_block_i16(&stream, &samples, &count, answer)) {}
}""",
    "library": """#include "spinney.c"
static spinney_model model;
static spinney_stream stream;
static int16_t storage[STORAGE];
void setup(void) { spinney_load(&model, blob, sizeof blob); spinney_start(&stream, &model, storage, STORAGE); }
void predict(const int16_t *values, int32_t *answer) {
    size_t length = (size_t)model.hop * model.channels;
    while (length) spinney_push_block_i16(&stream, &values, &length, answer);
}""",
}


def by_blocks(model: Path, build: str, cpu: str) -> mcu.Image:
    """Firmware that pushes a hop as one block."""
    exported = model.with_suffix(".h" if build == "header" else ".bin")
    common.trainer("export", "--from", model, exported, "--force")
    source, storage = f'#include "{exported}"', common.report("inspect", model)["window"]["storage"]
    if build == "library":
        source = f"__attribute__((aligned(4))) static const char blob[] = {{{str([*exported.read_bytes()])[1:-1]}}};"
    flags = [f"-I{common.ROOT / 'trainer/c/src'}", f"-DSTORAGE={storage}", f"-DSPINNEY_KINDS={KINDS}"]
    return mcu.link(f"{source}\n{BLOCKS[build]}\n", cpu, "s", flags)


def hops(name: str, model: Path, data: recordings.Recordings) -> Iterator[Row]:
    facts = common.report("inspect", model)
    length, hop = facts["window"]["length"], facts["window"]["hop"]
    first = -(-length // hop)
    counts = data.rows("test")[facts["channels"]].to_numpy()[: (first + DECISIONS) * hop].reshape(first + DECISIONS, -1)
    for cpu in mcu.ALL_CPUS:
        images = {(build, fed): mcu.firmware(model, build, cpu, fed) for fed in ("i16", "f32") for build in BUILDS}
        images |= {(build, "i16 blocks"): by_blocks(model, build, cpu) for build in BLOCKS}
        for (build, fed), image in images.items():
            run = mcu.run(image, counts.astype("<f4" if fed == "f32" else "<i2"))
            figures = {"cycles": run.cycles[first:].max(), "first": run.cycles[first - 1], "flash": image.flash}
            case = {"model": name, "hop": hop, "cpu": cpu, "samples": fed, "build": build}
            yield {**case, **figures, "stack": run.stack}


def windows(models: list[Path], data: Path, folder: Path) -> Iterator[Row]:
    """A model whose windows do not overlap is also run with a short hop."""
    for path in models:
        stored, model = json.loads(path.read_text()), folder / "model.json"
        own = stored["window"]["hop"]
        for hop in (own, SHORT_HOP) if own == stored["window"]["length"] else (own,):
            model.write_text(json.dumps(stored | {"window": stored["window"] | {"hop": hop}}))
            yield from hops(path.stem, model, *recordings.find(data, [path.stem]))


def dense(folder: Path) -> Iterator[Row]:
    """What a weight adds to a prediction from `i16`, and the whole prediction divided by its weights."""
    random = np.random.default_rng(0)
    x, y = random.normal(0, 500, (400, INPUTS)).astype("<i2"), np.arange(400) % CLASSES
    data, taken = Data("dense", x, y, x, y, regression=False), dict[tuple[str, str], list[int]]()
    for units in UNITS:
        model = data.train(folder, "--model", "network", "--hidden", units, "--epochs", 2)
        for case in ((cpu, build) for cpu in mcu.ALL_CPUS for build in BUILDS):
            run = mcu.run(mcu.firmware(model, case[1], case[0], "i16"), x[:5])
            taken.setdefault(case, []).append(int(run.cycles.max()))
    few, many = (units * (INPUTS + CLASSES) for units in UNITS)
    for (cpu, build), (less, more) in taken.items():
        added, whole = round((more - less) / (many - few), 2), round(less / few, 2)
        yield {"cpu": cpu, "build": build, "added": added, "whole": whole}


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("models", type=Path, nargs="+", help="window networks, such as hapt_waist.json")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as tmp:
        common.write_results("kernels", windows(arguments.models, arguments.data, Path(tmp)))
        common.write_results("dense", dense(Path(tmp)))


if __name__ == "__main__":
    main()

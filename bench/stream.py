#!/usr/bin/env python3
"""Raw samples to decisions on `watch_exercises`: accuracy on new wearers, flash, RAM and instructions per hop.

Every sample goes through a function of its own, as it would from an interrupt. RAM is static data and stack.
Spinney is measured as a blob with the runtime and as a C header, beside emlearn with float features.
"""

import io
import itertools
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import emlearn
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

import common
import mcu
import peers
import staticlib
from blob import BLOB
from common import Row

WINDOW, HOP = 128, 64
FLAGS = ("--window", WINDOW, "--hop", HOP, "--recording", "recording", "--group", "subject", "--flash", "12K")
NOT_CHANNELS = ["recording", "subject", "target"]
# Hops in a row over which instructions are counted, in each of every few recordings.
HOPS, EVERY = 4, 3

RUST = """
use core::mem::MaybeUninit;
use spinney_runtime::{FixedTrees, Storage, Stream};

unsafe extern "C" {
    static blob: u8;
    static blob_length: usize;
}
static mut STORAGE: Storage<%(storage)d> = Storage::new();
static mut STREAM: MaybeUninit<Stream<'static, FixedTrees<'static>>> = MaybeUninit::uninit();

#[unsafe(no_mangle)]
unsafe extern "C" fn setup() {
    let model = FixedTrees::from_bytes(unsafe { core::slice::from_raw_parts(&blob, blob_length) });
    let Ok(stream) = model.and_then(|model| model.stream(unsafe { &mut *&raw mut STORAGE })) else { loop {} };
    unsafe { STREAM = MaybeUninit::new(stream) };
}

#[inline(never)]
fn on_sample(sample: &[%(rust)s; %(channels)d], answer: &mut usize) {
    if let Ok(Some(class)) = unsafe { (*&raw mut STREAM).assume_init_mut() }.push(sample) {
        *answer = class;
    }
}

#[unsafe(no_mangle)]
extern "C" fn predict(hop: &[[%(rust)s; %(channels)d]; %(hop)d], answer: &mut usize) {
    hop.iter().for_each(|sample| on_sample(sample, answer));
}
"""
C = """
#include "model.h"
static model_stream stream;
__attribute__((noinline)) static void on_sample(const %(c)s *sample, int32_t *answer) {
    model_push%(suffix)s(&stream, sample, answer);
}
void predict(const %(c)s *hop, int32_t *answer) {
    for (int i = 0; i < MODEL_HOP; i++) on_sample(hop + i * MODEL_CHANNELS, answer);
}
"""
TYPES = {"i16": {"c": "int16_t", "suffix": "_i16"}, "f32": {"c": "float", "suffix": ""}}
PEER = """
#include <math.h>
void predict(const float *window, int32_t *answer) {
    float features[4 * %(channels)d];
    for (int channel = 0; channel < %(channels)d; channel++) {
        float sum = 0, squares = 0, least = window[channel], most = least;
        for (int i = 0; i < %(window)d; i++) {
            float x = window[i * %(channels)d + channel];
            sum += x, squares += x * x;
            if (x < least) least = x;
            if (x > most) most = x;
        }
        float mean = sum / %(window)d, *out = features + 4 * channel;
        out[0] = mean, out[1] = sqrtf(fmaxf(squares / %(window)d - mean * mean, 0));
        out[2] = least, out[3] = most;
    }
    *answer = m_predict(features, 4 * %(channels)d);
}
"""


def recordings(path: Path) -> list[tuple[np.ndarray, str]]:
    runs = pd.read_csv(path).groupby("recording", sort=False)
    return [(run.drop(columns=NOT_CHANNELS).to_numpy("<f4"), run["target"].iloc[0]) for _, run in runs]


def images(folder: Path, facts: dict[str, int], sample: str, cpu: str) -> Iterator[tuple[str, mcu.Image]]:
    values = {**facts, **TYPES[sample], "rust": sample, "hop": HOP}
    blob, assembly, source = folder / "model.bin", folder / "blob.s", folder / "main.c"
    assembly.write_text(BLOB % (blob.stat().st_size, blob))
    yield "spinney-blob", mcu.link([assembly, staticlib.build(RUST % values, cpu)], cpu)
    source.write_text(C % values)
    yield "spinney-c", mcu.link([source], cpu)


def accuracy(train: Path, test: Path, model: Path, seed: int = 0) -> float:
    common.trainer("train", train, "--target", "target", "--no-score", "--seed", seed, "-o", model, *FLAGS)
    return round(float(json.loads(common.trainer("evaluate", model, test, "--json"))["accuracy"]), 4)


def spread(data: Path, folder: Path) -> Iterator[Row]:
    """Three wearers make a noisy test. These are other seeds, and pairs held out of the training wearers."""
    model, table = folder / "model.json", pd.read_csv(data / "train.csv")
    for seed in range(5):
        yield {"tested_on": "test", "seed": seed, "score": accuracy(data / "train.csv", data / "test.csv", model, seed)}
    subjects = np.unique(table["subject"])
    for seed, pair in enumerate(zip(subjects, np.roll(subjects, -2), strict=True)):
        held_out, kept, left = table["subject"].isin(pair), folder / "kept.csv", folder / "left.csv"
        table[~held_out].to_csv(kept, index=False)
        table[held_out].to_csv(left, index=False)
        score = accuracy(kept, left, model, seed)
        yield {"tested_on": f"subjects {pair[0]} and {pair[1]}", "seed": seed, "score": score}


def ours(data: Path, folder: Path) -> Iterator[Row]:
    model, test = folder / "model.json", data / "test.csv"
    score = accuracy(data / "train.csv", test, model)
    for name in ("model.bin", "model.h"):
        common.trainer("export", folder / name, "--from", model)
    inspected = json.loads(common.trainer("inspect", model, "--json"))
    facts = {"storage": inspected["window"]["storage"], "channels": len(inspected["channels"])}

    # The pieces are pushed as one recording, and the host must decide the same on it.
    floats = np.concatenate([samples[: HOPS * HOP] for samples, _ in recordings(test)[::EVERY]])
    pd.DataFrame(floats, columns=inspected["channels"]).to_csv(folder / "timed.csv", index=False)
    labels = pd.read_csv(io.StringIO(common.trainer("predict", model, folder / "timed.csv")))["prediction"]
    scaled = floats.astype(float) * inspected["window"]["scales"]
    counts = np.clip(np.trunc(scaled + np.copysign(0.5, scaled)), -(2**15), 2**15 - 1).astype("<i2")
    filling = WINDOW // HOP - 1
    for sample, values in (("i16", counts), ("f32", floats)):
        for cpu in mcu.CPUS:
            for name, image in images(folder, facts, sample, cpu):
                run = mcu.run(image, values.reshape(-1, HOP * facts["channels"]))
                if [inspected["labels"][answer] for answer in run.answers[filling:]] != list(labels):
                    raise SystemExit(f"{name} on {cpu} decides otherwise than the host")
                yield figures(name, sample, image, image.ram + run.stack, run.instructions[filling:], score)


def peer(data: Path) -> Iterator[Row]:
    def windows(path: Path) -> tuple[np.ndarray, np.ndarray]:
        cuts = [(x[at : at + WINDOW], y) for x, y in recordings(path) for at in range(0, len(x) - WINDOW + 1, HOP)]
        return np.stack([x for x, _ in cuts]), np.array([y for _, y in cuts])

    (raw, y), (test, test_y) = windows(data / "train.csv"), windows(data / "test.csv")
    labels, indices = np.unique(y, return_inverse=True)
    features = np.stack([raw.mean(1), raw.std(1), raw.min(1), raw.max(1)], 2).reshape(len(raw), -1)
    forest = RandomForestClassifier(15, max_leaf_nodes=45, random_state=0).fit(features, indices)
    code = emlearn.convert(forest, method="inline", dtype="float").save(name="m", include_proba=False)
    for cpu in mcu.CPUS:
        image = peers.build(code + PEER % {"window": WINDOW, "channels": raw.shape[2]}, cpu, "-Os")
        score = round(float((labels[mcu.run(image, test, count=False).answers] == test_y).mean()), 4)
        run = mcu.run(image, test[::50])
        yield figures("emlearn", "f32", image, test[0].nbytes + image.ram + run.stack, run.instructions, score)


def figures(name: str, sample: str, image: mcu.Image, ram: int, instructions: np.ndarray, score: float) -> Row:
    sizes = {"flash": image.flash, "ram": ram, "mean": round(instructions.mean()), "max": instructions.max()}
    return {"tool": name, "samples": sample, "cpu": image.cpu, **sizes, "score": score}


if __name__ == "__main__":
    watch = common.parser(__doc__).parse_args().data / "watch_exercises"
    with tempfile.TemporaryDirectory() as tmp:
        common.write_results("stream", itertools.chain(ours(watch, Path(tmp)), peer(watch)))
        common.write_results("stream_spread", spread(watch, Path(tmp)))

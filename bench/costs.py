#!/usr/bin/env python3
"""Checks the costs that the trainer states against linked programs, or fits the prices that they come from.

    cargo run -p spinney-tests --bin priced FOLDER 0 300    # the models, with their bills
    costs.py FOLDER --fit                                   # writes prices.csv

Measurements are kept in FOLDER for as long as a model's files stay the same. Delete it when the runtime changes.
"""

import argparse
import hashlib
import json
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import firmware
import mcu
from staticlib import ROOT

PRICES = ROOT / "trainer/src/export/cost/prices.csv"
FORMS, SAMPLES = ("header", "blob"), ("f32", "i16")
# The terms of a bill that each figure sums.
TERMS = {"flash": ("parts", "code"), "stack": ("parts",), "cycles": ("parts", "steps")}
# These take about the same time for any row. The slowest row of any other is hard to find, and needs a margin.
STEADY = ("regular", "network", "detector")
# Differences that are allowed however small the figure is.
SMALL = {"cycles": 200, "memory": 64}
# What these steps take on any core, whatever a fit says. No sample of rows takes every slow branch of compiled trees.
LEAST_CYCLES = {"branch": 11, "addition": 6, "key f32": 22, "key i16": 6, "check of a lead": 4, "score": 8}
LEAST_CYCLES |= {f"sample of {name}": 8 for name in ("above", "crossings", "roughness", "slice")}
LEAST_CYCLES["sample of correlation"] = 20


@dataclass
class Subject:
    folder: Path
    facts: dict[str, Any]

    @property
    def shape(self) -> firmware.Shape:
        return firmware.Shape(*(self.facts[name] for name in ("loader", "classes", "width", "hop", "storage")))

    def rows(self, sample: str) -> np.ndarray:
        """Rows or hops: ordinary ones, and those that send every branch one way."""
        random, (width, hop) = np.random.default_rng(0), (self.shape.width, self.shape.hop)
        if hop:
            ramp = np.arange(3 * hop).reshape(3, hop, 1) * np.full(width, 0.3) * np.resize([1, -1], (hop, 1))
            rows = np.concatenate([random.uniform(-300, 300, (5, hop, width)), random.normal(0, 20, (1, hop, width))])
            rows = np.concatenate([rows, ramp, random.uniform(-32000, 32000, (1, hop, width))])
        else:
            ordinary = random.uniform(-300, 300, (16, width)) * np.resize([1, 1, 0.01, 1], (16, 1))
            rows = np.concatenate([ordinary, np.outer([32000, -32000, 1, -1, 0, 1e-3], np.ones(width))])
            if sample == "f32":
                rows = np.concatenate(
                    [rows, np.where(np.eye(width)[[0, -1]], np.nan, 299), np.full((1, width), np.nan)]
                )
        return rows.astype("<f4" if sample == "f32" else "<i2")

    def measure(self, form: str, cpu: str, sample: str) -> dict[str, int]:
        file = self.folder / ("model.h" if form == "header" else "model.bin")
        kept = self.folder / f"{form}-{cpu}-{sample}-{hashlib.sha256(file.read_bytes()).hexdigest()[:8]}.json"
        if not kept.exists():
            if form == "header":
                levels = "s2" if cpu == "m0" else "s"
                images = [firmware.with_header(file, self.shape, sample, cpu, level) for level in levels]
            else:
                images = [firmware.with_blob(file, self.shape, sample, cpu, alone=False)]
            runs = [mcu.run(image, self.rows(sample)) for image in images]
            figures = {
                "flash": images[0].flash - (file.stat().st_size if form == "blob" else 0),
                "ram": images[0].ram if self.shape.hop else 0,
                "stack": max(run.stack for run in runs),
                "cycles": max(int(run.cycles.max()) for run in runs),
            }
            kept.write_text(json.dumps(figures))
        return dict(json.loads(kept.read_text()))

    def measure_all(self, forms: list[str], cpus: list[str]) -> None:
        for form, cpu, sample in ((form, cpu, sample) for form in forms for cpu in cpus for sample in SAMPLES):
            self.measure(form, cpu, sample)


def margin(subject: Subject, form: str, cpu: str, figure: str) -> float:
    """Only the Cortex-M0+ is measured at both levels of optimisation."""
    if figure == "flash":
        return 1
    # A trained network's units are seldom held at an end of their range, which is quicker.
    is_regular = subject.facts["layout"] in ("regular", "detector") and not subject.shape.hop
    base = 1.05 if is_regular else 1.11 if subject.facts["layout"] in STEADY or subject.shape.hop else 1.3
    return base + (0.1 if cpu != "m0" and form == "header" else 0)


def stage(subject: Subject) -> int:
    """A price is fitted on the plainest models that have its term."""
    order = {"linear": 1, "packed": 2, "fixed": 3}.get(subject.facts["layout"], 0)
    return 5 if subject.shape.hop else 4 if "Unknown" in subject.shape.loader else order


def trust(subject: Subject) -> float:
    """An early answer can hide a model's worst case, so that a price which is too high for it says little."""
    return 0.15 if "Unknown" in subject.shape.loader or subject.facts["layout"] in ("packed", "fixed") else 1


def fit(subjects: list[Subject], form: str, cpu: str, figure: str) -> "pd.Series[float]":
    """The prices, none negative, with the least relative error. For stack and cycles, too little is far worse."""
    from scipy.optimize import nnls

    cases = [(subject, sample) for subject in subjects for sample in SAMPLES]
    bills = [subject.facts[form]["bills"][sample] for subject, sample in cases]
    counts = pd.DataFrame({term: n for group in TERMS[figure] for term, n in bill[group].items()} for bill in bills)
    counts = counts.fillna(0)
    measured = np.array([subject.measure(form, cpu, sample)[figure] for subject, sample in cases])
    known = np.array([{"flash": bill["tables"], "stack": bill["stack"], "cycles": 0}[figure] for bill in bills])
    wanted = measured * np.array([margin(subject, form, cpu, figure) for subject, _ in cases]) - known
    prices = pd.Series(LEAST_CYCLES if figure == "cycles" else {}, dtype=float).reindex(counts.columns).fillna(0)
    stages, is_open = np.array([stage(subject) for subject, _ in cases]), np.ones(len(prices), bool)
    for rows in (stages == number for number in np.unique(stages)):
        columns = is_open & counts[rows].to_numpy().any(axis=0)
        if not columns.any():
            continue
        matrix, target = counts[rows].to_numpy()[:, columns], (wanted - counts.to_numpy() @ prices.to_numpy())[rows]
        weight = np.array([trust(subject) for subject, _ in cases])[rows] ** (figure != "flash")
        weight /= np.maximum(measured[rows], 60 if figure == "stack" else 1000)
        scale = np.linalg.norm(matrix * weight[:, None], axis=0)
        for _ in range(1 if figure == "flash" else 16):
            # A trace of a ridge shares a cost out among terms that always come together.
            stacked = np.vstack([matrix * weight[:, None] / scale, 0.01 * np.eye(len(scale))])
            found = nnls(stacked, np.concatenate([target * weight, np.zeros(len(scale))]), maxiter=10_000)[0] / scale
            weight = np.where(matrix @ found < target - 0.02 * measured[rows], weight * 1.5, weight)
        prices[columns] += found
        is_open &= ~columns
    return prices


def faults(subject: Subject, form: str) -> Iterator[str]:
    stated = subject.facts[form]["stated"]["m0"]
    floats, integers = (subject.measure(form, "m0", sample) for sample in SAMPLES)
    flash = floats["flash"] + ((subject.folder / "model.bin").stat().st_size if form == "blob" else 0)
    is_compiled = form == "header" and subject.facts["layout"] == "fixed"
    share = 0.4 if is_compiled else 0.25 if form == "header" and subject.shape.hop else 0.1
    if abs(stated["flash"] - flash) > share * max(1000, flash):
        yield f"flash is {flash}, not {stated['flash']}"
    for name, said, taken in (
        ("cycles", stated["cycles"], max(floats["cycles"], integers["cycles"])),
        ("memory", stated["ram"] + stated["stack"], floats["ram"] + max(floats["stack"], integers["stack"])),
    ):
        is_plain = subject.shape.loader in ("RegularTrees", "Network") and not subject.shape.hop
        is_tight = is_plain and form == "header" and "rules" not in subject.facts[form]["bills"]["f32"]["parts"]
        if said < taken or (is_tight and said > max(taken * 1.25, taken + SMALL[name])):
            yield f"{name}: {taken}, not {said}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--fit", action="store_true")
    arguments = parser.parse_args()
    subjects = [Subject(file.parent, json.loads(file.read_text())) for file in arguments.folder.glob("*/facts.json")]
    subjects.sort(key=lambda subject: int(subject.folder.name))
    cpus = list(mcu.COMPILERS) if arguments.fit else ["m0"]
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        headers = [pool.submit(subject.measure_all, ["header"], cpus) for subject in subjects]
        # The runtime is built in one folder, so one process does that.
        for subject in subjects:
            subject.measure_all(["blob"], cpus)
        for header in headers:
            header.result()
    # The compiler sees through a few models that always give one answer, and leaves nothing to measure.
    subjects = [subject for subject in subjects if subject.measure("header", "m0", "f32")["flash"] > 100]
    if arguments.fit:
        columns = [(form, cpu, figure) for form in FORMS for cpu in cpus for figure in TERMS]
        prices = pd.DataFrame({" ".join(column): fit(subjects, *column) for column in columns})
        prices.fillna(0).sort_index().to_csv(PRICES, index_label="term", float_format="%.4g")
        return
    found = [
        f"{subject.folder.name}, {subject.facts['layout']} as a {form}: {fault}"
        for subject in subjects
        for form in FORMS
        for fault in faults(subject, form)
    ]
    if found or not subjects:
        sys.exit("\n".join(found) or "there are no models")


if __name__ == "__main__":
    main()

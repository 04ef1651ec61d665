#!/usr/bin/env python3
"""Cycles for one channel's spectrum, beside CMSIS-DSP's real FFTs.

Get the peer's source with `pip download --no-deps --no-binary cmsisdsp cmsisdsp==1.10.3`, and unpack it.

Spinney's figure is the whole way from counts to the power of each bin: it centres, scales and tapers them too.
Each peer has a figure for its FFT alone, and one for that whole way. Spinney's longest segment is 256, so 512 samples
make two. Every figure is the best of -Os, -O2 and -O3.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import common
import mcu
from common import Row

SIZES = (64, 128, 256, 512)
SPINNEY = """#include "spinney.c"
static spinney_model model = {.window = POINTS};
static spinney_work_ work[400];
spinney_transform_ transform = {work, spinney_turns_, POINTS > 256 ? 8 : __builtin_ctz(POINTS), 3, 11};
void predict(const int16_t *samples, int32_t *answer) { *answer = spinney_power_(&model, &transform, samples)[3]; }
"""
Q15 = """static arm_rfft_instance_q15 fft;
static q15_t taper[POINTS] __ALIGNED(4), points[POINTS] __ALIGNED(4), bins[2 * POINTS] __ALIGNED(4);
void setup(void) { arm_rfft_init_q15(&fft, POINTS, 0, 1); arm_fill_q15(20000, taper, POINTS); }
void predict(q15_t *samples, int32_t *answer) {
    if (!WHOLE) return arm_rfft_q15(&fft, samples, bins);
    arm_offset_q15(samples, -11, points, POINTS);
    arm_shift_q15(points, 3, points, POINTS);
    arm_mult_q15(points, taper, points, POINTS);
    arm_rfft_q15(&fft, points, bins);
    arm_cmplx_mag_squared_q15(bins, points, POINTS / 2 + 1);
    *answer = points[3];
}
"""
F32 = """static arm_rfft_fast_instance_f32 fft;
static float taper[POINTS], points[POINTS], bins[POINTS];
void setup(void) { arm_rfft_fast_init_f32(&fft, POINTS); arm_fill_f32(0.6f, taper, POINTS); }
void predict(float *samples, float *answer) {
    if (!WHOLE) return arm_rfft_fast_f32(&fft, samples, bins, 0);
    arm_offset_f32(samples, -11, points, POINTS);
    arm_mult_f32(points, taper, points, POINTS);
    arm_rfft_fast_f32(&fft, points, bins, 0);
    arm_cmplx_mag_squared_f32(bins, points, POINTS / 2);
    *answer = points[3];
}
"""
TABLES = ("common_tables", "const_structs", "bitreversal", "bitreversal2")
STEPS = ("fill", "offset", "mult", "cmplx_mag_squared", "cfft", "cfft_init")
PEERS = {
    "q15": (Q15, "<i2", ("shift_q15", "cfft_radix4_q15", "rfft_init_q15", "rfft_q15")),
    "f32": (F32, "<f4", ("cfft_radix8_f32", "rfft_fast_init_f32", "rfft_fast_f32")),
}


def cycles(source: str, cpu: str, flags: list[str], samples: np.ndarray) -> int:
    return min(int(mcu.run(mcu.link(source, cpu, level, flags), samples).cycles.max()) for level in "s23")


def rows(cmsis: Path) -> Iterator[Row]:
    peer_flags = [
        f"-I{folder}" for folder in (cmsis / "Include", cmsis / "PrivateInclude", common.ROOT / "bench/cmsis")
    ]
    for cpu in mcu.CPUS:
        for size in SIZES:
            samples, points = np.random.default_rng(0).normal(0, 900, (1, size)).round(), f"-DPOINTS={size}"
            ours = cycles(SPINNEY, cpu, [points, f"-I{common.ROOT / 'trainer/c/src'}"], samples.astype("<i2"))
            row: dict[str, object] = {"cpu": cpu, "points": size, "spinney": ours}
            for name, (source, dtype, own) in PEERS.items():
                files = (*TABLES, *(f"{step}_{name}" for step in STEPS), *own)
                includes = "".join(f'#include "{next(cmsis.glob(f"Source/*/arm_{file}.c"))}"\n' for file in files)
                for job, whole in (("fft", 0), ("whole", 1)):
                    flags = [*peer_flags, points, f"-DWHOLE={whole}", "-DARM_MATH_LOOPUNROLL", "-ffast-math"]
                    row[f"{name}_{job}"] = cycles(includes + source, cpu, flags, samples.astype(dtype))
            yield row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cmsis", type=Path, help="the folder with CMSIS-DSP's Include and Source")
    common.write_results("spectrum", rows(parser.parse_args().cmsis.resolve()))

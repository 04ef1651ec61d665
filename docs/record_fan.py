#!/usr/bin/env python3
"""Writes the recordings for the tutorial in windows.md: a fan's accelerometer, at 1,000 samples a second.

Every fan hums near 50 Hz. A worn bearing adds a faint whine near 180 Hz.
"""

import math
import random
from pathlib import Path

chance = random.Random(0)
for fan in range(24):
    state, whine = ("worn", chance.uniform(120, 300)) if fan % 2 else ("healthy", 0)
    hum, speed = chance.uniform(600, 1500), chance.uniform(0.96, 1.04)
    lines = ["time_ms,x,z"]
    for sample in range(2000):
        turns = 2 * math.pi * speed * sample / 1000
        x = hum * math.sin(50 * turns) + whine * math.sin(180 * turns) + chance.gauss(0, 150)
        z = 4096 + hum / 3 * math.cos(50 * turns) + chance.gauss(0, 150)
        lines.append(f"{sample},{x:.0f},{z:.0f}")
    folder = Path("recordings", state)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{fan:02}.csv").write_text("\n".join(lines) + "\n")

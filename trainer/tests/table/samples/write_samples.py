"""Writes the binary files of this folder with other programs' writers, so that the readers are held to those.

Each holds the same five samples of two channels. It needs cbor2, numpy, openpyxl and soundfile.
"""

import datetime
from pathlib import Path

import cbor2
import numpy as np
import openpyxl
import soundfile

FOLDER = Path(__file__).parent
SAMPLES = np.array([[0, -32768], [256, 512], [-256, 1024], [32512, -2048], [768, 0]])

for subtype in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"):
    soundfile.write(FOLDER / f"{subtype.lower()}.wav", SAMPLES / 32768, 22050, subtype)
soundfile.write(FOLDER / "extensible.wav", np.tile(SAMPLES, 3) / 32768, 96000, "PCM_24", format="WAVEX")
soundfile.write(FOLDER / "adpcm.wav", SAMPLES / 32768, 8000, "IMA_ADPCM")

for name, kind in (("i16", "<i2"), ("big_endian", ">i4"), ("f16", "<f2"), ("f32", "<f4"), ("f64", "<f8")):
    np.save(FOLDER / f"{name}.npy", SAMPLES.astype(kind))
np.save(FOLDER / "fortran.npy", np.asfortranarray(SAMPLES))
np.save(FOLDER / "records.npy", np.array(list(map(tuple, SAMPLES)), dtype=[("x", "<i2"), ("y", "<f8")]))
np.save(FOLDER / "clips.npy", np.stack([SAMPLES, SAMPLES]))
np.save(FOLDER / "clips_by_channel.npy", np.stack([SAMPLES.T, SAMPLES.T]))
np.save(FOLDER / "words.npy", np.array(["a", "b"]))

payload = {"interval_ms": 16, "sensors": [{"name": "x"}, {"name": "y"}], "values": (SAMPLES * 1.0).tolist()}
(FOLDER / "sample.cbor").write_bytes(cbor2.dumps({"signature": b"0", "payload": payload}, canonical=True))

book = openpyxl.Workbook()
book.active.append(["Recorded on the bench"])
for title in ("run", "spare"):
    sheet = book.create_sheet(title)
    for row in (["Bench run 4"], [], [None, "when", "x", "y", "t"]):
        sheet.append(row)
    for second, (x, y) in enumerate(SAMPLES.tolist()):
        sheet.append([None, datetime.datetime(2024, 1, 31, 10, 15, second), x, y, 'a "b"' if x > 0 else "über"])
    book.save(FOLDER / ("one_sheet.xlsx" if title == "run" else "two_sheets.xlsx"))

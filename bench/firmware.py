"""The smallest firmware that predicts with a header, or with a blob and the Rust runtime, for `mcu` to measure.

A window model's `predict` takes one hop, and passes each sample to a function of its own, as an interrupt would.
"""

import functools
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mcu
import staticlib

BODIES = ["FixedTrees", "PackedTrees", "RegularTrees", "Network", "Linear"]
LOADERS = [*BODIES, *(f"WithUnknown<{body}>" for body in BODIES), "Detector", "Trees"]
CALLS = {"classify": "usize", "regress": "f32", "push": "usize", "push_regress": "f32"}
LIBRARIES = tempfile.TemporaryDirectory()

C_ROW = "void predict(const %(c)s *row, %(answer)s *answer) { *answer = model_%(call)s%(suffix)s(row); }"
C_HOP = """static model_stream stream;
__attribute__((noinline)) static void on_sample(const %(c)s *sample, %(answer)s *answer) {
    model_push%(suffix)s(&stream, sample, answer);
}
void predict(const %(c)s *hop, %(answer)s *answer) {
    for (int i = 0; i < MODEL_HOP; i++) on_sample(hop + i * MODEL_CHANNELS, answer);
}"""
# GCC may call these whatever the source says, and Debian has no C library for RISC-V.
C_LIBRARY = """
void *memset(void *to, int byte, unsigned size) { while (size--) ((volatile char *)to)[size] = byte; return to; }
void *memcpy(void *to, const void *from, unsigned size) {
    while (size--) ((volatile char *)to)[size] = ((const char *)from)[size];
    return to;
}"""
RUST = """
use core::{mem::MaybeUninit, slice};
use spinney_runtime::*;
#[allow(dead_code)]
unsafe extern "C" {
    static blob: u8;
    static blob_length: usize;
    static sizes: [usize; 3];
    static mut storage: i16;
}
"""
RUST_ROW = """mod m%(name)s {
    use super::*;
    static mut MODEL: MaybeUninit<%(loader)s> = MaybeUninit::uninit();
    #[unsafe(no_mangle)]
    unsafe extern "C" fn setup%(name)s() { unsafe {
        let Ok(model) = <%(loader)s>::from_bytes(slice::from_raw_parts(&blob, blob_length)) else { loop {} };
        MODEL = MaybeUninit::new(model);
    } }
    #[unsafe(no_mangle)]
    unsafe extern "C" fn predict%(name)s(row: *const %(sample)s, answer: &mut %(answer)s) { unsafe {
        let model = (*&raw const MODEL).assume_init_ref();
        if let Ok(found) = model.%(call)s(slice::from_raw_parts(row, model.features())) { *answer = found }
    } }
}"""
RUST_HOP = """mod m%(name)s {
    use super::*;
    static mut STREAM: MaybeUninit<Stream<'static, %(loader)s>> = MaybeUninit::uninit();
    #[unsafe(no_mangle)]
    unsafe extern "C" fn setup%(name)s() { unsafe {
        let model = <%(loader)s>::from_bytes(slice::from_raw_parts(&blob, blob_length));
        let room = slice::from_raw_parts_mut(&raw mut storage, sizes[0]);
        let Ok(stream) = model.and_then(|model| model.stream_in(room)) else { loop {} };
        STREAM = MaybeUninit::new(stream);
    } }
    #[inline(never)]
    fn on_sample(sample: &[%(sample)s], answer: &mut %(answer)s) {
        if let Ok(Some(found)) = unsafe { (*&raw mut STREAM).assume_init_mut() }.%(call)s(sample) { *answer = found }
    }
    #[unsafe(no_mangle)]
    unsafe extern "C" fn predict%(name)s(hop: *const %(sample)s, answer: &mut %(answer)s) { unsafe {
        (0..sizes[1]).for_each(|time| on_sample(slice::from_raw_parts(hop.add(time * sizes[2]), sizes[2]), answer));
    } }
}"""
STORAGE = """.section .rodata.sizes\n.balign 4\n.global sizes, storage\nsizes: .word %d, %d, %d
.section .bss.storage\n.balign 4\nstorage: .fill %d\n"""


@dataclass(frozen=True)
class Shape:
    """What firmware must know of a model. `width` is the values in a row or a sample."""

    loader: str
    classes: int
    width: int
    hop: int | None = None
    storage: int | None = None

    @staticmethod
    def of(facts: dict[str, Any]) -> "Shape":
        """From what `trainer inspect --json` prints."""
        loader, window = facts["costs"]["layouts"][0]["runtime_type"], facts.get("window") or {}
        width = len(facts.get("channels") or facts["features"])
        return Shape(loader, len(facts["labels"]), width, window.get("hop"), window.get("storage"))

    @property
    def call(self) -> str:
        return list(CALLS)[2 * bool(self.hop) + (not self.classes)]


def with_header(header: Path, shape: Shape, sample: str, cpu: str, level: str = "s") -> mcu.Image:
    """The header must be called model.h."""
    types = {"i16": {"c": "int16_t", "suffix": "_i16"}, "f32": {"c": "float", "suffix": ""}}[sample]
    values = {**types, "call": shape.call, "answer": "int32_t" if shape.classes else "float"}
    source = header.with_name(f"{sample}-{cpu}.c")
    program = (C_HOP if shape.hop else C_ROW) % values + (C_LIBRARY if cpu == "rv32" else "")
    source.write_text(f'#include "{header.name}"\n{program}\n')
    return mcu.link([source], cpu, [f"-O{level}", "-Wno-builtin-declaration-mismatch"])


def entries(loader: str, call: str) -> str:
    return f"_{LOADERS.index(loader)}_{call}"


@functools.cache
def runtime(loaders: tuple[str, ...], call: str, sample: str, cpu: str, level: str = "s") -> Path:
    """A library with a `setup` and a `predict` for each loader."""
    modules = [
        (RUST_HOP if "push" in call else RUST_ROW)
        % {"name": entries(loader, call), "loader": loader, "sample": sample, "call": call, "answer": CALLS[call]}
        for loader in loaders
    ]
    kept = Path(tempfile.mkdtemp(dir=LIBRARIES.name), "runtime.a")
    return Path(shutil.copy(staticlib.build("\n".join([RUST, *modules]), cpu, level), kept))


def with_blob(blob: Path, shape: Shape, sample: str, cpu: str, level: str = "s", alone: bool = True) -> mcu.Image:
    """Unless it is to be `alone`, the loader comes from a library of all, which spares many builds."""
    storage = blob.with_name("storage.s")
    storage.write_text(STORAGE % (shape.storage or 0, shape.hop or 0, shape.width, 2 * (shape.storage or 0)))
    library = runtime((shape.loader,) if alone else tuple(LOADERS[:-1]), shape.call, sample, cpu, level)
    return mcu.link([staticlib.embedded(blob), storage, library], cpu, entries=entries(shape.loader, shape.call))

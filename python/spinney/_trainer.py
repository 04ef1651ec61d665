"""Runs the `trainer` command that was installed with this package."""

import json
import subprocess
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

NAMES = ("trainer", "trainer.exe")


class ConversionError(ValueError):
    """The model cannot be reproduced, or the result does not give the estimator's answers. Nothing was written."""


@dataclass(frozen=True)
class Outcome:
    """What `trainer import --json` reports."""

    notes: list[str]
    #: Each has a `row` from 1, a `column`, the `source`'s answer, the `imported` one, and whether it is a `tie`.
    differences: list[dict[str, Any]]
    #: Whether the notes or the error give a likely cause of those.
    explained: bool
    probes: dict[str, Any]
    #: The notes and then the cause of a failure, in the words of this package, or None.
    failure: str | None


def installed() -> Path:
    """The command's file, which need not be on the PATH."""
    recorded = [file for file in metadata.files("spinney") or [] if file.name in NAMES]
    # `pip install --target` puts the command's folder beside the package, and records where it was before that.
    moved = [Path(__file__).parents[1] / file.parent.name / file.name for file in recorded]
    for path in [*moved, *(Path(str(file.locate())) for file in recorded)]:
        if path.is_file():
            return path.resolve()
    raise FileNotFoundError("the `trainer` command was not installed with this package; give its path as `trainer=`")


def run_import(trainer: Path, source: Path, *flags: object) -> Outcome:
    """Imports `source`, whose tables this package wrote. Its temporary name is kept out of the messages."""
    words = (trainer, "import", source, "--json", "--delimiter=,", "--header-line=1", *flags)
    done = subprocess.run(list(map(str, words)), capture_output=True, encoding="utf-8", check=False)
    if not done.stdout:
        raise ConversionError(f"{trainer} ended with status {done.returncode} and no result: {done.stderr.strip()}")
    report, failure = json.loads(done.stdout), None
    if error := report["error"]:
        cause = f"{error['cause']}; choose another `path`, or pass `force=True`"
        failure = "\n".join([*report["notes"], cause if error["needs_force"] else error["message"]])
        failure = failure.replace(f"{source}: ", "")
    return Outcome(report["notes"], report["differences"], report["explained"], report.get("probes", {}), failure)

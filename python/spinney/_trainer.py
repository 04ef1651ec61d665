"""Runs the `trainer` command that was installed with this package."""

import subprocess
from importlib import metadata
from pathlib import Path


class ConversionError(ValueError):
    """The model cannot be reproduced, or the result does not give the estimator's answers. Nothing was written."""


def installed() -> Path:
    """The command's file, which need not be on the PATH."""
    (file,) = (file for file in metadata.files("spinney") or [] if file.name in ("trainer", "trainer.exe"))
    return Path(str(file.locate())).resolve()


def run_import(trainer: Path, source: Path, *flags: object) -> subprocess.CompletedProcess[str]:
    """Imports `source`, whose tables this package wrote. Its temporary name is kept out of the messages."""
    command = [str(word) for word in (trainer, "import", source, "--delimiter=,", "--header-line=1", *flags)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    done.stderr = done.stderr.replace(f"{source}: ", "").replace("error: ", "").strip()
    return done

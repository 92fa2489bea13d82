"""Runs the vicinity program without holding Blender up."""

import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import IO, Any

from . import level
from .problem import Problem


def _read(file: IO[bytes]) -> str:
    with file:
        file.seek(0)
        return file.read().decode(errors="replace").strip()


class Command:
    """Starts at once. Its output goes to files, so it never waits for a reader."""

    def __init__(self, world: Path, *arguments: str | Path) -> None:
        line = [level.program(), "--json", "-w", world, *arguments]
        self._output, self._errors = tempfile.TemporaryFile(), tempfile.TemporaryFile()
        self.warnings: list[str] = []
        try:
            self._process = subprocess.Popen(list(map(str, line)), stdin=subprocess.DEVNULL,
                                             stdout=self._output, stderr=self._errors)
        except OSError as error:
            raise Problem(f"Cannot run {line[0]}: {error.strerror}.") from None

    @property
    def done(self) -> bool:
        return self._process.poll() is not None

    def result(self) -> Any:
        """Waits, and gives what it printed, parsed. Call it once."""
        status = self._process.wait()
        output, errors = _read(self._output), re.sub(r"(?m)^vicinity: (warning: )?", "", _read(self._errors))
        if status != 0:
            raise Problem(errors or f"The vicinity program ended with status {status}.")
        self.warnings = errors.splitlines()
        try:
            return json.loads(output)
        except ValueError:
            raise Problem(f"{level.program()} is not Vicinity's program: it printed no JSON.") from None

    def cancel(self) -> None:
        if not self.done:
            self._process.terminate()
            self._process.wait()
        self._output.close()
        self._errors.close()

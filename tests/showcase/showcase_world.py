"""A temporary world that scripts/showcase/build fills."""

import csv
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("VICINITY_BUILD_DIR", ROOT / "build/release"))

TREES = {"spruce", "fir", "oak", "birch", "maple"}
HOUSES = {"cottage", "farmhouse", "townhouse", "shop", "inn", "manor"}
AREAS = {"castle": None, "keep": "castle", "cellar": "keep", "church": None}


class World:
    def __enter__(self) -> "World":
        self._temporary = tempfile.TemporaryDirectory(prefix="vicinity-test-")
        self.folder = Path(self._temporary.name)
        self.path = self.folder / "my world"
        self.sources = self.folder / "my world-sources"
        return self

    def __exit__(self, *_: object) -> None:
        self.cli("stop")
        self._temporary.cleanup()

    def _run(self, *words: object, text: str = "") -> subprocess.CompletedProcess[str]:
        environment = os.environ | {"VICINITY_RUNTIME_DIR": str(self.folder)}
        return subprocess.run(list(map(str, words)), input=text, capture_output=True, text=True,
                              cwd=self.folder, env=environment)

    def try_build(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        return self._run(ROOT / "scripts/showcase/build", self.path.name, *arguments)

    def build(self, *arguments: object) -> None:
        done = self.try_build(*arguments)
        assert (done.returncode, done.stderr) == (0, "")

    def cli(self, *arguments: object) -> Any:
        done = self._run(BUILD / "bin/vicinity", "--json", "-w", self.path, *arguments)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def probe(self, *lines: str) -> list[Any]:
        """Its events and replies."""
        done = self._run(BUILD / "bin/vicinity", "-w", self.path, "probe", text="\n".join(lines) + "\n")
        output = [json.loads(line) for line in done.stdout.splitlines()]
        assert done.returncode == 0, done.stderr
        assert not [line for line in output if line.get("ok") is False or line.get("event") == "error"]
        return output

    def marks(self) -> dict[str, list[float]]:
        return {area["name"]: area["position"] for area in self.cli("areas")["areas"]}

    def start(self) -> tuple[np.ndarray, np.ndarray]:
        """The position of the opening view, and its direction."""
        start = self.probe("claim start", "settle", "object start")[-1]
        *axis, w = start["orientation"]
        ahead = np.array([0, 0, -1.0])
        return np.array(start["position"]), ahead + 2 * np.cross(axis, np.cross(axis, ahead) + w * ahead)

    def instances(self) -> tuple[np.ndarray, np.ndarray]:
        """The model and the position of each."""
        self.cli("export", "instances", "instances.csv")
        with (self.folder / "instances.csv").open() as file:
            rows = [row[1:5] for row in csv.reader(file)][1:]
        return np.array([row[0] for row in rows]), np.array([[*map(float, row[1:])] for row in rows])


def degrees_between(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.degrees(np.arccos(a @ b / np.linalg.norm(a) / np.linalg.norm(b))))

"""A daemon in the foreground, a small world with every kind of item, and Prometheus's tools."""

import functools
import json
import os
import subprocess
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy

from support import BUILD, ROOT, Site, mark, write_gltf

T = TypeVar("T")

MONITORING = ROOT / "monitoring"
KINDS = ("region", "area", "object", "batch", "asset")
GROUND = 20
MIDDLE = (128, GROUND, 128)
# 4 x 4 regions, under 4 of level 1 and 1 of level 2.
RECIPE = """
[terrain]
file = "flat.r32"
region_size = 64

[[model]]
name = "pine"
file = "pine.gltf"
lod_distances = [400]

[[scatter]]
name = "wood"
models = ["pine"]
polygon = [[[20, 30], [230, 30], [230, 200], [20, 200]]]
density = 0.02
seed = 7

[[area]]
name = "town"
file = "town.gltf"
position = [128, 20, 128]
open = 80
close = 90
"""


def build_world(site: Site) -> None:
    numpy.full((257, 257), GROUND, "<f4").tofile(site.folder / "flat.r32")
    write_gltf(site.folder / "pine.gltf", {"Pine": [{"name": "pine", "mesh": 0}]})
    write_gltf(site.folder / "town.gltf", {
        "Town": [{"name": "well", "mesh": 0}, mark("inn", [5, 0, 0], scene="Inn", open=30)],
        "Inn": [{"name": "bar", "mesh": 0}]})
    (site.folder / "world.toml").write_text(RECIPE)
    site.cli("apply", site.folder / "world.toml")
    site.import_objects(*({"id": f"crate {n}", "x": 120 + n, "y": GROUND, "z": 128} for n in range(10)))


def build_damaged_world(site: Site) -> None:
    """One region of noise, whose heights are nearly all of the largest table, with a byte changed there."""
    numpy.random.default_rng(1).uniform(0, 100, (257, 257)).astype("<f4").tofile(site.folder / "noise.r32")
    site.cli("import", "terrain", site.folder / "noise.r32")
    site.cli("stop")
    table = max((site.world / "db").glob("*.sst"), key=lambda file: file.stat().st_size)
    data = bytearray(table.read_bytes())
    data[len(data) // 3] ^= 0xFF
    table.write_bytes(data)


def eventually(attempt: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + 90
    while not (result := attempt()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.05)
    return result


def fetch(url: str) -> str:
    assert url.startswith("http://127.0.0.1:")
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=60) as response:
        return str(response.read().decode())


def start(site: Site, line: list[Any], **options: Any) -> "subprocess.Popen[bytes]":
    """A process that ends with the site."""
    process = site.enter_context(subprocess.Popen(list(map(str, line)), **options))
    site.callback(process.kill)
    return process


@functools.cache
def tool(name: str) -> str:
    """prometheus or promtool."""
    paths = subprocess.check_output([ROOT / "scripts/setup-prometheus"], text=True).splitlines()
    return next(path for path in paths if Path(path).name == name)


def promtool(*arguments: Any, text: str = "") -> str:
    done = subprocess.run([tool("promtool"), *arguments], input=text, text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT)
    assert done.returncode == 0, done.stdout
    return done.stdout


class Daemon:
    def __init__(self, site: Site, *options: str, stderr: int | None = None) -> None:
        self._site = site
        self._log = site.folder / "daemon.log"
        line = [BUILD / "bin/vicinityd", "--world", site.world, "--metrics", "127.0.0.1:0", *options]
        with self._log.open("w") as log:
            self.process = start(site, line, stderr=log if stderr is None else stderr)
        self.url: str = eventually(self._find_url)

    def _find_url(self) -> str | None:
        assert self.process.poll() is None, self.log()
        # Before it has a socket, the command would start another daemon.
        if not any(Path(os.environ["VICINITY_RUNTIME_DIR"]).glob("*.sock")):
            return None
        return str(self._site.cli("status")["metrics_url"])

    def metrics(self) -> dict[str, float]:
        """Each series as it is written, but without `vicinity_`."""
        lines = (line.rsplit(" ", 1) for line in fetch(self.url).splitlines() if not line.startswith("#"))
        return {name.removeprefix("vicinity_"): float(value) for name, value in lines}

    def log(self) -> str:
        return self._log.read_text()

    def stop(self) -> str:
        """Returns the log."""
        self.process.terminate()
        assert self.process.wait(60) == 0
        return self.log()


def records(log: str, message: str | None = None) -> list[dict[str, Any]]:
    """The lines of a log in JSON."""
    lines = [json.loads(line) for line in log.splitlines()]
    return [line for line in lines if message in (None, line["message"])]

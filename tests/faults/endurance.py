"""Runs mixed clients against one daemon, and fails if its memory, or that of the clients, keeps growing.

The first third of the time fills the caches. The last third may then exceed the second by a twentieth.
"""

import argparse
import collections
import math
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import vicinity
from harness import build_world
from rig import Service, ask, import_heights, noise
from support import BUILD, Site

SIDE = 1025
GROWTH = 1.05


def private_megabytes(pid):
    return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1000


class Crowd:
    """A pilot and a builder share an overlay. Others visit, crash and inspect."""

    def __init__(self, site, address):
        self.address = address
        self.random = random.Random(1)
        self.tally = collections.Counter()
        self.games = [site.enter_context(vicinity.connect(address=address, overlay="save")) for _ in range(2)]
        self.viewers = [game.add_viewer() for game in self.games]
        self.viewers[1].move((128, 30, 128))

    def fly(self, frame):
        turn = frame / 100
        self.viewers[0].move((512 + 500 * math.cos(turn), 40, 512 + 500 * math.sin(turn)))
        for crate in range(10):
            self.games[1].move_object(f"crate {crate}", (128 + 90 * math.cos(turn + crate), 20, 128))
        for game in self.games:
            events = game.poll()
            assert [event for event in events if event.error] == []
            self.tally["events"] += len(events)

    def build(self):
        x, z = (self.random.randrange(300) for _ in range(2))
        edit = vicinity.Edit().write_heights(x, z, [[self.random.uniform(0, 99)] * 8] * 8)
        edit.put_object(vicinity.Object(f"hut {self.random.randrange(200)}", position=(x, 20, z)))
        self.games[1].submit(edit).wait()

    def save(self):
        self.games[1].overlays.copy(None, "slot", force=True).wait()

    def visit(self):
        with vicinity.connect(address=self.address) as game:
            game.add_viewer().move((self.random.randrange(SIDE), 30, self.random.randrange(SIDE)))
            game.submit(vicinity.Edit().write_heights(9, 9, [[1]])).wait()
            game.settle()

    def crash(self):
        line = [BUILD / "bin/vicinity", "--address", self.address, "probe", "--overlay", "slot"]
        with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as probe:
            probe.stdin.write("at 128 30 128\nsettle\n")
            probe.stdin.flush()
            next(line for line in probe.stdout if '"load"' in line)
            probe.kill()

    def inspect(self):
        for command in (["status"], ["metrics"], ["why", "area", "town"]):
            ask("--address", self.address, *command)

    def step(self, frame):
        self.fly(frame)
        for period, act in ((5, self.build), (97, self.save), (41, self.visit), (151, self.crash),
                            (173, self.inspect)):
            if frame % period == period - 1:
                act()
                self.tally[act.__name__] += 1


def endure(site, seconds):
    build_world(site)
    import_heights(site, noise(1, SIDE), "--force")
    site.cli("stop")
    service = Service(site, "--cache", 4, "--batch-cache", 4, "--page-out", 1)
    crowd = Crowd(site, service.address)
    processes = {"daemon": service.process.pid, "clients": os.getpid()}
    thirds = {name: ([], [], []) for name in processes}
    start, frame = time.monotonic(), 0
    while (share := (time.monotonic() - start) / seconds) < 1:
        crowd.step(frame := frame + 1)
        time.sleep(1 / 60)
        for name, pid in processes.items() if frame % 30 == 0 else ():
            thirds[name][int(3 * share)].append(private_megabytes(pid))
    assert ask("--address", service.address, "check")["ok"]
    return {name: [statistics.median(third) for third in each] for name, each in thirds.items()}, crowd.tally


def main():
    parser = argparse.ArgumentParser(prog="scripts/soak memory", description=__doc__)
    parser.add_argument("--seconds", type=int, default=600)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as runtime:
        os.environ |= {"VICINITY_RUNTIME_DIR": runtime, "VICINITY_LIBRARY": str(BUILD / "lib/libvicinity.so")}
        with Site() as site:
            medians, tally = endure(site, max(options.seconds, 10))
    print(", ".join(f"{what} {count}" for what, count in tally.items()))
    for name, each in medians.items():
        print(f"Private MB of the {name}, median of each third:", ", ".join(f"{size:.1f}" for size in each))
    if any(last > GROWTH * second for _, second, last in medians.values()):
        sys.exit("Memory is still growing.")


if __name__ == "__main__":
    main()

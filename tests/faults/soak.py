"""Kills a daemon at random moments while it takes edits, commits, imports and collects.

Each edit of a writer sets two distant blocks of samples to its number, and swaps an object for one that is
named after that number. So half an edit shows as a mismatch, and a repeated one is refused.
"""

import argparse
import collections
import json
import os
import random
import subprocess
import tempfile
import time

import numpy

import vicinity
from rig import Service, ask, exported, noise
from support import BUILD, Site

SIDE = 769
CRATES = 3000
KINDS = ("commit", "terrain", "objects")


class Writer:
    """A game that has one request under way at a time."""

    def __init__(self, site, address, overlay, column):
        self.overlay = overlay
        # Each lies on a corner of four regions.
        self.blocks = [numpy.s_[row:row + 8, column:column + 8] for row in (60, 636)]
        self.client = site.enter_context(vicinity.connect(address=address, overlay=overlay))
        self.submitted = self.acknowledged = self.committed = 0
        self.commits = False
        self.request = None

    def busy(self):
        self.client.poll()
        if self.request and self.request.done:
            self.request.wait()
            self.request = None
            self.acknowledged = self.submitted
            if self.commits:
                self.committed = self.submitted
        return self.request is not None

    def edit(self):
        self.submitted += 1
        name = f"{self.overlay} {self.submitted}"
        edit = vicinity.Edit().expect_object(name, 0).put_object(vicinity.Object(name))
        if self.submitted > 1:
            edit.remove_object(f"{self.overlay} {self.submitted - 1}")
        for rows, columns in self.blocks:
            edit.write_heights(columns.start, rows.start, [[self.submitted] * 8] * 8)
        self.request, self.commits = self.client.submit(edit), False

    def commit(self):
        self.request, self.commits = self.client.overlays.commit(force=True), True

    def finish(self):
        if self.request:
            self.request.wait()
        self.busy()

    def number_in(self, heights, objects):
        """The edit that a view of the world shows."""
        numbers = [int(found.id.split()[1]) for found in objects if found.id.startswith(self.overlay)]
        assert len(numbers) == 1, f"{self.overlay} has the objects {numbers}."
        for block in self.blocks:
            assert (heights[block] == numbers[0]).all(), f"{self.overlay} has half of edit {numbers[0]}."
        return numbers[0]


class PowerCut:
    """Notes what a daemon syncs, and after its death takes away some or all of the rest."""

    def __init__(self, site):
        self.database = site.world / "db"
        self.log = site.folder / "syncs"
        self.log.write_text("")
        self.before = {file.name: file.stat().st_size for file in self.database.iterdir()}
        self.environment = os.environ | {
            "LD_PRELOAD": str(BUILD / "tests/libvicinity_sync_log.so"), "SYNC_LOG": str(self.log)}

    def strike(self, dice):
        """Returns how many bytes were lost."""
        # The last line may be cut short.
        notes = [line.split() for line in self.log.read_text().split("\n")[:-1]]
        names = {note[1] for note in notes if note[0] == "name"} | set(self.before)
        synced = {int(note[1]): int(note[2]) for note in notes if note[0] == "file"}
        lost = 0
        for file in sorted(filter(os.path.isfile, self.database.iterdir())):
            size = file.stat().st_size
            safe = min(size, max(self.before.get(file.name, 0), synced.get(file.stat().st_ino, 0)))
            kept = dice.choice([safe, dice.randint(safe, size)])
            if file.suffix in (".sst", ".log") and file.name not in names and dice.random() < 0.5:
                file.unlink()
                kept = 0
            else:
                os.truncate(file, kept)
            lost += size - kept
        return lost


class Soak:
    def __init__(self, site):
        self.site = site
        self.tally = collections.Counter()
        self.versions = {"terrain": 0, "objects": 0}
        self.seconds = {"commit": 0.3}
        service = Service(site)
        self.address = service.address
        self.player = Writer(site, self.address, "save", 124)
        self.designer = Writer(site, self.address, "draft", 508)
        for kind in self.versions:
            importer, start = self.start_import(kind, 0), time.monotonic()
            assert importer.wait() == 0
            self.seconds[kind] = time.monotonic() - start
        for writer in (self.player, self.designer):
            writer.edit()
            writer.finish()
        self.catch_up()
        service.stop()

    def terrain(self, version, committed):
        heights = noise(version, SIDE)
        for block in self.designer.blocks:
            heights[block] = committed
        return heights

    def start_import(self, kind, version):
        if kind == "terrain":
            file, options = self.site.folder / "heights.r32", ["--region-size", "64"]
            self.terrain(version, self.designer.committed).tofile(file)
        else:
            file, options = self.site.folder / "crates.jsonl", []
            crates = ({"id": f"crate {n}", "x": n % 700, "y": 0, "z": version % 700, "type": str(version)}
                      for n in range(CRATES))
            file.write_text("\n".join(map(json.dumps, crates)))
        line = [BUILD / "bin/vicinity", "--address", self.address, "import", kind, file, "--force", *options]
        return subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def catch_up(self):
        self.player.finish()
        self.designer.finish()
        self.designer.commit()
        self.designer.finish()

    def play(self, kind, seconds):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if not self.player.busy():
                self.player.edit()
            if kind == "commit" and not self.designer.busy():
                (self.designer.edit if self.designer.commits else self.designer.commit)()
            time.sleep(0.001)

    def view(self, overlay):
        with vicinity.connect(self.site.world, overlay=overlay) as client:
            viewer = client.add_viewer(settings=vicinity.ViewerSettings(distance=0))
            viewer.set_rules([vicinity.Rule(policy=vicinity.Policy.ALL)])
            viewer.move((0, 0, 0))
            assert [event for event in client.settle() if event.error] == []
            return exported(self.site.world, "--overlay", overlay), client.objects

    def verify(self, allowed):
        """`allowed` has the versions that each import may have. It notes which they have."""
        for writer in (self.player, self.designer):
            number = writer.number_in(*self.view(writer.overlay))
            assert writer.acknowledged <= number <= writer.submitted, f"{writer.overlay} is at edit {number}."
            self.tally["edits stored but not acknowledged"] += number - writer.acknowledged
        heights, objects = self.view("base")
        committed = self.designer.number_in(heights, objects)
        under_way = self.designer.submitted if self.designer.commits else None
        assert committed in (self.designer.committed, under_way), f"The base is at edit {committed}."

        crates = collections.Counter(int(found.type) for found in objects if found.id.startswith("crate"))
        found = {"objects": [version for version in allowed["objects"] if crates[version] == CRATES],
                 "terrain": [version for version in allowed["terrain"]
                             if numpy.array_equal(heights, self.terrain(version, committed))]}
        for kind, versions in found.items():
            assert versions, f"The {kind} is of none of the imports {allowed[kind]}."
            self.versions[kind] = versions[0]
        assert ask("-w", self.site.world, "check")["ok"]

    def round(self, seed, cut=None):
        """Odd seeds end in a power cut."""
        dice = random.Random(seed)
        kind = KINDS[seed // 2 % len(KINDS)]
        cut = cut or (PowerCut(self.site) if seed % 2 else None)
        service = Service(self.site, env=cut.environment if cut else None)
        self.catch_up()
        version = seed + 1
        importer = None if kind == "commit" else self.start_import(kind, version)
        self.play(kind, self.seconds[kind] * dice.uniform(0.2, 2))
        service.kill()

        allowed = {name: [old] for name, old in self.versions.items()}
        acknowledged = importer and importer.wait() == 0
        if importer:
            allowed[kind] = [version] + ([] if acknowledged else allowed[kind])
        for writer in (self.player, self.designer):
            writer.busy()
        if cut:
            self.tally["power cuts that lost bytes"] += cut.strike(dice) > 0
        # The writers cannot reach this daemon, so they retry nothing yet.
        inspected = Service(self.site, name="inspected")
        self.verify(allowed)
        if importer:
            stored = "stored but not acknowledged" if self.versions[kind] == version else "not stored"
            self.tally[f"imports of {kind} {'acknowledged' if acknowledged else stored}"] += 1
        self.tally["rounds"] += 1
        inspected.stop()

    def finish(self):
        service = Service(self.site)
        self.catch_up()
        self.verify({kind: [version] for kind, version in self.versions.items()})
        self.tally["edits"] = self.player.acknowledged + self.designer.acknowledged
        for writer in (self.player, self.designer):
            writer.client.close()
        service.stop()


def main():
    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0, help="that of the first round")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as runtime:
        os.environ |= {"VICINITY_RUNTIME_DIR": runtime, "VICINITY_LIBRARY": str(BUILD / "lib/libvicinity.so")}
        with Site() as site:
            soak = Soak(site)
            for seed in range(options.seed, options.seed + options.rounds):
                print(f"Seed {seed}", end="\r", flush=True)
                soak.round(seed)
            soak.finish()
    for what, count in sorted(soak.tally.items()):
        print(f"{count:8} {what}")


if __name__ == "__main__":
    main()

"""Programs that may fail, a daemon of any user, and all that a world holds."""

import hashlib
import json
import os
import socket
import subprocess

import numpy

import vicinity
from harness import eventually, start
from support import BUILD

NOBODY = 65534
# Permissions do not bind root, so it runs what they should bind as another user.
UNPRIVILEGED = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}


def run(*arguments, program="vicinity", **options):
    return subprocess.run([str(BUILD / "bin" / program), *map(str, arguments)], capture_output=True,
                          text=True, timeout=120, **options)


def ask(*arguments, **options):
    done = run("--json", *arguments, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def refusal(*arguments, status=1, **options):
    done = run(*arguments, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stderr


def other_world(site, name):
    """A path whose daemon is stopped at the end."""
    site.callback(run, "-w", site.folder / name, "stop")
    return site.folder / name


def listens(path):
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0


class Service:
    """A daemon in the foreground, which clients that use its `address` never start."""

    def __init__(self, site, *options, world=None, name="socket", program=BUILD / "bin/vicinityd", **process):
        self.socket = site.folder / name
        self.address = f"unix:{self.socket}"
        self.log = site.folder / f"{name}.log"
        line = [program, "--world", world or site.world, "--listen", self.address, *options]
        with self.log.open("a") as log:
            self.process = start(site, line, stderr=log, **process)
        eventually(lambda: self.process.poll() is not None or listens(self.socket))
        assert self.process.poll() is None, self.log.read_text()

    def kill(self):
        assert self.process.poll() is None, self.log.read_text()
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        assert self.process.wait(60) == 0, self.log.read_text()


def unprivileged_service(site, *options, world=None):
    """Its program is a copy, since another user may not be able to enter the checkout."""
    program = site.folder / "vicinityd"
    if not program.exists():
        program.write_bytes((BUILD / "bin/vicinityd").read_bytes())
        program.chmod(0o755)
    if UNPRIVILEGED:
        os.chown(site.folder, NOBODY, NOBODY)
        for path in [] if world else [site.world, *site.world.rglob("*")]:
            os.chown(path, NOBODY, NOBODY)
    environment = os.environ | {"VICINITY_RUNTIME_DIR": str(site.folder / "run")}
    return Service(site, *options, world=world, program=program, env=environment, **UNPRIVILEGED)


def noise(seed, side=257):
    return numpy.random.default_rng(seed).uniform(0, 100, (side, side)).astype("<f4")


def import_heights(site, heights, *options, world=None):
    heights.tofile(site.folder / "heights.r32")
    return ask("-w", world or site.world, "import", "terrain", site.folder / "heights.r32",
               "--region-size", 64, *options)


def exported(world, *options):
    file = world.with_name("exported.r32")
    ask("-w", world, "export", "terrain", file, *options)
    heights = numpy.fromfile(file, "<f4")
    return heights.reshape(int(len(heights) ** 0.5), -1)


def look(client, at=(128, 20, 128)):
    """Settles a viewer that sees all of a small world. Returns the events."""
    client.add_viewer().move(at)
    return client.settle()


def content(world, overlay="base", **options):
    """Every item that a game gets there."""
    with vicinity.connect(world, overlay=overlay, **options) as client:
        events = look(client)
        assert [event for event in events if event.error] == []
        regions = {event.region_id: client.region(*event.region_id) for event in events if event.region}
        return {
            "regions": {id: hashlib.sha1(each.heights.tobytes()).digest() for id, each in regions.items()},
            "areas": sorted(area.name for area in client.active_areas),
            "objects": [(found.id, found.position, found.type) for found in client.objects],
            "assets": sorted(event.asset_id for event in events if event.asset),
            "instances": sorted(instance.id for batch in client.batches for instance in batch.instances()),
        }


def files(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def flip(file, share):
    """Changes the byte that lies so far through a file."""
    data = bytearray(file.read_bytes())
    data[int(len(data) * share)] ^= 0xFF
    file.chmod(0o644)
    file.write_bytes(data)


def tables(world, family):
    """A column family's files, the largest first. Each has the family's name among its properties."""
    found = [file for file in (world / "db").glob("*.sst") if family.encode() in file.read_bytes()[-2000:]]
    return sorted(found, key=lambda file: -file.stat().st_size)

"""A temporary world, and the small glTF files that tests fill it with."""

import base64
import contextlib
import json
import os
import struct
import subprocess
import tempfile
import zlib
from pathlib import Path

import vicinity

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("VICINITY_BUILD_DIR", ROOT / "build/release"))

TRIANGLE = [[0, 0, 0], [2, 0, 0], [0, 3, 0]]
PIXELS = [[[255, 0, 0, 255], [0, 255, 0, 255]], [[0, 0, 255, 255], [9, 8, 7, 255]]]


class Site(contextlib.ExitStack):
    """A folder with a world in it. At the end its clients are closed and its daemon is stopped."""

    def __init__(self):
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="vicinity-test-")))
        self.world = self.folder / "world"
        self.callback(self.cli, "stop")

    def cli(self, *arguments):
        line = [BUILD / "bin/vicinity", "--json", "-w", self.world, *arguments]
        done = subprocess.run(list(map(str, line)), capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def connect(self, **options):
        return self.enter_context(vicinity.connect(self.world, **options))

    def import_objects(self, *objects):
        file = self.folder / "objects.jsonl"
        file.write_text("".join(json.dumps({"y": 0, "z": 0} | fields) + "\n" for fields in objects))
        self.cli("import", "objects", file)


def named(events, type, kind):
    return [event.name for event in events if (event.type, event.kind) == (type, kind)]


def _png():
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    rows = b"".join(b"\0" + bytes(sum(row, [])) for row in PIXELS)
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, [
        b"IHDR" + struct.pack(">IIBBBBB", 2, 2, 8, 6, 0, 0, 0), b"IDAT" + zlib.compress(rows), b"IEND"]))


def write_gltf(file, scenes):
    """`scenes` has the root nodes of each. They can use a textured TRIANGLE, a light and a camera."""
    data = struct.pack("<15f", *sum(TRIANGLE, []), 0, 0, 1, 0, 0, 1)
    nodes = [node for roots in scenes.values() for node in roots]
    index = iter(range(len(nodes)))
    file.parent.mkdir(exist_ok=True)
    file.with_name("the mesh.bin").write_bytes(data)
    file.write_text(json.dumps({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_lights_punctual"],
        "extensions": {"KHR_lights_punctual": {"lights": [
            {"type": "point", "color": [1, 0.5, 0.25], "intensity": 40, "range": 12}]}},
        "scene": 0,
        "scenes": [{"name": name, "nodes": [next(index) for _ in roots]} for name, roots in scenes.items()],
        "nodes": nodes,
        "cameras": [{"type": "perspective", "perspective": {"yfov": 0.75, "znear": 0.5, "zfar": 200}}],
        "meshes": [{"name": "sail", "primitives": [
            {"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "materials": [{"name": "cloth", "doubleSided": True, "pbrMetallicRoughness": {
            "baseColorFactor": [0.5, 0.25, 1, 1], "roughnessFactor": 0.75,
            "baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "data:image/png;base64," + base64.b64encode(_png()).decode()}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0],
             "max": [2, 3, 0]},
            {"bufferView": 1, "componentType": 5126, "count": 3, "type": "VEC2"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}, {"buffer": 0, "byteOffset": 36, "byteLength": 24}],
        "buffers": [{"uri": "the%20mesh.bin", "byteLength": len(data)}],
    }))
    return file


def mark(name, at, **properties):
    extras = {f"vicinity_{key}": value for key, value in properties.items()}
    return {"name": name, "translation": at, "extras": {"vicinity_area": ""} | extras}

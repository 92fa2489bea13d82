"""Writes scenes of meshes as binary glTF."""

import json
import math
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .mesh import ORIGIN, Mesh, Vector

# A material costs a draw call, so colours are in the vertices.
_MATERIALS = [
    {"name": "paint", "pbrMetallicRoughness": {"metallicFactor": 0}},
    {"name": "flame", "pbrMetallicRoughness": {"metallicFactor": 0}, "emissiveFactor": [1, 0.5, 0.1]},
]


@dataclass(frozen=True)
class Node:
    name: str
    mesh: Mesh
    at: Vector = ORIGIN
    turn: float = 0  # Degrees about +Y.
    glows: bool = False


def lods(name: str, meshes: Sequence[Mesh]) -> list[Node]:
    return [Node(f"{name}_LOD{level}", mesh) for level, mesh in enumerate(meshes)]


class _Document:
    def __init__(self) -> None:
        self.lists: dict[str, list[Any]] = {}
        self.data = bytearray()

    def append(self, key: str, **fields: Any) -> int:
        self.lists.setdefault(key, []).append(fields)
        return len(self.lists[key]) - 1

    def accessor(self, array: np.ndarray, **fields: Any) -> int:
        view = self.append("bufferViews", buffer=0, byteOffset=len(self.data), byteLength=array.nbytes)
        self.data += array.tobytes()
        return self.append("accessors", bufferView=view, count=len(array), **fields)

    def mesh(self, node: Node) -> int:
        corners = (node.mesh.corners.round(4) + 0.0).astype("<f4")
        corners[:, 6:] = corners[:, 6:].clip(0, 1)
        _, first, indices = np.unique(corners.view("V36").ravel(), return_index=True, return_inverse=True)
        attributes = {
            name: self.accessor(part, type="VEC3", componentType=5126, min=part.min(0).tolist(),
                                max=part.max(0).tolist())
            for name, part in zip(("POSITION", "NORMAL", "COLOR_0"), np.hsplit(corners[first], 3))}
        triangles = self.accessor(indices.astype("<u4"), type="SCALAR", componentType=5125)
        return self.append("meshes", name=node.name, primitives=[
            {"attributes": attributes, "indices": triangles, "material": int(node.glows)}])


def write_glb(file: Path, scenes: Mapping[str, Sequence[Node]]) -> None:
    document = _Document()
    meshes: dict[Mesh, int] = {}
    for name, nodes in scenes.items():
        roots = []
        for node in nodes:
            if node.mesh not in meshes:
                meshes[node.mesh] = document.mesh(node)
            half = math.radians(node.turn) / 2
            roots.append(document.append("nodes", name=node.name, mesh=meshes[node.mesh], translation=node.at,
                                         rotation=[0, math.sin(half), 0, math.cos(half)]))
        document.append("scenes", name=name, nodes=roots)
    text = json.dumps({"asset": {"version": "2.0"}, "scene": 0, "materials": _MATERIALS,
                       "buffers": [{"byteLength": len(document.data)}], **document.lists}).encode()
    text += b" " * (-len(text) % 4)
    file.write_bytes(struct.pack("<4sII", b"glTF", 2, 28 + len(text) + len(document.data))
                     + struct.pack("<I4s", len(text), b"JSON") + text
                     + struct.pack("<I4s", len(document.data), b"BIN\0") + document.data)

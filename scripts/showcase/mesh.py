"""Builds meshes from simple shapes. They are in metres, with +Y up and the front to +Z."""

import math
import random
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

Vector = tuple[float, float, float]
Color = tuple[float, float, float]  # Linear.
Ring = tuple[float, float, Color]  # Radius, height and colour.

ORIGIN = (0.0, 0.0, 0.0)


def rgb(text: str) -> Color:
    red, green, blue = (((value / 255 + 0.055) / 1.055)**2.4 for value in bytes.fromhex(text[1:]))
    return red, green, blue


def shade(color: Color, factor: float) -> Color:
    return color[0] * factor, color[1] * factor, color[2] * factor


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def _rotation(degrees: float, first: int, second: int) -> np.ndarray:
    matrix = np.eye(3)
    matrix[first, first] = matrix[second, second] = math.cos(math.radians(degrees))
    matrix[second, first] = math.sin(math.radians(degrees))
    matrix[first, second] = -matrix[second, first]
    return matrix


class Mesh:
    """Triangles whose fronts wind counter-clockwise. The same calls always give the same mesh."""

    def __init__(self, seed: int = 0) -> None:
        self.random = random.Random(seed)
        self._blocks = [np.zeros((0, 9))]
        self._loose: list[tuple[float, ...]] = []

    @property
    def corners(self) -> np.ndarray:
        """Position, normal and colour, in three rows for each triangle. They may be changed in place."""
        if self._loose or len(self._blocks) > 1:
            loose = np.array(self._loose).reshape(-1, 3, 6)
            normals = unit(np.cross(loose[:, 1, :3] - loose[:, 0, :3], loose[:, 2, :3] - loose[:, 0, :3]))
            flat = np.concatenate([loose[..., :3], normals[:, None].repeat(3, 1), loose[..., 3:]], axis=2)
            self._blocks = [np.concatenate([*self._blocks, flat[normals.any(axis=1)].reshape(-1, 9)])]
            self._loose = []
        return self._blocks[0]

    def add(self, other: "Mesh", at: Vector = ORIGIN, turn: float = 0, scale: Vector | float = 1,
            pitch: float = 0, roll: float = 0) -> "Mesh":
        """Adds a copy that is scaled, then turned by degrees about Z, X and Y, and then moved."""
        matrix = _rotation(turn, 2, 0) @ _rotation(pitch, 1, 2) @ _rotation(roll, 0, 1)
        copy = other.corners.copy()
        copy[:, :3] = (copy[:, :3] * scale) @ matrix.T + at
        copy[:, 3:6] = unit(copy[:, 3:6] / scale) @ matrix.T
        self._blocks.append(copy)
        return self

    def blend(self, points: Sequence[Vector], colors: Sequence[Color]) -> "Mesh":
        """A convex face with a colour for each corner."""
        for index in range(2, len(points)):
            self._loose += [(*points[at], *colors[at]) for at in (0, index - 1, index)]
        return self

    def face(self, points: Sequence[Vector], color: Color, both_sides: bool = False) -> "Mesh":
        if both_sides:
            self.face(points[::-1], color)
        return self.blend(points, [color] * len(points))

    def panel(self, left: float, bottom: float, right: float, top: float, z: float, color: Color,
              foot: float = 1) -> "Mesh":
        """A rectangle that faces +Z. `foot` darkens its lower edge."""
        return self.blend([(left, bottom, z), (right, bottom, z), (right, top, z), (left, top, z)],
                          [shade(color, foot)] * 2 + [color] * 2)

    def tiles(self, left: float, bottom: float, right: float, top: float, z: float, color: Color,
              size: tuple[float, float] | None) -> "Mesh":
        """A panel of stones, planks or roof tiles in a running bond; or with no size, a plain one."""
        if size is None:
            return self.panel(left, bottom, right, top, z, shade(color, 0.94))
        width, height = size
        for row in range(math.floor(bottom / height), math.ceil(top / height)):
            low, high = max(bottom, row * height), min(top, (row + 1) * height)
            first = math.floor(left / width) - row % 2 / 2
            for column in range(math.ceil(right / width - first)):
                start, end = max(left, (first + column) * width), min(right, (first + column + 1) * width)
                if start < end and low < high:
                    self.panel(start, low, end, high, z, shade(color, self.random.uniform(0.84, 1.14)), 0.88)
        return self

    def box(self, base: Vector, size: Vector, color: Color, foot: float = 0.8) -> "Mesh":
        """`base` is the middle of its underside."""
        x, y, z = base
        dx, dz = size[0] / 2, size[2] / 2
        plan = [(x - dx, z + dz), (x + dx, z + dz), (x + dx, z - dz), (x - dx, z - dz)]
        low, high = ([(px, level, pz) for px, pz in plan] for level in (y, y + size[1]))
        dark = shade(color, foot)
        for side in range(4):
            self.blend([low[side - 1], low[side], high[side], high[side - 1]], [dark, dark, color, color])
        return self.face(high, color).face(low[::-1], dark)

    def lathe(self, rings: Sequence[Ring], sides: int, at: Vector = ORIGIN, vary: float = 0) -> "Mesh":
        """Turns a profile, given from the bottom up, about a vertical axis. `vary` mottles its faces."""
        angles = [2 * math.pi * (side + 0.5) / sides for side in range(sides + 1)]

        def point(ring: Ring, angle: float) -> Vector:
            return at[0] + ring[0] * math.sin(angle), at[1] + ring[1], at[2] + ring[0] * math.cos(angle)

        for low, high in pairwise(rings):
            for start, end in pairwise(angles):
                light = 1 + self.random.uniform(-vary, vary)
                self.blend([point(low, start), point(low, end), point(high, end), point(high, start)],
                           [shade(low[2], light)] * 2 + [shade(high[2], light)] * 2)
        return self

    def beam(self, start: Vector, end: Vector, width: float, color: Color, taper: float = 1) -> "Mesh":
        x, y, z = (b - a for a, b in zip(start, end))
        radius, length = width / math.sqrt(2), math.hypot(x, y, z)
        shaft = Mesh().lathe([(radius, 0, color), (radius * taper, length, color), (0, length, color)], 4)
        return self.add(shaft, start, turn=math.degrees(math.atan2(x, z)),
                        pitch=math.degrees(math.atan2(math.hypot(x, z), y)))

    def soften(self, normals: np.ndarray, share: float) -> "Mesh":
        """Bends the normals toward others. At a share of 1 the faces share their vertices."""
        self.corners[:, 3:6] = unit(self.corners[:, 3:6] * (1 - share) + unit(normals) * share)
        return self


def lump(seed: int, roughness: float, color: Color, fine: bool = False) -> Mesh:
    """A dented ball with a radius of 1, of 20 triangles or, if it is fine, 80."""
    mesh = Mesh(seed)
    belt = [(math.sin(at * math.pi / 5) * 0.894, 0.447 * (-1)**at, math.cos(at * math.pi / 5) * 0.894)
            for at in range(10)]
    faces: list[list[Vector]] = []
    for at in range(10):
        a, b, c = belt[at - 2], belt[at - 1], belt[at]
        faces += [[a, c, b], [a, (0, -1, 0), c]] if at % 2 else [[a, b, c], [a, c, (0, 1, 0)]]
    if fine:
        def middle(a: Vector, b: Vector) -> Vector:
            return (a[0] + b[0]) * 0.588, (a[1] + b[1]) * 0.588, (a[2] + b[2]) * 0.588
        halves = [(a, b, c, middle(a, b), middle(b, c), middle(c, a)) for a, b, c in faces]
        faces = [face for a, b, c, ab, bc, ca in halves
                 for face in ([a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca])]
    dents = {point: 1 + mesh.random.uniform(-roughness, roughness) for face in faces for point in face}
    for face in faces:
        mesh.face([shade(point, dents[point]) for point in face], color)
    return mesh

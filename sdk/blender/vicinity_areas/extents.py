"""The shapes of a mark's triggers. Nothing here needs Blender."""

import itertools
import math
from typing import Any

from .problem import Problem

Point = tuple[float, float, float]
# A radius, or a box's half extents in glTF's axes.
Extent = float | Point

DEFAULT_CLOSE_FACTOR = 1.25
_CIRCLE_SEGMENTS = 64


def parse(value: Any, key: str) -> Extent:
    """Reads a custom property."""
    parts = value.split(",") if isinstance(value, str) else value if hasattr(value, "__len__") else [value]
    try:
        numbers = [float(part) for part in parts]
    except (TypeError, ValueError):
        numbers = []
    if len(numbers) not in (1, 3) or not all(0 < number < math.inf for number in numbers):
        raise Problem(f"{key} must be a radius or three half extents, above zero.")
    return numbers[0] if len(numbers) == 1 else (numbers[0], numbers[1], numbers[2])


def halves(extent: Extent) -> Point:
    """Of the box itself, or of the box around the sphere."""
    return extent if isinstance(extent, tuple) else (extent, extent, extent)


def swap_axes(half_extents: Point) -> Point:
    """From Blender's axes to glTF's, or back."""
    return half_extents[0], half_extents[2], half_extents[1]


def scaled(extent: Extent, factor: float) -> Extent:
    x, y, z = (half * factor for half in halves(extent))
    return (x, y, z) if isinstance(extent, tuple) else x


def reach(extent: Extent) -> float:
    """The distance from the mark to the shape's farthest point."""
    return math.hypot(*extent) if isinstance(extent, tuple) else extent


def at_least(extent: Extent, least: Extent) -> Extent:
    """The first, in the shape of the second and no smaller."""
    x, y, z = (max(pair) for pair in zip(halves(extent), halves(least)))
    return (x, y, z) if isinstance(least, tuple) else max(x, y, z)


def outline(extent: Extent, dashed: bool = False) -> list[Point]:
    """The two ends of each line of a wireframe, in Blender's axes and around the mark."""
    if isinstance(extent, tuple):
        lines = _box(swap_axes(extent), 15 if dashed else 1)
    else:
        lines = _sphere(extent)
    return [end for path in lines for line in list(itertools.pairwise(path))[::1 + dashed] for end in line]


def _turned(point: Point, axis: int) -> Point:
    return point[-axis], point[1 - axis], point[2 - axis]


def _box(half: Point, pieces: int) -> list[list[Point]]:
    edges = []
    for axis, u, v in itertools.product(range(3), (-1, 1), (-1, 1)):
        unit = (_turned((2 * i / pieces - 1, u, v), axis) for i in range(pieces + 1))
        edges.append([(x * half[0], y * half[1], z * half[2]) for x, y, z in unit])
    return edges


def _sphere(radius: float) -> list[list[Point]]:
    angles = [math.tau * i / _CIRCLE_SEGMENTS for i in range(_CIRCLE_SEGMENTS + 1)]
    return [[_turned((0, radius * math.cos(angle), radius * math.sin(angle)), axis) for angle in angles]
            for axis in range(3)]

"""A grid of heights in the world, and the array maths that shapes and paints it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

Place = tuple[float, float]  # World x and z.

_LATTICE = np.random.default_rng(1).uniform(-2, 2, (256, 256)).astype(np.float32)


def ramp(value: np.ndarray, start: float, end: float) -> np.ndarray:
    """Rises smoothly from 0 at `start` to 1 at `end`, which may be the smaller."""
    share = np.clip((value - np.float32(start)) * np.float32(1 / (end - start)), 0, 1)
    return share * share * (3 - 2 * share)


def blur(grid: np.ndarray, radius: int) -> np.ndarray:
    """The mean of the square around each sample."""
    side = 2 * radius + 1
    for _ in range(2):
        sums = np.cumsum(np.pad(grid, ((0, 0), (radius + 1, radius)), "edge"), axis=1, dtype=np.float64)
        grid = (sums[:, side:] - sums[:, :-side]).astype(np.float32).T / np.float32(side)
    return grid


def resample(grid: np.ndarray, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The grid, interpolated at fractional columns and rows. It may have channels as a third axis."""
    for axis, at in ((1, columns), (0, rows)):
        last = grid.shape[axis] - 1
        low = np.clip(at, 0, last).astype(int)
        share = np.clip(at - low, 0, 1).astype(np.float32).reshape(-1, *[1] * (grid.ndim - axis - 1))
        first = grid.take(low, axis).astype(np.float32, copy=False)
        grid = first + (grid.take(np.minimum(low + 1, last), axis) - first) * share
    return grid


def resize(grid: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    return resample(grid, np.linspace(0, grid.shape[1] - 1, shape[1]),
                    np.linspace(0, grid.shape[0] - 1, shape[0]))


def _spline(at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lattice lines that these coordinates touch, and the cubic B-spline weight of each for each."""
    knot = np.floor(at).astype(int)
    t = (at - knot).astype(np.float32)
    weights = [(1 - t)**3, 4 - 6 * t**2 + 3 * t**3, 1 + 3 * t + 3 * t**2 - 3 * t**3, t**3]
    return (knot + np.arange(4)[:, None]) % 256, np.array(weights) / 6


@dataclass(frozen=True)
class Ground:
    heights: np.ndarray  # Metres, float32, by row and column. It has no holes.
    origin: Place  # Of the first sample.
    spacing: Place

    @cached_property
    def x(self) -> np.ndarray:
        return self.origin[0] + self.spacing[0] * np.arange(self.heights.shape[1])

    @cached_property
    def z(self) -> np.ndarray:
        return self.origin[1] + self.spacing[1] * np.arange(self.heights.shape[0])

    @property
    def step(self) -> float:
        return max(self.spacing)

    @cached_property
    def slope(self) -> np.ndarray:
        """Degrees from level."""
        along_z, along_x = np.gradient(self.heights, self.spacing[1], self.spacing[0])
        return np.degrees(np.arctan(np.sqrt(along_x * along_x + along_z * along_z)))

    def at(self, x: np.ndarray, z: np.ndarray) -> np.ndarray:
        """The height on the two triangles of a cell, as Vicinity has it. Past the edge, that of the edge."""
        rows, columns = self.heights.shape
        u = np.clip((np.asarray(x) - self.origin[0]) / self.spacing[0], 0, columns - 1)
        v = np.clip((np.asarray(z) - self.origin[1]) / self.spacing[1], 0, rows - 1)
        i, j = np.minimum(u.astype(int), columns - 2), np.minimum(v.astype(int), rows - 2)
        u, v = u - i, v - j
        third = np.where(u > v, self.heights[j, i + 1], self.heights[j + 1, i])
        return (self.heights[j, i] * (1 - np.maximum(u, v)) + third * abs(u - v)
                + self.heights[j + 1, i + 1] * np.minimum(u, v))

    def around(self, place: Place, reach: float) -> tuple[slice, slice]:
        """The rows and columns of a square about a place, cut to the grid. It has at least two of each."""
        def span(axis: np.ndarray, middle: float) -> slice:
            first, last = np.searchsorted(axis, [middle - reach, middle + reach])
            first = min(max(first - 1, 0), len(axis) - 2)
            return slice(first, max(last + 1, first + 2))
        return span(self.z, place[1]), span(self.x, place[0])

    def part(self, window: tuple[slice, slice]) -> "Ground":
        return Ground(self.heights[window], (self.x[window[1].start], self.z[window[0].start]), self.spacing)

    def resized(self, shape: Sequence[int]) -> "Ground":
        spacing = (np.ptp(self.x) / (shape[1] - 1), np.ptp(self.z) / (shape[0] - 1))
        return Ground(resize(self.heights, shape), self.origin, spacing)

    def offsets(self, place: Place) -> tuple[np.ndarray, np.ndarray]:
        """Of each column and each row from a place. Together they broadcast to the grid."""
        return (self.x - place[0]).astype(np.float32)[None], (self.z - place[1]).astype(np.float32)[:, None]

    def distance(self, *path: Place) -> np.ndarray:
        """From each sample to a place, or to a path through several."""
        nearest = np.float32(np.inf)
        for start, end in zip(path, path[1:] or path):
            x, z = self.offsets(start)
            dx, dz = float(end[0] - start[0]), float(end[1] - start[1])
            if dx or dz:
                along = np.clip((x * dx + z * dz) / (dx * dx + dz * dz), 0, 1)
                x, z = x - along * dx, z - along * dz
            nearest = np.minimum(nearest, x * x + z * z)
        return np.sqrt(nearest)

    def noise(self, metres: float, octaves: int, seed: int, gain: float = 0.55) -> np.ndarray:
        """Mostly within ±1. It depends on the place alone, so grids of different spacings agree."""
        total = np.zeros(self.heights.shape, np.float32)
        # Smooth noise is worked out on fewer samples.
        stride = int(metres / 2**(octaves - 1) / self.step / 4)
        if stride > 1 and min(total.shape) > 8 * stride:
            coarse = self.resized([(count - 1) // stride + 1 for count in total.shape])
            return resize(coarse.noise(metres, octaves, seed, gain), total.shape)
        for octave in range(octaves):
            size = metres / 2**octave
            if size < 0.9 * self.step:
                break
            shift = 17.3 * seed + 41.7 * octave
            columns, weights = _spline(self.x / size + shift)
            lines = (_LATTICE[:, columns] * weights).sum(axis=1) * np.float32(gain**octave)
            for rows, weight in zip(*_spline(self.z / size - 2.3 * shift)):
                total += lines[rows] * weight[:, None]
        return total

"""The showcase's own terrain: an island whose valleys were cut by its rivers."""

from collections.abc import Sequence

import numpy as np

from .cover import Climate
from .ground import Ground, Place, blur, ramp, resize
from .sites import Sites, Spot

SIZE = 8192.0
SAMPLES = 2049

# showcase.toml has the same places.
SITES = Sites(
    town=(4000, 5610), town_radius=260,
    castle=Spot((4330, 44, 5880), 10), church=Spot((4010, 11, 5590), -20),
    roads=[[(4334, 5905), (4342, 5926), (4375, 5928), (4410, 5895), (4420, 5830), (4385, 5760), (4300, 5700),
            (4150, 5650)],
           [(3970, 5470), (3900, 5200), (3950, 4950), (3880, 4700), (3800, 4560)],
           [(3860, 5600), (3640, 5540), (3420, 5590), (3220, 5760), (3100, 6000)]],
    eye=(4385, 108, 6085), target=(4000, 75, 5450), sea=0)

CLIMATE = Climate(conifer_line=150, tree_line=590, snow_line=770, cliff=43)

_BAY = [(3750, 8200), (3700, 6900), (3850, 6230)]
_VALES = [[(4000, 5700), (3900, 4900), (3450, 4250)], [(3200, 5700), (4700, 5300)]]
_RANGES = [[(1900, 4300), (2200, 2900), (3300, 2100), (4700, 2500), (5900, 2900), (6400, 4200)],
           [(3300, 2100), (3200, 2800)]]

# Where the land rises faster or more slowly than its range, and by what factor.
_PEAKS_AND_PASSES = {(3250, 2650): 1.9, (2250, 3300): 0.55, (4350, 2500): 0.65, (5100, 3300): 0.7,
                     (1900, 4300): 1.35}

_NEIGHBOURS = [(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1) if row or column]


def _blank(samples: int) -> Ground:
    return Ground(np.zeros((samples, samples), np.float32), (0, 0), (SIZE / (samples - 1),) * 2)


def _plan() -> tuple[np.ndarray, np.ndarray]:
    """Metres inland from the coast, and how fast the land rises against its rivers."""
    grid = _blank(513)
    x, z = grid.offsets((SIZE / 2, SIZE / 2))
    inland = 3450 - (abs(x)**2.6 + abs(z)**2.6)**(1 / 2.6) + 330 * grid.noise(900, 5, 1)
    bay = grid.distance(*_BAY) - 500 + 110 * grid.noise(330, 4, 2) * ramp(grid.distance(SITES.town), 150, 700)
    inland = np.minimum(np.minimum(inland, bay), SIZE / 2 - 250 - np.maximum(abs(x), abs(z)))

    def near(paths: Sequence[Sequence[Place]]) -> np.ndarray:
        return np.min([grid.distance(*path) for path in paths], axis=0) + 160 * grid.noise(600, 3, 3)

    uplift = (0.28 + 1.8 * ramp(near(_RANGES), 1900, 100)) * np.exp(0.3 * grid.noise(700, 3, 4))
    for place, factor in _PEAKS_AND_PASSES.items():
        uplift *= 1 + (factor - 1) * ramp(grid.distance(place), 1100, 200)
    return inland, uplift * (0.07 + 0.93 * ramp(near(_VALES), 150, 1000))


def _carve(heights: np.ndarray, land: np.ndarray, uplift: np.ndarray, luck: np.ndarray) -> np.ndarray:
    """One step toward the balance of uplift and erosion, where a stream's slope falls as its basin grows."""
    side = len(heights)
    step = SIZE / (side - 1)
    padded = np.pad(heights, 1, "edge")
    steepest, run = np.zeros_like(heights), np.zeros_like(heights)
    flow = np.zeros(heights.shape, np.intp)
    for (row, column), chance in zip(_NEIGHBOURS, luck):
        length = step * float(np.hypot(row, column))
        # Chance keeps the streams from following the grid's eight directions.
        fall = (heights - padded[1 + row:side + 1 + row, 1 + column:side + 1 + column]) * chance / length
        better = (fall > steepest) & land
        steepest, run = np.where(better, fall, steepest), np.where(better, np.float32(length), run)
        flow = np.where(better, row * side + column, flow)

    # Sums along the streams, in jumps that double. The extra sample is where every stream ends.
    end = side * side
    jumps = [np.append(np.where(flow.ravel() == 0, end, np.arange(end) + flow.ravel()), end)]
    basin = np.full(end + 1, step * step)
    while jumps[-1].min() < end:
        basin += np.bincount(jumps[-1], basin, end + 1)
        jumps.append(jumps[-1][jumps[-1]])
    slope = np.minimum(uplift * (9000 / basin[:end].reshape(side, side))**0.42, 0.5 + 0.3 * uplift)
    # A pit fills up, until it spills over.
    pits = np.where(land, blur(heights, 1) + 0.02 * step, 0)
    total = np.append(np.where(flow == 0, pits, slope * run), 0).astype(np.float32)
    for jump in jumps:
        total += total[jump]
    return total[:end].reshape(side, side)


def _bend(heights: np.ndarray, side: int) -> np.ndarray:
    """The heights on a finer grid, pushed about a little so that the valleys wind."""
    coarse, fine = Ground(heights, (0, 0), _blank(len(heights)).spacing), _blank(side)
    x, z = (2.6 * fine.step * fine.noise(9 * fine.step, 1, side + axis) for axis in (0, 1))
    return coarse.at(fine.x + x, fine.z[:, None] + z).astype(np.float32)


def _mountains(inland: np.ndarray, uplift: np.ndarray) -> np.ndarray:
    random = np.random.default_rng(5)
    heights = np.maximum(inland, 0) * uplift * 0.2
    for side, rounds in ((33, 20), (65, 10), (129, 7), (257, 5), (513, 4), (1025, 2)):
        shape = (side, side)
        land, rise = resize(inland, shape) > 0, resize(uplift, shape)
        heights = _bend(heights, side)
        luck = 0.2 + random.random((8, *shape), np.float32)
        for _ in range(rounds):
            heights += 0.45 * (_carve(heights, land, rise, luck) - heights)
    return heights


def _level(ground: Ground, place: Place, height: float, flat: float, reach: float) -> None:
    window = ground.around(place, 1.5 * reach)
    part = ground.part(window)
    beyond = np.maximum(part.distance(place) - flat, 0) * np.exp(0.35 * part.noise(70, 3, 9))
    ground.heights[window] += (height - part.heights) * ramp(beyond, reach - flat, 0)


def make_island() -> Ground:
    inland, uplift = _plan()
    heights = _mountains(inland, uplift)
    inland, uplift = resize(inland, heights.shape), resize(uplift, heights.shape)
    # Soil softens the lowlands, and the peaks stay sharp.
    heights += (blur(blur(heights, 3), 2) - heights) * ramp(uplift, 0.9, 0.1)
    heights += 3 * ramp(inland, 0, 50) + 5 * ramp(inland, 0, 260) + 45 * np.expm1(np.minimum(inland, 0) / 400)

    grid = _blank(SAMPLES)
    heights = resize(heights, grid.heights.shape)
    heights += 0.6 * (blur(heights, 1) - heights)
    crags = 0.35 - abs(grid.noise(110, 4, 6, gain=0.5))
    heights += crags * (0.8 * ramp(heights, 8, 40) + 16 * ramp(heights, 250, 800))
    ground = Ground(heights, grid.origin, grid.spacing)
    _level(ground, SITES.castle.place, SITES.castle.position[1], flat=48, reach=135)
    _level(ground, SITES.church.place, SITES.church.position[1], flat=30, reach=110)
    return ground

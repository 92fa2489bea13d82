"""Where the town, the areas and the opening view are, and how they are found on a heightmap."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .ground import Ground, Place, blur, ramp

Point = tuple[float, float, float]

# Metres from each mark that are kept clear of houses and trees.
CASTLE_REACH = 46
CHURCH_REACH = 24


@dataclass(frozen=True)
class Spot:
    position: Point
    rotation: float  # Degrees about +Y.

    @property
    def place(self) -> Place:
        return self.position[0], self.position[2]

    def beside(self, x: float, z: float) -> Place:
        """The place in the world of an offset along its own axes."""
        cos, sin = math.cos(math.radians(self.rotation)), math.sin(math.radians(self.rotation))
        return self.position[0] + x * cos + z * sin, self.position[2] - x * sin + z * cos


@dataclass(frozen=True)
class Sites:
    town: Place
    town_radius: float
    castle: Spot
    church: Spot
    roads: list[list[Place]]
    eye: Point
    target: Point
    sea: float | None = None


def under(ground: Ground, place: Place, reach: float) -> np.ndarray:
    """The heights within a circle, about a metre apart."""
    x, z = np.meshgrid(*[np.linspace(-reach, reach, 81)] * 2)
    inside = np.hypot(x, z) <= reach
    return ground.at(place[0] + x[inside], place[1] + z[inside])


def _samples(ground: Ground, metres: float) -> int:
    return max(1, round(metres / ground.step))


def _best(ground: Ground, cost: np.ndarray) -> Place:
    row, column = np.unravel_index(np.argmin(cost), cost.shape)
    return round(float(ground.x[column]), 2), round(float(ground.z[row]), 2)


def _inset(ground: Ground) -> np.ndarray:
    """Metres to the nearest edge."""
    x, z = ground.x, ground.z
    return np.minimum(np.minimum(x - x[0], x[-1] - x)[None], np.minimum(z - z[0], z[-1] - z)[:, None])


def _find_town(ground: Ground, unfit: np.ndarray, radius: float) -> Place:
    """Level ground, for choice at the foot of high land and well inside the map."""
    extent = min(np.ptp(ground.x), np.ptp(ground.z))
    steepness = blur(ground.slope + 200 * unfit, _samples(ground, radius))
    rise = blur(ground.heights, _samples(ground, min(3000, extent / 3))) - ground.heights
    inset = _inset(ground)
    return _best(ground, np.maximum(steepness, 2.5) - 4 * rise / max(float(abs(rise).max()), 1)
                 + 9 * ramp(inset, min(4000, extent / 2), 0) + 60 * ramp(inset, 1.5 * radius, 0))


def _find_spot(ground: Ground, cost: np.ndarray, reach: float, facing: Place) -> Spot:
    """Stands on the highest of its ground, so that none comes through its floor."""
    place = _best(ground, cost + blur(ground.slope, _samples(ground, reach))
                  + 100 * ramp(_inset(ground), reach, 0))
    turn = math.degrees(math.atan2(facing[0] - place[0], facing[1] - place[1]))
    return Spot((place[0], round(float(under(ground, place, 0.85 * reach).max()), 2), place[1]), round(turn))


def _view(ground: Ground, sights: Sequence[Place], bearing: float,
          distance: float) -> tuple[float, Point, Point]:
    """Its merit, the eye and its target. The eye is high enough to see each of the sights."""
    middle = np.mean(sights, axis=0)
    level = float(ground.at(*middle))
    eye = middle - distance * np.array([math.sin(bearing), -math.cos(bearing)])
    height = max(level + 0.2 * distance, float(under(ground, eye, 60).max()) + 45)
    share = np.linspace(0, 0.92, 100)
    for sight in sights:
        between = ground.at(*(eye + share[:, None] * (sight - eye)).T) + 40 * (1 - share)
        height = max(height, float(((between - share * (ground.at(*sight) + 5)) / (1 - share)).max()))

    # A fan of the ground ahead: it should be on the map, and rise behind the town.
    reach, angles = distance * np.geomspace(0.4, 14, 40)[:, None], bearing + np.linspace(-0.7, 0.7, 15)
    x, z = eye[0] + reach * np.sin(angles), eye[1] - reach * np.cos(angles)
    inside = (x >= ground.x[0]) & (x <= ground.x[-1]) & (z >= ground.z[0]) & (z <= ground.z[-1])
    skyline = np.where(inside, (ground.at(x, z) - height) / reach, -0.3).max(axis=0)
    merit = (2 * inside[:20].mean() + 3 * np.minimum(skyline, 0.4 - skyline).mean()
             - 1.5 * (height - level) / distance - 0.5 * math.dist(eye, sights[0]) / distance
             + 0.25 * math.cos(bearing - 0.6))  # The example game's sun is in the south-west.
    aim = level + min(0.6 * (height - level), 0.2 * distance)
    return merit, (eye[0], height, eye[1]), (middle[0], aim, middle[1])


def find_sites(ground: Ground, unfit: np.ndarray) -> Sites:
    """`unfit` is true for holes and water."""
    radius = float(np.clip(math.sqrt(np.ptp(ground.x) * np.ptp(ground.z)) / 5, 60, 250))
    town = _find_town(ground, unfit, radius)

    window = ground.around(town, 3 * radius)
    near = ground.part(window)
    distance = near.distance(town)
    cost = 200 * blur(unfit[window], _samples(near, CASTLE_REACH))
    rise = np.clip(near.heights - ground.at(*town), -40, 40)
    castle = _find_spot(near, cost + abs(distance - radius - 80) / 15 - rise / 8, CASTLE_REACH, town)
    apart = 200 * (near.distance(castle.place) < CASTLE_REACH + CHURCH_REACH)
    church = _find_spot(near, cost + apart + 12 * distance / radius, CHURCH_REACH, castle.place)
    if math.dist(church.place, castle.place) < CASTLE_REACH + CHURCH_REACH:
        # The map is too small for both, so the church stands past its edge.
        x, z = castle.beside(CASTLE_REACH + CHURCH_REACH, 0)
        church = Spot((round(x, 2), castle.position[1], round(z, 2)), castle.rotation)

    _, eye, target = max(_view(ground, (castle.place, town), math.radians(bearing), factor * radius + 110)
                         for bearing in range(0, 360, 10) for factor in (1.0, 1.6))
    return Sites(town, radius, castle, church, [[castle.beside(0, 30), town]], eye, target)

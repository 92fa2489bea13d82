"""Where the town, the areas and the opening view are, and how they are found on a heightmap."""

import math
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
                 + 4 * ramp(inset, min(4000, extent / 2), 0) + 60 * ramp(inset, 1.2 * radius, 0))


def _find_spot(ground: Ground, cost: np.ndarray, reach: float, facing: Place) -> Spot:
    """Stands on the highest of its ground, so that none comes through its floor."""
    place = _best(ground, cost + blur(ground.slope, _samples(ground, reach))
                  + 100 * ramp(_inset(ground), reach, 0))
    turn = math.degrees(math.atan2(facing[0] - place[0], facing[1] - place[1]))
    return Spot((place[0], round(float(under(ground, place, 0.85 * reach).max()), 2), place[1]), round(turn))


def _find_view(ground: Ground, town: Place, castle: Spot, distance: float) -> tuple[Point, Point]:
    """Looks over the castle and the town toward the highest land, from high enough to see both."""
    middle = (np.array(town) + castle.place) / 2
    views = []
    for angle in np.radians(np.arange(0, 360, 15)):
        ahead = np.array([np.sin(angle), -np.cos(angle)])
        eye = middle - distance * ahead
        height = float(ground.at(*middle)) + 0.2 * distance
        share = np.linspace(0, 0.8, 40)
        for sight in (town, castle.place):
            between = ground.at(*(eye + share[:, None] * (sight - eye)).T) + 40 * (1 - share)
            height = max(height, float(((between - share * ground.at(*sight)) / (1 - share)).max()))
        x, z = (middle + np.linspace(1, 8, 30)[:, None] * distance * ahead).T
        inside = (x >= ground.x[0]) & (x <= ground.x[-1]) & (z >= ground.z[0]) & (z <= ground.z[-1])
        backdrop = float(np.mean(inside * (ground.at(x, z) - ground.heights.min() + 20)))
        views.append((backdrop - height - 0.2 * math.dist(eye, castle.place), eye[0], height, eye[1]))
    _, x, y, z = max(views)
    return (x, y, z), (middle[0], 0.45 * float(ground.at(*middle)) + 0.55 * y, middle[1])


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

    eye, target = _find_view(ground, town, castle, 1.9 * radius + 110)
    return Sites(town, radius, castle, church, [[castle.beside(0, 30), town]], eye, target)

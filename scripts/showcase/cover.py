"""Decides what covers the ground. The colour layer and the recipe's mask both follow from that."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from .ground import Ground, Place, blur, ramp, resize
from .sites import CASTLE_REACH, CHURCH_REACH, Sites


class Cover(IntEnum):
    BARE = 0
    CONIFERS = 1
    BROADLEAVES = 2
    MEADOW = 3
    ROCKS = 4
    HEDGE = 5
    PASTURE = 6
    CROPS = 7
    TOWN = 8
    OUTSKIRTS = 9


# Of the mask, in the order of Cover. showcase.toml picks its pixels by these.
MASK_COLORS = ["#000000", "#006000", "#00c000", "#a0e080", "#808080", "#604000", "#e0ffe0", "#ffe000",
               "#ff0000", "#ff8080"]

_CROPS = ["#708845", "#628040", "#7c8e4c", "#b49e58", "#a6914e", "#75624a", "#888f48", "#5a783c", "#bcac6c"]
_PASTURES = 3  # So many of the crops are grass.


@dataclass(frozen=True)
class Climate:
    """The heights at which the cover changes, and the degrees at which the ground is a cliff."""

    conifer_line: float
    tree_line: float
    snow_line: float
    cliff: float

    @staticmethod
    def of(ground: Ground, town: Place) -> "Climate":
        """It is mild in the town, even if that is on a plateau."""
        low, high = float(np.percentile(ground.heights, 2)), float(ground.heights.max())
        relief, home = high - low, float(ground.at(*town))
        return Climate(home + max(0.08 * relief, 25), max(low + 0.6 * relief, home + 350),
                       max(low + 0.76 * relief, home + 700),
                       float(np.clip(np.percentile(ground.slope, 75), 43, 75)))


def _color(text: str) -> np.ndarray:
    return np.array(list(bytes.fromhex(text[1:])), np.float32)[:, None, None]


class Land:
    """The cover of each sample of a grid, and its colour."""

    def __init__(self, ground: Ground, water: np.ndarray, sites: Sites, climate: Climate) -> None:
        self.ground, self.water, self.sites, self.climate = ground, water, sites, climate
        self.patches, self.grain = ground.noise(420, 5, 11, gain=0.62), ground.noise(26, 3, 12, gain=0.75)
        # Above zero on a ridge and below it in a gully.
        self.ridge = ground.heights - blur(ground.heights, max(1, round(28 / ground.step)))
        self.altitude = ground.heights + 45 * self.patches + 12 * self.grain
        self.rock = ramp(ground.slope + 4 * self.grain + 22 * ramp(self.altitude, climate.tree_line - 60,
                                                                   climate.snow_line + 60),
                         climate.cliff + 1, climate.cliff + 8)

        from_town = ground.distance(sites.town) / sites.town_radius
        wooded = (self.patches + 0.16 * self.grain + 0.8 * ramp(ground.slope, 6, 20)
                  - 0.5 * ramp(from_town, 5, 1)
                  - 2.6 * ramp(self.altitude, climate.tree_line - 170, climate.tree_line + 90))
        self.cover = np.full(ground.heights.shape, Cover.MEADOW, np.uint8)
        self.cover[self.altitude > climate.tree_line - 60] = Cover.ROCKS
        self.cover[wooded > 0.08] = Cover.BROADLEAVES
        cold = self.altitude + 110 * ground.noise(170, 3, 13) > climate.conifer_line
        self.cover[cold & (self.cover == Cover.BROADLEAVES)] = Cover.CONIFERS
        self.cover[(self.rock > 0.5) & (self.cover != Cover.ROCKS)] = Cover.BARE

        self.farm_reach = 5 * sites.town_radius
        self.near = ground.around(sites.town, 1.3 * self.farm_reach + 200)
        self.crop = self._lay_out_fields(ground.part(self.near), self.cover[self.near])
        self.road = self._lay_out_town(ground.part(self.near), self.cover[self.near])
        self.cover[water] = Cover.BARE
        if sites.sea is not None:
            self.cover[ground.heights < sites.sea + 2.4] = Cover.BARE

    def _lay_out_fields(self, near: Ground, cover: np.ndarray) -> np.ndarray:
        """Rows of fields like courses of bricks, bent by noise. Returns each sample's index in _CROPS."""
        x, z = near.offsets(self.sites.town)
        across = (0.87 * z - 0.5 * x + 42 * near.noise(380, 2, 14)) / 84
        row = np.floor(across)
        length = 135 + 45 * np.sin(12.9 * row)
        along = (0.87 * x + 0.5 * z + 30 * near.noise(300, 2, 15)) / length + 0.37 * row
        field = (row.astype(int) % 64) * 64 + np.floor(along).astype(int) % 64
        luck = np.random.default_rng(2).random((3, 4096))

        # A field is farmed whole or not at all.
        cost = near.slope / 11 + (near.distance(self.sites.town) / self.farm_reach)**4
        cost += ramp(near.distance(self.sites.castle.place), 190, 110)
        farmed = ((np.bincount(field.ravel(), cost.ravel() - 1.15, 4096) < 0) & (luck[0] < 0.9))[field]
        crop = (luck[1] * len(_CROPS)).astype(int)[field]
        cover[farmed] = np.where(crop < _PASTURES, Cover.PASTURE, Cover.CROPS)[farmed]
        edge = np.minimum(across % 1 * 84, along % 1 * length) < 5
        cover[farmed & edge & (luck[2] < 0.8)[field]] = Cover.HEDGE
        return crop

    def _lay_out_town(self, near: Ground, cover: np.ndarray) -> np.ndarray:
        """Returns how much of each sample is road."""
        sites = self.sites
        from_town = near.distance(sites.town) / sites.town_radius + 0.1 * near.noise(110, 2, 16)
        from_castle = near.distance(sites.castle.place)
        cover[from_castle < CASTLE_REACH + 24 + 14 * near.noise(50, 2, 17)] = Cover.ROCKS
        cover[from_town < 1.15] = Cover.MEADOW
        cover[from_town < 1.05] = Cover.OUTSKIRTS
        cover[from_town < 0.68] = Cover.TOWN
        from_road = np.min([near.distance(*road) for road in sites.roads], axis=0)
        cover[(from_road < 6) & (cover != Cover.TOWN)] = Cover.BARE
        from_church = near.distance(sites.church.place)
        cover[(from_castle < CASTLE_REACH) | (from_church < CHURCH_REACH)] = Cover.BARE
        return np.maximum(ramp(from_road, 5, 1.5) * (cover != Cover.TOWN),
                          ramp(from_church, CHURCH_REACH + 6, CHURCH_REACH - 4))

    def colors(self) -> np.ndarray:
        """sRGB by row and column, with ambient occlusion but no sunlight."""
        ground, climate, cover = self.ground, self.climate, self.cover
        image = np.empty((3, *cover.shape), np.float32)
        image[:] = _color("#607c42")

        def paint(text: str, share: np.ndarray, window: tuple[slice, slice] = np.s_[:, :]) -> None:
            for channel, value in zip(image, _color(text)):
                channel[window] += (value - channel[window]) * share

        paint("#7e8850", ramp(ground.noise(150, 3, 18) + 0.3 * self.grain, -0.5, 1.3))
        paint("#72764e", ramp(self.altitude, climate.tree_line - 200, climate.tree_line + 100))
        near = cover[self.near]
        farmed = (near == Cover.PASTURE) | (near == Cover.CROPS)
        crops = np.concatenate([_color(text) for text in _CROPS], axis=2)[:, 0]
        np.copyto(image[(..., *self.near)], crops[:, self.crop], where=farmed)
        soft = int(ground.step < 12)
        paint("#435c32", np.float32(0.8) * (near == Cover.HEDGE), self.near)
        paint("#747a56", 0.75 * blur(near == Cover.TOWN, 3 * soft), self.near)
        paint("#3a502c", blur(cover == Cover.BROADLEAVES, soft))
        paint("#2b3e2a", blur(cover == Cover.CONIFERS, soft))
        paint("#787a76", self.rock)
        paint("#585b5c", self.rock * ramp(self.ridge + 2 * self.grain, 2, -3))
        paint("#9c9074", self.road, self.near)
        drift = self.altitude - 14 * self.ridge.clip(-8, 8) - 5 * np.maximum(ground.slope - 44, 0)
        paint("#f4f6fa", ramp(drift, climate.snow_line - 25, climate.snow_line + 25))
        if self.sites.sea is None:
            paint("#44708a", self.water)
        else:
            above = ground.heights - self.sites.sea
            paint("#bcb08c", ramp(above + 0.5 * self.grain, 2.8, 1.4) * (1 - self.rock))
            paint("#5fa39c", ramp(above, 0.3, -3))
            paint("#24506c", ramp(above, -2, -20))

        image *= self._openness() * (1 + 0.045 * self.grain)
        return image.clip(0, 255).transpose(1, 2, 0)

    def _openness(self) -> np.ndarray:
        """Less than 1 where higher ground hides some of the sky."""
        ground = self.ground
        coarse = ground.resized([max(2, min(count, 513)) for count in ground.heights.shape])
        radius = max(1, round(180 / coarse.step))
        valley = (coarse.heights - blur(coarse.heights, radius)) / (radius * coarse.step)
        gully = self.ridge / max(28, ground.step)
        return 1 + (0.55 * resize(valley, gully.shape) + 0.6 * gully).clip(-0.24, 0.06)

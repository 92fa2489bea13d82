"""Fits the showcase to a user's heightmap, whose heights it leaves as they are."""

import json
import math
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .cover import MASK_COLORS, Climate, Cover, Land
from .ground import Ground, blur, resample
from .png import write_png
from .recipe import Recipe
from .sites import Sites, find_sites

MOST_SAMPLES = 2049  # Along a side of the grids that are worked on.
# Within this many metres of the town the land is planted in full. Further out there is a budget of trees.
PLANTED_REACH = 4000
OUTLYING_TREES = 1_500_000


def _convert(vicinity: Path, arguments: Sequence[str], folder: Path) -> tuple[dict[str, Any], dict[str, str]]:
    """Has Vicinity read the heightmap, and write it out as plain files. Returns its facts and its layers."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        def run(*words: str | Path) -> Any:
            command: list[str | Path] = [vicinity, "--json", "-w", Path(scratch, "world"), *words]
            return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

        try:
            terrain = run("import", "terrain", *arguments)["terrain"]
            run("export", "terrain", folder / "heights.r32")
            layers = {}
            for index, layer in enumerate(terrain["layers"][1:]):
                layers[layer["name"]] = f"layer{index + 1}.tif"
                run("export", "terrain", folder / layers[layer["name"]], "--layer", layer["name"])
        finally:
            run("stop")
    return terrain, layers


def _read(file: Path, terrain: dict[str, Any]) -> tuple[Ground, np.ndarray]:
    """The heights, thinned if there are many, and where the holes are. Those are filled smoothly."""
    samples = np.memmap(file, "<f4", "r", shape=(terrain["depth"], terrain["width"]))
    stride = math.ceil((max(samples.shape) - 1) / (MOST_SAMPLES - 1))
    strides = [min(stride, count - 1) for count in samples.shape]
    heights = np.array(samples[::strides[0], ::strides[1]])
    holes = np.isnan(heights)
    unknown = holes
    for radius in (2, 8, 32, 128, 512, MOST_SAMPLES):
        if not unknown.any():
            break
        known = blur(~unknown, radius)
        reached = unknown & (known > 1e-9)
        heights[reached] = blur(np.nan_to_num(heights), radius)[reached] / known[reached]
        unknown = unknown & ~reached
    x, z = (terrain["origin"][axis] + terrain["first"][axis] * terrain["spacing"][axis] for axis in (0, 1))
    spacing = (terrain["spacing"][0] * strides[1], terrain["spacing"][1] * strides[0])
    return Ground(np.nan_to_num(heights, nan=terrain["min"]), (x, z), spacing), holes


def _water(ground: Ground) -> np.ndarray:
    """A survey shows lakes and seas as dead level. In a finer map, made for a game, that is a plain."""
    level = blur(blur(ground.slope > 0, 1) < 0.01, 2) > 0.01
    return level if ground.step >= 10 and level.mean() < 0.9 else np.zeros_like(level)


def _write_colors(file: Path, land: Land, terrain: dict[str, Any]) -> None:
    image, width, depth = land.colors(), terrain["width"], terrain["depth"]
    columns = np.arange(width) * terrain["spacing"][0] / land.ground.spacing[0]
    rows = np.arange(depth) * terrain["spacing"][1] / land.ground.spacing[1]

    def strip(at: np.ndarray) -> np.ndarray:
        return resample(image[int(min(at[0], len(image) - 1)):int(at[-1]) + 2], columns, at - int(at[0]))

    write_png(file, (depth, width), (strip(rows[first:first + 128]) for first in range(0, depth, 128)))


def _planted(axis: np.ndarray, middle: float) -> np.ndarray:
    """Hedges and streets need a mask of about 4 m a pixel, whatever the heightmap's spacing."""
    low, high = max(axis[0], middle - PLANTED_REACH), min(axis[-1], middle + PLANTED_REACH)
    return np.linspace(low, high, max(33, int((high - low) / 4) + 1))


def _plant(folder: Path, recipe: Recipe, whole: Land, unfit: np.ndarray) -> None:
    ground, town = whole.ground, whole.sites.town
    x, z = _planted(ground.x, town[0]), _planted(ground.z, town[1])
    at = (x - ground.x[0]) / ground.spacing[0], (z - ground.z[0]) / ground.spacing[1]
    fine = Ground(resample(ground.heights, *at), (x[0], z[0]), (x[1] - x[0], z[1] - z[0]))
    near = Land(fine, blur(resample(unfit, *at) > 0, 1) > 0, whole.sites, whole.climate)
    if np.ptp(x) < np.ptp(ground.x) or np.ptp(z) < np.ptp(ground.z):
        near.cover[near.ground.distance(town) + 400 * abs(near.patches) > PLANTED_REACH] = Cover.BARE
        woods = np.isin(whole.cover, (Cover.CONIFERS, Cover.BROADLEAVES))
        woods &= ground.distance(town) > PLANTED_REACH - 400
        if woods.any():
            write_png(folder / "woods.png", woods.shape, [woods], ["#000000", "#ffffff"])
            density = min(0.01, OUTLYING_TREES / (woods.sum() * math.prod(ground.spacing)))
            recipe.append("scatter", "outlying woods", models={"spruce": 3, "fir": 2, "oak": 1},
                          mask="woods.png", density=float(f"{density:.2g}"), scale=[0.8, 1.4])
    write_png(folder / "cover.png", near.cover.shape, [near.cover], MASK_COLORS)
    recipe.bound_masks("cover.png", [[x[0], z[0]], [x[-1], z[-1]]])

    # On a steep map the town makes do with its gentler half.
    slopes = near.ground.slope[np.isin(near.cover, (Cover.TOWN, Cover.OUTSKIRTS))]
    steepest = round(float(np.clip(1.5 * np.median(slopes), 14, 60))) if slopes.size else 14
    recipe.set('name = "old town"', slope=steepest)
    recipe.set('name = "outskirts"', slope=steepest)
    recipe.remove('name = "boats"')
    for color, count in zip(MASK_COLORS, np.bincount(near.cover.ravel(), minlength=len(Cover))):
        recipe.remove_if_crowded_out(f'color = "{color}"', count * math.prod(near.ground.spacing))


def fit_heightmap(vicinity: Path, arguments: Sequence[str], folder: Path,
                  recipe: Recipe) -> tuple[Ground, Sites]:
    """`arguments` are those of `import terrain`. Writes the terrain's files, and fits the recipe."""
    terrain, layers = _convert(vicinity, arguments, folder)
    ground, holes = _read(folder / "heights.r32", terrain)
    water = _water(ground) & ~holes
    sites = find_sites(ground, holes | water)
    land = Land(ground, water, sites, Climate.of(ground, sites.town))

    # A colour layer that was not asked for is Terrain3D's, which only tints its textures.
    if not any(word.removeprefix("--layer=").startswith("color=") for word in arguments):
        if "color" in layers:
            layers["tint"] = layers["color"]
        layers["color"] = "color.png"
        _write_colors(folder / "color.png", land, terrain)
    recipe.set("[terrain]", spacing=terrain["spacing"], size=[terrain["width"], terrain["depth"]],
               origin=terrain["origin"], first=terrain["first"], region_size=terrain["region_size"],
               layers=layers)
    for name, spot in (("castle", sites.castle), ("church", sites.church)):
        recipe.set(f'name = "{name}"', position=spot.position, rotation=spot.rotation)
    _plant(folder, recipe, land, holes | water)
    return ground, sites

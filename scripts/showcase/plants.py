"""Trees and bushes. Each LOD is shaped to keep the outline and the colour of the one before."""

import math

import numpy as np

from .gltf import Node, lods
from .mesh import Color, Mesh, Vector, lump, rgb, shade, unit

BARK = rgb("#5a4634")


def _trunk(radius: float, height: float, sides: int, color: Color = BARK) -> Mesh:
    """It starts below the ground, for the sake of slopes."""
    trunk = Mesh().lathe([(1.25 * radius, -1, color), (0.6 * radius, height, shade(color, 0.6))], sides)
    return trunk.soften(trunk.corners[:, :3] * (1, 0, 1), 1)


def _boughs(height: float, radius: float, color: Color, tiers: int, points: int, ragged: bool) -> Mesh:
    mesh = Mesh(tiers)
    chance = mesh.random.uniform
    for tier in range(tiers):
        share = tier / tiers
        low = height * (0.13 + 0.87 * share) if tiers > 2 else height * (0.06 + 0.8 * share)
        peak = (0, min(height, low + height * 1.9 / tiers), 0)
        light = 0.85 + 0.4 * share if tiers > 1 else 0.8
        rim: list[Vector] = []
        tints = []
        for point in range(points):
            angle = 2 * math.pi * point / points + 1.9 * tier
            reach, droop, tint = radius * (1 - share)**0.85, 0.0, light * (0.95 if tiers > 2 else 0.8)
            if ragged and point % 2:
                reach, droop, tint = 0.58 * reach, -0.4, 0.6 * light
            elif ragged:
                reach, droop, tint = chance(1, 1.3) * reach, chance(0, 0.7), chance(1.1, 1.5) * light
            rim.append((reach * math.sin(angle), low - droop, reach * math.cos(angle)))
            tints.append(shade(color, tint))
        top = shade(color, 1.2 if peak[1] == height else 0.55)
        for point in range(points):
            mesh.blend([rim[point - 1], rim[point], peak], [tints[point - 1], tints[point], top])
            if ragged:
                mesh.face([rim[point], rim[point - 1], (0, low + 0.5, 0)], shade(color, 0.5))
    return mesh.soften(unit(mesh.corners[:, :3] * (1, 0, 1)) + (0, 0.75, 0), 0.6 if ragged else 1)


def conifer(height: float, radius: float, color: Color) -> list[Mesh]:
    return [_boughs(height, radius, color, 10, 14, True).add(_trunk(0.3, height / 2, 5)),
            _boughs(height, 1.05 * radius, color, 5, 6, False).add(_trunk(0.3, height / 4, 3)),
            _boughs(height, 1.2 * radius, color, 2, 5, False),
            _boughs(height, 1.45 * radius, color, 1, 4, False)]


def _crown(color: Color, seed: int, clumps: int, size: float, leaves: int) -> Mesh:
    """Clumps of foliage that fill a ball with a radius of 1."""
    crown = Mesh(seed)
    chance = crown.random.uniform
    shape = lump(seed, 0.2, color)
    for index in range(clumps):
        clump = Mesh().add(shape, turn=chance(0, 360), pitch=chance(0, 180))
        for _ in range(leaves):
            middle = unit(np.array([chance(-1, 1), chance(-0.8, 1), chance(-1, 1)])) * chance(0.95, 1.2)
            spray = [middle + [chance(-0.3, 0.3) for _ in range(3)] for _ in range(3)]
            clump.face(spray, shade(color, chance(0.9, 1.45)), both_sides=True)
        clump.soften(clump.corners[:, :3], 0.8 if leaves else 1)
        clump.corners[:, 6:] *= chance(0.8, 1.2) * (1 + 0.2 * clump.corners[:, 1:2])
        # A spiral spreads them evenly.
        y = 1 - 1.7 * (index + 0.5) / clumps
        reach = (1 - size) * chance(0.85, 1.2)
        out = reach * math.sqrt(1 - y * y)
        crown.add(clump, (out * math.sin(2.4 * index), reach * y, out * math.cos(2.4 * index)),
                  scale=size * chance(0.9, 1.25))
    return crown


def broadleaf(height: float, radius: float, bare: float, color: Color, seed: int,
              bark: Color = BARK, clumps: int = 20) -> list[Mesh]:
    """`bare` is the height of the trunk below the crown."""
    half = (height - bare) / 2
    core = lump(seed, 0.1, shade(color, 0.6))
    crowns = [_crown(color, seed, clumps, 1.6 / math.sqrt(clumps), 9).add(core, scale=0.62),
              _crown(color, seed, 5, 0.62, 0),
              Mesh().add(lump(seed, 0.14, color), scale=1.08),
              Mesh().lathe([(0, -1.2, color), (1.25, 0.05, color), (0, 1.05, color)], 4)]
    trees = []
    for level, crown in enumerate(crowns):
        crown.soften(crown.corners[:, :3] + (0, 0.35, 0), 0.45 if level < 2 else 1)
        crown.corners[:, 6:] *= 0.85 + 0.35 * crown.corners[:, 1:2].clip(-1, 1)
        middle = half + (bare if level < 2 else 0.6 * bare)
        trees.append(Mesh().add(crown, (0, middle, 0), scale=(radius, half, radius)))
    if bare > 0:
        width = 0.08 * radius
        trees[0].add(_trunk(width, bare + half, 7, bark))
        trees[1].add(_trunk(width, bare + half, 3, bark))
        for angle in (0.3, 2.0, 3.5, 5.1):
            tip = (0.6 * radius * math.sin(angle), bare + 0.7 * half, 0.6 * radius * math.cos(angle))
            trees[0].beam((0, 0.8 * bare, 0), tip, width, shade(bark, 0.8), taper=0.4)
    return trees


def plants() -> dict[str, list[Node]]:
    return {name: lods(name, meshes) for name, meshes in {
        "spruce": conifer(21, 4.0, rgb("#2b4a32")),
        "fir": conifer(17, 4.1, rgb("#3b5932")),
        "oak": broadleaf(15, 6.4, 3, rgb("#496830"), 1),
        "birch": broadleaf(15, 4.2, 3.5, rgb("#6a8238"), 2, bark=rgb("#d8d4c6")),
        "maple": broadleaf(13, 5.2, 2.6, rgb("#94762e"), 3),
        "bush": broadleaf(3.2, 2.6, -0.8, rgb("#41602e"), 4, clumps=8),
    }.items()}

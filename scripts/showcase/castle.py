"""The castle's walls and yard, and the outside of its keep. Each has a plainer form for its stand-in."""

import math
from collections.abc import Sequence
from itertools import pairwise

from .gltf import Node
from .houses import GOLD, HOUSES, SLATE, STONE, TILE, TIMBER, WOOD, around, framed_arch, roof
from .mesh import Color, Mesh, rgb, shade

Opening = tuple[float, float, float, float]  # Left, bottom, right and top.

RED = rgb("#a82c2c")
DARK = rgb("#211d1a")

KEEP_WIDTH, KEEP_DEPTH, KEEP_HEIGHT, KEEP_WALL = 17.0, 14.0, 22.0, 1.2
HALL_FLOOR = 4.4
CELLAR_DOOR = (4.2, 0.0, 6.0, 2.7)
FRONT_OPENINGS = [(-5.9, HALL_FLOOR, -4.1, HALL_FLOOR + 3), (-0.6, 7.0, 0.6, 9.8), CELLAR_DOOR]
SIDE_OPENINGS = [(-3.2, 6.4, -2.0, 9.8), (2.0, 6.4, 3.2, 9.8)]

_CORNERS = [(22, 24), (33, -2), (20, -27), (-18, -28), (-32, -4), (-22, 24)]


def pierced(width: float, bottom: float, top: float, openings: Sequence[Opening], color: Color,
            size: tuple[float, float] | None) -> Mesh:
    """A wall that faces +Z. Its openings stand side by side."""
    mesh = Mesh(4)
    start = -width / 2
    for left, low, right, high in sorted(hole for hole in openings if bottom <= hole[1] < top):
        mesh.tiles(start, bottom, left, top, 0, color, size)
        mesh.tiles(left, bottom, right, low, 0, color, size).tiles(left, high, right, top, 0, color, size)
        start = right
    return mesh.tiles(start, bottom, width / 2, top, 0, color, size)


def _stones(detail: bool) -> tuple[float, float] | None:
    return (1.3, 0.65) if detail else None


def _battlements(length: float) -> Mesh:
    mesh = Mesh().box((0, -0.5, 0), (length, 1.3, 0.8), STONE, foot=0.6)
    count = round(length / 2.2)
    for index in range(count):
        mesh.box((length * ((index + 0.5) / count - 0.5), 0.8, 0), (1.25, 1, 0.8), STONE, foot=1)
    return mesh


def _flag() -> Mesh:
    mesh = Mesh().box((0, -1, 0), (0.14, 5, 0.14), TIMBER)
    folds = [(0.9 * at, 0.3 * math.sin(1.7 * at), 0.8 - 0.17 * at) for at in range(5)]
    for (x, z, half), (to_x, to_z, to_half) in pairwise(folds):
        mesh.face([(x, 3.1 - half, z), (to_x, 3.1 - to_half, to_z), (to_x, 3.1 + to_half, to_z),
                   (x, 3.1 + half, z)], RED, both_sides=True)
    return mesh


def _tower(radius: float, height: float, depth: float, detail: bool) -> Mesh:
    courses = round(height / 0.65) if detail else 1
    mesh = Mesh(5).lathe([(radius, -depth, shade(STONE, 0.6)), (radius, 0, shade(STONE, 0.8))], 16)
    mesh.lathe([(radius, height * at / courses, shade(STONE, 0.94)) for at in range(courses + 1)], 16,
               vary=0.14 * detail)
    mesh.lathe([(radius, height - 0.9, shade(STONE, 0.5)), (radius + 0.6, height, STONE),
                (radius + 0.6, height + 2.2, STONE), (radius + 1.2, height + 2.1, shade(STONE, 0.4))], 16)
    mesh.lathe([(radius + 1.2, 0, shade(SLATE, 0.8)), (0.72 * radius, 0.7 * radius, SLATE),
                (0, 2.5 * radius, shade(SLATE, 1.2))], 16, (0, height + 2.1, 0), vary=0.08)
    slit = Mesh().panel(-0.22, 0, 0.22, 1.5, radius, DARK)
    loop = Mesh().panel(-0.3, height + 0.6, 0.3, height + 1.5, radius + 0.6, DARK)
    for index in range(8):
        mesh.add(loop, turn=45 * index).add(slit, (0, height * (0.35 + 0.3 * (index % 2)), 0), 45 * index)
    return mesh


def _wall(length: float, depth: float, detail: bool, gate: Sequence[Opening] = ()) -> Mesh:
    face = pierced(length, 0, 8, gate, STONE, _stones(detail))
    face.panel(-length / 2, -depth, length / 2, 0, 0, shade(STONE, 0.8), foot=0.7)
    mesh = Mesh().add(face, (0, 0, 1.1)).add(face, (0, 0, -1.1), 180).add(_battlements(length), (0, 8, 1))
    return mesh.box((0, 7.8, 0), (length, 0.25, 2.5), shade(STONE, 0.8))


def _gatehouse(depth: float, detail: bool) -> Mesh:
    front = pierced(11, 0, 13, [(-2, 0, 2, 5)], STONE, _stones(detail))
    front.panel(-5.5, -depth, 5.5, 0, 0, shade(STONE, 0.8), foot=0.7)
    for x in (-3.6, 3.6):
        front.add(banner(), (x, 11, 0.1))
    for bar in range(7):
        front.box((0.55 * bar - 1.65, 3.9, -0.3), (0.12, 1.1, 0.12), DARK)
    front.add(framed_arch(1, 2, DARK, shade(STONE, 0.7)), (0, 8, 0))
    mesh = around(front, pierced(7, -depth, 13, [], STONE, None), 11, 7)
    for x in (-2.2, 2.2):
        mesh.box((x, 0, 0), (0.5, 4.9, 7.2), shade(STONE, 0.6))
    mesh.box((0, 4.9, 0), (5, 0.6, 7.2), shade(STONE, 0.6)).box((0, -0.4, 0), (4, 0.5, 7.2), STONE)
    return mesh.add(roof(11, 7, 4.5, SLATE, STONE, detail), (0, 13, 0))


def banner() -> Mesh:
    """It hangs from the origin."""
    mesh = Mesh().face([(-0.7, 0, 0), (-0.7, -3, 0), (0, -3.7, 0), (0.7, -3, 0), (0.7, 0, 0)], RED)
    mesh.face([(0, -0.9, 0.03), (-0.42, -1.6, 0.03), (0, -2.3, 0.03), (0.42, -1.6, 0.03)], GOLD)
    return mesh.box((0, -0.05, 0.03), (1.8, 0.1, 0.1), TIMBER)


def _well() -> Mesh:
    mesh = Mesh().lathe([(1.2, 0, STONE), (1.2, 0.9, STONE), (0.85, 0.9, STONE), (0.85, 0.3, DARK),
                         (0, 0.3, DARK)], 10, vary=0.15)
    mesh.box((-1.05, 0, 0), (0.16, 2.4, 0.16), WOOD).box((1.05, 0, 0), (0.16, 2.4, 0.16), WOOD)
    mesh.beam((-1.1, 1.7, 0), (1.1, 1.7, 0), 0.18, WOOD)
    return mesh.add(roof(2.2, 1.4, 0.7, TILE, WOOD, True), (0, 2.4, 0))


def _bailey(depth: float, detail: bool) -> list[Node]:
    walls = Mesh().face([(x, 0.06, z) for x, z in _CORNERS], rgb("#9d927a"))
    for (x, z), (to_x, to_z) in pairwise([_CORNERS[-1], *_CORNERS]):
        gate = [(-2.2, 0.0, 2.2, 5.2)] if z == to_z else []
        walls.add(_wall(math.hypot(to_x - x, to_z - z), depth, detail, gate),
                  ((x + to_x) / 2, 0, (z + to_z) / 2), math.degrees(math.atan2(z - to_z, to_x - x)))
    tower = _tower(4, 13, depth, detail)
    level = 0 if detail else 1
    return [Node("Walls", walls), Node("Gatehouse", _gatehouse(depth, detail), (0, 0, 24)),
            *(Node(f"Tower {index + 1}", tower, (x, 0, z)) for index, (x, z) in enumerate(_CORNERS)),
            Node("Watchtower", _tower(3.6, 31, 0, detail).add(_flag(), (0, 42, 0)), (-14, 0, -19)),
            Node("Barracks", HOUSES["inn"].mesh(level), (20.5, 0, 7), -113),
            Node("Stores", HOUSES["townhouse"].mesh(level), (-20, 0, 6), 110),
            Node("Well", _well(), (-7, 0, 11))]


def bailey(depth: float) -> dict[str, list[Node]]:
    """Its foundations go `depth` metres down."""
    return {"Castle": _bailey(depth, True), "Castle far": _bailey(depth, False)}


def keep_shell(detail: bool) -> Mesh:
    """Without detail it has no inside, so its openings are shut."""
    def facade(width: float, openings: Sequence[Opening]) -> Mesh:
        mesh = pierced(width, 0, KEEP_HEIGHT, openings, STONE, _stones(detail))
        for left, low, right, high in openings:
            middle, size = (left + right) / 2, right - left
            for x, y, wide, tall in ((left, low, 0.3, high - low), (right, low, 0.3, high - low),
                                     (middle, high - 0.1, size + 0.5, 0.4), (middle, low - 0.2, size, 0.32)):
                mesh.box((x, y, -KEEP_WALL / 2), (wide, tall, KEEP_WALL + 0.2), shade(STONE, 0.75))
            if not detail:
                mesh.panel(left, low, right, high, -0.9, DARK)
        for x in (-0.22 * width, 0, 0.22 * width):
            mesh.add(framed_arch(1, 2.4, DARK, shade(STONE, 0.7)), (x, 15.5, 0))
        mesh.box((0, 12.6, 0), (width + 0.3, 0.4, 0.3), shade(STONE, 0.8))
        return mesh.add(_battlements(width), (0, KEEP_HEIGHT, 0.1))

    mesh = around(facade(KEEP_WIDTH, FRONT_OPENINGS), facade(KEEP_DEPTH, SIDE_OPENINGS),
                  KEEP_WIDTH, KEEP_DEPTH, back=facade(KEEP_WIDTH, []))
    mesh.box((0, KEEP_HEIGHT - 0.3, 0), (KEEP_WIDTH - 0.2, 0.3, KEEP_DEPTH - 0.2), shade(STONE, 0.6))
    mesh.add(roof(KEEP_WIDTH - 4, KEEP_DEPTH - 4, 7, TILE, STONE, detail), (0, KEEP_HEIGHT + 0.4, 0))
    turret = _tower(1.5, 6, 0, detail).lathe([(0, -2.5, shade(STONE, 0.5)), (1.5, 0, shade(STONE, 0.8))], 16)
    for x in (-KEEP_WIDTH / 2, KEEP_WIDTH / 2):
        mesh.add(turret, (x, 18, KEEP_DEPTH / 2)).add(turret, (x, 18, -KEEP_DEPTH / 2))
    front, steps = KEEP_DEPTH / 2 + 1, 20
    mesh.box((-5, 0, front), (3, HALL_FLOOR, 2), shade(STONE, 0.85))
    for step in range(1, steps):
        height = HALL_FLOOR * (1 - step / steps)
        mesh.box((-3.66 + 0.32 * step, 0, front), (0.32, height, 2), shade(STONE, 0.85))
    return mesh.add(banner(), (4.2, 11.5, KEEP_DEPTH / 2 + 0.1))

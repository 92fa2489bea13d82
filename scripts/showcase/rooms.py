"""The hall of the keep and the cellar under it, with the light of their flames baked into their colours."""

import math
from collections.abc import Sequence

import numpy as np

from . import castle
from .castle import DARK, HALL_FLOOR, RED, banner, keep_shell, pierced
from .gltf import Node
from .houses import GOLD, STONE, TIMBER, WHITE, WOOD, around
from .mesh import Color, Mesh, Vector, lump, rgb, shade

WIDTH, DEPTH = castle.KEEP_WIDTH - 2 * castle.KEEP_WALL, castle.KEEP_DEPTH - 2 * castle.KEEP_WALL
IRON = rgb("#3c3a3a")


def _room(bottom: float, top: float, floor: Color, tile: tuple[float, float]) -> Mesh:
    def wall(width: float, openings: Sequence[castle.Opening]) -> Mesh:
        mirrored = [(-right, low, -left, high) for left, low, right, high in openings]
        return Mesh().add(pierced(width, bottom, top, mirrored, STONE, (0.9, 0.45)), turn=180)

    def slab(color: Color, size: tuple[float, float]) -> Mesh:
        return Mesh(6).tiles(-WIDTH / 2, -DEPTH / 2, WIDTH / 2, DEPTH / 2, 0, color, size)

    mesh = around(wall(WIDTH, castle.FRONT_OPENINGS), wall(DEPTH, castle.SIDE_OPENINGS), WIDTH, DEPTH,
                  back=wall(WIDTH, []))
    mesh.add(slab(floor, tile), (0, bottom + 0.1, 0), pitch=-90)
    mesh.add(slab(WOOD, (2, 0.4)), (0, top, 0), pitch=90)
    for joist in range(-3, 4):
        mesh.box((2 * joist, top - 0.4, 0), (0.35, 0.4, DEPTH), TIMBER)
    return mesh


def _lit(nodes: Sequence[Node], flames: Sequence[tuple[Vector, float]]) -> list[Node]:
    """Each flame is a place and a size. Meshes that several nodes share keep their colours."""
    for node in nodes:
        if sum(other.mesh is node.mesh for other in nodes) > 1:
            continue
        corners = Mesh().add(node.mesh, node.at, node.turn).corners
        glow = np.zeros(len(corners))
        for place, size in flames:
            toward = place - corners[:, :3]
            distance = np.linalg.norm(toward, axis=1) + 1e-3
            facing = 0.4 + 0.6 * ((toward * corners[:, 3:6]).sum(axis=1) / distance).clip(0, 1)
            glow += 14 * size * facing / (2.5 + distance**2)
        node.mesh.corners[:, 6:] *= (0.5, 0.42, 0.36) + np.tanh(glow)[:, None] * (2.1, 1.15, 0.4)
    fire = Mesh()
    flame = Mesh().lathe([(0, 0, rgb("#ff7020")), (0.3, 0.3, rgb("#ffb040")), (0, 1.1, rgb("#fff0a0"))], 5)
    for place, size in flames:
        fire.add(flame, place, scale=size)
    return [*nodes, Node("Flames", fire, glows=True)]


def _table(length: float, width: float, height: float) -> Mesh:
    mesh = Mesh().box((0, height - 0.09, 0), (length, 0.09, width), WOOD)
    for x in (-0.4 * length, 0, 0.4 * length):
        mesh.box((x, 0, 0), (0.14, height - 0.09, 0.7 * width), TIMBER)
    return mesh


def _hall() -> list[Node]:
    floor, back = HALL_FLOOR + 0.1, -DEPTH / 2
    room = _room(HALL_FLOOR, 11.5, WOOD, (1.8, 0.35))
    for x in (-5.4, -3.2, 3.2, 5.4):
        room.add(banner(), (x, 10.4, back + 0.08))
    room.add(Mesh(1).tiles(-6.6, -2, 5.4, 2, 0, shade(RED, 0.7), (1, 1)), (0, floor + 0.02, 0), pitch=-90)

    hearth = Mesh().panel(-1.4, 0, 1.4, 2, 0.05, DARK).box((0, 2, 0.5), (3.9, 0.45, 1.2), STONE)
    hearth.box((-1.6, 0, 0.45), (0.5, 2, 0.9), STONE).box((1.6, 0, 0.45), (0.5, 2, 0.9), STONE)
    hearth.box((0, 2.45, 0.3), (2.8, 4.2, 0.7), shade(STONE, 0.85))
    hearth.beam((-0.8, 0.1, 0.4), (0.7, 0.2, 0.7), 0.2, TIMBER)
    hearth.beam((0.8, 0.1, 0.3), (-0.5, 0.25, 0.8), 0.2, TIMBER)
    flames = [((x, floor + 0.2, back + 0.55), size) for x, size in ((-0.4, 0.7), (0, 1), (0.4, 0.6))]

    table = _table(8, 1.4, 0.8)
    for seat in range(12):
        x, z = 1.3 * (seat // 2) - 3.25, 0.42 * (-1)**seat
        table.lathe([(0.12, 0.8, WHITE), (0.2, 0.84, WHITE), (0, 0.82, WHITE)], 8, (x, 0, z))
        table.lathe([(0.05, 0.8, GOLD), (0.02, 0.87, GOLD), (0.06, 1, GOLD), (0, 0.97, DARK)], 6,
                    (x + 0.35, 0, z))
    for x in (-2.4, 0, 2.4):
        table.add(lump(1, 0.1, rgb("#c08040")), (x, 0.88, 0), scale=(0.3, 0.14, 0.17))
    throne = Mesh().box((0, 0, 0), (1, 0.5, 0.8), TIMBER).box((0, 0, -0.4), (1, 2, 0.14), TIMBER)
    throne.box((0, 0.5, 0), (0.8, 0.08, 0.7), RED).panel(-0.36, 0.7, 0.36, 1.8, -0.32, RED)

    wheel = Mesh().lathe([(1.3, 0, IRON), (1.45, 0, IRON), (1.36, 0.14, IRON), (1.3, 0, IRON)], 16)
    for candle in range(8):
        x, z = 1.36 * math.sin(candle * math.pi / 4), 1.36 * math.cos(candle * math.pi / 4)
        wheel.box((x, 0.12, z), (0.07, 0.3, 0.07), WHITE)
        flames.append(((x, 8.42, z), 0.16))
        if candle % 2:
            wheel.beam((x, 0.1, z), (0, 3.2, 0), 0.04, IRON)
    bench = _table(7.4, 0.4, 0.45)
    return _lit([Node("Hall", room), Node("Hearth", hearth, (0, floor, back)),
                 Node("Table", table, (0, floor, 0)),
                 Node("Bench 1", bench, (0, floor, 1.2)), Node("Bench 2", bench, (0, floor, -1.2)),
                 Node("Throne", throne, (-5, floor, 0), 90), Node("Chandelier", wheel, (0, 8, 0))], flames)


def _barrel() -> Mesh:
    stave = rgb("#9a6a3c")
    return Mesh(7).lathe([
        (0, 0.04, stave), (0.36, 0, stave), (0.43, 0.2, stave), (0.43, 0.2, IRON), (0.45, 0.28, IRON),
        (0.45, 0.28, stave), (0.48, 0.55, stave), (0.45, 0.82, stave), (0.45, 0.82, IRON), (0.43, 0.9, IRON),
        (0.43, 0.9, stave), (0.36, 1.1, stave), (0.32, 1.1, TIMBER), (0.32, 1.05, stave), (0, 1.05, stave),
    ], 12, vary=0.14)


def _cellar() -> list[Node]:
    top = HALL_FLOOR - 0.3
    room = _room(0, top, shade(STONE, 0.7), (0.8, 0.8))
    flames: list[tuple[Vector, float]] = []
    for x in (-3.0, 2.0):
        for z in (-1.9, 1.9):
            shaft = [(0.36, 0.5 + 0.45 * course, STONE) for course in range(6)]
            room.lathe([(0.55, 0, STONE), (0.55, 0.4, STONE), *shaft, (0.9, top, STONE)], 8, (x, 0, z), 0.12)
            room.beam((x + 0.3, 1.7, z), (x + 0.62, 2.2, z), 0.07, TIMBER)
            flames.append(((x + 0.62, 2.18, z), 0.34))
    barrel = _barrel()
    casks = Mesh()
    for index in range(6):
        casks.add(barrel, (2.05 * index - 6, 1.25, -DEPTH / 2 + 0.1), scale=2, pitch=90)
        casks.box((2.05 * index - 6, 0, -DEPTH / 2 + 1.6), (1.6, 0.45, 0.3), TIMBER)
    chest = Mesh().box((0, 0, 0), (1.3, 0.75, 0.8), WOOD).box((0, 0.4, 0.41), (0.16, 0.22, 0.04), GOLD)
    for x in (-0.45, 0.45):
        chest.box((x, 0, 0), (0.1, 0.77, 0.84), IRON)
    barrels = [(-6.5, 4.9), (-5.5, 5.0), (-6.4, 3.9), (-4.4, 4.8), (-6.5, -1.5), (-2.2, 2.7), (6.5, -1.6)]
    return _lit([Node("Vault", room), Node("Casks", casks), Node("Chest", chest, (-6.5, 0.1, 0.8), 90),
                 Node("Table", _table(2.4, 1, 0.8), (-0.5, 0.1, -0.4), 20),
                 *(Node(f"Barrel {index + 1}", barrel, (x, 0.1, z)) for index, (x, z) in enumerate(barrels))],
                flames)


def rooms() -> dict[str, list[Node]]:
    left, bottom, right, top = castle.CELLAR_DOOR
    door = Mesh().tiles(left, bottom, right, top, castle.KEEP_DEPTH / 2 - 0.4, WOOD, (0.3, 3))
    return {"Keep": [Node("Walls", keep_shell(True)), *_hall()],
            "Keep far": [Node("Walls", keep_shell(False))],
            "Cellar": _cellar(), "Cellar shut": [Node("Door", door)]}

"""The town's houses and its church, and the parts that other buildings share with them."""

import math
from dataclasses import dataclass

from .gltf import Node, lods
from .mesh import Color, Mesh, rgb, shade
from .plants import broadleaf

STONE = rgb("#b0a890")
TIMBER = rgb("#54392a")
WOOD = rgb("#8a6440")
GLASS = rgb("#2b3846")
WHITE = rgb("#efe9da")
TILE = rgb("#9c5438")
SLATE = rgb("#566274")
GOLD = rgb("#e0b040")

STOREY = 2.8


def roof(length: float, span: float, rise: float, color: Color, gable: Color, detail: bool) -> Mesh:
    """It rests on walls that end at Y = 0, with its ridge along X."""
    eaves, half = 0.45, length / 2 + 0.35
    run = math.hypot(span / 2, rise) + eaves
    slope = Mesh(1).tiles(-half, -run, half, 0, 0.16, color, (1.3, 0.6) if detail else None)
    if detail:
        slope.box((0, -run, 0.04), (2 * half, run, 0.16), TIMBER)
    side = Mesh().add(slope, (0, rise, 0), pitch=-math.degrees(math.atan2(span / 2, rise)))
    side.face([(length / 2, 0, span / 2), (length / 2, 0, -span / 2), (length / 2, rise + 0.1, 0)], gable)
    mesh = Mesh().add(side).add(side, turn=180)
    return mesh.box((0, rise, 0), (2 * half, 0.26, 0.34), shade(color, 0.7)) if detail else mesh


def arch(width: float, height: float, color: Color) -> Mesh:
    """A round-headed panel that faces +Z."""
    radius = width / 2
    head = [(radius * math.cos(at * math.pi / 6), height - radius + radius * math.sin(at * math.pi / 6), 0.0)
            for at in range(7)]
    return Mesh().face([(-radius, 0, 0), (radius, 0, 0), *head], color)


def framed_arch(width: float, height: float, color: Color, frame: Color) -> Mesh:
    return Mesh().add(arch(width + 0.5, height + 0.25, frame), (0, 0, 0.06)).add(
        arch(width, height, color), (0, 0, 0.12))


def around(front: Mesh, side: Mesh, width: float, depth: float, back: Mesh | None = None) -> Mesh:
    """Four walls, from facades that face +Z."""
    return (Mesh().add(front, (0, 0, depth / 2)).add(back or front, (0, 0, -depth / 2), 180)
            .add(side, (width / 2, 0, 0), 90).add(side, (-width / 2, 0, 0), -90))


@dataclass(frozen=True)
class House:
    width: float
    depth: float
    storeys: int
    wall: Color
    roof: Color
    shutters: Color
    gabled: bool = False  # Whether a gable faces the street.
    timbered: bool = False
    garden: bool = False

    @property
    def eaves(self) -> float:
        return 0.6 + STOREY * self.storeys

    def _window(self, level: int) -> Mesh:
        if level > 0:
            return Mesh().panel(-0.45, 0, 0.45, 1.2, 0.08, GLASS)
        mesh = Mesh().panel(-0.5, -0.07, 0.5, 1.27, 0.04, WHITE)
        mesh.box((0, -0.16, 0.08), (1.15, 0.1, 0.2), STONE)
        for left in (-0.42, 0.03):
            mesh.panel(left, 0, left + 0.39, 0.7, 0.06, GLASS)
            mesh.panel(left, 0.76, left + 0.39, 1.2, 0.06, GLASS)
        for left in (-0.92, 0.52):
            mesh.panel(left, -0.03, left + 0.4, 1.23, 0.07, self.shutters)
        return mesh

    def _facade(self, width: float, level: int, door: bool, gable: bool) -> Mesh:
        half = width / 2
        mesh = Mesh().panel(-half, -1, half, self.eaves, 0, self.wall, foot=0.75)
        if level > 1:
            return mesh
        bays = max(2, int(width / 2.7))
        window = self._window(level)
        for storey in range(self.storeys):
            for bay in range(bays):
                x = width * (bay + 0.5) / bays - half
                if door and storey == 0 and bay == bays // 2:
                    mesh.add(framed_arch(1.15, 2.5, shade(self.shutters, 0.6), STONE), (x, 0, 0))
                    if level == 0:
                        mesh.box((x, 0, 0.3), (1.7, 0.3, 0.6), STONE)
                else:
                    mesh.add(window, (x, 1.45 + STOREY * storey, 0))
        if gable:
            mesh.add(window, (0, self.eaves + 0.6, 0), scale=(0.8, 0.8, 1))
        if level == 0:
            mesh.tiles(-half - 0.04, 0, half + 0.04, 0.8, 0.04, shade(STONE, 0.7), (0.9, 0.4))
        if self.timbered:
            sill = 0.6 + STOREY * (self.storeys > 1)
            for storey in range(1, self.storeys + 1):
                mesh.panel(-half, 0.45 + STOREY * storey, half, 0.7 + STOREY * storey, 0.04, TIMBER)
            for bay in range(bays + 1):
                x = (width - 0.24) * (bay / bays - 0.5)
                mesh.panel(x - 0.12, sill, x + 0.12, self.eaves, 0.03, TIMBER)
        return mesh

    def mesh(self, level: int) -> Mesh:
        mesh = around(self._facade(self.width, level, True, self.gabled),
                      self._facade(self.depth, level, False, not self.gabled), self.width, self.depth,
                      back=self._facade(self.width, level, False, self.gabled))
        length, span = (self.depth, self.width) if self.gabled else (self.width, self.depth)
        rise = 0.58 * span
        top = roof(length, span, rise, self.roof, self.wall, level == 0)
        if level < 2:
            top.box((0.28 * length, 0.5 * rise, -0.8), (0.8, 0.5 * rise + 0.9, 0.8), rgb("#a08470"))
            top.box((0.28 * length, rise + 0.9, -0.8), (0.55, 0.15, 0.55), rgb("#38322e"))
        if level < 2 and length > 10:
            dormer = Mesh().box((0, 0, -1), (1.6, 1.7, 2), self.wall).add(self._window(1), (0, 0.4, 0))
            dormer.add(roof(2.6, 1.6, 0.8, self.roof, self.wall, level == 0), (0, 1.7, -1.3), 90)
            top.add(dormer, (-0.15 * length, 0.15 * rise, 0.42 * span))
        mesh.add(top, (0, self.eaves, 0), 90 if self.gabled else 0)
        if self.garden:
            tree = broadleaf(9, 3.6, 2.2, rgb("#547636"), 7, clumps=12)[level]
            mesh.add(tree, (0.1 * self.width, 0, -self.depth / 2 - 4.5))
        return mesh


HOUSES = {
    "cottage": House(9, 6.5, 1, WHITE, rgb("#a08450"), rgb("#4a7078"), garden=True),
    "farmhouse": House(13, 8, 2, rgb("#e6d6b0"), rgb("#7c4c3a"), rgb("#56703f"), timbered=True, garden=True),
    "townhouse": House(7, 9.5, 3, WHITE, TILE, rgb("#8c3b30"), gabled=True, timbered=True),
    "shop": House(7.5, 9, 2, rgb("#e3bd78"), rgb("#a8683f"), rgb("#44684f"), gabled=True, garden=True),
    "inn": House(12, 8.5, 2, rgb("#eee0c8"), rgb("#8c4834"), rgb("#3f5f80")),
    "manor": House(10.5, 9, 3, rgb("#d9a890"), SLATE, WHITE),
}


def _paving() -> Mesh:
    return Mesh().add(Mesh().panel(-2.5, -2.5, 2.5, 2.5, 0, rgb("#a59c8a")), pitch=-90)


def _cobbles() -> Mesh:
    return Mesh().add(Mesh(2).tiles(-2.5, -2.5, 2.5, 2.5, 0, rgb("#aaa18e"), (0.7, 0.5)), pitch=-90)


def houses() -> dict[str, list[Node]]:
    scenes = {name: lods(name, [house.mesh(level) for level in range(3)]) for name, house in HOUSES.items()}
    return scenes | {"street": lods("street", [_cobbles(), _paving(), _paving()])}


def _church(depth: float, detail: bool) -> list[Node]:
    wall, copper = rgb("#e4dac2"), rgb("#5f9484")
    size = (1.4, 0.7) if detail else None

    def facade(width: float, height: float) -> Mesh:
        return Mesh(3).tiles(-width / 2, 0, width / 2, height, 0, wall, size).panel(
            -width / 2, -depth, width / 2, 0, 0, shade(STONE, 0.7))

    side = facade(22, 11)
    for bay in range(5):
        side.add(framed_arch(1.5, 5.5, GLASS, STONE), (4.2 * bay - 8.4, 3.6, 0))
    for bay in range(6):
        side.box((4.2 * bay - 10.5, -depth, 0.5), (0.9, depth + 8, 1.2), shade(wall, 0.85))
    nave = around(facade(12, 11), side, 12, 22).add(roof(22, 12, 8, TILE, wall, detail), (0, 11, 0), 90)
    nave.lathe([(4.8, -depth, shade(wall, 0.7)), (4.8, 9.5, wall), (5.3, 9.5, TILE), (0, 15.5, TILE)], 10,
               (0, 0, -11))

    face = facade(7, 28).box((0, 19, 0), (7.5, 0.5, 0.5), STONE).box((0, 27.6, 0), (7.7, 0.6, 0.7), STONE)
    for x in (-1.2, 1.2):
        face.add(framed_arch(1.2, 4.2, rgb("#26221f"), STONE), (x, 21.5, 0))
    dial = Mesh().lathe([(1.4, 0.1, GOLD), (1.15, 0.14, GOLD), (1.15, 0.14, GLASS), (0, 0.14, GLASS)], 12)
    face.add(dial, (0, 16, 0), pitch=90)
    face.panel(-0.08, 16, 0.08, 17, 0.2, GOLD).panel(0, 15.9, 0.7, 16.1, 0.2, GOLD)
    tower = around(face, face, 7, 7).add(framed_arch(2.4, 4.4, TIMBER, STONE), (0, 0, 3.5))
    tower.lathe([(0, 28.1, STONE), (5.4, 28.2, copper), (3.2, 31, copper)], 4)
    tower.lathe([(3.6, 29, shade(copper, 0.8)), (0, 48, copper)], 8)
    tower.box((0, 47, 0), (0.22, 3.4, 0.22), GOLD).box((0, 49.1, 0), (1.5, 0.22, 0.22), GOLD)
    return [Node("Nave", nave, (0, 0, -2.5)), Node("Tower", tower, (0, 0, 11.5))]


def church(depth: float) -> dict[str, list[Node]]:
    """Its foundations go `depth` metres down."""
    return {"Church": _church(depth, True), "Church far": _church(depth, False)}

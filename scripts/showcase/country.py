"""What is scattered over the open land and the bay."""

import numpy as np

from .gltf import Node, lods
from .houses import GLASS, TIMBER, WHITE, WOOD, framed_arch
from .mesh import Mesh, lump, rgb, shade


def _boulder(fine: bool) -> Mesh:
    mesh = Mesh().add(lump(3, 0.17, rgb("#8f8c84"), fine), (0, 0.3, 0), scale=(1.5, 1, 1.15), roll=14)
    if fine:
        mesh.add(lump(4, 0.25, rgb("#84817a")), (1.4, 0.1, 0.7), scale=0.55)
    mesh.corners[:, 6:] *= 0.7 + 0.35 * mesh.corners[:, 1:2].clip(0, 1)
    return mesh


def _sheep(fine: bool) -> Mesh:
    dark = rgb("#38322e")
    mesh = Mesh().add(lump(5, 0.06, WHITE, fine), (0, 0.65, 0), scale=(0.38, 0.36, 0.62))
    if fine:
        mesh.add(lump(6, 0.05, dark), (0, 0.6, 0.7), scale=(0.12, 0.13, 0.22), pitch=45)
        for x in (-0.17, 0.17):
            mesh.box((x, -0.1, 0.33), (0.08, 0.6, 0.08), dark).box((x, -0.1, -0.33), (0.08, 0.6, 0.08), dark)
    return mesh


def _windmill(sides: int) -> Mesh:
    cap = rgb("#6e4c38")
    mesh = Mesh().lathe([(4.3, -3, shade(WHITE, 0.7)), (2.7, 12, WHITE), (3.2, 12, cap), (2.4, 14.2, cap),
                         (0, 15.6, cap)], sides)
    mesh.add(framed_arch(1.2, 2.4, TIMBER, WOOD), (0, 0, 3.95), pitch=-6)
    mesh.add(framed_arch(0.7, 1.2, GLASS, WOOD), (0, 6.5, 3.25), pitch=-6)
    mesh.beam((0, 13, 0), (0, 13, 4.6), 0.6, TIMBER)
    sail = Mesh().box((0, 0, 0), (0.28, 10.5, 0.28), TIMBER).box((1.15, 2, 0), (2, 8.4, 0.08), rgb("#e0d2b0"))
    for quarter in range(4):
        mesh.add(sail, (0, 13, 4.3), roll=90 * quarter + 35)
    return mesh


def _boat() -> Mesh:
    paint = rgb("#7c4030")
    hull = Mesh().lathe([(0.7, -0.4, TIMBER), (0.94, 0.6, paint), (0.94, 0.6, WHITE), (1, 0.9, WHITE),
                         (0.88, 0.9, WOOD), (0.85, 0.55, WOOD), (0, 0.55, WOOD)], 10)

    mesh = Mesh().add(Mesh().add(hull, turn=18), scale=(1.5, 1, 4.6))
    mesh.beam((0, 0.5, 1), (0, 11, 1), 0.18, WOOD)
    sails = Mesh().face([(0, 1.7, 0.9), (1.3, 1.9, -4), (0, 10.8, 0.9)], WHITE, both_sides=True)
    sails.face([(0, 1.1, 4.4), (0.9, 1.5, 1.2), (0, 9.4, 1.1)], rgb("#c9764a"), both_sides=True)
    # The sun shines through cloth, so both sides are lit as if they faced the sky.
    return mesh.add(sails.soften(np.array([0, 1, 0.3]), 0.85))


def country() -> dict[str, list[Node]]:
    return {"boulder": lods("boulder", [_boulder(True), _boulder(False)]),
            "sheep": lods("sheep", [_sheep(True), _sheep(False)]),
            "windmill": lods("windmill", [_windmill(12)]),
            "boat": lods("boat", [_boat()])}

"""Small values that the other modules share. Space is right-handed, with Y up, in metres."""

from typing import NamedTuple, NewType

AssetId = NewType("AssetId", int)
"""The 128-bit hash of an asset's content."""


class Vec3(NamedTuple):
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0


class Quat(NamedTuple):
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    w: float = 1.0


class RegionId(NamedTuple):
    level: int
    x: int
    z: int

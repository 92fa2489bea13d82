"""Terrain: its layout, resident regions and ground queries."""

from dataclasses import dataclass, field
from typing import NamedTuple

from . import _abi as abi
from ._client import Client
from ._convert import sized, text, vec3
from ._memory import Lease
from .enums import GroundState, SampleType
from .errors import NotFoundError
from .values import RegionId, Vec3

# As the struct module spells them. An RGBA8 sample is four of its code.
SAMPLE_CODES = {
    SampleType.FLOAT32: "f", SampleType.UINT32: "I", SampleType.RGBA8: "B", SampleType.UINT16: "H",
    SampleType.UINT8: "B",
}


@dataclass(frozen=True)
class Layer:
    name: str
    type: SampleType
    _offset: int = field(repr=False)
    _row_pitch: int = field(repr=False)


@dataclass(frozen=True)
class Terrain:
    """`width` and `depth` count samples. `origin` and `spacing` are (x, z)."""

    region_size: int
    levels: int
    width: int
    depth: int
    origin: tuple[float, float]
    spacing: tuple[float, float]
    min: Vec3
    max: Vec3
    slot_bytes: int
    layers: tuple[Layer, ...]


class Patch(NamedTuple):
    """A square of a region's cells."""

    x: float
    z: float
    cells: float


@dataclass(frozen=True)
class Region:
    """One revision of a resident region. `start`, `end` and `spacing` are (x, z), in world metres."""

    id: RegionId
    slot: int
    revision: int
    side: int
    covered: int
    start: tuple[float, float]
    end: tuple[float, float]
    spacing: tuple[float, float]
    min_height: float = field(compare=False)
    max_height: float = field(compare=False)
    error: float
    _layers: tuple[Layer, ...] = field(repr=False, compare=False)
    _lease: Lease = field(repr=False, compare=False)
    _item: abi.Item = field(repr=False, compare=False)
    _client: Client = field(repr=False, compare=False)

    @property
    def valid(self) -> bool:
        """Whether its samples can still be read."""
        return self._lease.valid

    @property
    def heights(self) -> memoryview:
        """`heights[z, x]`, in metres. NaN is a hole."""
        return self.layer("height")

    def layer(self, name: str) -> memoryview:
        """A read-only view of the slot's buffer, indexed [z, x], or [z, x, channel] for RGBA8."""
        for layer in self._layers:
            if layer.name == name:
                shape = [self.side, self.side] + [4] * (layer.type == SampleType.RGBA8)
                size = layer._row_pitch * self.side
                return self._lease.lend(layer._offset, size, SAMPLE_CODES[layer.type], shape)
        names = ", ".join(layer.name for layer in self._layers)
        raise NotFoundError(f'This client has no layer "{name}". It has: {names}.')

    def uncovered(self) -> list[Patch]:
        """The squares that no finer resident region covers now."""
        patches = self._client.get_all("vic_get_uncovered", abi.Patch, self._item)
        return [Patch(patch.x, patch.z, patch.cells) for patch in patches]


@dataclass(frozen=True)
class Ground:
    """`height` is None unless the state is FOUND."""

    state: GroundState
    height: float | None
    normal: Vec3
    level: int


def read_terrain(client: Client) -> Terrain | None:
    c = sized(abi.Terrain)
    if not client.find("vic_get_terrain", c):
        return None
    layers = tuple(Layer(text(layer.name), SampleType(layer.type), layer.offset, layer.row_pitch)
                   for layer in c.layers[:c.layer_count])
    return Terrain(c.region_size, c.levels, c.width, c.depth, (c.origin_x, c.origin_z),
                   (c.spacing_x, c.spacing_z), vec3(c.min), vec3(c.max), c.slot_bytes, layers)


def read_region(client: Client, item: abi.Item, announce: bool = False) -> Region:
    c = client.get("vic_get_region", abi.Region, item)
    terrain = read_terrain(client)
    assert terrain is not None
    return Region(
        RegionId(c.id.level, c.id.x, c.id.z), item.slot, c.revision, c.side, c.covered,
        (c.start_x, c.start_z), (c.end_x, c.end_z), (c.spacing_x, c.spacing_z), c.min_height, c.max_height,
        c.error, terrain.layers, client.lease(item, c.buffer, terrain.slot_bytes, announce),
        abi.Item(item.kind, item.slot, item.generation), client)


def read_ground(client: Client, x: float, z: float) -> Ground:
    c = client.get("vic_query_ground", abi.Ground, float(x), float(z))
    state = GroundState(c.state)
    return Ground(state, c.height if state == GroundState.FOUND else None, Vec3(*c.normal), c.level)

"""Batches: the instances of models, and the stand-ins of areas."""

import struct
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from . import _abi as abi
from . import _convert as convert
from ._client import Client
from ._memory import Lease
from .assets import Primitive, read_primitive
from .values import AssetId, Quat, Vec3

_INSTANCE = struct.Struct("=Q8f")

INSTANCE_DTYPE = [("id", "u8"), ("position", "3f4"), ("scale", "f4"), ("orientation", "4f4")]
"""What the start of Batch.data is, for numpy.frombuffer(). Positions there are relative to the batch's."""


class Instance(NamedTuple):
    """A vertex v of its model is at position + orientation * (scale * v), in the world."""

    id: int
    position: Vec3
    scale: float = 1.0
    orientation: Quat = Quat()


@dataclass(frozen=True)
class Lod:
    """`distance` is the most metres at which it is drawn."""

    mesh: AssetId
    distance: float


@dataclass(frozen=True)
class Run:
    """A batch's instances of one model. Its LODs come finest first; its bounds are in the model's space."""

    model: str
    lods: tuple[Lod, ...]
    first: int
    count: int
    min: Vec3
    max: Vec3


@dataclass(frozen=True)
class Batch:
    """Draw it while it is shown: its primitives if it has any, else each run's `lods[lod]` at its instances.

    `min`, `max` and the vertices of its primitives are relative to `position`.
    """

    slot: int
    shown: bool
    lod: int
    position: Vec3
    min: Vec3
    max: Vec3
    runs: tuple[Run, ...]
    primitives: tuple[Primitive, ...]
    instance_count: int
    size: int
    _lease: Lease = field(repr=False, compare=False)

    @property
    def valid(self) -> bool:
        """Whether its data can still be read."""
        return self._lease.valid

    @property
    def data(self) -> memoryview:
        """A read-only view of its bytes, which start with its instances."""
        return self._lease.lend(0, self.size)

    def instances(self, run: Run | None = None) -> list[Instance]:
        """Copies of all its instances, or of those of one of its runs."""
        first, count = (0, self.instance_count) if run is None else (run.first, run.count)
        data = self._lease.lend(first * _INSTANCE.size, count * _INSTANCE.size).tobytes()
        origin = self.position
        return [Instance(id, Vec3(origin.x + x, origin.y + y, origin.z + z), scale, Quat(*turn))
                for id, x, y, z, scale, *turn in _INSTANCE.iter_unpack(data)]


@dataclass(frozen=True)
class StandIn:
    """The batch that stands in for a closed area. Draw it while it is shown."""

    area: str
    shown: bool
    mesh: AssetId
    position: Vec3
    orientation: Quat


def _run(c: abi.Run) -> Run:
    lods = tuple(Lod(convert.asset_id(c.lods[i].mesh), c.lods[i].distance) for i in range(c.lod_count))
    return Run(convert.text(c.model), lods, c.first, c.count, Vec3(*c.min), Vec3(*c.max))


def read_batch(client: Client, item: abi.Item, announce: bool = False) -> Batch | StandIn:
    c = client.get("vic_get_batch", abi.Batch, item)
    if c.area:
        return StandIn(convert.text(c.area), bool(c.shown), convert.asset_id(c.mesh),
                       convert.vec3(c.position), convert.quat(c.orientation))
    lease = client.lease(item, c.data, c.data_size, announce)
    runs = tuple(_run(c.runs[i]) for i in range(c.run_count))
    primitives = tuple(read_primitive(c.primitives[i], lease) for i in range(c.primitive_count))
    return Batch(int(item.slot), bool(c.shown), c.lod, convert.vec3(c.position), Vec3(*c.min), Vec3(*c.max),
                 runs, primitives, c.instance_count, int(c.data_size), lease)


# Floats are good to half a millimetre over this many metres.
_GROUP_REACH = 8192


def to_instance_groups(instances: Iterable[Instance]) -> list[tuple[abi.Vec3, list[abi.Instance]]]:
    """In their order, each group relative to an origin that is near all of it."""
    groups: list[tuple[abi.Vec3, list[abi.Instance]]] = []
    for instance in instances:
        x, y, z = convert.to_floats(instance.position, 3, "A position")
        origin = groups[-1][0] if groups else None
        if origin is None or max(abs(x - origin.x), abs(y - origin.y), abs(z - origin.z)) > _GROUP_REACH:
            groups.append((origin := abi.Vec3(x, y, z), []))
        groups[-1][1].append(convert.fill(
            abi.Instance(), id=instance.id, position=(x - origin.x, y - origin.y, z - origin.z),
            scale=instance.scale, orientation=convert.to_quat(instance.orientation)))
    return groups

"""What a poll reports."""

from collections.abc import Callable
from dataclasses import dataclass

from . import _abi as abi
from . import _convert as convert
from ._client import Client
from .assets import Asset, read_asset
from .batches import Batch, StandIn, read_batch
from .enums import EventType, Kind, Result
from .errors import Error, StaleError, error_for
from .objects import Object
from .terrain import Region, read_region, read_terrain
from .values import AssetId, RegionId
from .viewer import Viewer


@dataclass
class Event:
    """A copy, which can be kept. Fields that its type does not have are None, zero or empty.

    `name` is an object's id, or the name of an area, of an asset or of a stand-in's area. `region` and
    `asset` come with loads and updates, and `batch` or `stand_in` while the batch is resident. `layers`
    and `rows` say what has changed in a region. `request` is the `id` of a Request.
    """

    type: EventType
    kind: Kind | None = None
    slot: int = 0
    name: str = ""
    region_id: RegionId | None = None
    region: Region | None = None
    layers: tuple[str, ...] = ()
    rows: range = range(0)
    object: Object | None = None
    asset_id: AssetId | None = None
    asset: Asset | None = None
    batch: Batch | None = None
    stand_in: StandIn | None = None
    viewer: Viewer | None = None
    slot_count: int = 0
    request: int = 0
    message: str = ""
    error: Error | None = None

    def __repr__(self) -> str:
        subject = self.name or self.region_id or (self.viewer and self.viewer.name)
        parts = (self.type.name, self.kind and self.kind.name, subject, self.message)
        return f"<Event {' '.join(str(part) for part in parts if part)}>"


_TYPES = {type.value: type for type in EventType}
_KINDS = {kind.value: kind for kind in Kind}


def read_event(client: Client, c: abi.Event, find_viewer: Callable[[abi.Viewer], Viewer]) -> Event | None:
    """None for a type of a later version. Call it before the next poll."""
    if c.type not in _TYPES:
        return None
    event = Event(_TYPES[c.type], _KINDS.get(c.item.kind), c.item.slot, convert.text(c.name),
                  slot_count=c.slot_count, request=c.request, message=convert.text(c.message))
    if c.result != Result.OK:
        event.error = error_for(c.result, event.message)
    if c.viewer.index or c.viewer.generation:
        event.viewer = find_viewer(c.viewer)
    if c.object:
        event.object = Object._from_abi(c.object[0])
    if event.type != EventType.POOL:
        _add_item(client, c, event)
    return event


def _add_item(client: Client, c: abi.Event, event: Event) -> None:
    arrives = event.type in (EventType.LOAD, EventType.UPDATE)
    if event.kind == Kind.REGION:
        event.region_id = RegionId(c.region.level, c.region.x, c.region.z)
        if arrives and (terrain := read_terrain(client)):
            event.region = read_region(client, c.item, announce=True)
            event.layers = tuple(layer.name for i, layer in enumerate(terrain.layers) if c.layers >> i & 1)
            event.rows = range(c.first_row, c.first_row + c.row_count)
    elif event.kind == Kind.ASSET:
        event.asset_id = convert.asset_id(c.id)
        if arrives:
            event.asset = read_asset(client, c.item, event.asset_id, announce=True)
    elif event.kind == Kind.BATCH and event.type not in (EventType.UNLOAD, EventType.ERROR):
        try:
            batch = read_batch(client, c.item, announce=True)
        except StaleError:
            return  # The poll that hid it has also unloaded it.
        if isinstance(batch, Batch):
            event.batch = batch
        else:
            event.stand_in = batch

"""A connection to a world."""

import ctypes
import os
from collections.abc import Callable, Sequence

from . import _abi as abi
from . import _convert as convert
from ._client import Client
from ._library import library
from ._poller import TIMEOUT_SECONDS, Poller
from .areas import AreaControl, Areas
from .assets import Asset, read_asset
from .batches import Batch, StandIn, read_batch
from .edit import Edit
from .errors import InvalidArgumentError
from .events import Event
from .objects import Object, object_id
from .overlays import Overlays
from .request import Request, submit
from .settings import Settings, Stats, ViewerSettings, read_fields
from .terrain import Ground, Region, Terrain, read_ground, read_region, read_terrain
from .values import AssetId, Quat
from .viewer import Viewer

_Path = str | os.PathLike[str]


def _to_path(path: _Path | None) -> bytes | None:
    return None if path is None else convert.to_text(os.fspath(path))


def connect(
    world: _Path | None = None, *, address: str | None = None, name: str = "python",
    overlay: str | None = None, settings: Settings = Settings(), viewer: ViewerSettings = ViewerSettings(),
    viewer_count: int = 1, layers: Sequence[str] | None = None, asset_tags: Sequence[str] | None = None,
    holders: bool = True, retire_polls: int = 2, decode_threads: int = 2, max_pool_bytes: int = 0,
    daemon_path: _Path | None = None, base: _Path | None = None, token: str | None = None,
) -> "World":
    """Makes a client for a world's folder, whose daemon starts if need be, or for a daemon's address.

    It returns at once. A world that cannot be opened shows as a DISCONNECTED event, and as an exception from
    any call that waits. The options are those of vic_client_options.
    """
    if retire_polls < 1:
        raise InvalidArgumentError(f"retire_polls cannot be {retire_polls}: it is at least 1.")
    options = abi.ClientOptions()
    library().vic_default_client_options(options, ctypes.sizeof(options))
    convert.fill(
        options, world=_to_path(world), address=convert.to_optional_text(address), name=convert.to_text(name),
        overlay=convert.to_optional_text(overlay), settings=ctypes.pointer(settings._to_abi()),
        viewer=ctypes.pointer(viewer._to_abi()), viewer_count=viewer_count, holders=holders,
        retire_polls=retire_polls, decode_threads=decode_threads, max_pool_bytes=max_pool_bytes,
        daemon_path=_to_path(daemon_path), base=_to_path(base), token=convert.to_optional_text(token),
        row_alignment=1)
    if layers is not None:
        convert.fill(options, layers=convert.to_texts(layers, "layers"), layer_count=len(layers))
    if asset_tags is not None:
        tags = convert.to_texts(asset_tags, "asset_tags")
        convert.fill(options, asset_tags=tags, asset_tag_count=len(tags))
    return World(Client(options))


class World:
    """One client, made by connect(). Use it, and all that it gives, from one thread at a time.

    It stays connected until close(), the end of its `with` block or the end of the program.
    """

    def __init__(self, client: Client) -> None:
        self._client = client
        self._poller = Poller(client)
        self._areas = AreaControl(self._poller)

    def close(self) -> None:
        """Waits for edits that are under way, and deletes the scratch overlay."""
        self._client.close()

    def __enter__(self) -> "World":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    # Polling

    def poll(self) -> list[Event]:
        """Applies what has arrived, and returns its events, after any that a waiting call has polled."""
        self._poller.poll()
        return self._poller.take()

    def wait(self, timeout: float) -> None:
        """Blocks until poll() has work to do, or for this many seconds."""
        milliseconds = convert.integer(ctypes.c_uint32, round(timeout * 1000), "The timeout in milliseconds")
        self._client.call("vic_wait", 0 if self._poller.has_backlog else milliseconds)

    def poll_until(self, condition: Callable[[], object], timeout: float = TIMEOUT_SECONDS) -> list[Event]:
        """Polls until the condition is true, and returns the events. If it raises, they are kept."""
        self._poller.until(condition, timeout, "the condition")
        return self._poller.take()

    def settle(self, timeout: float = TIMEOUT_SECONDS) -> list[Event]:
        """Polls until nothing is pending, also of others' edits and imports so far. Returns the events."""
        self.sync()
        self._poller.until(lambda: self.stats.settled, timeout, "the world to settle")
        return self._poller.take()

    def sync(self) -> None:
        """Starts the round trip of settle(), and leaves the polling to you: watch `stats.settled`."""
        self._client.call("vic_sync")

    @property
    def stats(self) -> Stats:
        return read_fields(Stats, self._client.get("vic_get_stats", abi.Stats))

    @property
    def settings(self) -> Settings:
        return read_fields(Settings, self._client.get("vic_get_settings", abi.Settings))

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self._client.call("vic_set_settings", settings._to_abi())

    # Viewers

    def add_viewer(self, name: str = "main", settings: ViewerSettings | None = None) -> Viewer:
        """Without settings, it has those that connect() was given as `viewer`."""
        handle = abi.Viewer()
        self._client.call("vic_add_viewer", convert.to_text(name), settings and settings._to_abi(), handle)
        key = (handle.index, handle.generation)
        # A removed viewer keeps its name for its last events, until its index is reused.
        self._poller.viewers[handle.index] = viewer = Viewer(self._client, key, name)
        return viewer

    def required_slots(self, settings: ViewerSettings | None = None, viewer_count: int = 1) -> int:
        """The region slots that so many such viewers need on this terrain."""
        slots, count = ctypes.c_uint64(), convert.integer(ctypes.c_uint32, viewer_count, "viewer_count")
        self._client.call("vic_required_slots", settings and settings._to_abi(), count, slots)
        return slots.value

    def max_distance(self, slots: int, settings: ViewerSettings | None = None) -> int | None:
        """The largest distance at which one such viewer fits in the slots, if any does."""
        distance, count = ctypes.c_int32(), convert.integer(ctypes.c_uint32, slots, "slots")
        self._client.call("vic_max_distance", settings and settings._to_abi(), count, distance)
        return None if distance.value < 0 else distance.value

    # Terrain

    @property
    def terrain(self) -> Terrain | None:
        """None before the first TERRAIN event, and in a world without terrain."""
        return read_terrain(self._client)

    def region(self, level: int, x: int, z: int) -> Region | None:
        """None if it is not resident."""
        item = self._client.find_item("vic_find_region", convert.fill(abi.RegionId(), level=level, x=x, z=z))
        return None if item is None else read_region(self._client, item)

    def ground(self, x: float, z: float) -> Ground:
        """The ground at world (x, z), from resident regions."""
        return read_ground(self._client, x, z)

    # Areas

    @property
    def areas(self) -> Areas:
        """All areas. Each use asks the daemon and waits; the next poll() has the events of that time."""
        return Areas(self._areas.listed)

    @property
    def active_areas(self) -> Areas:
        """The open areas, as of the last poll. It never waits."""
        return Areas(self._areas.open)

    def set_group(self, group: str, on: bool) -> None:
        """Groups start on. An area opens by itself only while all of its groups are on."""
        self._client.call("vic_set_area_group", convert.to_text(group), bool(on))

    @property
    def stand_ins(self) -> list[StandIn]:
        """The resident stand-ins, shown or not, by the names of their areas."""
        found = (batch for batch in self._read_batches() if isinstance(batch, StandIn))
        return sorted(found, key=lambda stand_in: stand_in.area)

    # Batches and assets

    @property
    def batches(self) -> list[Batch]:
        """The resident batches of instances, shown or not, by slot."""
        return [batch for batch in self._read_batches() if isinstance(batch, Batch)]

    def _read_batches(self) -> list[Batch | StandIn]:
        return [read_batch(self._client, item) for _, item in sorted(self._poller.batches.items())]

    def asset(self, id: AssetId | None) -> Asset | None:
        """None if it is not resident."""
        item = self._client.find_item("vic_find_asset", convert.to_id(id)) if id else None
        return None if item is None or id is None else read_asset(self._client, item, id)

    # Objects

    @property
    def objects(self) -> list[Object]:
        """The resident objects, by id."""
        return sorted(map(self._read_object, self._poller.objects.values()), key=lambda found: found.id)

    def object(self, id: str) -> Object | None:
        """None if it is not resident."""
        item = self._client.find_item("vic_find_object", object_id(id))
        return None if item is None else self._read_object(item)

    def holders(self, id: str) -> list[Viewer]:
        """The viewers that an object has entered and not left."""
        item = self._client.find_item("vic_find_object", object_id(id))
        handles = [] if item is None else self._client.get_all("vic_get_holders", abi.Viewer, item)
        return [self._poller.viewer(handle) for handle in handles]

    def claim(self, id: str) -> None:
        """Requires an object wherever it is. Every viewer waits for it."""
        self._client.call("vic_claim_object", abi.Viewer(), object_id(id))

    def release(self, id: str) -> None:
        self._client.call("vic_release_object", abi.Viewer(), object_id(id))

    def move_object(self, id: str, position: Sequence[float], orientation: Sequence[float] = Quat()) -> None:
        """A frequent move. It is durable once a later flush() is done."""
        pose = convert.to_vec3(position), convert.to_quat(orientation)
        self._client.call("vic_move_object", object_id(id), *pose)

    def _read_object(self, item: abi.Item) -> Object:
        return Object._from_abi(self._client.get("vic_get_object", abi.Object, item))

    # Edits

    def submit(self, edit: Edit) -> Request[None]:
        """Returns at once. The edit is durable when the request is done without an error."""
        self._client.check_open()
        return submit(self._poller, "vic_submit_edit", edit._give_up())

    def flush(self) -> Request[None]:
        return submit(self._poller, "vic_flush")

    @property
    def overlays(self) -> Overlays:
        return Overlays(self._poller)

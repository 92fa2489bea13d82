"""Viewers: the places around which a client streams."""

import ctypes
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from . import _abi as abi
from ._client import Client
from ._convert import sized, to_vec3
from .objects import object_id
from .settings import Rule, ViewerSettings, read_fields


@dataclass(frozen=True)
class RegionMap:
    """`cells[level, z - first_z[level], x - first_x[level]]` is a region's slot plus 1, or 0."""

    revision: int
    first_x: tuple[int, ...]
    first_z: tuple[int, ...]
    cells: memoryview


@dataclass(unsafe_hash=True)
class Viewer:
    """Made by World.add_viewer(). It claims nothing until it is first moved."""

    _client: Client = field(repr=False)
    _key: tuple[int, int] = field(repr=False)
    name: str = field(compare=False)

    @property
    def _handle(self) -> abi.Viewer:
        return abi.Viewer(*self._key)

    def move(self, position: Sequence[float], velocity: Sequence[float] = (0, 0, 0)) -> None:
        """World metres, and metres a second."""
        self._client.call("vic_move_viewer", self._handle, to_vec3(position), to_vec3(velocity, "A velocity"))

    def follow(self, id: str | None) -> None:
        """Has each poll move the viewer to this object, which the client claims. None ends that."""
        self._client.call("vic_follow_object", self._handle, abi.Id() if id is None else object_id(id))

    @property
    def ready(self) -> bool:
        """Whether all that is required around its latest position has been polled."""
        ready = ctypes.c_int()
        self._client.call("vic_viewer_ready", self._handle, ready)
        return bool(ready)

    @property
    def settings(self) -> ViewerSettings:
        struct = self._client.get("vic_get_viewer_settings", abi.ViewerSettings, self._handle)
        return read_fields(ViewerSettings, struct)

    @settings.setter
    def settings(self, settings: ViewerSettings) -> None:
        self._client.call("vic_set_viewer_settings", self._handle, settings._to_abi())

    @property
    def opens_areas(self) -> bool:
        """If not, it sees only their stand-ins."""
        return self.settings.opens_areas

    @opens_areas.setter
    def opens_areas(self, opens: bool) -> None:
        self.settings = replace(self.settings, opens_areas=opens)

    def set_rules(self, rules: Iterable[Rule]) -> None:
        """Replaces the rules by which it chooses objects outside areas."""
        structs = [rule._to_abi() for rule in rules]
        array = (abi.Rule * len(structs))(*structs)
        self._client.call("vic_set_viewer_rules", self._handle, array, len(array))

    def set_zoom(self, zoom: float) -> None:
        """Divides the lengths of its rules."""
        self._client.call("vic_set_viewer_zoom", self._handle, float(zoom))

    def claim(self, id: str) -> None:
        """Requires an object wherever it is."""
        self._client.call("vic_claim_object", self._handle, object_id(id))

    def release(self, id: str) -> None:
        self._client.call("vic_release_object", self._handle, object_id(id))

    def region_map(self) -> RegionMap:
        """Which slot holds each region around it."""
        struct = sized(abi.RegionMap)
        self._client.call("vic_get_region_map", self._handle, struct, None, 0)
        shape = [struct.levels, struct.side, struct.side]
        cells = (ctypes.c_uint32 * (struct.levels * struct.side ** 2))()
        struct = sized(abi.RegionMap)
        self._client.call("vic_get_region_map", self._handle, struct, cells, len(cells))
        first_x, first_z = tuple(struct.first_x[:struct.levels]), tuple(struct.first_z[:struct.levels])
        return RegionMap(struct.revision, first_x, first_z, memoryview(cells).cast("B").cast("I", shape))

    def remove(self) -> None:
        """Any later call raises StaleError."""
        self._client.call("vic_remove_viewer", self._handle)

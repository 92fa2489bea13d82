"""Areas: scenes behind a trigger."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, cast

from . import _abi as abi
from . import _convert as convert
from ._library import library
from ._poller import TIMEOUT_SECONDS, Poller
from .enums import AreaState
from .errors import NotFoundError
from .objects import Object
from .request import Request
from .values import AssetId, Quat, Vec3


@dataclass(frozen=True)
class Sphere:
    """The radii within which an area opens, and beyond which it closes."""

    open: float
    close: float


@dataclass(frozen=True)
class Box:
    """The same as half extents, along the mark's own axes."""

    open: Vec3
    close: Vec3


class _Mark:
    """A copy of what a vic_area says of itself."""

    def __init__(self, c: abi.Area) -> None:
        self.name = convert.text(c.name)
        self.parent = convert.text(c.parent) or None
        self.file = convert.text(c.file)
        self.scene = convert.text(c.scene)
        self.properties = convert.properties(c.properties)
        self.error = convert.text(c.error)
        self.modified = bool(c.modified)
        self.position = convert.vec3(c.position)
        self.orientation = convert.quat(c.orientation)
        open, close = convert.vec3(c.open), convert.vec3(c.close)
        self.shape: Sphere | Box = Box(open, close) if c.box else Sphere(open.x, close.x)
        self.stand_in_distance = float(c.stand_in_distance)
        self.groups = convert.texts(c.groups, c.group_count)


class AreaControl:
    """What the areas of one client share."""

    def __init__(self, poller: Poller) -> None:
        self.client = poller.client
        self.manual: set[str] = set()
        self.errors = poller.area_errors
        self._poller = poller

    def command(self, verb: str, name: str) -> None:
        self.client.call(f"vic_{verb}_area", convert.to_text(name))
        (self.manual.discard if verb == "auto" else self.manual.add)(name)

    def listed(self, name: str | None) -> list["Area"]:
        """All areas, or that one, from the daemon."""
        # Closing would wait for a request that was made to a world which never answers.
        self._poller.until(lambda: self.client.get("vic_get_stats", abi.Stats).connected, TIMEOUT_SECONDS,
                           "the daemon")
        request = Request(self._poller, self._read_listed, "vic_list_areas", convert.to_optional_text(name),
                          announce=False)
        try:
            return request.wait()
        except NotFoundError:
            if not request.done:
                raise
            return []

    def open(self, name: str | None) -> list["Area"]:
        """The same among the open ones, as of the last poll."""
        items = self.client.get_all("vic_get_open_areas", abi.Item)
        marks = (_Mark(self.client.get("vic_get_area", abi.Area, item)) for item in items)
        return [Area(self, mark) for mark in sorted(marks, key=lambda mark: mark.name)
                if name in (None, mark.name)]

    def _read_listed(self, _event: abi.Event) -> list["Area"]:
        count = self.client.get("vic_get_stats", abi.Stats).listed_areas
        marks = [_Mark(self.client.get("vic_get_listed_area", abi.Area, i)) for i in range(count)]
        for mark in marks:
            self.errors.pop(mark.name, None)
        self.errors.update((mark.name, mark.error) for mark in marks if mark.error)
        return [Area(self, mark) for mark in marks]


class Area:
    """An area, as one client sees it. Reading an attribute never polls or waits.

    `state`, `automatic` and `objects` are as of the last poll, and so is the rest while the area is resident.
    Otherwise the rest is as last seen: ask World.areas again to renew it.
    """

    def __init__(self, control: AreaControl, mark: _Mark) -> None:
        self._control = control
        self._client = control.client
        self._seen = mark
        self._id = cast(abi.Id, library().vic_area_id(convert.to_text(mark.name)))

    def open(self) -> None:
        """Takes it into manual control, and opens it once its parent is open."""
        self._control.command("open", self.name)

    def close(self) -> None:
        """Takes it into manual control, and closes it after the areas inside it."""
        self._control.command("close", self.name)

    def auto(self) -> None:
        """Hands it back to the viewers."""
        self._control.command("auto", self.name)

    @property
    def name(self) -> str:
        return self._seen.name

    @property
    def state(self) -> AreaState:
        return self._condition()[0]

    @property
    def error(self) -> str | None:
        """The reason for AreaState.ERROR."""
        return self._condition()[1] or None

    @property
    def automatic(self) -> bool:
        return self.name not in self._control.manual

    @property
    def objects(self) -> list[Object]:
        """Its resident objects, by id: all of them while it is open, and none while it is closed."""
        if (c := self._resident()) is None:
            return []
        items = (self._client.find_item("vic_find_object", c.objects[i]) for i in range(c.object_count))
        structs = (self._client.get("vic_get_object", abi.Object, item) for item in items if item is not None)
        return sorted(map(Object._from_abi, structs), key=lambda object: object.id)

    @property
    def attachments(self) -> tuple[AssetId, ...]:
        """Empty unless it is resident."""
        c = self._resident()
        return () if c is None else convert.asset_ids(c.attachments, c.attachment_count)

    @property
    def modified(self) -> bool:
        """The overlay has moved the mark, or edited an object that is or was in the area."""
        return self._mark().modified

    @property
    def parent(self) -> str | None:
        return self._mark().parent

    @property
    def file(self) -> str:
        return self._mark().file

    @property
    def scene(self) -> str:
        return self._mark().scene

    @property
    def shape(self) -> Sphere | Box:
        return self._mark().shape

    @property
    def position(self) -> Vec3:
        """Of the mark, in the world."""
        return self._mark().position

    @property
    def orientation(self) -> Quat:
        return self._mark().orientation

    @property
    def groups(self) -> tuple[str, ...]:
        return self._mark().groups

    @property
    def stand_in_distance(self) -> float:
        """0 if it has no stand-in."""
        return self._mark().stand_in_distance

    @property
    def properties(self) -> Any:
        """Its custom properties, parsed."""
        return self._mark().properties

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Area) and (self._control, self.name) == (other._control, other.name)

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return f"<Area {self.name!r}{'' if self._client.closed else ' ' + self.state.name}>"

    def _resident(self) -> abi.Area | None:
        item = self._client.find_item("vic_find_area", self._id)
        return None if item is None else self._client.get("vic_get_area", abi.Area, item)

    def _mark(self) -> _Mark:
        if (c := self._resident()) is not None:
            self._seen = _Mark(c)
        return self._seen

    def _condition(self) -> tuple[AreaState, str]:
        state, error = ctypes.c_uint32(), ctypes.c_char_p()
        self._client.call("vic_get_area_state", self._id, state, error)
        if state.value == AreaState.CLOSED and (listed := self._control.errors.get(self.name)):
            return AreaState.ERROR, listed
        return AreaState(state.value), convert.text(error.value)


class Areas:
    """A live collection. Iterating gives each Area in the order of their names, and a name looks one up."""

    def __init__(self, fetch: Callable[[str | None], list[Area]]) -> None:
        self._fetch = fetch

    def get(self, name: str) -> Area | None:
        convert.to_text(name)
        return next(iter(self._fetch(name)), None) if name else None

    def names(self) -> list[str]:
        return [area.name for area in self._fetch(None)]

    def __getitem__(self, name: str) -> Area:
        if (area := self.get(name)) is None:
            raise KeyError(name)
        return area

    def __contains__(self, area: Area | str) -> bool:
        return self.get(area.name if isinstance(area, Area) else area) is not None

    def __iter__(self) -> Iterator[Area]:
        return iter(self._fetch(None))

    def __len__(self) -> int:
        return len(self._fetch(None))

    def __repr__(self) -> str:
        return f"<Areas {self.names()}>"

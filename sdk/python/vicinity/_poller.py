"""Polls for a client. It keeps the events of a call that waits, until the caller asks for them."""

import ctypes
import time
from collections.abc import Callable
from typing import Any

from . import _abi as abi
from ._client import Client
from .enums import EventType, Kind
from .errors import Error, NotFoundError, RefusedError, TimedOutError
from .events import Event, read_event
from .viewer import Viewer

TIMEOUT_SECONDS = 30.0
# Python handles signals only between calls.
_WAIT_MS = 50

# Takes a request's DONE, before the next poll, and says whether the caller is to see it too.
Listener = Callable[[abi.Event, Event], bool]


class Poller:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.viewers: dict[int, Viewer] = {}
        self.batches: dict[int, abi.Item] = {}
        self.objects: dict[int, abi.Item] = {}
        # The errors of areas by name, from when they are listed until they load. The SDK itself hears of a
        # missing source only while the area is due to open.
        self.area_errors: dict[str, str] = {}
        self._backlog: list[Event] = []
        self._listeners: dict[int, Listener] = {}
        self._outage: Error | None = None

    @property
    def has_backlog(self) -> bool:
        return bool(self._backlog)

    def viewer(self, handle: abi.Viewer) -> Viewer:
        """One whose index has been reused is given without its name."""
        nameless = Viewer(self.client, (handle.index, handle.generation), "")
        known = self.viewers.get(handle.index)
        return known if known is not None and known == nameless else nameless

    def submit(self, listener: Listener, function: str, *arguments: Any) -> int:
        """Calls a function whose last parameter is a request."""
        request = ctypes.c_uint64()
        self.client.call(function, *arguments, request)
        self._listeners[request.value] = listener
        return request.value

    def poll(self) -> None:
        first, count = ctypes.POINTER(abi.Event)(), ctypes.c_size_t()
        self.client.call("vic_poll", first, count)
        polled = [first[i] for i in range(count.value)]
        self.client.leases.begin_poll()
        # Items are read as of the end of the poll, so all old buffers go first.
        for c in polled:
            self._track(c)
        for c in polled:
            if event := read_event(self.client, c, self.viewer):
                self._receive(c, event)

    def take(self) -> list[Event]:
        events, self._backlog = self._backlog, []
        self.client.leases.mark_delivered()
        return events

    def until(self, condition: Callable[[], object], timeout: float, what: str) -> None:
        """Polls at least once. Gives up early if the world cannot be opened."""
        deadline = time.monotonic() + timeout
        while True:
            self.poll()
            if condition():
                return
            if isinstance(self._outage, (NotFoundError, RefusedError)):
                raise type(self._outage)(str(self._outage))
            if time.monotonic() >= deadline:
                raise TimedOutError(f"Waited {timeout:g} s for {what}. {self._outage or ''}".strip())
            self.client.call("vic_wait", _WAIT_MS)

    def _track(self, c: abi.Event) -> None:
        if c.type in (EventType.UPDATE, EventType.UNLOAD):
            self.client.leases.retire(c.item)
        if c.item.kind in (Kind.BATCH, Kind.OBJECT):
            resident = self.batches if c.item.kind == Kind.BATCH else self.objects
            if c.type == EventType.LOAD:
                resident[c.item.slot] = abi.Item.from_buffer_copy(c.item)
            elif c.type == EventType.UNLOAD:
                del resident[c.item.slot]

    def _receive(self, c: abi.Event, event: Event) -> None:
        if event.type in (EventType.CONNECTED, EventType.DISCONNECTED):
            self._outage = event.error
        if (event.type, event.kind) == (EventType.LOAD, Kind.AREA):
            self.area_errors.pop(event.name, None)
        if event.type != EventType.DONE or self._listeners.pop(event.request)(c, event):
            self._backlog.append(event)

"""Lends the SDK's buffers to Python, in such a way that no view can point at freed memory."""

import bisect
import ctypes
import mmap
import threading
import weakref
from collections import deque
from collections.abc import Callable

from . import _abi as abi
from .errors import StaleError


class PoolMemory:
    """The SDK's pool allocator. A block is unmapped once the SDK and every view have let go of it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._blocks: dict[int, mmap.mmap] = {}
        self._starts: list[int] = []
        self.allocator = abi.Allocator(abi.Allocate(self._allocate), abi.Release(self._release))

    def view(self, address: int | None, size: int) -> memoryview:
        """Read-only bytes at an address that the SDK has given."""
        if address is None or size == 0:
            return memoryview(b"")
        with self._lock:
            start = self._starts[bisect.bisect_right(self._starts, address) - 1]
            return memoryview(self._blocks[start])[address - start:address - start + size].toreadonly()

    # The SDK asks for no alignment above that of a page.
    def _allocate(self, _user: int | None, size: int, _alignment: int) -> int | None:
        try:
            block = mmap.mmap(-1, max(size, 1), flags=mmap.MAP_PRIVATE)
        except (OSError, OverflowError, MemoryError):
            return None
        start = ctypes.addressof(ctypes.c_char.from_buffer(block))
        with self._lock:
            self._blocks[start] = block
            bisect.insort(self._starts, start)
        return start

    def _release(self, _user: int | None, start: int, _size: int) -> None:
        with self._lock:
            del self._blocks[start]
            del self._starts[bisect.bisect_left(self._starts, start)]


class Lease:
    """One revision of one item's bytes, and the views that have been made of them."""

    def __init__(self, memory: memoryview) -> None:
        self._memory: memoryview | None = memory
        self._views: list[weakref.ref[memoryview]] = []
        self._copied = False
        # The last poll that made an event of it.
        self.announced = 0

    @property
    def valid(self) -> bool:
        return self._memory is not None

    def lend(self, start: int, size: int, code: str = "B", shape: list[int] | None = None) -> memoryview:
        if self._memory is None:
            raise StaleError("The buffer is gone: its item was updated or unloaded, or the world was closed. "
                             "Ask the world for the item again.")
        view = self._memory[start:start + size]
        view = view.cast(code, shape) if shape and size else view.cast(code)
        self._views = [known for known in self._views if known() is not None]
        self._views.append(weakref.ref(view))
        return view

    def keep_copy(self) -> None:
        """Makes later views independent of the pool."""
        if self._memory is not None:
            self._memory, self._copied = memoryview(self._memory.tobytes()), True

    def end(self) -> None:
        if not self._copied:
            self._memory = None
        for known in self._views:
            try:
                if (view := known()) is not None:
                    view.release()
            except BufferError:
                pass  # It is in use. Its block stays mapped.
        self._views.clear()


class Leases:
    """The leases of resident items by kind and slot, which end when the SDK may reuse their buffers."""

    def __init__(self, retire_polls: int) -> None:
        self._retire_polls = retire_polls
        self._current: dict[tuple[int, int], Lease] = {}
        self._retired: deque[tuple[int, Lease]] = deque()
        self._polls = 0
        self._delivered = 0

    def of(self, item: abi.Item, memory: Callable[[], memoryview], announce: bool) -> Lease:
        key = (item.kind, item.slot)
        if key not in self._current:
            self._current[key] = Lease(memory())
        if announce:
            self._current[key].announced = self._polls
        return self._current[key]

    def begin_poll(self) -> None:
        self._polls += 1
        while self._retired and self._retired[0][0] + self._retire_polls < self._polls:
            self._retired.popleft()[1].end()

    def retire(self, item: abi.Item) -> None:
        if lease := self._current.pop((item.kind, item.slot), None):
            # The caller has yet to see its event, and must be able to read it then.
            if lease.announced > self._delivered:
                lease.keep_copy()
            self._retired.append((self._polls, lease))

    def mark_delivered(self) -> None:
        """The caller now has the events of every poll so far."""
        self._delivered = self._polls

    def end_all(self) -> None:
        for lease in (*self._current.values(), *(lease for _, lease in self._retired)):
            lease.end()
        self._current.clear()
        self._retired.clear()

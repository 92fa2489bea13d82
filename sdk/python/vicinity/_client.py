"""Owns one vic_client, and turns its result codes into exceptions."""

import atexit
import ctypes
import logging
import os
from typing import Any

from . import _abi as abi
from ._convert import Struct, sized, text
from ._library import library
from ._memory import Lease, Leases, PoolMemory
from .enums import LogLevel, Result
from .errors import ClosedError, error_for

_LOG_LEVELS = {LogLevel.INFO: logging.INFO, LogLevel.WARNING: logging.WARNING}
_logger = logging.getLogger("vicinity")
_logger.addHandler(logging.NullHandler())


def _log(_user: int | None, level: LogLevel, message: bytes) -> None:
    _logger.log(_LOG_LEVELS.get(level, logging.ERROR), "%s", text(message))


_LOG_HOOK = abi.Log(_log)


class Client:
    def __init__(self, options: abi.ClientOptions) -> None:
        self._library = library()
        self._memory = PoolMemory()
        self._process = os.getpid()
        self._handle = ctypes.c_void_p()
        self.leases = Leases(options.retire_polls)
        options.pool_allocator, options.log = self._memory.allocator, _LOG_HOOK
        message = ctypes.create_string_buffer(abi.MESSAGE_SIZE)
        if result := self._library.vic_connect(options, self._handle, message):
            raise error_for(result, text(message.value))
        # The collector must not close it: that may run in a hook, on a thread that vic_close() joins.
        atexit.register(self.close)

    @property
    def closed(self) -> bool:
        return not self._handle

    def close(self) -> None:
        handle, self._handle = self._handle, ctypes.c_void_p()
        atexit.unregister(self.close)
        self.leases.end_all()
        # A forked child does not have the SDK's threads.
        if os.getpid() == self._process:
            self._library.vic_close(handle)

    def check_open(self) -> None:
        if not self._handle:
            raise ClosedError("The world is closed.")

    def call(self, function: str, *arguments: Any) -> None:
        self._check(self._result(function, arguments))

    def find(self, function: str, *arguments: Any) -> bool:
        """As call(), but says whether the thing was found."""
        result = self._result(function, arguments)
        if result == Result.NOT_FOUND:
            return False
        self._check(result)
        return True

    def find_item(self, function: str, id: ctypes.Structure) -> abi.Item | None:
        item = abi.Item()
        return item if self.find(function, id, item) else None

    def get(self, function: str, kind: type[Struct], *arguments: Any) -> Struct:
        """Calls a function whose last parameter is a struct to fill."""
        struct = sized(kind)
        self.call(function, *arguments, struct)
        return struct

    def get_all(self, function: str, kind: type[Struct], *arguments: Any) -> list[Struct]:
        """Calls a function whose last parameters are an array, its capacity and a count."""
        count = ctypes.c_size_t()
        self.call(function, *arguments, None, 0, count)
        array = (kind * count.value)()
        self.call(function, *arguments, array, len(array), count)
        return list(array)

    def lease(self, item: abi.Item, address: int | None, size: int, announce: bool) -> Lease:
        """The item's buffer. `announce` says that it is for an event."""
        return self.leases.of(item, lambda: self._memory.view(address, size), announce)

    def _result(self, function: str, arguments: tuple[Any, ...]) -> int:
        self.check_open()
        return int(getattr(self._library, function)(self._handle, *arguments))

    def _check(self, result: int) -> None:
        if result != Result.OK:
            raise error_for(result, text(self._library.vic_last_error(self._handle)))

"""Calls that the daemon answers later."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar, cast

from . import _abi as abi
from ._poller import TIMEOUT_SECONDS, Poller
from .errors import Error
from .events import Event

T = TypeVar("T")


class Request(Generic[T]):
    """An edit, a flush or an overlay call. Either wait() for it, or look for its DONE event by `id`."""

    def __init__(self, poller: Poller, read: Callable[[abi.Event], T], function: str, *arguments: Any,
                 announce: bool = True) -> None:
        self._poller = poller
        self._read = read
        self._announce = announce
        self._answer: T | None = None
        self.done = False
        self.error: Error | None = None
        self.id = poller.submit(self._finish, function, *arguments)

    def wait(self, timeout: float = TIMEOUT_SECONDS) -> T:
        """Polls until it is done, and raises its error if it failed. World.poll() has the events later."""
        if not self.done:
            self._poller.until(lambda: self.done, timeout, "the daemon's answer")
        if self.error:
            raise self.error
        return cast(T, self._answer)

    def _finish(self, c: abi.Event, event: Event) -> bool:
        self.done, self.error = True, event.error
        if not event.error:
            self._answer = self._read(c)
        return self._announce


def submit(poller: Poller, function: str, *arguments: Any) -> Request[None]:
    return Request(poller, lambda _: None, function, *arguments)

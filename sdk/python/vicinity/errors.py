"""One exception for each way in which a call can fail."""

from .enums import Result


class Error(Exception):
    """The base of every exception that this package raises for itself."""


class LibraryError(Error):
    """libvicinity was not found, or cannot be used."""


class ClosedError(Error):
    """The world has been closed."""


class TimedOutError(Error, TimeoutError):
    """What was waited for has not happened in time. It may still happen."""


class InvalidArgumentError(Error, ValueError):
    """The call was wrong, and has changed nothing."""


class StaleError(Error):
    """The viewer was removed, or the item's buffer has been retired."""


class OutOfMemoryError(Error):
    """The message names the setting to change."""


class NotFoundError(Error, LookupError):
    """There is no such world, overlay, layer or item."""


class UnavailableError(Error):
    """The daemon cannot be reached. The SDK keeps trying."""


class RefusedError(Error):
    """Trying again will not help."""


class DataLossError(Error):
    """Stored data is damaged."""


class ConflictError(Error):
    """Another writer came first."""


class ExistsError(Error):
    """The target has edits of its own."""


class DiskFullError(Error):
    """The world's disk has no room."""


_BY_RESULT: dict[int, type[Error]] = {
    Result.INVALID_ARGUMENT: InvalidArgumentError,
    Result.STALE_HANDLE: StaleError,
    Result.OUT_OF_MEMORY: OutOfMemoryError,
    Result.NOT_FOUND: NotFoundError,
    Result.UNAVAILABLE: UnavailableError,
    Result.REFUSED: RefusedError,
    Result.DATA_LOSS: DataLossError,
    Result.CONFLICT: ConflictError,
    Result.EXISTS: ExistsError,
    Result.DISK_FULL: DiskFullError,
}


def error_for(result: int, message: str) -> Error:
    """The exception for a result code other than OK."""
    return _BY_RESULT.get(result, Error)(message)

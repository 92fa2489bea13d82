"""Finds and loads libvicinity."""

import ctypes
import functools
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from ._prototypes import PROTOTYPES
from .errors import LibraryError

_NAME = "libvicinity.so.1"


def _folders() -> Iterator[Path]:
    if program := shutil.which("vicinity"):
        prefix = Path(program).resolve().parent.parent
        yield from (prefix / "lib", prefix / "lib64", *sorted(prefix.glob("lib/*-linux-*")))
    sdk = Path(__file__).resolve().parent.parent.parent
    if (sdk / "include/vicinity/vicinity.h").exists():
        yield sdk.parent / "build/release/lib"


def _open() -> ctypes.CDLL:
    chosen = os.environ.get("VICINITY_LIBRARY")
    found = chosen or next((str(folder / _NAME) for folder in _folders() if (folder / _NAME).exists()), None)
    try:
        return ctypes.CDLL(found or _NAME)
    except OSError as error:
        if found:
            source = "$VICINITY_LIBRARY" if chosen else _NAME
            raise LibraryError(f"Cannot load {source}: {error}.") from None
        raise LibraryError(
            f"Cannot find {_NAME} beside a `vicinity` program on PATH, in a checkout's build/release or on "
            f"the system ({error}). Build it with scripts/build, and set VICINITY_LIBRARY to its path."
        ) from None


@functools.cache
def library() -> ctypes.CDLL:
    """The library, loaded on first use. Other Python threads run during its calls."""
    loaded = _open()
    for name, (result, *parameters) in PROTOTYPES.items():
        function = getattr(loaded, name, None)
        if function is None:
            raise LibraryError(f"{loaded._name} lacks {name}(): it is not libvicinity, or is older than this "
                               "package. Build it again.")
        function.restype, function.argtypes = result, parameters
    return loaded


def version() -> str:
    """The version of libvicinity, as "MAJOR.MINOR.PATCH"."""
    return str(library().vic_version(), "ascii")

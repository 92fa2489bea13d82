"""Fixtures for tests that run the programs and the library that have been built."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from support import BUILD, Site


@pytest.fixture(autouse=True)
def runtime(monkeypatch: pytest.MonkeyPatch) -> Iterator[Path]:
    """The folder of the sockets, and of the logs of daemons that clients start."""
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("VICINITY_RUNTIME_DIR", folder)
        monkeypatch.setenv("VICINITY_LIBRARY", str(BUILD / "lib/libvicinity.so"))
        monkeypatch.setenv("PATH", str(BUILD / "bin"), prepend=os.pathsep)
        for name in ("VICINITY_LOG_LEVEL", "VICINITY_LOG_FORMAT", "GRPC_VERBOSITY", "VICINITY_TOKEN",
                     "VICINITY_TOKEN_FILE", "NOTIFY_SOCKET"):
            monkeypatch.delenv(name, raising=False)
        yield Path(folder)


@pytest.fixture
def site(runtime: Path) -> Iterator[Site]:
    with Site() as made:
        yield made

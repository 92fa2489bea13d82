"""Fixtures for the Python tests, which use the programs and the library that have been built."""

import importlib.util
import os
import tempfile

import pytest

from support import BUILD, Site

# test_blender.py runs these in Blender.
collect_ignore = [] if importlib.util.find_spec("bpy") else ["in_blender"]


@pytest.fixture(scope="session", autouse=True)
def environment():
    with tempfile.TemporaryDirectory() as sockets, pytest.MonkeyPatch.context() as patch:
        patch.setenv("VICINITY_RUNTIME_DIR", sockets)
        patch.setenv("VICINITY_LIBRARY", str(BUILD / "lib/libvicinity.so"))
        patch.setenv("PATH", str(BUILD / "bin"), prepend=os.pathsep)
        yield


@pytest.fixture
def site():
    with Site() as made:
        yield made

"""Runs the tests in the folder in_blender, in a Blender without a window."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

BLENDER = shutil.which("blender")
if BLENDER is None:
    pytest.skip("Blender is not installed.", allow_module_level=True)


def test_the_add_on(tmp_path):
    arguments = ["-q", "--tb=short", str(Path(__file__).with_name("in_blender"))]
    # Debian's Blender takes its libraries from the first Python on PATH.
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    done = subprocess.run(
        [BLENDER, "--background", "--factory-startup", "-noaudio", "--python-exit-code", "1", "--python-expr",
         f"import pytest, sys; sys.dont_write_bytecode = True; sys.exit(int(pytest.main({arguments!r})))"],
        env=os.environ | {"PATH": path, "BLENDER_USER_CONFIG": str(tmp_path)})
    assert done.returncode == 0

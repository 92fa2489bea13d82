"""Installing the package, and how it finds the library."""

import os
import shutil
import subprocess
import sys

import pytest

from support import BUILD, ROOT

SHOW_LIBRARY = "import vicinity._library as found; print(found.library()._name)"


def run(code, site_packages, /, **environment):
    return subprocess.run([sys.executable, "-S", "-c", code], capture_output=True, text=True, timeout=120,
                          env={"PYTHONPATH": str(site_packages), "PATH": "/nowhere"} | environment)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    shutil.copytree(ROOT / "sdk/python", folder / "source")
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-build-isolation",
                    "--no-cache-dir", "--target", folder / "site", folder / "source"], check=True)
    return folder / "site"


def test_it_installs_with_its_types_and_the_librarys_version(installed):
    code = "import importlib.metadata as m, vicinity; print(m.version('vicinity'), vicinity.version())"
    package, library = run(code, installed, VICINITY_LIBRARY=os.environ["VICINITY_LIBRARY"]).stdout.split()
    assert package == library
    assert (installed / "vicinity/py.typed").exists()


def test_it_finds_the_library_beside_a_linked_program(installed, tmp_path):
    (tmp_path / "vicinity").symlink_to(BUILD.resolve() / "bin/vicinity")
    found = run(SHOW_LIBRARY, installed, PATH=str(tmp_path)).stdout.strip()
    assert found == str(BUILD.resolve() / "lib/libvicinity.so.1")


def test_it_finds_the_library_of_its_checkout(tmp_path):
    for part in ("sdk/python", "sdk/include"):
        shutil.copytree(ROOT / part, tmp_path / part)
    (tmp_path / "build").mkdir()
    (tmp_path / "build/release").symlink_to(BUILD.resolve())
    found = run(SHOW_LIBRARY, tmp_path / "sdk/python").stdout.strip()
    assert found == str(tmp_path / "build/release/lib/libvicinity.so.1")


def test_it_finds_the_library_of_the_system(installed):
    assert run(SHOW_LIBRARY, installed, LD_LIBRARY_PATH=str(BUILD / "lib")).stdout == "libvicinity.so.1\n"


@pytest.mark.parametrize("environment, message", [
    ({}, "Build it with scripts/build, and set VICINITY_LIBRARY"),
    ({"VICINITY_LIBRARY": "/nowhere/lib.so"}, "Cannot load $VICINITY_LIBRARY: /nowhere/lib.so"),
    ({"VICINITY_LIBRARY": "libm.so.6"}, "libm.so.6 lacks vic_version()"),
])
def test_a_library_that_cannot_be_used_is_explained(installed, environment, message):
    last_line = run(SHOW_LIBRARY, installed, **environment).stderr.splitlines()[-1]
    assert last_line.startswith("vicinity.errors.LibraryError") and message in last_line


def test_a_program_that_never_closes_its_world_still_saves_its_edits(installed, site):
    site.cli("generate", "--regions", "1x1", "--region-size", "32")
    done = run(f"""
import vicinity
world = vicinity.connect({str(site.world)!r}, overlay="draft")
world.add_viewer().move((0, 0, 0))
world.settle()
heights = world.region(0, 0, 0).heights
world.submit(vicinity.Edit().write_heights(1, 1, [[5, 6]]))
""", installed, **os.environ | {"PYTHONPATH": str(installed)})
    assert (done.returncode, done.stderr) == (0, "")
    assert [overlay.edited_samples for overlay in site.connect().overlays.list().wait()] == [2]

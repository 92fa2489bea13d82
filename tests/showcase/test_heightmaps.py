"""The showcase on a user's heightmap."""

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest

from showcase_world import AREAS, HOUSES, TREES, World, degrees_between


@pytest.fixture
def world() -> Iterator[World]:
    with World() as made:
        yield made


def save(world: World, heights: np.ndarray, name: str = "the map.r32") -> str:
    heights.astype("<f4").tofile(world.folder / name)
    return name


def exported(world: World) -> np.ndarray:
    facts = world.cli("export", "terrain", "out.r32")
    return np.fromfile(world.folder / "out.r32", "<f4").reshape(facts["depth"], facts["width"])


def write_plain_png(file: Path, side: int, color: bytes) -> None:
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0),
              b"IDAT" + zlib.compress((b"\0" + color * side) * side), b"IEND"]
    file.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks))


def test_settles_on_the_one_plain_and_leaves_the_heights_alone(world: World) -> None:
    # A bowl with a level floor, 1,100 m across, about (-400, 3800); and a larger, more tempting, hole.
    x, z = np.meshgrid(-2000 + 10.0 * np.arange(257), 3000 + 8.0 * np.arange(201))
    from_plain = np.hypot(x + 400, z - 3800)
    heights = (50 + 0.005 * x + 0.45 * np.maximum(from_plain - 550, 0)).astype("f4")
    heights[:, :70] = np.nan
    arguments = [save(world, heights[::-1]), "--size", "257x201", "--spacing", "10,8", "--flip-rows",
                 "--origin", "-2000,3000", "--region-size", "64"]
    world.build(*arguments)

    info = world.cli("info")
    assert (info["terrain"]["spacing"], info["terrain"]["origin"]) == ([10, 8], [-2000, 3000])
    assert info["terrain"]["region_size"] == 64
    np.testing.assert_array_equal(exported(world), heights)
    assert {area["name"]: area["parent"] for area in info["areas"]} == AREAS

    models, positions = world.instances()
    houses = positions[np.isin(models, list(HOUSES))]
    assert len(houses) > 100 and np.hypot(houses[:, 0] + 400, houses[:, 2] - 3800).max() < 560
    assert np.isin(models, list(TREES)).sum() > 5000
    castle = world.marks()["castle"]
    assert np.hypot(castle[0] + 400, castle[2] - 3800) < 560
    eye, ahead = world.start()
    assert degrees_between(ahead, castle - eye) < 35

    recipe = world.sources / "showcase.toml"
    recipe.unlink()
    again = world.try_build(*arguments)
    assert (again.returncode, again.stderr) == (0, "")
    assert recipe.exists()
    assert "Imported" not in again.stdout and "Updated" not in again.stdout
    assert world.cli("info") == info


def test_on_a_steep_slope_no_ground_is_in_the_yard_and_the_walls_reach_down(world: World) -> None:
    world.build(save(world, np.tile(np.arange(129.0) * 4, (129, 1))), "--spacing", "5")
    x, y, _ = world.marks()["castle"]
    [castle] = [area for area in world.cli("info")["areas"] if area["name"] == "castle"]
    assert y > 0.8 * (x + 33)
    assert castle["bounds"]["min"][1] < 0.8 * castle["bounds"]["min"][0]
    models, _ = world.instances()
    assert HOUSES & set(models) and TREES & set(models)
    eye, _ = world.start()
    assert eye[1] > 0.8 * np.clip(eye[0], 0, 640) + 10


def test_an_80_km_tile_has_woods_to_its_corners_and_a_bounded_count(world: World) -> None:
    x, z = np.meshgrid(*[np.linspace(0, 80_000, 257)] * 2)
    world.build(save(world, 700 + 500 * np.sin(x / 3000) * np.cos(z / 4000)), "--spacing", "312.5")
    assert 500_000 < world.cli("info")["instances"] < 3_000_000
    for corner in ("4000 700 4000", "76000 700 76000"):
        assert world.probe("set lod-scale 0.5", f"at {corner}", "settle", "instances")[-1]["instances"] > 500


def test_keeps_the_users_layers_on_a_flat_map(world: World) -> None:
    write_plain_png(world.folder / "paint.png", 65, bytes([9, 8, 7]))
    options = [save(world, np.zeros((65, 65))), "--spacing", "8", "--layer", "color=paint.png",
               "--layer", f"wet={save(world, np.full((65, 65), 0.25), 'wet.r32')}"]
    world.build(*options)
    assert HOUSES & set(world.instances()[0])
    with World() as plain:
        plain.cli("import", "terrain", world.folder / options[0], "--spacing", "8",
                  "--layer", f"color={world.folder}/paint.png", "--layer", f"wet={world.folder}/wet.r32")
        for layer in ("color", "wet"):
            world.cli("export", "terrain", "layer.tif", "--layer", layer)
            plain.cli("export", "terrain", "layer.tif", "--layer", layer)
            assert (world.folder / "layer.tif").read_bytes() == (plain.folder / "layer.tif").read_bytes()


def test_a_map_of_one_cell_still_gets_the_areas(world: World) -> None:
    world.build(save(world, np.full((2, 2), 7)))
    marks = world.marks()
    assert marks.keys() == AREAS.keys() and all(y == 7 for _, y, _ in marks.values())


@pytest.mark.parametrize("arguments, status, message", [
    (["missing.png"], 1, "missing.png"),
    (["the map.r32", "--spacng", "2"], 2, "--spacng"),
    (["--spacing", "2"], 2, "Usage:"),
])
def test_says_what_is_wrong_and_makes_no_world(world: World, arguments: list[str], status: int,
                                               message: str) -> None:
    save(world, np.zeros((9, 9)))
    done = world.try_build(*arguments)
    assert done.returncode == status and message in done.stderr and "Traceback" not in done.stderr
    assert not world.path.exists()

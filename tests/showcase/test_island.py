"""The showcase on its own terrain."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pytest

from showcase_world import AREAS, HOUSES, ROOT, TREES, World, degrees_between


@pytest.fixture(scope="module")
def island() -> Iterator[World]:
    with World() as world:
        world.build()
        yield world


def named(output: list[Any], event: str, kind: str) -> list[str]:
    return [line["id"] for line in output if (line.get("event"), line.get("kind")) == (event, kind)]


def test_is_built_from_the_recipe_in_the_repository(island: World) -> None:
    recipe = island.sources / "showcase.toml"
    assert recipe.read_text() == (ROOT / "scripts/showcase/showcase.toml").read_text()
    assert not island.cli("apply", recipe)["changed"]


def test_has_mountains_a_sea_nested_areas_and_something_from_every_rule(island: World) -> None:
    info = island.cli("info")
    terrain = info["terrain"]
    assert (terrain["width"] - 1) * terrain["spacing"][0] > 5000
    assert terrain["min"] < 0 and terrain["max"] > 1000 and terrain["holes"] == 0
    assert {"name": "color", "type": "rgba8"}.items() <= terrain["layers"][1].items()
    assert {area["name"]: area["parent"] for area in info["areas"]} == AREAS
    assert all(area["error"] is None and area["triangles"] > 1000 for area in info["areas"])
    assert all(rule["instances"] > 0 for rule in info["placements"])


def test_only_boats_are_in_the_sea_and_nothing_is_in_the_castle_or_the_church(island: World) -> None:
    models, positions = island.instances()
    assert np.isin(models, list(TREES)).sum() > 200_000
    assert np.isin(models, list(HOUSES)).sum() > 200
    assert set(models[positions[:, 1] <= 0]) == {"boat"}
    for area in island.cli("info")["areas"]:
        low, high = (np.array(area["bounds"][end])[::2] for end in ("min", "max"))
        distances = np.linalg.norm(positions[:, ::2] - (low + high) / 2, axis=1)
        assert distances.min() > (high - low).min() / 2, area["name"]


def test_the_areas_stand_on_the_ground(island: World) -> None:
    for name, (x, y, z) in island.marks().items():
        ground = island.probe("set lod-scale 0", "set distance 0", "set levels 1", f"at {x} {y} {z}",
                              "settle", f"height {x} {z}")[-1]
        assert ground["height"] == pytest.approx(y, abs=0.01), name


def test_the_opening_view_has_the_landmarks_and_trees_to_the_horizon(island: World) -> None:
    eye, ahead = island.start()
    marks = island.marks()
    assert all(degrees_between(ahead, marks[name] - eye) < 35 for name in ("castle", "church"))
    x, y, z = eye
    output = island.probe(f"at {x} {y} {z}", "settle", f"height {x} {z}", "instances")
    settled, ground, shown = [line for line in output if "reply" in line][1:]
    assert not settled["over_budget"]
    assert y > ground["height"] + 20
    assert shown["instances"] > 200_000 and shown["batches"] < 500


def test_stand_ins_give_way_on_the_walk_to_the_cellar(island: World) -> None:
    x, y, z = island.marks()["cellar"]
    walk = ["set distance 0", "set levels 1"]
    for distance, opened in ((2000, []), (150, ["castle"]), (40, ["castle", "keep"]),
                             (0, ["castle", "keep", "cellar"])):
        walk += [f"at {x} {y + 2} {z + distance}", "settle"]
        output = island.probe(*walk)
        assert named(output, "show", "area") == opened
        assert {"castle", "keep"} <= set(named(output, "show", "batch"))
        assert set(opened) - {"cellar"} <= set(named(output, "hide", "batch"))


def test_linked_objects_bring_what_they_depend_on(island: World) -> None:
    loads = named(island.probe("claim carter", "settle"), "load", "object")
    assert sorted(loads[:3]) == ["crate-1", "crate-2", "crate-3"] and loads[3:] == ["cart", "carter"]
    loads = named(island.probe("claim beacon-summit", "settle"), "load", "object")
    assert sorted(loads) == ["beacon-castle", "beacon-summit"]

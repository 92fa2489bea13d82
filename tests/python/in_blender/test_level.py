"""A level goes from Blender to a running world, and is walked through the Python package."""

import time

import bpy
import pytest

from designer import add_mark, build_town, go_to, previewed, said
from support import named, write_gltf
from vicinity import Box, EventType, Kind, LightType
from vicinity_areas import level, live, viewport

TOWN, HOUSE, CELLAR = "town", "town/house", "town/house/cellar"


def ask_the_world():
    """Blender runs no timers without a window."""
    live.tick()
    while live.known.asking:
        time.sleep(0.01)
        live.tick()


def test_a_nested_level_is_built_sent_and_walked(site):
    build_town()
    bpy.ops.vicinity.send()
    assert said("WARNING") == []

    world = site.connect()
    assert world.areas.names() == [TOWN, HOUSE, CELLAR]
    assert world.areas[HOUSE].shape == Box((12, 6, 4), (15, 7.5, 5))
    player = world.add_viewer("player")
    events = []

    def walk_to(x, y, z):
        player.move((x, z, -y))
        events.extend(world.settle())
        assert player.ready
        return world.active_areas.names()

    assert walk_to(2000, 0, 0) == []
    assert walk_to(0, 0, 0) == [TOWN]
    assert [(stand_in.area, stand_in.shown) for stand_in in world.stand_ins] == [(HOUSE, True)]
    # The house is turned, so its box is long in Y and short in X.
    assert walk_to(14, 10, 0) == [TOWN]
    assert walk_to(20, 0, 0) == [TOWN, HOUSE]
    assert not any(stand_in.shown for stand_in in world.stand_ins)
    assert walk_to(20, 10, -3) == [TOWN, HOUSE, CELLAR]

    barrel, = world.areas[CELLAR].objects
    assert (barrel.id, barrel.node.properties) == (f"{CELLAR}/Barrel", {"litres": 40})
    assert barrel.position == pytest.approx((20, -3, -11), abs=1e-4)
    assert world.asset(barrel.node.mesh).primitives[0].index_count == 36
    assert world.object(f"{HOUSE}/Table").type == "furniture"
    assert [found.node.light.type for found in world.objects if found.node.light] == [LightType.POINT]
    assert [found.area for found in world.objects if found.node.camera] == [TOWN]

    assert walk_to(20, 10, -0.75) == [TOWN, HOUSE, CELLAR]
    assert walk_to(2000, 0, 0) == []
    assert named(events, EventType.SHOW, Kind.AREA) == [TOWN, HOUSE, CELLAR]
    assert named(events, EventType.HIDE, Kind.AREA) == [CELLAR, HOUSE, TOWN]


def test_a_running_game_sees_only_what_was_changed_and_the_placement_stays(site):
    build_town()
    bpy.ops.vicinity.send()
    site.cli("import", "scene", site.folder / "town.glb", "--area", TOWN, "--scene", "Town",
             "--position", "500,0,0")
    world = site.connect()
    world.add_viewer().move((520, 0, -10))
    world.settle()

    bpy.ops.vicinity.preview()
    bpy.data.objects["Well"].location.z = 7
    go_to("House")
    bpy.ops.vicinity.send()
    assert {event.name for event in world.settle() if event.kind == Kind.OBJECT} == {"town/Well"}
    assert world.object("town/Well").position == (503, 7, -4)


def test_a_level_that_outgrows_its_trigger_says_so_and_can_be_refitted(site):
    house = build_town()
    bpy.ops.vicinity.send()
    house.location = (900, 0, 0)
    bpy.ops.vicinity.send()
    cause, remedy = said("WARNING")
    assert f'The trigger of the area "{HOUSE}" lies outside that of its parent' in cause
    assert remedy == (f"The level does not open as far out as {HOUSE}. Turn on Refit Trigger, and "
                      "send it again.")
    level.settings().refit = True
    bpy.data.objects["Lamp"].vic_skip = True
    bpy.ops.vicinity.send()
    assert said("WARNING") == []
    world = site.connect()
    world.add_viewer().move((900, 0, 0))
    world.settle()
    assert [found.node.name for found in world.active_areas[HOUSE].objects] == ["Table"]


def test_marks_show_the_states_of_their_areas(site):
    house = build_town()
    ruin = add_mark("ruin", (0, 50, 0), file="//gone.glb")
    bpy.ops.vicinity.send()
    assert any("gone.glb" in warning for warning in said("WARNING"))
    new = add_mark("new", (0, 0, 0))

    def states():
        ask_the_world()
        areas = live.areas_by_mark()
        return [live.describe(area) for each in (house, ruin, new) for area in areas[each]]

    assert states() == ["town/house: closed", "town/ruin: error", "town/new: not sent"]
    world = site.connect()
    world.add_viewer().move((20, 0, -10))
    world.settle()
    assert states()[0] == "town/house: open"
    assert list(viewport.lines([house, ruin])) == [viewport.COLORS["open"], viewport.COLORS["error"]]


def test_an_automatic_extent_is_drawn_once_the_world_has_chosen_it(site):
    house = build_town()
    house.vic_shape = "AUTOMATIC"
    assert not any(viewport.lines([house]).values())
    bpy.ops.vicinity.send()
    ends, = viewport.lines([house]).values()
    assert max(end.z for end in ends) == pytest.approx(site.connect().areas[HOUSE].shape.close)


def test_neighbours_show_where_they_are_in_the_world(site):
    build_town()
    bpy.ops.vicinity.send()
    sail = {"name": "sail", "mesh": 0, "translation": [1, 1, 1]}
    mill = write_gltf(site.folder / "mill.gltf", {"Mill": [sail]})
    site.cli("import", "scene", mill, "--area", "mill", "--position", "20,1,-40", "--open", "30",
             "--rotation", "90", "--scale", "2,3,4")
    site.cli("import", "scene", mill, "--area", "far mill", "--position", "5000,0,0", "--open", "30")

    bpy.ops.vicinity.preview(neighbours=True)
    assert previewed() == [("Barrel", (20, 11, -3)), ("Table", (20, 12, 0)), ("sail", (24, 42, 4))]
    # From inside the house, which is turned by a quarter.
    go_to("House")
    bpy.ops.vicinity.preview(neighbours=True)
    assert previewed() == [("Well", (-6, 17, 0)), ("sail", (32, -4, 4))]


def test_a_send_that_fails_says_why(site):
    with pytest.raises(RuntimeError, match="Press Set Up Level"):
        bpy.ops.vicinity.send()
    build_town()
    go_to("House")
    add_mark("loop", (0, 0, 0), scene="Town")
    with pytest.raises(RuntimeError, match="loop"):
        bpy.ops.vicinity.send()
    assert "loop" in said("ERROR")[0]

    level.settings().gltf = "out/town.glb"
    with pytest.raises(RuntimeError, match="with no folder"):
        bpy.ops.vicinity.send()
    level.settings().gltf = "town.glb"
    bpy.context.preferences.addons["vicinity_areas"].preferences.program = str(site.folder / "gone")
    with pytest.raises(RuntimeError, match="gone is not a program"):
        bpy.ops.vicinity.send()
    bpy.ops.wm.read_homefile(use_empty=True)
    with pytest.raises(RuntimeError, match="Save the .blend file first"):
        bpy.ops.vicinity.send()

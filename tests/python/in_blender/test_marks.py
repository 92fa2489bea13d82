"""Editing marks, and the lines that are drawn for them."""

import math

import bpy
import pytest

from designer import add_cube, add_mark, build_town, go_to, read_glb
from vicinity_areas import extents, level, live, marks, viewport


def test_fields_are_exported_as_the_documented_properties_and_nothing_else(site):
    add_mark("inn", (1, 2, 3), file=str(site.folder / "parts/inn.glb"), scene="Inside", shape="BOX",
             open_box=(1, 2, 3), close_box=(4, 5, 6), groups="day, act 1", stand_in="//far.glb",
             stand_in_scene="Far", stand_in_distance=300)
    bpy.ops.vicinity.set_up()
    bpy.ops.vicinity.export()
    exported = read_glb(site.folder / "town.glb")
    node, = exported["nodes"]
    assert node["translation"] == [1, 3, -2]
    assert node["extras"] == {
        "vicinity_area": "inn", "vicinity_file": "parts/inn.glb", "vicinity_scene": "Inside",
        "vicinity_open": [1, 3, 2], "vicinity_close": [4, 6, 5], "vicinity_groups": "day, act 1",
        "vicinity_stand_in": "far.glb", "vicinity_stand_in_scene": "Far", "vicinity_stand_in_distance": 300}
    assert "extras" not in exported["scenes"][0]


def test_properties_that_were_typed_by_hand_show_in_the_fields():
    bpy.ops.object.empty_add()
    mark = bpy.context.object
    bpy.ops.vicinity.toggle_mark()
    assert mark.vic_shape == "AUTOMATIC" and marks.name(mark) == "Empty"
    mark["vicinity_open"], mark["vicinity_groups"], mark["own"] = [4, 8, 12], ["day", "night"], 1
    assert (mark.vic_shape, tuple(mark.vic_close_box), mark.vic_groups) == ("BOX", (5, 15, 10), "day, night")
    mark.vic_open_box = (1.5, 2, 3)
    assert list(mark["vicinity_open"]) == [1.5, 3, 2]
    bpy.ops.vicinity.toggle_mark()
    assert list(mark.keys()) == ["own"]


def test_close_gives_way_to_open_and_shapes_convert():
    mark = add_mark("inn", (0, 0, 0), close_radius=11, open_radius=20)
    assert mark.vic_close_radius == 20
    mark.vic_shape = "BOX"
    mark.vic_close_box = (5, 30, 25)
    assert (tuple(mark.vic_open_box), tuple(mark.vic_close_box)) == ((20, 20, 20), (20, 30, 25))
    mark.vic_shape = "SPHERE"
    assert (mark["vicinity_open"], mark["vicinity_close"]) == (20, 30)
    mark.vic_shape = "AUTOMATIC"
    assert list(mark.keys()) == ["vicinity_area"]


@pytest.mark.parametrize("key, value, problem", [
    ("vicinity_open", 3, None),
    ("vicinity_open", "1, 2, 3", None),
    ("vicinity_open", "big", "vicinity_open must be a radius or three half extents"),
    ("vicinity_open", [1, 2], "vicinity_open must be"),
    ("vicinity_close", -1, "vicinity_close must be"),
    ("vicinity_close", 9, "Close is smaller than open"),
    ("vicinity_close", [20, 20, 20], "both be a radius, or both a box"),
    ("vicinity_file", "gone.glb", "no file gone.glb"),
    ("vicinity_scene", "Gone", 'no scene "Gone"'),
])
def test_a_marks_problem_is_named_and_does_not_stop_the_drawing(key, value, problem):
    add_mark("sound", (0, 0, 0))
    mark = add_mark("inn", (0, 0, 0))
    mark[key] = value
    assert marks.problem(mark) is None if problem is None else problem in marks.problem(mark)
    assert viewport.lines(bpy.context.scene.objects)[viewport.COLORS[live.UNSENT]]


def length(ends):
    return sum(math.dist(a, b) for a, b in zip(ends[::2], ends[1::2]))


def test_a_sphere_is_three_circles_and_dashes_are_half_of_them():
    ends = extents.outline(5.0)
    assert all(math.hypot(*end) == pytest.approx(5) for end in ends)
    assert {end.index(0) for end in ends if end.count(0) == 1} == {0, 1, 2}
    assert length(ends) == pytest.approx(3 * math.tau * 5, rel=1e-3)
    assert length(extents.outline(5.0, dashed=True)) == pytest.approx(length(ends) / 2)


def test_a_box_is_twelve_edges_in_blenders_axes():
    ends = extents.outline((1, 2, 3))
    assert set(ends) == {(x, y, z) for x in (-1, 1) for y in (-3, 3) for z in (-2, 2)}
    assert len({frozenset(edge) for edge in zip(ends[::2], ends[1::2])}) == 12
    assert length(ends) == 8 * (1 + 2 + 3)
    assert set(ends) < set(extents.outline((1, 2, 3), dashed=True))


def test_extents_move_and_turn_with_the_mark_but_are_not_scaled():
    mark = add_mark("inn", (10, 0, 0), shape="BOX", open_box=(4, 1, 2), close_box=(8, 2, 3))
    mark.rotation_euler.z, mark.scale = math.pi / 2, (5, 5, 5)
    bpy.context.view_layer.update()
    ends, = viewport.lines([mark]).values()
    assert [max(end[axis] for end in ends[:24]) for axis in range(3)] == pytest.approx([11, 4, 2])
    assert [max(end[axis] for end in ends) for axis in range(3)] == pytest.approx([12, 8, 3])


def test_a_mark_has_a_name_for_each_time_that_it_is_placed():
    build_town()
    add_mark("twin", (0, 0, 0), scene="House")
    go_to("House")
    add_mark("loop", (0, 0, 0), scene="Town").parent = add_cube("Shelf", (0, 0, 0), bpy.data.objects["Area"])
    names = marks.area_names(bpy.data.scenes["Town"], "town")
    assert {marks.name(mark): sorted(full) for mark, full in names.items()} == {
        "house": ["town/house"], "twin": ["town/twin"], "cellar": ["town/house/cellar", "town/twin/cellar"],
        "loop": ["town/house/cellar/loop", "town/twin/cellar/loop"]}


def test_setting_up_spares_a_file_that_is_there_and_lasts(site):
    (site.folder / "town.glb").write_text("someone else's")
    bpy.ops.vicinity.set_up()
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.revert_mainfile()
    assert level.current() == level.Level(site.world, bpy.data.scenes["Town"], "town",
                                          site.folder / "town.export.glb")

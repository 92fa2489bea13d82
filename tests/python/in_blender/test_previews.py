"""Previews of what marks refer to."""

import bpy
import pytest

from designer import add_cube, add_mark, build_town, go_to, previewed, read_glb, said
from support import mark, write_gltf

DATA = ("objects", "collections", "meshes", "materials", "images", "lights", "cameras", "scenes")


def census():
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in DATA}


@pytest.fixture
def inn(site):
    """A mark for one scene of a file, which leads on to another scene and another file."""
    write_gltf(site.folder / "parts/shed.gltf", {"Shed": [{"name": "rake", "mesh": 0}]})
    write_gltf(site.folder / "parts/inn.gltf", {
        "Other": [{"name": "stray", "mesh": 0}],
        "Inn": [{"name": "bar", "mesh": 0, "translation": [1, 2, 3]}, mark("attic", [0, 5, 0], scene=2),
                mark("shed", [7, 0, 0], file="shed.gltf")],
        "Attic": [{"name": "chest", "mesh": 0}]})
    return add_mark("inn", (100, 0, 0), file="//parts/inn.gltf", scene="Inn")


def test_a_scene_of_this_file_shows_at_its_mark_and_follows_it():
    house = build_town()
    bpy.ops.vicinity.preview()
    assert previewed() == [("Barrel", (20, 11, -3)), ("Table", (20, 12, 0))]
    house.location.x, house.rotation_euler.z = 50, 0
    assert previewed() == [("Barrel", (51, 10, -3)), ("Table", (52, 10, 0))]
    house.scale = (3, 1, 2)
    assert previewed() == [("Barrel", (53, 10, -6)), ("Table", (56, 10, 0))]


def test_another_file_shows_with_all_that_it_refers_to(inn):
    bpy.ops.vicinity.preview()
    assert previewed() == [("bar", (101, -3, 2)), ("chest", (100, 0, 5)), ("rake", (107, 0, 0))]
    assert bpy.context.selected_objects == [inn] and bpy.context.object == inn
    assert "bar" not in bpy.data.objects


def test_previews_are_replaced_and_leave_nothing_behind(inn):
    build_town()
    before = census()
    bpy.ops.vicinity.preview()
    once = census()
    bpy.ops.vicinity.preview()
    assert census() == once != before
    bpy.ops.vicinity.clear_previews()
    assert census() == before


def test_previews_are_never_exported(site, inn):
    build_town()
    bpy.ops.vicinity.export()
    plain = read_glb(site.folder / "town.glb")
    bpy.ops.vicinity.preview()
    shown = previewed()
    bpy.ops.vicinity.export()
    assert read_glb(site.folder / "town.glb") == plain and previewed() == shown

    bpy.ops.export_scene.gltf(filepath=str(site.folder / "by hand.glb"), export_lights=True,
                              export_cameras=True)
    by_hand = read_glb(site.folder / "by hand.glb")
    for part in ("nodes", "meshes"):
        assert [each["name"] for each in by_hand[part]] == [each["name"] for each in plain[part]]


def test_an_object_that_is_added_among_the_previews_is_exported_and_kept(site):
    build_town()
    bpy.ops.vicinity.preview()
    layer = bpy.context.view_layer
    layer.active_layer_collection = layer.layer_collection.children[0]
    add_cube("Bench", (0, 0, 0))
    bpy.ops.vicinity.export()
    assert "Bench" in [node["name"] for node in read_glb(site.folder / "town.glb")["nodes"]]
    layer.active_layer_collection = layer.layer_collection.children[0]
    add_cube("Stool", (0, 0, 0))
    bpy.ops.vicinity.clear_previews()
    assert {"Bench", "Stool"} <= set(bpy.context.scene.objects.keys())


def test_what_cannot_be_shown_is_named_and_the_rest_shows(site, inn):
    (site.folder / "broken.glb").write_bytes(b"glTF\2")
    build_town()
    add_mark("a", (0, 0, 0), file="//gone.glb")
    add_mark("b", (0, 0, 0), file="//broken.glb")
    add_mark("c", (0, 0, 0), file="//parts/inn.gltf", scene="Cellar")
    add_mark("d", (0, 0, 0), scene="Castle")
    go_to("House")
    add_mark("e", (0, 0, 0), scene="Town")
    go_to("Town")
    bpy.ops.vicinity.preview()
    assert [text.replace(f"{site.folder}/", "") for text in sorted(said("WARNING"))] == [
        "a: Cannot read gone.glb: No such file or directory.",
        "b: broken.glb is not a glTF file, or is damaged.",
        'c: parts/inn.gltf has no scene "Cellar".',
        'd: There is no scene "Castle".',
        "e: The marks go round in a circle: Town -> House -> Town."]
    assert [name for name, _ in previewed()] == ["Barrel", "Table", "bar", "chest", "rake"]

"""Areas, their assets and their stand-ins."""

import dataclasses

import numpy
import pytest

import vicinity
from support import PIXELS, TRIANGLE, mark, named, write_gltf
from vicinity import AreaState, Box, Edit, EventType, Kind, Sphere

AT_INN = (130, 0, 0)
ALL = ["town", "town/inn", "town/inn/attic", "town/market", "town/ruin"]


@pytest.fixture
def world(site):
    """A town at x = 100, which opens within 80 m."""
    file = write_gltf(site.folder / "town.gltf", {
        "Town": [{"name": "well", "mesh": 0, "translation": [1, 2, 3],
                  "extras": {"depth": 9, "vicinity_type": "prop"}},
                 mark("inn", [30, 0, 0], scene="Inn", open=[5, 4, 6], close=[7, 8, 9], stand_in="auto",
                      stand_in_distance=60),
                 mark("market", [0, 0, 20], scene="Attic", open=50, groups="day"),
                 mark("ruin", [0, 0, -70], file="gone.glb", open=5)],
        "Inn": [{"name": "bar", "mesh": 0}, {"name": "eye", "camera": 0},
                {"name": "lamp", "extensions": {"KHR_lights_punctual": {"light": 0}}},
                mark("attic", [0, 4, 0], scene="Attic", open=1)],
        "Attic": [{"name": "chest", "mesh": 0, "scale": [-1, 1, 1]}]})
    site.cli("import", "scene", file, "--area", "town", "--position", "100,0,0", "--open", "80",
             "--close", "90")
    return site.connect()


@pytest.fixture
def player(world):
    player = world.add_viewer("player")
    player.move((100, 0, 0))
    return player


def active(world):
    world.settle()
    return world.active_areas.names()


def test_all_areas_are_listed_with_their_marks(world):
    assert [area.name for area in world.areas] == ALL and len(world.areas) == 5
    assert "town/inn" in world.areas and "inn" not in world.areas and not world.active_areas
    with pytest.raises(KeyError, match="castle"):
        world.areas["castle"]

    town, inn = world.areas["town"], world.areas["town/inn"]
    assert (town.parent, town.shape) == (None, Sphere(80, 90))
    assert (inn.parent, inn.scene, inn.position) == ("town", "Inn", AT_INN)
    assert inn.file.endswith("town.gltf") and inn.shape == Box((5, 4, 6), (7, 8, 9))
    assert (inn.state, inn.automatic, inn.modified, inn.error) == (AreaState.CLOSED, True, False, None)
    assert (inn.objects, inn.stand_in_distance) == ([], 60)
    assert world.areas["town/market"].groups == ("day",)


def test_the_list_is_fresh_each_time(site, world):
    areas = world.areas
    assert "mill" not in areas
    site.cli("import", "scene", site.folder / "town.gltf", "--area", "mill", "--scene", "Attic")
    assert areas["mill"].scene == "Attic"


def test_an_area_follows_the_polls(world, player):
    inn = world.areas["town/inn"]
    player.move(AT_INN)
    assert active(world) == ["town", "town/inn", "town/market"]
    assert str(inn.state) == "open"
    assert inn.state == AreaState.OPEN and inn in world.active_areas and inn == world.active_areas["town/inn"]
    assert [(found.id, found.area) for found in inn.objects] == [
        (f"town/inn/{name}", "town/inn") for name in ("bar", "eye", "lamp")]
    player.move((1000, 0, 0))
    assert active(world) == [] and (inn.state, inn.objects) == (AreaState.CLOSED, [])


def test_no_event_is_lost_while_areas_are_listed(world, player):
    while world.areas["town"].state != AreaState.OPEN:
        pass
    events = world.poll()
    assert "town" in named(events, EventType.SHOW, Kind.AREA)
    assert "town/well" in named(events, EventType.LOAD, Kind.OBJECT)
    assert EventType.DONE not in {event.type for event in events}


def test_manual_control_waits_for_the_parent_and_is_handed_back(world, player):
    inn, attic, market = (world.areas[f"town/{name}"] for name in ("inn", "inn/attic", "market"))
    attic.open()
    market.close()
    assert active(world) == ["town"]
    inn.open()
    assert active(world) == ["town", "town/inn", "town/inn/attic"]
    assert [area.name for area in world.areas if area.automatic] == ["town", "town/ruin"]
    inn.auto()
    market.auto()
    assert active(world) == ["town", "town/market"] and inn.automatic


def test_groups_and_viewers_that_open_nothing(world, player):
    world.set_group("day", False)
    assert active(world) == ["town"]
    world.set_group("day", True)
    assert active(world) == ["town", "town/market"]
    player.opens_areas = False
    assert active(world) == []


def test_a_missing_source_is_an_error_until_it_is_mended(site, world, player):
    ruin = world.areas["town/ruin"]
    assert ruin.state == AreaState.ERROR and "gone.glb" in ruin.error
    player.move((100, 0, -70))
    assert active(world) == ["town"]
    assert ruin.state == AreaState.ERROR and "gone.glb" in ruin.error

    write_gltf(site.folder / "gone.glb", {"Ruin": [{"name": "stone", "mesh": 0}]})
    site.cli("import", "scene", site.folder / "town.gltf", "--area", "town")
    assert active(world) == ["town", "town/ruin"]
    player.move((100, 0, 0))
    world.settle()
    assert (ruin.state, ruin.error) == (AreaState.CLOSED, None)


def test_nodes_become_objects(world, player):
    player.move(AT_INN)
    world.settle()
    well, light = world.object("town/well"), world.object("town/inn/lamp").node.light
    assert (well.position, well.type) == ((101, 2, 3), "prop")
    assert (well.node.name, well.node.properties["depth"], well.node.mirrored) == ("well", 9, False)
    assert world.object("town/market/chest").node.mirrored
    assert (light.type, light.color, light.intensity) == (vicinity.LightType.POINT, (1, 0.5, 0.25), 40)
    assert world.object("town/inn/eye").node.camera == vicinity.Camera(vertical_fov=0.75, near_plane=0.5,
                                                                       far_plane=200)


def test_assets_are_buffers_that_end_with_their_residence(world, player):
    loads = {event.asset_id: event.asset for event in world.settle() if event.asset}
    mesh = world.asset(world.object("town/well").node.mesh)
    assert mesh == loads[mesh.id] and (mesh.tag, mesh.max) == (vicinity.TAG_RENDER, (2, 3, 0))
    primitive, = mesh.primitives
    corners = numpy.asarray(primitive.vertices)[numpy.asarray(primitive.indices)]
    assert corners[:, primitive.attributes["position"]].tolist() == TRIANGLE
    assert corners[:, primitive.attributes["uv0"]].tolist() == [[0, 0], [1, 0], [0, 1]]

    material = world.asset(primitive.material)
    assert (material.color, material.roughness, material.double_sided) == ((0.5, 0.25, 1, 1), 0.75, True)
    assert material.normal_map is None
    texture = world.asset(material.color_map.texture)
    assert texture.srgb and texture.pixels().tolist() == PIXELS
    assert texture.pixels(1).tobytes() == texture.data[16:].tobytes() and texture.size == 20

    pixels = numpy.asarray(texture.pixels())
    player.remove()
    world.settle()
    for _ in range(3):
        world.poll()
    assert world.asset(mesh.id) is None
    with pytest.raises(vicinity.StaleError):
        primitive.vertices
    world.close()
    assert pixels.tolist() == PIXELS


def test_a_client_takes_only_the_assets_with_its_tags(site, world):
    for tags, has_mesh in ((["collision"], False), ([], False), ([vicinity.TAG_RENDER], True)):
        server = site.connect(asset_tags=tags)
        server.add_viewer().move((100, 0, 0))
        server.settle()
        assert (server.asset(server.object("town/well").node.mesh) is not None) == has_mesh


def test_attached_files_are_buffers(site, world, player):
    site.cli("generate", "--regions", "1x1", "--region-size", "128")
    for name, data, owner in [("paths", b"\0\1\2", "--area=town"), ("creak", b"", "--object=town/well"),
                              ("grass", b"green", "--region=0/0/0")]:
        (site.folder / name).write_bytes(data)
        site.cli("import", "asset", site.folder / name, "--tag", name, owner)
    assets = [event.asset for event in world.settle()]
    files = {asset.tag: asset for asset in assets if isinstance(asset, vicinity.File)}
    assert {tag: (bytes(file.data), file.region) for tag, file in files.items()} == {
        "paths": (b"\0\1\2", None), "creak": (b"", None), "grass": (b"green", (0, 0, 0))}
    assert world.areas["town"].attachments == (files["paths"].id,)
    assert world.object("town/well").attachments == (files["creak"].id,)


def test_a_world_outlives_its_daemon(site, world, player):
    world.areas["town/inn"].open()
    before = active(world)
    site.cli("stop")
    assert world.areas.names() == ALL and active(world) == before == ["town", "town/inn", "town/market"]


def test_a_stand_in_swaps_with_its_area(world, player):
    world.settle()
    stand_in, = world.stand_ins
    assert (stand_in.area, stand_in.shown, stand_in.position) == ("town/inn", True, AT_INN)
    assert world.asset(stand_in.mesh).max == (2, 3, 0)
    player.move(AT_INN)
    events = world.poll_until(lambda: "town/inn" in world.active_areas)
    assert named(events, EventType.HIDE, Kind.BATCH) == ["town/inn"]
    assert not any(stand_in.shown for stand_in in world.stand_ins)
    player.remove()
    world.settle()
    assert world.stand_ins == []


def test_edits_mark_an_area_modified_until_they_are_discarded(world, player):
    world.submit(Edit().change_object("town/well", area="town/market")
                 .move_area("town/inn", (100, 0, 1))).wait()
    assert active(world) == ["town", "town/inn", "town/market"]
    assert [found.id for found in world.areas["town/market"].objects] == ["town/market/chest", "town/well"]
    assert world.object("town/inn/bar").position == (100, 0, 1)
    assert {"town", "town/inn", "town/market"} <= {area.name for area in world.areas if area.modified}
    world.overlays.discard().wait()
    world.settle()
    assert not any(area.modified for area in world.areas)


def test_an_object_that_is_put_back_has_the_same_node(world, player):
    world.settle()
    well = world.object("town/well")
    world.submit(Edit().put_object(dataclasses.replace(well, position=(99, 0, 0))))
    world.settle()
    assert tuple(world.object("town/well").position) == (99, 0, 0)
    assert world.object("town/well").revision == well.revision

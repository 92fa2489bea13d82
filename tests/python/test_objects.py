"""Objects, edits and overlays."""

import dataclasses

import pytest

import vicinity
from support import named
from vicinity import Camera, Edit, EventType, Kind, Light, Node, Object, Policy, Rule


@pytest.fixture
def world(site):
    site.import_objects({"id": "crate", "x": 10, "type": "prop"}, {"id": "horse", "x": 5000},
                        {"id": "cart", "x": 1000, "depends_on": ["horse"]},
                        {"id": "tower", "x": 9000, "tags": ["landmark"]})
    return site.connect()


@pytest.fixture
def player(world):
    player = world.add_viewer("player")
    player.move((0, 0, 0))
    return player


def resident(world):
    world.settle()
    return [found.id for found in world.objects]


def test_an_objects_events_come_in_order_and_outlast_it(world, player):
    events = world.settle()
    assert world.holders("crate") == [player]
    player.remove()
    events += world.settle()
    of_crate = [event for event in events if event.name == "crate"]
    assert [event.type.name for event in of_crate] == ["LOAD", "SHOW", "ENTER", "LEAVE", "HIDE", "UNLOAD"]
    assert {(event.object.type, event.object.position) for event in of_crate} == {("prop", (10, 0, 0))}
    assert [event.viewer.name for event in of_crate if event.viewer] == ["player", "player"]
    assert world.object("crate") is None and world.objects == []


def test_rules_zoom_and_claims_choose_objects(world, player):
    player.set_rules([Rule(half_extents=(600, 1, 1)), Rule(policy=Policy.ALL, tags=["landmark"])])
    assert resident(world) == ["crate", "tower"]
    player.set_zoom(0.5)
    assert resident(world) == ["cart", "crate", "horse", "tower"]
    player.set_rules([])
    player.claim("horse")
    world.claim("tower")
    assert resident(world) == ["horse", "tower"]
    player.release("horse")
    world.release("tower")
    assert resident(world) == []


def test_a_viewer_follows_an_object(world, player):
    player.follow("horse")
    world.poll_until(lambda: world.object("horse") and not world.object("crate"))
    world.move_object("horse", (8990, 0, 0))
    events = world.poll_until(lambda: world.object("tower"))
    assert named(events, EventType.MOVE, Kind.OBJECT) == ["horse"]


def test_an_object_comes_back_as_it_was_put(world, player):
    node = Node(name="Lamp", parent="crate", hidden=True, properties={"fuel": [1, "öl"]},
                basis=(-1, 0, 0, 0, 2, 0, 0, 0, 1), camera=Camera(vertical_fov=0.5, far_plane=80),
                light=Light(type=vicinity.LightType.SPOT, color=(1, 0.5, 0), outer_angle=0.25))
    lamp = Object("lämp", (1, 2, 3), (0, 1, 0, 0), type="light", radius=2, half_extents=(1, 1, 4),
                  tags=("warm",), dependencies=("horse",), persistent=b"\0\1\2", transient=b"lit", node=node)
    world.submit(Edit().put_object(lamp))
    world.settle()
    loaded = world.object("lämp")
    assert loaded == dataclasses.replace(lamp, shown=True, revision=loaded.revision,
                                         node=dataclasses.replace(node, mirrored=True))


def test_a_change_sets_only_its_fields(world, player):
    world.settle()
    before = world.object("crate")
    world.submit(Edit().expect_object("crate", before.revision)
                 .change_object("crate", tags=["open"], radius=3)
                 .change_object("new", position=(1, 1, 1), create=True))
    assert resident(world) == ["crate", "new"]
    after = world.object("crate")
    assert after == dataclasses.replace(before, tags=("open",), radius=3, revision=after.revision)


def test_a_failed_edit_raises_and_is_also_an_event(world):
    request = world.submit(Edit().remove_object("horse"))
    with pytest.raises(vicinity.RefusedError, match="cart"):
        request.wait()
    done, = [event for event in world.poll() if event.type == EventType.DONE]
    assert (done.request, done.error) == (request.id, request.error)
    with pytest.raises(vicinity.NotFoundError, match="ghost"):
        world.submit(Edit().change_object("ghost", type="prop")).wait()


def test_a_game_is_saved_loaded_moved_and_committed(site, world, player):
    world.submit(Edit().remove_object("crate"))
    world.overlays.copy(None, "slot 1")
    world.overlays.discard()
    assert resident(world) == ["crate"]
    with pytest.raises(vicinity.NotFoundError):
        world.overlays.switch("slot 2").wait()

    world.overlays.export_file("slot 1", site.folder / "save")
    world.overlays.import_file("slot 2", site.folder / "save")
    with pytest.raises(vicinity.ExistsError):
        world.overlays.copy("slot 1", "slot 2").wait()
    world.overlays.copy("slot 1", "slot 2", force=True).wait()
    saves = world.overlays.list().wait()
    assert [(save.name, save.edited_objects) for save in saves] == [("slot 1", 1), ("slot 2", 1)]

    world.overlays.switch("slot 2")
    assert resident(world) == []
    world.overlays.commit().wait()
    assert site.cli("info")["objects"] == 3

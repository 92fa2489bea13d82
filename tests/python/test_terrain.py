"""Connecting, settings, and terrain as buffers."""

import dataclasses
import math

import numpy
import pytest

import vicinity
from vicinity import Edit, EventType, GroundState, Kind, ViewerSettings

# 4 x 2 regions of 32 cells. The height at sample (x, z) is x + 1000 z.
HEIGHTS = numpy.add.outer(1000 * numpy.arange(65), numpy.arange(129)).astype("<f4")
NEAR = ViewerSettings(distance=1, hysteresis=0, levels=1)


@pytest.fixture
def world(site):
    HEIGHTS.tofile(site.folder / "ramp.r32")
    site.cli("import", "terrain", site.folder / "ramp.r32", "--size", "129x65", "--region-size", "32")
    return site.connect(viewer=NEAR)


@pytest.fixture
def player(world):
    player = world.add_viewer("player")
    player.move((5, 0, 5))
    world.settle()
    return player


def test_a_viewer_loads_the_regions_around_it(world):
    assert world.terrain is None
    player = world.add_viewer("player")
    player.move((5, 0, 5))
    assert not player.ready
    events = world.settle()

    loads = {event.region_id: event for event in events if event.type == EventType.LOAD}
    assert set(loads) == {(0, 0, 0), (0, 1, 0), (0, 0, 1), (0, 1, 1)}
    for (_, x, z), event in loads.items():
        assert event.kind == Kind.REGION and event.slot == event.region.slot
        assert event.region.heights.tolist() == HEIGHTS[32 * z:32 * z + 33, 32 * x:32 * x + 33].tolist()
    assert [event.viewer for event in events if event.type == EventType.READY] == [player]
    assert player.ready and world.stats.resident_regions == 4
    assert (world.terrain.width, world.terrain.depth, world.terrain.region_size) == (129, 65, 32)
    assert world.region(0, 3, 0) is None
    assert world.region(0, 1, 1).uncovered() == [(0, 0, 32)]
    cells = player.region_map()
    assert cells.cells[0, 1 - cells.first_z[0], 0 - cells.first_x[0]] == loads[0, 0, 1].slot + 1


def test_ground_is_found_or_says_why_not(world, player):
    assert world.ground(2.5, 3).height == 3002.5
    assert (world.ground(120, 3).state, world.ground(120, 3).height) == (GroundState.NOT_LOADED, None)
    assert world.ground(-1, 3).state == GroundState.OUTSIDE


def test_heights_are_the_slots_own_memory_and_read_only(world, player):
    heights = numpy.asarray(world.region(0, 1, 0).heights)
    client = world._client
    item = client.find_item("vic_find_region", vicinity._abi.RegionId(0, 1, 0))
    assert heights.ctypes.data == client.get("vic_get_region", vicinity._abi.Region, item).buffer
    assert (heights.dtype, heights.shape, heights.flags.writeable) == (numpy.float32, (33, 33), False)


def test_layers_have_their_types_and_can_be_edited(site):
    site.cli("generate", "--regions", "1x1", "--region-size", "32")
    world = site.connect(layers=["color", "control"])
    world.add_viewer().move((0, 0, 0))
    color = numpy.arange(24, dtype=numpy.uint8).reshape(2, 3, 4)
    control = numpy.arange(12, dtype=numpy.uint32).reshape(3, 4).T
    world.submit(Edit().write_samples("color", 4, 7, color).write_samples("control", 1, 2, control))
    world.settle()

    region = world.region(0, 0, 0)
    assert numpy.array_equal(numpy.asarray(region.layer("color"))[7:9, 4:7], color)
    assert numpy.array_equal(numpy.asarray(region.layer("control"))[2:6, 1:4], control)
    with pytest.raises(vicinity.NotFoundError, match='no layer "height". It has: color, control'):
        region.heights


def test_an_edit_updates_the_rows_that_it_touches(world, player):
    world.submit(Edit().write_heights(3, 4, [[7, 8], [math.nan, 9]], mask=bytes([1, 0, 1, 1]))).wait()
    update, = [event for event in world.settle() if event.type == EventType.UPDATE]
    assert update.layers == ("height",) and {4, 5} <= set(update.rows)
    assert [update.region.heights[4, 3], update.region.heights[4, 4]] == [7, 4004]
    assert world.ground(3, 5).state == GroundState.HOLE


def test_regions_are_added_and_removed_and_a_stale_revision_conflicts(world, player):
    revision = world.region(0, 0, 0).revision
    world.submit(Edit().expect_region(0, 0, revision).write_heights(3, 3, [[1]])).wait()
    with pytest.raises(vicinity.ConflictError):
        world.submit(Edit().expect_region(0, 0, revision).write_heights(3, 3, [[2]])).wait()
    world.submit(Edit().add_region(-1, 0, 12).remove_region(1, 1))
    world.settle()
    assert [world.ground(*at).height for at in [(3, 3), (-16, 16), (48, 48)]] == [1, 12, None]


def test_a_view_lasts_for_the_retire_polls_and_then_raises(world, player):
    region = world.region(0, 0, 0)
    heights = region.heights
    player.move((125, 0, 5))
    world.poll_until(lambda: world.region(0, 0, 0) is None)
    for _ in range(2):
        world.poll()
        assert region.valid and heights[1, 2] == 1002
    world.poll()
    assert not region.valid
    with pytest.raises(ValueError, match="released"):
        heights[1, 2]
    with pytest.raises(vicinity.StaleError):
        region.heights


def test_an_array_outlives_the_world(world, player):
    region = world.region(0, 0, 0)
    heights = numpy.asarray(region.heights)
    world.close()
    assert numpy.array_equal(heights, HEIGHTS[:33, :33])
    with pytest.raises(vicinity.StaleError):
        region.heights
    for call in (world.poll, world.flush, lambda: player.ready, lambda: world.submit(Edit())):
        with pytest.raises(vicinity.ClosedError):
            call()


def test_events_that_wait_for_the_caller_keep_their_samples(world):
    world.add_viewer().move((5, 0, 5))
    for height in range(1, 41):
        world.submit(Edit().write_heights(1, 1, [[height]]))
        while world.ground(1, 1).height != height:
            world.flush().wait()
    seen = [event.region.heights[1, 1] for event in world.poll() if event.region_id == (0, 0, 0)]
    assert seen[-40:] == list(range(1, 41))


def test_settings_change_while_running(world, player):
    assert world.required_slots() == 6 and world.max_distance(6) == 1
    player.settings = dataclasses.replace(NEAR, distance=3)
    world.settings = dataclasses.replace(world.settings, region_slots=5)
    messages = [event.message for event in world.settle() if event.type == EventType.OVER_BUDGET]
    assert "slots" in messages[0] and world.stats.over_budget
    assert (player.settings.distance, world.settings.region_slots) == (3, 5)
    player.remove()
    with pytest.raises(vicinity.StaleError):
        player.move((0, 0, 0))


def test_a_world_that_does_not_exist_is_named_at_the_first_wait(site):
    world = site.connect()
    for call in (world.settle, world.areas.names):
        with pytest.raises(vicinity.NotFoundError, match=str(site.world)):
            call()


def test_a_wait_that_times_out_keeps_its_events(world):
    world.add_viewer().move((5, 0, 5))
    while world.stats.resident_regions < 4:
        with pytest.raises(TimeoutError, match="Waited 0.05 s"):
            world.poll_until(lambda: False, timeout=0.05)
    assert sum(event.type == EventType.LOAD for event in world.poll()) == 4


def test_bad_input_is_refused_with_its_cause(site, world, player):
    spent = Edit().write_heights(0, 0, [[1]])
    world.submit(spent)
    for message, call in {
        "is 3 numbers": lambda: player.move((1, 2)),
        "NaN or infinite": lambda: player.move((math.nan, 0, 0)),
        "distance cannot be -1": lambda: world.add_viewer("far", ViewerSettings(distance=-1)),
        "distance cannot be 1.5": lambda: world.add_viewer("far", ViewerSettings(distance=1.5)),
        "NUL": lambda: world.claim("a\0b"),
        r"write \['height'\]": lambda: site.connect(layers="height"),
        "address": vicinity.connect,
        'format "d"': lambda: Edit().write_samples("height", 0, 0, numpy.zeros((2, 2))),
        "1 bytes for 2 samples": lambda: Edit().write_heights(0, 0, [[1, 2]], mask=b"\1"),
        "rows of one length": lambda: Edit().write_heights(0, 0, [[1, 2], [3]]),
        "x cannot be 4294967296": lambda: Edit().add_region(1 << 32, 0),
        "has been submitted": lambda: world.submit(spent),
    }.items():
        with pytest.raises(vicinity.InvalidArgumentError, match=message):
            call()

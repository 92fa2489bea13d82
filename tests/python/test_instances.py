"""Batches of instances, and edits to them."""

import dataclasses
import math

import numpy
import pytest

import vicinity
from support import TRIANGLE, write_gltf
from vicinity import Edit, EventType, Instance, Kind, Quat, Vec3, ViewerSettings

GROUND = 20
RECIPE = """
[terrain]
file = "flat.r32"
region_size = 64

[[model]]
name = "pine"
file = "pine.gltf"
lod_distances = [400]

[[scatter]]
name = "wood"
models = ["pine"]
polygon = [[[20, 30], [100, 30], [100, 80], [20, 80]]]
density = 0.05
seed = 7
"""


def apply(site, recipe):
    numpy.full((129, 129), GROUND, "<f4").tofile(site.folder / "flat.r32")
    write_gltf(site.folder / "pine.gltf", {"Pine": [{"name": "pine", "mesh": 0}]})
    (site.folder / "world.toml").write_text(recipe)
    site.cli("apply", site.folder / "world.toml")


@pytest.fixture
def world(site):
    apply(site, RECIPE)
    return site.connect(overlay="save")


@pytest.fixture
def player(world):
    player = world.add_viewer("player")
    player.move((60, GROUND, 55))
    return player


def shown(world):
    world.settle()
    instances = [each for batch in world.batches if batch.shown for each in batch.instances()]
    by_id = {each.id: each for each in instances}
    assert len(by_id) == len(instances)
    return by_id


def test_a_scatter_arrives_as_the_export_has_it(site, world, player):
    trees = shown(world)
    assert 150 < len(trees) < 250 and all(id >> 63 for id in trees)
    assert all(20 <= x <= 100 and 30 <= z <= 80 for x, _, z in (tree.position for tree in trees.values()))

    site.cli("export", "instances", site.folder / "trees.csv")
    rows = [line.split(",") for line in (site.folder / "trees.csv").read_text().splitlines()[1:]]
    assert len(rows) == len(trees)
    for id, model, x, y, z, *_ in rows:
        assert trees[int(id, 16)].position == pytest.approx((float(x), float(y), float(z)), abs=2e-3)
        assert (model, float(y)) == ("pine", GROUND)


def test_events_carry_batches_whose_runs_name_resident_meshes(world, player):
    events = [event for event in world.settle() if event.kind == Kind.BATCH]
    batches = [event.batch for event in events if event.type == EventType.SHOW and event.batch.instance_count]
    assert batches and not world.stand_ins and all(event.stand_in is None for event in events)
    for batch in batches:
        run, = batch.runs
        assert (run.model, run.first, run.count) == ("pine", 0, batch.instance_count)
        assert (run.min, run.max) == ((0, 0, 0), (2, 3, 0)) and batch.instances(run) == batch.instances()
        assert (batch.lod, batch.primitives, [lod.distance for lod in run.lods]) == (0, (), [400])
        primitive, = world.asset(run.lods[0].mesh).primitives
        assert sorted(numpy.asarray(primitive.vertices)[:, :3].tolist()) == sorted(TRIANGLE)

        rows = numpy.frombuffer(batch.data, vicinity.INSTANCE_DTYPE, batch.instance_count)
        assert (rows["position"] >= batch.min).all() and (rows["position"] <= batch.max).all()
        for row, tree in zip(rows, batch.instances()):
            assert (int(row["id"]), row["scale"], *row["orientation"]) == (tree.id, 1, *tree.orientation)
            assert row["position"] + batch.position == pytest.approx(tree.position)


def test_far_batches_are_merged(site):
    apply(site, RECIPE.replace("[400]", "[20, 100, 4000]"))
    world = site.connect()
    world.add_viewer().move((2000, GROUND, 55))
    world.settle()
    batches = [batch for batch in world.batches if batch.shown and batch.instance_count]
    assert batches
    for batch in batches:
        primitive, = batch.primitives
        assert (batch.lod, len(primitive.indices)) == (2, 3 * batch.instance_count)
        corners = numpy.asarray(primitive.vertices)[:, :3] + batch.position
        # The triangle's first corner is the model's origin.
        for tree in batch.instances():
            assert numpy.linalg.norm(corners - tree.position, axis=1).min() < 1e-3


def test_a_lod_scale_of_zero_unloads_batches_and_ends_their_views(world, player):
    assert shown(world)
    batch = next(batch for batch in world.batches if batch.instance_count)
    view = batch.data
    player.settings = dataclasses.replace(player.settings, lod_scale=0)
    assert not shown(world) and not world.batches
    for _ in range(3):
        world.poll()
    assert not batch.valid
    with pytest.raises(vicinity.StaleError):
        batch.instances()
    with pytest.raises(ValueError):
        view[0]


def test_settings_reach_the_library(site):
    settings = ViewerSettings(lod_scale=2, lod_interval=3, lod_hysteresis=0.5)
    apply(site, RECIPE)
    world = site.connect(settings=vicinity.Settings(batch_bytes=1 << 24))
    assert world.settings.batch_bytes == 1 << 24 and world.add_viewer("a", settings).settings == settings
    with pytest.raises(vicinity.InvalidArgumentError):
        world.add_viewer("b", ViewerSettings(lod_scale=9))


def test_a_felled_tree_is_gone_until_it_is_restored(world, player):
    before = shown(world)
    tree = before[min(before)]
    world.submit(Edit().remove_instance(tree.id, tree.position)).wait()
    assert shown(world).keys() == before.keys() - {tree.id}
    assert [overlay.edited_instances for overlay in world.overlays.list().wait()] == [1]
    world.submit(Edit().restore_instance(tree.id)).wait()
    assert shown(world).keys() == before.keys()


def test_put_instances_keep_their_poses_however_far_apart(world, player):
    turn = Quat(0, math.sin(0.5), 0, math.cos(0.5))
    far = Instance(1, Vec3(5e6 + 0.123, 7, -5e6 - 0.456))
    edit = Edit().put_instances("pine", iter([far, Instance(2, Vec3(10.123, 5, 11), 2.5, turn)]))
    world.submit(edit.put_instances("pine", [Instance(3, Vec3(12, 1, 13))], on_ground=True)).wait()
    trees = shown(world)
    assert trees[2].position == pytest.approx((10.123, 5, 11), abs=1e-3) and trees[2].scale == 2.5
    assert trees[2].orientation == pytest.approx(turn, abs=1e-6)
    assert trees[3].position == pytest.approx((12, GROUND + 1, 13), abs=1e-3) and 1 not in trees

    world.submit(Edit().remove_instance(2)).wait()
    assert 2 not in shown(world)
    player.move(far.position)
    assert shown(world)[1].position == pytest.approx(far.position, abs=1e-3)


def test_wrong_instance_edits_are_refused(world):
    with pytest.raises(vicinity.NotFoundError, match="oak"):
        world.submit(Edit().put_instances("oak", [Instance(1, Vec3())])).wait()
    with pytest.raises(vicinity.NotFoundError):
        world.submit(Edit().remove_instance(1 << 63 | 5, (50, 0, 50))).wait()
    with pytest.raises(vicinity.InvalidArgumentError):
        world.submit(Edit().put_instances("pine", [Instance(1 << 63, Vec3())])).wait()


@pytest.mark.parametrize("change", [
    lambda edit: edit.put_instances("pine", [Instance(-1, Vec3())]),
    lambda edit: edit.put_instances("pine", [Instance(1, (1, 2))]),
    lambda edit: edit.put_instances("pine", [Instance(1, Vec3(), "big")]),
    lambda edit: edit.remove_instance(1 << 64),
    lambda edit: edit.restore_instance(-1),
])
def test_values_that_the_abi_cannot_hold_are_refused_at_once(change):
    with pytest.raises(vicinity.InvalidArgumentError):
        change(Edit())

"""A small world with something of everything, and all that a game finds in one."""

import dataclasses
import hashlib
import json
import math
import tarfile

import numpy

import vicinity
from rig import look
from support import mark, write_gltf

RECIPE = """
[terrain]
file = "heights.r32"
region_size = 32
origin = [0, 0]
spacing = 1
layers = {color = "color.ppm"}

[[objects]]
file = "things.csv"

[[area]]
name = "town"
file = "town.gltf"
position = [64, 20, 64]
rotation = 90
open = [80, 40, 80]
close = [90, 50, 90]
groups = ["day"]
stand_in = "auto"

[[attachment]]
file = "things.csv"
tag = "notes"
area = "town"

[[attachment]]
file = "things.csv"
tag = "navigation"
region = [1, 1]

[[model]]
name = "pine"
file = "pine.gltf"
lod_distances = [200, 400]

[[scatter]]
name = "wood"
models = ["pine"]
polygon = [[[2, 3], [60, 3], [60, 50], [2, 50]]]
exclude = [{circle = [20, 20, 5]}]
density = 0.01
spacing = 2
scale = [0.8, 1.2]
seed = 7

[[district]]
name = "hamlet"
preset = "village"
models = ["pine"]
polygon = [[10, 60], [120, 60], [120, 120], [10, 120]]
"""


def write_sources(folder):
    """Returns the recipe."""
    folder.mkdir()
    x, z = numpy.meshgrid(numpy.arange(129), numpy.arange(129))
    heights = (20 + x / 64 + z / 128).astype("<f4")
    heights[100:103, 5:8] = math.nan
    heights.tofile(folder / "heights.r32")
    colors = numpy.dstack([x, z, x // 16]).astype("u1")
    (folder / "color.ppm").write_bytes(b"P6 129 129 255\n" + colors.tobytes())
    (folder / "things.csv").write_text("id,x,y,z,radius,type,depends_on\nox,60,20,60,1,beast,\n"
                                       "cart,62,20,60,2,prop,ox\nbell,66,20,66,0,prop,\n"
                                       "tower,70,20,70,900,prop,\n")
    write_gltf(folder / "pine.gltf", {"Pine": [{"name": "pine", "mesh": 0}]})
    write_gltf(folder / "town.gltf", {
        "Town": [{"name": "well", "mesh": 0, "scale": [1, 2, -1], "extras": {"depth": 9}},
                 {"name": "lamp", "extensions": {"KHR_lights_punctual": {"light": 0}}},
                 {"name": "eye", "camera": 0}, mark("inn", [5, 0, 0], scene="Inn", open=30)],
        "Inn": [{"name": "bar", "mesh": 0}]})
    (folder / "world.toml").write_text(RECIPE)
    return folder / "world.toml"


def commit_an_edit(game):
    edit = vicinity.Edit().write_heights(40, 40, [[25, 26]])
    edit.put_instances("pine", [vicinity.Instance(1, (9, 21, 9))])
    game.submit(edit.put_object(vicinity.Object("sign", position=(50, 21, 50), persistent=b"welcome"))).wait()
    game.overlays.commit().wait()


def play(game):
    """Makes an edit of every kind."""
    look(game, (64, 20, 64))
    felled = max(each for batch in game.batches for each in batch.instances())
    edit = vicinity.Edit().write_heights(31, 31, [[3, 4], [5, math.nan]])
    edit.add_region(-1, 0, 7).remove_region(3, 3)
    edit.write_samples("color", 8, 8, numpy.full((2, 2, 4), 200, "u1"))
    edit.put_object(vicinity.Object("chest", position=(65, 20, 65), area="town", tags=["loot"],
                                    persistent=b"\0gold"))
    edit.remove_object("bell").move_area("town/inn", (60, 20, 70))
    edit.remove_instance(felled.id, felled.position)
    game.submit(edit.put_instances("pine", [vicinity.Instance(2, (30, 0, 40), 2)], on_ground=True)).wait()
    game.move_object("ox", (61, 20, 58))
    game.flush().wait()


def plain(value):
    """For JSON, without what depends on the client. Numbers are to a millimetre."""
    if dataclasses.is_dataclass(value):
        return {name: plain(each) for name, each in vars(value).items()
                if name not in ("slot", "revision") and not name.startswith("_")}
    if isinstance(value, dict):
        return {name: plain(each) for name, each in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(each) for each in value]
    if isinstance(value, (bytes, memoryview)):
        return hashlib.sha1(bytes(value)).hexdigest()
    return round(value, 3) if isinstance(value, float) else str(value) if isinstance(value, slice) else value


def findings(world, overlay, **options):
    with vicinity.connect(world, overlay=overlay, **options) as game:
        events = look(game, (64, 20, 64))
        assert [event for event in events if event.error] == []
        found = {f"object {each.id}": each for each in game.objects}
        for region in (game.region(*event.region_id) for event in events if event.region):
            layers = [region.layer(each.name) for each in game.terrain.layers]
            found["region {}/{}/{}".format(*region.id)] = layers
        for asset in (game.asset(event.asset_id) for event in events if event.asset):
            found[f"asset {asset.id}"] = [asset, asset.data]
        for area in game.active_areas:
            found[f"area {area.name}"] = [area.parent, area.position, area.orientation, area.shape,
                                          area.groups, area.attachments, area.modified,
                                          sorted(each.id for each in area.objects)]
        found |= {f"stand-in {each.area}": each for each in game.stand_ins}
        for batch in game.batches:
            found |= {f"instance {each.id}": [run.model, each[1:]]
                      for run in batch.runs for each in batch.instances(run)}
        return json.loads(json.dumps(plain(found), sort_keys=True))


def thaw(release, site):
    """Gives the site the folders `world`, `pack`, `saves`, `backup` and `sources`, and the file `overlay`."""
    with tarfile.open(release / "worlds.tar.xz") as archive:
        archive.extractall(site.folder)

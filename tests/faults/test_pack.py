"""Packs, as a studio makes them and as a player uses them."""

import shutil
import time

import numpy
import pytest

import vicinity
from harness import GROUND, RECIPE, build_world
from rig import (Service, ask, content, exported, files, flip, import_heights, look, noise, other_world,
                 refusal, run, unprivileged_service)
from support import Site, write_gltf


@pytest.fixture
def pack(site):
    build_world(site)
    site.cli("pack", site.folder / "game pack")
    return site.folder / "game pack"


@pytest.fixture
def saves(site):
    return other_world(site, "saves")


def dig(client, x, z, height):
    client.submit(vicinity.Edit().write_heights(x, z, [[height]])).wait()


def test_a_game_gets_from_a_pack_all_that_it_got_from_the_world(site, pack, saves):
    expected = content(site.world)
    assert all(expected.values()) and len(expected["regions"]) == 21
    assert content(saves, base=pack) == expected
    assert ask("-w", saves, "info")["instances"] == len(expected["instances"])
    assert ask("-w", saves, "check")["regions"] == 21
    assert ask("-w", saves, "status")["pack"] == str(pack)
    assert all(file.stat().st_mode & 0o222 == 0 for file in pack.iterdir())
    assert not any(str(site.folder).encode() in data for data in files(pack).values())


def test_the_same_content_gives_the_same_bytes_however_it_came_about(site, pack):
    heights = numpy.full((257, 257), GROUND, "<f4")
    heights[60:70, 120:140] = noise(1)[:10, :20]
    import_heights(site, heights)
    site.cli("pack", pack)
    time.sleep(1.1)  # A table could hold the second in which it was written.

    with Site() as other:
        import_heights(other, noise(2, 129))
        build_world(other)
        with vicinity.connect(other.world, overlay="draft") as designer:
            edit = vicinity.Edit().write_heights(120, 60, heights[60:70, 120:140].tolist())
            designer.submit(edit.put_object(vicinity.Object("mountain", radius=5000))).wait()
            designer.overlays.commit().wait()
            designer.submit(vicinity.Edit().remove_object("mountain")).wait()
            designer.overlays.commit().wait()
            dig(designer, 5, 5, 1)  # Stays in the overlay.
        other.cli("pack", other.folder / "pack")
        assert files(other.folder / "pack") == files(pack)
    # Nor does packing a pack change it.
    ask("-w", other_world(site, "saves"), "--base", pack, "pack", site.folder / "again")
    assert files(site.folder / "again") == files(pack)


def test_a_player_saves_plays_on_and_loads_the_save_on_a_patched_pack(site, pack, saves):
    with vicinity.connect(saves, base=pack) as game:
        look(game)
        dig(game, 100, 100, 3)
        felled, place = min((each.id, each.position) for batch in game.batches for each in batch.instances())
        game.submit(vicinity.Edit().remove_object("crate 1").remove_instance(felled, place)).wait()
        game.overlays.copy(None, "slot 1").wait()
        dig(game, 101, 100, 4)
        game.settle()
        assert [game.ground(x, 100).height for x in (100, 101)] == [3, 4]

    patched = numpy.full((257, 257), GROUND, "<f4")
    patched[90:110, 90:110] = 25
    import_heights(site, patched)
    site.import_objects({"id": "barrel", "x": 130, "y": GROUND, "z": 130})
    site.cli("pack", site.folder / "download")
    lingering = ask("-w", saves, "status")["pid"]
    shutil.rmtree(pack)
    (site.folder / "download").rename(pack)

    with vicinity.connect(saves, base=pack) as game:
        game.overlays.copy("slot 1", None).wait()
        assert [event for event in look(game) if event.error] == []
        assert [game.ground(x, 100).height for x in (100, 101, 150)] == [3, 25, GROUND]
        assert game.object("barrel") and game.object("crate 2") and not game.object("crate 1")
        assert felled not in {instance.id for batch in game.batches for instance in batch.instances()}
        assert ask("-w", saves, "status")["pid"] != lingering
    patched[100, 100] = 3
    assert numpy.array_equal(exported(saves, "--overlay", "slot 1"), patched)
    assert ask("-w", saves, "check")["ok"]


def test_it_plays_from_a_folder_that_it_cannot_write(site, pack):
    before = files(pack)
    pack.chmod(0o555)
    site.callback(pack.chmod, 0o755)
    service = unprivileged_service(site, "--base", pack, world=site.folder / "saves")
    with vicinity.connect(address=service.address, overlay="slot 1") as game:
        dig(game, 100, 100, 3)
        look(game)
        assert game.ground(100, 100).height == 3
    service.stop()
    assert files(pack) == before


def test_a_running_game_keeps_its_pack_and_a_second_one_is_told(site, pack, saves):
    with vicinity.connect(saves, base=pack) as game:
        game.settle()
        import_heights(site, noise(1))
        site.cli("pack", pack)
        assert len(files(pack)) == 3
        dig(game, 100, 100, 3)
        look(game)
        assert [game.ground(x, 100).height for x in (100, 101)] == [3, GROUND]
        assert "Close the games and commands that use it" in refusal("-w", saves, "--base", pack, "info")
    Service(site, world=other_world(site, "served"))
    assert "without a pack" in refusal("-w", site.folder / "served", "--base", pack, "info")


def test_a_pack_that_is_moved_or_copied_again_is_not_mistaken_for_the_open_one(site, pack, saves):
    identity = ask("-w", saves, "--base", pack, "status")["pack_id"]
    assert f"end {identity}" in (pack / "VICINITY-PACK").read_text()
    moved = pack.rename(site.folder / "moved")
    shutil.copytree(moved, pack)
    assert "moved or replaced" in refusal("-w", saves, "check")
    assert ask("-w", saves, "--base", moved, "check")["ok"]
    ask("-w", saves, "stop")
    assert ask("-w", saves, "status")["pack"] == str(moved)


def test_nothing_changes_the_base(site, pack, saves):
    with vicinity.connect(saves, base=pack, overlay="slot 1") as game:
        dig(game, 100, 100, 3)
        with pytest.raises(vicinity.RefusedError, match="read-only"):
            game.overlays.commit().wait()
        game.overlays.switch("base").wait()
        with pytest.raises(vicinity.RefusedError, match="read-only"):
            dig(game, 100, 100, 4)
    ask("-w", saves, "stop")
    # The world remembers its pack.
    assert "read-only" in refusal("-w", saves, "generate", "--regions", "1x1")
    assert "read-only" in refusal("-w", saves, "import", "objects", site.folder / "objects.jsonl")
    assert exported(saves)[100, 100] == GROUND and exported(saves, "--overlay", "slot 1")[100, 100] == 3


def test_a_pack_of_several_tables_is_read_across_them(site, saves):
    heights = noise(1, 3073)
    heights.tofile(site.folder / "large.r32")
    site.cli("import", "terrain", site.folder / "large.r32")
    site.cli("pack", site.folder / "pack")
    assert len(list((site.folder / "pack").glob("payloads-*"))) > 1
    assert ask("-w", saves, "--base", site.folder / "pack", "check")["ok"]
    assert numpy.array_equal(exported(saves), heights)


def test_its_list_may_have_other_line_ends(site, pack, saves):
    listing = pack / "VICINITY-PACK"
    listing.chmod(0o644)
    listing.write_bytes(b"\xef\xbb\xbf" + listing.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert ask("-w", saves, "--base", pack, "info")["objects"] == 10


def test_a_wrong_or_damaged_pack_says_what_is_wrong(site, pack, saves):
    def complaint(base):
        return refusal("-w", saves, "--base", base, "info")

    assert "There is no pack at" in complaint(site.folder / "absent")
    assert "is not a pack" in complaint(site.world)
    assert not saves.exists()
    assert "is a pack, not a world" in refusal("-w", pack, "info")
    site.cli("stop")
    assert "has a base of its own" in refusal("-w", site.world, "--base", pack, "info")

    listing, table = pack / "VICINITY-PACK", next(pack.glob("payloads-*"))
    whole = listing.read_text()
    listing.chmod(0o644)
    listing.write_text(whole[:whole.index("end ")])
    assert "damaged or cut short" in complaint(pack)
    listing.write_text(whole.replace("format 1", "format 2"))
    assert "newer version" in complaint(pack)
    listing.write_text(whole)
    table.rename(site.folder / "aside")
    assert f"{table.name} cannot be read" in complaint(pack)
    (site.folder / "aside").rename(table)

    flip(table, 0.2)
    assert "The pack cannot be read" in run("-w", saves, "--base", pack, "check").stdout
    ask("-w", saves, "stop")
    pack.rename(site.folder / "moved")
    assert "keeps the saves for a pack" in refusal("-w", saves, "info")


def test_packing_leaves_other_files_and_a_good_pack_alone(site, pack):
    assert "has other files" in refusal("-w", site.world, "pack", site.folder)
    before = files(pack)
    empty = other_world(site, "empty")
    Service(site, world=empty)
    for folder in (pack, site.folder / "new"):
        assert "nothing to pack" in refusal("-w", empty, "pack", folder)
    assert files(pack) == before and not (site.folder / "new").exists()


def test_a_save_loads_without_a_mesh_that_a_patch_has_dropped(site, pack, saves):
    with vicinity.connect(saves, base=pack, overlay="slot 1") as game:
        look(game)
        well = next(each for each in game.objects if each.node and each.node.name == "well")
        copy = vicinity.Object("second well", position=(130, GROUND, 128), area="town", node=well.node)
        game.submit(vicinity.Edit().put_object(copy)).wait()
        game.settle()
        assert game.object("second well").node.mesh == well.node.mesh

    with Site() as studio:
        write_gltf(studio.folder / "town.gltf", {"Town": [{"name": "square"}]})
        (studio.folder / "world.toml").write_text(RECIPE[RECIPE.index("[[area]]"):])
        studio.cli("apply", studio.folder / "world.toml")
        studio.cli("pack", site.folder / "patched")
    with vicinity.connect(saves, base=site.folder / "patched", overlay="slot 1") as game:
        assert [event for event in look(game) if event.error] == []
        assert [area.name for area in game.active_areas] == ["town"]
        assert game.object("second well").node.mesh is None
    # Going back to the old pack brings it back.
    with vicinity.connect(saves, base=pack, overlay="slot 1") as game:
        look(game)
        assert game.object("second well").node.mesh == well.node.mesh

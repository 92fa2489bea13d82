"""`check`, on worlds with a byte changed on disk."""

import json
import shutil

import numpy
import pytest

import vicinity
from harness import build_world
from rig import Service, ask, content, flip, import_heights, look, noise, other_world, refusal, run, tables


def problems(world, *options):
    done = run("--json", "-w", world, "check", *options)
    report = json.loads(done.stdout)
    assert done.returncode == (0 if report["ok"] else 1), done.stderr
    return report["problems"]


def failing(client):
    return {"region {}/{}/{}".format(*event.region_id) for event in look(client) if event.error}


def damaged_copy(site, is_wanted):
    """Tries places in the payloads until one damages a region that is wanted."""
    site.cli("stop")
    for attempt in range(1, 40):
        copy = other_world(site, f"copy {attempt}")
        shutil.copytree(site.world, copy)
        flip(tables(copy, "payloads")[0], attempt / 41)
        with vicinity.connect(copy, overlay="base") as game:
            names = failing(game)
        if any(map(is_wanted, names)):
            return copy, names
        ask("-w", copy, "stop")
    raise AssertionError("No place would do.")


def test_a_world_with_everything_in_it_is_sound(site):
    build_world(site)
    game = site.connect(overlay="save")
    edit = vicinity.Edit().write_heights(63, 63, [[1, float("nan")], [3, 4]]).remove_region(2, 2)
    edit.add_region(-2, 5, 7).remove_object("crate 1").move_area("town/inn", (130, 20, 130))
    game.submit(edit.put_object(vicinity.Object("cart", dependencies=["crate 2"]))).wait()
    look(game)
    report = site.cli("check")
    assert report["ok"] and report["problems"] == []
    # The objects are ten crates, a well, a bar and the cart.
    assert [report[key] for key in ("regions", "areas", "objects", "overlays")] == [21, 2, 13, 1]
    assert report["assets"] >= 3
    game.overlays.commit().wait()
    assert "The world is sound" in run("-w", site.world, "check").stdout


def test_it_names_the_region_that_a_game_cannot_load_and_an_import_mends_it(site):
    import_heights(site, noise(1))
    copy, names = damaged_copy(site, lambda name: name.startswith("region 0/"))
    found = problems(copy, "--repair")
    assert len(names) == 1 and [(each["subject"], each["repairable"]) for each in found] == [(*names, False)]
    assert "restore a backup" in refusal("-w", copy, "check")
    assert "keep your older backups" in run("-w", copy, "backup", site.folder / "backup").stderr
    assert "not packed" in refusal("-w", copy, "pack", site.folder / "pack")
    import_heights(site, noise(1), world=copy)
    assert problems(copy) == []
    assert content(copy) == content(site.world)


def test_coarser_ground_stays_where_an_overlay_has_edited_a_damaged_region(site):
    import_heights(site, noise(1))
    copy, names = damaged_copy(site, lambda name: name.startswith("region 0/"))
    x, z = (64 * int(index) + 32 for index in min(names).split("/")[1:])
    # The edit is made on a sound world, and brought over before anything is derived from it.
    with vicinity.connect(site.world, overlay="save") as game:
        game.submit(vicinity.Edit().write_heights(x + 1, z + 1, [[-5]])).wait()
    site.cli("overlay", "export", "save", site.folder / "save")
    ask("-w", copy, "overlay", "import", "save", site.folder / "save")
    with vicinity.connect(copy, overlay="save") as game:
        assert failing(game) == names
        assert (game.ground(x, z).level, game.ground(x, z).height) == (1, noise(1)[z, x])


@pytest.mark.parametrize("killed", [False, True])
def test_a_damaged_log_is_reported_and_a_clean_stop_leaves_none(site, killed):
    service = Service(site)
    with vicinity.connect(address=service.address, overlay="save") as game:
        for number in range(50):
            game.submit(vicinity.Edit().put_object(vicinity.Object(f"crate {number}"))).wait()
    service.kill() if killed else service.stop()
    logs = [log for log in (site.world / "db").glob("*.log") if log.stat().st_size]
    assert bool(logs) == killed
    for log in logs:
        flip(log, 0.5)
        for _ in range(2):
            assert ["log was damaged" in each["message"] for each in problems(site.world)] == [True]
            site.cli("stop")
        assert (site.world / "db/damaged-log" / log.name).exists()
        shutil.rmtree(site.world / "db/damaged-log")
    assert (site.cli("check")["objects"] < 50) == killed


def test_a_world_that_does_not_open_names_the_remedy(site):
    import_heights(site, noise(1))
    site.cli("stop")
    for file in (tables(site.world, "payloads")[0], site.world / "db/CURRENT"):
        file.unlink()
        assert "damaged or missing. Restore a backup" in refusal("-w", site.world, "check")
    assert not (site.world / "db/damaged-log").exists()


def test_a_repair_rebuilds_a_coarse_region_and_a_running_game_gets_it(site):
    import_heights(site, noise(1))
    copy, names = damaged_copy(site, lambda name: name.startswith("region 1/"))
    x, z = map(int, min(names).split("/")[1:])
    with vicinity.connect(copy) as game:
        assert failing(game) == names
        assert "`check --repair` can rebuild 1" in refusal("-w", copy, "check")
        repairs = problems(copy, "--repair")
        assert [(each["subject"], each["repaired"]) for each in repairs] == [(*names, True)]
        game.settle()
        expected = noise(1)[::2, ::2][64 * z:64 * z + 65, 64 * x:64 * x + 65]
        assert numpy.array_equal(game.region(1, x, z).heights, expected)
    ask("-w", copy, "stop")
    assert problems(copy) == []


def test_a_repair_rebuilds_what_an_overlay_derived(site):
    import_heights(site, noise(1))
    with vicinity.connect(site.world, overlay="save") as game:
        game.submit(vicinity.Edit().write_heights(8, 8, [[-5]])).wait()
    expected = content(site.world, "save")
    site.cli("stop")
    # An import collects, which writes the derived payloads to a table of their own.
    import_heights(site, noise(1))
    site.cli("stop")
    flip(tables(site.world, "payloads")[-1], 0.5)
    assert [(each["overlay"], each["repairable"]) for each in problems(site.world)] == [("save", True)]
    assert [each["repaired"] for each in problems(site.world, "--repair")] == [True]
    site.cli("stop")
    assert problems(site.world) == [] and content(site.world, "save") == expected


def test_a_collection_passes_over_a_damaged_payload_and_edits_go_on(site):
    import_heights(site, noise(1))
    copy, _ = damaged_copy(site, lambda name: True)
    damaged = tables(copy, "payloads")[0]
    # The payloads of the first rows stay in use, and only the damaged table has them.
    patched = numpy.vstack([noise(1)[:129], noise(2)[129:]])
    for world in (copy, site.world):
        import_heights(site, patched, world=world)
    assert not damaged.exists()
    ask("-w", copy, "stop")
    assert content(copy) == content(site.world)
    with vicinity.connect(copy, overlay="save") as game:
        game.submit(vicinity.Edit().write_heights(8, 8, [[-5]])).wait()
    assert problems(copy) == []


def test_a_damaged_table_hides_nothing_that_an_older_one_has(site):
    # The newer table's few blocks span all hashes, and its Bloom filter lets some of the others through.
    heights = noise(1, 2049)
    for _ in range(2):
        heights.tofile(site.folder / "heights.r32")
        site.cli("import", "terrain", site.folder / "heights.r32", "--region-size", 32)
        heights[1:200:32, 1:200:32] += 1
    site.cli("stop")
    newer = tables(site.world, "payloads")[-1]
    whole = bytearray(newer.read_bytes())
    payloads = slice(0, len(whole) * 9 // 10, 1000)
    whole[payloads] = bytes(byte ^ 0xFF for byte in whole[payloads])
    newer.write_bytes(whole)
    changed = {f"region 0/{x}/{z}" for x in range(7) for z in range(7)}
    finest = {each["subject"] for each in problems(site.world) if each["subject"].startswith("region 0/")}
    assert finest and finest <= changed


@pytest.mark.parametrize("packed", [False, True])
def test_damage_to_the_framing_of_a_payload_costs_that_region_alone(site, packed):
    import_heights(site, noise(1, 129))
    site.cli("pack", site.folder / "pack")
    site.cli("stop")
    saves = other_world(site, "saves")
    line = [saves, "--base", site.folder / "pack"] if packed else [site.world]
    table = next((site.folder / "pack").glob("payloads-*")) if packed else tables(site.world, "payloads")[0]
    whole = table.read_bytes()
    # A block has three sizes, a key of 24 bytes, the payload, 8 bytes of offsets and a trailer.
    assert whole[:2] == bytes([0, 24]) and whole[2] >= 0x80 > whole[3]
    end = 4 + 24 + (whole[2] & 0x7F | whole[3] << 7)
    table.chmod(0o644)
    for at in [0, 1, 3, 20, end, end + 3, end + 4, end + 8]:
        table.write_bytes(whole[:at] + bytes([whole[at] ^ 0x7F]) + whole[at + 1:])
        assert [each["subject"][:6] for each in problems(*line)] == ["the da"] * packed + ["region"], at
        ask("-w", line[0], "stop")


def test_it_finds_a_damaged_asset_and_damaged_records(site):
    import_heights(site, numpy.zeros((65, 65), "<f4"))
    site.import_objects(*({"id": f"crate {n}", "x": n} for n in range(2000)))
    (site.folder / "song.ogg").write_bytes(noise(1).tobytes())
    site.cli("import", "asset", site.folder / "song.ogg", "--tag", "sound", "--object", "crate 1")
    site.cli("stop")
    flip(tables(site.world, "payloads")[0], 0.5)
    assert [each["subject"] for each in problems(site.world)] == ['asset "song.ogg"']
    site.cli("stop")
    flip(tables(site.world, "default")[0], 0.2)
    assert {"the database", "one of the objects"} <= {each["subject"] for each in problems(site.world)}

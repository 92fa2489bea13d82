"""Backing up and restoring."""

import subprocess

import numpy

import vicinity
from harness import build_world, start
from rig import Service, ask, content, exported, files, flip, import_heights, noise, other_world, refusal, run
from soak import SIDE, Writer
from support import BUILD


def test_a_restore_gives_the_same_world(site):
    build_world(site)
    game = site.connect(overlay="save")
    game.submit(vicinity.Edit().write_heights(64, 64, [[3]]).remove_object("crate 1")).wait()
    game.move_object("crate 2", (100, 20, 100))
    game.settle()
    site.cli("backup", site.folder / "backup")
    copy = other_world(site, "copy")
    ask("-w", copy, "restore", site.folder / "backup")
    for overlay in ("base", "save"):
        assert content(copy, overlay) == content(site.world, overlay)
    assert ("crate 2", (100, 20, 100), "") in content(copy, "save")["objects"]
    assert ask("-w", copy, "info") == site.cli("info")
    assert ask("-w", copy, "check")["ok"]


def test_a_backup_amid_edits_and_imports_has_whole_ones_and_all_that_came_before(site):
    def begin(*line):
        return start(site, [BUILD / "bin/vicinity", "-w", site.world, *line], stdout=subprocess.DEVNULL)

    terrains = [noise(seed, SIDE) for seed in range(5)]
    import_heights(site, terrains[0])
    player = Writer(site, site.cli("status")["address"], "save", 124)
    player.edit()
    player.finish()
    for index in range(1, len(terrains)):
        terrains[index].tofile(site.folder / "next.r32")
        before, backup = player.acknowledged, site.folder / f"backup {index}"
        programs = [begin("import", "terrain", site.folder / "next.r32", "--region-size", 64)]
        # Later rounds back up later in the import.
        while len(programs) < 2 or any(program.poll() is None for program in programs):
            if len(programs) < 2 and player.acknowledged >= before + 10 * index:
                before = player.acknowledged
                programs.append(begin("backup", backup))
            player.edit()
            player.finish()
        assert [program.returncode for program in programs] == [0, 0]

        copy = other_world(site, f"copy {index}")
        ask("-w", copy, "restore", backup)
        with vicinity.connect(copy, overlay="save") as game:
            game.add_viewer().move((0, 0, 0))
            game.settle()
            assert player.number_in(exported(copy, "--overlay", "save"), game.objects) >= before
        assert any(numpy.array_equal(exported(copy), terrain) for terrain in terrains[index - 1:index + 1])
        assert ask("-w", copy, "check")["ok"]


def test_it_replaces_a_world_only_if_forced_and_unused(site):
    backup = site.folder / "backup"
    import_heights(site, noise(1))
    site.cli("backup", backup)
    import_heights(site, noise(2))
    assert "--force" in refusal("-w", site.world, "restore", backup)
    with vicinity.connect(site.world) as game:
        game.settle()
        assert "in use" in refusal("-w", site.world, "restore", backup, "--force")
    importer = start(site, [BUILD / "bin/vicinity", "-w", site.world, "import", "objects", "-"],
                     stdin=subprocess.PIPE)
    importer.stdin.write(b"".join(b'{"id": "%d", "x": 0, "y": 0, "z": 0}\n' % n for n in range(200_000)))
    assert "in use" in refusal("-w", site.world, "restore", backup, "--force")
    importer.stdin.close()
    assert importer.wait() == 0
    site.cli("stop")
    service = Service(site)
    assert "in use" in refusal("-w", site.world, "restore", backup, "--force")
    service.stop()
    assert numpy.array_equal(exported(site.world), noise(2))
    site.cli("restore", backup, "--force")
    assert numpy.array_equal(exported(site.world), noise(1))

    # Also one that no longer opens.
    site.cli("stop")
    (site.world / "db/CURRENT").unlink()
    (site.world / "VICINITY").write_text("?")
    site.cli("restore", backup, "--force")
    assert numpy.array_equal(exported(site.world), noise(1))
    assert sorted(file.name for file in site.world.iterdir()) == ["VICINITY", "db"]


def test_a_damaged_backup_is_refused_and_the_world_stays(site):
    backup = site.folder / "backup"
    import_heights(site, noise(1))
    site.cli("backup", backup)
    import_heights(site, noise(2))
    table = max(backup.glob("*.sst"), key=lambda file: file.stat().st_size)
    flip(table, 0.5)
    assert f"{table.name} is damaged" in refusal("-w", site.world, "restore", backup, "--force")
    assert numpy.array_equal(exported(site.world), noise(2))

    copy = other_world(site, "copy")
    assert "is damaged" in refusal("-w", copy, "restore", backup)
    assert "There is no world" in refusal("-w", copy, "info")
    flip(table, 0.5)
    ask("-w", copy, "restore", backup)
    assert numpy.array_equal(exported(copy), noise(1))
    table.unlink()
    assert "is not whole" in refusal("-w", site.folder / "third", "restore", backup)


def test_wrong_folders_are_named_and_left_alone(site):
    backup = site.folder / "backup"
    assert "There is no world" in refusal("-w", site.world, "backup", backup)
    assert not backup.exists()
    import_heights(site, noise(1))
    site.cli("backup", backup)
    before = files(backup)
    assert "has other files" in refusal("-w", site.world, "backup", backup)
    assert "is a backup, not a world" in refusal("-w", backup, "restore", backup, "--force")
    assert "is not a Vicinity world" in refusal("-w", site.folder, "restore", backup, "--force")
    assert "is not a backup" in refusal("-w", site.folder / "new", "restore", site.world)
    assert files(backup) == before


def test_saves_are_backed_up_without_their_pack(site):
    import_heights(site, noise(1))
    site.cli("pack", site.folder / "pack")
    saves, copy = other_world(site, "saves"), other_world(site, "copy")
    with vicinity.connect(saves, base=site.folder / "pack", overlay="slot 1") as game:
        game.submit(vicinity.Edit().write_heights(9, 9, [[-5]])).wait()
    assert "not their pack" in run("-w", saves, "backup", site.folder / "backup").stderr
    ask("-w", copy, "restore", site.folder / "backup")
    assert exported(copy, "--overlay", "slot 1")[9, 8:10].tolist() == [noise(1)[9, 8], -5]

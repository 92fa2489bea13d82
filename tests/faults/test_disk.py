"""A world that cannot be written."""

import contextlib
import subprocess

import pytest

import vicinity
from rig import ask, import_heights, look, noise, refusal, unprivileged_service


def dig(game, height):
    game.submit(vicinity.Edit().write_heights(9, 9, [[height]])).wait()


@pytest.fixture
def database(site):
    import_heights(site, noise(1))
    with vicinity.connect(site.world, overlay="save") as game:
        dig(game, -5)
    site.cli("stop")
    site.callback((site.world / "db").chmod, 0o755)
    return site.world / "db"


def test_a_read_only_world_streams_and_is_backed_up_and_refuses_edits(site, database):
    database.chmod(0o555)
    service = unprivileged_service(site)
    with vicinity.connect(address=service.address, overlay="save") as game:
        with pytest.raises(vicinity.RefusedError, match="read-only"):
            dig(game, -6)
        assert [event.type for event in look(game) if event.error] == [vicinity.EventType.DONE]
        assert [game.ground(x, 9).height for x in (9, 10)] == [-5, noise(1)[9, 10]]
    assert "read-only" in refusal("--address", service.address, "generate", "--regions", "1x1")
    assert ask("--address", service.address, "check")["ok"]
    ask("--address", service.address, "backup", site.folder / "backup")
    service.stop()
    copy = site.folder / "copy"
    ask("-w", copy, "restore", site.folder / "backup")
    assert ask("-w", copy, "overlay", "list")["overlays"][0]["edited_samples"] == 1
    ask("-w", copy, "stop")


def test_edits_fail_while_it_is_read_only_and_work_again_afterwards(site, database):
    service = unprivileged_service(site)
    with vicinity.connect(address=service.address, overlay="save") as game:
        dig(game, -6)
        database.chmod(0o555)
        with pytest.raises(vicinity.RefusedError, match="read-only"):
            dig(game, -7)
        look(game)
        assert game.ground(9, 9).height == -6
        database.chmod(0o755)
        dig(game, -8)
        game.settle()
        assert game.ground(9, 9).height == -8
    service.stop()


@pytest.fixture
def small_disk(site):
    disk = site.folder / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "none", disk]).returncode != 0:
        pytest.skip("Mounting needs root.")
    site.callback(subprocess.run, ["umount", disk], check=True)
    site.callback(site.cli, "stop")
    site.world = disk / "world"
    return disk


def fill(disk):
    with contextlib.suppress(OSError), (disk / "ballast").open("ab", buffering=0) as ballast:
        while ballast.write(bytes(4096)):
            pass


def test_a_full_disk_fails_edits_and_still_streams_opens_and_is_backed_up(site, small_disk, database):
    for restart in (False, True):
        site.cli("stop" if restart else "info")
        fill(small_disk)
        with vicinity.connect(site.world, overlay="save") as game:
            look(game)
            with pytest.raises(vicinity.DiskFullError, match="disk is full"):
                dig(game, -6)
            assert game.ground(9, 9).height == -5
        assert "disk is full" in refusal("-w", site.world, "overlay", "copy", "save", "other")
        assert site.cli("check")["ok"]
        site.cli("backup", site.folder / f"backup {restart}")
        (small_disk / "ballast").unlink()
        if restart:
            site.cli("stop")
        with vicinity.connect(site.world, overlay="save") as game:
            dig(game, -5)

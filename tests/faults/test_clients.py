"""Clients that die, freeze or are too many."""

import signal
import subprocess

import pytest

import vicinity
from harness import eventually, start
from rig import Service, ask, import_heights, look, noise
from support import BUILD


def test_a_frozen_client_delays_no_one_and_a_killed_one_frees_its_claims(site):
    import_heights(site, noise(1, 1025))
    probe = start(site, [BUILD / "bin/vicinity", "-w", site.world, "probe", "--overlay", "save"],
                  stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
    probe.stdin.write(b"set distance 16\nat 512 0 512\nsettle\n")
    probe.stdin.flush()
    eventually(lambda: site.cli("why", "region", "0/15/15")["resident"])
    probe.send_signal(signal.SIGSTOP)

    # Far more than the buffers on the way to the frozen one can take.
    game = site.connect(overlay="save", viewer=vicinity.ViewerSettings(distance=1))
    for seed in range(2, 6):
        game.submit(vicinity.Edit().write_samples("height", 0, 0, noise(seed, 1025))).wait()
    look(game)
    assert game.ground(128, 128).height == noise(5, 1025)[128, 128]
    assert len(site.cli("status")["clients"]) == 2

    probe.kill()
    eventually(lambda: len(site.cli("status")["clients"]) == 1)
    assert site.cli("why", "region", "0/15/15")["claims"] == []


def test_a_client_past_the_limit_is_told_and_gets_in_when_another_leaves(site):
    import_heights(site, noise(1))
    site.cli("stop")
    service = Service(site, "--max-clients", 2)
    first, second = (site.connect() for _ in range(2))
    for game in (first, second):
        game.settle()
    third = site.connect()
    with pytest.raises(vicinity.RefusedError, match="--max-clients"):
        third.settle()
    look(second)
    assert second.ground(9, 9).height == noise(1)[9, 9]
    first.close()
    eventually(lambda: any(event.type == vicinity.EventType.CONNECTED for event in third.poll()))
    assert len(ask("--address", service.address, "status")["clients"]) == 2

"""Clients that die, freeze or are too many."""

import json
import signal
import subprocess

import pytest

import vicinity
from harness import eventually, start
from rig import Service, ask, import_heights, look, noise, refusal, run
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


@pytest.mark.parametrize("under_way", [False, True], ids=["at rest", "with much on its way"])
def test_a_client_that_stays_frozen_loses_its_claims_and_gets_the_difference_when_it_thaws(site, under_way):
    heights = noise(1, 1025)
    import_heights(site, heights)
    site.cli("stop")
    Service(site, "--client-timeout", 2)
    probe = start(site, [BUILD / "bin/vicinity", "-w", site.world, "probe", "--overlay", "save"],
                  stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def tell(commands):
        """The lines up to the reply to a last `height`."""
        probe.stdin.write(commands + "height 9 9\n")
        probe.stdin.flush()
        lines = []
        while not lines or lines[-1].get("reply") != "height":
            lines.append(json.loads(probe.stdout.readline()))
        return lines

    tell("set distance 16\nat 512 0 512\nsettle\n")
    editor = site.connect(overlay="save")
    probe.send_signal(signal.SIGSTOP)
    if under_way:
        editor.submit(vicinity.Edit().write_samples("height", 0, 0, noise(2, 1025))).wait()
    eventually(lambda: site.cli("why", "region", "0/15/15")["claims"] == [])
    assert len(site.cli("status")["clients"]) == 1
    editor.submit(vicinity.Edit().write_heights(9, 9, [[7]])).wait()

    probe.send_signal(signal.SIGCONT)
    eventually(lambda: len(site.cli("status")["clients"]) == 2)
    lines = tell("settle\n")
    assert lines[-1]["height"] == 7
    events = [line["event"] for line in lines if "event" in line]
    assert "load" not in events and "unload" not in events
    assert under_way or 1 <= events.count("update") <= 5  # One region at each level.


def recording(file):
    return file.exists() and file.stat().st_size > 0


def test_jobs_past_the_limit_are_refused_while_games_and_status_go_on(site):
    import_heights(site, noise(1))
    game = site.connect(overlay="save")
    look(game)
    traces = [start(site, [BUILD / "bin/vicinity", "-w", site.world, "trace", "record", site.folder / f"{n}"],
                    stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) for n in range(32)]
    eventually(lambda: all(recording(site.folder / f"{n}") for n in range(32)))
    assert "32 imports, exports, checks" in refusal("-w", site.world, "check")
    game.submit(vicinity.Edit().write_heights(9, 9, [[7]])).wait()
    assert len(site.cli("status")["clients"]) == 1
    traces[0].kill()
    eventually(lambda: run("-w", site.world, "check").returncode == 0)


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

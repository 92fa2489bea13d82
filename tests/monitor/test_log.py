"""The daemon's log."""

import fcntl
import os
import re
import select
import signal
import subprocess
from datetime import datetime, timezone
from pathlib import Path

import pytest

import vicinity
from harness import Daemon, eventually, records
from support import BUILD, Site
from vicinity import Edit, Object

ODD_NAME = 'a "b"\\\n2020-01-01T00:00:00.000Z error x=\x1b[31m\u2028é'
ODD_NAME_LOGGED = 'a "b"\\?2020-01-01T00:00:00.000Z error x=?[31m?é'


def refuse_an_edit(game: vicinity.World) -> None:
    with pytest.raises(vicinity.NotFoundError):
        game.submit(Edit().remove_object("nothing")).wait()


def log_long_lines(game: vicinity.World, count: int) -> None:
    """Each has over 600 bytes, at the info level."""
    names = ['"' * 127 + "a", '"' * 127 + "b"]
    game.overlays.copy(None, names[0], force=True).wait()
    for _ in range(count // 100):
        for request in [game.overlays.copy(*names, force=True) for _ in range(100)]:
            request.wait()


def run_daemon(site: Site, *options: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([BUILD / "bin/vicinityd", "--world", site.world, "--idle-exit", "0.01", *options],
                          capture_output=True, text=True, timeout=60)


def test_json_tells_the_story_of_a_session(site: Site, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("TZ", "XXX-9")
    before = datetime.now(timezone.utc).replace(microsecond=0)
    daemon = Daemon(site, "--log-format", "json")
    site.cli("generate", "--regions", "2x2", "--region-size", "32")
    with site.connect(name=ODD_NAME, overlay="save") as game:
        game.settle()
        game.submit(Edit().put_object(Object("cart"))).wait()
        refuse_an_edit(game)
        game.overlays.commit("save").wait()
    eventually(lambda: daemon.metrics()["clients"] == 0)
    address = site.cli("status")["address"]
    lines = [line for line in records(daemon.stop()) if line["message"] != "RocksDB"]

    for line in lines:
        time = datetime.strptime(line.pop("time"), "%Y-%m-%dT%H:%M:%S.%f%z")
        assert before <= time <= datetime.now(timezone.utc)
        assert line.pop("seconds", 0) >= 0
    version = subprocess.check_output([BUILD / "bin/vicinityd", "--version"], text=True).split()[1]
    assert lines[0].pop("version") == version and "nothing" in lines[5].pop("error")
    assert lines == [{"level": "info"} | line for line in [
        {"message": "Starting", "world": str(site.world), "pid": daemon.process.pid},
        {"message": f"Serving {site.world} on {address}"},
        {"message": f"Metrics at {daemon.url}"},
        {"message": "Operation done", "operation": "import_terrain", "regions": 5, "changed": 4},
        {"message": "Client connected", "id": 1, "name": ODD_NAME_LOGGED, "overlay": "save"},
        {"message": "Edit failed", "level": "warning", "overlay": "save", "reason": "refused"},
        {"message": "Operation done", "operation": "commit_overlay", "overlay": "save", "regions": 0,
         "objects": 1, "areas": 0, "instances": 0},
        {"message": "Client left", "id": 1, "name": ODD_NAME_LOGGED},
        {"message": "Stopping", "reason": "signal"},
        {"message": "Stopped"}]]


def test_no_name_breaks_a_line_of_text(site: Site) -> None:
    site.world = site.folder / os.fsdecode(b"new\nline \xff")
    log = run_daemon(site).stderr
    assert all(re.match(r"\d{4}-\d\d-\d\dT[\d:.]{12}Z info \w", line) for line in log.splitlines())
    assert f' info Starting world="{site.folder}/new?line ?" version=' in log
    assert f" info Serving {site.folder}/new?line ? on unix:" in log and " Stopping reason=idle\n" in log


def test_the_option_wins_over_the_variable(site: Site, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("VICINITY_LOG_LEVEL", "warning")
    monkeypatch.setenv("VICINITY_LOG_FORMAT", "json")
    assert run_daemon(site).stderr == ""
    assert records(run_daemon(site, "--log-level", "info").stderr, "Stopped")
    assert " info Stopped\n" in run_daemon(site, "--log-level", "info", "--log-format", "text").stderr


def test_rocksdb_and_grpc_speak_through_it(site: Site) -> None:
    log = run_daemon(site, "--log-level", "debug", "--log-format", "json").stderr
    assert {"RocksDB", "gRPC"} <= {line["message"] for line in records(log) if line["level"] == "debug"}

    failed = run_daemon(site, "--log-format", "json", "--listen", f"unix:{site.folder}/no/folder")
    last = records(failed.stderr)[-1]
    assert failed.returncode == 1 and last["message"] == "Cannot start" and "Cannot listen" in last["error"]
    cause = records(failed.stderr, "gRPC")[0]
    assert cause["level"] == "error" and "No such file or directory" in cause["text"]


def test_a_wrong_level_or_format_is_named(site: Site, monkeypatch: pytest.MonkeyPatch) -> None:
    failed = run_daemon(site, "--log-level", "loud")
    assert failed.returncode == 2 and '--log-level takes debug, info, warning, error or off' in failed.stderr
    monkeypatch.setenv("VICINITY_LOG_FORMAT", "xml")
    with pytest.raises(AssertionError, match='VICINITY_LOG_FORMAT takes text or json, not "xml"'):
        site.cli("generate", "--regions", "1x1")
    assert not site.world.exists()


def test_repeated_warnings_are_thinned_out_and_counted(site: Site) -> None:
    daemon = Daemon(site, "--log-format", "json")
    game = site.connect()
    for _ in range(200):
        refuse_an_edit(game)
    game.close()
    dropped = daemon.metrics()["log_dropped_lines_total"]
    logged = len(records(daemon.stop(), "Edit failed"))
    assert 20 <= logged < 200 and logged + dropped == 200


def test_a_log_that_nobody_reads_holds_nothing_up(site: Site) -> None:
    reader, writer = os.pipe()
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    with open(reader, "rb"), open(writer, "wb"):
        daemon = Daemon(site, stderr=writer)
        with site.connect() as game:
            log_long_lines(game, 1100)
        assert daemon.metrics()["log_dropped_lines_total"] > 0
        daemon.stop()


def test_a_quiet_daemon_on_demand_leaves_no_file(site: Site, runtime: Path) -> None:
    site.cli("generate", "--regions", "1x1", "--region-size", "32")
    with site.connect() as game:
        game.submit(Edit().put_object(Object("cart"))).wait()
    site.cli("stop")
    assert not list(runtime.iterdir())


def test_the_log_of_a_daemon_that_died_outlives_the_next_start(site: Site, runtime: Path) -> None:
    site.cli("generate", "--regions", "1x1", "--region-size", "32")
    with site.connect() as game:
        refuse_an_edit(game)
    log, = runtime.glob("*.log")
    text = eventually(log.read_text)
    assert re.fullmatch(r"\S+ warning Edit failed overlay=~\w+ reason=refused error=\".*\"\n", text)
    pid = site.cli("status")["pid"]
    with open(os.pidfd_open(pid), "rb", buffering=0) as process:
        os.kill(pid, signal.SIGKILL)
        assert select.select([process], [], [], 60)[0]
    site.cli("status")
    site.cli("stop")
    assert [(file.name, file.read_text()) for file in runtime.iterdir()] == [(log.name + ".1", text)]


def test_a_talkative_daemon_on_demand_keeps_two_bounded_files(
        site: Site, runtime: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("VICINITY_LOG_LEVEL", "info")
    monkeypatch.setenv("VICINITY_LOG_FORMAT", "json")
    site.cli("generate", "--regions", "1x1", "--region-size", "32")
    log, = runtime.glob("*.log")
    eventually(lambda: '"Starting"' in log.read_text())
    with site.connect() as game:
        log_long_lines(game, 1800)
    site.cli("stop")

    newer, older = sorted(runtime.iterdir())
    assert (newer, older.name) == (log, log.name + ".1")
    assert newer.stat().st_size <= 1 << 20 and (1 << 20) - 1000 < older.stat().st_size <= 1 << 20
    assert records(older.read_text(), "Starting") and records(newer.read_text())[-1]["message"] == "Stopped"

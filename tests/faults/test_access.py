"""Who can reach a daemon, and what it tells its supervisor."""

import errno
import os
import socket
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import vicinity
from harness import Daemon, eventually, fetch
from rig import NOBODY, Service, ask, import_heights, look, noise, refusal, run


@pytest.fixture(autouse=True)
def world(site):
    import_heights(site, noise(1))
    site.cli("stop")


def stranger(site, **variables):
    """The environment of a client that does not share the daemon's private folder."""
    return os.environ | {"VICINITY_RUNTIME_DIR": str(site.folder / "elsewhere")} | variables


def connects(path, group):
    script = "import socket, sys; sys.exit(socket.socket(socket.AF_UNIX).connect_ex(sys.argv[1]))"
    python = "/usr/bin/python3" if os.path.exists("/usr/bin/python3") else sys.executable
    done = subprocess.run([python, "-c", script, path], user=NOBODY, group=group, extra_groups=[])
    assert done.returncode in (0, errno.EACCES)
    return done.returncode == 0


@pytest.mark.parametrize("shared", [False, True])
def test_sockets_keep_other_users_out_whatever_the_umask(site, runtime, shared):
    site.folder.chmod(0o755)
    service = Service(site, *["--listen-group"] * shared, umask=0)
    assert stat.S_IMODE(service.socket.stat().st_mode) == (0o770 if shared else 0o700)
    assert stat.S_IMODE(runtime.stat().st_mode) == 0o700
    # Only root can try it as another user.
    if os.geteuid() == 0:
        assert not connects(service.socket, NOBODY)
        assert connects(service.socket, os.getegid()) == shared
        assert not connects(next(runtime.glob("*.sock")), os.getegid())


def test_tcp_needs_the_token_which_shows_nowhere(site, runtime):
    file = site.folder / "token"
    daemon = Daemon(site, "--listen", "127.0.0.1:0", "--token-file", str(file), "--log-level", "debug")
    address, token = site.cli("status")["address"], file.read_text().strip()
    assert len(token) == 64 and stat.S_IMODE(file.stat().st_mode) == 0o600

    commands = [["status"], ["stop"], ["overlay", "list"], ["generate", "--regions", "1x1"], ["budget"],
                ["probe"], ["backup", site.folder / "backup"]]
    for command in commands:
        assert "needs its token" in refusal("--address", address, *command, env=stranger(site), input="")
    for wrong in (token[:-1], token + "0", "x" + token[1:]):
        environment = stranger(site, VICINITY_TOKEN=wrong)
        assert "not the one" in refusal("--address", address, "status", env=environment)
    assert list(runtime.glob("*.token")) == []
    for environment in (stranger(site, VICINITY_TOKEN=token), stranger(site, VICINITY_TOKEN_FILE=str(file))):
        assert ask("--address", address, "info", env=environment)["terrain"]["width"] == 257

    with vicinity.connect(address=address, token="not-the-right-token") as game:
        with pytest.raises(vicinity.RefusedError, match="not the one"):
            game.settle()
    with vicinity.connect(address=address) as game:
        request = game.submit(vicinity.Edit().write_heights(9, 9, [[-4]]))
        eventually(lambda: game.poll() is not None and request.done)
        assert "needs its token" in str(request.error)
    with vicinity.connect(address=address, token=token) as game:
        game.submit(vicinity.Edit().write_heights(9, 9, [[-5]])).wait()
        look(game)
        assert game.ground(9, 9).height == -5

    process = Path(f"/proc/{daemon.process.pid}")
    shown = [(process / "cmdline").read_text(), fetch(daemon.url), run("-w", site.world, "status").stdout,
             daemon.stop()]
    assert not any(token[:-1] in text for text in shown)


def test_a_game_follows_a_daemon_that_restarts_with_a_new_token(site, runtime):
    daemon = Daemon(site, "--listen", "127.0.0.1:0")
    address = site.cli("status")["address"]
    with vicinity.connect(address=address) as game:
        game.submit(vicinity.Edit().write_heights(9, 9, [[-5]])).wait()
        token = next(runtime.glob("*.token")).read_text()
        daemon.stop()
        assert list(runtime.glob("*.token")) == []
        Daemon(site, "--listen", address)
        game.submit(vicinity.Edit().write_heights(10, 9, [[-6]])).wait()
        assert next(runtime.glob("*.token")).read_text() != token


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_token_file_is_read_however_it_was_saved(site, encoding):
    file = site.folder / "token"
    file.write_bytes("a-token-of-my-own-choice\r\n".encode(encoding))
    Daemon(site, "--listen", "127.0.0.1:0", "--token-file", str(file))
    environment = stranger(site, VICINITY_TOKEN="a-token-of-my-own-choice")
    assert ask("--address", site.cli("status")["address"], "status", env=environment)


def test_wrong_options_are_refused(site):
    def complaint(*options, status=2):
        return refusal("--world", site.world, *options, program="vicinityd", status=status)

    assert "not a local address" in complaint("--listen", "0.0.0.0:0")
    assert "--listen-group needs" in complaint("--listen", "127.0.0.1:0", "--listen-group")
    assert "--token-file needs" in complaint("--token-file", site.folder / "token")
    file = site.folder / "token"
    file.write_text("short")
    assert "16 to 512" in complaint("--listen", "127.0.0.1:0", "--token-file", file, status=1)


def test_it_tells_its_supervisor_when_it_serves_and_when_it_stops(site):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as supervisor:
        supervisor.bind(str(site.folder / "notify"))
        supervisor.settimeout(60)
        environment = os.environ | {"NOTIFY_SOCKET": str(site.folder / "notify")}
        # A game's daemon has its environment, and must not speak for it.
        ask("-w", site.world, "status", env=environment)
        site.cli("stop")
        service = Service(site, env=environment)
        assert supervisor.recv(100) == b"READY=1"
        assert ask("--address", service.address, "stop")["pid"] == service.process.pid
        assert supervisor.recv(100) == b"STOPPING=1"
        supervisor.setblocking(False)
        with pytest.raises(BlockingIOError):
            supervisor.recv(100)
